"""Allowances for asking several questions of one set of games."""

import numpy as np

from durbar.experiments.statistics.estimates import LEVEL


def bonferroni(count: float, level: float = LEVEL) -> float:
    """The level for each of so many intervals, at which they all hold at once at `level`."""
    return 1 - (1 - level) / max(count, 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values raised by Holm's method, so that the chance of any false alarm among them all keeps to the level."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]
