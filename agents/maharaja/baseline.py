"""The one-move-greedy player: it makes the whole move that adds most to what its colour's next cards pay.

It counts an area as taken once its armies outnumber the defenders, and stops when no move gains anything. It takes the
best areas in a break-up, never retreats, and answers other questions at random.
"""

from durbar.agents.maharaja.routes import NEVER, best_action, destinations, fits, rate_steps
from durbar.engine.compiled import Array, entry, floats, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.march import defenders, group_sizes, leader_waits_at
from durbar.engine.maharaja.observation import next_card
from durbar.engine.maharaja.state import DONE, EDGE, MAX_PLACES, PLACE, YES, March, Rules, State
from durbar.engine.randomness import Random, below

ACTIONS = PLACE + MAX_PLACES
THRIFT = 0.01  # of two moves that gain the same, the smaller is made


@entry
def baseline(state: State, rules: Rules, knowledge: int, actions: Array[int], count: int, random: Random) -> int:
    stage, ratings, by_target = state.stage, floats(ACTIONS), floats(MAX_PLACES)
    if stage == stages.LEAD:
        return YES
    if stage in (stages.DEFENDER_RETREAT, stages.ATTACKER_RETREAT):
        return DONE
    for index in range(count):
        ratings[actions[index]] = NEVER
    if stage in (stages.ANNEX, stages.PICK, stages.BREAK_TIE):
        for index in range(actions[0] == DONE, count):
            ratings[actions[index]] = next_card(state, rules, state.nation).values[actions[index] - PLACE]
    elif stage == stages.SIZE and state.march.steps:
        ratings[state.march.sizes[state.march.steps - 1]] = 0.0
    elif stage <= stages.STEP:
        for place in range(MAX_PLACES):
            by_target[place] = NEVER
        origins = state.places if stage == stages.ORIGIN else 1 << state.march.path[0]
        while origins:
            rate_moves(state, rules, lowest_bit(origins), by_target, ratings)
            origins &= origins - 1
        if stage == stages.STEP:
            rate_steps(state, rules, actions, count, by_target, ratings)
        elif stage == stages.ORIGIN:
            ratings[DONE] = 0.0
    else:
        return actions[below(random, count)]
    return best_action(actions, count, ratings)


@rule
def pay(state: State, rules: Rules, place: int, armies: int) -> int:
    """What the mover's colour gains by having `armies` there, in halves."""
    if place == EDGE:
        return armies * rules.nations[state.nation].exit_points
    if place >= rules.area_count or armies <= defenders(state, rules, place):
        return 0
    points, holder = next_card(state, rules, state.nation).values[place], state.holder[place]
    if rules.nations[state.nation].colonial and not has(rules.coast & ~state.factories, place):
        points = 0
    if defenders(state, rules, place) and rules.nations[holder].seat == rules.nations[state.nation].seat:
        points -= next_card(state, rules, holder).values[place]
    return points


@rule
def rate_moves(state: State, rules: Rules, origin: int, by_target: Array[float], ratings: Array[float]) -> None:
    march, armies = March(), state.nations[state.nation].armies
    march.path[0], march.led = origin, leader_waits_at(state, origin)
    sizes, reach = group_sizes(state, rules, march) & ~1, destinations(state, rules, march, 1)
    if state.stage == stages.STEP:
        sizes &= 1 << state.march.sizes[0]
    while sizes:
        size, targets = lowest_bit(sizes), reach
        sizes &= sizes - 1
        loss = pay(state, rules, origin, armies[origin]) - pay(state, rules, origin, armies[origin] - size)
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            if fits(state, rules, origin, target, size):
                gain = pay(state, rules, target, armies[target] + size) - pay(state, rules, target, armies[target])
                rating, action = gain - loss - THRIFT * size, PLACE + origin if state.stage == stages.ORIGIN else size
                ratings[action], by_target[target] = max(ratings[action], rating), max(by_target[target], rating)
