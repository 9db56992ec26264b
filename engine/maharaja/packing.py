"""Checking that the entries of a component file fit together, and packing them into a `Rules` record."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from operator import or_

from durbar.engine.inputs import InputError, fold, naming, require, unknown
from durbar.engine.inputs.proofreading import going_on
from durbar.engine.maharaja import components as file
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has, put
from durbar.engine.maharaja.rules import RESUME, advance
from durbar.engine.maharaja.state import (
    COLOURS,
    DISSOLUTION,
    EDGE,
    HEARTLAND,
    HILAND_STACK,
    LEAVING,
    MAX_AREAS,
    MAX_EVENTS,
    MAX_LEADERS,
    MERGER,
    NOBODY,
    NOWHERE,
    PARTITION,
    PLAIN_STACK,
    SUCCESSION,
    TOP_UP,
    ZONE,
    Arrival,
    Event,
    Rules,
    Submission,
)

NO_LIMIT = 127
ON_MAP = "on map"


def mask(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def halves(points: float) -> int:
    return int(2 * points)


class Names:
    """The names of one kind of thing, and the number of each."""

    def __init__(self, kind: str, names: Sequence[str], first: int = 0) -> None:
        self.kind, self.names = kind, names
        self.numbers: dict[str, int] = {}
        for number, name in enumerate(names, first):
            require(fold(name) not in self.numbers, f"{kind} {name!r} is given twice; rename one")
            self.numbers[fold(name)] = number

    def number(self, name: str) -> int:
        if fold(name) not in self.numbers:
            raise unknown(self.kind, name, self.names)
        return self.numbers[fold(name)]

    def mask(self, names: Iterable[str]) -> int:
        return mask(map(self.number, names))


class Packer:
    def __init__(self, scenario: file.Components, parameters: file.Parameters) -> None:
        self.scenario = scenario
        areas, first_sea = len(scenario.areas), len(scenario.areas) + len(scenario.foreign_areas)
        self.places = Names("place", [*(place.name for place in scenario.places), ON_MAP])
        self.areas = Names("area", [area.name for area in scenario.areas])
        self.foreign = Names("foreign area", [area.name for area in scenario.foreign_areas], areas)
        self.seas = Names("sea", [sea.name for sea in scenario.seas], first_sea)
        self.nations = Names("nation", [nation.name for nation in scenario.nations])
        self.leaders = Names("leader", scenario.leaders)
        require(len(scenario.leaders) <= MAX_LEADERS, f"arrivals: there may be at most {MAX_LEADERS} leaders")
        require(
            parameters.last_turn <= scenario.turns,
            f"last_turn is {parameters.last_turn}, but the scenario has {scenario.turns} turns; lower it",
        )
        self.rules = Rules(
            area_count=areas,
            place_count=len(scenario.places),
            first_sea=first_sea,
            nation_count=len(scenario.nations),
            last_turn=parameters.last_turn or scenario.turns,
            ganges_bonus=parameters.ganges_bonus,
            arms=parameters.arms,
            land=self.areas.mask(self.areas.names),
            foreign=self.foreign.mask(self.foreign.names),
            seas=self.seas.mask(self.seas.names),
            hiland=self.areas.mask(area.name for area in scenario.areas if area.terrain == "hiland"),
            east_edge=self.seas.mask(sea.name for sea in scenario.seas if sea.east_edge),
            colonial=self.nations.mask(nation.name for nation in scenario.nations if nation.colonial),
        )

    def pack(self) -> Rules:
        self.pack_map()
        for number, nation in enumerate(self.scenario.nations):
            with going_on(), naming(f"nations, {nation.name!r}"):
                self.pack_nation(number, nation)
        for arrival in self.scenario.arrivals:
            with going_on(), naming(f"arrivals, {arrival.nation!r} on turn {arrival.turn}"):
                self.pack_arrival(arrival)
        self.pack_cards()
        self.pack_events()
        self.set_up()
        return self.rules

    def turns(self, turns: list[int]) -> int:
        last = self.scenario.turns
        require(max(turns, default=0) <= last, f"turn {max(turns, default=0)} is after the last; the most is {last}")
        return mask(turns)

    def pack_map(self) -> None:
        scenario, rules = self.scenario, self.rules
        with going_on(), naming("ganges"):
            rules.ganges = self.areas.mask(scenario.ganges.areas)
        rules.places[EDGE].stack = NO_LIMIT
        for number, entry in enumerate(scenario.places):
            place = rules.places[number]
            place.stack = NO_LIMIT
            with going_on(), naming(self.entry_name(number)):
                if isinstance(entry, file.Area):
                    place.stack = HILAND_STACK if entry.terrain == "hiland" else PLAIN_STACK
                    place.straits = self.areas.mask(entry.straits)
                    place.areas = self.areas.mask(entry.borders) | place.straits
                    place.seas = self.seas.mask(entry.coasts)
                    rules.coast |= bool(place.seas) << number
                elif isinstance(entry, file.ForeignArea):
                    place.areas, place.foreign = self.areas.mask(entry.leads_into), self.foreign.mask(entry.borders)
                else:
                    place.areas = mask(area for area in range(rules.area_count) if has(rules.places[area].seas, number))
                    place.seas = self.seas.mask(entry.borders)
        self.check_borders()

    def entry_name(self, place: int) -> str:
        table = "areas" if has(self.rules.land, place) else "seas" if has(self.rules.seas, place) else "foreign_areas"
        return f"{table}, {self.places.names[place]!r}"

    def check_borders(self) -> None:
        """Unknown names have been told of already."""
        numbers = self.places.numbers
        for key in "borders", "straits":
            named = ([fold(name) for name in getattr(place, key, [])] for place in self.scenario.places)
            links = [mask(numbers[name] for name in names if name in numbers) for names in named]
            for number, other in product(range(len(links)), repeat=2):
                if has(links[number], other) and (other == number or not has(links[other], number)):
                    with going_on(), naming(self.entry_name(number)):
                        self.refuse_link(key, self.places.names[number], self.places.names[other])

    def refuse_link(self, key: str, name: str, other: str) -> None:
        require(name != other, f"its {key} list itself; remove that")
        raise InputError(f"the link to {other!r} is one-way; add {name!r} to the {key} of {other!r}, or remove it here")

    def pack_nation(self, number: int, entry: file.Nation) -> None:
        nation = self.rules.nations[number]
        require(entry.colonial or not entry.factories, "only a colonial nation has factories; add colonial = true")
        nation.seat = COLOURS.index(entry.colour)
        nation.colonial, nation.factory_limit = entry.colonial, entry.factories
        nation.growth_marker, nation.boat_turns = entry.growth_marker, self.turns(entry.boats)
        for arrival in nation.arrivals:
            arrival.place, arrival.leader = NOWHERE, NOBODY
        if entry.exit:
            nation.exit_turns, nation.exit_points = self.turns(entry.exit.turns), halves(entry.exit.points)
        if bounty := entry.bounty:
            nation.bounty_turns, nation.bounty_points = self.turns(bounty.turns), halves(bounty.points)
            nation.bounty_leader = self.leaders.number(bounty.leader)
        if terms := entry.submission:
            require(not (terms.forced and terms.any_time), "forced submission comes only in battle; remove any_time")
            nation.submission = Submission(overlords=self.nations.mask(terms.to), **terms.model_dump(exclude={"to"}))
            for overlord in map(self.nations.number, terms.to):
                require(
                    not self.scenario.nations[overlord].submission,
                    f"{self.nations.names[overlord]!r} can itself submit, so it cannot be an overlord; remove it",
                )
                nation.offers |= terms.any_time << overlord
                self.rules.nations[overlord].offers |= terms.any_time << number

    def pack_arrival(self, entry: file.Arrival) -> None:
        self.turns([entry.turn])
        arrivals = self.rules.nations[self.nations.number(entry.nation)].arrivals
        earlier = arrivals[entry.turn]
        require(not (earlier.armies or earlier.major or earlier.leader != NOBODY), "is given twice; join the two")
        place = NOWHERE if fold(entry.place) == ON_MAP else self.places.number(entry.place)
        require(
            place == NOWHERE or place >= self.rules.area_count,
            f"{entry.place!r} is a land area; armies arrive in a foreign area, in a sea or {ON_MAP!r}",
        )
        leader = self.leaders.number(entry.leader) if entry.leader else NOBODY
        arrivals[entry.turn] = Arrival(armies=entry.armies, place=place, leader=leader, major=entry.major)
        if entry.leader:
            self.rules.leaving[leader] = LEAVING.index(entry.leader_leaves)

    def pack_cards(self) -> None:
        """MH-83: an area takes the value of the first clause that fits it."""
        rules, areas = self.rules, self.scenario.areas
        regions = {fold(area.region): area.region for area in areas}
        groups = {area.name: 1 << number for number, area in enumerate(areas)}
        kinds = {"Ganges": rules.ganges, "plain": rules.land & ~rules.hiland, "hiland": rules.hiland, "any": rules.land}
        names = Names("area, region or kind of area", [*groups, *regions.values(), *kinds])
        members = [
            *groups.values(),
            *(self.areas.mask(area.name for area in areas if fold(area.region) == region) for region in regions),
            *kinds.values(),
        ]
        for number, entry in enumerate(self.scenario.cards, 1):
            with going_on(), naming(f"cards, entry {number} ({entry.nation!r})"):
                nation, card = rules.nations[self.nations.number(entry.nation)], rules.cards[number]
                require(nation.colonial or not entry.per_sea, "per_sea pays for factories; remove it")
                card.per_sea = halves(entry.per_sea)
                self.turns(entry.turns)
                for turn in set(entry.turns):
                    require(not nation.cards[turn], f"an earlier card of this nation lists turn {turn}; keep one")
                    nation.cards[turn] = number
                for clause in reversed(entry.clauses):
                    fitting = reduce(or_, (members[names.number(name)] for name in clause.areas), 0)
                    for area in range(rules.area_count):
                        if has(fitting, area):
                            card.values[area] = halves(clause.points)

    def pack_events(self) -> None:
        events: list[Event] = []
        entries: list[file.Succession | file.BreakUp] = [*self.scenario.successions, *self.scenario.breakups]
        for entry in sorted(entries, key=lambda entry: entry.turn):
            table = "successions" if isinstance(entry, file.Succession) else "breakups"
            with going_on(), naming(f"{table}, {entry.nation!r} on turn {entry.turn}"):
                self.turns([entry.turn])
                parent = self.nations.number(entry.nation)
                steps = [self.succession(entry)] if isinstance(entry, file.Succession) else self.break_up(entry)
                for heir in {step.heir for step in steps}:
                    self.check_is_new(heir, entry.turn, [parent, *(event.heir for event in events)])
                for step in *steps, Event(kind=DISSOLUTION, heir=parent):
                    step.turn, step.parent = entry.turn, step.parent if step.kind == MERGER else parent
                    events.append(step)
        require(len(events) <= MAX_EVENTS, f"successions and breakups may have at most {MAX_EVENTS} steps in all")
        self.rules.event_count = len(events)
        for number, event in enumerate(events):
            self.rules.events[number] = event

    def check_is_new(self, heir: int, turn: int, older: list[int]) -> None:
        arrived = any(self.rules.nations[heir].arrivals[earlier].armies for earlier in range(turn))
        require(
            not (heir in older or arrived or self.scenario.nations[heir].starts_in),
            f"{self.nations.names[heir]!r} is in the game before this; an heir must be a new nation",
        )

    def check_counters(self, nation: int, armies: int) -> None:
        entry = self.scenario.nations[nation]
        require(armies <= entry.counters, f"{entry.name!r} has {entry.counters} counters, not {armies}; give it more")

    def succession(self, entry: file.Succession) -> Event:
        heir = self.nations.number(entry.heir)
        self.check_counters(heir, entry.fallback_armies)
        return Event(
            kind=SUCCESSION, heir=heir, center=self.areas.number(entry.fallback_area), count=entry.fallback_armies
        )

    def break_up(self, entry: file.BreakUp) -> list[Event]:
        events, elders = [], 0
        for share in entry.heirs:
            with naming(f"heir {share.name!r}"):
                heir = self.nations.number(share.name)
                require(not has(elders, heir), "is given twice; keep one")
                events += self.inheritance(share, heir, elders)
                elders |= 1 << heir
        return events

    def inheritance(self, share: file.Heir, heir: int, elders: int) -> list[Event]:
        zone_keys = {"center", "excluding", "center_armies", "neighbour_armies", "minimum"}
        keys = {"heartland": {"center", "areas"}, "zone": zone_keys}.get(share.takes, {"areas"})
        for key in sorted(share.model_fields_set - keys - {"name", "takes", "joined_by"}):
            raise InputError(f"{key} does not go with takes = {share.takes!r}; remove it")
        require(share.center or "center" not in keys, "center is missing; add it")
        require("areas" in share.model_fields_set or "areas" not in keys, "areas is missing; add how many it takes")
        center = self.areas.number(share.center) if share.center else 0
        if share.takes == "zone":
            self.check_counters(heir, max(share.center_armies + share.neighbour_armies, share.minimum))
            zone = (self.rules.places[center].areas | 1 << center) & ~self.areas.mask(share.excluding)
            first = Event(kind=ZONE, count=share.center_armies, neighbour_armies=share.neighbour_armies, zone=zone)
            events = [first, Event(kind=TOP_UP, count=share.minimum)] if share.minimum else [first]
        else:
            kind = HEARTLAND if share.takes == "heartland" else PARTITION
            events = [Event(kind=kind, count=share.areas, connected=share.takes == "connected areas")]
        if share.joined_by:
            joiner = self.nations.number(share.joined_by)
            require(
                joiner != heir and self.rules.nations[joiner].seat == self.rules.nations[heir].seat,
                "joined_by must name another nation of the same colour",
            )
            events.append(Event(kind=MERGER, parent=joiner))
        for event in events:
            event.heir, event.center, event.elders = heir, center, elders
        return events

    def set_up(self) -> None:
        """MH-6."""
        state = self.rules.start
        state.stage, state.event, state.holder = stages.NEXT_TURN, -1, [NOBODY] * MAX_AREAS  # type: ignore[assignment]
        for number, entry in enumerate(self.scenario.nations):
            forces = state.nations[number]
            forces.limit, forces.overlord, forces.leader = entry.counters, NOBODY, NOBODY
            forces.leader_place = forces.armed_area = NOWHERE
            with going_on(), naming(f"nations, {entry.name!r}"):
                self.check_counters(number, len(entry.starts_in))
                for name in entry.starts_in:
                    require(
                        state.holder[self.areas.number(name)] == NOBODY, f"{name!r} is taken at the start; remove one"
                    )
                    put(state, self.rules, number, self.areas.number(name), 1)
        advance(state, self.rules, RESUME)
        require(state.stage != stages.OVER, "nobody has anything to decide; add nations with starts_in, or arrivals")


def pack(scenario: file.Components, parameters: file.Parameters) -> Rules:
    with naming(parameters.components or "maharaja"):
        return Packer(scenario, parameters).pack()
