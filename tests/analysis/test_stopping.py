import subprocess
import sys

import pytest

from durbar.engine.inputs import InputError, validate
from durbar.experiments.analysis.stopping import Stop


def test_looks_rise_in_whole_cycles_up_to_the_cap():
    looks = list(Stop(precision=1).looks(1000, cycle=14))
    assert looks == sorted(set(looks))
    assert all(games % 14 == 0 for games in looks)
    assert (looks[0], looks[-1]) == (112, 1008)
    assert list(Stop(precision=1).looks(8)) == [8]


def test_a_precision_is_reached_when_the_arithmetic_says(table):
    stop, pair = Stop(precision=2), [[1, 0], [0, 1]]  # (1.96 * 0.5 / 0.02) ** 2 is 2,401 games
    assert stop.decide(table(pair * 1150)) is None
    assert stop.decide(table(pair * 1250)).outcome == "precise"


def test_the_sequential_test_decides_clear_cases_and_waits_on_close_ones(round_robin, random):
    results = round_robin(random, {"New": 1, "old": 0}, 2, 300)
    assert Stop(agent="new", against="old").decide(results).outcome == "stronger"
    assert Stop(agent="old", against="new").decide(results).outcome == "not_stronger"
    assert Stop(agent="new", against="old", bounds=(45, 47)).decide(results) is None  # the true lead is 46.2
    assert Stop(agent="new", against="old").decide(results.iloc[:40]) is None
    assert Stop(agent="new", against="old").decide(results.assign(status="forfeit")) is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs a rule"),
        ({"agent": "a"}, "needs a rule"),
        ({"precision": 1, "agent": "a", "against": "b"}, "mixes two rules"),
        ({"agent": "a", "against": "A"}, "against itself"),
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
    code = "import sys, durbar.experiments.analysis.stopping; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
