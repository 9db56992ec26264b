"""The odds of chance, and what holds in every position of random games."""

from collections import Counter
from itertools import permutations

import pyspiel
import pytest

from durbar.engine import InputError, load_game
from durbar.engine.ra.game import Ra
from tests.playing import random_game

CIVILIZATIONS = "agriculture", "art", "astronomy", "religion", "writing"
MONUMENTS = "fortress", "obelisk", "palace", "pyramid", "sphinx", "statue", "step_pyramid", "temple"
BAG = {"ra": 30, "god": 8, "gold": 5, "pharaoh": 25, "nile": 25, "flood": 12, "war": 4}
BAG |= dict.fromkeys(CIVILIZATIONS + MONUMENTS, 5) | dict.fromkeys(("funeral", "drought", "earthquake"), 2)
SETS = {
    2: ["2,5,6,9", "3,4,7,8"],
    3: ["2,5,8,13", "3,6,9,12", "4,7,10,11"],
    4: ["2,6,13", "3,7,12", "4,8,11", "5,9,10"],
    5: ["2,7,16", "3,8,15", "4,9,14", "5,10,13", "6,11,12"],
}


def odds(state):
    return {state.action_to_string(outcome): chance for outcome, chance in state.chance_outcomes()}


@pytest.mark.parametrize("free", [False, True])
@pytest.mark.parametrize("players", SETS)
def test_every_deal_is_equally_likely_and_seat_0_starts(players, free):
    state = pyspiel.load_game("ra", {"players": players, "free_deal": free}).new_initial_state()
    deals = [deal for deal in permutations(SETS[players]) if free or deal[0] == SETS[players][0]]
    assert odds(state) == pytest.approx({"deal " + " ".join(deal): 1 / len(deals) for deal in deals})
    assert {state.child(outcome).current_player() for outcome in state.legal_actions()} == {0}


def check_games(players, seeds):
    game, highest = pyspiel.load_game(f"ra(players={players})"), {2: 9, 3: 13, 4: 13, 5: 16}[players]
    for seed in seeds:
        bag, decisions, positions = Counter(BAG), 0, random_game(game, seed)
        before = next(positions).clone()
        for state in positions:
            action, old, new = before.action_to_string(state.history()[-1]), before.view(), state.view()
            kind, _, tile = action.partition(" ")
            if kind == "tile":
                assert odds(before) == pytest.approx({f"tile {t}": n / bag.total() for t, n in bag.items() if n})
                bag[tile] -= 1
            assert new["bag"] == +bag and sum(new["lot"].values()) <= 8
            check_tiles(old, new, kind, tile)
            suns = [seat["suns_up"] + seat["suns_down"] for seat in new["seats"]]
            assert sorted([new["center_sun"], *(sun for held in suns for sun in held)]) == list(range(1, highest + 1))
            assert {len(held) for held in suns} == {4 if players < 4 else 3} and min(state.scores()) >= 0
            decisions += not before.is_chance_node()
            before = state.clone()
        assert decisions <= 721 and new["epoch"] == 3


def check_tiles(old, new, kind, tile):
    """Tiles come only from the bag, and leave only as the rules remove them."""

    def in_play(view):
        return sum((Counter(seat["tiles"]) for seat in view["seats"]), Counter(view["lot"]))

    gained, lost = in_play(new) - in_play(old), in_play(old) - in_play(new)
    assert gained == ({tile: 1} if kind == "tile" and tile != "ra" else {})
    epoch_ended = new["epoch"] != old["epoch"] or new["phase"] == "over"
    swept = old["auction"] is not None and old["auction"]["kind"] == "full_track" and lost == old["lot"]
    disasters = sum(lost[disaster] for disaster in ("funeral", "drought", "war", "earthquake"))
    assert epoch_ended or swept or lost.total() <= 3 * disasters + (kind in ("god", "discard"))


@pytest.mark.parametrize("players", SETS)
def test_random_games(players):
    check_games(players, range(8))


@pytest.mark.long
@pytest.mark.parametrize("players", SETS)
def test_many_random_games(players):
    check_games(players, range(8, 1000))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ra = 30", "ra = 20", "a Ra limit of 9 needs 27 Ra tiles"),
        ("gold = 5", "golde = 5", "tiles: unknown tile 'golde'; did you mean 'gold'"),
        ("gold = 5\n", "", "tiles: 'gold' is missing"),
        ("nile = 25", "nile = 61", "tiles, nile: should be less than or equal to 60, not 61"),
        ("[2, 6, 13]", "[2, 6, 12]", "setups, entry 3: sun 12 is used twice"),
        ("[2, 6, 13], ", "", "4 players need 4 sets of suns, not 3"),
        ("most_suns = 5", "most_suns = true", "most_suns should be a number"),
        ("format_version = 1", "format_version = 2", "format_version: should be 1"),
    ],
)
def test_a_mistake_in_the_components_is_named(tmp_path, old, new, message):
    path = tmp_path / "ra.toml"
    path.write_text(Ra.builtin_components().read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_game(f"ra(components={path})")


def test_components_and_parameters_change_the_game(tmp_path):
    path = tmp_path / "ra.toml"
    path.write_text(Ra.builtin_components().read_text().replace("gold = 3", "gold = 20"))
    state = load_game(
        f"ra(players=2, components={path}, track_size=1, ra_limit=1, starting_score=7)"
    ).new_initial_state()
    state.position.play("deal 2,5,6,9 3,4,7,8", "draw", "tile gold")
    assert [state.action_to_string(action) for action in state.legal_actions()] == ["invoke"]
    state.position.play("invoke", "bid 2", "pass", "draw", "tile ra")
    assert state.scores() == [7 + 20 - 5, 7 - 5]
