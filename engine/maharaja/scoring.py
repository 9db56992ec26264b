"""Victory points (MH-77 to MH-84), in halves."""

from durbar.engine.compiled import Array, bit_count, copy, entry, lowest_bit, rule
from durbar.engine.maharaja.board import has, held_by
from durbar.engine.maharaja.state import FROM_AREAS, FROM_FACTORIES, FROM_SUBJECTS, MAX_SEAS, SEATS, Card, Rules, State
from durbar.engine.maharaja.submission import subjects_of


@rule
def award(state: State, rules: Rules, nation: int, source: int, points: int) -> None:
    seat = rules.nations[nation].seat
    state.scores[seat] += points
    state.log.sources[seat][source] += points
    state.log.points[state.turn - 1][nation] += points


@rule
def worth(card: Card, areas: int) -> int:
    points = 0
    while areas:
        points += card.values[lowest_bit(areas)]
        areas &= areas - 1
    return points


@rule
def seas_reached(rules: Rules, factories: int) -> int:
    """MH-55: the most seas that the factories can count for, at one each."""
    sets, most = 1, 0  # bit `s` says that the set of seas `s` can be counted
    while factories:
        coasts, earlier = rules.places[lowest_bit(factories)].seas >> rules.first_sea, sets
        factories &= factories - 1
        while earlier:
            for sea in range(MAX_SEAS):
                if has(coasts, sea):
                    seas = lowest_bit(earlier) | 1 << sea
                    sets |= 1 << seas
                    most = max(most, bit_count(seas))
            earlier &= earlier - 1
    return most


@rule
def factory_points(rules: Rules, card: Card, factories: int) -> int:
    return worth(card, factories) + card.per_sea * seas_reached(rules, factories)


@rule
def score_turn(state: State, rules: Rules) -> None:
    for nation in range(rules.nation_count):
        forces, number = state.nations[nation], rules.nations[nation].cards[state.turn]
        if number == 0:
            continue
        card = rules.cards[number]
        if rules.nations[nation].colonial:
            award(state, rules, nation, FROM_FACTORIES, factory_points(rules, card, forces.factories))
        elif forces.total:
            award(state, rules, nation, FROM_AREAS, worth(card, forces.held))
            award(state, rules, nation, FROM_SUBJECTS, worth(card, held_by(state, subjects_of(state, nation))))  # MH-51
    copy(state.log.holders[state.turn - 1], state.holder)


@entry
def standings(state: State, rules: Rules, scores: Array[float], ranks: Array[int]) -> None:
    """MH-79."""
    for seat in range(SEATS):
        scores[seat] = state.scores[seat] / 2
        ranks[seat] = 1
        for rival in range(SEATS):
            ranks[seat] += state.scores[rival] > state.scores[seat]
