"""What the studies share: a claimed folder, one Ray for all of their runs, and a file of findings."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.games import AnyGame, any_game
from durbar.experiments.analysis import tables
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.launcher import launch
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span, spans_in
from durbar.experiments.tournament.batch import unpack
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.runner import play

Say = Callable[[str], None]  # is told of each stage


@dataclass(frozen=True)
class Study:
    folder: Folder
    workers: int | None
    address: str | None
    cores: int

    def play(self, experiment: Experiment, name: str) -> pd.DataFrame:
        """Play one variant as an ordinary run in the subfolder `name`, and give the games that its config asks for."""
        play(experiment, self.folder.path / name, self.workers, self.address)
        asked = Span(0, 0, experiment.schedule(0).whole_cycles(experiment.config.games))
        return Run(self.folder.path / name).results(tables.COLUMNS, asked)

    def games_in(self, name: str) -> int:
        return sum(span.games for span in spans_in(self.folder.path / name))

    def save(self, name: str, findings: Mapping[str, Any], version: int = 1) -> None:
        """As JSON, in which a table is a list of rows."""

        def plain(value: Any) -> Any:
            is_table = isinstance(value, pd.DataFrame)
            return json.loads(value.reset_index().to_json(orient="records", double_precision=15)) if is_table else value

        self.folder.write_json(name, {key: plain(value) for key, value in findings.items()}, version)


@contextmanager
def open_study(
    out: str | PathLike[str],
    kind: str,
    identity: Mapping[str, Any],
    workers: int | None,
    address: str | None,
    *owns: str,
) -> Iterator[Study]:
    """`owns` are files that a folder must not have already, unless it holds this study."""
    check_workers(workers, address)
    folder = Folder(Path(out), kind, identity, owns)
    with folder.claim(), nullcontext() if workers == 0 else launch(workers, address) as ray:
        available = int(ray.cluster_resources().get("CPU", 0)) if ray else 1
        yield Study(folder, workers, address, max(1, min(available, workers or available)))


def game_of(experiment: Experiment) -> AnyGame:
    """The game of its first variant, before any run has a folder."""
    return any_game(experiment.variants[0].load_game(unpack(experiment)))


def later_seed(seed: int, step: int) -> int:
    return (seed + step) % 2**63
