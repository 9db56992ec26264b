"""`seeds` and `[sweep]`: a training for each setting and seed, in a subfolder, side by side where the workers allow."""

import json
import re
from collections.abc import Generator, Mapping
from contextlib import ExitStack, suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import psutil
from pydantic import Field, field_validator

from durbar.engine.inputs import Schema, fold, match_keys, naming, require, validate
from durbar.experiments.analysis.trainings import name_of
from durbar.experiments.cluster.workers import Workers, start_workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.trainings import CROSS_PLAY, CURVE, MEMBERS, NETWORK, SWEEP
from durbar.experiments.tournament.config import flattened
from durbar.experiments.training import cross_play
from durbar.experiments.training.config import TrainingConfig
from durbar.experiments.training.folder import save_curve
from durbar.experiments.training.plan import make_plan, merged
from durbar.experiments.training.trainer import Trainer

MOST_TRAININGS = 1000
BUFFERS = 0.4  # the share of this machine's memory that replay buffers may take


class _Grid(Schema):
    seeds: list[Annotated[int, Field(ge=0, lt=2**63, strict=True)]] = Field(default=[], min_length=1)
    sweep: dict[str, list[Any]] = Field(default_factory=dict)

    @field_validator("sweep", mode="before")
    @classmethod
    def _sweep(cls, sweep: Any) -> Any:
        if not isinstance(sweep, Mapping):
            return sweep
        flat = flattened(sweep)
        for key, values in flat.items():
            require(isinstance(values, list) and values, f"{key}: list its values, as in {key} = [FIRST, SECOND]")
            require(fold(key) != "seed", "seed: give seeds = [1, 2, 3], above [sweep]")
            require(fold(key) != "seeds", "seeds: move that line above [sweep], or it belongs to that table")
        folded = {".".join(map(fold, key.split("."))): values for key, values in flat.items()}
        require(len(folded) == len(flat), "a key is given twice; keep one")
        return folded


@dataclass
class Member:
    variant: str
    trainer: Trainer
    first: "Member | None"  # its variant's first seed, whose counts it takes
    context: Any = field(default_factory=copy_context)  # so that each folder hears only of its own progress

    @property
    def name(self) -> str:
        return name_of(self.variant, self.trainer.config.seed)

    @property
    def config(self) -> TrainingConfig:
        return (self.first or self).trainer.config

    @property
    def buffer_bytes(self) -> int:
        return self.config.learner.buffer * self.trainer.learner.row_bytes


def read_members(table: Mapping[str, Any], place: str, folder: Path, out: Path) -> list[Member]:
    """Every mistake in any of them is found here."""
    with naming(place):
        shared = match_keys("key", table, [*TrainingConfig.model_fields, *_Grid.model_fields])
        grid = validate(_Grid, {key: shared.pop(key) for key in _Grid.model_fields if key in shared}, "")
        require(not (grid.seeds and "seed" in shared), "seed and seeds are both given; keep one")
        require(len(set(grid.seeds)) == len(grid.seeds), "seeds: one is given twice; keep one")
        settings = [dict(zip(grid.sweep, row, strict=True)) for row in product(*grid.sweep.values())]
        size = len(settings) * max(len(grid.seeds), 1)
        require(size <= MOST_TRAININGS, f"sweep: it has {size:,} trainings, and the limit is {MOST_TRAININGS:,}")
        labels = list(map(_label, settings))
        require(len(set(labels)) == len(labels), "sweep: it gives a setting twice; remove the repeated value")
    members: list[Member] = []
    for label, own in zip(labels, settings, strict=True):
        changed = reduce(merged, map(_nested, own, own.values()), shared)
        plan = make_plan(changed, f"{place}: {label}" if label else place, folder)
        variant, first = label or changed["game"].strip(), None
        for seed in grid.seeds or [plan.config.seed]:
            seeded = plan._replace(config=plan.config.model_copy(update={"seed": seed}))
            trainer = Trainer(seeded, out / _folder_name(label) / f"seed-{seed}", name_of(variant, seed))
            members.append(Member(variant, trainer, first))
            first = first or members[-1]
    return members


def _label(settings: Mapping[str, Any]) -> str:
    values = (
        one if one and isinstance(one, str) else json.dumps(one, separators=(",", ":"), default=str)
        for one in settings.values()
    )
    return " ".join(map("{}={}".format, settings, values))


def _folder_name(label: str) -> str:
    """It does not depend on the other settings, so that a sweep can grow."""
    name = re.sub(r"[^a-z0-9_.]+", "-", label.lower())[:80].strip("-.")
    return name if name == re.sub("[= ]", "-", label) else f"{name}-{digest(label)[:6]}"


def _nested(key: str, value: Any) -> Any:
    return reduce(lambda inner, step: {step: inner}, reversed(key.split(".")), value)


def sweep(members: list[Member], out: Path, workers: int | None, address: str | None) -> pd.DataFrame:
    """Returns the curves."""
    folder = Folder(out, SWEEP, {}, (MEMBERS, CURVE, CROSS_PLAY))
    for one in folder, *(member.trainer.folder for member in members):
        one.check()
    for member in members:
        member.trainer.load()
    is_over = all(member.trainer.is_over for member in members)
    crew = (0, None) if is_over else (workers, address)
    with folder.claim(), start_workers(*crew, gpus=members[0].trainer.plan.gpus) as pool:
        if not is_over:
            folder.remove(CROSS_PLAY)
        listed = [
            {
                "variant": one.variant,
                "seed": one.trainer.config.seed,
                "folder": one.trainer.folder.path.relative_to(out).as_posix(),
            }
            for one in members
        ]
        folder.write_json(MEMBERS, {"trainings": listed})
        _side_by_side(members, pool, crew)
        curves = (one.trainer.curve().assign(variant=one.variant, seed=one.trainer.config.seed) for one in members)
        save_curve(folder, curve := pd.concat(curves, ignore_index=True))
        _play_finals(members, pool, folder)
    return curve


def _side_by_side(members: list[Member], pool: Workers, crew: tuple[int | None, str | None]) -> None:
    """The driver learns a round of each in turn, while the workers play for the others."""
    waiting, running = list(members), dict[int, tuple[Member, Generator[None]]]()
    with ExitStack() as stack, show_progress("rounds") as show:
        while waiting or running:
            while waiting and _has_room(waiting[0], [member for member, _ in running.values()], pool):
                member = waiting.pop(0)
                running[id(member)] = member, _train(member, crew)
                stack.callback(_interrupt, *running[id(member)])
            for member, rounds in list(running.values()):
                if member.context.run(next, rounds, StopIteration):
                    del running[id(member)]
            if known := [member.config.rounds for member in members if member.config.rounds]:
                done = sum(min(member.trainer.progress.round, member.config.rounds) for member in members)
                show(done, sum(known) * len(members) // len(known))


def _has_room(member: Member, others: list[Member], pool: Workers) -> bool:
    """One whose minutes have yet to be turned into counts has the workers to itself, as it would outside a sweep."""
    together = [member, *others]
    return not others or (
        all(one.config.rounds for one in together)
        and sum(one.config.self_play.tasks for one in together) <= pool.count
        and sum(one.buffer_bytes for one in together) <= BUFFERS * psutil.virtual_memory().total
    )


def _train(member: Member, crew: tuple[int | None, str | None]) -> Generator[None]:
    trainer = member.trainer
    with trainer.folder.claim(), start_workers(*crew, gpus=trainer.plan.gpus) as pool:
        if not (member.first or trainer.progress.round):
            trainer.rehearse(pool)
        trainer.start_clocks()
        trainer.load()
        trainer.prepare(pool, (member.first or member).trainer.progress.pace)
        for _ in trainer.rounds(pool):
            trainer.totals()
            yield
            trainer.start_clocks()
        trainer.finish(pool)
        trainer.cross_play(pool)
    trainer.learner.forget()


def _interrupt(member: Member, rounds: Generator[None]) -> None:
    with suppress(KeyboardInterrupt):
        member.context.run(rounds.throw, KeyboardInterrupt())


def _play_finals(members: list[Member], pool: Workers, folder: Folder) -> None:
    """Only networks of one game can meet."""
    plans = {member.trainer.plan.game.spec: member.trainer.plan for member in members}
    matches = [
        pair
        for game, plan in plans.items()
        for pair in cross_play.pairs(plan, [one.name for one in members if one.trainer.plan.game.spec == game])
    ]
    plan, played = members[0].trainer.plan, sum(member.trainer.progress.games for member in members)
    games = plan.config.evaluation.games
    if not plan.sets("evaluation", "games"):
        games = cross_play.games_for(matches, played, cross_play.GOOD_GAMES)
    cross_play.play(pool, folder, {one.name: one.trainer.folder.path / NETWORK for one in members}, matches, games)
