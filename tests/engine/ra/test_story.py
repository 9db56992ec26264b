"""Ra's log and Points account for every tile, sun and point."""

import re
from collections import Counter

import pytest

from durbar.engine import load_game, load_position
from durbar.engine.games import any_game
from tests.engine.auditing import SEEDS, Ledger, aid, audit, audit_whole_and_reopened

pytestmark = pytest.mark.filterwarnings("ignore:The position gives no bag")
DISASTERS = "funeral", "drought", "war", "earthquake"


def tiles(words):
    named = re.findall(r"(?:(\d+) )?([a-z ]+)(?:, |$)", words) if words not in ("nothing", "no tiles") else []
    return Counter({name.replace(" ", "_"): int(count or 1) for count, name in named})


def kept(held):
    return Counter({name: count for name, count in held.items() if name not in DISASTERS})


class RaLedger(Ledger):
    ENTRIES = {  # noqa: RUF012
        r"Seat (\d) gets suns (.*)\.": "deal",
        r"Seat (\d) spends a god on (.*)\.": "god",
        r"Seat (\d) wins (.*) with sun (\d+), and takes sun (\d+)\.": "sale",
        r"Seat (\d) loses (.*) to .*": "loss",
        r"The lot is thrown away: (.*)\.": "thrown_away",
        r"Seat (\d) scores (.*), and has (\d+)\.": "score",
        r"All suns turn face up\..*": "new_epoch",
        r"Nobody .*|Its last Ra tile .*|Seat \d (?:has no sun left|must give up).*|.* are level\..*": None,
    }

    def read_off(self, state):
        view = state.view()
        seats = [
            {
                "score": seat["score"],
                "tiles": kept(seat["tiles"]),
                "up": {*seat["suns_up"]},
                "down": {*seat["suns_down"]},
            }
            for seat in view["seats"]
        ]
        return {"lot": Counter(view["lot"]), "seats": seats}

    def seat(self, number):
        return self.books["seats"][int(number)]

    def hear(self, said):
        if found := re.fullmatch(r"Chance: tile (?!ra$)(.*)", said):
            self.books["lot"].update(tiles(found[1]))
        if found := re.fullmatch(r"Seat (\d): discard (.*)", said):
            self.loss(*found.groups())

    def deal(self, seat, suns):
        self.seat(seat)["up"] = set(map(int, re.findall(r"\d+", suns)))

    def god(self, seat, tile):
        self.loss(seat, "god")
        self.thrown_away(tile)
        self.seat(seat)["tiles"].update(kept(tiles(tile)))

    def sale(self, seat, lot, paid, taken):
        self.thrown_away(lot)
        self.seat(seat)["tiles"].update(kept(tiles(lot)))
        self.seat(seat)["up"].remove(int(paid))
        self.seat(seat)["down"].add(int(taken))

    def loss(self, seat, lost):
        self.seat(seat)["tiles"].subtract(tiles(lost))

    def thrown_away(self, lot):
        self.books["lot"].subtract(tiles(lot))

    def score(self, seat, items, total):
        self.seat(seat)["score"] += sum(map(int, re.findall(r"[-+]\d+", items)))
        assert self.seat(seat)["score"] == int(total)

    def new_epoch(self):
        for seat in self.books["seats"]:
            seat.update(up=seat["up"] | seat["down"], down=set())


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("spec", ["ra(players=2)", "ra(players=3,head_start_1=4)", "ra(players=4)", "ra(players=5)"])
def test_the_log_and_points_account_for_everything(spec, seeds):
    audit_whole_and_reopened(RaLedger, load_game(spec), [3 * seed + more for seed in seeds for more in range(3)])


def position(epoch, lot, own_tiles, score=10):
    seats = [
        {"score": score, "tiles": own_tiles, "suns_up": [13], "suns_down": [1, 2, 8]},
        {"score": 10, "tiles": {"art": 1, "pharaoh": 2}, "suns_down": [3, 5, 9, 12]},
        {"score": 10, "tiles": {"religion": 1, "pharaoh": 2}, "suns_down": [4, 6, 10, 11]},
    ]
    return load_position({"game": "ra(players=3)", "epoch": epoch, "turn": 0, "lot": lot, "seats": seats})


def told(state, *moves):
    game = any_game(state.get_game())
    return [sentence for move in moves for sentence in game.play_aloud(state, state.string_to_action(move))[1]]


def test_disasters_are_told_as_an_epoch_ends_and_the_floor_is_shown():
    """Gold is worth 3, the fewest pharaohs -2 and no civilization -5, so a score of 1 would fall to -3."""
    state = position(1, {"funeral": 1, "war": 1, "gold": 1}, {"pharaoh": 3, "art": 1, "writing": 1}, score=1)
    sentences = told(state, "invoke", "bid 13")
    assert sentences[1:3] == ["Seat 0 loses 2 pharaoh to the funeral.", "Seat 0 loses art, writing to the war."]
    assert "-5 for civilizations, +3 as no score falls below 0, and has 0." in sentences[4]
    column = {row[0]: row[1].split()[0] for row in aid(state, "Points").rows}
    assert (column["Before this position"], column["Floor at 0"], column["Score"]) == ("1", "3", "0")


def test_a_second_disaster_is_told_after_the_discards_for_the_first():
    state = position(2, {"earthquake": 1, "war": 1}, {"art": 1, "writing": 1, "religion": 1, "temple": 2})
    assert told(state, "invoke", "bid 13")[-1] == "Seat 0 must give up 2 civilization tiles to the war."
    assert told(state, "discard art", "discard writing")[0] == "Seat 0 loses 2 temple to the earthquake."


def test_a_tie_is_explained():
    """Seat 0 ends with the lowest suns, so 20 - 5, and seat 2 with the highest, so 10 + 5. Its best sun is 11."""
    state = position(3, {}, {"art": 1, "pharaoh": 2}, score=20)
    sentences = audit(RaLedger, state, [state.string_to_action("invoke"), 37 + 13])
    assert sentences[-1] == "Seat 0 and Seat 2 are level. The highest sun breaks the tie, and Seat 2 has it: 11."


def test_a_house_rules_points_without_a_source_are_not_called_the_floor(monkeypatch):
    state = load_game("ra(players=2)").new_initial_state()
    monkeypatch.setattr(type(any_game(state.get_game()).ruleset), "edits", "any")
    state.position.state.players[0].score += 1
    rows = {row[0]: row[1].split()[0] for row in aid(state, "Points").rows}
    assert rows["Floor at 0, and house rules"] == "1" and "Floor at 0" not in rows
