import numpy as np
import pandas as pd
import pytest

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.seats import fairness
from durbar.experiments.analysis.variants import compare_variants
from durbar.experiments.statistics.multiple import holm

SEAT_0 = "seat 0 win rate (%)"


def test_common_seeds_sharpen_a_comparison(table, random):
    luck = random.gumbel(size=(5000, 2))
    old, new = table(luck, variant="old"), table(luck + np.array([0.1, 0]), variant="new")
    paired = compare_variants(pd.concat([old, new])).loc["new", SEAT_0]
    apart = compare_variants(pd.concat([old, new.assign(chance_seed=-new["chance_seed"])])).loc["new", SEAT_0]
    assert paired["ci_low"] < 100 / (1 + np.exp(-0.1)) - 50 < paired["ci_high"]
    assert paired["ci_high"] - paired["ci_low"] < (apart["ci_high"] - apart["ci_low"]) / 4
    assert paired["p_adjusted"] < 0.001


def test_a_variant_that_changes_nothing_still_gets_an_interval(table, random):
    luck = random.gumbel(size=(100, 2))
    same = compare_variants(pd.concat([table(luck, variant="old"), table(luck, variant="new")]), baseline="new")
    assert set(same.index.get_level_values("variant")) == {"old"}
    assert (same["difference"] == 0).all() and (same["p_adjusted"] == 1).all()
    assert (same["ci_low"] < 0).all() and (same["ci_high"] > 0).all()


def test_seats_are_not_compared_across_player_counts(table, random):
    both = pd.concat([table(random.random((50, 2)), variant="two"), table(random.random((50, 3)), variant="three")])
    assert list(compare_variants(both).loc["three"].index) == ["winning_score", "margin"]
    with pytest.raises(InputError, match="only one variant"):
        compare_variants(both[both["variant"] == "two"])


def test_fairness_gives_the_gap_between_the_best_and_worst_seats(table):
    skewed, even = (np.repeat(np.eye(3), wins, axis=0) for wins in ([300, 500, 200], [333, 333, 333]))
    lines = fairness(pd.concat([table(skewed, variant="skewed"), table(even, variant="even")]))
    assert lines["gap"].tolist() == pytest.approx([0.3, 0])
    assert lines.loc["skewed", "best_seat"] == 1
    assert lines.loc["skewed", "ci_low"] > 0.2
    assert lines.loc["even", "ci_low"] == 0 < lines.loc["even", "ci_high"]


def test_holms_adjustment():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == pytest.approx([0.09, 0.04, 0.09, 0.6])
