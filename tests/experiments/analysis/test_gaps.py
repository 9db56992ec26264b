import numpy as np
import pandas as pd
import pytest

from durbar.experiments.analysis.gaps import fall_in_gap, seat_means


def on_common_seeds(luck, rates):
    winners = np.searchsorted(np.cumsum(rates), luck)
    game, seat = np.divmod(np.arange(4 * len(luck)), 4)
    return pd.DataFrame({"chance_seed": game, "seat": seat, "win": (winners[game] == seat).astype(float)})


def test_pairing_confirms_a_fall_that_the_gaps_own_intervals_would_miss():
    luck = np.random.default_rng(0).random(150)
    before, after = on_common_seeds(luck, [0.74, 0.13, 0.11, 0.02]), on_common_seeds(luck, [0.58, 0.21, 0.15, 0.06])
    fall = fall_in_gap(seat_means([[before], [after]], "wins"), (0, 3))
    assert 0 < fall["ci_low"] < 0.72 - 0.52 < fall["ci_high"]


def test_a_gap_rises_by_no_more_than_it_can_be_though_the_wrong_seats_were_named():
    luck = np.random.default_rng(0).random(2000)
    means = seat_means([[on_common_seeds(luck, [0.4, 0.25, 0.25, 0.1])], [on_common_seeds(luck, [0.25] * 4)]], "wins")
    assert -0.08 < fall_in_gap(means, (3, 0))["ci_low"] < 0


@pytest.mark.parametrize("extremes", [(0, 3), None])
def test_an_equal_gap_at_other_seats_is_seldom_called_a_fall(extremes):
    random, rates = np.random.default_rng(2), [0.35, 0.25, 0.25, 0.15]
    falls = [
        fall_in_gap(seat_means([[on_common_seeds(luck, own)] for own in (rates, rates[::-1])], "wins"), extremes)
        for luck in random.random((100, 300))
    ]
    assert sum(fall["ci_low"] > 0 for fall in falls) <= 6 and sum(fall["ci_high"] < 0 for fall in falls) <= 6
