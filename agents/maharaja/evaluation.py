"""Who is likely to win: each seat's score, plus what its nations can expect from the board and from their arrivals."""

import math

from durbar.agents.maharaja.appraisal import (
    Site,
    Stance,
    Survey,
    area_worth,
    exposure,
    face,
    inspect,
    odds_at,
    outlook_of,
    survey,
    take_stance,
)
from durbar.agents.maharaja.knowledge import Knowledge
from durbar.engine.compiled import Array, entry, lowest_bit, rule
from durbar.engine.maharaja.battles import unresolved
from durbar.engine.maharaja.board import has, held_by
from durbar.engine.maharaja.nations import ARMIES_PER_AREA
from durbar.engine.maharaja.scoring import factory_points
from durbar.engine.maharaja.state import ARMY_COST, SEATS, Rules, State
from durbar.engine.maharaja.submission import subjects_of


@entry
def evaluate(state: State, rules: Rules, knowledge: Knowledge, values: Array[float]) -> None:
    expected_scores(state, rules, knowledge, values)
    weights, best, total = knowledge.weights, values[0], 0.0
    doubt = max(weights.doubt + weights.doubt_per_turn * math.sqrt(rules.last_turn - state.turn), 0.1)
    for seat in range(SEATS):
        best = max(best, values[seat])
    for seat in range(SEATS):
        values[seat] = math.exp((values[seat] - best) / doubt)
        total += values[seat]
    for seat in range(SEATS):
        values[seat] /= total


@rule
def expected_scores(state: State, rules: Rules, knowledge: Knowledge, scores: Array[float]) -> None:
    board, stance = Survey(), Stance()
    survey(state, rules, board)
    for seat in range(SEATS):
        scores[seat] = state.scores[seat] / 2
    for nation in range(rules.nation_count):
        seat, due = rules.nations[nation].seat, state.turn + (not has(state.waiting, nation))
        if due <= rules.last_turn:
            scores[seat] += knowledge.weights.value_arrivals * knowledge.to_come[due][nation]
        if rules.nations[nation].colonial:
            scores[seat] += factories_worth(state, rules, nation)
        elif state.nations[nation].total:
            take_stance(state, rules, knowledge, board, nation, stance)
            scores[seat] += nation_worth(state, rules, knowledge, stance)


@rule
def factories_worth(state: State, rules: Rules, nation: int) -> float:
    points, factories = 0, state.nations[nation].factories
    for turn in range(state.turn, rules.last_turn + 1 if factories else 0):
        points += factory_points(rules, rules.cards[rules.nations[nation].cards[turn]], factories)
    return points / 2


@rule
def nation_worth(state: State, rules: Rules, knowledge: Knowledge, stance: Stance) -> float:
    """Battles that are yet to be fought count at their odds."""
    weights, nation, site = knowledge.weights, stance.nation, Site()
    forces, battles = state.nations[nation], unresolved(state, rules)
    points, armies, support = 0.0, float(forces.total), 0.0
    stance.room = 0.0
    areas = forces.present & rules.land
    while areas:
        area = lowest_bit(areas)
        areas &= areas - 1
        inspect(state, rules, knowledge, stance, area, site)
        chance, there = 1.0, forces.armies[area]
        if has(battles, area):
            face(
                state,
                rules,
                knowledge,
                nation,
                state.holder[area] if nation == state.nation else state.nation,
                area,
                site,
            )
            odds = odds_at(knowledge, site, there, forces.leader_place == area)
            chance = odds.won if site.attacking else odds.held
            armies -= odds.attackers_lost if site.attacking else odds.defenders_lost
        kept = weights.value_now * site.now + weights.value_later * site.later + weights.value_pull * there * site.pull
        points += chance * (kept - weights.value_exposed * (site.now + site.later) * exposure(knowledge, site, there))
        support += chance * ARMIES_PER_AREA
    areas = held_by(state, subjects_of(state, nation))
    while areas:
        points += weights.subject * area_worth(state, rules, knowledge, nation, lowest_bit(areas))
        areas &= areas - 1
    if not forces.present & ~rules.land:
        armies = min(armies, support + 1)  # MH-28
    strength = weights.value_armies * armies + weights.value_saved * forces.saved / ARMY_COST
    return points + strength * outlook_of(state, knowledge, nation).army
