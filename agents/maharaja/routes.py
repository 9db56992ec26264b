"""Where a group can get to, so that a policy can choose a whole move and then give it one answer at a time."""

from durbar.engine.compiled import Array, copy, ints, lowest_bit, rule
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.march import group_sizes, may_stop, next_places
from durbar.engine.maharaja.state import DONE, EDGE, EXIT, MAX_STEPS, PLACE, March, Rules, State

NEVER = -1e30  # the rating of an action that leads to no move worth rating
DETOUR = 1e-3  # so that the shorter of two routes is taken
_DEPTHS = MAX_STEPS + 1


@rule
def onward(state: State, rules: Rules, march: March, size: int) -> int:
    march.sizes[march.steps] = size
    return next_places(state, rules, march) if has(group_sizes(state, rules, march), size) else 0


@rule
def destinations(state: State, rules: Rules, start: March, size: int) -> int:
    """The places that the march can go on to with `size` armies all the way, whether or not they fit there."""
    march, places_left = March(), ints(_DEPTHS)
    copy(march, start)
    found = places_left[march.steps] = onward(state, rules, march, size)
    last = MAX_STEPS - 1 if march.led or rules.nations[state.nation].colonial else 1
    while march.steps >= start.steps:
        depth = march.steps
        if places_left[depth] and depth < last:
            march.path[depth + 1] = lowest_bit(places_left[depth])
            places_left[depth] &= places_left[depth] - 1
            march.steps += 1
            places_left[depth + 1] = onward(state, rules, march, size)
            found |= places_left[depth + 1]
        else:
            march.steps -= 1
    return found if rules.nations[state.nation].colonial else found & ~rules.seas


@rule
def fits(state: State, rules: Rules, origin: int, target: int, size: int) -> bool:
    march = March()
    march.steps = 1
    march.path[0], march.path[1], march.sizes[0] = origin, target, size
    return may_stop(state, rules, march)


@rule
def rate_steps(
    state: State, rules: Rules, actions: Array[int], count: int, by_target: Array[float], ratings: Array[float]
) -> None:
    """Rate each step by the best place that the march can still reach after it."""
    march, longer = state.march, March()
    for index in range(count):
        action = actions[index]
        if action == DONE:
            ratings[action] = by_target[march.path[march.steps]]
            continue
        copy(longer, march)
        longer.steps += 1
        longer.path[longer.steps] = place = EDGE if action == EXIT else action - PLACE
        best, targets = by_target[place], destinations(state, rules, longer, march.sizes[march.steps])
        detour = DETOUR if has(state.nations[state.nation].held, place) else 2 * DETOUR  # our own area is a way back
        while targets:
            best = max(best, by_target[lowest_bit(targets)] - detour)
            targets &= targets - 1
        ratings[action] = best


@rule
def best_action(actions: Array[int], count: int, ratings: Array[float]) -> int:
    best = actions[0]
    for index in range(1, count):
        if ratings[actions[index]] > ratings[best]:
            best = actions[index]
    return best
