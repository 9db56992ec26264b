"""The heuristic: it rates every legal action in points, and takes the best. Search's priors come from the ratings."""

import math

from durbar.agents.maharaja.appraisal import (
    Site,
    Stance,
    Survey,
    area_worth,
    face,
    holding,
    inspect,
    odds_at,
    outlook_of,
    survey,
    take_stance,
    worth,
)
from durbar.agents.maharaja.campaign import rate_movement
from durbar.agents.maharaja.knowledge import Knowledge
from durbar.agents.maharaja.routes import NEVER, best_action
from durbar.engine.compiled import Array, entry, floats, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.state import DONE, MAX_PLACES, PLACE, YES, Rules, State
from durbar.engine.randomness import Random

ACTIONS = PLACE + MAX_PLACES
CLEARLY = 100.0  # a rating that leaves search no second choice
CANDIDATES = 3  # the most actions that search tries in one position


@entry
def heuristic(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, random: Random) -> int:
    ratings = floats(ACTIONS)
    rate(state, rules, knowledge, actions, count, Stance(), ratings)
    return best_action(actions, count, ratings)


@entry
def priors(
    state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, weights: Array[float]
) -> None:
    """Search chooses among the few actions that the heuristic rates nearly best."""
    ratings, margin = floats(ACTIONS), max(knowledge.weights.search_margin, 1e-9)
    rate(state, rules, knowledge, actions, count, Stance(), ratings)
    favourite = best_action(actions, count, ratings)
    best = ratings[favourite]
    for index in range(count):
        action, better = actions[index], 0
        for other in range(count):
            rating = ratings[actions[other]]
            better += rating > ratings[action] or (rating == ratings[action] and other < index)
        tried = better < CANDIDATES and best - ratings[action] < margin
        if state.stage == stages.ORIGIN and favourite != DONE and action != DONE:
            tried = False  # the other groups can still move afterwards
        weights[index] = math.exp((ratings[action] - best) / margin) if tried or action == favourite else 0.0


@rule
def rate(
    state: State,
    rules: Rules,
    knowledge: Knowledge,
    actions: Array[int],
    count: int,
    stance: Stance,
    ratings: Array[float],
) -> None:
    """Fill in the stance of the nation that is asked, and `ratings`, by action."""
    board = Survey()
    survey(state, rules, board)
    take_stance(state, rules, knowledge, board, state.asked, stance)
    for index in range(count):
        ratings[actions[index]] = NEVER
    if state.stage == stages.BATTLE:
        ratings[actions[0]] = CLEARLY
    elif state.stage <= stages.STEP:
        rate_movement(state, rules, knowledge, stance, actions, count, ratings)
    elif state.stage in (stages.DEFENDER_RETREAT, stages.ATTACKER_RETREAT):
        rate_retreats(state, rules, knowledge, stance, ratings)
    else:
        ratings[DONE] = 0.0
        for index in range(count):
            if actions[index] == YES:
                ratings[YES] = rate_yes(state, rules, knowledge, stance)
            elif actions[index] != DONE:
                ratings[actions[index]] = rate_place(state, rules, knowledge, stance, actions[index] - PLACE)


@rule
def gain_from(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, place: int, armies: int) -> float:
    """Of having `armies` more in a place that is not contested."""
    site, there = Site(), state.nations[stance.nation].armies[place]
    inspect(state, rules, knowledge, stance, place, site)
    return holding(knowledge, stance, site, there + armies) - holding(knowledge, stance, site, there)


@rule
def inspect_battle(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, site: Site) -> None:
    inspect(state, rules, knowledge, stance, state.place, site)
    enemy = state.other if stance.nation == state.nation else state.nation
    face(state, rules, knowledge, stance.nation, enemy, state.place, site)


@rule
def rate_retreats(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, ratings: Array[float]) -> None:
    """Standing, against the better of sending one army away and giving the battle up."""
    ratings[DONE] = 0.0
    if state.place >= rules.area_count:
        return
    site, forces, weights = Site(), state.nations[stance.nation], knowledge.weights
    inspect_battle(state, rules, knowledge, stance, site)
    armies, led, places = forces.armies[state.place], forces.leader_place == state.place, state.places
    standing = worth(knowledge, stance, site, armies, led) + (weights.press if site.attacking else weights.stand)
    while places:
        place = lowest_bit(places)
        places &= places - 1
        one = worth(knowledge, stance, site, armies - 1, led) + gain_from(state, rules, knowledge, stance, place, 1)
        ratings[PLACE + place] = max(one, gain_from(state, rules, knowledge, stance, place, armies)) - standing


@rule
def rate_place(state: State, rules: Rules, knowledge: Knowledge, stance: Stance, place: int) -> float:
    stage, nation = state.stage, stance.nation
    if stage in (stages.UNSTACK, stages.TRIM, stages.OVERPOPULATION):
        return gain_from(state, rules, knowledge, stance, place, -1)
    if stage in (stages.PLACE_LEADER, stages.LEADER_RETREAT):
        return float(state.nations[nation].armies[place])
    if stage == stages.SHIFT:
        return CLEARLY
    if stage in (stages.ANNEX, stages.PICK):
        armies = state.nations[state.holder[place]].armies[place]
        gain = gain_from(state, rules, knowledge, stance, place, armies)
        return CLEARLY + gain + armies * outlook_of(state, knowledge, nation).army
    if stage == stages.ARMS:
        own_colour = rules.nations[state.holder[place]].seat == rules.nations[nation].seat
        return CLEARLY + area_worth(state, rules, knowledge, state.holder[place], place) if own_colour else -CLEARLY
    gain = gain_from(state, rules, knowledge, stance, place, 1)
    if stage in (stages.BREAK_TIE, stages.DEFY) and state.occupied >> place & 1:
        site = Site()
        face(state, rules, knowledge, nation, state.holder[place], place, site)
        return gain + site.enemy_area
    return gain


@rule
def rate_yes(state: State, rules: Rules, knowledge: Knowledge, stance: Stance) -> float:
    """Against 0 for no."""
    stage, nation = state.stage, stance.nation
    other = state.nation if stage == stages.SUBMIT else state.other
    own_colour = rules.nations[other].seat == rules.nations[nation].seat
    if stage == stages.MERGE:
        areas, gain = state.nations[other].held, 0.0
        while areas:
            gain += area_worth(state, rules, knowledge, nation, lowest_bit(areas))
            gain -= area_worth(state, rules, knowledge, other, lowest_bit(areas))
            areas &= areas - 1
        return gain
    if stage in (stages.ASSAULT, stages.PRESS_ON):
        return -CLEARLY if own_colour else (state.nations[nation].armies[state.place] - 1.5) / 2
    if own_colour and stage != stages.SEA_BATTLE:
        return CLEARLY  # submit to it, or allow it what it asks
    if stage == stages.SUBMIT:
        site, forces = Site(), state.nations[nation]
        inspect_battle(state, rules, knowledge, stance, site)
        odds = odds_at(knowledge, site, forces.armies[state.place], forces.leader_place == state.place)
        return 1 - odds.held - knowledge.weights.submit
    return -CLEARLY
