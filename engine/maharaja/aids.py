"""Maharaja's player aids: the cards, the turn track and the map in words. And what each move would do."""

from collections.abc import Iterable

from durbar.engine.aids import Aid
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.components import Area, Arrival, BreakUp, Card, Components, ForeignArea, Nation
from durbar.engine.maharaja.state import COLOURS, DISSOLUTION, DONE, EXIT, NOWHERE, PLACE, Rules, State
from durbar.engine.maharaja.text import Narrator, holdings, members, points

RULES = (
    ("Growth", "2 points for each plain and 1 for each hiland held. Every 6 become an army. Colonials do not grow"),
    ("Movement", "2 steps, or 3 with a leader or for colonials. Hiland stops an army that has no leader"),
    ("Water", "With boats, an army may pass through one sea. A strait needs none, but takes the whole move"),
    ("Overrun", "An army may pass through another nation's area once two of its own have stopped for each defender"),
    ("Stacking", "3 in a plain and 2 in hiland. One area may have more: any number in a plain, or 4 in hiland"),
    ("Battle", "Each army rolls a die and hits on 5 or more, a colonial one on 4. A leader adds 1 to each die"),
    ("", "Only a 6 hits a colonial army, or the defender of hiland. After a round the defender may retreat first"),
    ("Retreat", "An attacker goes back where it came from. A defender goes to a neighbour that is its own,"),
    ("", "or that is empty and borders no area of the attacker's alone; never where an attack came from"),
    ("Factories", "A colonial nation builds one in each coastal area that it holds. Others may assault them"),
    ("Overpopulation", "After its turn, an Indian nation keeps at most 2 armies for each area held"),
    ("Subjects", "A subject scores in full, and its overlord also scores its areas, by the overlord's own card"),
)


def _turns(turns: Iterable[int]) -> str:
    return ", ".join(map(str, turns))


def aids(state: State, scenario: Components, narrator: Narrator, start: State, head_starts: list[int]) -> list[Aid]:
    """`start` is the state from which play began."""
    ganges = f"{', '.join(scenario.ganges.areas)}: {narrator.rules.ganges_bonus} more growth points for all of them"
    return [
        _cards(state, scenario, narrator),
        _turn_track(state, scenario, narrator),
        _nations(state, scenario, narrator),
        _map(state, scenario, narrator),
        _points(state, narrator, start, head_starts),
        Aid("Rules", ("Topic", "In short"), [*RULES, ("The Ganges", ganges)]),
    ]


def _next_coming(state: State, rules: Rules, nation: int) -> int:
    """The next turn in which a nation without armies may get some, by an invasion or as an heir; 0 if there is none."""
    is_due = state.waiting >> nation & 1 or (nation == state.nation and stages.OFFER <= state.stage <= stages.GROW)
    arrivals = rules.nations[nation].arrivals
    turns = [
        turn
        for turn in range(state.turn if is_due else state.turn + 1, rules.last_turn + 1)
        if arrivals[turn].armies and arrivals[turn].place != NOWHERE
    ]
    is_forming = stages.ANNEX <= state.stage <= stages.DISPLACE
    for number in range(state.event if is_forming else state.event + 1, rules.event_count):
        event = rules.events[number]
        if event.heir == nation and event.kind != DISSOLUTION and event.turn <= rules.last_turn:
            turns.append(event.turn)
    return min(turns, default=0)


def _absence(state: State, rules: Rules, nation: int) -> str:
    turn = _next_coming(state, rules, nation)
    if state.log.appeared[nation]:
        return f"due again on turn {turn}" if turn else "gone"
    return f"due on turn {turn}" if turn else "not in this game"


def _cards(state: State, scenario: Components, narrator: Narrator) -> Aid:
    """The nation in turn comes first, then those on the map, then those to come."""

    def pays(card: Card) -> str:
        clauses = [f"{clause.points:g} for {', '.join(clause.areas)}" for clause in card.clauses]
        return "; ".join(clauses + [f"{card.per_sea:g} for each sea with a factory"] * bool(card.per_sea))

    def place(card: Card) -> tuple[bool, bool, int]:
        nation = narrator.number(card.nation)
        return nation != state.asked, not state.nations[nation].total, nation

    rows = []
    for card in sorted(scenario.cards, key=place):
        nation = narrator.number(card.nation)
        turns = [turn for turn in card.turns if state.turn <= turn <= narrator.rules.last_turn]
        forces = state.nations[nation]
        if turns and (forces.total or forces.factories or _next_coming(state, narrator.rules, nation)):
            rows.append((card.nation, narrator.colour(nation), _turns(turns), pays(card), card.basis))
    note = (
        "At the end of these turns, each area held pays by the first clause that fits it; for colonials, each factory."
    )
    return Aid("Cards", ("Nation", "Colour", "Turns to come", "Points", "Basis"), rows, note)


def _turn_track(state: State, scenario: Components, narrator: Narrator) -> Aid:
    def arrival(entry: Arrival) -> str:
        who = " and ".join(str(part) for part in (entry.armies, entry.leader) if part)
        where = "on the map" if entry.place == "on map" else f"in {entry.place}"
        return f"{entry.nation}: {who} {where}" + " (major invasion)" * entry.major

    def break_up(entry: BreakUp) -> str:
        return f"The {entry.nation} break up into {', '.join(heir.name for heir in entry.heirs)}"

    rules, rows = narrator.rules, []
    for turn in range(state.turn, rules.last_turn + 1):
        events = [f"The {one.nation} become the {one.heir}" for one in scenario.successions if one.turn == turn]
        events += [break_up(one) for one in scenario.breakups if one.turn == turn]
        events += [arrival(one) for one in scenario.arrivals if one.turn == turn]
        events += [f"{nation.name}: boats" for nation in scenario.nations if turn in nation.boats]
        rows.append((turn, "; ".join(events), "yes" * any(turn in card.turns for card in scenario.cards)))
    return Aid("Turn track", ("Turn", "Events and arriving armies", "Scoring"), rows)


def _nations(state: State, scenario: Components, narrator: Narrator) -> Aid:
    def rights(nation: Nation) -> str:
        said = ["colonial"] * nation.colonial
        if terms := nation.submission:
            must = "must" if terms.forced else "may"
            until = f", through turn {terms.last_turn}" * (terms.last_turn < scenario.turns)
            said.append(f"{must} submit to {', '.join(terms.to)} at {terms.areas} areas or fewer{until}")
        if bonus := nation.exit:
            said.append(
                f"{bonus.points:g} points for each army that leaves by the east edge on turn {_turns(bonus.turns)}"
            )
        if bounty := nation.bounty:
            said.append(f"{bounty.points:g} points for killing {bounty.leader} on turn {_turns(bounty.turns)}")
        return "; ".join(said)

    rows = []
    for number, nation in enumerate(scenario.nations):
        seen, forces = narrator.nation(state, number), state.nations[number]
        now = holdings(seen) if forces.total or forces.factories else _absence(state, narrator.rules, number)
        rows.append((nation.name, seen["colour"], f"{forces.total} of {forces.limit}", now, rights(nation)))
    return Aid("Nations", ("Nation", "Colour", "Armies", "Now", "Special"), rows, "In their order of play.")


def _map(state: State, scenario: Components, narrator: Narrator) -> Aid:
    rows = []
    for number, place in enumerate(scenario.places):
        if isinstance(place, Area):
            kind, links = f"{place.terrain}, {place.region}", [*place.borders]
            links += [f"{area} (strait)" for area in place.straits] + [f"{sea} (coast)" for sea in place.coasts]
        elif isinstance(place, ForeignArea):
            kind, links = "foreign", place.leads_into
        else:
            kind, links = "sea", [narrator.places[area] for area in members(narrator.rules.places[number].areas)]
        rows.append((place.name, kind, narrator.occupants(state, number), ", ".join(links)))
    return Aid("Map", ("Place", "Kind", "Armies", "Leads to"), rows)


def _points(state: State, narrator: Narrator, start: State, head_starts: list[int]) -> Aid:
    """A position says what had been scored before it, but not when."""
    rows: list[list[object]] = []
    earlier = [points(halves - 2 * head_start) for halves, head_start in zip(start.scores, head_starts, strict=True)]
    for label, scores in ("Head start", head_starts), ("Before this position", earlier):
        if any(scores):
            rows.append([label, "", *scores])
    for seat in range(len(COLOURS)):
        for nation, name in enumerate(narrator.nations):
            if narrator.rules.nations[nation].seat == seat and (scored := _scored(state, start, nation)):
                turns = "; ".join(f"{points(halves)} in turn {turn}" for turn, halves in scored.items())
                total = points(sum(scored.values()))
                rows.append([name, turns, *(total if column == seat else "" for column in range(len(COLOURS)))])
    rows.append(["Score", "", *map(points, state.scores)])
    return Aid("Points", ("From", "When", *COLOURS), rows)


def _scored(state: State, start: State, nation: int) -> dict[int, int]:
    """Half points by turn, since the start."""
    turns = range(start.turn, state.turn + 1)
    scored = {turn: state.log.points[turn - 1][nation] - start.log.points[turn - 1][nation] for turn in turns}
    return {turn: halves for turn, halves in scored.items() if halves}


def prompt(state: State, narrator: Narrator) -> str:
    """The question, with the part of the move that is already chosen."""
    question, march = narrator.headline(state), state.march
    if not stages.LEAD <= state.stage <= stages.STEP:
        return question + " (the first of two)" * (state.stage == stages.ORIGIN and state.phases_left > 0)
    group = f"{march.sizes[march.steps]} " * (state.stage == stages.STEP)
    return f"{question}: {group}{'with the leader ' * march.led}from {narrator.places[march.path[march.steps]]}"


def explain(state: State, scenario: Components, narrator: Narrator, action: int) -> str:
    if action < PLACE:
        if action == DONE and state.stage == stages.STEP:
            return f"end this move in {narrator.places[state.march.path[state.march.steps]]}"
        return {DONE: "on to the battles" * (state.stage == stages.ORIGIN), EXIT: "by the east edge"}.get(action, "")
    number, said = action - PLACE, []
    if isinstance(place := scenario.places[number], Area):
        turn, card = narrator.next_card(state, state.asked)
        said += [place.terrain, f"pays {points(card.values[number])} on turn {turn}" * bool(card.values[number])]
    unmoved = f"{state.phase.unmoved[number]} yet to move" * (state.stage == stages.ORIGIN)
    return "; ".join(filter(None, [narrator.occupants(state, number), unmoved, *said]))
