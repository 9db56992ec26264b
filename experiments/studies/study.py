"""What the studies share: a claimed folder, one Ray for all of their runs, and one result."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from durbar.engine.games import AnyGame, any_game
from durbar.experiments.analysis import tables
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.launcher import launch
from durbar.experiments.report import REPORT, write_report
from durbar.experiments.report.result import BALANCE, FILES, FORMAT_VERSION, Result
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.folder import MANIFEST, Folder, read_json
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span, spans_in
from durbar.experiments.tournament.batch import unpack
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.runner import play
from durbar.experiments.tournament.writer import versions

Say = Callable[[str], None]  # is told of each stage
Plan = TypeVar("Plan")  # a dataclass
PLAN, PLAN_VERSION = "plan.json", 2


@dataclass(frozen=True)
class Study:
    folder: Folder
    workers: int | None
    address: str | None
    cores: int
    played: dict[str, dict[str, Any]] = field(default_factory=dict)  # by label: each variant, with all who played it
    notices: list[str] = field(default_factory=list)  # those of its runs

    def play(self, experiment: Experiment, name: str) -> pd.DataFrame:
        """Play one variant as an ordinary run in the subfolder `name`, and give the games that its config asks for."""
        play(experiment, self.folder.path / name, self.workers, self.address)
        run = Run(self.folder.path / name)
        (variant,) = run.variants
        self.note(variant.label, variant.game, variant.rules_version, {one.name: one.spec for one in variant.agents})
        self.notices.extend(variant.notices(run.folder))
        asked = Span(0, 0, experiment.schedule(0).whole_cycles(experiment.config.games))
        return run.results(tables.COLUMNS, asked)

    def note(self, label: str, game: str, rules_version: int | str, specs: Mapping[str, str]) -> None:
        """For the report's list of games and agents. `specs` are by the agents' names."""
        variant: dict[str, Any] = {"label": label, "game": game, "rules_version": rules_version, "agents": []}
        listed = self.played.setdefault(label, variant)["agents"]
        agents = ({"name": name, "spec": spec} for name, spec in specs.items())
        listed += [agent for agent in agents if agent not in listed]

    def stored_plan(self, kind: type[Plan]) -> Plan | None:
        """What time decided when the study began. None if that is missing or damaged, so that it is made anew."""
        with suppress(DamageError, ValidationError):
            return TypeAdapter(kind).validate_python(read_json(self.folder.path / PLAN, PLAN_VERSION))
        return None

    def store_plan(self, plan: Any) -> None:
        self.folder.write_json(PLAN, asdict(plan), PLAN_VERSION)

    def games_in(self, name: str) -> int:
        return sum(span.games for span in spans_in(self.folder.path / name))

    def conclude(
        self,
        game: AnyGame,
        subject: str,
        conclusions: Sequence[str],
        values: Mapping[str, Any],
        notices: Sequence[str] = (),
        command: Sequence[object] = (),
    ) -> Result:
        """Store the result, and write its report. `command` is what follows `durbar`, less `--out`."""
        found = Result(
            kind=self.folder.kind,
            title=game.title,
            subject=subject,
            conclusions=list(conclusions),
            notices=list(dict.fromkeys(filter(None, [*notices, game.caveat]))),
            values=dict(values),
            seat_names=game.seat_names,
            command=shlex.join(["durbar", *map(str, command), "--out", "DIR"]) if command else "",
            variants=list(self.played.values()),
            versions=versions(),
        )
        self.folder.write_json(FILES[found.kind], found.stored(), FORMAT_VERSION)
        write_report(self.folder.path)
        return found


class _StudyFolder(Folder):
    def stored_manifest(self) -> Mapping[str, Any] | None:
        """The first release gave a balance no manifest. Each run within it has its own."""
        if manifest := super().stored_manifest():
            return manifest
        first = read_json(self.path / "search" / "000" / MANIFEST, sys.maxsize) if self.kind == BALANCE else None
        is_unmarked = first and first["format_version"] == 1
        return {"format_version": 1, "identity": {}} if is_unmarked else None


@contextmanager
def open_study(
    out: str | PathLike[str],
    kind: str,
    identity: Mapping[str, Any],
    workers: int | None,
    address: str | None,
    *owns: str,
    released: Mapping[str, Any] | None = None,
) -> Iterator[Study]:
    """`identity`, `owns` and `released` are as for a `Folder`."""
    check_workers(workers, address)
    folder = _StudyFolder(Path(out), kind, identity, (*owns, FILES[kind], REPORT), released)
    with folder.claim(), nullcontext() if workers == 0 else launch(workers, address) as ray:
        available = int(ray.cluster_resources().get("CPU", 0)) if ray else 1
        yield Study(folder, workers, address, max(1, min(available, workers or available)))


def game_of(experiment: Experiment) -> AnyGame:
    """The game of its first variant, before any run has a folder."""
    return any_game(experiment.variants[0].load_game(unpack(experiment)))


def later_seed(seed: int, step: int) -> int:
    return (seed + step) % 2**63
