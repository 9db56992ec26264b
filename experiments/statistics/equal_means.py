"""The test of a whole table of win rates, or of mean returns."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy import special

_AMPLE = 10  # the variance of a count of wins above which it can be taken from the games alone


class EqualMeans:
    """A score test of "every level has one mean", with a covariance from the clusters. With few, it is cautious."""

    def __init__(self) -> None:
        self._levels: dict[Hashable, int] = {}
        self._totals, self._products = np.zeros(0), np.zeros((0, 0))  # of each level's sums and sizes, in turn

    def add(self, names: Sequence[Hashable], sums: np.ndarray, sizes: np.ndarray) -> None:
        """`sums` and `sizes` have the shape (levels, clusters)."""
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
        # The ridge keeps rounding errors from passing for evidence when every cluster comes out even.
        total, covariance = scores @ excess @ self._totals, scores @ spread @ scores.T + 1e-3 * np.eye(count - 1)
        return float(special.chdtrc(count - 1, total @ np.linalg.solve(covariance, total)))
