"""Choices that any Ra player would make."""

import pytest

from durbar.agents import make_agent
from durbar.engine import load_game
from tests.engine.ra.table import table

RICH = "gold gold pharaoh pharaoh flood art religion"


def choice(position, agent="heuristic"):
    game = load_game(position.ruleset.spec)
    state = game.new_initial_state()
    state.position = position
    return position.string(make_agent(agent, game, position.mover, 1).step(state))


def after(position, *actions):
    position.play(*actions)
    return position


def test_it_draws_to_an_empty_track_and_buys_a_rich_lot():
    assert choice(table(4)) == "draw"
    assert choice(after(table(4, lot=RICH), "draw", "tile ra", "bid 12", "pass", "pass")) == "bid 13"


def test_it_does_not_buy_its_own_ruin():
    position = table(4, lot="funeral funeral nile", tiles=[{"pharaoh": 4}])
    assert choice(after(position, "draw", "tile ra", "pass", "pass", "pass")) == "pass"


def test_it_spends_a_god_on_the_flood_that_its_niles_need():
    assert choice(table(4, ra_count=7, lot="flood temple", tiles=[{"god": 1, "nile": 8}])) == "god flood"


def test_it_discards_duplicates_first():
    position = after(table(2, lot="war", tiles=["art art art religion writing"]), "invoke", "pass", "bid 2")
    assert choice(position) == choice(after(position, "discard art")) == "discard art"


def test_alone_before_the_last_ra_tile_it_takes_a_rich_lot():
    assert choice(table(2, ra_count=5, lot=RICH, up=[[9], []], down=[[2, 5, 6], [3, 4, 7, 8]])) == "invoke"


def test_weights_change_its_play():
    position = after(table(4, lot=RICH), "draw", "tile ra", "bid 12", "pass", "pass")
    assert choice(position, "heuristic(price_low=100, spite=0)") == "pass"


@pytest.mark.parametrize("agent", ["mcts(simulations=2000,playouts=random)", "flat_mc(simulations=2000)", "mcts"])
@pytest.mark.parametrize("seat", range(3))
def test_search_finds_a_win_that_takes_several_of_its_own_moves_in_a_row(agent, seat):
    """Alone with one sun and two gods, this seat is ahead only if it takes both monuments and then ends the game."""

    def by_seat(own, others):
        return [own if other == seat else others for other in range(3)]

    down = [[2, 5, 8, 13], [4, 7, 10, 11]]  # the rivals end on 19 and 29
    down.insert(seat, [6, 9, 12])
    position = table(
        3,
        turn=seat,
        epoch=3,
        ra_count=7,
        lot="temple temple earthquake earthquake",
        tiles=by_seat({"god": 2, "temple": 3}, ""),
        up=by_seat([3], []),
        down=down,
        scores=by_seat(20, 29),  # 31 with both temples, 28 with one
        bag=[0] * 22 + [1],
        bag_size=1,
    )
    while position.mover == seat or position.mover == -1:
        position.play("tile ra" if position.mover == -1 else choice(position, agent))
    assert position.standings()[1][seat] == 1
