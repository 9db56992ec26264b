"""What came of an action in Maharaja, and why, in a player's words."""

from collections.abc import Iterator

from durbar.engine import events
from durbar.engine.events import listed
from durbar.engine.maharaja import battles, board, kingdoms, movement, nations, scoring, stages, submission
from durbar.engine.maharaja import state as s
from durbar.engine.maharaja.state import COLOURS, NOBODY, NOWHERE, State
from durbar.engine.maharaja.steps import steps
from durbar.engine.maharaja.text import Narrator, armies, members, points

Event = events.Event[State]
# Why armies go, come or move, by the stage at which they do.
LOST_TO = {
    stages.DEFENDER_ROLL: "battle",
    stages.UNSTACK: "above the stacking limit",
    stages.WITHDRAW: "nowhere to withdraw to",
    stages.TRIM: "above the counter limit",
    stages.DISPLACE: "displaced, with nowhere to go",
    stages.OVERPOPULATION: "overpopulation",
    stages.NEXT_EVENT: "disbanded in the break-up",
}
GAINED_BY = {stages.GROW: "growth", stages.REINFORCE: "arrival", stages.DISPLACE: "a new kingdom"}
MOVED_BY = {
    stages.SHIFT: "the way in is blocked",
    stages.SUBMIT: "the attack is called off",
    stages.WITHDRAW: "the attack is called off",
    stages.DEFENDER_RETREAT: "retreat",
    stages.ATTACKER_RETREAT: "retreat",
    stages.DISPLACE: "displaced by a new kingdom",
}
HANDED_IN = {s.SUCCESSION: "succession", s.MERGER: "merger"}  # by the kind of event; any other is part of a break-up


def mover(state: State, narrator: Narrator) -> str:
    if state.stage < stages.ATTACKER_ROLL:
        return f"{narrator.nations[state.asked]} ({narrator.colour(state.asked)})"
    return f"{narrator.nations[state.nation if state.stage == stages.ATTACKER_ROLL else state.other]} roll"


def _board(state: State) -> tuple[object, ...]:
    """All that the log tells of."""
    return list(map(bytes, state.nations)), list(state.scores), state.turn, state.waiting, state.phases_left


class Story:
    def __init__(self, narrator: Narrator) -> None:
        self.narrator, self.rules = narrator, narrator.rules
        self.nations, self.places = narrator.nations, narrator.places

    def tell(self, before: State, action: int, after: State) -> list[str]:
        """Working out the next question is slow when uncompiled, so play stops once the board is as it will be."""
        if _board(before) == (final := _board(after)):
            return []

        def play(state: State) -> None:
            for _ in steps(state, self.rules, action):
                if _board(state) == final:
                    break

        tellers = {
            board.put: self.gain,
            board.remove: self.loss,
            board.move: self.move,
            movement.carry_out: self.march,
            kingdoms.convert: self.conversion,
            nations.begin_nation_turn: self.leaders_leave,
            nations.dismiss_leader: self.leaders_leave,
            nations.invade: self.invasion,
            nations.answer: self.placement,
            nations.build_factories: self.factories,
            battles.answer: self.leaders_retreat,
            battles.roll: self.assault,
            battles.ask_assault: self.second_half,
            submission.submit: self.submission,
            submission.free_subjects: self.freedom,
            scoring.award: self.award,
            scoring.score_turn: self.scores,
        }
        return events.sentences(before, play, tellers)

    # Armies

    def gain(self, event: Event) -> Iterator[str]:
        nation, place, count = (event.given[name] for name in ("nation", "place", "count"))
        if count and not event.is_within(kingdoms.convert):
            cause = GAINED_BY[event.before.stage]
            yield f"The {self.nations[nation]} gain {armies(count)} in {self.places[place]} ({cause})."
        if event.within and event.is_within(nations.invade):
            yield from self.leader(event.within, nation)

    def invasion(self, event: Event) -> Iterator[str]:
        """MH-14. Those that do come are told of as they are put on the map."""
        before = event.before
        forces, arrival = before.nations[before.nation], self.rules.nations[before.nation].arrivals[before.turn]
        if arrival.place != NOWHERE and (short := arrival.armies - forces.limit + forces.total) > 0:
            yield f"The {self.nations[before.nation]} have no counters for {short} of their arriving armies."

    def loss(self, event: Event) -> Iterator[str]:
        nation, place, count = (event.given[name] for name in ("nation", "place", "count"))
        if event.is_within(kingdoms.convert, movement.carry_out):
            return
        cause = LOST_TO[event.before.stage]
        yield f"The {self.nations[nation]} lose {armies(count)} in {self.places[place]} ({cause})."
        yield from self.aftermath(event, nation, place)

    def move(self, event: Event) -> Iterator[str]:
        nation, origin, target, count = (event.given[name] for name in ("nation", "origin", "target", "count"))
        if event.is_within(movement.carry_out):
            return
        way = f"from {self.places[origin]} to {self.places[target]}"
        yield f"The {self.nations[nation]} move {armies(count)} {way} ({MOVED_BY[event.before.stage]})."
        yield from self.aftermath(event, nation, origin)

    def march(self, event: Event) -> Iterator[str]:
        """A sentence for each stretch that the same number of armies go."""
        march, nation = event.before.march, event.before.nation
        start = 0
        for step in range(1, march.steps + 1):
            if step == march.steps or march.sizes[step] != march.sizes[start]:
                if march.sizes[start]:
                    yield self.stretch(nation, march.sizes[start], list(march.path)[start : step + 1])
                start = step
        yield from self.aftermath(event, nation)

    def stretch(self, nation: int, count: int, path: list[int]) -> str:
        origin, *passed, target = (self.places[place] for place in path)
        through = f" through {listed(passed)}" if passed else ""
        end = "off the map (exit by the east edge)" if path[-1] == s.EDGE else f"to {target}"
        return f"The {self.nations[nation]} march {armies(count)} from {origin}{through} {end}."

    def conversion(self, event: Event) -> Iterator[str]:
        before, nation, place = event.before, event.given["nation"], event.given["place"]
        count = armies(before.nations[nation].armies[place])
        cause = HANDED_IN.get(self.rules.events[before.event].kind, "break-up")
        heir = self.nations[before.nation]
        yield f"The {self.nations[nation]} hand {count} in {self.places[place]} to the {heir} ({cause})."
        yield from self.aftermath(event, nation)

    def aftermath(self, event: Event, nation: int, place: int = s.EDGE) -> Iterator[str]:
        """Of armies that have gone from a place."""
        before, after = event.before, event.after
        yield from self.leader(event, nation)
        if not after.nations[nation].total:
            yield f"The {self.nations[nation]} have no army left."
        if place < self.rules.area_count and after.holder[place] not in (NOBODY, before.holder[place]):
            yield f"The {self.nations[after.holder[place]]} take {self.places[place]}."

    # Leaders

    def leader(self, event: Event, nation: int) -> Iterator[str]:
        old, new = event.before.nations[nation], event.after.nations[nation]
        if old.leader_place == new.leader_place:
            return
        name = f"{self.narrator.leaders[new.leader]}, leader of the {self.nations[nation]},"
        if old.leader_place == NOWHERE:
            yield f"{name} appears in {self.places[new.leader_place]}."
        elif new.leader_place != NOWHERE:
            yield f"{name} goes to {self.places[new.leader_place]}."
        elif event.rule in (nations.begin_nation_turn, nations.dismiss_leader):
            yield f"{name} leaves play, as his time is up."
        elif event.before.stage == stages.DEFENDER_ROLL:
            yield f"{name} is killed with the last army in {self.places[old.leader_place]}."
        else:
            yield f"{name} leaves play with his armies."

    def leaders_leave(self, event: Event) -> Iterator[str]:
        if bytes(event.before) != bytes(event.after):
            for nation in range(len(self.nations)):
                yield from self.leader(event, nation)

    def leaders_retreat(self, event: Event) -> Iterator[str]:
        if event.before.stage == stages.LEADER_RETREAT:
            yield from self.leader(event, event.before.asked)

    def placement(self, event: Event) -> Iterator[str]:
        """Of a leader, or of arms."""
        nation, forces = event.before.nation, event.after.nations[event.before.nation]
        if event.before.stage == stages.PLACE_LEADER:
            yield from self.leader(event, nation)
        elif event.before.stage == stages.ARMS and forces.armed_area != NOWHERE:
            armed = f"{self.nations[forces.armed_nation]} in {self.places[forces.armed_area]}"
            yield f"The {self.nations[nation]} give arms to the {armed}."

    # Factories, subjects and the course of the turn

    def factories(self, event: Event) -> Iterator[str]:
        for area in members(event.given["areas"]):
            yield f"The {self.nations[event.before.nation]} build a factory in {self.places[area]}."

    def assault(self, event: Event) -> Iterator[str]:
        before = event.before
        for area in members(before.factories & ~event.after.factories):
            factory = f"the factory of the {self.nations[before.other]} in {self.places[area]}"
            yield f"The {self.nations[before.nation]} destroy {factory}."

    def submission(self, event: Event) -> Iterator[str]:
        yield f"The {self.nations[event.given['subject']]} submit to the {self.nations[event.given['overlord']]}."

    def freedom(self, event: Event) -> Iterator[str]:
        """MH-43."""
        before = event.before
        for subject in members(before.subjects & ~event.after.subjects):
            overlord = before.nations[subject].overlord
            if not before.nations[subject].total or not before.nations[overlord].total:
                cause = "one of them has no army left"
            elif before.turn > self.rules.nations[subject].submission.last_turn:
                cause = "its time is up"
            else:
                cause = "the overlord holds too few areas"
            yield f"The submission of the {self.nations[subject]} to the {self.nations[overlord]} ends, as {cause}."

    def second_half(self, event: Event) -> Iterator[str]:
        if event.after.phases_left < event.before.phases_left:
            yield f"The {self.nations[event.before.nation]} begin the second half of their major invasion."

    # Points

    def award(self, event: Event) -> Iterator[str]:
        nation, halves = event.given["nation"], event.given["points"]
        if halves and not event.is_within(scoring.score_turn):
            deed = "their exit" if event.given["source"] == s.FROM_EXITS else "killing the leader"
            yield f"{self.narrator.colour(nation)} scores {points(halves)} with the {self.nations[nation]}, for {deed}."

    def scores(self, event: Event) -> Iterator[str]:
        before, after, turn = event.before, event.after, event.before.turn
        for seat, colour in enumerate(COLOURS):
            scored = []
            for nation in range(len(self.nations)):
                halves = after.log.points[turn - 1][nation] - before.log.points[turn - 1][nation]
                if halves and self.rules.nations[nation].seat == seat:
                    scored.append(f"{self.nations[nation]} {points(halves)} ({self.items(before, nation)})")
            if scored:
                total = points(after.scores[seat] - before.scores[seat])
                yield f"In turn {turn}, {colour} scores {total}: {'; '.join(scored)}."

    def items(self, state: State, nation: int) -> str:
        """What a nation's card pays for."""
        terms, forces = self.rules.nations[nation], state.nations[nation]
        card = self.rules.cards[terms.cards[state.turn]]
        if terms.colonial:
            areas = {f"factory in {self.places[area]}": area for area in members(forces.factories)}
            seas = card.per_sea * scoring.seas_reached(self.rules, forces.factories)
        else:
            subjects = board.held_by(state, submission.subjects_of(state, nation))
            areas = {self.places[area]: area for area in members(forces.held)}
            areas |= {f"a subject's {self.places[area]}": area for area in members(subjects)}
            seas = 0
        paid = {name: card.values[area] for name, area in areas.items()} | {"seas with a factory": seas}
        return ", ".join(f"{name} {points(halves)}" for name, halves in paid.items() if halves)
