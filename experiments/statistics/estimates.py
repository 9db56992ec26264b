"""The one kind of estimate, and its interval."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

LEVEL = 0.95
ALARM = 1 - LEVEL
Bounds = tuple[float, float]  # what one observation can be
SHARE = (0.0, 1.0)
_ROUNDING = 1e-6


def t_quantile(clusters: float, level: float = LEVEL) -> float:
    return float(special.stdtrit(max(clusters - 1, 1), (1 + level) / 2))


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    skew: float  # the sum of cubed influence values
    clusters: float  # how many clusters of equal size would carry as much weight
    bounds: Bounds
    influence: np.ndarray | None = field(default=None, repr=False)  # (clusters,), if the table was all there at once
    least_reach: float = 0.0  # of its interval, for a doubt other than the luck of the games

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference of two estimates made with the same `Clusters`."""
        assert self.influence is not None and other.influence is not None
        influence = self.influence - other.influence
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        squares = influence * influence
        return Estimate(
            self.value - other.value,
            float(squares.sum()),
            float(squares @ influence),
            min(self.clusters, other.clusters),
            bounds,
            influence,
        )

    def plus(self, constant: float) -> "Estimate":
        lowest, highest = self.bounds
        return replace(self, value=self.value + constant, bounds=(lowest + constant, highest + constant))

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """A score interval whose variance follows the skew, as Wilson's does for a plain proportion.

        It is never narrower than outcomes too rare to have shown up allow: n clusters that all came out alike still
        leave room for 3.7 in n to lie at either bound.
        """
        lowest, highest = self.bounds
        unseen = 1 - ((1 - level) / 2) ** (1 / self.clusters) if self.clusters else 1.0
        below, above = unseen * (self.value - lowest), unseen * (highest - self.value)
        below, above = max(below, self.least_reach), max(above, self.least_reach)
        if self.variance > 0:
            t = t_quantile(self.clusters, level)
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
        if self.clusters < 1.5 or self.bounds[0] == self.bounds[1]:
            return self.value, -math.inf, math.inf
        return self.value, *self.interval(level)

    @property
    def error(self) -> float:
        """A standard error as cautious as the interval."""
        low, high = self.interval()
        return (high - low) / 2 / float(special.ndtri((1 + LEVEL) / 2))


def exactly(value: float, error: float, bounds: Bounds) -> Estimate:
    """A figure that was computed to within `error`, and not measured."""
    return Estimate(value, 0.0, 0.0, math.inf, bounds, least_reach=max(error, _ROUNDING))


def seen_range(values: np.ndarray) -> Bounds:
    return float(values.min()), float(values.max())


def widest(*bounds: Bounds) -> Bounds:
    return min(low for low, _ in bounds), max(high for _, high in bounds)
