"""Counting what the game counts: returns, partners' wins, draws, and scores of which the lowest wins."""

import json

import numpy as np
import pytest

from durbar.experiments import fairness, game_summary, head_to_head, ratings, run, seat_advantage, write_report
from durbar.experiments.tournament.config import Stop
from durbar.experiments.tournament.stopping import decide
from durbar.experiments.wording.seats import seat_verdict


def stakes(random, games):
    """Wins 1 in 70% of hands and loses 4 in the rest, which is -0.5 a hand."""
    return np.where(random.random(games) < 0.7, 1.0, -4.0)


@pytest.fixture
def poker(table, random):
    """`reckless` has those stakes from either seat."""
    seatings = np.tile([["reckless", "careful"], ["careful", "reckless"]], (3000, 1))
    scores = np.where(seatings == "reckless", 1, -1) * stakes(random, 6000)[:, None]
    return table(scores, seatings, np.arange(6000) // 2).assign(objective="returns")


def test_agents_are_rated_by_their_returns_unless_wins_are_asked_for(poker):
    rated = ratings(poker, anchor="careful").loc["reckless"]
    assert rated["ci_low"] < -1 < rated["ci_high"] < rated["ci_low"] + 0.3  # -0.5 against +0.5
    assert rated["rating"] == pytest.approx(head_to_head(poker).loc[("reckless", "careful"), "lead"], abs=1e-3)
    assert ratings(poker, anchor="careful", objective="wins").loc["reckless", "rating"] == pytest.approx(147, abs=15)


def test_the_stopping_rules_go_by_returns(poker):
    passed = decide(Stop(agent="careful", against="reckless"), poker)
    assert passed.outcome == "stronger" and "in mean return" in passed.sentence
    assert decide(Stop(agent="careful", against="reckless"), poker.assign(objective="wins")).outcome == "not_stronger"
    assert decide(Stop(precision=8), poker) and not decide(Stop(precision=4), poker)  # 1.96 * 2.3 / 77 is 0.058


def test_a_forfeit_costs_the_worst_return(poker):
    quits = np.repeat(poker.query("agent == 'reckless'")["score"].to_numpy() < 0, 2)
    edited = poker.assign(status=np.where(quits, "forfeit", "finished"), score=poker["score"].mask(quits))
    worst = ratings(edited, anchor="careful").loc["reckless", "rating"]
    assert worst == pytest.approx(
        2 * (0.7 - 0.3), abs=0.08
    )  # only hands worth 1 were seen, and 2 if these were dropped


def test_the_verdict_on_the_seats_gives_both_stories(table, random):
    results = table(stakes(random, 4000)[:, None] * [1, -1]).assign(objective="returns")
    verdict = seat_verdict(seat_advantage(results))
    assert "Seat 1 returns +0." in verdict and "different stories: Seat 0 wins" in verdict
    assert fairness(results)[["best_seat", "gap"]].to_numpy()[0] == pytest.approx([1, 1], abs=0.2)


def test_a_run_of_poker_goes_by_chips(tmp_path):
    results = run({"game": "kuhn_poker", "agents": ["random"], "games": 3000}, tmp_path, workers=0)
    (finding,) = json.loads((tmp_path / "summary.json").read_text())["variants"][0]["findings"]
    assert set(results["objective"]) == {"returns"} and "Seat 0 returns +0." in finding
    first = seat_advantage(results).loc[0]
    assert first["score_low"] < 1 / 8 < first["score_high"]  # between random players
    assert finding.split(". ")[1] in write_report(tmp_path).read_text("utf-8")


@pytest.mark.parametrize(("rate", "says"), [(0.5, "No seat advantage"), (0.6, "The seats are not equal")])
def test_partners_are_credited_with_their_sides_wins(table, random, rate, says):
    alone = random.random(3000) < rate
    seats = seat_advantage(table(np.column_stack([alone, ~alone, ~alone])))
    assert seats["win_rate"].tolist() == pytest.approx([rate, 1 - rate, 1 - rate], abs=0.03)
    verdict = seat_verdict(seats)
    assert says in verdict and "even 50.0%" in verdict and "Seat 1 and Seat 2 win together" in verdict


def test_seats_that_only_tie_now_and_then_are_no_partners(table, random):
    assert "side" not in seat_advantage(table(random.integers(3, size=(500, 3))))


def test_games_that_are_all_draws_are_said_to_be(table):
    assert seat_verdict(seat_advantage(table(np.zeros((200, 2))))).startswith("Every game was a draw")


def test_the_winning_margin_is_above_zero_where_the_lowest_score_wins(table):
    results = table([[5, 2, 0], [1, 9, 4]] * 5)
    assert game_summary(results.assign(score=-results["score"]))["mean"]["margin"] == 4
