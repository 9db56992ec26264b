import numpy as np
import pandas as pd
import pytest

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.matchups import head_to_head
from durbar.experiments.analysis.ratings import ratings

TEN_TIMES = np.log(10)  # 400 Elo


@pytest.mark.parametrize("fit", ["winners", "places"])
def test_known_ratings_are_recovered_despite_a_seat_advantage(round_robin, random, fit):
    strengths = {"low": 0, "middle": TEN_TIMES / 4, "high": TEN_TIMES}
    results = round_robin(random, strengths, 3, 800, seat_bonus=np.array([2, 0, 0]))
    rated = ratings(results, fit=fit, anchor="LOW")
    assert list(rated.index) == ["high", "middle", "low"]
    assert rated["rating"].tolist() == pytest.approx([400, 100, 0], abs=15)
    assert (rated["ci_low"] <= [400, 100, 0]).all() and (rated["ci_high"] >= [400, 100, 0]).all()


def test_ratings_ignore_the_order_of_games(round_robin, random):
    results = round_robin(random, {"a": 0, "b": 1, "c": 2}, 3, 10)
    pd.testing.assert_frame_equal(ratings(results.sample(frac=1, random_state=0)), ratings(results), atol=1e-3)


def test_a_gambler_rates_above_the_rivals_that_it_beats(table, random):
    seatings = np.tile(
        [["gambler", "safe", "safe", "safe"][-s:] + ["gambler", "safe", "safe", "safe"][:-s] for s in range(4)],
        (500, 1),
    )
    gamble = np.where(random.random((2000, 1)) < 0.35, 2, -1)  # first or last
    results = table(np.where(seatings == "gambler", gamble, random.random((2000, 4))), seatings)
    assert ratings(results).index[0] == "gambler"
    assert ratings(results, fit="places").index[0] == "safe"
    pair = head_to_head(results).loc["gambler", "safe"]
    assert pair["win_share"] == pytest.approx(0.35 / (0.35 + 0.65 / 3), abs=0.03)
    assert pair["ahead"] == pytest.approx(0.35, abs=0.03)


def test_a_clean_sweep_has_a_floor_but_no_ceiling(round_robin, random):
    results = round_robin(random, {"strong": 50, "weak": 0}, 2, 50)
    strong = ratings(results, anchor="weak").loc["strong"]
    assert strong["ci_high"] == np.inf
    assert 0 < strong["ci_low"] < 400 * np.log10(100 / 3.7)  # no bolder than 3.7 losses in 100 games
    pair = head_to_head(results)
    assert pair["win_share"].tolist() == [1, 0]
    assert pair.loc[("strong", "weak"), "ci_low"] == pytest.approx(0.025 ** (1 / 50))


def test_a_winless_agent_does_not_blur_the_others_ratings(round_robin, random):
    rated = ratings(round_robin(random, {"a": 1, "b": 0, "hopeless": -50}, 2, 300))
    assert rated.loc["a", "ci_low"] > rated.loc["b", "ci_high"]
    assert rated.loc["hopeless", "ci_low"] == -np.inf


@pytest.mark.parametrize("games", [1, 400])
def test_unrotated_agents_get_no_confident_rating(table, games):
    rated = ratings(table([[1, 0], [1, 0], [0, 1]][:games] * games, ["a", "b"]))
    assert not rated.isna().any().any()
    assert (rated["ci_high"] - rated["ci_low"] > 2000).all()


def test_one_agent_cannot_be_rated(table):
    with pytest.raises(InputError, match="only 'bot' played"):
        ratings(table([[1, 0]]))
