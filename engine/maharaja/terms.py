"""Maharaja as a report speaks of it."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from durbar.engine.maharaja import stages
from durbar.engine.maharaja import state as s
from durbar.engine.maharaja.components import Components
from durbar.engine.maharaja.picture import Picture
from durbar.engine.terms import NOBODY, Drawing, Offer, Terms, Things

MOVES, DECISIONS = "Moves", "Battles and submission"
STEPS = (
    *("enter an empty area", "enter its own area", "put to sea", "leave by the east edge"),
    *("attack its own colour", *(f"attack {colour}" for colour in s.COLOURS)),
)
EMPTY, OWN, SEA, EAST, ALLY, RIVAL = range(6)  # RIVAL plus the seat
QUESTIONS = {  # which are taken by any answer but no
    stages.DEFENDER_RETREAT: "retreat, as the defender",
    stages.ATTACKER_RETREAT: "retreat, as the attacker",
    stages.SEA_BATTLE: "fight at sea",
    stages.ASSAULT: "assault a factory",
    stages.SUBMIT: "submit when attacked",
    stages.OFFER: "submit without a battle",
    stages.ALLOW_GROWTH: "let a subject grow in full",
    stages.ALLOW_VACATING: "let a subject vacate areas",
    stages.MERGE: "merge Aryans into a kingdom",
    stages.ARMS: "give arms",
}
# Points a game in the designer's playtests, of 3 to 7 games each: section 18 of docs/maharaja-rules.md.
PUBLISHED = {
    **{"Aryans-1": 22.3, "Mauryans": 18.4, "Sinhalese": 23, "Magadha": 15, "Scythians": 8.3, "Guptas": 20.7},
    **{"Malwa": 7.2, "Ahoms": 6.7, "Dutch": 4.5},
    **{"Harappans": 17.6, "Aryans-4": 6.5, "Kushans": 21.7, "Mauryans-2": 18, "Ephthalites": 35.3, "Muslims": 54},
    **{"Pandyas": 34.7, "Aryans-2": 5, "Greeks": 6, "Mauryans-3": 5.7, "Guptas of Magadha": 6, "Mughals": 29.7},
    **{"Tibetans": 3.3, "Portuguese": 7.8},
    **{"Cholas": 35.7, "Aryans-3": 18, "Persians": 16.4, "Mauryans-4": 1.2, "Bactrians": 6.8, "Rajputs": 11},
    "British": 3.2,
}


class MaharajaTerms(Terms):
    score = "A score is the victory points of all of a colour's nations."
    sources = "Victory points, by what the cards paid them for."
    measures: ClassVar = {
        "points_areas": "areas held",
        "points_subjects": "subjects' areas",
        "points_exits": "armies leaving by the east edge",
        "points_bounties": "leaders killed",
        "decisions": "questions answered",
        "armies_sent": "armies sent to attack on land",
        "armies_sent_against_own": "armies sent against their own colour",
        "final_armies": "armies at the end",
        "final_areas": "areas at the end",
    }
    topics: ClassVar = {
        MOVES: "An offer is a step of a group's move that could have gone that way, or another.",
        DECISIONS: "An offer is a time when a nation was asked.",
    }

    def __init__(self, scenario: Components, rules: s.Rules) -> None:
        self.scenario, self.rules = scenario, rules
        self.seats = [rules.nations[nation].seat for nation in range(rules.nation_count)]

    def offers(self, state: s.State, seat: int, legal: Sequence[int], action: int) -> list[Offer]:
        if (stage := state.stage) in QUESTIONS:
            return [Offer(DECISIONS, stage, QUESTIONS[stage], NOBODY if action == s.DONE else seat)]
        if stage != stages.STEP:
            return []
        kinds = {step: self._kind(state, step) for step in legal}
        options = set(kinds.values())
        return [
            Offer(MOVES, kind, STEPS[kind], seat if kind == kinds[action] else NOBODY)
            for kind in options
            if kind is not None and len(options) > 1
        ]

    def _kind(self, state: s.State, step: int) -> int | None:
        if step < s.PLACE:
            return EAST if step == s.EXIT else None
        if (place := step - s.PLACE) >= self.rules.area_count:
            return SEA if place >= self.rules.first_sea else None
        if (holder := state.holder[place]) in (s.NOBODY, state.nation):
            return EMPTY if holder == s.NOBODY else OWN
        return ALLY if self.seats[holder] == self.seats[state.nation] else RIVAL + self.seats[holder]

    def things(self, states: np.ndarray) -> list[Things]:
        order = sorted(range(len(self.seats)), key=self.seats.__getitem__)
        log, names = states["log"], [self.scenario.nations[nation].name for nation in order]
        figures = {
            "points": log["points"].sum(axis=1)[:, order] / 2,
            "survives": (log["appeared"][:, order] > 0) & (log["died"][:, order] == 0),
        }
        is_comparable = self.rules.last_turn == self.scenario.turns and set(names) == set(PUBLISHED)
        note = "A nation survives if it still has an army when the game ends." + is_comparable * (
            " The published averages are the designer's, from 3 to 7 games each, some on other cards. The stand-in "
            "cards were sized with them in view, so agreement is weak evidence."
        )
        published = [float(PUBLISHED[name]) for name in names] if is_comparable else []
        return [Things("Nations", note, "nation", names, [self.seats[n] for n in order], figures, published)]

    def drawings(self, states: np.ndarray) -> list[Drawing]:
        holders = states["log"]["holders"][:, : self.rules.last_turn, : self.rules.area_count]
        shares = np.stack([(holders == nation).mean(axis=(0, 1)) for nation in range(len(self.seats))], axis=1)
        note = "Each disc shows the share of turns that end with a colour in the area. Below is its commonest holder."
        return [Drawing("Who holds what", note, Picture(self.scenario, self.rules).draw_shares(shares))]
