"""The head starts that would even the seats, from rounds that were played with others.

A seat's standing is the log of its win rate, or its mean return, less the table's mean. It is taken to be its own
strength plus a slope times its head start. The slope is above zero, since more points never hurt.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from durbar.engine.ruleset import MAX_HEAD_START
from durbar.experiments.studies.rungs import Rung

CURVATURE = 0.3  # the error of the straight line in a round, as a share of how uneven that round is
CLEAR = 2.5  # standard errors, by which a slope shows
STRETCH = 4  # how many times as far from the first round the next may lie as any so far


@dataclass(frozen=True)
class Round:
    given: np.ndarray  # points, by seat
    standings: np.ndarray
    error: float  # the standard error of a standing

    @classmethod
    def of(cls, given: Sequence[int], rung: Rung) -> "Round":
        means = rung.means
        errors = np.array([rung.value(seat).error for seat in rung.scale.seats])
        if rung.scale.objective == "wins":
            means = np.maximum(means, max(0.5 / rung.games, errors.min()))  # a seat may have won nothing
            means, errors = np.log(means), errors / means
        return cls(np.array(given), _centred(means), float(errors.mean()))

    def gap(self) -> float:
        return float(np.ptp(self.standings))

    @property
    def weight(self) -> float:
        return 1 / (self.error**2 + float(np.mean((CURVATURE * self.standings) ** 2)) + 1e-12)


class Fit:
    """Weighted least squares over all the rounds. The first is the game as it was given."""

    def __init__(self, rounds: Sequence[Round]) -> None:
        self.base = rounds[0].given
        self.tried = max(int(np.ptp(one.given - self.base)) for one in rounds)  # the largest change so far
        weights = np.array([one.weight for one in rounds])
        points = np.array([_centred(one.given - self.base) for one in rounds])
        standings = np.array([one.standings for one in rounds])
        middle = np.average(points, 0, weights)
        spread = float(weights @ ((points - middle) ** 2).sum(axis=1))
        self.slope = float(weights @ ((points - middle) * standings).sum(axis=1)) / spread if self.tried else 0.0
        errors = np.array([one.error for one in rounds])  # of the games alone, since a curve does not hide a slope
        noise = math.sqrt(float((weights * errors) ** 2 @ ((points - middle) ** 2).sum(axis=1)))
        self.shows_slope = self.slope * spread > CLEAR * noise
        self.strengths = np.average(standings, 0, weights) - self.slope * middle  # the standings as it was given
        self._first = rounds[0].standings

    def head_starts(self) -> list[int]:
        """Whole points for each seat, the least of them 0. The strongest seat is never given more than another."""
        if not self.shows_slope:
            return self.base.tolist()
        step = -self.strengths / self.slope
        return _whole(self.base + _scaled(step, min(np.ptp(step), STRETCH * self.tried)))

    def next_round(self, first_step: int) -> list[int]:
        """Until the rounds show a slope, the seats that are behind are tried with `first_step`, and then with more."""
        if self.shows_slope:
            return self.head_starts()
        behind = -self._first if np.ptp(self._first) else np.arange(len(self.base))
        return _whole(self.base + _scaled(behind, max(2 * self.tried, first_step)))


def _centred(values: np.ndarray) -> np.ndarray:
    return np.asarray(values - values.mean())


def _scaled(values: np.ndarray, span: float) -> np.ndarray:
    return np.asarray(values * span / (np.ptp(values) or 1))


def _whole(points: np.ndarray) -> list[int]:
    """Rounded in whichever way leaves the seats' errors closest together."""
    points = points - points.min()
    candidates = np.floor(points) + np.array(list(product((0, 1), repeat=len(points))))
    best = candidates[np.ptp(candidates - points, axis=1).round(9).argmin()]
    return [min(int(value), MAX_HEAD_START) for value in best - best.min()]
