"""Solving the end of a game exactly, by looking at everything. Each seat plays to win, and then for points."""

from typing import Any

import numpy as np

from durbar.agents.searches.leaf import LEADS, VALUES, final_values
from durbar.engine.compiled import (
    Address,
    Array,
    Float64,
    Int64,
    Record,
    address_of,
    array,
    clear,
    copy,
    copy_bytes,
    dtype_of,
    entry,
    pointer,
    rule,
    tail,
)
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL, Kernel, apply, chance_outcomes, legal_actions, to_move
from durbar.engine.ruleset import Ruleset

MAX_DEPTH = 48  # far from the end, the first line tried is longer than this, and so no time is lost
EVEN = 1e-12  # chances that differ by less


class Level(Record):
    """One position on the line that is being looked at."""

    mover: Int64
    count: Int64
    done: Int64  # of its choices
    choices: Array[Int64] = array(MAX_CHOICES + 1)
    odds: Array[Float64] = array(MAX_CHOICES + 1)
    values: Array[Float64] = array(VALUES)


class Solver(Record):
    game: Kernel
    sign: Float64  # of a good score
    levels: Array[Level] = pointer()
    states: Address  # one for each level
    moves: Array[Float64] = pointer()  # the values of each choice at the root


def make_solver(ruleset: Ruleset[Any, Any], sign: int, keep: Any) -> Solver:
    states = keep(np.empty(MAX_DEPTH, dtype_of(ruleset.state_type)))
    return Solver(game=ruleset.kernel, sign=sign, levels=np.empty(MAX_DEPTH, dtype_of(Level)), states=states)


def solved(solver: Solver, state: Any, count: int, positions: int) -> np.ndarray | None:
    """The values of the `count` legal actions, with leads in points; None if that takes more than so many positions."""
    solver.moves = values = np.zeros((count, VALUES))  # type: ignore[assignment]
    return values if solve(solver, address_of(state), positions) else None


@entry
def solve(solver: Solver, root: int, positions: int) -> int:
    size, depth = solver.game.state_size, 0
    copy_bytes(solver.states, root, size)
    enter(solver, 0, to_move(solver.game, root))
    while depth or solver.levels[0].done < solver.levels[0].count:
        level, state = solver.levels[depth], solver.states + depth * size
        if level.done == level.count:
            depth -= 1
            if depth == 0:
                copy_bytes(tail(solver.moves, solver.levels[0].done * VALUES), level.values, 8 * VALUES)
            take(solver.levels[depth], level)
        elif positions == 0 or depth + 1 == MAX_DEPTH:
            return 0
        else:
            copy_bytes(state + size, state, size)
            depth, positions = depth + 1, positions - 1
            enter(solver, depth, apply(solver.game, state + size, level.choices[level.done]))
    return 1


@rule
def enter(solver: Solver, depth: int, mover: int) -> None:
    level, game, state = solver.levels[depth], solver.game, solver.states + depth * solver.game.state_size
    level.mover, level.count, level.done = mover, 0, 0
    clear(level.values)
    if mover == TERMINAL:
        final_values(game, state, solver.sign, level.values)
    elif mover == CHANCE:
        level.count = chance_outcomes(game, state, level.choices, level.odds)
    else:
        level.count = legal_actions(game, state, level.choices)


@rule
def take(level: Level, below: Level) -> None:
    if level.mover == CHANCE:
        for index in range(VALUES):
            level.values[index] += level.odds[level.done] * below.values[index]
    else:
        gain, seat = below.values[level.mover] - level.values[level.mover], LEADS + level.mover
        if level.done == 0 or gain > EVEN or (gain > -EVEN and below.values[seat] > level.values[seat]):
            copy(level.values, below.values)
    level.done += 1
