"""The rules that the worked examples leave out, and the fast checks against plain ones."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from durbar.engine.adapter.position import Position
from durbar.engine.rajas import state as s
from durbar.engine.rajas.province import fitting_rotations, open_cells, roads_at
from tests.engine.rajas.scripting import Table, variant
from tests.engine.rajas.test_examples import rolls


def odds(table):
    position = table.position()
    return {position.string(outcome): chance for outcome, chance in position.chance_outcomes()}


def test_tied_hands_are_equally_likely_to_start():
    position = Position(variant())
    position.play(*rolls("2222", "6666", "1115", "1116"))
    assert {position.string(n): p for n, p in position.chance_outcomes()} == {"start hand 0": 0.5, "start hand 2": 0.5}


@pytest.mark.parametrize(("players", "spaces"), [(2, 27), (3, 35), (4, 37)])
def test_the_board_has_its_spaces(players, spaces):
    assert sum(space["capacity"] for space in Table(players=players).view()["spaces"].values()) == spaces


def test_a_player_passes_only_with_no_legal_space():
    table = Table(players=2)
    assert table.legal() == ["market assorted", "outer_terrace", *(f"terrace {colour}" for colour in s.COLOUR_NAMES)]
    for space in s.ASSORTED, *range(s.OUTER_TERRACE, s.BALCONY):
        table.state.used[space] = 1
    assert table.legal() == ["pass"]
    assert table.play("pass").seat()["workers_left"] == 2


def test_nobody_uses_both_assorted_spaces_in_a_round():
    table = Table().play("market assorted")
    assert "market assorted" in table.legal()
    assert "market assorted" not in table.idle(3).legal()


def test_fees_rise_and_must_be_met():
    table = Table().set(dice="b1 b6", money=1)
    assert table.legal("quarry") and table.legal("harbor")
    table.state.used[s.QUARRY], table.state.used[s.HARBOR] = 2, 3
    assert not table.legal("quarry") and not table.legal("harbor")
    assert table.set(money=2).play("harbor").seat()["money"] == 0


def test_the_harbor_takes_low_dice_and_stops_at_the_final_space():
    assert Table().set(dice="b3 g4 p6").play("harbor").legal() == [
        "pay blue 3",
        "pay green 4 as 3",
        "pay purple 6 as 1",
    ]
    assert not Table().set(dice="g4", karma=0).legal("harbor")
    assert Table().set(dice="b3", boat=23).play("harbor", "pay blue 3").legal() == ["sail 1", "sail 2"]
    assert not Table().set(dice="b3", boat=25).legal("harbor")


def test_a_chamber_takes_its_own_number():
    assert Table().set(dice="b3", karma=0).legal("chamber") == ["chamber yogi"]
    table = Table().set(dice="b3 g4", karma=1)
    assert table.play("chamber yogi").legal() == ["pay blue 3", "pay green 4 as 3"]
    assert table.play("pay green 4 as 3", "take orange", "roll orange 2").seat()["karma"] == 2


def test_cut_off_roads_close_the_quarry():
    table = Table().set(dice="b6").lay("B01", 0, 1, "NE").lay("G01", 0, 3, "NW").lay("O01", 1, 2, "NE")
    assert table.play("quarry", "tile blue snake", "pay blue 6").legal() == ["cell 1,3"]
    assert not table.play("cell 1,3", "roads NW").idle(3).set(dice="b6 b6").legal("quarry")


def test_the_next_tile_shows_before_the_bought_one_is_placed():
    position = Table().set(dice="b6").position()
    position.play("quarry", "tile blue snake", "pay blue 6")
    assert [(position.string(n), p) for n, p in position.chance_outcomes()] == [(f"reveal B0{n}", 0.2) for n in "23456"]


def test_an_empty_stack_stays_empty():
    table = Table().set(dice="b4 b4")
    table.state.hidden[0] = 0
    table.play("quarry", "tile blue snake", "pay blue 4", "cell 0,1", "roads ES").idle(3)
    assert table.view()["display"]["blue snake"] == {"top": None, "below": 0} and not table.legal("quarry")


def test_all_colours_are_chosen_before_any_die_is_rolled_and_then_a_white_tile_is_drawn():
    table = Table().set(dice="b2").set(1, dice="g1 " * 10).set(2, dice="g1").play("chamber dancer", "pay blue 2")
    assert table.play("take green").legal() == ["take blue", "take orange", "take purple"]
    table.play("take blue", "roll blue 1", "roll green 6")
    assert odds(table) == {f"draw white {reward}": 0.25 for reward in ("dice_any 1", "money 3", "upgrade", "karma 1")}
    table.state.pool = [0, 1]
    assert table.play("draw white money 3").seat()["money"] == 6
    assert sum(table.view()["yield_tiles"].values()) == 8


def test_rerolled_dice_are_chosen_together():
    table = Table().set(dice="b1 b1 g2").play("outer_terrace", "reroll blue 1", "reroll green 2")
    assert table.legal() == ["reroll blue 1", "done"]
    seat = table.play("done", "roll blue 5", "roll green 6").seat()
    assert (seat["money"], seat["dice"]["blue"], seat["dice"]["green"]) == (5, [1, 5], [6])


@pytest.mark.parametrize(
    ("paid", "gained"), [("blue", "orange"), ("orange", "purple"), ("purple", "green"), ("green", "blue")]
)
def test_balconies(paid, gained):
    table = Table().set(dice="b1 g1 o1 p1").play(f"balcony {paid}")
    assert table.legal() == [f"pay {paid} 1"]
    assert table.play(f"pay {paid} 1", *[f"roll {gained} 2"] * 2).seat()["dice"][gained] == [1, 2, 2]


def test_the_entry_die_and_its_flip_cannot_also_pay_the_difference():
    def table(dice, karma):
        return Table().set(dice=dice, karma=karma).lay("P10", 0, 1, "ES")  # cost 8; B12 and the other tigers cost 9

    assert not table("b5", 0).legal("chamber master")
    assert table("b5 g5", 0).lay("O10", 0, 1, "ES").legal("chamber master") == []  # covered once already
    assert table("b5 g1", 0).play("chamber master_builder", "pay blue 5").legal() == ["tile green tiger"]
    poor = Table().set(dice="g2 b1", karma=1).lay("G01", 0, 1, "ES").show("B06").show("B10")
    assert not poor.legal("chamber master")  # every blue difference is 2 or more, and needs the same karma
    assert poor.set(karma=2).play("chamber master_builder").legal() == ["pay green 2 as 5"]


def test_a_covering_pays_only_new_yields():
    table = Table().set(dice="b5 b6", money=0).lay("B02", 0, 3, "EW").lay("G01", 0, 4, "NW")
    table.play("chamber master_builder", "pay blue 5", "tile blue tiger", "cell 0,4", "pay blue 6", "roads NEW")
    assert table.play("take green", "roll green 1").seat()["money"] == 0
    assert table.waiting_for() == (1, "turn")


def test_rewards_come_in_order_and_the_fame_upgrade_last():
    table = Table().set(dice="b6 b6", fame=4, money=12, most_money=11, boat=2).show("B11")
    table.lay("B02", 1, 2, "NS").lay("G01", 2, 2, "NW").lay("O01", 2, 1, "ES")
    table.play("quarry", "tile blue cow", "pay blue 6", "pay blue 6", "cell 3,1", "roads NSW")
    assert table.view()["under_way"]["bonus"] == "boat_step"  # the tile's own money comes before its yield
    table.play("accept", "upgrade temple", "take blue", "roll blue 1", "upgrade fort")
    assert table.seat(0, "fame", "money", "boat") == (6, 16, 3) and table.waiting_for() == (1, "turn")


@pytest.mark.parametrize(
    ("start", "bonus"),
    [
        ({"fame": 22}, "karma 2"),
        ({"fame": 30}, "boat_step"),
        ({"money": 10}, "boat_step"),
        ({"money": 32}, "dice_any 2"),
        ({"money": 42}, "boat_step"),
        ({"money": 54}, "dice_any 2"),
    ],
)
def test_track_bonuses_may_be_declined(start, bonus):
    actions = ["chamber great_mogul", "pay blue 1"] if "fame" in start else ["outer_terrace"]
    table = Table().set(dice="b1" if "fame" in start else "", **start).play(*actions)
    before = table.seat()
    assert table.view()["under_way"]["bonus"] == bonus and table.legal() == ["done", "accept"]
    assert table.play("done").seat() == before and table.waiting_for() == (1, "turn")


def test_an_upgrade_or_a_boat_step_with_nowhere_to_go_is_lost():
    table = Table().set(dice="b4", money=11, boat=25, levels=[4] * 4).play("chamber raja_man_singh", "pay blue 4")
    assert table.waiting_for() == (1, "turn")


@pytest.mark.parametrize(
    ("space", "gains"),
    [
        (2, {"karma": 1}),
        (3, {"money": 3}),
        (7, {"money": 3 + 3 + 2}),
        (11, {"money": 6}),
        (15, {"fame": 3}),
        (18, {"fame": 4}),
        (20, {"money": 3 + 3 + 2 + 2}),
        (21, {"money": 6}),
        (25, {"fame": 5}),
    ],
)
def test_river_rewards(space, gains):
    table = Table().set(dice="b1", boat=space - 1, karma=2, fame=6, money=56, levels=[4, 3, 2, 2])
    table.lay("B14", 0, 1, "NEW").lay("B09", 0, 3, "EW").lay("B07", 1, 2, "NS").lay("G01", 2, 2, "NE")
    before, after = table.seat(), table.play("harbor", "pay blue 1").seat()
    assert {key: after[key] - before[key] for key in ("fame", "money", "karma") if after[key] != before[key]} == gains


def test_dice_per_karma_keeps_the_karma():
    table = Table().set(dice="b1", boat=7, karma=3).play("harbor", "pay blue 1", *["roll green 4"] * 3)
    assert table.seat()["karma"] == 3 and table.waiting_for() == (1, "turn")


def test_the_river_gives_even_an_occupied_chamber_with_no_entry_die():
    table = Table().set(dice="b1", boat=9)
    table.state.used[s.PORTUGUESE] = 1
    assert [name.split()[1] for name in table.play("harbor", "pay blue 1").legal()] == [
        *("dancer", "yogi", "raja_man_singh", "portuguese")
    ]
    assert table.play("chamber portuguese").seat(0, "boat", "money", "workers") == (16, 8, 4)


def test_a_new_worker_is_placed_in_the_same_round():
    table = Table(players=2).set(1, dice="b1", fame=13).idle(1).play("chamber great_mogul", "pay blue 1").idle(4)
    assert (table.view()["round"], table.view()["stage"], table.view()["turn"]) == (1, 4, 1)


def test_the_round_limit_ends_the_game_with_shared_places():
    table = Table(round_limit=1).idle(12)
    assert table.waiting_for() == (None, "over") and table.position().standings() == (
        [-59, -59, -58, -58],
        [3, 3, 1, 1],
    )


def test_starting_money_and_the_track_are_parameters():
    table = Table(players=2, starting_money_0=9, starting_money_1=0, track_length=60)
    assert table.position().standings()[0] == [5 - 60, -60]
    assert Table(starting_money_0=13).play("outer_terrace").view()["under_way"]["bonus"] == "boat_step"


# Variants


def test_navaratnas_begins_with_a_brown_tile_each():
    position = Position(variant(players=2, navaratnas=True))
    while position.state.phase != s.DRAWING:
        position.apply(position.choices()[0])
    assert [chance for _, chance in position.chance_outcomes()] == [1 / 7] * 7
    position.play("draw brown fame 2 per bend")
    assert (position.mover, [*map(position.string, position.choices())]) == (0, ["slot Y06", "slot Y10"])
    position.play("slot Y10", "draw brown money 1 per building", "slot Y06")
    assert sum(position.state.pool) == 30 - 2 and position.state.round == 1


def test_the_navaratnas_dancer_lays_a_tile_that_replaces_the_printed_yield():
    table = Table(navaratnas=True).set(dice="b2 b6", money=1).lay("G01", 0, 3, "EW").lay("O01", 0, 4, "NW")
    table.lay("B02", 1, 2, "NS").play("chamber dancer", "pay blue 2", *["take green"] * 2, *["roll green 1"] * 2)
    assert "done" in table.legal()
    assert table.play("yield_tile yellow money 4").legal() == [
        "slot Y04",
        "slot Y05",
        "slot Y08",
        "slot Y11",
        "slot Y12",
    ]
    table.play("slot Y08").idle(3).show("B02").play("quarry", "tile blue snake", "pay blue 6", "cell 2,2", "roads NS")
    assert table.seat(0, "money", "dice_limit") == (4, 8)
    table.idle(3).set(dice="b2").state.used[s.DANCER] = 0
    table.play("chamber dancer", "pay blue 2", *["take green"] * 2, *["roll green 1"] * 2, "yield_tile white upgrade")
    assert table.legal() == ["slot Y01", "slot Y02", "slot Y03", "slot Y13", "slot Y14"]  # Y15 has paid


@pytest.mark.parametrize(
    ("reward", "fame", "money"),
    [
        ("fame 1 per market_tile", 3, 0),
        ("fame 1 per 3_spaces", 4, 0),
        ("money 1 per building", 0, 3),
        ("money 2 per yield_tile", 0, 2),
        ("fame 2 per bend", 4, 0),
        ("money 2 per upgrade", 0, 4),
        ("fame 1 per worker", 4, 0),
    ],
)
def test_brown_tiles(reward, fame, money):
    table = Table(navaratnas=True).set(dice="b4", fame=6, money=21, boat=14, workers=4, levels=[2, 3, 3, 2])
    kind = [tile.reward for tile in table.ruleset.components.yield_tiles.faces].index(reward)
    table.state.players[0].province.yield_tiles = [1, 0, 0, 0, 0, kind + 1]  # Y01, which no road reaches, and Y06
    table.lay("B10", 1, 2, "NW").lay("G09", 1, 1, "EW").lay("O01", 1, 0, "ES").lay("B03", 2, 0, "NES").show("B02")
    table.play("quarry", "tile blue snake", "pay blue 4", "cell 3,0", "roads NS")
    assert table.seat(0, "fame", "money") == (6 + 2 + fame, 20 + money)


def test_the_handicap_changes_only_that_seats_yields_and_dice_limit():
    plain, strong = Table(players=2, handicap_1=True).view()["seats"]
    assert (plain["dice_limit"], plain["yields"][5]["reward"]) == (10, "money 5")
    assert (strong["dice_limit"], strong["yields"][5]["reward"], strong["yields"][5]["has_tile"]) == (
        8,
        "money 3",
        False,
    )


def ganga(reward, **fields):
    table = Table(ganga=True).set(**fields)
    kind = [tile.reward for tile in table.ruleset.components.river.ganga_tiles].index(reward)
    table.state.river = [*table.rules.river]
    table.state.river[1] = table.rules.river_tiles[kind]
    return table.play("harbor", "pay purple 1")


def test_ganga_tiles():
    assert ganga("boat_move 3", dice="p1").play("sail 2").seat(0, "boat", "money") == (3, 6)
    assert ganga("chamber yogi", dice="p1").legal() == ["chamber yogi"]
    assert ganga("chamber master_builder", dice="p1").waiting_for() == (1, "turn")
    assert ganga("dice_any 1 per karma", dice="p1", karma=2).view()["under_way"]["dice_owed"] == {"any": 2}
    table = ganga("dice_blue 1, dice_green 1, dice_orange 1", dice="p1 " * 10)
    assert table.legal() == ["take blue", "take green", "take orange"]
    assert table.play("take orange", "done", "roll orange 5").waiting_for() == (1, "turn")


# Against plain implementations

quickly = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@quickly
@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.integers(0, 3), st.sampled_from(["B01", "B08", "B15"]))
def test_the_payments_on_offer_are_all_those_with_no_needless_die(faces, karma, name):
    table = Table().set(dice=" ".join(f"b{face}" for face in faces), karma=karma).show(name)
    tile, expected, found = table.tile(name)[1], set(), set()
    for uses in product(("keep", "pay", "flip"), repeat=len(faces)):
        values = [face if use == "pay" else 7 - face for face, use in zip(faces, uses, strict=True) if use != "keep"]
        if uses.count("flip") <= karma and sum(values) >= tile.cost > sum(values) - min(values):
            kept = sorted(face for face, use in zip(faces, uses, strict=True) if use == "keep")
            expected.add((tuple(kept), karma - uses.count("flip")))
    offered = table.legal("quarry") and f"tile blue {tile.back}" in table.play("quarry").legal()
    paying = [table.play(f"tile blue {tile.back}").position()] if offered else []
    for position in paying:
        if position.state.phase != s.PAYING:
            seat = table.ruleset.view(position.state)["seats"][0]
            found.add((tuple(seat["dice"]["blue"]), seat["karma"]))
            continue
        assert position.choices()
        for action in position.choices():
            paying.append(Position(table.ruleset, position.state))
            paying[-1].apply(action)
    assert found == expected


def all_linked(roads):
    """`roads` maps (row, column) to a mask of sides."""
    linked = [(0, 2)]
    for row, column in linked:
        for side, there in enumerate([(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)]):
            if roads[row, column] >> side & 1 and roads.get(there, 0) >> (side + 2) % 4 & 1 and there not in linked:
                linked.append(there)
    return len(linked) == len(roads)


@settings(quickly, max_examples=15)
@given(st.randoms(use_true_random=True))
def test_tiles_fit_exactly_where_every_tile_stays_linked(rng):
    table, roads = Table(), {(0, 2): 0b1110}
    province, cells = table.state.players[0].province, table.ruleset.components.province.cells()
    for _ in range(20):
        name = rng.choice(["B01", "B02", "B03", "B06"])
        tile, fits = table.rules.tiles[table.tile(name)[0]], []
        for row, column in cells:
            cell = row * s.WIDTH + column
            turns = [mask for mask in range(16) if tile.rotations >> mask & 1]
            plain = [mask for mask in turns if all_linked(roads | {(row, column): mask})]
            assert fitting_rotations(province, table.rules, tile, cell) == sum(1 << mask for mask in plain)
            assert open_cells(province, table.rules) >> cell & 1 == (bool(plain) and not roads_at(province, cell))
            fits += [(row, column, mask) for mask in plain]
        if fits:
            row, column, roads[row, column] = rng.choice(fits)
            table.lay(name, row, column, [side for n, side in enumerate("NESW") if roads[row, column] >> n & 1])
