"""The built-in components, users' own files, and parameters."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from durbar.engine import InputError, load_game
from durbar.engine.inputs.variants import with_values
from durbar.engine.rajas.game import Rajas
from durbar.engine.rajas.rewards import read_reward, reward_string
from tests.engine.rajas.audit import audit
from tests.engine.rajas.scripting import Table, variant
from tests.playing import random_game

BUILT_IN = Rajas.builtin_components().read_text("utf-8")


@pytest.fixture
def edited(tmp_path):
    def edit(*changes):
        text = BUILT_IN
        for pattern, replacement in changes:
            text, count = re.subn(pattern, replacement, text)
            assert count, pattern
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        return str(tmp_path / "mine.toml")

    return edit


def test_the_tiles_meet_their_checksums():
    tiles = variant().components.tiles.faces
    assert Counter(tile.stack for tile in tiles) == dict(enumerate([6, 5, 5] * 4))
    assert sum(tile.cost for tile in tiles) == 452
    assert Counter(tile.shape for tile in tiles) == {"straight": 12, "bend": 12, "fork": 24, "cross": 16}
    assert [*Counter(kind for tile in tiles for kind in tile.buildings).values()] == [12] * 4
    assert [*Counter(market for tile in tiles for market in tile.markets).values()] == [8] * 6
    assert [variant().components.yield_tiles.count(c) for c in ("white", "yellow", "red", "brown")] == [8, 9, 6, 7]


def test_a_users_own_tile_is_played_and_softens_the_caveat(edited):
    assert "stand-in" in variant().caveat and "stand-in" in Rajas({"components": edited()}).caveat
    path = edited((r'("B01".*)cost = 4(.*)"silk 2"', r'\1cost = 1\2"Tea  5"'))
    table = (
        Table(components=path).set(dice="b1").play("quarry", "tile blue snake", "pay blue 1", "cell 0,1", "roads ES")
    )
    assert table.seat()["money"] == 3 - 1 + 5 and "still partly" in table.ruleset.caveat


def test_the_caveat_stays_until_the_file_says_that_each_part_is_real():
    changes = {"tiles.faces.B01.cost": 3, "province.yields.Y01.reward": "fame 1", "river.spaces.1.reward": "fame 7"}
    built_in, real = variant().component_table, ["tiles", "province", "river", "Boards", "yield_tiles"]
    table = with_values(built_in, changes | {"boards.0.terrace": 2})
    assert "still partly" in Rajas({"components": table}).caveat
    assert "(yield tiles)" in Rajas({"components": table | {"real": real[:-1]}}).caveat
    assert Rajas({"components": table | {"real": real}}).caveat == ""
    assert "stand-in" in Rajas({"components": built_in | {"real": real}}).caveat
    short = table | {"real": real, "tiles": {"faces": table["tiles"]["faces"][:-1]}}
    assert "63 province tiles, where the rulebook has 64; 15 purple" in Rajas({"components": short}).caveat


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r'("G07".*)straight', r"\1strait", "'G07', shape: unknown shape 'strait'; did you mean 'straight'"),
        (r'("O05".*)cost = 6', r"\1cost = 99", "'O05', cost: should be less than or equal to 30"),
        (r'("B04".*)spice 3', r"\1spice 9", "'B04', markets.*value from 1 to 5"),
        (r'("B02".*), buildings = \["temple"\]', r"\1", "'B02': has neither buildings nor markets"),
        ('"B02"', '"B01"', "the id 'B01' is given 2 times"),
        ('"B02"', r'"B\\u001b2"', "an id is 1 to 8 printable characters"),
        ('colour = "green", back', 'colour = "blue", back', "12 blue snake tiles; a stack holds at most 10"),
        ('id = 9, reward = "money 4"', 'id = 9, reward = "mony 4"', "spaces, 9, reward: .*did you mean 'money'"),
        ('id = 9, reward = "money 4"', 'id = 9, reward = "money"', "money needs a number from 1 to 30"),
        ("id = 9,", "id = 8,", "space 8 stands where 9 should"),
        ("bridge_after = 12", "bridge_after = 25", "must be below the final space, 25"),
        ('"Y04", row = 2', '"Y04", row = 7', "yield 'Y04': row 7, column 0 is not a cell"),
        ('"Y04", row = 2, column = 0', '"Y04", row = 2, column = 1', "yield 'Y04': side W .* is not on the edge"),
        ('"Y04", row = 2', '"Y04", row = 1', "yields 'Y03' and 'Y04' lie on the same side"),
        (r'("Y04".*?)money 4', r"\1chamber", "'Y04', reward: only the river"),
        (r'"\. \. R \. \."', '". . . . ."', "there are 0 residences"),
        (r'"\. \. # \. \."', '". . . . . . ."', "there are 21 cells"),
        ("players = 4", "players = 3", "boards: there are 0 for 4 players"),
        ('green = "blue"\n', "", "balconies: 'green' is missing"),
        (r'(colour = "white".*count = )2', r"\g<1>0", "no white tile"),
        (r'(colour = "brown".*count = )1', r"\g<1>0", "needs a brown yield tile for each player"),
        ("format_version = 1", "format_version = 2", "format_version"),
    ],
)
def test_a_mistake_is_named(edited, pattern, replacement, message):
    with pytest.raises(InputError, match=rf"mine\.toml: .*{message}"):
        Rajas({"components": edited((pattern, replacement)), "navaratnas": True})


@pytest.mark.parametrize(
    "text",
    [
        *("", "money 1,", "money 1, money 2", "upgrade 2", "dice_any 1, dice_blue 1", "assorted, fame 1", "money -1"),
        *("karma 1 per bend", "dice_any 1 per market", "fame 6 per karma", "fame 1 per cow", "chamber great_mogul"),
    ],
)
def test_rewards_past_the_limits_are_refused(text):
    with pytest.raises(InputError):
        read_reward(text)


def test_rewards_are_read_in_any_case_and_order():
    assert reward_string(read_reward(" Upgrade,DICE_ANY  1 , money 2")) == "money 2, dice_any 1, upgrade"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("rajas(players=2,starting_money_2=9)", "2 players have seats 0 to 1"),
        ("rajas(navaratnas=true,handicap_0=true)", "belongs to the basic game"),
        ("rajas(starting_money_0=-1)", "starting_money_0"),
        ("rajas(track_length=201)", "track_length"),
    ],
)
def test_bad_parameters_are_named(spec, message):
    with pytest.raises(InputError, match=message):
        load_game(spec)


RICH = '"fame 30, money 30, karma 3, dice_blue 3, dice_green 3, dice_orange 3, dice_purple 3, upgrade, boat_move 3"'
EXTREMES = {
    "rich": [
        (r'(side = "."|space = \d+), reward = "[^"]*"', rf"\1, reward = {RICH}"),
        (r'(id = \d*[13579]), reward = "[^"]*"', r'\1, reward = "chamber"'),
        (r'(id = \d*[02468]), reward = "[^"]*"', rf"\1, reward = {RICH}"),
        ("cost = [4-6],", "cost = 1,"),
        ("per_colour = 12\nlimit = 10", "per_colour = 30\nlimit = 12"),
    ],
    "poor": [
        ("per_colour = 12\nlimit = 10", "per_colour = 4\nlimit = 4"),
        (r"(assorted|terrace) = \d", r"\1 = 0"),
        (r"harbor_fees = .*", "harbor_fees = []"),
        (r'.*back = "cow".*\n', ""),
    ],
    "wide": [
        (r"(?s)rows = \[.*?\]", 'rows = ["...R...", ".......", "#.....#", "###.###", "###.###"]'),
        (r'.*id = "Y(0[2-9]|1.)".*\n', ""),
    ],
}


@pytest.mark.parametrize("changes", EXTREMES.values(), ids=EXTREMES)
def test_extreme_files_keep_the_invariants_and_overflow_nothing(edited, changes):
    game = load_game("rajas(track_length=200,round_limit=12,ganga=true)", {"components": edited(*changes)})
    ruleset = game.ruleset
    audit(ruleset, 300, seed=1)
    *_, state = random_game(game, 1)
    plain = ruleset.state_type.from_buffer_copy(ruleset.initial_state)
    for action in state.history():
        ruleset.apply.uncompiled(plain, ruleset.rules, action)
    assert bytes(plain) == bytes(state.position.state)
    assert "The game is over" in str(state) and "The game is over" in state._repr_svg_()


def test_a_users_text_stays_text_in_the_picture(edited):
    table = Table(components=edited(('"B01"', '"<b>&\'"')))
    picture = ElementTree.fromstring(table.ruleset.draw(table.state))
    assert "<b>&'" in [title.text for title in picture.iter("{http://www.w3.org/2000/svg}title")]
