import pytest

from durbar.engine import InputError, load_game, load_position
from durbar.engine.inputs.variants import with_values
from durbar.engine.notation import AssumptionWarning
from tests.playing import random_game

TABLE = {
    "game": "ra(players=3)",
    "epoch": 3,
    "turn": 0,
    "ra_count": 5,
    "center_sun": 7,
    "lot": {"gold": 2, "pharaoh": 1},
    "then": ["invoke", "pass"],
    "seats": [
        {"score": 21, "tiles": {"pharaoh": 3, "nile": 2}, "suns_up": [2, 13], "suns_down": [1, 8]},
        {"score": 18, "tiles": {"art": 1, "temple": 2}, "suns_up": [3, 9, 12], "suns_down": [5]},
        {"score": 25, "tiles": {"pharaoh": 4}, "suns_up": [4, 10], "suns_down": [6, 11]},
    ],
}


def test_a_table_typed_by_hand():
    with pytest.warns(AssumptionWarning, match="about 70% of each kind has been drawn"):
        state = load_position(TABLE)
    assert state.current_player() == 2 and list(map(state.action_to_string, state.legal_actions())) == [
        "pass",
        "bid 4",
        "bid 10",
    ]
    assert state.view()["bag"]["ra"] == 30 - 2 * 8 - 5 and state.scores() == [21, 18, 25]


def test_in_the_first_epoch_the_bag_is_all_that_is_not_in_play():
    with pytest.warns(AssumptionWarning, match="only the tiles in play have been drawn"):
        bag = load_position(TABLE | {"epoch": 1}).view()["bag"]
    assert (bag["pharaoh"], bag["gold"], bag["ra"], bag["god"]) == (25 - 8, 5 - 2, 30 - 5, 8)


@pytest.mark.filterwarnings("error")
def test_a_view_at_the_start_of_a_turn_is_a_position():
    views = [state.view() for state in random_game(load_game("ra"), 1) if state.view()["phase"] == "turn"]
    assert load_position({"game": "ra", **views[60]}).view() == views[60]


@pytest.mark.filterwarnings("ignore::durbar.engine.notation.AssumptionWarning")
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seats.1.suns_up": [2, 9, 12]}, "sun 2 is held twice"),
        ({"seats.1.suns_up": [3, 9, 14]}, "there is no sun 14"),
        ({"seats.1.suns_up": [3, 9]}, "the seats hold 4, 3 and 4 suns"),
        ({"seats.0.tiles.god": 9}, "there are 9 god tiles in all, but the game has 8"),
        ({"seats.0.tiles.war": 1}, "holds war"),
        ({"seats.0.tiles.pharoah": 1}, "did you mean 'pharaoh'"),
        ({"seats.0.suns_up": [], "seats.0.suns_down": [1, 2, 8, 13]}, "seat 0 has no face-up sun"),
        ({"lot.nile": 6}, "the track holds 8"),
        ({"ra_count": 8}, "the epoch ends when it reaches 8"),
        ({"bag": {"ra": 2}}, "3 may yet be drawn"),
        ({"bag": {"ra": 9, "gold": 4}}, "there are 6 gold tiles in all"),
        ({"ra_limit": 9}, "ra_limit: is 9, but the rest makes it 8"),
        ({"then": ["bid 2"]}, "then: illegal action 'bid 2' for seat 0"),
    ],
)
def test_an_impossible_table_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        load_position(with_values(TABLE, changes))
