"""Scripted positions. Each is the last turn of its game, in which only the nations named play."""

import re
from functools import cache

from durbar.engine.adapter.position import Position
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import put
from durbar.engine.maharaja.game import Maharaja
from durbar.engine.maharaja.movement import begin_movement
from durbar.engine.maharaja.rules import RESUME, advance
from durbar.engine.maharaja.state import NOBODY, NOWHERE, State
from durbar.engine.maharaja.submission import submit


@cache
def ruleset_with(**parameters):
    return Maharaja(parameters)


def armies(text):
    """`Delhi 3, Agra` is {"Delhi": 3, "Agra": 1}."""
    found = (re.fullmatch(r"(.+?)(?: (\d+))?", part) for part in text.split(", ") if part)
    return {match[1]: int(match[2] or 1) for match in found}


class Scene:
    """Starts at the `moving` nation's last movement phase, or at the turns of those `playing`, or else at scoring.

    With `events` it starts as the game turn does. The other arguments are tables by nation.
    """

    def __init__(self, turn, board, *, moving=None, playing=(), events=False, parameters=None, **details):
        ruleset = ruleset_with(**{"last_turn": turn, **(parameters or {})})
        rules, state = ruleset.rules, State(turn=turn, stage=stages.NEXT_NATION, may_vacate=True)
        self.nation = ruleset.narrator.nations.index
        self.place = {name: place for place, name in ruleset.narrator.places.items()}.__getitem__
        state.holder = [NOBODY] * len(state.holder)
        for forces, entry in zip(state.nations, ruleset.components.nations, strict=False):
            forces.limit, forces.overlord = entry.counters, NOBODY
            forces.leader_place = forces.armed_area = NOWHERE
        for name, text in board.items():
            for place, count in armies(text).items():
                put(state, rules, self.nation(name), self.place(place), count)
        self.add_details(ruleset, state, **details)
        state.event = sum(rules.events[event].turn < turn + (not events) for event in range(rules.event_count)) - 1
        state.waiting = sum(1 << self.nation(name) for name in playing)
        if events:
            state.stage = stages.NEXT_EVENT
        if moving:
            state.nation = self.nation(moving)
            begin_movement(state, rules)
        advance(state, rules, RESUME)
        self.position = Position(ruleset, state)

    def add_details(self, ruleset, state, saved=(), overlords=(), leaders=(), factories=()):
        for name, points in dict(saved).items():
            state.nations[self.nation(name)].saved = points
        for name, overlord in dict(overlords).items():
            submit(state, self.nation(name), self.nation(overlord))
        for name, (leader, place) in dict(leaders).items():
            forces = state.nations[self.nation(name)]
            forces.leader, forces.leader_place = ruleset.components.leaders.index(leader), self.place(place)
        for name, text in dict(factories).items():
            areas = sum(1 << self.place(area) for area in armies(text))
            state.nations[self.nation(name)].factories = areas
            state.factories |= areas

    def play(self, script):
        self.position.play(*script.split(", "))
        return self

    def march(self, origin, size, *steps):
        """Move a group with no leader, whichever of the questions are asked."""
        script = [f"from {origin}", f"armies {size}", *(f"to {step}" for step in steps), "stop"]
        for stage, answer in zip(["origin", "size", *["step"] * (len(steps) + 1)], script, strict=True):
            if answer in self.options and self.stage == stage:
                self.play(answer)
        return self

    @property
    def view(self):
        return self.position.ruleset.view(self.position.state)

    @property
    def stage(self):
        return self.view["stage"]

    @property
    def deciding(self):
        return self.position.ruleset.seat_names[self.position.mover]

    @property
    def options(self):
        return {self.position.string(action) for action in self.position.choices()}

    @property
    def named(self):
        """The places among the options."""
        places = self.position.ruleset.narrator.places.values()
        return {place for place in places if any(option.partition(" ")[2] == place for option in self.options)}

    @property
    def odds(self):
        return dict(self.position.chance_outcomes())

    def __getitem__(self, nation):
        return self.view["nations"].get(nation, {"armies": {}, "score": 0})

    def has(self, nation, text):
        return self[nation]["armies"] == armies(text)
