"""Intervals over trainings. A setting's strength is the mean over all the networks that it might train.

Each value comes with its `error` from the luck of its games. A few values may agree by chance, so their spread is never
taken for less than that.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.sparse.csgraph import shortest_path

from durbar.experiments.statistics.estimates import ALARM, LEVEL, t_quantile

Interval = tuple[float, float, float]  # a value, and its ends
_SURE = 30.0  # a t beyond which the chance is 0 or 1 to any precision shown


class Contrast(NamedTuple):
    edge: Interval  # of the first setting's networks over the second's, on average
    chance: Interval  # that a new training of the first beats a new one of the second
    p_value: float  # of "the settings are equally strong"


def mean(values: np.ndarray, errors: np.ndarray) -> Interval:
    """Student's interval. One training has none."""
    count, middle = len(values), float(values.mean())
    reach = t_quantile(count) * math.sqrt(_variance(values, errors) / count) if count > 1 else math.inf
    return middle, middle - reach, middle + reach


def _variance(values: np.ndarray, errors: np.ndarray) -> float:
    return max(float(values.var(ddof=1)), float(np.square(errors).mean()), 1e-18)


def contrast(edges: np.ndarray, errors: np.ndarray) -> Contrast:
    """`edges` has a row for each training of one setting, and a column for each of the other.

    The rows' means vary with the first's trainings, and the columns' with the second's. The edge has Welch's interval,
    and the chance that of Reiser and Guttman (1986), which takes strengths to be normal.
    """
    counts, edge = np.array(edges.shape), float(edges.mean())
    if counts.min() < 2:
        return Contrast((edge, -math.inf, math.inf), (math.nan, 0.0, 1.0), 1.0)
    sides = [(edges.mean(axis), np.sqrt(np.square(errors).sum(axis)) / edges.shape[axis]) for axis in (1, 0)]
    variances = np.array([_variance(*side) for side in sides])
    error, spread = math.sqrt((variances / counts).sum()), math.sqrt(variances.sum())
    freedom = _freedom(variances / counts, counts)
    reach, t = t_quantile(freedom + 1) * error, float(np.clip(edge / error, -_SURE, _SURE))
    ends = (special.nctdtrinc(freedom, share, t) * error / spread for share in (1 - ALARM / 2, ALARM / 2))
    low, high = (float(special.ndtr(end)) for end in ends)
    chance = float(special.ndtr(t * error / spread)), low, high
    return Contrast((edge, edge - reach, edge + reach), chance, float(2 * special.stdtr(freedom, -abs(t))))


def _freedom(parts: np.ndarray, counts: np.ndarray) -> float:
    """Satterthwaite's is too bold for so few trainings, and most of all where one setting has fewer."""
    cautious = float(counts.min() - 1)
    if counts[0] != counts[1]:
        return cautious
    return (cautious + parts.sum() ** 2 / (parts**2 / cautious).sum()) / 2


def cycles(edges: np.ndarray, errors: np.ndarray) -> list[list[int]]:
    """Rings in which each clearly beats the next, allowing for the number of pairs. No two share a member.

    `edges` is square, and is NaN for a pair that has not met.
    """
    pairs = max(np.isfinite(edges).sum() // 2, 1)
    beats = edges > special.ndtri(1 - (1 - LEVEL) / 2 / pairs) * errors
    found: list[list[int]] = []
    while True:
        distances, before = shortest_path(beats.astype(float), return_predecessors=True)
        lengths = np.where(beats.T, distances, np.inf)  # from one to another that beats it
        if not np.isfinite(lengths).any():
            return found
        first, last = np.unravel_index(lengths.argmin(), lengths.shape)
        ring = [int(last)]
        while ring[-1] != first:
            ring.append(int(before[first, ring[-1]]))
        found.append(ring[::-1])
        beats[ring] = beats[:, ring] = False
