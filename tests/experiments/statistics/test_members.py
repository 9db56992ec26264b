import numpy as np

from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.members import across, agreement


def test_what_each_member_has_in_both_variants_cancels_in_their_difference():
    random = np.random.default_rng(0)
    habits = 0.3, 0.5, 0.7
    before, after = (across([mean_of(random.random(40_000) < own + rise) for own in habits]) for rise in (0, 0.05))
    low, high = (after - before).interval()
    assert np.ptp(before.interval()) > 0.5 and 0 < low < 0.05 < high < 0.1


def test_only_members_that_differ_beyond_luck_disagree():
    random = np.random.default_rng(0)
    alike, unlike = (
        [mean_of(random.random(5000) < rate) for rate in rates] for rates in ([0.5] * 3, [0.45, 0.5, 0.55])
    )
    assert agreement(alike) > 0.05 and agreement(unlike) < 0.001
