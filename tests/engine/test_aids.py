"""The aids, explanations and the editor, against the rules and the component files."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

from durbar.engine import InputError, load_game, load_position
from durbar.engine.games import any_game
from tests.playing import random_game

pytestmark = pytest.mark.filterwarnings("ignore:The position gives no bag")
SEATS = [
    {"score": 21, "tiles": {"pharaoh": 3, "nile": 2}, "suns_up": [2, 13], "suns_down": [1, 8]},
    {"score": 18, "tiles": {"art": 1, "temple": 2}, "suns_up": [3, 9, 12], "suns_down": [5]},
    {"score": 25, "tiles": {"pharaoh": 4}, "suns_up": [4, 10], "suns_down": [6, 11]},
]
TABLE = {"epoch": 3, "turn": 0, "ra_count": 5, "lot": {"gold": 2, "pharaoh": 1}, "seats": SEATS}


def aid(state, title):
    return next(aid for aid in any_game(state.get_game()).aids(state) if aid.title == title)


def notes(state):
    explain = any_game(state.get_game()).explain
    return {state.action_to_string(action): explain(state, action) for action in state.legal_actions()}


def play(state, *moves):
    """Returns what the log tells of them."""
    about = any_game(state.get_game())
    return [sentence for move in moves for sentence in about.play_aloud(state, state.string_to_action(move))[1]]


def test_ra_says_what_each_seat_would_score():
    """Suns add up to 24, 29 and 31. Nobody has three civilizations, and Niles need a flood."""
    state = load_position({"game": "ra(players=3)", **TABLE})
    rows = {row[0]: row[1:] for row in aid(state, "Points").rows}
    assert rows["Pharaohs"] == ["0", "0 (-2)", "0 (+5)"] and rows["River"] == ["0", "0", "0"]
    assert rows["Suns"] == ["0 (-5)", "0", "0 (+5)"] and rows["Score"] == ["21 (-10)", "18 (-1)", "25 (+5)"]
    play(state, "invoke")
    assert notes(state)["bid 9"] == "for 2 gold, pharaoh and sun 7"


def test_ras_scoring_aid_follows_the_component_file():
    game = load_game("ra", {"components": {"extends": "ra", "scoring": {"gold": -6}}})
    assert aid(game.new_initial_state(), "Scoring").rows[1][:2] == ("Gold", "-6 each")


def test_a_ra_position_is_entered_by_clicking():
    editor = load_game("ra(players=3)").ruleset.editor
    draft = editor.blank()

    def click(*edits):
        nonlocal draft
        for words in edits:
            draft = editor.edit(draft, editor.draw(draft)[1].index(words))

    def sun(seat, number):
        return f"Seat {seat}: take, turn down or give up sun {number}"

    click("Epoch: 3", "Ra tiles drawn: 5", *["Lot: one more gold"] * 3, "Lot: one less gold", "Lot: one more pharaoh")
    click(sun(0, 1), sun(0, 1), sun(0, 8), sun(1, 5))
    with pytest.raises(InputError, match="hold 4, 5 and 4 suns"):
        load_position({"game": "ra(players=3)", **draft})
    click(sun(1, 5), sun(2, 6), sun(2, 6), sun(2, 7), sun(2, 7), sun(2, 11), "Seat 1: one less god")
    for seat, changes in enumerate([(5, 5, 1), (5, 5, -1, -1), (5, 5, 5)]):
        click(*(f"Seat {seat}: {change:+} points" for change in changes))
        click(*(f"Seat {seat}: one more {tile}" for tile, count in SEATS[seat]["tiles"].items() for _ in range(count)))
    assert draft == TABLE
    click("Count the bag yourself, or have it assumed", "Seat 2: one more gold", "Bag: one less gold")
    assert (draft["bag"]["gold"], draft["bag"]["pharaoh"], draft["bag"]["ra"]) == (5 - 2 - 1 - 1, 25 - 8, 30 - 5)
    click("Ra tiles drawn: 7")
    assert draft["bag"]["ra"] == 30 - 7


def test_a_counted_bag_neither_gains_nor_loses_a_tile_and_edits_keep_their_numbers():
    editor = load_game("ra(players=3)").ruleset.editor
    assumed = editor.draw(editor.blank())[1]
    draft = editor.edit(editor.blank(), assumed.index("Count the bag yourself, or have it assumed"))
    edits = editor.draw(draft)[1]
    assert edits[: len(assumed)] == assumed
    with pytest.raises(InputError, match="has only 2 funeral tiles"):
        editor.edit(draft, edits.index("Bag: one more funeral"))
    for edit in "Bag: one less funeral", "Lot: one more funeral":
        draft = editor.edit(draft, edits.index(edit))
    with pytest.raises(InputError, match="too few funeral tiles"):
        editor.edit(draft, edits.index("Lot: one more funeral"))
    assert editor.edit(draft, edits.index("Lot: one less funeral"))["bag"]["funeral"] == 1


def test_rajas_says_what_edges_and_river_spaces_pay():
    state = load_game("rajas(players=2)").new_initial_state()
    while state.is_chance_node():
        threes = [a for a in state.legal_actions() if state.action_to_string(a).endswith(" 3")]
        state.apply_action((threes or state.legal_actions())[0])
    assert aid(state, "Yields").rows[6][:3] == ["Y07", "south of 3,1", "1 die of any colour, an upgrade"]
    assert notes(state)["balcony blue"] == "pay any blue die: 2 orange dice"
    assert "karma, to turn" in notes(state)["chamber raja_man_singh"] and "to turn" not in notes(state)["chamber yogi"]
    told = play(state.clone(), "chamber raja_man_singh", "pay blue 3 as 4")
    assert told == ["Seat 0 spends 1 karma (to turn the die).", "Seat 0 gains 3 money (the palace)."]
    play(state, "harbor")
    assert notes(state)["pay blue 3"] == ""
    play(state, "pay blue 3")
    assert notes(state)["sail 3"] == "to space 3: 3 money"
    play(state, "sail 2", "harbor", "pay green 3")
    assert notes(state)["sail 2"] == "to space 3: 3 money"  # over the other boat


def test_maharaja_gives_its_cards_track_and_map():
    state = load_game("maharaja").new_initial_state()
    cards = [row for row in aid(state, "Cards").rows if row[0] == "Cholas"]
    assert cards[0][2:4] == ("4, 7, 10, 13, 16", "3 for Karnatak, Mysore; 1.5 for Andhra, Golconda; 1 for any")
    assert "The Mauryans break up into Magadha, Mauryans-2" in aid(state, "Turn track").rows[7][1]
    assert "Karnatak" in next(row for row in aid(state, "Map").rows if row[0] == "Lanka")[3]
    play(state, "from Central Asia", "armies 3")
    assert notes(state)["to Kashmir"].startswith("1 Harappans (Blue); hiland")
    assert any_game(state.get_game()).prompt(state).endswith("3 from Central Asia")
    fresh = load_game("maharaja").new_initial_state()
    assert play(fresh, "end movement") == ["The Aryans-1 begin the second half of their major invasion."]


def test_no_word_on_maharajas_map_covers_an_area_that_can_be_clicked():
    for number, state in enumerate(random_game(load_game("maharaja"), 2)):
        if number % 3 == 0 and state.current_player() >= 0 and state.view()["stage"] not in ("origin", "size", "grow"):
            marks = ElementTree.fromstring(state._repr_svg_()).iterfind(".//*[@class='mark']")
            boxes = [[float(mark.get(side)) for side in ("x", "y", "width", "height")] for mark in marks]
            for (x, y, width, height), (left, top, across, down) in combinations(boxes, 2):
                assert x + width <= left or left + across <= x or y + height <= top or top + down <= y, str(state)
