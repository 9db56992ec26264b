import numpy as np

from durbar.experiments.statistics.gaps import behind


def test_gaps_to_the_best_of_many_equal_moves_hold_all_at_once(random):
    """An allowance for 19 comparisons, and not for all 190 pairs, misses in about one table in six."""
    tables = random.integers(2, size=(200, 20, 300)).astype(np.float32)
    missed = sum(any(gap.low > 0 for gap in behind(wins, wins.mean(axis=1).argmax())) for wins in tables)
    assert missed <= 0.05 * 200


def test_a_real_gap_is_shown(random):
    wins = (random.random((3, 2000)) < [[0.6], [0.5], [0.59]]).astype(np.float32)
    assert [gap.low > 0 for gap in behind(wins, 0)] == [False, True, False]
