"""A worker's task: play a stretch of one variant's games, and return them as Parquet files' bytes."""

import threading
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from durbar.agents.playing.match import Played
from durbar.agents.playing.referee import Fault, Outcome
from durbar.agents.playing.stopwatch import Times, add_times
from durbar.engine.compiled import dtype_of
from durbar.experiments.errors import BotError
from durbar.experiments.hosting import shipping
from durbar.experiments.hosting.sandbox import Sandbox
from durbar.experiments.storage.shards import Span
from durbar.experiments.tournament import columns
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.schedule import Games


@dataclass
class PlayedBatch:
    span: Span  # cut short, perhaps to nothing, by a fault that stops the run
    files: dict[str, bytes]  # by table
    seconds: float
    times: Times
    fault: BotError | None = None


class _Last(threading.local):
    """The variant that this thread played last, since the next task will most likely want it too."""

    key: object = None
    loaded: LoadedVariant
    sandbox: Sandbox | None = None


_last = _Last()


def _load(experiment: Experiment, variant: int, root: Path | None) -> LoadedVariant:
    key = experiment.run_id, experiment.config, variant, root, experiment.has_users_code and experiment.token
    if _last.key != key:
        if _last.sandbox:
            _last.sandbox.close()
        _last.key, _last.sandbox = None, None
        _last.loaded = loaded = LoadedVariant(experiment, variant, root or unpack(experiment))
        if root is None and loaded.has_custom_bots:
            _last.sandbox = Sandbox(
                partial(LoadedVariant, experiment, variant, loaded.root), experiment.config.move_seconds
            )
        else:
            loaded.warm_up()
        _last.key = key
    return _last.loaded


def unpack(experiment: Experiment) -> Path:
    return shipping.unpack(experiment.run_id, experiment.files)


def play_batch(experiment: Experiment, span: Span, root: Path | None) -> PlayedBatch:
    """`root` is the run's folder when this is the driver's own process. A worker has no folder in common with it."""
    loaded = _load(experiment, span.variant, root)
    started, games = time.perf_counter(), loaded.schedule.games(span.start, span.stop)
    record = max(0, experiment.recorded(span.variant) - span.start)
    faults: dict[int, Fault] = {}
    error = None
    play = _last.sandbox.play if _last.sandbox else loaded.play_here
    played = loaded.play_compiled(games, record) if loaded.is_compiled else None
    if loaded.is_batched:
        played = play(games, record)
    if not isinstance(played, Played):  # after a model's fault too, to find the games that it spoils
        outcomes: list[Outcome] = []
        for index, quick in enumerate(loaded.play_quickly(games)):
            outcome = quick or play(games[index : index + 1], None)
            if isinstance(outcome, Fault):
                if experiment.config.on_fault == "stop":
                    error = _blame(loaded, games[len(outcomes) :], outcome)
                    break
                faults[len(outcomes)], outcome = outcome, _forfeit(loaded, outcome)
            outcomes.append(outcome)
        games, played = games[: len(outcomes)], _gather(loaded, outcomes)
    files = columns.encode(loaded, games, played, faults) if len(games) else {}
    done = Span(span.variant, span.start, span.start + len(games))
    return PlayedBatch(done, files, time.perf_counter() - started, played.times, error)


def _blame(loaded: LoadedVariant, games: Games, fault: Fault) -> BotError:
    name = loaded.variant.agents[games.seatings[0, fault.seat]].name
    game_id = loaded.experiment.game_id(loaded.index, games.index[0])
    place = f"in seat {fault.seat} of game {game_id} of {loaded.variant.label}, at move {fault.move}"
    error = BotError(f"{name}, {place}, {fault.cause}")
    error.agent = name
    return error


def _forfeit(loaded: LoadedVariant, fault: Fault) -> Outcome:
    """The bot at fault comes last, and nobody has a score."""
    players, ruleset = loaded.variant.players, loaded.ruleset
    ranks = [players if seat == fault.seat else 1 for seat in range(players)]
    return Outcome([np.nan] * players, ranks, 0, bytes(ruleset.initial_state) if ruleset else b"", [])


def _gather(loaded: LoadedVariant, outcomes: list[Outcome]) -> Played:
    ruleset, states = loaded.ruleset, b"".join(outcome.state for outcome in outcomes)
    times: Times = {}
    for outcome in outcomes:
        add_times(times, outcome.times)
    return Played(
        scores=np.array([outcome.scores for outcome in outcomes], np.float64),
        ranks=np.array([outcome.ranks for outcome in outcomes]),
        lengths=np.array([len(outcome.actions) for outcome in outcomes], np.int32),
        periods=np.array([outcome.periods for outcome in outcomes], np.int16),
        states=np.frombuffer(states, dtype_of(ruleset.state_type)) if ruleset else None,
        actions=[np.array(outcome.actions, np.int32) for outcome in outcomes],
        times=times,
    )
