"""Maharaja in words: action strings, the position as plain data, and the position as text."""

from typing import Any

from durbar.engine.inputs import find
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.battles import unresolved
from durbar.engine.maharaja.components import Components
from durbar.engine.maharaja.state import COLOURS, DONE, EDGE, EXIT, NOBODY, NOWHERE, PLACE, YES, Card, Rules, State

# For each question: what it asks, the word for naming a place, and the words for yes and for no.
QUESTIONS = {
    stages.ORIGIN: ("move a group, or end the movement phase", "from", "", "end movement"),
    stages.LEAD: ("say whether the leader goes along", "", "lead", "leave leader"),
    stages.SIZE: ("say how many armies go", "", "", "armies 0"),
    stages.STEP: ("choose the next step", "to", "", "stop"),
    stages.SHIFT: ("shift out of {place}, or wait there", "shift", "", "wait"),
    stages.DEFY: ("pick the subject to attack from {place}", "defy", "", ""),
    stages.UNSTACK: ("remove an army above the stacking limits", "remove", "", ""),
    stages.BATTLE: ("choose the next battle", "battle", "", ""),
    stages.SUBMIT: ("submit to the {nation} in {place}, or refuse", "", "submit", "refuse"),
    stages.WITHDRAW: ("withdraw an army from {place}", "withdraw", "", ""),
    stages.DEFENDER_RETREAT: ("retreat from {place}, or stand", "retreat", "send leader", "stand"),
    stages.ATTACKER_RETREAT: ("retreat from {place}, or stand", "retreat", "send leader", "stand"),
    stages.LEADER_RETREAT: ("send the leader away from {place}", "leader", "", ""),
    stages.SEA_BATTLE: ("say whether to fight the {other} in the {place}", "", "engage", "decline"),
    stages.ASSAULT: ("say whether to assault the factory in {place}", "", "assault", "decline"),
    stages.PRESS_ON: ("say whether to go on with the assault in {place}", "", "assault", "decline"),
    stages.ANNEX: ("take up to {left} more of the areas of the {other}", "take", "", "done"),
    stages.PICK: ("take {left} more of the areas of the {other}", "take", "", ""),
    stages.MERGE: ("say whether the {other} join them", "", "merge", "decline"),
    stages.TRIM: ("remove an army above the counter limit", "remove", "", ""),
    stages.BREAK_TIE: ("choose which neighbour to occupy", "occupy", "", ""),
    stages.DISPLACE: ("move a displaced army out of {place}", "retreat", "", ""),
    stages.OFFER: ("submit to the {other}, or refuse", "", "submit", "refuse"),
    stages.ALLOW_GROWTH: ("say whether the {other} grow in full", "", "allow growth", "deny growth"),
    stages.ALLOW_VACATING: ("say whether the {other} may vacate areas", "", "allow vacating", "deny vacating"),
    stages.GROW: ("place a new army ({left} left)", "place", "", ""),
    stages.REINFORCE: ("place an arriving army ({left} left)", "place", "", ""),
    stages.PLACE_LEADER: ("place the leader", "leader", "", ""),
    stages.FACTORY: ("build a factory", "factory", "", ""),
    stages.ARMS: ("give arms, or none", "arm", "", "decline"),
    stages.OVERPOPULATION: ("remove an army that the land cannot support", "remove", "", ""),
}
IN_BATTLE = {*range(stages.SUBMIT, stages.PRESS_ON + 1), stages.ATTACKER_ROLL, stages.DEFENDER_ROLL}


def members(mask: int) -> list[int]:
    return [member for member in range(mask.bit_length()) if mask >> member & 1]


def points(halves: int) -> float:
    return halves / 2 if halves % 2 else halves // 2


def armies(count: int) -> str:
    return "1 army" if count == 1 else f"{count} armies"


class Narrator:
    """Puts one scenario's positions into words."""

    def __init__(self, scenario: Components, rules: Rules) -> None:
        self.rules, self.leaders = rules, scenario.leaders
        self.places = dict(enumerate(place.name for place in scenario.places)) | {EDGE: "east edge"}
        self.nations = [nation.name for nation in scenario.nations]

    def action_string(self, state: State, action: int) -> str:
        _, verb, yes, no = QUESTIONS.get(state.stage, ("", "", "", ""))
        if action >= PLACE:
            return f"{verb or 'area'} {self.places[action - PLACE]}"
        return {DONE: no or "done", YES: yes or "yes", EXIT: "exit"}.get(action, f"armies {action}")

    def colour(self, nation: int) -> str:
        return COLOURS[self.rules.nations[nation].seat]

    def number(self, nation: str) -> int:
        return self.nations.index(find("nation", nation, self.nations))

    def next_card(self, state: State, nation: int) -> tuple[int, Card]:
        """The turn on which the nation next scores, and by what; a card that pays nothing if it never will."""
        cards = self.rules.nations[nation].cards
        turn = next((turn for turn in range(state.turn, self.rules.last_turn + 1) if cards[turn]), 0)
        return turn, self.rules.cards[cards[turn]]

    def occupants(self, state: State, place: int) -> str:
        armies = ((state.nations[nation].armies[place], nation) for nation in range(len(self.nations)))
        return ", ".join(f"{count} {self.nations[nation]} ({self.colour(nation)})" for count, nation in armies if count)

    def headline(self, state: State) -> str:
        """What the table is waiting for."""
        if state.stage == stages.OVER:
            return "The game is over"
        nation, other, place = self.nations[state.nation], self.nations[state.other], self.places[state.place]
        if state.stage in QUESTIONS:
            question = QUESTIONS[state.stage][0].format(nation=nation, other=other, place=place, left=state.left)
            return f"{self.colour(state.asked)} ({self.nations[state.asked]}) to {question}"
        if state.stage == stages.ATTACKER_ROLL:
            return f"The {nation} roll against the {other} in {place}"
        return f"The {other} roll against the {nation} in {place}, having taken {state.hits} hits"

    def march(self, state: State) -> dict[str, Any] | None:
        if not stages.LEAD <= state.stage <= stages.STEP:
            return None
        march = state.march
        return {
            "led": march.led,
            "path": [self.places[march.path[step]] for step in range(march.steps + 1)],
            "armies": [march.sizes[step] for step in range(march.steps + (state.stage == stages.STEP))],
        }

    def battle(self, state: State) -> dict[str, Any] | None:
        if state.stage not in IN_BATTLE:
            return None
        return {
            "place": self.places[state.place],
            "attacker": self.nations[state.nation],
            "defender": self.nations[state.other],
            "assault": state.assault or state.stage == stages.ASSAULT,
            "first_round": state.first_round,
            "attacker_hits": state.hits if state.stage == stages.DEFENDER_ROLL else None,
        }

    def nation(self, state: State, nation: int) -> dict[str, Any]:
        forces, leader, arms = state.nations[nation], None, None
        if forces.leader_place != NOWHERE:
            leader = {"name": self.leaders[forces.leader], "place": self.places[forces.leader_place]}
        if forces.armed_area != NOWHERE:
            arms = {"nation": self.nations[forces.armed_nation], "area": self.places[forces.armed_area]}
        return {
            "colour": self.colour(nation),
            "score": points(sum(turn[nation] for turn in state.log.points)),
            "armies": {self.places[place]: forces.armies[place] for place in members(forces.present)},
            "counters": forces.limit,
            "saved": forces.saved,
            "overlord": None if forces.overlord == NOBODY else self.nations[forces.overlord],
            "leader": leader,
            "factories": [self.places[area] for area in members(forces.factories)],
            "arms": arms,
        }

    def view(self, state: State) -> dict[str, Any]:
        rules, moving = self.rules, state.stage <= stages.STEP
        unmoved = {self.places[place]: count for place, count in enumerate(state.phase.unmoved) if count and moving}
        return {
            "turn": state.turn,
            "last_turn": rules.last_turn,
            "stage": stages.NAMES[state.stage],
            "nation": None if state.stage == stages.OVER else self.nations[state.nation],
            "deciding": rules.nations[state.asked].seat if state.stage in QUESTIONS else None,
            "question": self.headline(state),
            "movement_phases_left": state.phases_left,
            "unmoved": unmoved,
            "march": self.march(state),
            "battle": self.battle(state),
            "holders": {self.places[area]: self.nations[state.holder[area]] for area in members(state.occupied)},
            "nations": {name: self.nation(state, n) for n, name in enumerate(self.nations) if state.log.appeared[n]},
            "seats": [{"colour": colour, "score": points(state.scores[seat])} for seat, colour in enumerate(COLOURS)],
        }

    def describe(self, state: State) -> str:
        view = self.view(state)
        scores = ", ".join(f"{seat['colour']} {seat['score']}" for seat in view["seats"])
        lines = [f"Turn {state.turn} of {self.rules.last_turn}: {scores}"]
        living = {name: nation for name, nation in view["nations"].items() if nation["armies"] or nation["factories"]}
        width = max(map(len, living), default=0)
        for name, nation in living.items():
            mark = ">" if name == view["nation"] else " "
            lines.append(f"{mark} {name:<{width}}  {nation['colour']:<6} {nation['score']:>5} VP  {holdings(nation)}")
        if view["unmoved"]:
            again = " (a second movement phase follows)" if state.phases_left else ""
            lines.append(f"Yet to move: {_listed(view['unmoved'])}{again}")
        if battles := members(unresolved(state, self.rules)):
            lines.append("Attacks: " + ", ".join(self.places[area] for area in battles))
        if march := view["march"]:
            legs = [f" -{size}->" for size in march["armies"]] + [""]
            route = " ".join(place + leg for place, leg in zip(march["path"], legs, strict=False))
            lines.append(f"Moving{' with the leader' if march['led'] else ''}: {route}")
        return "\n".join([*lines, view["question"]])


def _listed(armies: dict[str, int]) -> str:
    return ", ".join(f"{place} {count}" for place, count in armies.items())


def holdings(nation: dict[str, Any]) -> str:
    parts = [
        _listed(nation["armies"]),
        nation["saved"] and f"{nation['saved']} saved",
        nation["leader"] and "{name} in {place}".format(**nation["leader"]),
        nation["overlord"] and f"subject to the {nation['overlord']}",
        nation["factories"] and "factories in " + ", ".join(nation["factories"]),
        nation["arms"] and "arms for the {nation} in {area}".format(**nation["arms"]),
    ]
    return "; ".join(part for part in parts if part)
