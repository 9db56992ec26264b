"""Means, intervals and tests in which games that share a chance seed count as one unit.

Each unit has a pull on an estimate (its influence). Variances are sums of squared pulls, so they hold however the games
of a unit are correlated, and the difference of two estimates on common seeds is paired for free. Pulls are linear in
the units' totals, so a table of any size can be taken piece by piece: see `Running`.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from durbar.experiments.analysis import moments
from durbar.experiments.analysis.tables import levels, number_by

LEVEL = 0.95
Bounds = tuple[float, float]  # what one observation can be
SHARE = (0.0, 1.0)
_MIN_STRATUM = 5
_AMPLE = 10  # the variance of a count of wins above which it can be taken from the games alone
_ROUNDING = 1e-12  # a variance that is this small beside the terms that it was the difference of is none


def t_quantile(units: float, level: float = LEVEL) -> float:
    return float(special.stdtrit(max(units - 1, 1), (1 + level) / 2))


class Ratio(NamedTuple):
    """The sum of the units' `sums` over the sum of their `sizes`."""

    sums: np.ndarray
    sizes: np.ndarray
    bounds: Bounds = SHARE


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    skew: float  # the sum of cubed pulls
    units: float  # how many units of equal size would carry as much weight
    bounds: Bounds
    pulls: np.ndarray | None = field(default=None, repr=False)  # (units,), if the table was all there at once

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference of two estimates made with the same `Units`."""
        assert self.pulls is not None and other.pulls is not None
        pulls, bounds = self.pulls - other.pulls, (self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0])
        squares = pulls * pulls
        return Estimate(
            self.value - other.value,
            float(squares.sum()),
            float(squares @ pulls),
            min(self.units, other.units),
            bounds,
            pulls,
        )

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """A score interval whose variance follows the skew, as Wilson's does for a plain proportion.

        It is never narrower than outcomes too rare to have shown up allow: n units that all came out alike still leave
        room for 3.7 in n to lie at either bound.
        """
        lowest, highest = self.bounds
        unseen = 1 - ((1 - level) / 2) ** (1 / self.units) if self.units else 1.0
        below, above = unseen * (self.value - lowest), unseen * (highest - self.value)
        if self.variance > 0:
            t = t_quantile(self.units, level)
            shift = t * t * self.skew / self.variance / 2
            reach = math.sqrt(t * t * self.variance + shift * shift)
            below, above = max(below, reach - shift), max(above, reach + shift)
        return self.value - below, self.value + above

    def clipped(self, level: float = LEVEL) -> tuple[float, float, float]:
        """The value and its interval, for a quantity whose bounds are certain."""
        low, high = self.interval(level)
        return self.value, max(low, self.bounds[0]), min(high, self.bounds[1])

    def unclipped(self, level: float = LEVEL) -> tuple[float, float, float]:
        """The value and its interval, where the bounds are only the range seen. No spread seen, no finite interval."""
        if self.units < 1.5 or self.bounds[0] == self.bounds[1]:
            return self.value, -math.inf, math.inf
        return self.value, *self.interval(level)

    @property
    def error(self) -> float:
        """A standard error as cautious as the interval."""
        low, high = self.interval()
        return (high - low) / 2 / float(special.ndtri((1 + LEVEL) / 2))


class Units:
    """Which unit each row of a table belongs to."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.codes, examples = number_by(rows, "chance_seed")
        self.count = len(examples)
        # A schedule fixes how often each line-up plays, so differences between line-ups are not sampling noise.
        self.strata: np.ndarray = np.zeros(self.count, np.int8)
        self.lineups: list[Any] = [None]  # None unless each unit has one line-up
        if "lineup" in rows:
            lineups, names = levels(rows["lineup"])
            if len(names) == 1 or (lineups[examples][self.codes] == lineups).all():
                self.strata, self.lineups = lineups[examples], names

    def totals(self, values: np.ndarray | None, where: np.ndarray | None = None) -> np.ndarray:
        """Each unit's sum of `values` (or its count of rows), over the rows that the mask `where` picks."""
        picked = slice(None) if where is None else np.flatnonzero(where)
        return np.bincount(self.codes[picked], None if values is None else values[picked], self.count).astype(float)

    def average(self, values: np.ndarray, where: np.ndarray | None = None, bounds: Bounds = SHARE) -> Ratio:
        return Ratio(self.totals(values, where), self.totals(None, where), bounds)

    def mean(self, values: np.ndarray, where: np.ndarray | None = None, bounds: Bounds = SHARE) -> Estimate:
        """For a table that is all here."""
        ratio = self.average(values, where, bounds)
        running = Running().begin(self).put("", ratio)
        return replace(running.estimate(""), pulls=running.pulls("", self, ratio))


@dataclass
class _Sums:
    centres: list[float]  # taken off each ratio's observations, so that large ones lose no precision
    totals: np.ndarray  # of each ratio's sums
    bounds: list[Bounds]
    moments: np.ndarray  # (strata, products)


class Running:
    """Estimates over a table that comes in pieces of whole units: `begin` each piece, and `put` its ratios."""

    def __init__(self) -> None:
        self._strata: dict[Any, int] = {}
        self._counts = np.zeros(0)  # of units, by stratum
        self._sums: dict[Hashable, _Sums] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._sums

    def begin(self, units: Units) -> "Running":
        counts = np.bincount(units.strata)
        present = np.flatnonzero(counts)
        self._order = np.argsort(units.strata, kind="stable") if len(present) > 1 else slice(None)
        self._starts = np.cumsum(counts[present]) - counts[present]
        self._rows = [self._strata.setdefault(units.lineups[code], len(self._strata)) for code in present]
        self._counts = self._grown(self._counts)
        self._counts[self._rows] += counts[present]
        return self

    def put(self, key: Hashable, *ratios: Ratio) -> "Running":
        """Ratios that are put together can be subtracted."""
        totals, known = np.array([ratio.sums.sum() for ratio in ratios]), self._sums.get(key)
        centres = known.centres if known else [t / (r.sizes.sum() or 1) for t, r in zip(totals, ratios, strict=True)]
        figures = [x for r, c in zip(ratios, centres, strict=True) for x in (r.sums - c * r.sizes, r.sizes)]
        added = moments.add_up([figure[self._order] for figure in figures], self._starts)
        sums = self._sums[key] = known or _Sums(centres, 0 * totals, [r.bounds for r in ratios], added[:0])
        sums.totals += totals
        sums.bounds = [widest(bounds, ratio.bounds) for bounds, ratio in zip(sums.bounds, ratios, strict=True)]
        sums.moments = self._grown(sums.moments)
        sums.moments[self._rows] += added
        return self

    def estimate(self, key: Hashable, *signs: int) -> Estimate:
        """The first ratio that was put under `key`, or the sum of them all with these signs, such as 1 and -1."""
        sums, terms = self._sums[key], [(term, sign) for term, sign in enumerate(signs or (1,)) if sign]
        cube, weights = self._weighed(sums, terms)
        value, units, lowest, highest = 0.0, math.inf, 0.0, 0.0
        for term, sign in terms:
            (size, own), ends = _size(cube, term), [sign * end for end in sums.bounds[term]]
            value += sign * sums.totals[term] / size if size else sum(ends) / 2
            units, lowest, highest = min(units, own), lowest + min(ends), highest + max(ends)
        variance = float(np.einsum("hij,hi,hj", cube[:, 0], weights, weights))
        skew = float(np.einsum("hijk,hi,hj,hk", cube, weights, weights, weights))
        is_real = variance > _ROUNDING * np.einsum("hii,hi,hi", cube[:, 0], weights, weights)
        return Estimate(float(value), variance if is_real else 0.0, skew, float(units), (lowest, highest))

    def pulls(self, key: Hashable, units: Units, ratio: Ratio) -> np.ndarray:
        """Each unit's pull on the one ratio that was put under `key`."""
        sums, places = self._sums[key], np.array([self._strata.get(lineup, 0) for lineup in units.lineups])
        weights = self._weighed(sums, [(0, 1)])[1][self._pooled[places[units.strata]]].T
        return weights[0] + weights[1] * (ratio.sums - sums.centres[0] * ratio.sizes) + weights[2] * ratio.sizes

    @property
    def _is_stratified(self) -> bool:
        return len(self._strata) > 1 and None not in self._strata

    @property
    def _pooled(self) -> np.ndarray:
        """A new number for each stratum. Those of only a few units count as one."""
        is_own = self._is_stratified & (self._counts >= _MIN_STRATUM)
        return np.where(is_own, np.cumsum(is_own) - is_own.all(), 0)

    def _weighed(self, sums: _Sums, terms: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        """Each stratum's moments, and the weights by which a unit's figures there add up to its pull."""
        table = np.zeros(((pooled := self._pooled).max() + 1, sums.moments.shape[1]))
        np.add.at(table, pooled, self._grown(sums.moments))
        table[:, 0] = counts = np.bincount(pooled, self._counts)
        cube = moments.cube(table, 2 * len(sums.centres))
        firsts, weights = cube[:, 0, 0], np.zeros(cube.shape[:2])
        for term, sign in terms:
            size, units = _size(cube, term)
            slope = sign / (size or math.inf) * (1 if self._is_stratified else math.sqrt(units / max(units - 1, 1)))
            weights[:, 2 * term + 1 : 2 * term + 3] = slope, -slope * firsts[:, 2 * term + 1].sum() / (size or 1)
        if self._is_stratified:
            weights[:, 0] = -(firsts * weights).sum(axis=1) / counts
            weights *= np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
        return cube, weights

    def _grown(self, table: np.ndarray) -> np.ndarray:
        lacking = len(self._strata) - len(table)
        return np.concatenate([table, np.zeros((lacking, *table.shape[1:]))]) if lacking else table


def _size(cube: np.ndarray, term: int) -> tuple[float, float]:
    """The sum of a ratio's sizes, and how many units of equal size would carry as much weight."""
    size = cube[:, 0, 0, 2 * term + 2].sum()
    return size, size * size / cube[:, 0, 2 * term + 2, 2 * term + 2].sum() if size else 0.0


class EqualMeans:
    """A score test of "every level has one mean", with a covariance from the units. Few units make it cautious."""

    def __init__(self) -> None:
        self._levels: dict[Hashable, int] = {}
        self._totals, self._products = np.zeros(0), np.zeros((0, 0))  # of each level's sums and sizes, in turn

    def add(self, names: Sequence[Hashable], sums: np.ndarray, sizes: np.ndarray) -> None:
        """`sums` and `sizes` have the shape (levels, units)."""
        places = 2 * np.array([self._levels.setdefault(name, len(self._levels)) for name in names])
        if lacking := 2 * len(self._levels) - len(self._totals):
            self._totals, self._products = np.pad(self._totals, (0, lacking)), np.pad(self._products, (0, lacking))
        places, figures = np.concatenate([places, places + 1]), np.concatenate([sums, sizes])
        self._totals[places] += figures.sum(axis=1)
        self._products[np.ix_(places, places)] += figures @ figures.T

    @property
    def p_value(self) -> float:
        if (count := len(self._levels)) < 2:
            return 1.0
        sizes = self._totals[1::2]
        mean = self._totals[::2].sum() / sizes.sum()
        excess = np.kron(np.eye(count), [1, -mean])
        spread = excess @ self._products @ excess.T
        # A rare level that never won shows almost no spread, so it is given that of independent games.
        np.fill_diagonal(spread, np.maximum(spread.diagonal(), np.minimum(sizes * mean * (1 - mean), _AMPLE)))
        scores = (np.eye(count) - sizes[:, None] / sizes.sum())[:-1]  # the last follows from the others
        # The ridge keeps rounding errors from passing for evidence when every unit comes out even.
        total, covariance = scores @ excess @ self._totals, scores @ spread @ scores.T + 1e-3 * np.eye(count - 1)
        return float(special.chdtrc(count - 1, total @ np.linalg.solve(covariance, total)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values raised by Holm's method, so that the chance of any false alarm among them all keeps to the level."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]


def seen_range(values: np.ndarray) -> Bounds:
    return float(values.min()), float(values.max())


def widest(one: Bounds, other: Bounds) -> Bounds:
    return min(one[0], other[0]), max(one[1], other[1])
