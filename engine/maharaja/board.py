"""Putting armies on the board and taking them off, and the stacking limits."""

from durbar.engine.compiled import Array, Int8, Record, array, copy, lowest_bit, rule
from durbar.engine.maharaja.state import (
    HILAND_OVERSTACK,
    HILAND_STACK,
    MAX_PLACES,
    NOBODY,
    NOWHERE,
    Forces,
    Rules,
    State,
)


class Sketch(Record):
    """A nation's armies as they would stand after a move."""

    armies: Array[Int8] = array(MAX_PLACES)


@rule
def has(members: int, member: int) -> bool:
    return members >> member & 1 != 0


@rule
def neighbours(rules: Rules, places: int) -> int:
    """The land areas that border any of `places`."""
    found = 0
    while places:
        found |= rules.places[lowest_bit(places)].areas
        places &= places - 1
    return found


@rule
def held_by(state: State, nations: int) -> int:
    areas = 0
    while nations:
        areas |= state.nations[lowest_bit(nations)].held
        nations &= nations - 1
    return areas


@rule
def armies_in(forces: Forces, places: int) -> int:
    places &= forces.present
    count = 0
    while places:
        count += forces.armies[lowest_bit(places)]
        places &= places - 1
    return count


@rule
def change(state: State, rules: Rules, nation: int, place: int, gain: int) -> None:
    """Add or take away armies, and keep what follows from their number up to date."""
    forces, bit = state.nations[nation], 1 << place
    count = forces.armies[place] + gain
    forces.armies[place] = count
    forces.total += gain
    forces.present = forces.present | bit if count else forces.present & ~bit
    forces.crowded = forces.crowded | bit if count > rules.places[place].stack else forces.crowded & ~bit
    if place >= rules.area_count:
        return
    if count == 0 and state.holder[place] == nation:
        forces.held &= ~bit
        state.occupied &= ~bit
        state.holder[place] = NOBODY
        nation = state.nation  # an attacker that is there takes over
    if state.holder[place] == NOBODY and state.nations[nation].armies[place]:
        state.nations[nation].held |= bit
        state.occupied |= bit
        state.holder[place] = nation


@rule
def put(state: State, rules: Rules, nation: int, place: int, count: int) -> None:
    """Bring armies into play."""
    if count == 0:
        return
    change(state, rules, nation, place, count)
    if marker_in_use(state, rules, nation):
        state.nations[nation].saved = 0
    state.log.died[nation] = 0
    state.log.absorbed &= ~(1 << nation)
    if state.log.appeared[nation] == 0:
        state.log.appeared[nation] = max(state.turn, 1)


@rule
def marker_in_use(state: State, rules: Rules, nation: int) -> bool:
    """MH-13: the nation's last counter is its growth marker, and is serving as an army."""
    forces = state.nations[nation]
    return rules.nations[nation].growth_marker and forces.total >= forces.limit


@rule
def remove(state: State, rules: Rules, nation: int, place: int, count: int) -> None:
    """Take armies out of play. A leader does not outlast the last of them (MH-41)."""
    forces = state.nations[nation]
    change(state, rules, nation, place, -count)
    if forces.leader_place == place and forces.armies[place] == 0:
        forces.leader_place = NOWHERE
    if forces.total == 0:
        state.log.died[nation] = state.turn


@rule
def move(state: State, rules: Rules, nation: int, origin: int, target: int, count: int) -> None:
    """A leader goes along with the last army (MH-40)."""
    forces = state.nations[nation]
    change(state, rules, nation, target, count)
    change(state, rules, nation, origin, -count)
    if forces.leader_place == origin and forces.armies[origin] == 0:
        forces.leader_place = target


@rule
def excess(rules: Rules, armies: Array[Int8], areas: int) -> int:
    """MH-27: the fewest armies to remove to satisfy MH-25. `areas` includes every crowded one."""
    total = overstack = 0
    while areas:
        area = lowest_bit(areas)
        areas &= areas - 1
        over = max(armies[area] - rules.places[area].stack, 0)
        total += over
        overstack = max(overstack, min(over, HILAND_OVERSTACK - HILAND_STACK) if has(rules.hiland, area) else over)
    return total - overstack


@rule
def with_room(forces: Forces, rules: Rules, places: int, origin: int) -> int:
    """Those of `places` that can take one more army, from `origin` or from NOWHERE, under MH-27."""
    found = places
    while places:
        place = lowest_bit(places)
        places &= places - 1
        if forces.armies[place] >= rules.places[place].stack:
            after = Sketch()
            copy(after.armies, forces.armies)
            after.armies[place] += 1
            if origin != NOWHERE:
                after.armies[origin] -= 1
            if excess(rules, after.armies, forces.crowded | 1 << place) > excess(rules, forces.armies, forces.crowded):
                found &= ~(1 << place)
    return found
