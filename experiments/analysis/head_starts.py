"""The points that would have evened the seats in games already played."""

from itertools import product

import numpy as np
from scipy import optimize, special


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


def _win_rates(scores: np.ndarray) -> np.ndarray:
    first = scores == scores.max(axis=1, keepdims=True)
    return np.asarray((first / first.sum(axis=1, keepdims=True)).mean(axis=0))
