"""The worked examples of docs/ra.md."""

import pytest

from durbar.engine.ra.state import FROM_MONUMENTS, FROM_PHARAOHS, FROM_SUNS
from tests.engine.ra.table import legal, score, seats, table, view

SEVEN = "nile nile nile gold art temple pharaoh"
THREE_UP = [[2, 5, 8, 13], [3, 6, 9, 12], [4, 7, 10, 11]]


def points(position, source):
    score(position)
    return [player.points[source] for player in list(position.state.players)[: position.ruleset.players]]


def test_1_ordinary_auction():
    position = table(4, lot="gold nile")
    position.play("draw", "tile ra", "bid 3", "bid 8", "pass", "pass")
    assert view(position)["seats"][2] == {
        "score": 10,
        "tiles": {"gold": 1, "nile": 1},
        "suns_up": [4, 11],
        "suns_down": [1],
    }
    assert (view(position)["center_sun"], seats(position, "suns_up")[1], position.mover) == (8, [3, 7, 12], 1)


def test_2_drawn_ra_and_all_pass():
    position = table(3, turn=1, ra_count=2, lot={"nile": 5})
    position.play("draw", "tile ra")
    for bidder in 2, 0, 1:
        assert position.mover == bidder
        position.play("pass")
    assert (view(position)["ra_count"], view(position)["lot"], position.mover) == (3, {"nile": 5}, 2)


@pytest.mark.parametrize(("first", "expected"), [("pass", ["bid 2", "bid 13"]), ("bid 7", ["pass", "bid 13"])])
def test_3_forced_bid(first, expected):
    position = table(4, lot={"nile": 3}, up=[[2, 13]], down=[[6]])
    position.play("invoke", first, "pass", "pass")
    assert legal(position) == expected


def test_4_full_track():
    position = table(3, lot=SEVEN, tiles=["", "god"])
    position.play("draw", "tile flood")
    assert position.mover == 1 and "draw" not in legal(position)
    position.play("invoke", "pass", "pass", "pass")
    assert (view(position)["lot"], view(position)["ra_count"], position.mover) == ({}, 0, 2)
    assert seats(position, "suns_up") == THREE_UP


def test_4_a_god_reopens_the_track():
    position = table(3, lot=SEVEN, tiles=["", "god"])
    position.play("draw", "tile flood", "god gold")
    assert position.mover == 2 and legal(position) == ["draw", "invoke"]
    position.play("invoke", "pass", "pass")
    assert "pass" not in legal(position)


def test_5_empty_lot():
    position = table(4, center_sun=13, up=[[1, 2, 6]])
    position.play("invoke", "pass", "pass", "pass", "bid 2")
    assert (seats(position, "suns_down")[0], seats(position, "tiles")[0], view(position)["center_sun"]) == ([13], {}, 2)


def test_6_last_ra_tile():
    position = table(2, ra_count=5, lot=SEVEN, up=[[9], []], down=[[2, 5, 6], [3, 4, 7, 8]])
    position.play("draw", "tile ra")
    assert (view(position)["epoch"], view(position)["lot"], seats(position, "tiles")) == (2, {}, [{}, {}])
    assert (seats(position, "score"), seats(position, "suns_up")[0]) == ([5, 5], [2, 5, 6, 9])


def test_7_next_player_has_just_run_out():
    position = table(3, lot="war", tiles=["", "art religion writing"], up=[THREE_UP[0], [12]], down=[[], [3, 6, 9]])
    position.play("draw", "tile ra", "bid 12", "pass", "pass")
    assert position.mover == 1
    position.play("discard art", "discard writing")
    assert (position.mover, seats(position, "tiles")[1]) == (2, {"religion": 1})


def test_8_drought_and_funeral():
    position = table(2, lot="flood nile drought drought funeral", tiles=[{"flood": 1, "nile": 4, "pharaoh": 1}])
    position.play("invoke", "pass", "bid 2")
    assert seats(position, "tiles")[0] == {"nile": 3}


@pytest.mark.parametrize(("lost", "gained"), [(("art", "art"), 5), (("religion", "writing"), 0)])
def test_9_war_on_the_last_sun(lost, gained):
    position = table(
        2, lot="astronomy war", tiles=["art art religion writing"], up=[[9], []], down=[[2, 5, 6], [3, 4, 7, 8]]
    )
    position.play("invoke", "bid 9", f"discard {lost[0]}")
    assert view(position)["epoch"] == 1
    position.play(f"discard {lost[1]}")
    assert (view(position)["epoch"], seats(position, "score")[0]) == (2, 10 + gained)


@pytest.mark.parametrize("order", [("sphinx", "earthquake"), ("earthquake", "sphinx")])
def test_10_two_gods_and_a_disaster(order):
    position = table(2, lot="god sphinx earthquake", tiles=["god god temple"])
    assert legal(position) == ["draw", "invoke", "god sphinx", "god earthquake"]
    position.play(f"god {order[0]}")
    assert legal(position) == ["done", f"god {order[1]}"]
    position.play(f"god {order[1]}")
    assert (seats(position, "tiles")[0], view(position)["lot"], position.mover) == ({}, {"god": 1}, 1)


@pytest.mark.parametrize(
    ("held", "expected"),
    [([4, 4, 1, 0], [5, 5, 0, -2]), ([2, 0, 0], [5, -2, -2]), ([3, 3, 3], [0, 0, 0]), ([0, 0], [0, 0])],
)
def test_11_pharaoh_ties(held, expected):
    assert points(table(len(held), tiles=[{"pharaoh": count} for count in held]), FROM_PHARAOHS) == expected


def test_12_a_whole_epoch():
    first = {"god": 1, "gold": 2, "pharaoh": 3, "nile": 4, "flood": 1, "art": 2, "religion": 1, "writing": 1}
    second = {"pharaoh": 1, "nile": 6, "pyramid": 3}
    position = table(2, tiles=[first, second])
    assert score(position) == [33, 3]
    assert seats(position, "tiles") == [{"pharaoh": 3, "nile": 4}, second]


def test_13_the_floor():
    assert score(table(2, epoch=2, scores=[3], tiles=["gold", "pharaoh"]))[0] == 0
    assert score(table(2, epoch=2, scores=[3], tiles=["gold gold", "pharaoh"]))[0] == 2
    six = "fortress obelisk palace pyramid sphinx statue"
    assert score(table(2, epoch=3, scores=[0], tiles=[six, "pharaoh"]))[0] == 0


def test_14_monuments():
    many = {"obelisk": 5, "palace": 3, "statue": 2, "fortress": 1, "sphinx": 1, "temple": 1, "pyramid": 1}
    each = "fortress obelisk palace pyramid sphinx statue step_pyramid temple"
    assert points(table(3, epoch=3, tiles=[many, each, "temple temple"]), FROM_MONUMENTS) == [30, 15, 1]


def test_15_sun_totals():
    suns = [[1, 9, 13], [2, 10, 11], [3, 4, 12], [5, 6, 8]]
    assert points(table(4, epoch=3, center_sun=7, up=suns), FROM_SUNS) == [5, 5, -5, -5]
    assert points(table(2, epoch=3), FROM_SUNS) == [0, 0]


def test_16_who_starts():
    position = table(3, center_sun=13, up=[[1, 2, 5, 8], [], [4, 7, 10, 11]], down=[[], [3, 6, 9, 12]])
    score(position)
    assert position.mover == 1


def test_17_tie_break():
    suns = [[1, 2, 3, 12], [8, 9, 10, 11], [4, 5, 6, 13]]
    position = table(3, epoch=3, center_sun=7, up=suns, scores=[51, 41, 35])
    assert score(position) == [41, 41, 30]
    assert position.standings()[1] == [1, 2, 3]
