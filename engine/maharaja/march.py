"""Which moves a group may make (MH-15 to MH-27). Nothing here changes the state."""

from durbar.engine.compiled import copy, ints, lowest_bit, rule
from durbar.engine.maharaja.board import Sketch, excess, has
from durbar.engine.maharaja.state import EDGE, MAX_STEPS, March, Rules, State

INDIAN_STEPS, OVERRUN_RATIO = 2, 2
_DEPTHS = MAX_STEPS + 1


@rule
def leader_waits_at(state: State, place: int) -> bool:
    """Whether the moving nation's leader is there, and has yet to move."""
    return state.nations[state.nation].leader_place == place and not state.phase.leader_moved


@rule
def defenders(state: State, rules: Rules, place: int) -> int:
    """The armies that the moving nation would have to fight there."""
    if has(state.occupied & ~state.nations[state.nation].held, place):
        return state.nations[state.holder[place]].armies[place]
    return 0


@rule
def group_sizes(state: State, rules: Rules, march: March) -> int:
    """The numbers of armies that may leave the march's present place, as a set. 0 is a leader with no escort."""
    steps, colonial = march.steps, rules.nations[state.nation].colonial
    here = march.path[steps]
    arrived = least = 0
    if steps:
        if steps == (MAX_STEPS if march.led or colonial else INDIAN_STEPS) or here == EDGE:  # MH-15, MH-17
            return 0
        if has(rules.places[march.path[0]].straits, march.path[1]):  # MH-19
            return 0
        if has(rules.hiland, here) and not march.led:  # MH-16
            return 0
        arrived = march.sizes[steps - 1]
    must_stay = OVERRUN_RATIO * defenders(state, rules, here)  # MH-18
    leaves_leader = steps == 0 and not march.led and state.nations[state.nation].leader_place == here
    if has(state.phase.pinned, here) or leaves_leader:
        must_stay = 1  # MH-50, MH-40: a leader moves only in his own move, and is never left alone
    most = arrived + state.phase.unmoved[here]
    if not march.led:
        least, most = (arrived, arrived) if steps else (1, most)
    elif has(rules.seas, here) and not colonial:
        least = arrived  # MH-20: nobody is left at sea
    most = max(min(most, state.nations[state.nation].armies[here] + arrived - must_stay), 0)
    return (2 << most) - 1 & -(1 << least)


@rule
def next_places(state: State, rules: Rules, march: March) -> int:
    """Where the group may step, now that its size is chosen."""
    nation, steps = rules.nations[state.nation], march.steps
    here = march.path[steps]
    place = rules.places[here]
    found = place.areas & ~state.phase.forbidden
    if steps:
        found &= ~place.straits  # MH-19
    if has(rules.seas, here):
        if nation.colonial or steps == 0:  # MH-20, MH-22
            found |= place.seas
        if has(rules.east_edge, here) and has(nation.exit_turns, state.turn):  # MH-24
            found |= 1 << EDGE
    elif nation.colonial or has(nation.boat_turns, state.turn):
        found |= place.seas
    if march.sizes[steps] == 0:
        found &= state.nations[state.nation].present  # MH-17
    for step in range(steps):
        found &= ~(1 << march.path[step])  # MH-90
    return found


@rule
def may_stop(state: State, rules: Rules, march: March) -> bool:
    forces, steps = state.nations[state.nation], march.steps
    here = march.path[steps]
    if steps == 0 or (has(rules.seas, here) and not rules.nations[state.nation].colonial):  # MH-20
        return False
    if not march.led and forces.armies[here] + march.sizes[0] <= rules.places[here].stack:
        return True  # the usual case, in which nothing can have raised the excess
    after, areas = Sketch(), forces.crowded
    copy(after.armies, forces.armies)
    for step in range(steps):
        after.armies[march.path[step]] -= march.sizes[step]
        after.armies[march.path[step + 1]] += march.sizes[step]
        areas |= 1 << march.path[step + 1]
    return excess(rules, after.armies, areas) <= excess(rules, forces.armies, forces.crowded)  # MH-27


@rule
def can_go_on(state: State, rules: Rules, start: March, sizes: int) -> bool:
    """Whether some legal move begins with `start` and goes on with one of `sizes`: a depth-first search."""
    march, sizes_left, places_left = March(), ints(_DEPTHS), ints(_DEPTHS)
    copy(march, start)
    sizes_left[march.steps] = sizes
    while march.steps >= start.steps:
        depth = march.steps
        if places_left[depth]:
            march.path[depth + 1] = lowest_bit(places_left[depth])
            places_left[depth] &= places_left[depth] - 1
            march.steps += 1
            if may_stop(state, rules, march):
                return True
            sizes_left[depth + 1] = group_sizes(state, rules, march)
        elif sizes_left[depth]:
            march.sizes[depth] = lowest_bit(sizes_left[depth])
            sizes_left[depth] &= sizes_left[depth] - 1
            places_left[depth] = next_places(state, rules, march)
        else:
            march.steps -= 1
    return False


@rule
def can_start(state: State, rules: Rules, origin: int, led: bool, least: int) -> bool:
    """Whether a group of at least `least` armies has a legal move from `origin`."""
    march = March()
    march.led = led
    march.path[0] = origin
    return can_go_on(state, rules, march, group_sizes(state, rules, march) & -(1 << least))


@rule
def legal_sizes(state: State, rules: Rules, march: March) -> int:
    """MH-90: the sizes with which the march can be finished."""
    found, sizes = 0, group_sizes(state, rules, march)
    while sizes:
        if can_go_on(state, rules, march, sizes & -sizes):
            found |= sizes & -sizes
        sizes &= sizes - 1
    return found


@rule
def legal_steps(state: State, rules: Rules, march: March) -> int:
    """MH-90: the next places from which the march can be finished."""
    if not has(group_sizes(state, rules, march), march.sizes[march.steps]):
        return 0
    found, places, longer = 0, next_places(state, rules, march), March()
    copy(longer, march)
    longer.steps += 1
    while places:
        longer.path[longer.steps] = lowest_bit(places)
        if may_stop(state, rules, longer) or can_go_on(state, rules, longer, group_sizes(state, rules, longer)):
            found |= places & -places
        places &= places - 1
    return found
