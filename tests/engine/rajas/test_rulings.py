"""Corners of the rules, and mistakes in component files that would otherwise pass unseen."""

import pytest
import tomli_w

from durbar.engine import InputError, load_game
from durbar.engine.adapter.position import Position
from durbar.engine.inputs import read_toml
from durbar.engine.rajas import state as s
from durbar.engine.rajas.game import Rajas

BLUE, GREEN, ORANGE, PURPLE = range(s.COLOURS)


def options(position):
    return [position.string(choice) for choice in position.choices()]


def at_the_blue_balcony(green_dice, orange_supply):
    """Seat 0 has paid its blue die, is owed two orange ones, and holds an orange 1, an orange 2 and some green 3s."""
    position = Position(load_game("rajas(players=4)").ruleset)
    while position.mover < 0:
        position.apply(position.choices()[0])
    hand = position.state.players[0].hand
    hand.dice, hand.size = [], 3 + green_dice
    hand.dice[BLUE][1], hand.dice[ORANGE][1], hand.dice[ORANGE][2], hand.dice[GREEN][3] = 1, 1, 1, green_dice
    position.state.supply[ORANGE] = orange_supply
    position.play("balcony blue", "pay blue 1")
    return position


def test_a_gain_past_the_limit_may_be_made_room_for_when_the_supply_is_empty():
    """RG-17 and example 9: 9 dice and 2 more are one too many, so one may go back, and can then be taken."""
    position = at_the_blue_balcony(green_dice=7, orange_supply=0)
    assert options(position) == ["return orange 1", "return orange 2", "done"]
    position.play("return orange 1", "roll orange 6")
    assert position.mover == 1
    assert position.ruleset.view(position.state)["seats"][0]["dice"]["orange"] == [2, 6]


def test_no_die_goes_back_for_a_gain_within_the_limit():
    assert at_the_blue_balcony(green_dice=6, orange_supply=0).mover == 1


@pytest.fixture
def load_edited(tmp_path):
    """Loads the built-in components, with one key of one table replaced."""

    def load(table, key, value, **parameters):
        file, path = read_toml(Rajas.builtin_components()), tmp_path / "edited.toml"
        file[table][key] = value
        path.write_text(tomli_w.dumps(file), encoding="utf-8")
        return load_game("rajas", {"components": str(path), **parameters})

    return load


@pytest.mark.parametrize("tiles", [[], [{"reward": "fame 1", "count": 0}]])
def test_the_ganga_module_needs_river_tiles(load_edited, tiles):
    assert load_edited("river", "ganga_tiles", tiles).num_players() == 4
    with pytest.raises(InputError, match=r"edited\.toml: river, ganga_tiles: "):
        load_edited("river", "ganga_tiles", tiles, ganga=True)


def test_a_balcony_buys_another_colour(load_edited):
    with pytest.raises(InputError, match="balconies: 'green' buys its own colour"):
        load_edited("balconies", "green", "Green")


@pytest.mark.parametrize(
    ("key", "value", "place"),
    [
        ("residence_roads", ["N"], "row 0, column 0"),
        ("rows", [". . R . .", ". . . . #", ". . . # .", ". . # . ."], "row 2, column 4"),
    ],
)
def test_roads_can_reach_every_cell(load_edited, key, value, place):
    with pytest.raises(InputError, match=f"province: no road can reach {place}"):
        load_edited("province", key, value)
