"""How each game stood on its way, and how many decisions it took, from its stored actions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from durbar.engine import kernel
from durbar.engine.compiled import (
    Address,
    Array,
    Float64,
    Int64,
    Record,
    address_of,
    copy_bytes,
    entry,
    ints,
    pointer,
    tail,
)
from durbar.engine.kernel import MAX_CHOICES, Kernel
from durbar.engine.ruleset import Ruleset
from durbar.experiments.analysis import moves

NAMES = "a third of the way", "halfway", "two thirds of the way"
COUNT, HALFWAY = 3, 1


class Stages(NamedTuple):
    """A stage is the end of the period that is nearest to it."""

    rows: pd.DataFrame  # of results, by game and then seat
    decisions: np.ndarray  # (games, players); forced moves are none
    scores: np.ndarray | None = None  # (games, stages, players), if the game keeps a running score
    ranks: np.ndarray | None = None


def _periods_of_stages(lengths: np.ndarray) -> np.ndarray:
    return np.maximum(np.column_stack([(lengths + 1) // 3, (lengths + 1) // 2, (2 * lengths + 1) // 3]), 1)


def from_trace(trace: moves.Trace, players: int) -> Stages:
    rows = trace.choices.sort_values(["game_id", "seat"])
    decisions = rows.filter(like="chose_").sum(axis=1).to_numpy(float).reshape(-1, players)
    if trace.standings.empty or trace.standings["period"].max() == 1:
        return Stages(rows, decisions)
    ends = _periods_of_stages(trace.standings.groupby("game_id")["period"].max().to_numpy()) - 1
    by_period = (moves.by_period(trace.standings, column)[1] for column in ("score_then", "rank_then"))
    scores, ranks = (np.take_along_axis(values.swapaxes(1, 2), ends[..., None], 1) for values in by_period)
    return Stages(rows, decisions, scores, ranks)


def from_actions(ruleset: Ruleset[Any, Any], results: pd.DataFrame, recorded: pd.DataFrame) -> Stages:
    """Compiled, and so quick enough for every game that was recorded. `results` are those of finished games."""
    recorded = recorded[recorded["game_id"].isin(results["game_id"])].sort_values("game_id")
    rows = results[results["game_id"].isin(recorded["game_id"])].sort_values(["game_id", "seat"])
    lengths = rows["periods"].to_numpy(np.int64)[:: ruleset.players]
    shape, state = (len(recorded), COUNT, ruleset.players), ruleset.state_type()
    found = Stages(rows, np.zeros(shape[::2], np.int64), np.zeros(shape), np.zeros(shape, np.int64))
    replays = Replays(
        game=ruleset.kernel,
        start=address_of(ruleset.initial_state),
        state=address_of(state),
        actions=np.concatenate(recorded["actions"].tolist()).astype(np.int64),
        firsts=np.cumsum([0, *recorded["actions"].map(len)]),
        periods=_periods_of_stages(lengths),
        decisions=found.decisions,
        scores=found.scores,
        ranks=found.ranks,
    )
    for game in range(len(recorded)):
        replay(replays, game)
    return found if lengths.max() > 1 else Stages(rows, found.decisions)


class Replays(Record):
    game: Kernel
    start: Address
    state: Address  # room for one
    actions: Array[Int64] = pointer()
    firsts: Array[Int64] = pointer()  # the place of each game's first action
    periods: Array[Int64] = pointer()  # by game and stage
    # The fields of `Stages`.
    decisions: Array[Int64] = pointer()
    scores: Array[Float64] = pointer()
    ranks: Array[Int64] = pointer()


@entry
def replay(replays: Replays, row: int) -> None:
    game, state, legal = replays.game, replays.state, ints(MAX_CHOICES)
    copy_bytes(state, replays.start, game.state_size)
    stage, end = row * COUNT, replays.firsts[row + 1]
    mover = kernel.to_move(game, state)
    for place in range(replays.firsts[row], end):
        if mover >= 0:
            replays.decisions[row * game.players + mover] += kernel.legal_actions(game, state, legal) > 1
        mover = kernel.apply(game, state, replays.actions[place])
        while stage < (row + 1) * COUNT and (kernel.period(game, state) > replays.periods[stage] or place == end - 1):
            first = stage * game.players
            kernel.standings(game, state, tail(replays.scores, first), tail(replays.ranks, first))
            stage += 1
