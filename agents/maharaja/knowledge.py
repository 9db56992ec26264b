"""The heuristic's weights, and the tables worked out from them and the scenario. Amounts are in victory points."""

from functools import cache
from math import comb
from typing import Any

import numpy as np

from durbar.engine.compiled import Array, Float32, Float64, Int64, Record, array, dtype_of
from durbar.engine.maharaja.board import has, neighbours
from durbar.engine.maharaja.state import (
    ARMY_COST,
    DISSOLUTION,
    HEARTLAND,
    MAX_AREAS,
    MAX_ARMIES,
    MAX_NATIONS,
    MAX_TURNS,
    NOWHERE,
    PARTITION,
    SUCCESSION,
    ZONE,
    Event,
    Rules,
)

FACES, SIZES = 4, MAX_ARMIES + 1
BEST_AREAS = 6  # an army is valued by this many of its nation's best areas
HEIR_ARMIES = 4  # what a kingdom of a break-up can expect to start with


class Weights(Record):
    """Described in weights.toml."""

    patience: Float64
    swept: Float64
    army: Float64
    army_floor: Float64
    growth: Float64
    pull: Float64
    pull_range: Float64
    exit_pull: Float64
    calm: Float64
    adjacent_threat: Float64
    near_threat: Float64
    invasion_threat: Float64
    guard: Float64
    hiland: Float64
    risk_now: Float64
    risk_to_armies: Float64
    spite: Float64
    spite_armies: Float64
    spare_army: Float64
    room: Float64
    joint: Float64
    backfill: Float64
    second_wave: Float64
    landing: Float64
    leader: Float64
    escort: Float64
    subject: Float64
    restless: Float64
    stand: Float64
    press: Float64
    submit: Float64
    search_margin: Float64
    value_now: Float64
    value_later: Float64
    value_exposed: Float64
    value_armies: Float64
    value_saved: Float64
    value_pull: Float64
    value_arrivals: Float64
    doubt: Float64
    doubt_per_turn: Float64


class Odds(Record):
    """A fight to the end."""

    won: Float32  # the attacker has armies left
    held: Float32  # the defender has
    attackers_lost: Float32
    defenders_lost: Float32


class Prospect(Record):
    """One nation's interest in one area on one turn."""

    now: Float32  # on this turn's card
    later: Float32  # on later cards, its heirs' too, and for growth
    pull: Float32  # for each army there, from the valuable areas nearby
    invasion: Float32  # the threat from armies about to arrive


class Outlook(Record):
    army: Float32
    areas: Array[Prospect] = array(MAX_AREAS)


class Knowledge(Record):
    weights: Weights
    near: Array[Int64] = array(MAX_AREAS)  # the areas one move away, but not adjacent
    frailty: Array[Array[Float32]] = array(2, SIZES)  # of a garrison, in plain and hiland
    escorts: Array[Float32] = array(SIZES)  # what a led group counts as, when gains are shared among armies
    to_come: Array[Array[Float32]] = array(MAX_TURNS + 1, MAX_NATIONS)  # the worth of armies due on that turn or later
    odds: Array[Array[Array[Array[Odds]]]] = array(FACES, FACES, SIZES, SIZES)  # by each side's faces less 1, and size
    outlooks: Array[Array[Outlook]] = array(MAX_TURNS + 1, MAX_NATIONS)


@cache
def battle_odds() -> np.ndarray:
    """`Knowledge.odds`, with the fields of `Odds` as a last axis."""
    chance, losses = np.arange(1, FACES + 1)[:, None] / 6, np.arange(SIZES)
    hits = [
        np.array([comb(dice, k) for k in losses]) * chance**losses * (1 - chance) ** np.maximum(dice - losses, 0)
        for dice in range(SIZES)
    ]
    ends = np.zeros((FACES, FACES, SIZES, SIZES, 4))  # won, held, attackers left, defenders left
    ends[:, :, 1:, 0, 0] = ends[:, :, 0, 1:, 1] = 1
    ends[:, :, :, 0, 2] = ends[:, :, 0, :, 3] = losses
    for attackers in range(1, SIZES):
        for defenders in range(1, SIZES):
            scored, suffered = hits[attackers][:, : attackers + 1], hits[defenders][:, : defenders + 1]
            rows, columns = np.maximum(attackers - losses[: defenders + 1], 0), defenders - losses[: attackers + 1]
            after = ends[:, :, rows[:, None], np.maximum(columns, 0)]
            blank = np.outer(scored[:, 0], suffered[:, 0])[..., None]
            ends[:, :, attackers, defenders] = np.einsum("ak,dl,adlkf->adf", scored, suffered, after) / (1 - blank)
    ends[..., 2], ends[..., 3] = losses[:, None] - ends[..., 2], losses - ends[..., 3]
    return ends


def _flags(rules: Rules, areas: int) -> np.ndarray:
    return (areas >> np.arange(rules.area_count) & 1).astype(float)


def _distances(rules: Rules, origin: int) -> np.ndarray:
    """Steps to each land area."""
    distances, reached = np.zeros(rules.area_count), 1 << origin
    for _ in range(MAX_AREAS):
        if not rules.land & ~reached:
            break
        distances += _flags(rules, ~reached)
        reached |= neighbours(rules, reached)
    return distances


def _invasions(rules: Rules) -> np.ndarray:
    """By turn, nation and area: the armies that arrive between that nation's turn and its next, less with distance."""
    arriving = np.zeros((MAX_TURNS + 2, rules.nation_count, rules.area_count))
    for nation in range(rules.nation_count):
        for turn in range(1, rules.last_turn + 1):
            arrival = rules.nations[nation].arrivals[turn]
            if arrival.armies and arrival.place != NOWHERE:
                fading = 0.6 if arrival.major else 0.35
                arriving[turn, nation] = arrival.armies * fading ** (_distances(rules, arrival.place) - 1)
    so_far = arriving.cumsum(axis=1)
    return (so_far[:, -1:] - so_far)[:-1] + (so_far - arriving)[1:]


def _share(rules: Rules, event: Event) -> int:
    """The areas in which an heir is sure to get its parent's armies."""
    if event.kind == HEARTLAND:
        return rules.places[event.center].areas | 1 << event.center
    return rules.land if event.kind == SUCCESSION else event.zone if event.kind == ZONE else 0


def _bequeath(rules: Rules, turn: int, worth: np.ndarray, spite: float) -> None:
    """Value the areas of each nation that ends as `turn` starts by what they give to its heirs."""
    events = [rules.events[number] for number in range(rules.event_count) if rules.events[number].turn == turn]
    for event in reversed(events):
        if event.kind == DISSOLUTION:
            worth[event.parent] = 0
        own = rules.nations[event.heir].seat == rules.nations[event.parent].seat
        share = _flags(rules, _share(rules, event)) > 0
        worth[event.parent, share] = worth[event.heir, share] * (1 if own else -spite)


def _armies_due(rules: Rules) -> np.ndarray:
    due = np.zeros((MAX_TURNS + 1, rules.nation_count))
    for nation in range(rules.nation_count):
        due[:, nation] = [arrival.armies for arrival in rules.nations[nation].arrivals]
    for event in list(rules.events)[: rules.event_count]:
        if event.kind in (HEARTLAND, PARTITION, ZONE):
            due[event.turn - 1, event.heir] += HEIR_ARMIES
    return due


def _fill_outlooks(tables: Any, rules: Rules, weights: Weights) -> None:
    """Work back from the last turn."""
    nations, areas = rules.nation_count, rules.area_count
    cards = np.array([list(card.values)[:areas] for card in rules.cards]) / 2
    card_numbers = np.array([list(rules.nations[nation].cards) for nation in range(nations)])
    colonial = np.array([has(rules.colonial, nation) for nation in range(nations)])[:, None]
    nearness = np.clip(weights.pull_range, 0, 1) ** np.array([_distances(rules, area) for area in range(areas)])
    income, invasions, due = (2 - _flags(rules, rules.hiland)) / ARMY_COST, _invasions(rules), _armies_due(rules)
    keeping = np.clip(weights.patience, 0, 1) / (1 + abs(weights.swept) * invasions)
    exit_turns, exit_points = np.array([(n.exit_turns, n.exit_points // 2) for n in rules.nations][:nations]).T
    ports = _flags(rules, neighbours(rules, rules.east_edge))
    points, growth = np.zeros((nations, areas)), np.zeros((nations, areas))
    army, to_come = np.zeros(nations), np.zeros(nations)
    for turn in range(rules.last_turn, 0, -1):
        growth += weights.growth * army[:, None] * income * ~colonial
        for worth in points, growth:
            _bequeath(rules, turn + 1, worth, weights.spite)
            worth *= np.where(colonial, 1, keeping[turn])
        outlooks, now = tables["outlooks"][turn, :nations], cards[card_numbers[:, turn]]
        prospects = outlooks["areas"][:, :areas]
        prospects["now"], prospects["later"] = now, points + growth
        prospects["invasion"] = abs(weights.invasion_threat) * invasions[turn]
        best = np.sort(points, axis=1)[:, -BEST_AREAS:].mean(axis=1)
        outlooks["army"] = army = np.maximum(weights.army * best + weights.army_floor * (best > 0), 0)
        prospects["pull"] = weights.pull * (points[:, None, :] * nearness).max(axis=2)
        prospects["pull"] += weights.exit_pull * np.outer(exit_points * (exit_turns >> turn + 1 & 1), ports)
        points += now
        to_come += due[turn] * np.sort(points, axis=1)[:, -BEST_AREAS:].mean(axis=1)
        tables["to_come"][turn, :nations] = to_come


def study(rules: Rules, weights: Weights) -> Knowledge:
    knowledge = Knowledge(weights=weights)
    tables = np.frombuffer(knowledge, dtype_of(Knowledge))[0]  # type: ignore[call-overload]
    for area in range(rules.area_count):
        adjacent = rules.places[area].areas
        knowledge.near[area] = neighbours(rules, adjacent & ~rules.hiland) & ~adjacent & ~(1 << area)
    sizes = np.maximum(np.arange(SIZES), 1)
    tables["frailty"] = np.outer([1, np.clip(weights.hiland, 0, 1)], np.clip(weights.guard, 0, 1) ** (sizes - 1))
    tables["escorts"] = sizes ** np.clip(weights.escort, 0, 1)
    for index, field in enumerate(dtype_of(Odds).names or ()):
        tables["odds"][field] = battle_odds()[..., index]
    _fill_outlooks(tables, rules, weights)
    return knowledge
