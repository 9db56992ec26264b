import numpy as np
import pandas as pd
import pytest

from durbar.experiments.analysis import tables
from durbar.experiments.statistics.clusters import Clusters, Running, mean_of


def test_running_moments_equal_the_textbook_variance_of_a_stratified_ratio(random):
    """The scores lie far from zero, where sums of powers would cancel."""
    seeds = np.repeat(np.arange(300), random.integers(1, 4, 300))
    rows = pd.DataFrame({"chance_seed": seeds, "lineup": seeds % 3, "x": 1e9 + seeds % 3 + random.random(len(seeds))})
    running = Running()
    for _, chunk in rows.groupby(seeds // 70):
        running.begin(clusters := tables.clusters(chunk)).put("x", clusters.average(chunk["x"].to_numpy()))
    influence = (rows["x"] - rows["x"].mean()).groupby(seeds).sum() / len(rows)
    expected = 100 * influence.groupby(influence.index % 3).var().sum()
    assert running.estimate("x").variance == pytest.approx(expected, rel=1e-5)
    assert (tables.clusters(rows).mean(rows["x"].to_numpy()).influence ** 2).sum() == pytest.approx(expected, rel=1e-5)


def test_the_mean_of_independent_observations_is_that_of_clusters_of_one(random):
    values = random.exponential(size=50)
    quick, general = mean_of(values, (0, 9)), Clusters(np.arange(50)).mean(values, bounds=(0, 9))
    assert quick.variance == pytest.approx(values.var(ddof=1) / 50)
    assert quick.interval() == pytest.approx(general.interval())
