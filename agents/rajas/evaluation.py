"""Who is likely to win: each player's margin, and the points that their dice, workers and province should bring."""

import math

from durbar.agents.rajas.building import road_worth
from durbar.agents.rajas.knowledge import Knowledge
from durbar.agents.rajas.outlook import FAR, Outlook, face_worth, plan_dice, survey
from durbar.engine.compiled import Array, clear, entry, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.province import open_cells
from durbar.engine.rajas.scoring import upgrades_made
from durbar.engine.rajas.state import Player, Rules, State


@entry
def evaluate(state: State, rules: Rules, knowledge: Knowledge, values: Array[float]) -> None:
    """A softmax over expected final margins, which sharpens as the game runs out."""
    weights, outlook, best, total = knowledge.weights, Outlook(), -math.inf, 0.0
    for seat in range(rules.players):
        clear(outlook)
        survey(state, rules, knowledge, seat, outlook)
        plan_dice(state, rules, knowledge, outlook)
        player = state.players[seat]
        values[seat] = player.fame * (1 + weights.judge_fame * outlook.later) + player.money / 2 + player.head_start
        values[seat] += hand_worth(knowledge, outlook, player) + workers_worth(state, rules, knowledge, outlook, player)
        values[seat] += province_worth(rules, knowledge, outlook, player)
        if seat == state.seat and state.tile and not state.pips_owed:  # paid for, but not yet laid
            values[seat] += face_worth(knowledge, outlook, player, rules.tiles[state.tile])
        best = max(best, values[seat])
    spread = 0.1 + abs(weights.judge_spread) + abs(weights.judge_drift) * math.sqrt(max(outlook.later, 0.0))
    for seat in range(rules.players):
        values[seat] = math.exp((values[seat] - best) / spread)
        total += values[seat]
    for seat in range(rules.players):
        values[seat] /= total


@rule
def hand_worth(knowledge: Knowledge, outlook: Outlook, player: Player) -> float:
    weights, dice, plans = knowledge.weights, player.hand.size * knowledge.faces[0], 0.0
    for colour in range(s.COLOURS):
        plans += outlook.plans[colour]
        for face in range(1, s.FACES + 1):
            dice += player.hand.dice[colour][face] * (knowledge.faces[face] - knowledge.faces[0])
    worth = weights.judge_dice * dice * outlook.soon + weights.judge_plan * plans
    return worth + weights.judge_karma * player.hand.karma * outlook.soon


@rule
def workers_worth(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, player: Player) -> float:
    """Workers held and within reach, bonuses within reach, and turns to come."""
    weights, coming = knowledge.weights, 0.0
    if player.workers < rules.worker_limit:
        to_bridge = rules.bridge + 1 - player.boat if player.boat <= rules.bridge else FAR
        coming = nearness(outlook.fame.to_worker / 5) + nearness(outlook.money.to_worker / 10) + nearness(to_bridge / 5)
    worth = outlook.later * (weights.judge_workers * player.workers + weights.judge_next_worker * coming)
    worth += weights.judge_bonus * (nearness(outlook.fame.to_bonus / 3) + nearness(outlook.money.to_bonus / 6))
    worth += weights.judge_river * player.boat * outlook.soon
    worth -= weights.judge_order * ((outlook.seat - state.start_player + rules.players) % rules.players)
    return worth + weights.judge_turn * outlook.soon * (player.workers - player.placed)


@rule
def nearness(turns: float) -> float:
    return 1 / (1 + turns)


@rule
def province_worth(rules: Rules, knowledge: Knowledge, outlook: Outlook, player: Player) -> float:
    weights, assorted, markets, roads = knowledge.weights, 0, 0, 0.0
    for good in range(s.GOODS):
        assorted += outlook.best_market[good]
        markets += outlook.takings[good]
    cells = open_cells(player.province, rules)
    while cells:
        roads += road_worth(rules, knowledge, player.province, outlook.seat, lowest_bit(cells))
        cells &= cells - 1
    worth = weights.judge_markets * markets + weights.judge_assorted * assorted
    worth += weights.judge_one_kind * outlook.best_takings + weights.judge_upgrades * upgrades_made(player)
    worth += weights.judge_roads * math.sqrt(max(roads, 0.0))
    return worth * outlook.later + weights.judge_income * outlook.soon * (assorted + outlook.best_takings)
