"""Successions and break-ups (MH-58 to MH-76). The component file gives each as a list of events."""

from durbar.engine.compiled import bit_count, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has, held_by, move, neighbours, put, remove, with_room
from durbar.engine.maharaja.stages import MAY_DECLINE, YES_OR_NO, ask
from durbar.engine.maharaja.state import (
    DISSOLUTION,
    DONE,
    HEARTLAND,
    MERGER,
    PARTITION,
    PLACE,
    SUCCESSION,
    TOP_UP,
    YES,
    Event,
    Rules,
    State,
)
from durbar.engine.maharaja.submission import free_subjects, subjects_of


@rule
def next_event(state: State, rules: Rules) -> None:
    state.left = state.chosen = 0
    if state.event + 1 == rules.event_count or rules.events[state.event + 1].turn != state.turn:
        state.stage = stages.NEXT_NATION
        return
    state.event += 1
    event = rules.events[state.event]
    state.nation, state.other = event.heir, event.parent
    parent, heir = state.nations[event.parent], state.nations[event.heir]
    if event.kind == SUCCESSION:  # MH-60
        if parent.total:
            absorb(state, rules, event.parent)
        else:
            occupy(state, event, event.count, 0)
    elif event.kind == HEARTLAND:  # MH-61
        convert_areas(state, rules, realm(state, event) & 1 << event.center)
        state.left = event.count
        state.stage = stages.ANNEX
    elif event.kind == PARTITION:  # MH-62 to MH-64, MH-66
        state.left = event.count
        while state.left and not pickable(state, rules, event):
            state.left -= 1
        state.stage = stages.PICK
    elif event.kind == MERGER:
        if neighbours(rules, heir.held) & parent.held:
            state.stage = stages.MERGE
    elif event.kind == TOP_UP:  # MH-69, MH-74
        if heir.total < event.count:
            occupy(state, event, event.count - heir.total, 0)
    elif event.kind == DISSOLUTION:
        dissolve(state, rules, event.parent)
    elif event.zone & parent.held:  # MH-67, MH-70, MH-72
        convert_areas(state, rules, event.zone & parent.held)
        state.stage = stages.TRIM
    else:
        state.stage = stages.BREAK_TIE


@rule
def pose(state: State, rules: Rules) -> None:
    event, heir = rules.events[state.event], state.nations[state.nation]
    if state.stage == stages.ANNEX:
        places = rules.places[event.center].areas & realm(state, event)
        ask(state, state.nation, places if state.left else 0, MAY_DECLINE)
    elif state.stage == stages.PICK:
        if state.left:
            ask(state, state.nation, pickable(state, rules, event), 0)
        else:
            state.stage = stages.TRIM
    elif state.stage == stages.MERGE:
        ask(state, state.nation, 0, YES_OR_NO)
    elif state.stage == stages.TRIM:  # MH-5
        if heir.total > heir.limit:
            ask(state, state.nation, state.chosen & heir.present, 0)
        else:
            state.stage = stages.NEXT_EVENT
    elif state.stage == stages.BREAK_TIE:
        ask_weakest(state, rules, event)
    else:
        ask_displace(state, rules, event)


@rule
def answer(state: State, rules: Rules, action: int) -> None:
    event, place = rules.events[state.event], action - PLACE
    if action == DONE:
        state.stage = stages.TRIM
    elif action == YES:
        absorb(state, rules, event.parent)
    elif state.stage == stages.TRIM:
        remove(state, rules, state.nation, place, 1)
    elif state.stage == stages.BREAK_TIE:
        occupy(state, event, event.count, 1 << place)
    elif state.stage == stages.DISPLACE:
        move(state, rules, state.asked, state.place, place, 1)
    else:
        convert_areas(state, rules, 1 << place)
        state.left -= 1


# Converting


@rule
def convert(state: State, rules: Rules, nation: int, place: int) -> None:
    """MH-58: a nation's armies in one place become the heir's."""
    count = state.nations[nation].armies[place]
    remove(state, rules, nation, place, count)
    put(state, rules, state.nation, place, count)
    state.chosen |= 1 << place
    if state.nations[nation].total == 0:
        state.log.absorbed |= 1 << nation


@rule
def convert_areas(state: State, rules: Rules, areas: int) -> None:
    while areas:
        convert(state, rules, state.holder[lowest_bit(areas)], lowest_bit(areas))
        areas &= areas - 1


@rule
def absorb(state: State, rules: Rules, nation: int) -> None:
    """Convert a whole nation, with its armies that wait off the map (MH-5)."""
    while state.nations[nation].present:
        convert(state, rules, nation, lowest_bit(state.nations[nation].present))
    state.stage = stages.TRIM


@rule
def dissolve(state: State, rules: Rules, nation: int) -> None:
    """MH-65, MH-75, MH-76."""
    forces = state.nations[nation]
    while forces.present:
        remove(state, rules, nation, lowest_bit(forces.present), forces.armies[lowest_bit(forces.present)])
        state.log.absorbed |= 1 << nation
    free_subjects(state, rules)


@rule
def realm(state: State, event: Event) -> int:
    """The areas of the parent and of its subjects."""
    return held_by(state, 1 << event.parent | subjects_of(state, event.parent))


@rule
def pickable(state: State, rules: Rules, event: Event) -> int:
    """MH-66: the parent's areas with which the remaining picks can all be made."""
    areas = state.nations[event.parent].held
    if not event.connected:
        return areas if bit_count(areas) >= state.left else 0
    if state.chosen:
        return areas & neighbours(rules, state.chosen)
    found = 0
    while areas:
        group = areas & -areas
        while neighbours(rules, group) & areas & ~group:
            group |= neighbours(rules, group) & areas
        areas &= ~group
        if bit_count(group) >= state.left:
            found |= group
    return found


# Placing new armies


@rule
def ask_weakest(state: State, rules: Rules, event: Event) -> None:
    """MH-68, MH-71, MH-73: the neighbours with the fewest armies."""
    areas = event.zone & ~(1 << event.center) & ~held_by(state, event.elders)
    found = fewest = 0
    for area in range(rules.area_count):
        if has(areas, area):
            armies = state.nations[state.holder[area]].armies[area] if has(state.occupied, area) else 0
            if not found or armies < fewest:
                found, fewest = 0, armies
            if armies == fewest:
                found |= 1 << area
    if found and event.neighbour_armies:
        ask(state, state.nation, found, 0)
    else:
        occupy(state, event, event.count, 0)


@rule
def occupy(state: State, event: Event, armies: int, neighbour: int) -> None:
    """Begin to clear the center for `armies`, and with it `neighbour`, a set of at most one area."""
    state.left = armies
    state.chosen = (1 << event.center if armies else 0) | neighbour
    state.stage = stages.DISPLACE


@rule
def ask_displace(state: State, rules: Rules, event: Event) -> None:
    """MH-59. When the areas are clear, the heir's armies go in."""
    taken = state.chosen & state.occupied & ~state.nations[event.heir].held
    if not taken:
        put(state, rules, event.heir, event.center, state.left)
        neighbour = state.chosen & ~(1 << event.center)
        if neighbour:
            put(state, rules, event.heir, lowest_bit(neighbour), event.neighbour_armies)
        state.stage = stages.NEXT_EVENT
        return
    state.place = lowest_bit(taken)
    nation = state.holder[state.place]
    forces = state.nations[nation]
    places = rules.places[state.place].areas & (forces.held | ~state.occupied) & ~state.chosen
    places = with_room(forces, rules, places, state.place)
    if places:
        ask(state, nation, places, 0)
    else:
        remove(state, rules, nation, state.place, 1)
