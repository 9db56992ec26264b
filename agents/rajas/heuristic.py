"""The `heuristic` agent, which is also the playout policy: it prices every action and takes the most profitable."""

import math

from durbar.agents.rajas.building import (
    cell_worth,
    covering_profit,
    purchase_loss,
    roads_worth,
    slot_profit,
    weigh_purchases,
    weigh_sides,
)
from durbar.agents.rajas.knowledge import MAX_LEGAL, MAX_SHORT, Knowledge
from durbar.agents.rajas.outlook import (
    FAR,
    Outlook,
    dice_worth,
    die_loss,
    payment_loss,
    plan_dice,
    plan_worth,
    points_worth,
    reward_worth,
    survey,
    voyage_worth,
)
from durbar.engine.compiled import Array, Float64, Int64, Record, array, copy, entry, floats, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import colour_of, counted, face_of, give_up
from durbar.engine.rajas.legal import empty_slots, fee, has_visited, held_dice
from durbar.engine.rajas.province import affordable_stacks, assorted_takings, takings
from durbar.engine.rajas.state import DICE, FACES, SIDES, STACKS, Hand, Rules, State
from durbar.engine.randomness import Random

THIN_PURSE = 3  # money that keeps most of the quarry within reach


class Spare(Record):
    """The dice that are easiest to part with."""

    by_pips: Array[Float64] = array(FACES + 1)  # the least loss, by what the die counts for
    by_colour: Array[Float64] = array(s.COLOURS)
    five: Int64  # the payment for the Master Builder
    rerolls: Float64  # what rerolling could gain


@entry
def heuristic(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, random: Random) -> int:
    profits, best = floats(MAX_LEGAL), 0
    price_actions(state, rules, knowledge, actions, count, profits)
    for index in range(count):
        if profits[index] > profits[best]:
            best = index
    return actions[best]


@entry
def priors(
    state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, odds: Array[float]
) -> None:
    """A softmax over the heuristic's prices, without the actions that fall far short of the best."""
    weights, phase, best = knowledge.weights, state.phase, -math.inf
    price_actions(state, rules, knowledge, actions, count, odds)
    for index in range(count):
        best = max(best, odds[index])
    minor = phase == s.PAYING or phase == s.REROLLING or phase == s.ENTERING or phase == s.TAKING_DICE
    window = abs(weights.prior_window_dice if minor else weights.prior_window)
    for index in range(count):
        loss = best - odds[index]
        odds[index] = math.exp(-loss / (abs(weights.prior_spread) + 0.01)) if loss <= window else 0.0


@rule
def price_actions(
    state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, profits: Array[float]
) -> None:
    if state.phase == s.OFFERED_BONUS:
        profits[0], profits[1] = -FAR, 0  # done, accept
        return
    weights, outlook, spare, purchases = knowledge.weights, Outlook(), Spare(), floats(STACKS)
    survey(state, rules, knowledge, state.seat, outlook)
    if state.phase != s.PAYING:
        plan_dice(state, rules, knowledge, outlook)
        next_space = max(voyage_worth(state, rules, knowledge, outlook, 1), 0.0)
        outlook.boat_step = weights.next_space * (next_space - weights.boat_step)
    if state.phase == s.TURN:
        find_spare_dice(state, knowledge, outlook, spare)
    best_purchase = 0.0
    if actions[0] == s.QUARRY or (state.phase == s.CHOOSING_TILE and not state.covering):
        stacks = affordable_stacks(state, rules, state.players[state.seat].hand)
        best_purchase = weigh_purchases(state, rules, knowledge, outlook, stacks, purchases)
    for index in range(count):
        action = actions[index]
        if action == s.QUARRY:
            profits[index] = (
                best_purchase + (weights.quarry + weights.early_quarry * workers_left(state)) * outlook.soon
            )
            profits[index] -= fee_loss(state, rules, knowledge, outlook, s.QUARRY)
        elif action < s.SPACES:
            profits[index] = space_profit(state, rules, knowledge, outlook, spare, action)
        elif action < s.PAY and not state.covering:
            profits[index] = purchases[action - s.STACK]
        else:
            profits[index] = step_profit(state, rules, knowledge, outlook, action)


# Where to place a worker


@rule
def find_spare_dice(state: State, knowledge: Knowledge, outlook: Outlook, spare: Spare) -> None:
    player = state.players[state.seat]
    for pips in range(FACES + 1):
        spare.by_pips[pips] = FAR
    for colour in range(s.COLOURS):
        spare.by_colour[colour] = FAR
    held = held_dice(player.hand)
    while held:
        die = lowest_bit(held)
        held &= held - 1
        loss = die_loss(knowledge, outlook, player, die, False)
        spare.by_colour[colour_of(die)] = min(spare.by_colour[colour_of(die)], loss)
        spare.rerolls += max(reroll_profit(knowledge, outlook, die), 0.0)
        for flips in range(1 + (player.hand.karma > 0)):
            pips = counted(face_of(die), flips > 0)
            if loss + flips * outlook.karma < spare.by_pips[pips]:
                spare.by_pips[pips] = loss + flips * outlook.karma
                if pips == s.MASTER_BUILDER - s.GREAT_MOGUL + 1:
                    spare.five = die + flips * DICE


@rule
def fee_loss(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, space: int) -> float:
    paid = fee(state, rules, space)
    short = min(paid, max(THIN_PURSE + paid - state.players[state.seat].money, 0))
    return paid * outlook.money.rate + knowledge.weights.poverty * outlook.soon * short


@rule
def space_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, spare: Spare, space: int) -> float:
    """Of any space but the quarry. A chamber's effect from the river has an empty `spare`, and so no price."""
    weights, best = knowledge.weights, -1.0 * FAR
    if space == s.HARBOR:
        voyage = best
        for pips in range(1, s.MAX_SAIL + 1):
            voyage = max(voyage, voyage_worth(state, rules, knowledge, outlook, pips))
            best = max(best, voyage - spare.by_pips[pips])
        return best + weights.harbor * outlook.soon - fee_loss(state, rules, knowledge, outlook, space)
    if s.ONE_KIND <= space < s.OUTER_TERRACE:
        for pips in range(1, FACES + 1):
            best = max(best, sale_worth(state, knowledge, outlook, space, pips) - spare.by_pips[pips])
        return best + weights.market_place * outlook.soon + weights.denial * takings_denied(state, rules, space)
    reward = rules.rewards[rules.space_rewards[space]]
    worth = reward_worth(state, rules, knowledge, outlook, reward, space >= s.BALCONY and state.phase == s.TURN)
    if space == s.ASSORTED:
        return worth + weights.market_place * outlook.soon + weights.denial * takings_denied(state, rules, space)
    if space == s.OUTER_TERRACE:
        return worth + spare.rerolls + weights.outer_terrace * outlook.soon
    if space < s.BALCONY:
        return worth + weights.terrace * outlook.soon
    if space < s.GREAT_MOGUL:
        return worth + weights.balcony * outlook.soon - spare.by_colour[space - s.BALCONY]
    if space == s.GREAT_MOGUL:
        worth += weights.start_player * outlook.soon * (state.next_start_player != state.seat)
    elif space == s.PORTUGUESE:
        worth = voyage_worth(state, rules, knowledge, outlook, s.PORTUGUESE_SPACES)
    elif space == s.MASTER_BUILDER:
        worth = builder_profit(state, rules, knowledge, outlook, spare.five if state.phase == s.TURN else -1)
        worth += weights.master_builder * outlook.soon
    worth += (weights.chamber + weights.early_chamber * workers_left(state)) * outlook.soon
    return worth - spare.by_pips[space - s.GREAT_MOGUL + 1]


@rule
def workers_left(state: State) -> int:
    return state.players[state.seat].workers - state.players[state.seat].placed


@rule
def takings_denied(state: State, rules: Rules, space: int) -> float:
    """The most points that a rival could still make on a market space this round, shared among the free ones."""
    most = 0
    for seat in range(rules.players):
        rival = state.players[seat]
        if seat != state.seat and rival.placed < rival.workers:
            if space != s.ASSORTED:
                most = max(most, takings(rival.province, space - s.ONE_KIND, FACES))
            elif not has_visited(rival, space):
                most = max(most, assorted_takings(rival.province))
    return most / 2 / (rules.capacity[space] - state.used[space])


@rule
def sale_worth(state: State, knowledge: Knowledge, outlook: Outlook, space: int, pips: int) -> float:
    return points_worth(knowledge, outlook, 0, takings(state.players[state.seat].province, space - s.ONE_KIND, pips))


@rule
def builder_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, payment: int) -> float:
    """The best covering that is left after the entry `payment`, or -1 for none."""
    hand, best = Hand(), -1.0 * FAR
    copy(hand, state.players[state.seat].hand)
    if payment >= 0:
        give_up(hand, payment % DICE, payment >= DICE)
    for stack in range(STACKS):
        best = max(best, covering_profit(state, rules, knowledge, outlook, hand, stack))
    return best


# The steps of a turn


@rule
def step_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, action: int) -> float:
    phase, player = state.phase, state.players[state.seat]
    if action == s.DONE:
        return 0.0
    if phase == s.ENTERING:
        return entry_profit(state, rules, knowledge, outlook, action - s.PAY)
    if phase == s.PAYING:
        return payment_profit(state, knowledge, outlook, action - s.PAY)
    if phase == s.CHOOSING_TILE:
        return covering_profit(state, rules, knowledge, outlook, player.hand, action - s.STACK)
    if phase == s.CHOOSING_CELL:
        tile, cell = rules.tiles[state.tile], action - s.CELL
        owed = state.pips_owed - rules.tiles[player.province.tiles[cell]].cost
        loss = purchase_loss(knowledge, outlook, player.hand, state.stack // s.BACKS, owed) if state.covering else 0.0
        return cell_worth(state, rules, knowledge, outlook, tile, cell) - loss
    if phase == s.TURNING_TILE:
        sides = floats(SIDES)
        exits = weigh_sides(state, rules, knowledge, outlook, state.cell, sides)
        return roads_worth(knowledge, outlook, sides, exits, action - s.ROADS)
    if phase == s.TAKING_DICE:
        return dice_profit(state, knowledge, outlook, action)
    if phase == s.REROLLING:
        return reroll_profit(knowledge, outlook, action - s.REROLL)
    if phase == s.UPGRADING:
        return upgrade_profit(state, rules, knowledge, outlook, action - s.UPGRADE)
    if phase == s.SAILING:
        return voyage_worth(state, rules, knowledge, outlook, action - s.SAIL)
    if phase == s.CHOOSING_SLOT:
        return slot_profit(state, rules, knowledge, outlook, state.yield_tile, action - s.SLOT)
    return yield_tile_profit(state, rules, knowledge, outlook, action - s.YIELD_TILE)


@rule
def yield_tile_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, kind: int) -> float:
    best, slots = -1.0 * FAR, empty_slots(state.players[state.seat], rules, rules.yield_tiles[kind].colour)
    while slots:
        best = max(best, slot_profit(state, rules, knowledge, outlook, kind, lowest_bit(slots)))
        slots &= slots - 1
    return best


@rule
def entry_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, payment: int) -> float:
    die, flipped, worth = payment % DICE, payment >= DICE, 0.0
    pips = counted(face_of(die), flipped)
    if state.space == s.HARBOR:
        worth = -FAR
        for distance in range(1, pips + 1):
            worth = max(worth, voyage_worth(state, rules, knowledge, outlook, distance))
    elif state.space < s.OUTER_TERRACE:
        worth = sale_worth(state, knowledge, outlook, state.space, pips)
    elif state.space == s.MASTER_BUILDER:
        worth = builder_profit(state, rules, knowledge, outlook, payment)
    return worth - die_loss(knowledge, outlook, state.players[state.seat], die, flipped)


@rule
def payment_profit(state: State, knowledge: Knowledge, outlook: Outlook, payment: int) -> float:
    """Of two orders of the same dice, the one that starts higher wins, since it is the legal one."""
    hand, die, flipped = Hand(), payment % DICE, payment >= DICE
    copy(hand, state.players[state.seat].hand)
    give_up(hand, die, flipped)
    pips = counted(face_of(die), flipped)
    loss = knowledge.faces[face_of(die)] * outlook.die + flipped * outlook.karma - pips / 1000
    return -loss - payment_loss(knowledge, outlook, hand.dice[colour_of(die)], hand.karma, state.pips_owed - pips)


@rule
def dice_profit(state: State, knowledge: Knowledge, outlook: Outlook, action: int) -> float:
    """Of taking a die, or of returning one to make room."""
    if action >= s.TAKE:
        return outlook.fresh[min(max(state.dice_owed[s.ANY], 1), 2)][action - s.TAKE]
    colour = 0
    while not state.dice_owed[colour]:
        colour += 1
    loss = die_loss(knowledge, outlook, state.players[state.seat], action - s.RETURN, False)
    return dice_worth(state, knowledge, outlook, colour, 1, 1) - loss


@rule
def reroll_profit(knowledge: Knowledge, outlook: Outlook, die: int) -> float:
    colour, face = colour_of(die), face_of(die)
    plan = plan_worth(knowledge, outlook, colour, max(outlook.pips[colour] - face, 0), 1) - outlook.plans[colour]
    return plan + (knowledge.faces[0] - knowledge.faces[face]) * outlook.die


@rule
def upgrade_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, kind: int) -> float:
    """The buildings of this kind on display, the more so the nearer they are to being bought."""
    profit = 0.0
    for stack in range(STACKS):
        tile = rules.tiles[state.display[stack]]
        readiness = knowledge.readiness[1][max(0, min(tile.cost - outlook.pips[stack // s.BACKS], MAX_SHORT))]
        for building in range(tile.building_count):
            profit += (tile.buildings[building] == kind) * readiness * tile.building_count / 2
    return profit
