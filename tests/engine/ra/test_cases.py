"""200 scorings and 30 whole games that were checked against an independent implementation: see cases/README.md."""

import json
from pathlib import Path

import pyspiel
import pytest

from durbar.engine.ra.state import SOURCES
from tests.engine.ra.table import score, table

CASES = Path(__file__).parent / "cases"
SCORINGS = json.loads((CASES / "scoring.json").read_text())["cases"]
GAMES = json.loads((CASES / "games.json").read_text())["games"]


def test_all_cases_are_there():
    assert (len(SCORINGS), len(GAMES)) == (200, 30)


@pytest.mark.parametrize("case", SCORINGS, ids=lambda case: case["id"])
def test_scoring(case):
    def each(key):
        return [seat[key] for seat in case["seats"]]

    position = table(
        case["players"], epoch=case["epoch"], tiles=each("tiles"), up=each("suns"), scores=each("score_before")
    )
    assert score(position) == each("score_after")
    for player, expected in zip(position.state.players, each("points"), strict=False):
        assert dict(zip(SOURCES, player.points, strict=True)) == expected
    if case["epoch"] == 3:
        assert position.standings()[1].index(1) == case["winner"]


@pytest.mark.parametrize("case", GAMES, ids=lambda case: case["id"])
def test_whole_game(case):
    players, first = case["players"], case["epochs"][0]["first_seat"]
    state = pyspiel.load_game(f"ra(players={players})").new_initial_state()

    def from_first(by_seat):  # our seat 0 is the case's first mover
        return by_seat[first:] + by_seat[:first]

    def play(*actions):
        for action in actions:
            state.apply_action(state.string_to_action(action))

    play("deal " + " ".join(",".join(map(str, suns)) for suns in from_first(case["starting_suns"])))
    for epoch in case["epochs"]:
        assert state.current_player() == (epoch["first_seat"] - first) % players
        for seat, kind, *values in epoch["events"]:
            assert (state.view()["epoch"], state.current_player()) == (epoch["epoch"], (seat - first) % players)
            if kind == "draw":
                play("draw", f"tile {values[0]}")
            elif kind in ("god", "discard"):
                play(*(f"{kind} {tile}" for tile in values[0]))
                if state.view()["phase"] == "gods":
                    play("done")
            else:
                play(" ".join(map(str, [kind, *values])))
        seats = state.view()["seats"]
        assert state.scores() == from_first(epoch["scores"])
        assert state.view()["center_sun"] == epoch["center_sun"]
        assert [sorted(seat["suns_up"] + seat["suns_down"]) for seat in seats] == from_first(epoch["suns"])
        swept = (
            ()
            if state.is_terminal()
            else ("god", "gold", "flood", "agriculture", "art", "astronomy", "religion", "writing")
        )
        kept = [{tile: n for tile, n in held.items() if tile not in swept} for held in epoch["tiles_at_scoring"]]
        assert [seat["tiles"] for seat in seats] == from_first(kept)
    assert state.is_terminal() and state.scores() == from_first(case["final_scores"])
    assert state.returns()[(case["winner"] - first) % players] == pytest.approx(1 - 1 / players)
