import copy
import pickle

import pyspiel
import pytest

from durbar.engine import InputError, load_game
from durbar.engine.games import any_game
from durbar.engine.inputs import read_toml
from durbar.engine.ra.game import Ra


def rich():
    table = read_toml(Ra.builtin_components())
    table["scoring"]["gold"] = 9
    return table


def test_any_game_answers_for_ours_and_for_openspiels():
    ra, poker = any_game(load_game("ra(players=3)")), any_game(load_game("kuhn_poker"))
    assert (ra.spec, ra.period_name, ra.has_points, ra.hidden_information) == ("ra(players=3)", "epoch", True, False)
    assert (poker.players, poker.has_points, poker.hidden_information) == (2, False, True)
    assert ra.scores(ra.game.new_initial_state()) == [10, 10, 10]
    state = poker.game.new_initial_state()
    for action in 0, 2, 1, 1:  # a jack bets into a king, which calls
        state.apply_action(action)
    assert poker.standings(state) == ([-2, 2], [2, 1])
    with pytest.raises(InputError, match="no compiled rules"):
        poker.compiled()


def test_a_variant_from_memory_survives_every_way_of_copying_a_game():
    table = rich()
    game = load_game("ra(players=2)", {"components": table})
    table["scoring"]["gold"] = 1
    state = pickle.loads(pickle.dumps(game.new_initial_state()))
    for other in pickle.loads(pickle.dumps(game)), copy.deepcopy(game), pyspiel.load_game(str(game)), state.get_game():
        assert (other.ruleset.rules.scoring.gold, other.ruleset.spec) == (9, game.ruleset.spec)
    assert load_game("ra(players=2)", {"components": table}).ruleset.spec != game.ruleset.spec


def test_a_pickled_variant_needs_its_file_no_more(tmp_path):
    path = tmp_path / "rich.toml"
    path.write_text(Ra.builtin_components().read_text().replace("gold = 3", "gold = 9"))
    sent = pickle.dumps(load_game("ra", {"components": str(path)}))
    path.unlink()
    assert pickle.loads(sent).ruleset.rules.scoring.gold == 9


@pytest.mark.parametrize(
    ("components", "message"),
    [
        (rich() | {"tiles": {1, 2}}, "what TOML can hold"),
        (rich() | {"tile": 1}, "did you mean 'tiles'"),
        ("inline:x", "give a file"),
    ],
)
def test_a_mistake_in_a_table_is_named(components, message):
    with pytest.raises(InputError, match=message):
        load_game("ra", {"components": components})
