import json
import subprocess
import sys

import pandas as pd
import pytest

from durbar.engine.inputs import InputError, validate
from durbar.experiments import run, seat_advantage
from durbar.experiments.tournament.config import Stop
from durbar.experiments.tournament.stopping import decide, looks


def test_looks_rise_in_whole_cycles_up_to_the_cap():
    counts = list(looks(1000, cycle=14))
    assert counts == sorted(set(counts))
    assert all(games % 14 == 0 for games in counts)
    assert (counts[0], counts[-1]) == (112, 1008)
    assert list(looks(8)) == [8]


def test_a_precision_is_reached_when_the_arithmetic_says(table):
    stop, pair = Stop(precision=2), [[1, 0], [0, 1]]  # (1.96 * 0.5 / 0.02) ** 2 is 2,401 games
    assert decide(stop, table(pair * 1150)) is None
    assert decide(stop, table(pair * 1250)).outcome == "precise"


def test_the_sequential_test_decides_clear_cases_and_waits_on_close_ones(round_robin, random):
    results = round_robin(random, {"New": 1, "old": 0}, 2, 300)
    assert decide(Stop(agent="new", against="old"), results).outcome == "stronger"
    assert decide(Stop(agent="old", against="new"), results).outcome == "not_stronger"
    assert decide(Stop(agent="new", against="old", bounds=(45, 47)), results) is None  # the true lead is 46.2
    assert decide(Stop(agent="new", against="old"), results.iloc[:40]) is None
    assert decide(Stop(precision=40), results.assign(status="forfeit")) is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs a rule"),
        ({"agent": "a"}, "needs a rule"),
        ({"precision": 1, "agent": "a", "against": "b"}, "mixes two rules"),
        ({"agent": "a", "against": "a"}, "against itself"),
        ({"agent": "a", "against": "b", "bounds": [5, 0]}, "smaller first"),
        ({"precison": 1}, "did you mean 'precision'"),
        ({"precision": 0}, "precision"),
        ({"precision": True}, "should be a number"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(InputError, match=message):
        validate(Stop, given, "stop")


def test_reading_a_rule_does_not_load_pandas():
    code = "import sys, durbar.experiments.tournament.config; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_run_stops_at_the_first_look_that_is_precise_enough_however_it_got_there(tmp_path):
    config = {"game": "tic_tac_toe", "agents": ["random"], "stop": {"precision": 4}}
    results = run(config, tmp_path / "whole", workers=0)
    games = len(results) // 2
    earlier = max(look for look in looks(games) if look < games)

    def reach(rows):
        seats = seat_advantage(rows)
        return max((seats["ci_high"] - seats["win_rate"]).max(), (seats["win_rate"] - seats["ci_low"]).max())

    assert reach(results) <= 0.04 < reach(results.iloc[: 2 * earlier])
    assert json.loads((tmp_path / "whole" / "summary.json").read_text())["variants"][0]["stop"]["games"] == games
    run(config | {"games": 170}, tmp_path / "parts", workers=0)
    pd.testing.assert_frame_equal(run(config, tmp_path / "parts", workers=0), results)
