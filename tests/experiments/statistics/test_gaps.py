import numpy as np
import pytest

from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.gaps import behind, leads_of, rise


def test_gaps_to_the_best_of_many_equal_moves_hold_all_at_once(random):
    """An allowance for 19 comparisons, and not for all 190 pairs, misses in about one table in six."""
    tables = random.integers(2, size=(200, 20, 300)).astype(np.float32)
    missed = sum(any(gap.low > 0 for gap in behind(wins, wins.mean(axis=1).argmax())) for wins in tables)
    assert missed <= 0.05 * 200


def test_a_real_gap_is_shown(random):
    wins = (random.random((3, 2000)) < [[0.6], [0.5], [0.59]]).astype(np.float32)
    assert [gap.low > 0 for gap in behind(wins, 0)] == [False, True, False]


@pytest.mark.parametrize("after", [[0.25, 0.25, 0.25, 0.25], [0.27, 0.24, 0.25, 0.24], [0.1, 0.4, 0.25, 0.25]])
def test_the_rise_in_a_gap_is_covered(after):
    random, before, missed = np.random.default_rng(1), [0.26, 0.24, 0.25, 0.25], 0
    for _ in range(60):
        wins = (np.eye(4)[random.choice(4, 500, p=odds)] for odds in (before, after))
        risen = rise(*(leads_of(list(map(mean_of, own.T))) for own in wins))
        missed += not risen.low <= np.ptp(after) - np.ptp(before) <= risen.high
    assert missed <= 3
