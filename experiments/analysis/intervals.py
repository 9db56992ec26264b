"""Means, intervals and tests in which games that share a chance seed count as one unit.

An estimate carries each unit's pull on it (its influence). Variances are sums of squared pulls, so they hold however
the games of a unit are correlated, and the difference of two estimates on common seeds is paired for free.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from durbar.experiments.analysis.tables import COPIES, count, levels, number_by, varies

LEVEL = 0.95
SHARE = (0.0, 1.0)
_CHUNK = 1 << 20
_MIN_STRATUM = 5


def t_quantile(units: float, level: float = LEVEL) -> float:
    return float(special.stdtrit(max(units - 1, 1), (1 + level) / 2))


def _sum(copies: np.ndarray | None, *factors: np.ndarray) -> float:
    """The sum over units of a product, without making a copy of that size."""
    factors = factors if copies is None else (copies, *factors)
    return float(np.einsum(",".join("i" * len(factors)) + "->", *factors))


@dataclass(frozen=True)
class Estimate:
    value: float
    pulls: np.ndarray  # (units,)
    units: float  # how many units of equal size would carry as much weight
    bounds: tuple[float, float]  # what one observation can be
    copies: np.ndarray | None = None  # of each unit, if not one

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference of two estimates made with the same `Units`."""
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        return Estimate(
            self.value - other.value, self.pulls - other.pulls, min(self.units, other.units), bounds, self.copies
        )

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """A score interval whose variance follows the skew, as Wilson's does for a plain proportion.

        It is never narrower than outcomes too rare to have shown up allow: n units that all came out alike still leave
        room for 3.7 in n to lie at either bound.
        """
        lowest, highest = self.bounds
        unseen = 1 - ((1 - level) / 2) ** (1 / self.units) if self.units else 1.0
        below, above = unseen * (self.value - lowest), unseen * (highest - self.value)
        if (variance := _sum(self.copies, self.pulls, self.pulls)) > 0:
            t = t_quantile(self.units, level)
            shift = t * t * _sum(self.copies, self.pulls, self.pulls, self.pulls) / variance / 2
            reach = math.sqrt(t * t * variance + shift * shift)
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
    """Which unit each row of a results table belongs to."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.codes, examples = number_by(rows, "chance_seed")
        self.count = len(examples)
        self.copies = rows[COPIES].to_numpy(float)[examples] if COPIES in rows else None
        # A schedule fixes how often each line-up plays, so differences between line-ups are not sampling noise.
        self._strata: np.ndarray | None = None
        if "lineup" in rows and varies(rows["lineup"]):
            lineups = levels(rows["lineup"])[0]
            strata = lineups[examples].astype(np.intp)
            if (strata.astype(lineups.dtype)[self.codes] == lineups).all():
                self._strata = np.where(np.bincount(strata, self.copies)[strata] < _MIN_STRATUM, 0, strata + 1)

    def totals(self, values: np.ndarray | None, where: np.ndarray | None = None) -> np.ndarray:
        """Each unit's sum of `values` (or its count of rows), over the rows that the mask `where` picks."""
        totals = np.zeros(self.count)
        for start in range(0, len(self.codes), _CHUNK):  # in chunks, since bincount copies its input at 8 bytes a row
            chunk = slice(start, start + _CHUNK)
            picked = slice(None) if where is None else np.flatnonzero(where[chunk])
            if len(codes := self.codes[chunk][picked]):
                first = codes.min()
                sums = np.bincount(codes - first, None if values is None else values[chunk][picked])
                totals[first : first + len(sums)] += sums
        return totals

    def total(self, values: np.ndarray | None, where: np.ndarray | None = None) -> float:
        if self.copies is not None:
            return _sum(self.copies, self.totals(values, where))
        if values is None:  # plain rows need no pass by unit, which takes seconds on a large run
            return len(self.codes) if where is None else int(np.count_nonzero(where))
        return float((values if where is None else values[where]).sum(dtype=np.float64))

    def mean(
        self, values: np.ndarray, where: np.ndarray | None = None, bounds: tuple[float, float] = SHARE
    ) -> Estimate:
        return self.ratio(self.totals(values, where), self.totals(None, where), bounds)

    def ratio(self, sums: np.ndarray, sizes: np.ndarray, bounds: tuple[float, float] = SHARE) -> Estimate:
        """The sum of the units' `sums` over the sum of their `sizes`."""
        if not (size := _sum(self.copies, sizes)):
            return Estimate(sum(bounds) / 2, np.zeros(self.count), 0, bounds)
        value, units = _sum(self.copies, sums) / size, size * size / _sum(self.copies, sizes, sizes)
        pulls = sizes * -value
        pulls += sums
        pulls /= size
        if self._strata is None:
            pulls *= math.sqrt(units / max(units - 1, 1))
        else:
            counts = np.bincount(self._strata, self.copies)
            weighted = pulls if self.copies is None else pulls * self.copies
            pulls -= (np.bincount(self._strata, weighted) / np.maximum(counts, 1))[self._strata]
            pulls *= np.sqrt(counts / np.maximum(counts - 1, 1))[self._strata]
        return Estimate(value, pulls, units, bounds, self.copies)

    def p_equal(self, values: np.ndarray, factor: np.ndarray, among: Sequence[int]) -> float:
        """The p-value of "`values` has one mean at every level of `factor`". `among` lists all the levels.

        This is a score test with a covariance taken from the units. It is cautious when there are few of them.
        """
        if len(among) < 2:
            return 1.0
        rows = self.total(None)
        mean = self.total(values) / rows

        def excess(where: np.ndarray | None) -> np.ndarray:
            sizes = self.totals(None, where)
            sizes *= mean
            return np.subtract(self.totals(values, where), sizes, out=sizes).astype(np.float32)

        whole = excess(None)
        scores = np.empty((len(among) - 1, self.count), np.float32)  # the last level's follow from the others'
        for score, level in zip(scores, among, strict=False):
            score[:] = excess(mask := factor == level)
            score -= self.total(None, mask) / rows * whole
        if self.copies is None:
            total = scores.sum(axis=1, dtype=np.float64)
        else:
            total, scores = scores @ self.copies, scores * np.sqrt(self.copies)
        chunks = (scores[:, start : start + _CHUNK].astype(float) for start in range(0, self.count, _CHUNK))
        # The ridge keeps rounding errors from passing for evidence when every unit comes out even.
        covariance = sum((chunk @ chunk.T for chunk in chunks), 1e-3 * np.eye(len(scores)))
        return float(special.chdtrc(len(scores), total @ np.linalg.solve(covariance, total)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values raised by Holm's method, so that the chance of any false alarm among them all keeps to the level."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]


def seen_range(values: np.ndarray) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def outcomes(rows: pd.DataFrame, units: Units, mask: np.ndarray) -> dict[str, float]:
    """The win rate, mean score and mean rank of the rows that `mask` picks, with intervals."""
    sizes = units.totals(None, mask)

    def mean(column: str, bounds: tuple[float, float]) -> Estimate:
        return units.ratio(units.totals(rows[column].to_numpy(), mask), sizes, bounds)

    line: dict[str, float] = {}
    line["win_rate"], line["ci_low"], line["ci_high"] = mean("win", SHARE).clipped()
    if "score" in rows:
        seen = seen_range(rows["score"].to_numpy())
        line["mean_score"], line["score_low"], line["score_high"] = mean("score", seen).unclipped()
    if "rank" in rows:
        line["mean_rank"], line["rank_low"], line["rank_high"] = mean("rank", (1, count_players(rows))).clipped()
    return line | {"seats": count(rows, mask), "blocks": round(_sum(units.copies, np.sign(sizes)))}


def count_players(rows: pd.DataFrame) -> int:
    return int(rows["players"].iloc[0]) if "players" in rows else int(rows["seat"].max()) + 1
