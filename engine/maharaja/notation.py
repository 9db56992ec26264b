"""A position of Maharaja, written down as a nation is about to play: before it grows or its armies arrive."""

from typing import Annotated, Any

from pydantic import Field

from durbar.engine.compiled import clear
from durbar.engine.inputs import Schema, find, match_keys, naming, require
from durbar.engine.maharaja import board, rules, stages
from durbar.engine.maharaja import state as s
from durbar.engine.maharaja.components import Armies, Components
from durbar.engine.maharaja.steps import steps
from durbar.engine.maharaja.text import Narrator
from durbar.engine.notation import Derived, Notation, written_down

Score = Annotated[float, Field(ge=0, le=10**6, multiple_of=0.5)]
MAX_TURN_POINTS = 8000  # which leaves room in the log for this turn's


class Leader(Schema):
    name: str
    place: str


class Arms(Schema):
    nation: str
    area: str


class Nation(Schema):
    armies: dict[str, Armies] = Field(default_factory=dict)
    score: Score = 0
    counters: Armies | None = None
    saved: int = Field(0, ge=0, lt=s.ARMY_COST)
    overlord: str | None = None
    leader: Leader | None = None
    factories: list[str] = Field(default_factory=list)
    arms: Arms | None = None
    colour: Derived = None


class Seat(Schema):
    score: Score
    colour: Derived = None


class Table(Schema):
    turn: int = Field(ge=1)
    nation: str
    nations: dict[str, Nation]
    seats: list[Seat] | None = Field(None, min_length=s.SEATS, max_length=s.SEATS)
    last_turn: Derived = None
    holders: Derived = None


class MaharajaNotation(Notation[s.State]):
    schema = Table

    def __init__(self, scenario: Components, packed: s.Rules) -> None:
        self.scenario, self.rules, self.narrator = scenario, packed, Narrator(scenario, packed)
        self.names, self.places = self.narrator.nations, [place.name for place in scenario.places]

    def turn_start(self, before: s.State, action: int, after: s.State) -> s.State | None:
        """The last time within the action that a nation was about to play."""
        if stages.ANNEX <= after.stage <= stages.DISPLACE:  # successions and break-ups come before any nation
            return None
        state = found = s.State.from_buffer_copy(before)
        for _ in steps(state, self.rules, action):
            if state.stage == stages.NEXT_NATION:
                found = s.State.from_buffer_copy(state)
        return found

    def is_turn_start(self, state: s.State) -> bool:
        return False

    def resume(self, state: s.State) -> None:
        rules.advance(state, self.rules, rules.RESUME)

    def write(self, state: s.State) -> dict[str, Any]:
        seen = self.narrator.view(state)
        nations = {}
        for name, nation in seen["nations"].items():
            is_full = nation["counters"] == self.scenario.nations[self.names.index(name)].counters
            nations[name] = nation | {"colour": None} | ({"counters": None} if is_full else {})
        first = self.names[(state.waiting & -state.waiting).bit_length() - 1]
        return written_down({"turn": state.turn, "nation": first, "seats": seen["seats"], "nations": nations})

    def read(self, written: Table, state: s.State) -> None:
        packed, head_starts = (
            self.rules,
            [now - then for now, then in zip(state.scores, self.rules.start.scores, strict=True)],
        )
        require(written.turn <= packed.last_turn, f"turn: the game ends after turn {packed.last_turn}")
        self._clear(state)
        state.stage, state.turn, state.nation = stages.NEXT_NATION, written.turn, self._nation(written.nation)
        state.waiting = (1 << packed.nation_count) - (1 << state.nation)
        state.event = sum(packed.events[event].turn <= written.turn for event in range(packed.event_count)) - 1
        nations = match_keys("nation", written.nations, self.names)
        for step in self._armies, self._ties:
            for name, given in nations.items():
                with naming(f"nations: {name}"):
                    step(given, state, self.names.index(name))
        for seat in range(s.SEATS):
            state.scores[seat] = (
                int(2 * written.seats[seat].score) if written.seats else state.scores[seat] + head_starts[seat]
            )

    def _clear(self, state: s.State) -> None:
        clear(state)
        for area in range(s.MAX_AREAS):
            state.holder[area] = s.NOBODY
        for forces, entry in zip(state.nations, self.scenario.nations, strict=False):
            forces.limit, forces.overlord, forces.leader = entry.counters, s.NOBODY, s.NOBODY
            forces.leader_place = forces.armed_area = s.NOWHERE

    def _nation(self, name: str) -> int:
        return self.names.index(find("nation", name, self.names))

    def _place(self, name: str, count: int | None = None) -> int:
        return self.places.index(find("area" if count else "place", name, self.places[:count]))

    def _has_appeared(self, state: s.State, nation: int) -> bool:
        """MH-6, MH-14, MH-58."""
        last = state.turn if nation < state.nation else state.turn - 1
        arrived = any(self.rules.nations[nation].arrivals[turn].armies for turn in range(last + 1))
        formed = any(self.rules.events[event].heir == nation for event in range(state.event + 1))
        return bool(self.scenario.nations[nation].starts_in or arrived or formed)

    def _armies(self, given: Nation, state: s.State, nation: int) -> None:
        packed, forces, total = self.rules, state.nations[nation], sum(given.armies.values())
        require(given.counters is None or given.counters <= forces.limit, f"counters: it has only {forces.limit}")
        forces.limit = forces.limit if given.counters is None else given.counters
        require(total <= forces.limit, f"it has {total} armies, but only {forces.limit} counters")
        require(not total or self._has_appeared(state, nation), "it has armies, but has not yet come into play")
        for name, count in match_keys("place", given.armies, self.places).items():
            if (place := self.places.index(name)) < packed.area_count and count:
                holder = state.holder[place]
                require(holder == s.NOBODY, f"{name} is held by the {self.names[holder]}; one nation holds an area")
            board.put(state, packed, nation, place, count)
        require(given.score <= MAX_TURN_POINTS * state.turn, f"score: it cannot have {given.score:g} by this turn")
        forces.saved = given.saved
        for turn in range(state.turn):  # evenly, as the log has no room for a large score in one turn
            state.log.points[turn][nation] = (int(2 * given.score) + turn) // state.turn
        state.scores[packed.nations[nation].seat] += int(2 * given.score)
        state.log.appeared[nation], state.log.died[nation] = 1, 0 if total else state.turn

    def _ties(self, given: Nation, state: s.State, nation: int) -> None:
        """To its overlord, its leader, its factories and those whom it arms."""
        packed, forces, terms = self.rules, state.nations[nation], self.rules.nations[nation]
        if given.overlord is not None:
            forces.overlord = self._nation(given.overlord)
            require(terms.submission.overlords >> forces.overlord & 1, f"it cannot submit to the {given.overlord}")
            state.subjects |= 1 << nation
        if given.leader:
            own = [one.leader for one in list(terms.arrivals)[: state.turn + 1] if one.leader != s.NOBODY]
            names = [self.narrator.leaders[leader] for leader in own]
            forces.leader = own[names.index(find("leader so far", given.leader.name, names))]
            forces.leader_place = self._place(given.leader.place)
            require(forces.armies[forces.leader_place], f"its leader is in {given.leader.place}, where it has no army")
        require(len(given.factories) <= terms.factory_limit, f"factories: it may have {terms.factory_limit}")
        for name in given.factories:
            bit = 1 << self._place(name, packed.area_count)
            require(bit & packed.coast & ~state.factories, f"factories: {name} has no coast, or has one already")
            forces.factories |= bit
            state.factories |= bit
        if given.arms:
            require(packed.arms and terms.colonial, "arms: only a colonial nation gives them, and only with arms=true")
            forces.armed_area = self._place(given.arms.area, packed.area_count)
            forces.armed_nation = self._nation(given.arms.nation)
