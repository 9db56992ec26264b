"""Ra's heuristic. It values the lot for everyone, and plays each auction through before it bids or invokes."""

import math

from durbar.agents.ra.evaluation import (
    Stake,
    appraise,
    cheapest_tile,
    lot_worth,
    outlook_with,
    suffer,
    sun_price,
    suns_worth,
    worth,
)
from durbar.agents.ra.knowledge import Knowledge
from durbar.engine.compiled import Array, Record, array, bit_count, copy, entry, lowest_bit, rule
from durbar.engine.ra import state as s
from durbar.engine.ra.rules import next_active, suns_above
from durbar.engine.ra.state import MAX_PLAYERS, Player, Rules, State
from durbar.engine.randomness import Random

NOBODY = -1


class Appraisal(Record):
    """Each seat's stake, worked out when first needed."""

    stakes: Array[Stake] = array(MAX_PLAYERS)


@entry
def heuristic(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int, random: Random) -> int:
    if state.phase == s.AUCTION:
        return choose_bid(state, rules, knowledge, actions, count)
    if state.phase == s.DISCARDING:
        player = state.players[state.seat]
        outlook = outlook_with(state, rules, knowledge, bit_count(player.suns_up))
        return s.DISCARD + cheapest_tile(player.tiles, outlook, state.discard_group)
    take = choose_take(state, rules, knowledge, actions, count)
    if take != s.DONE or state.phase == s.SPENDING_GODS:
        return take
    return s.DRAW if actions[0] == s.DRAW and not should_invoke(state, rules, knowledge) else s.INVOKE


@rule
def profit(state: State, rules: Rules, knowledge: Knowledge, lot: Appraisal, seat: int, sun: int) -> float:
    """What `seat` gains by winning with `sun`: the lot and the center sun, less what the sun could buy later."""
    stake, total = lot.stakes[seat], state.players[seat].sun_total
    if not stake.known:
        stake.known = True
        appraise(state, rules, knowledge, seat, stake)
        stake.lot = lot_worth(state, rules, knowledge, seat) - suns_worth(state, rules, knowledge, stake, total)
    swapped = suns_worth(state, rules, knowledge, stake, total + state.center_sun - sun)
    return stake.lot + swapped - sun_price(stake, sun)


@rule
def finish_auction(
    state: State, rules: Rules, knowledge: Knowledge, lot: Appraisal, bidder: int, bid: int, last: int
) -> tuple[int, int]:
    """Who holds the high bid, and with what, once everyone after this seat up to `last` has bid if it pays them."""
    seat = state.seat
    while seat != last:
        seat = next_active(state, seat)
        suns = suns_above(state.players[seat].suns_up, bid)
        must_bid = bidder == NOBODY and seat == state.turn and state.auction == s.VOLUNTARY and state.phase == s.AUCTION
        if suns and (must_bid or profit(state, rules, knowledge, lot, seat, lowest_bit(suns)) > 0):
            bidder, bid = seat, lowest_bit(suns)
    return bidder, bid


@rule
def payoff(state: State, rules: Rules, knowledge: Knowledge, lot: Appraisal, winner: int, bid: int) -> float:
    """What an auction's result is worth to the seat that decides now."""
    if winner == NOBODY:
        return 0.0
    gain = profit(state, rules, knowledge, lot, winner, bid)
    if winner == state.seat:
        return gain
    return (knowledge.weights.drain - knowledge.weights.spite * gain) / (rules.players - 1)


@rule
def choose_bid(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int) -> int:
    lot, best, best_value = Appraisal(), actions[0], -math.inf
    for index in range(count):
        if actions[index] == s.PASS:
            bidder, bid, own = state.high_bidder if state.high_bid else NOBODY, state.high_bid, 0.0
        else:
            bidder, bid = state.seat, actions[index] - s.BID
            own = payoff(state, rules, knowledge, lot, bidder, bid)
        winner, price = finish_auction(state, rules, knowledge, lot, bidder, bid, state.turn)
        # Rivals may not bid as foreseen, so a bid has to be tolerable even if it stands.
        value = 0.8 * payoff(state, rules, knowledge, lot, winner, price) + 0.2 * own
        if value > best_value:
            best, best_value = actions[index], value
    return best


@rule
def should_invoke(state: State, rules: Rules, knowledge: Knowledge) -> bool:
    weights, suns = knowledge.weights, state.players[state.seat].suns_up
    lot, last_rival, top_sun = Appraisal(), state.seat, True
    if profit(state, rules, knowledge, lot, state.seat, lowest_bit(suns)) < weights.worst_buy:  # RA-25
        return False
    while next_active(state, last_rival) != state.seat:
        last_rival = next_active(state, last_rival)
        top_sun &= suns > state.players[last_rival].suns_up
    winner, bid = finish_auction(state, rules, knowledge, lot, NOBODY, 0, last_rival)
    value = -math.inf if winner == NOBODY else payoff(state, rules, knowledge, lot, winner, bid)
    suns = suns_above(suns, bid)
    while suns:
        value = max(value, profit(state, rules, knowledge, lot, state.seat, lowest_bit(suns)))
        suns &= suns - 1
    if state.ra_count == rules.ra_limit - 1:  # the next Ra tile sweeps the lot away
        risk = state.bag[s.RA] / state.bag_size
        return value * risk > weights.next_tile * (1 - risk)
    patience = weights.patience + weights.patience_per_tile * (rules.track_size - state.lot_size)
    return value > patience + weights.patience_top_sun * top_sun + weights.patience_alone * (last_rival == state.seat)


@rule
def choose_take(state: State, rules: Rules, knowledge: Knowledge, actions: Array[int], count: int) -> int:
    """The tile that is most worth a god, or DONE if none is."""
    player, best, best_gain = state.players[state.seat], s.DONE, knowledge.weights.spend_god
    if actions[count - 1] <= s.DONE:
        return s.DONE
    outlook = outlook_with(state, rules, knowledge, bit_count(player.suns_up))
    before = worth(state, rules, knowledge, outlook, state.seat, player.tiles)
    for index in range(count):
        if actions[index] > s.DONE:
            after = Player()
            copy(after, player)
            after.tiles[s.GOD] -= 1
            after.tiles[actions[index] - s.TAKE] += 1
            suffer(after.tiles, outlook)
            gain = worth(state, rules, knowledge, outlook, state.seat, after.tiles) - before
            if gain > best_gain:
                best, best_gain = actions[index], gain
    return best
