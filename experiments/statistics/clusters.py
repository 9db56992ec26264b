"""Means of observations that come in clusters, such as the games that share a chance seed.

Each cluster has an influence value on an estimate. Variances are sums of their squares, so they hold however the games
of a cluster are correlated, and the difference of two estimates on common random numbers is paired for free. Influence
values are linear in the clusters' totals, so a table of any size can be taken chunk by chunk: see `Running`.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from durbar.experiments.statistics import moments
from durbar.experiments.statistics.estimates import SHARE, Bounds, Estimate, seen_range, widest

_MIN_STRATUM = 5
_ROUNDING = 1e-12  # a variance that is this small beside the terms that it was the difference of is none


class Ratio(NamedTuple):
    """The sum of the clusters' `sums` over the sum of their `sizes`."""

    sums: np.ndarray
    sizes: np.ndarray
    bounds: Bounds = SHARE


class Clusters:
    """Which cluster each observation belongs to, and which stratum each cluster. Both are numbered from 0."""

    def __init__(self, codes: np.ndarray, strata: np.ndarray | None = None, names: Sequence[Any] = (None,)) -> None:
        """`names` stand for the strata from one chunk to the next."""
        self.codes = codes
        self.count = int(codes.max()) + 1 if len(codes) else 0
        self.strata = np.zeros(self.count, np.int8) if strata is None else strata
        self.names = names

    def totals(self, values: np.ndarray | None, where: np.ndarray | None = None) -> np.ndarray:
        """Each cluster's sum of `values` (or its count of rows), over the rows that the mask `where` picks."""
        picked = slice(None) if where is None else np.flatnonzero(where)
        return np.bincount(self.codes[picked], None if values is None else values[picked], self.count).astype(float)

    def average(self, values: np.ndarray, where: np.ndarray | None = None, bounds: Bounds = SHARE) -> Ratio:
        return Ratio(self.totals(values, where), self.totals(None, where), bounds)

    def mean(self, values: np.ndarray, where: np.ndarray | None = None, bounds: Bounds = SHARE) -> Estimate:
        """For a table that is all here."""
        return self.estimate(self.average(values, where, bounds))

    def estimate(self, ratio: Ratio) -> Estimate:
        running = Running().begin(self).put("", ratio)
        return replace(running.estimate(""), influence=running.influence("", self, ratio))


class Sample(NamedTuple):
    """Observations, each with the seed that names its cluster."""

    seeds: np.ndarray
    values: np.ndarray
    sizes: np.ndarray | None  # how many observations each value is the sum of, if not one
    bounds: Bounds | None  # if they are certain


def paired_means(*samples: Sample) -> list[Estimate]:
    """Means that subtract seed by seed."""
    seeds = np.unique(np.concatenate([sample.seeds for sample in samples]))
    every, means = Clusters(np.arange(len(seeds))), []
    for sample in samples:
        codes = seeds.searchsorted(sample.seeds)
        sums, sizes = (np.bincount(codes, own, len(seeds)).astype(float) for own in (sample.values, sample.sizes))
        means.append(every.estimate(Ratio(sums, sizes, sample.bounds or seen_range(sample.values))))
    return means


def mean_of(values: np.ndarray, bounds: Bounds = SHARE) -> Estimate:
    """Of independent observations. Two such means of one length subtract pair by pair."""
    values = values.astype(float, copy=False)
    count, mean = len(values), float(values.mean())
    influence = (values - mean) / math.sqrt(count * max(count - 1, 1))
    squares = influence * influence
    return Estimate(mean, float(squares.sum()), float((squares * influence).sum()), count, bounds, influence)


@dataclass
class _Sums:
    centres: list[float]  # taken off each ratio's observations, so that large ones lose no precision
    totals: np.ndarray  # of each ratio's sums
    bounds: list[Bounds]
    moments: np.ndarray  # (strata, products)


class Running:
    """Estimates over a table that comes in chunks of whole clusters: `begin` each chunk, and `put` its ratios."""

    def __init__(self) -> None:
        self._strata: dict[Any, int] = {}
        self._counts = np.zeros(0)  # of clusters, by stratum
        self._sums: dict[Hashable, _Sums] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._sums

    def begin(self, clusters: Clusters) -> "Running":
        counts = np.bincount(clusters.strata)
        present = np.flatnonzero(counts)
        self._order = np.argsort(clusters.strata, kind="stable") if len(present) > 1 else slice(None)
        self._starts = np.cumsum(counts[present]) - counts[present]
        self._rows = [self._strata.setdefault(clusters.names[code], len(self._strata)) for code in present.tolist()]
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
        value, clusters, lowest, highest = 0.0, math.inf, 0.0, 0.0
        for term, sign in terms:
            (size, own), ends = _size(cube, term), [sign * end for end in sums.bounds[term]]
            value += sign * sums.totals[term] / size if size else sum(ends) / 2
            clusters, lowest, highest = min(clusters, own), lowest + min(ends), highest + max(ends)
        variance = float(np.einsum("hij,hi,hj", cube[:, 0], weights, weights))
        skew = float(np.einsum("hijk,hi,hj,hk", cube, weights, weights, weights))
        is_real = variance > _ROUNDING * np.einsum("hii,hi,hi", cube[:, 0], weights, weights)
        return Estimate(float(value), variance if is_real else 0.0, skew, float(clusters), (lowest, highest))

    def influence(self, key: Hashable, clusters: Clusters, ratio: Ratio) -> np.ndarray:
        """Each cluster's influence value on the one ratio that was put under `key`."""
        sums, places = self._sums[key], np.array([self._strata.get(name, 0) for name in clusters.names])
        weights = self._weighed(sums, [(0, 1)])[1][self._pooled[places[clusters.strata]]].T
        return weights[0] + weights[1] * (ratio.sums - sums.centres[0] * ratio.sizes) + weights[2] * ratio.sizes

    @property
    def _is_stratified(self) -> bool:
        return len(self._strata) > 1 and None not in self._strata

    @property
    def _pooled(self) -> np.ndarray:
        """A new number for each stratum. Those of only a few clusters count as one."""
        is_own = self._is_stratified & (self._counts >= _MIN_STRATUM)
        return np.where(is_own, np.cumsum(is_own) - is_own.all(), 0)

    def _weighed(self, sums: _Sums, terms: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        """Each stratum's moments, and the weights by which a cluster's figures there add up to its influence value."""
        table = np.zeros(((pooled := self._pooled).max() + 1, sums.moments.shape[1]))
        np.add.at(table, pooled, self._grown(sums.moments))
        table[:, 0] = counts = np.bincount(pooled, self._counts)
        cube = moments.cube(table, 2 * len(sums.centres))
        firsts, weights = cube[:, 0, 0], np.zeros(cube.shape[:2])
        for term, sign in terms:
            size, clusters = _size(cube, term)
            slope = (
                sign / (size or math.inf) * (1 if self._is_stratified else math.sqrt(clusters / max(clusters - 1, 1)))
            )
            weights[:, 2 * term + 1 : 2 * term + 3] = slope, -slope * firsts[:, 2 * term + 1].sum() / (size or 1)
        if self._is_stratified:
            weights[:, 0] = -(firsts * weights).sum(axis=1) / counts
            weights *= np.sqrt(counts / np.maximum(counts - 1, 1))[:, None]
        return cube, weights

    def _grown(self, table: np.ndarray) -> np.ndarray:
        lacking = len(self._strata) - len(table)
        return np.concatenate([table, np.zeros((lacking, *table.shape[1:]))]) if lacking else table


def _size(cube: np.ndarray, term: int) -> tuple[float, float]:
    """The sum of a ratio's sizes, and how many clusters of equal size would carry as much weight."""
    size = cube[:, 0, 0, 2 * term + 2].sum()
    return size, size * size / cube[:, 0, 2 * term + 2, 2 * term + 2].sum() if size else 0.0
