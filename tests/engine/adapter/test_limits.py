"""A game that breaks a stated limit gets a message, on every road into its rules."""

import importlib.util
import sys
from pathlib import Path

import pytest

from durbar.agents import BatchedEnvironment, make_agent
from durbar.engine import InputError, load_game, register
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.compiled import pipeline
from tests.playing import random_game

HOG = (Path(__file__).parents[3] / "examples/hog/hog.py").read_text()
TWO_ACTIONS = "    actions[0], actions[1] = ROLL, HOLD\n    return 2"
WIDE = {TWO_ACTIONS: "    for a in range(400):\n        actions[a] = a\n    return 400", "= 2, 6": "= 400, 6"}


@pytest.fixture
def hog(tmp_path, monkeypatch):
    def load(edits, spec="altered(goal=10)"):
        source = HOG.replace('"hog"', '"altered"')
        for old, new in edits.items():
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "altered.py").write_text(source)
        found = importlib.util.spec_from_file_location("altered", tmp_path / "altered.py")
        monkeypatch.setitem(sys.modules, "altered", module := importlib.util.module_from_spec(found))
        found.loader.exec_module(module)
        register(module.Hog)
        return load_game(spec)

    yield load
    GAMES.pop("altered", None)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (WIDE, "from 1 to 256 legal actions"),
        ({TWO_ACTIONS: "    return 0"}, "from 1 to 256 legal actions"),
        ({"range(6):": "range(300):", "return 6": "return 300", "= 2, 6": "= 2, 300"}, "from 1 to 256 legal actions"),
        ({"actions[1] = ROLL, HOLD": "actions[1] = ROLL, 5000"}, "below action_count"),
        ({"else state.turns % rules.players": "else state.turns"}, "must return a seat"),
    ],
)
def test_limits_that_show_in_play(hog, edits, message):
    game = hog(edits, "altered")
    with pytest.raises(InputError, match=message):
        list(random_game(game, 0))
    with pytest.raises(InputError, match=message):
        games = BatchedEnvironment(game, 50, agents={0: "mcts(simulations=20)"})
        step = games.reset()
        for _ in range(20):
            step = games.step(step.legal.argmax(1))


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"= 2, 6": "= 40000, 6"}, "action_count must be from 1 to 32,767"),
        ({"= 5, 1000": "= 9, 1000", "Field(2,": "Field(9,"}, "players must be from 1 to 8"),
        ({"@entry\ndef period": "@rule\ndef period"}, "period must be a function under @entry"),
        ({"odds: Array[float]": "odds: Array[Float32]"}, r"annotate its odds as Array\[float\]"),
        ({"rules: Rules, action: int": "action: int"}, r"apply must take \(state, rules, action\)"),
        ({"self.max_decisions = ": ""}, "must set self.max_decisions"),
    ],
)
def test_limits_that_show_on_loading(hog, edits, message):
    with pytest.raises(InputError, match=message):
        hog(edits)


def test_a_whole_game_compiles_for_an_untested_numba(hog, monkeypatch):
    def history(game):
        state, bot = game.new_initial_state(), make_agent("mcts(simulations=30)", game)
        while not state.is_terminal():
            state.apply_action(3 if state.is_chance_node() else bot.step(state))
        return state.history(), state.scores()

    expected = history(hog({}))
    monkeypatch.setattr(pipeline, "TESTED_NUMBA", set())
    assert history(hog({'"""Hog,': '\n"""Hog,'})) == expected  # on other lines, so that it is compiled anew
    assert max(expected[1]) == 12
