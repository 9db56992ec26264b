import pytest

from durbar.engine import InputError, load_position
from durbar.engine.inputs.variants import with_values
from durbar.engine.rajas.text import STACK_NAMES

TOPS = [f"{colour}{number:02}" for colour in "BGOP" for number in (2, 7, 12)]
TABLE = {
    "game": "rajas(players=2)",
    "round": 3,
    "stage": 2,
    "turn": 1,
    "start_player": 0,
    "spaces": {"quarry": {"workers": [0, 1]}, "chamber great_mogul": {"workers": [0]}},
    "display": {stack: {"top": top} for stack, top in zip(STACK_NAMES, TOPS, strict=True)},
    "seats": [
        {"fame": 16, "money": 8, "karma": 1, "boat": 3, "province": [{"cell": [0, 1], "tile": "B01", "roads": "ES"}]},
        {"fame": 2, "money": 9, "karma": 0, "dice": {"blue": [2, 5]}},
    ],
}


def test_what_follows_from_a_table_is_worked_out():
    view = load_position(TABLE).view()
    assert [(seat["workers"], seat["workers_left"]) for seat in view["seats"]] == [(4, 2), (3, 2)]
    assert view["seats"][0]["markets"]["silk"] == [2] and view["seats"][0]["margin"] == 16 + 4 - 61
    assert (view["next_start_player"], view["supply"]["blue"], view["display"]["blue snake"]["below"]) == (0, 10, 4)
    assert load_position({"game": TABLE["game"], **view}).view() == view


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seats.0.province.0.cell": [2, 0]}, "seat 0: province: a tile is off the roads"),
        ({"seats.0.province.0.roads": "SW"}, "off the roads"),
        ({"seats.0.province.0.roads": "EW"}, "a bend cannot have the roads 'EW'"),
        ({"seats.0.province.0.cell": [0, 2]}, r"there is no cell \[0, 2\]"),
        ({"display.blue snake.top": "B01"}, "tile B01 is in two places"),
        ({"display.blue snake.top": "G01"}, "does not belong to the blue snake stack"),
        ({"seats.0.province.0.covers": True}, "list them as covered"),
        ({"seats.1.boat": 3}, "two boats are on one river space"),
        ({"seats.1.dice.green": [1] * 9}, "it holds 11, but the limit is 10"),
        ({"seats.1.fame": 60}, "seat 1's markers have met"),
        ({"stage": 1}, "seat 0 has 2 workers out"),
        ({"stage": 4}, "seat 1 has no worker for this stage"),
        ({"seats.1.workers": 4}, "seats: seat 1: workers: is 4, but the rest makes it 3"),
    ],
)
def test_an_impossible_table_is_refused_with_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        load_position(with_values(TABLE, changes))
