"""The heuristic's weights, and the tables of expected points that follow from them and from the variant's rules.

A player's *prospects* are the lots that they can still hope to win in this epoch, counted in halves.
"""

import math
from collections.abc import Sequence

from durbar.engine.compiled import Array, Float32, Float64, Int8, Record, array, highest_bit
from durbar.engine.ra.state import EPOCHS, MAX_RA_LIMIT, MAX_SUN, Rules

PROSPECTS = 9
MAX_LEAD = 8  # a greater lead in pharaohs is as good as this one


class Weights(Record):
    """Described in weights.toml."""

    lots_per_ra: Float64
    god_option: Float64
    civilization_rate: Float64
    monument_rate: Float64
    flood_rate: Float64
    flood_option: Float64
    nile_later: Float64
    pharaoh: Float64
    pharaoh_later: Float64
    pharaoh_spread: Float64
    sun_later: Float64
    sun_total: Float64
    price_low: Float64
    price_high: Float64
    price_decay: Float64
    price_last_sun: Float64
    price_few_rivals: Float64
    price_per_epoch: Float64
    spite: Float64
    drain: Float64
    worst_buy: Float64
    patience: Float64
    patience_top_sun: Float64
    patience_alone: Float64
    patience_per_tile: Float64
    next_tile: Float64
    spend_god: Float64
    judge_tiles: Float64
    judge_suns: Float64
    judge_price: Float64
    judge_spread: Float64


class Outlook(Record):
    """Expected points from each holding, for one epoch and one level of prospects."""

    god: Float32
    nile_with_flood: Float32
    nile_without_flood: Float32
    first_flood: Float32
    civilization_kinds: Array[Float32] = array(6)
    monument_kinds: Array[Float32] = array(9)
    monument_copies: Array[Float32] = array(6)


class Knowledge(Record):
    weights: Weights
    pip_worth: Float64
    prospects: Array[Array[Int8]] = array(MAX_SUN + 1, MAX_RA_LIMIT + 1)  # by face-up suns and Ra tiles left
    outlooks: Array[Array[Outlook]] = array(EPOCHS, PROSPECTS)
    # By epoch, Ra tiles left, and MAX_LEAD plus the lead over the best, or the worst, rival.
    most_pharaohs: Array[Array[Array[Float32]]] = array(EPOCHS, MAX_RA_LIMIT + 1, 2 * MAX_LEAD + 1)
    fewest_pharaohs: Array[Array[Array[Float32]]] = array(EPOCHS, MAX_RA_LIMIT + 1, 2 * MAX_LEAD + 1)
    # The chance that a sun kept now will still buy something, by face-up suns and Ra tiles left.
    time_for_sun: Array[Array[Float32]] = array(MAX_SUN + 1, MAX_RA_LIMIT + 1)


def study(rules: Rules, weights: Weights) -> Knowledge:
    suns, ra_tiles, leads = range(MAX_SUN + 1), range(rules.ra_limit + 1), range(-MAX_LEAD, MAX_LEAD + 1)
    knowledge = Knowledge(
        weights=weights,
        pip_worth=weights.sun_later * 13 / highest_bit(rules.sun_sets[0]),  # the weight is for suns that go up to 13
        prospects=[
            [round(min(2 * held, 2 * left * abs(weights.lots_per_ra), PROSPECTS - 1)) for left in ra_tiles]
            for held in suns
        ],
        outlooks=[
            [_outlook(rules, weights, epoch, level / 2) for level in range(PROSPECTS)] for epoch in range(1, EPOCHS + 1)
        ],
        time_for_sun=[
            [_ever(weights.price_decay, max(left - 0.7, 0) / max(held, 1)) for left in ra_tiles] for held in suns
        ],
    )
    for epoch in range(1, EPOCHS + 1):
        for left in ra_tiles:
            time = left / rules.ra_limit
            most = [_stays_ahead(weights, lead + 0.5, time, EPOCHS - epoch) for lead in leads]
            fewest = [_stays_ahead(weights, 0.5 - lead, time, EPOCHS - epoch) for lead in leads]
            knowledge.most_pharaohs[epoch - 1][left] = [rules.scoring.most_pharaohs * x for x in most]  # type: ignore[assignment]
            knowledge.fewest_pharaohs[epoch - 1][left] = [rules.scoring.fewest_pharaohs * x for x in fewest]  # type: ignore[assignment]
    return knowledge


def _outlook(rules: Rules, weights: Weights, epoch: int, lots: float) -> Outlook:
    scoring, later = rules.scoring, EPOCHS - epoch
    lots_in_game = lots + later * rules.sun_sets[0].bit_count()
    civilization, monument = _ever(weights.civilization_rate, lots), _ever(weights.monument_rate, lots_in_game)
    nile_later = scoring.nile * weights.nile_later * later
    return Outlook(
        god=scoring.god + weights.god_option * min(lots, 2),
        nile_with_flood=scoring.nile + nile_later,
        nile_without_flood=scoring.nile * _ever(weights.flood_rate, lots) + nile_later,
        first_flood=weights.flood_option * lots,
        civilization_kinds=_expected(list(scoring.civilization_kinds), civilization),
        monument_kinds=_expected(list(scoring.monument_kinds), monument),
        # There are five copies of a kind, so any one of them turns up about a fifth as often as the kind.
        monument_copies=_expected(list(scoring.monument_copies), _ever(weights.monument_rate / 5, lots_in_game)),
    )


def _ever(rate: float, tries: float) -> float:
    return 1 - math.exp(-abs(rate) * tries)


def _expected(points: Sequence[int], chance: float) -> list[float]:
    """A scoring table's mean, by the number held now, if each missing item will come with `chance`."""
    return [
        sum(
            math.comb(missing, more) * chance**more * (1 - chance) ** (missing - more) * points[held + more]
            for more in range(missing + 1)
        )
        for held, missing in enumerate(reversed(range(len(points))))
    ]


def _stays_ahead(weights: Weights, lead: float, time: float, later: int) -> float:
    """How many scorings a lead in pharaohs can be expected to last, weighted."""

    def chance(epochs: float) -> float:
        return (1 + math.tanh(lead / (0.1 + abs(weights.pharaoh_spread) * math.sqrt(epochs)))) / 2

    return weights.pharaoh * chance(time) + weights.pharaoh_later * sum(chance(time + n + 1) for n in range(later))
