"""Worked examples, numbered. Each answer was worked out from the rules, on the stand-in components."""

import pytest

from durbar.engine.adapter.position import Position
from durbar.engine.rajas import state as s
from tests.engine.rajas.scripting import Table, variant


def rolls(*hands):
    return [f"roll {colour} {face}" for hand in hands for colour, face in zip(s.COLOUR_NAMES, hand, strict=True)]


def test_1_the_lowest_hand_starts_with_the_least_money():
    position = Position(variant(players=3))
    position.play(*rolls("6432", "1233", "3333"))
    assert [(position.string(outcome), odds) for outcome, odds in position.chance_outcomes()] == [("start hand 1", 1)]
    position.play("start hand 1")
    seats = position.ruleset.view(position.state)["seats"]
    assert [(sum(map(sum, seat["dice"].values())), seat["money"]) for seat in seats] == [(9, 3), (12, 4), (15, 5)]
    assert seats[0]["margin"] == -59


def test_2_buying_with_karma():
    table = Table().set(dice="b2 b3", money=6, levels=[2, 2, 2, 3]).show("B10")
    table.state.used[s.QUARRY] = 2
    table.play("quarry", "tile blue cow")
    assert table.legal() == ["pay blue 2 as 5"]
    table.play("pay blue 2 as 5", "pay blue 3", "cell 0,1", "roads ES", "upgrade temple")
    assert table.seat(0, "money", "karma", "fame") == (4, 0, 5)
    assert table.waiting_for() == (1, "turn")


@pytest.mark.parametrize(("tile", "placements"), [("B02", 3), ("B01", 6), ("B03", 9), ("B06", 3)])
def test_3_first_placements(tile, placements):
    def bought():
        return Table().set(dice="b6").show(tile).play("quarry", "tile blue snake", "pay blue 6")

    assert bought().legal() == ["cell 0,1", "cell 0,3", "cell 1,2"]
    assert sum(len(bought().play(cell).legal()) for cell in bought().legal()) == placements


def test_4_a_chain():
    table = Table().set(dice="p5", money=8).set(1, boat=1).lay("B02", 0, 1, "EW").show("P03")
    table.play("quarry", "tile purple snake", "pay purple 5", "cell 0,0", "roads NEW")
    assert table.seat(0, "money", "karma") == (12, 2)
    assert table.play("accept").seat(0, "boat", "karma") == (2, 3)


@pytest.mark.parametrize(
    ("actions", "money"),
    [
        (["market assorted"], 6),
        (["market tea", "pay blue 1"], 3),
        (["market tea", "pay blue 2"], 5),
        (["market tea", "pay blue 3"], 7),
        (["market tea", "pay blue 6"], 7),
        (["market tea", "pay blue 1 as 6"], 7),
        (["market spice", "pay blue 6"], 0),
        (["harbor", "pay blue 1"], 4),
    ],
)
def test_5_markets(actions, money):
    table = Table().set(dice="b1 b2 b3 b6", money=0, boat=10)
    table.lay("B07", 0, 1, "EW").lay("B03", 0, 3, "ESW").lay("G01", 1, 3, "NE").lay("G04", 1, 2, "NW")
    assert table.play(*actions).seat()["money"] == money


@pytest.mark.parametrize(("distance", "space", "fame"), [(1, 13, 0), (2, 15, 3)])
def test_6_harbor_and_bridge(distance, space, fame):
    table = Table().set(dice="g2", boat=11, levels=[4, 3, 2, 2]).set(1, boat=12).set(2, boat=14)
    assert table.play("harbor", "pay green 2").legal() == ["sail 1", "sail 2"]
    assert table.play(f"sail {distance}").seat(0, "boat", "workers", "fame") == (space, 4, fame)


@pytest.mark.parametrize(
    ("boat", "rival", "stop"), [(4, 7, 11), (19, 0, 25), (19, 25, 25), (19, 22, None), (20, 0, None)]
)
def test_7_the_portuguese(boat, rival, stop):
    table = Table().set(dice="b6", boat=boat).set(1, boat=rival)
    assert ("chamber portuguese" in table.legal()) == (stop is not None)
    if stop:
        assert table.play("chamber portuguese", "pay blue 6").seat()["boat"] == stop


def test_8_the_master_builder():
    table = Table().set(dice="p5 o2 o4", karma=0, levels=[2, 2, 2, 4]).show("O12")
    table.lay("G01", 0, 1, "ES").lay("B02", 1, 1, "NS")
    table.play(
        "chamber master_builder", "pay purple 5", "tile orange tiger", "cell 0,1", "pay orange 4", "pay orange 2"
    )
    assert table.legal() == ["roads NES", "roads ESW"]
    table.play("roads ESW", "upgrade fort")
    assert table.seat(0, "fame", "money", "markets") == (6, 3, {"silk": [], "tea": [], "spice": []})
    table.idle(3).set(dice="b5 b6").show("B15")
    table.state.used[s.MASTER_BUILDER] = 0
    assert table.play("chamber master_builder", "pay blue 5", "tile blue tiger").legal() == ["cell 1,1"]


def test_9_the_dice_limit():
    def at_the_balcony():
        return Table().set(dice="b1 " + "g1 " * 8 + "o6").play("balcony blue", "pay blue 1")

    assert at_the_balcony().legal() == ["return green 1", "return orange 6", "done"]
    assert at_the_balcony().play("done", "roll orange 3").seat()["dice"]["orange"] == [3, 6]
    dice = at_the_balcony().play("return green 1", "roll orange 3", "roll orange 4").seat()["dice"]
    assert (dice["orange"], len(dice["green"])) == ([3, 4, 6], 7)

    table = Table().set(dice="b1 " + "g1 " * 8 + "o6").set(1, dice="o1 " * 10).play("balcony blue", "pay blue 1")
    assert table.legal() == ["return orange 6", "done"]
    assert table.play("done", "roll orange 3").waiting_for() == (1, "turn")


def test_10_a_bonus_pays_once():
    table = Table().set(money=11, boat=4).play("outer_terrace", "accept")
    assert table.seat(0, "money", "boat") == (13, 5)
    table.idle(3).set(money=10, most_money=13).lay("B07", 0, 1, "EW").lay("B01", 0, 3, "SW").play("market assorted")
    assert table.seat(0, "money", "boat") == (15, 5) and table.waiting_for() == (1, "turn")


@pytest.mark.parametrize(("navaratnas", "workers"), [(False, 5), (True, 6)])
def test_11_the_worker_limit(navaratnas, workers):
    table = Table(navaratnas=navaratnas).set(dice="b4 b3", fame=16, money=18, workers=4, boat=12)
    table.play("chamber raja_man_singh", "pay blue 4", "upgrade mill")
    assert table.seat(0, "money", "workers", "workers_left") == (21, 5, 4)
    assert table.idle(3).play("harbor", "pay blue 3", "sail 3").seat()["workers"] == workers


def test_12_the_start_player():
    table = Table().set(2, dice="b1").idle(2).play("chamber great_mogul", "pay blue 1").idle(1)
    assert (table.view()["stage"], table.view()["turn"]) == (2, 0)
    assert (table.idle(8).view()["round"], table.view()["turn"]) == (2, 2)
    assert (table.idle(12).view()["round"], table.view()["turn"]) == (3, 3)


@pytest.mark.parametrize(("money", "margin"), [(50, -1), (51, 0), (52, 0), (53, 1)])
def test_13_the_threshold(money, margin):
    table = Table().set(fame=35, money=money).play("market assorted")
    assert (table.seat()["margin"], table.view()["end_triggered"]) == (margin, margin >= 0)


def test_14_overtaken_in_the_last_stage():
    table = Table().set(1, fame=33, money=54, most_money=55).set(2, placed=3)
    table.set(3, fame=40, money=38, dice="b4 b5", levels=[4] * 4).state.used[s.QUARRY] = 2
    assert table.play("market assorted", "outer_terrace").waiting_for() == (3, "turn")
    table.play("quarry", "tile blue tiger", "pay blue 5", "pay blue 4", "cell 1,2", "roads NES")
    assert table.waiting_for() == (None, "over")
    assert table.position().standings() == ([-59, 0, -58, 5], [4, 2, 3, 1])


def test_15_a_tie_goes_to_the_first_to_meet():
    table = Table(players=3).set(1, fame=28, money=65).set(2, fame=39, money=42, dice="b1")
    table.play("market assorted", "outer_terrace", "chamber great_mogul", "pay blue 1")
    assert table.waiting_for() == (None, "over")
    assert table.position().standings() == ([-59, 1, 1], [3, 1, 2])


def test_16_navaratnas_gives_yield_tiles_for_missing_workers():
    table, offers = Table(players=3, navaratnas=True).set(1, workers=5).set(2, workers=4), []
    while table.view()["round"] == 1:
        if table.view()["phase"] == "yield_tile":
            offers.append((table.view()["turn"], table.view()["stage"]))
            table.play("done")
        else:
            table.idle(1)
    assert offers == [(0, 4), (0, 5), (2, 5)]


@pytest.mark.parametrize("last", [5, 6])
def test_17_ganga(last):
    ruleset = variant(players=2, ganga=True)
    position, counts, laid = Position(ruleset), [2, 6, 3, 5, 4, last], []
    while not position.state.round:
        choice = position.string(position.choices()[-1])
        laid += [choice.removeprefix("river_tile ")] * choice.startswith("river_tile")
        position.play(f"count {counts.pop(0)}" if choice.startswith("count") else choice)
    printed, river = Table().view()["river"], ruleset.view(position.state)["river"]
    covered = {space: reward for space, reward in enumerate(river) if reward != printed[space]}
    assert covered == dict(zip([2, 8, 11, 16, 20], laid, strict=True))
    assert not counts and sum(position.state.river_tiles) == 3
