"""The points that would have evened the seats in games already played."""

from itertools import product

import numpy as np
from scipy import optimize, special

from durbar.engine.ruleset import MAX_HEAD_START

MAX_STRETCH = 3


def fit_head_starts(scores: np.ndarray) -> list[int]:
    """Whole points for each seat, the least of them 0, from `scores` (games, seats) without any head start.

    The slope of a soft maximum of the scores is each seat's share of the wins, so the even point is the minimum of a
    convex function. It is then rounded in whichever way leaves the smallest gap between best and worst seat.
    """
    seats = scores.shape[1]
    softness = max(0.35, 0.03 * float((scores - scores.mean(axis=0)).std()))  # in points: enough to split ties

    def loss(points: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = (scores + points) / softness
        value = softness * special.logsumexp(scaled, axis=1).mean() - points.mean()
        return float(value), special.softmax(scaled, axis=1).mean(axis=0) - 1 / seats

    even = optimize.minimize(loss, -scores.mean(axis=0), jac=True).x
    candidates = np.floor(even - even.min()) + np.array(list(product((0, 1), repeat=seats)))
    best = min(candidates, key=lambda points: float(np.ptp(_win_rates(scores + points))))
    return [int(points) for points in best - best.min()]


class Approach:
    """Steps towards even head starts. Agents that turn on the leader undo most of each, so plain steps would crawl.

    Each step is stretched by how little of the one before it took effect (Barzilai and Borwein's secant rule).
    """

    def __init__(self) -> None:
        self._last: tuple[np.ndarray, np.ndarray] | None = None

    def after(self, given: list[int], fitted: list[int]) -> list[int]:
        """The head starts to try next, when games with those `given` had scores that the `fitted` would even."""
        place, step, stretch = _centred(given), _centred(fitted) - _centred(given), 1.0
        if self._last and (moved := place - self._last[0]).any():
            effect = moved @ (self._last[1] - step) / (moved @ moved)
            stretch = 1 / max(effect, 1 / MAX_STRETCH)
        self._last, points = (place, step), place + stretch * step
        return [min(round(value), MAX_HEAD_START) for value in (points - points.min()).tolist()]


def _centred(points: list[int]) -> np.ndarray:
    return np.subtract(points, np.mean(points))


def _win_rates(scores: np.ndarray) -> np.ndarray:
    first = scores == scores.max(axis=1, keepdims=True)
    return np.asarray((first / first.sum(axis=1, keepdims=True)).mean(axis=0))
