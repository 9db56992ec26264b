"""What every game gives a person at the table."""

from xml.etree import ElementTree

import pytest

from durbar.engine.games import any_game
from tests.playing import random_game


def marks(state):
    """The actions of each clickable piece."""
    groups = ElementTree.fromstring(state._repr_svg_()).iterfind(".//*[@data-moves]")
    return [{int(action) for action in group.get("data-moves").split()} for group in groups]


def test_exactly_the_legal_moves_can_be_clicked_and_each_is_explained(game):
    about, seen = any_game(game), set()
    if about.picture(game.new_initial_state()) is None:
        pytest.skip("this game has no picture")
    for number, state in enumerate(random_game(game, 3)):
        legal = state.legal_actions() if state.current_player() >= 0 else []
        kinds = frozenset(state.action_to_string(action).split()[0] for action in legal)
        if kinds in seen and number % 25:
            continue
        seen.add(kinds)
        clickable = set().union(*marks(state))
        assert clickable == set(legal) or (len(legal) == 1 and not clickable), str(state)
        assert about.prompt(state) and all(isinstance(about.explain(state, action), str) for action in legal)


def test_the_aids_are_whole_tables_and_stay_the_same_ones(game):
    about = any_game(game)
    titles = [aid.title for aid in about.aids(game.new_initial_state())]
    for number, state in enumerate(random_game(game, 3)):
        if number % 200 == 0 or state.is_terminal():
            aids = about.aids(state)
            assert [aid.title for aid in aids] == titles
            assert all(len(row) == len(aid.columns) for aid in aids for row in aid.rows)
