"""The heuristic's weights, which weights.toml explains, and the tables worked out from them once for a variant."""

from itertools import product

from durbar.engine.compiled import Array, Float64, Record, array
from durbar.engine.kernel import Kernel
from durbar.engine.rajas.state import (
    DICE,
    FACES,
    GRID,
    MAX_CELLS,
    MAX_PLAYERS,
    SIDES,
    UPGRADE_PART,
    WIDTH,
    Reward,
    Rules,
)

MAX_SHORT, MAX_FRESH = 30, 2  # pips short of a tile's cost; dice about to be rolled
MAX_LEGAL = 2 * DICE  # actions in one position: every die, plain and flipped
STEPS = -WIDTH, 1, WIDTH, -1  # to the neighbour on each side


class Weights(Record):
    quarry: Float64
    harbor: Float64
    market_place: Float64
    master_builder: Float64
    terrace: Float64
    balcony: Float64
    outer_terrace: Float64
    chamber: Float64
    denial: Float64
    early_quarry: Float64
    early_chamber: Float64
    fame: Float64
    money: Float64
    poverty: Float64
    finish: Float64
    curve: Float64
    fade: Float64
    face_1: Float64
    face_2: Float64
    face_3: Float64
    face_4: Float64
    face_5: Float64
    face_6: Float64
    crowding: Float64
    swap: Float64
    karma: Float64
    plan: Float64
    plan_near: Float64
    plan_decay: Float64
    plan_tile: Float64
    plan_cost: Float64
    upgrade: Float64
    worker: Float64
    worker_fame: Float64
    worker_money: Float64
    worker_river: Float64
    bonus: Float64
    next_space: Float64
    river: Float64
    boat_step: Float64
    chamber_effect: Float64
    white_tile: Float64
    start_player: Float64
    building: Float64
    market: Float64
    assorted: Float64
    one_kind: Float64
    road_end: Float64
    road: Float64
    road_yields: Float64
    road_reach: Float64
    dead_end: Float64
    judge_fame: Float64
    judge_dice: Float64
    judge_plan: Float64
    judge_karma: Float64
    judge_upgrades: Float64
    judge_workers: Float64
    judge_next_worker: Float64
    judge_bonus: Float64
    judge_markets: Float64
    judge_assorted: Float64
    judge_one_kind: Float64
    judge_income: Float64
    judge_roads: Float64
    judge_river: Float64
    judge_order: Float64
    judge_turn: Float64
    judge_spread: Float64
    judge_drift: Float64
    prior_spread: Float64
    prior_window: Float64
    prior_window_dice: Float64


class Knowledge(Record):
    weights: Weights
    game: Kernel  # for the baseline, which looks ahead
    faces: Array[Float64] = array(FACES + 1)  # a die's worth; at 0, before it is rolled
    readiness: Array[Array[Float64]] = array(MAX_FRESH + 1, MAX_SHORT + 1)  # by dice to be rolled, and pips short
    road_worth: Array[Array[Float64]] = array(MAX_PLAYERS, GRID)  # of a road that points at a cell, by seat


def study(game: Kernel, rules: Rules, weights: Weights) -> Knowledge:
    faces = [getattr(weights, f"face_{face}") for face in range(1, FACES + 1)]
    return Knowledge(
        weights=weights,
        game=game,
        faces=[sum(faces) / FACES, *faces],
        readiness=_readiness(weights),
        road_worth=[_road_worth(rules, weights, seat) for seat in range(rules.players)],
    )


def _readiness(weights: Weights) -> list[list[float]]:
    decay, shorts = min(abs(weights.plan_decay), 1), range(MAX_SHORT + 1)
    rows = [[weights.plan_near * decay**short if short else 1 for short in shorts]]
    for _ in range(MAX_FRESH):
        rows.append([sum(rows[-1][max(short - 1 - face, 0)] for face in range(FACES)) / FACES for short in shorts])
    return rows


def _rough_worth(reward: Reward) -> float:
    upgrades = reward.parts >> UPGRADE_PART & 1
    return reward.fame + (reward.money + reward.karma) / 2 + sum(reward.dice) + 1.5 * upgrades + 2 * (reward.boat > 0)


def _road_worth(rules: Rules, weights: Weights, seat: int) -> list[float]:
    """A cell's own yields, and a share of the best neighbour's prospects."""
    cells, reach = [cell for cell in range(GRID) if rules.cells >> cell & 1], min(abs(weights.road_reach), 0.9)
    own = dict.fromkeys(cells, 0.0)
    for cell, side in product(cells, range(SIDES)):
        if slot := rules.yield_at[cell][side]:
            own[cell] += _rough_worth(rules.rewards[rules.seats[seat].yields[slot - 1]])
    prospects = dict(own)
    for _ in range(MAX_CELLS // 4):
        prospects = {cell: own[cell] + reach * max(prospects.get(cell + step, 0) for step in STEPS) for cell in cells}
    return [weights.road + weights.road_yields * prospects.get(cell, 0) for cell in range(GRID)]
