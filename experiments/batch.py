"""A worker's task: play a stretch of one variant's games, and return them as Parquet files' bytes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from durbar.agents.playing.match import Played
from durbar.agents.playing.referee import Fault, Outcome
from durbar.engine.compiled import dtype_of
from durbar.engine.compiled.cache import cache_root
from durbar.experiments import columns
from durbar.experiments.arena import Arena
from durbar.experiments.experiment import Experiment
from durbar.experiments.sandbox import Sandbox
from durbar.experiments.schedule import Games
from durbar.experiments.shards import Span, write_whole


@dataclass
class Batch:
    span: Span  # cut short, perhaps to nothing, by a fault that stops the run
    files: dict[str, bytes]  # by table
    seconds: float
    fault: str = ""


class _Loaded:
    """The variant that this process played last, since the next task will most likely want it too."""

    key: object = None
    arena: Arena
    sandbox: Sandbox | None = None


def _load(experiment: Experiment, variant: int, root: Path | None) -> Arena:
    key = experiment.run_id, experiment.config, variant, root
    if _Loaded.key != key:
        if _Loaded.sandbox:
            _Loaded.sandbox.close()
        _Loaded.key, _Loaded.sandbox = None, None
        _Loaded.arena = arena = Arena(experiment, variant, root or _unpack(experiment))
        if root is None and arena.has_custom_bots:
            _Loaded.sandbox = Sandbox(arena)
        else:
            arena.warm_up()
        _Loaded.key = key
    return _Loaded.arena


def _unpack(experiment: Experiment) -> Path:
    root = cache_root() / "runs" / experiment.run_id
    for name, data in experiment.files.items():
        write_whole(root / name, data)
    return root


def play_batch(experiment: Experiment, span: Span, root: Path | None) -> Batch:
    """`root` is the run's folder when this is the driver's own process. A worker has no folder in common with it."""
    arena = _load(experiment, span.variant, root)
    started, games = time.perf_counter(), arena.schedule.games(span.start, span.stop)
    record = max(0, experiment.recorded(span.variant) - span.start)
    faults: dict[int, Fault] = {}
    message = ""
    if arena.is_compiled:
        played = arena.play_compiled(games, record)
    else:
        outcomes: list[Outcome] = []
        for outcome in _referee(arena, games):
            if isinstance(outcome, Fault):
                if experiment.config.on_fault == "stop":
                    message = _blame(arena, games[len(outcomes) :], outcome)
                    break
                faults[len(outcomes)], outcome = outcome, _forfeit(arena, outcome)
            outcomes.append(outcome)
        games, played = games[: len(outcomes)], _gather(arena, outcomes, record)
    files = columns.encode(arena, games, played, faults) if len(games) else {}
    return Batch(Span(span.variant, span.start, span.start + len(games)), files, time.perf_counter() - started, message)


def _referee(arena: Arena, games: Games) -> Iterator[Outcome | Fault]:
    return _Loaded.sandbox.referee(games) if _Loaded.sandbox else arena.referee_here(games)


def _blame(arena: Arena, games: Games, fault: Fault) -> str:
    name = arena.variant.agents[games.seatings[0, fault.seat]].name
    game_id = arena.experiment.game_id(arena.index, games.index[0])
    return (
        f"{name}, in seat {fault.seat} of game {game_id} of {arena.variant.label}, at move {fault.move}, {fault.cause}"
    )


def _forfeit(arena: Arena, fault: Fault) -> Outcome:
    """The bot at fault comes last, and nobody has a score."""
    players, ruleset = arena.variant.players, getattr(arena.game, "ruleset", None)
    ranks = [players if seat == fault.seat else 1 for seat in range(players)]
    return Outcome([np.nan] * players, ranks, 0, bytes(ruleset.initial_state) if ruleset else b"", [])


def _gather(arena: Arena, outcomes: list[Outcome], record: int) -> Played:
    ruleset, states = getattr(arena.game, "ruleset", None), b"".join(outcome.state for outcome in outcomes)
    return Played(
        scores=np.array([outcome.scores for outcome in outcomes], np.float64),
        ranks=np.array([outcome.ranks for outcome in outcomes]),
        lengths=np.array([len(outcome.actions) for outcome in outcomes], np.int32),
        periods=np.array([outcome.periods for outcome in outcomes], np.int16),
        states=np.frombuffer(states, dtype_of(ruleset.state_type)) if ruleset else None,
        actions=[np.array(outcome.actions, np.int32) for outcome in outcomes[:record]],
    )
