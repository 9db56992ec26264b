import numpy as np
import pandas as pd
import pytest

from durbar.experiments.studies.effects import by_period, overall


def test_of_many_gifts_that_do_nothing_none_is_called_harmful():
    random, things, games = np.random.default_rng(2), 300, 200
    pairs = pd.DataFrame({"kind": "gift", "thing": np.arange(things).repeat(games), "period": 1})
    odds = np.where(pairs["thing"] == 0, 0.1, 0.5)  # only the first does harm
    pairs = pairs.assign(win=random.binomial(1, odds) - 0.5, points=0.0, win_control=0.0, points_control=0.0, member=0)
    table = by_period(pairs, players=2)
    assert (table["ci_high"] < 0).sum() > 1 and table["thing"][table["flag"] == "harmful"].tolist() == [0]


def test_a_gift_that_harms_only_one_network_is_not_called_harmful():
    members = np.arange(3).repeat(4000)
    wins = np.random.default_rng(1).binomial(1, np.array([0.3, 0.5, 0.5])[members]) - 0.5
    pairs = pd.DataFrame({"kind": "gift", "thing": "gold", "period": 1, "win": wins, "member": members})
    pairs = pairs.assign(points=0.0, win_control=0.0, points_control=0.0)
    assert [by_period(rows, players=2)["flag"].item() for rows in (pairs.assign(member=0), pairs)] == ["harmful", ""]


def test_the_doubt_about_the_members_allows_for_the_number_of_rows():
    members = np.arange(4).repeat(2000)
    wins = np.array([-0.06, -0.09, -0.11, -0.14])[members]  # Student's interval is -0.10, within 0.054
    gold = pd.DataFrame({"kind": "gift", "thing": "gold", "period": 1, "win": wins, "member": members})
    others = pd.DataFrame({"kind": "ban", "thing": np.arange(300).repeat(20), "period": 0, "win": 0.0, "member": 0})
    tables = [
        by_period(rows.assign(points=0.0, win_control=0.0, points_control=0.0), 2)
        for rows in (gold, pd.concat([gold, others]))
    ]
    assert [table["flag"][0] for table in tables] == ["harmful", ""]


def gold_in_every_period(wins):
    """`wins` are by game and period."""
    games, periods = np.indices(wins.shape).reshape(2, -1)
    pairs = pd.DataFrame({"kind": "gift", "thing": "gold", "period": periods, "game": games, "win": wins.ravel()})
    return pairs.assign(points=0.0, win_control=0.0, points_control=0.0, member=0)


def test_a_gift_too_small_to_show_in_one_period_shows_over_all(random):
    pairs = gold_in_every_period(random.choice([-1, 0, 1], (400, 27), p=[0.1, 0.77, 0.13]))
    assert (by_period(pairs, 4)["ci_low"] > 0).mean() < 0.5
    _, low, high = overall(pairs).loc["gold", ["win", "ci_low", "ci_high"]]
    assert 0 < low < 0.03 < high


def test_periods_that_repeat_one_games_luck_add_no_evidence(random):
    once = random.choice([-1, 0, 1], (400, 1))
    alone, repeated = (overall(gold_in_every_period(wins)).loc["gold"] for wins in (once, once.repeat(27, axis=1)))
    assert repeated["ci_high"] == pytest.approx(alone["ci_high"]) and alone["ci_high"] - alone["win"] > 0.07
