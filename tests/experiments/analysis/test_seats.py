import numpy as np
import pandas as pd
import pytest
from scipy import stats

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.seats import ConfoundedWarning, seat_advantage
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.wording.seats import seat_findings


def test_shared_wins_count_as_shares(table):
    seats = seat_advantage(table([[3, 1], [2, 2], [5, 0], [0, 1]]))
    assert seats.index.name == "seat"
    assert seats["games"].tolist() == [4, 4]
    assert seats["win_rate"].tolist() == [2.5 / 4, 1.5 / 4]
    assert seats["mean_score"].tolist() == [2.5, 1.0]
    assert seats["mean_rank"].tolist() == [1.25, 1.5]


def test_independent_games_get_wilsons_interval_and_the_usual_test(table):
    seats = seat_advantage(table([[1, 0]] * 540 + [[0, 1]] * 460))
    wilson = stats.binomtest(540, 1000).proportion_ci(method="wilson")
    assert seats.loc[0, ["ci_low", "ci_high"]].tolist() == pytest.approx([wilson.low, wilson.high], abs=2e-4)
    assert seats.loc[0, "p_value"] == pytest.approx(stats.chisquare([540, 460]).pvalue, rel=1e-3)


@pytest.mark.filterwarnings("ignore:Several runs are pooled")
def test_repeating_games_on_their_seeds_does_not_narrow_an_interval(table, random):
    once = table(random.normal(size=(300, 3)))
    twice = pd.concat([once, once.assign(run_id="again")]).sample(frac=1, random_state=1)
    columns = ["win_rate", "ci_low", "ci_high", "score_low", "p_value"]
    pd.testing.assert_frame_equal(seat_advantage(twice)[columns], seat_advantage(once)[columns], atol=1e-4)
    assert win_rates(twice).loc["bot", "games"] == 600


@pytest.mark.parametrize("scores", [[[1, 0]], [[1, 0]] * 20, [[0, 0]] * 20], ids=["one game", "sweep", "all drawn"])
def test_thin_or_uniform_results_give_wide_intervals(table, scores):
    for result in seat_advantage(table(scores)), win_rates(table(scores)):
        assert not result.isna().any().any()
        assert (result["ci_high"] - result["ci_low"] > 0.16).all()  # 1 - 0.025 ** (1 / 20) is 0.168
        assert (result["score_high"] > result["score_low"]).all()
        assert (result["rank_high"] > result["rank_low"]).all()


def test_a_strong_agent_does_not_pass_for_a_good_seat(round_robin, random):
    results = round_robin(random, {"strong": 50, "weak": 0}, players=2, cycles=100)
    seats = seat_advantage(results)
    assert seats["win_rate"].tolist() == [0.5, 0.5]
    assert seats["p_value"].tolist() == [1, 1]
    assert win_rates(results)["win_rate"].to_dict() == {"strong": 1, "weak": 0}


def test_unrotated_agents_are_called_confounded(table):
    with pytest.warns(ConfoundedWarning):
        seats = seat_advantage(table([[1, 0]] * 50, ["strong", "weak"]))
    assert "confounded" in seat_findings(seats)[0]


def test_variants_are_never_pooled(table):
    mixed = pd.concat([table([[1, 0]] * 30, variant="z"), table([[0, 1, 0]] * 30, variant="a")])
    seats = seat_advantage(mixed)
    assert seats["win_rate"].to_dict() == {("z", 0): 1, ("z", 1): 0, ("a", 0): 0, ("a", 1): 1, ("a", 2): 0}
    assert [finding[:2] for finding in seat_findings(seats)] == ["z:", "a:"]
    assert seat_advantage(mixed, by="Players").index.names == ["players", "seat"]


def test_a_split_tells_a_good_hand_from_a_good_seat(table, random):
    holder = (random.random(4000) < 0.2).astype(int)  # seat 0 mostly holds the good hand
    good = np.arange(2) == holder[:, None]
    results = table(good + random.gumbel(size=good.shape)).assign(hand=np.where(good, "good", "poor").ravel())
    assert seat_advantage(results)["p_value"].max() < 1e-6
    split = seat_advantage(results, by="hand")
    assert split["p_value"].min() > 0.05
    assert split.loc["good", "win_rate"].tolist() == pytest.approx([np.e / (1 + np.e)] * 2, abs=0.04)


def test_a_forfeit_takes_its_block_out_of_the_seat_table(round_robin, random):
    results = round_robin(random, {"a": 0, "b": 0}, players=2, cycles=10)
    results["status"] = np.where(results["game_id"] == 0, "forfeit", "finished")
    assert seat_advantage(results)["games"].tolist() == [18, 18]
    assert win_rates(results)["games"].tolist() == [20, 20]


def test_verdicts_follow_the_whole_table(table):
    def verdict(*wins):
        return seat_findings(seat_advantage(table(np.repeat(np.eye(4), wins, axis=0))), "ABCD")[0]

    assert verdict(280, 240, 240, 240).startswith("No seat advantage shows in 1,000 games")  # though A's misses 25%
    assert "A wins 32.0%" in verdict(320, 240, 240, 200)
    assert "D wins 20.0%" in verdict(320, 240, 240, 200)
    assert verdict(2, 1, 0, 0).startswith("Too few games")


def test_mistakes_are_named(table):
    with pytest.raises(InputError, match="did you mean 'agent'"):
        seat_advantage(table([[1, 0]]), by="agnet")
    with pytest.raises(InputError, match="no finished game"):
        seat_advantage(table([[1, 0]]).iloc[:0])
    with pytest.raises(InputError, match="no column 'win'"):
        seat_advantage(table([[1, 0]]).drop(columns="win"))
