"""The position as sparse numbers near 0 to 1. Seats are counted from the observer's, who is 0.

"The mover" is the nation whose turn it is, and "the asked" the one that must answer the pending question.
"""

from durbar.engine.compiled import Array, Float32, Record, array, bit_count, entry, lowest_bit, rule
from durbar.engine.maharaja import stages
from durbar.engine.maharaja.board import has
from durbar.engine.maharaja.state import (
    ARMY_COST,
    EDGE,
    MAX_NATIONS,
    MAX_STEPS,
    MAX_TURNS,
    NOBODY,
    NOWHERE,
    SEATS,
    Card,
    Rules,
    State,
)

PER_ARMY, PER_POINT = 1 / 4, 1 / 6  # a card's values are in halves


class NationObservation(Record):
    mover: Float32
    asked: Float32
    other: Float32  # the defender, or the other nation in the question
    to_play: Float32  # in this turn; only if it has armies
    armies: Float32
    areas: Float32
    saved: Float32
    subject: Float32


class PlaceObservation(Record):
    armies: Array[Float32] = array(MAX_NATIONS)  # by nation, in the order of play
    holder: Array[Float32] = array(SEATS)  # its armies, by seat
    movers: Float32  # the mover's armies
    unmoved: Float32
    leader: Float32
    factory: Float32
    armed: Float32
    worth_to_asked: Float32  # on its next card, for the places that it holds or may name
    worth_to_holder: Float32
    legal: Float32
    focus: Float32  # the battle, or the place that the march has reached
    path: Float32  # the armies that the march took from here, plus one
    way_back: Float32  # attackers who entered the battle from here; in movement, attackers who came from here


class Observation(Record):
    observer: Array[Float32] = array(SEATS)  # Yellow, Blue, Green or Purple
    deciding: Array[Float32] = array(SEATS)
    lead: Array[Float32] = array(SEATS)  # over the observer; for the observer, the score itself
    stage: Array[Float32] = array(len(stages.NAMES))
    turn: Array[Float32] = array(MAX_TURNS)
    turns_left: Float32
    turns_to_score: Float32  # until the next card of the asked
    second_phase_follows: Float32
    left: Float32  # armies to place, or areas to pick
    steps: Array[Float32] = array(MAX_STEPS + 1)
    group: Float32  # the size of the march
    led: Float32
    first_round: Float32
    assault: Float32
    hits: Float32
    nations: Array[NationObservation] = array(MAX_NATIONS)
    places: Array[PlaceObservation] = array(EDGE)  # last, so that those the map lacks can be cut off


@rule
def next_scoring_turn(state: State, rules: Rules, nation: int) -> int:
    """0 if there is none."""
    for turn in range(state.turn, rules.last_turn + 1):
        if rules.nations[nation].cards[turn]:
            return turn
    return 0


@rule
def next_card(state: State, rules: Rules, nation: int) -> Card:
    return rules.cards[rules.nations[nation].cards[next_scoring_turn(state, rules, nation)]]


@entry
def observe(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    seen.observer[observer] = seen.stage[state.stage] = seen.turn[state.turn - 1] = 1
    seen.turns_left = (rules.last_turn - state.turn) / MAX_TURNS
    for place in range(SEATS):
        seen.lead[place] = (state.scores[(observer + place) % SEATS] - state.scores[observer] * (place > 0)) / 100
    for nation in range(rules.nation_count):
        if state.nations[nation].present | state.nations[nation].factories:
            observe_nation(state, rules, nation, (rules.nations[nation].seat - observer) % SEATS, seen)
    if state.stage == stages.OVER:
        return
    seen.nations[state.nation].mover = 1
    seen.second_phase_follows = state.phases_left
    if state.stage < stages.ATTACKER_ROLL:
        observe_question(state, rules, observer, seen)
    if state.stage <= stages.STEP:
        observe_movement(state, rules, seen)
    elif stages.SUBMIT <= state.stage <= stages.PRESS_ON or state.stage >= stages.ATTACKER_ROLL:
        observe_battle(state, seen)
    elif state.stage in (stages.SHIFT, stages.DEFY, stages.DISPLACE):
        seen.places[state.place].focus = 1
    elif stages.ANNEX <= state.stage <= stages.ALLOW_VACATING:
        seen.nations[state.other].other = 1


@rule
def observe_nation(state: State, rules: Rules, nation: int, seat: int, seen: Observation) -> None:
    forces, summary, card = state.nations[nation], seen.nations[nation], next_card(state, rules, nation)
    summary.to_play = has(state.waiting, nation)
    summary.armies = forces.total / 12
    summary.areas = bit_count(forces.held) / 8
    summary.saved = forces.saved / ARMY_COST
    summary.subject = forces.overlord != NOBODY
    places = forces.present | forces.factories
    while places:
        place = lowest_bit(places)
        places &= places - 1
        here, armies = seen.places[place], forces.armies[place] * PER_ARMY
        here.armies[nation] = armies
        here.factory += has(forces.factories, place)
        if nation == state.nation:
            here.movers = armies
        if has(forces.held, place):
            here.holder[seat] = armies
            here.worth_to_holder = card.values[place] * PER_POINT
    if forces.leader_place != NOWHERE:
        seen.places[forces.leader_place].leader = 1
    if forces.armed_area != NOWHERE:
        seen.places[forces.armed_area].armed = 1


@rule
def observe_question(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    seen.deciding[(rules.nations[state.asked].seat - observer) % SEATS] = seen.nations[state.asked].asked = 1
    seen.turns_to_score = max(next_scoring_turn(state, rules, state.asked) - state.turn, 0) / 3
    seen.left = state.left * PER_ARMY
    card, places = next_card(state, rules, state.asked), state.places | state.nations[state.asked].present
    while places:
        place = lowest_bit(places)
        places &= places - 1
        seen.places[place].legal = has(state.places, place)
        if place < rules.area_count:
            seen.places[place].worth_to_asked = card.values[place] * PER_POINT


@rule
def observe_movement(state: State, rules: Rules, seen: Observation) -> None:
    march = state.march
    for place in range(rules.place_count):
        seen.places[place].unmoved = state.phase.unmoved[place] * PER_ARMY
    for index in range(state.phase.attacker_count):
        seen.places[state.phase.attackers[index].entry].way_back += PER_ARMY
    if state.stage != stages.ORIGIN:
        seen.steps[march.steps] = seen.places[march.path[march.steps]].focus = 1
        seen.led = march.led
        seen.group = march.sizes[march.steps if state.stage == stages.STEP else max(march.steps - 1, 0)] * PER_ARMY
        for step in range(march.steps):
            seen.places[march.path[step]].path = (march.sizes[step] + 1) * PER_ARMY


@rule
def observe_battle(state: State, seen: Observation) -> None:
    seen.places[state.place].focus = seen.nations[state.other].other = 1
    seen.first_round = state.first_round
    seen.assault = state.assault
    seen.hits = state.hits * PER_ARMY
    for index in range(state.phase.attacker_count):
        army = state.phase.attackers[index]
        if army.area == state.place and army.entry != NOWHERE:
            seen.places[army.entry].way_back += PER_ARMY
