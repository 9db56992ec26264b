"""Pig, solved with no code of Durbar's. The bots play both `examples/hog` and OpenSpiel's `pig`, for two."""

import re
from functools import cache

import numpy as np

ROLL, HOLD = range(2)


@cache
def solve(goal=100, rival_holds_at=None):
    """Seat 0's chance to win, and whether to roll, by (mover, its score, the other's, the turn's total).

    Seat 1 plays its best too, or else holds at `rival_holds_at`. Scores only grow, so the highest come first.
    """
    wins, rolls = np.zeros((2, goal, goal, goal + 6)), np.zeros((2, goal, goal, goal), bool)
    for together in range(2 * goal - 2, -1, -1):
        own = np.arange(max(together - goal + 1, 0), min(together, goal - 1) + 1)
        other, before = together - own, None
        while before is None or np.abs(wins[:, own, other, 0] - before).max() > 1e-10:
            before = wins[:, own, other, 0]
            for mover in range(2):
                turn, lost = np.full((len(own), goal + 6), 1.0 - mover), wins[1 - mover, other, own, 0]
                for total in range(goal - 1 - own[0], -1, -1):
                    hold = wins[1 - mover, other, np.minimum(own + total, goal - 1), 0]
                    roll = (lost + turn[:, total + 2 : total + 7].sum(axis=1)) / 6
                    go = (roll >= hold) if mover == 0 else (roll <= hold)
                    if mover == 1 and rival_holds_at:
                        go = np.full(len(own), total < rival_holds_at)
                    turn[:, total] = np.where(own + total >= goal, 1 - mover, np.where(go, roll, hold))
                    rolls[mover, own, other, total] = go
                wins[mover, own, other] = turn
    return wins, rolls


def best_response_to_holding(limit, goal=100):
    """Its win rate, with each seat as often."""
    return solve(goal, limit)[0][:, 0, 0, 0].mean()


def read(state):
    """The mover's score, the other's, and the turn's total."""
    if hasattr(state, "view"):
        scores, total = state.view()["scores"], state.view()["total"]
    else:
        *scores, total = map(int, re.findall(r"\d+", str(state))[:3])
    return scores[state.current_player()], scores[1 - state.current_player()], total


class Perfect:
    def __init__(self, game, seat, seed, goal=100):
        self.rolls = solve(goal)[1][0]

    def step(self, state):
        return ROLL if self.rolls[read(state)] else HOLD


class Holder:
    def __init__(self, game, seat, seed, limit=20):
        self.limit = limit

    def step(self, state):
        return HOLD if read(state)[2] >= self.limit else ROLL
