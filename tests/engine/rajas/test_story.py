"""The log and Points of Rajas account for all fame, money, karma, dice, workers, boats, levels and tiles."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from durbar.engine import load_game
from durbar.engine.games import any_game
from tests.engine.auditing import SEEDS, Ledger, aid, audit, audit_whole_and_reopened
from tests.playing import random_game

COUNTED = "fame", "money", "karma", "workers"


def face(tile):
    return f"a {tile['shape']} with {' and '.join(tile['buildings'] + tile['markets']) or 'only roads'}"


class RajasLedger(Ledger):
    ENTRIES = {  # noqa: RUF012
        r"Seat (\d) starts with (.*)\.": "first_hand",
        r"Seat (\d) (gains|pays|spends) (.*) \(.+\)\.": "change",
        r"Seat (\d) sails to space (\d+), .*": "voyage",
        r"Seat (\d) builds (.*?) (?:over the tile )?on cell (\d),(\d)\.": "building",
        r"Seat (\d) raises its (\w+)s to (\d) fame\.": "upgrade",
        r"Seat \d (?:takes|goes without|reaches|has all the workers|will start) .*": None,
        r"(?:Its road reaches|It covers|Round|The markers|The margins|Nobody's markers|.* are level)\b.*": None,
    }

    def read_off(self, state):
        """Until the first hands have their seats, no dice are anybody's."""
        view = state.view()
        return [
            {key: seat[key] for key in (*COUNTED, "boat", "levels")}
            | {"tiles": {tuple(laid["cell"]): face(laid["tile"]) for laid in seat["province"]}}
            | {"dice": Counter(f"{colour} {pips}" for colour, faces in seat["dice"].items() for pips in faces)}
            | ({"dice": Counter()} if not view["round"] and view["phase"] in ("roll", "seating") else {})
            for seat in view["seats"]
        ]

    def hear(self, said):
        if found := re.fullmatch(r"Seat (\d) rolls: (\w+ \d)", said):
            self.books[int(found[1])]["dice"][found[2]] += 1
        if found := re.match(r"Seat (\d): (?:pay|reroll|return) (\w+ \d)", said):
            self.books[int(found[1])]["dice"][found[2]] -= 1
        assert not re.search(r"\b[A-Z]\d\d\b", said), "a tile or an edge goes by its code"

    def first_hand(self, seat, dice):
        self.books[int(seat)]["dice"].update(re.findall(r"\w+ \d", dice))

    def change(self, seat, verb, amounts):
        for count, thing in re.findall(r"(\d+) (\w+)", amounts):
            self.books[int(seat)][thing.replace("worker", "workers")] += int(count) * (1 if verb == "gains" else -1)

    def voyage(self, seat, space):
        self.books[int(seat)]["boat"] = int(space)

    def building(self, seat, tile, row, column):
        self.books[int(seat)]["tiles"][int(row), int(column)] = tile

    def upgrade(self, seat, kind, level):
        self.books[int(seat)]["levels"][kind] = int(level)


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("spec", ["rajas(players=2,head_start_1=3)", "rajas(players=3,navaratnas=true,ganga=true)"])
def test_the_log_and_points_account_for_everything(spec, seeds):
    audit_whole_and_reopened(RajasLedger, load_game(spec), seeds)


def test_the_tie_break_and_the_round_limit_are_explained():
    tie = json.loads(Path(__file__).with_name("tie.json").read_text())
    sentences = audit(RajasLedger, load_game(tie["game"]).new_initial_state(), tie["actions"])
    first = next(
        found[1] for sentence in sentences if (found := re.match(r"The markers of (Seat [02]) meet", sentence))
    )
    assert sentences[-1] == f"Seat 0 and Seat 2 are level. {first} wins the tie, as its markers met first."
    sentences = audit(RajasLedger, load_game("rajas(players=2,round_limit=1)").new_initial_state())
    assert "Nobody's markers have met, but round 1 is the limit. The highest margin wins." in sentences


def test_no_question_or_move_shows_a_code():
    game = any_game(load_game("rajas(players=2,navaratnas=true,ganga=true)"))
    for state in random_game(game.game, 1):
        shown = [game.prompt(state), *(game.label(state, action) for action in state.legal_actions())]
        assert not re.search(r"_|\b[A-Z]\d\d\b", " ".join(shown)), shown


def test_a_head_start_is_on_the_tracks_and_in_points():
    state = load_game("rajas(players=2,head_start_1=7)").new_initial_state()
    assert state._repr_svg_().count("+7 head start") == 1
    assert ["Head start", "0", "7"] in aid(state, "Points").rows
