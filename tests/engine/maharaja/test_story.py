"""Maharaja's log and Points account for every army, leader, factory, subject and point."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from durbar.engine import load_game, load_position
from durbar.engine.games import any_game
from tests.engine.auditing import SEEDS, Ledger, aid, audit, audit_whole_and_reopened
from tests.playing import replayed

GAME = json.loads(Path(__file__).with_name("game.json").read_text())
ARMIES = r"(\d+) arm(?:y|ies)"
LEADER = r"(.+), leader of the (.+),"


class MaharajaLedger(Ledger):
    ENTRIES = {  # noqa: RUF012
        rf"The (.+) gain {ARMIES} in (.+) \(.+\)\.": "gain",
        rf"The (.+) lose {ARMIES} in (.+) \(.+\)\.": "loss",
        rf"The (.+) march {ARMIES} from (.+?)(?: through .+)? off the map \(.+\)\.": "loss",
        rf"The (.+) (?:move|march) {ARMIES} from (.+?)(?: through .+?)? to (.+?)(?: \(.+\))?\.": "move",
        rf"The (.+) hand {ARMIES} in (.+) to the (.+) \(.+\)\.": "conversion",
        rf"{LEADER} (?:appears in|goes to) (.+)\.": "leader_stands",
        rf"{LEADER} (?:leaves play|is killed).*": "leader_goes",
        r"The (.+) build a factory in (.+)\.": "factory",
        r"The .+ destroy the factory of the (.+) in (.+)\.": "ruin",
        r"The (.+) submit to the (.+)\.": "submission",
        r"The submission of the (.+) to the (.+) ends, .*": "freedom",
        r"(\w+) scores ([\d.]+) with the .*": "score",
        r"In turn \d+, (\w+) scores ([\d.]+): (.*)\.": "scoring",
        r"The (.+) have no army left\.": "none_left",
        r"The (.+) take (.+)\.": "conquest",
        r"The .+ (?:give arms|begin the second half|have no counters) .*": None,
    }

    def read_off(self, state):
        view = state.view()
        nations = view["nations"].items()
        return {
            "armies": Counter({(name, at): count for name, one in nations for at, count in one["armies"].items()}),
            "leaders": {name: tuple(one["leader"].values()) for name, one in nations if one["leader"]},
            "factories": {(name, area) for name, one in nations for area in one["factories"]},
            "subjects": {(name, one["overlord"]) for name, one in nations if one["overlord"]},
            "scores": {seat["colour"]: seat["score"] for seat in view["seats"]},
        }

    def hear(self, said):
        """No choice changes the board without a sentence."""

    def gain(self, nation, count, place):
        self.books["armies"][nation, place] += int(count)

    def loss(self, nation, count, place):
        self.books["armies"][nation, place] -= int(count)
        assert self.books["armies"][nation, place] >= 0

    def move(self, nation, count, origin, target):
        self.loss(nation, count, origin)
        self.gain(nation, count, target)

    def conversion(self, nation, count, place, heir):
        self.loss(nation, count, place)
        self.gain(heir, count, place)

    def leader_stands(self, name, nation, place):
        self.books["leaders"][nation] = name, place

    def leader_goes(self, name, nation):
        assert self.books["leaders"].pop(nation)[0] == name

    def factory(self, nation, area):
        self.books["factories"].add((nation, area))

    def ruin(self, nation, area):
        self.books["factories"].remove((nation, area))

    def submission(self, subject, overlord):
        self.books["subjects"].add((subject, overlord))

    def freedom(self, subject, overlord):
        self.books["subjects"].remove((subject, overlord))

    def score(self, colour, points):
        self.books["scores"][colour] += float(points)

    def scoring(self, colour, points, nations):
        totals = re.findall(r"([\d.]+) \((.*?)\)", nations)
        for total, items in totals:
            assert float(total) == sum(float(item.split()[-1]) for item in items.split(", "))
        assert float(points) == sum(float(total) for total, _ in totals)
        self.score(colour, points)

    def none_left(self, nation):
        assert not any(count for (owner, _), count in self.books["armies"].items() if owner == nation)

    def conquest(self, nation, area):
        assert self.books["armies"][nation, area] > 0


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_log_and_points_account_for_everything(seeds):
    audit_whole_and_reopened(MaharajaLedger, load_game("maharaja(arms=true,head_start_2=5)"), seeds)


def test_every_loss_of_a_whole_game_has_its_own_cause():
    log = "\n".join(audit(MaharajaLedger, load_game(GAME["game"]).new_initial_state(), GAME["actions"]))
    for sentence in (
        "The Mauryans hand 3 armies in Magadha to the Magadha (break-up).",
        "The Cholas march 4 armies from Andhra through Orissa and Bay of Bengal off the map (exit by the east edge).",
        "Rajaraja, leader of the Cholas, leaves play with his armies.",
        "The Pandyas lose 1 army in Karnatak (battle).\nThe Harappans take Karnatak.",
        "(succession)",
        "(overpopulation)",
        "(retreat)",
        "destroy the factory of the",
    ):
        assert sentence in log


def test_armies_are_lost_in_battle_only_to_the_hits_that_were_rolled():
    game = any_game(load_game(GAME["game"]))
    state = game.after([])
    for action in GAME["actions"][:1500]:
        battle = state.view()["battle"] if state.is_chance_node() else None
        told = " ".join(game.play_aloud(state, action)[1])
        is_second_roll = battle and battle["attacker_hits"] is not None
        hits = action + battle["attacker_hits"] * (not battle["assault"]) if is_second_roll else 0
        assert sum(map(int, re.findall(rf"lose {ARMIES} in [\w ]+ \(battle\)", told))) == hits


def test_a_reopened_position_scores_only_on_the_turns_of_the_cards():
    """Between turns 4 and 7 only the Greeks have one, on turn 5."""
    state = load_position(Path(__file__).with_name("turn-5.toml"))
    assert aid(state, "Points").rows == [["Before this position", "", 28, 15, 9.5, 4], ["Score", "", 28, 15, 9.5, 4]]
    log = " ".join(audit(MaharajaLedger, state))
    assert re.findall(r"In turn [^7], \w+ scores [\d.]+: (\w+) [^;:]*?\)\.", log) == ["Greeks"]
    early = [row[0] for row in aid(state, "Points").rows if re.search(r"in turn [^7]", row[1])]
    assert early == ["Greeks"]


def test_a_nation_that_will_return_is_not_gone_and_keeps_its_card():
    """Whichever has armies later in the game was not gone."""
    state, gone, returned = load_game(GAME["game"]).new_initial_state(), set(), set()
    for number, action in enumerate(GAME["actions"]):
        state.apply_action(action)
        if number % 20 == 6:
            now = {row[0]: row[3] for row in aid(state, "Nations").rows}
            gone |= {nation for nation in now if now[nation] == "gone"}
            assert not any(state.view()["nations"][nation]["armies"] for nation in gone)
            returning = {nation for nation in now if now[nation].startswith("due again")}
            assert returning <= {row[0] for row in aid(state, "Cards").rows}
            returned |= returning
    assert gone and returned


def test_a_defender_is_shown_its_own_card():
    state = replayed(load_game(GAME["game"]), [])
    for action in GAME["actions"]:
        if state.current_player() >= 0 and state.view()["stage"] == "defender_retreat":
            break
        state.apply_action(action)
    battle, picture = state.view()["battle"], state._repr_svg_()
    assert f">{battle['defender']}:<" in picture and f">{battle['attacker']} to play<" in picture
