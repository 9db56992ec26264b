"""Control variates: taking out of a mean the noise that something with a known mean explains."""

import numpy as np

from durbar.experiments.statistics.clusters import Clusters


def explained(values: np.ndarray, control: np.ndarray, clusters: Clusters | None = None) -> np.ndarray:
    """The share of `control`, whose true mean is zero, that leaves `values` with the least variance once subtracted.

    With `clusters`, each one's share is fitted to all the others, which keeps the result's mean at exactly zero.
    """
    centred = control - control.mean()
    products, squares = centred * (values - values.mean()), centred * centred
    covariance, variance = products.sum(), squares.sum()
    if clusters:
        covariance = covariance - clusters.totals(products)[clusters.codes]
        variance = variance - clusters.totals(squares)[clusters.codes]
    return np.clip(covariance / np.maximum(variance, 1e-12), 0, 1) * control
