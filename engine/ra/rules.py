"""The play of Ra: whose move it is, what they may do, and what follows."""

from durbar.engine.compiled import Array, Int8, clear, copy, entry, lowest_bit, rule
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.ra.scoring import score_epoch
from durbar.engine.ra.state import (
    AUCTION,
    BID,
    CIVILIZATIONS,
    DEAL,
    DEALING,
    DISASTERS,
    DISCARD,
    DISCARDING,
    DONE,
    DRAW,
    DRAWING,
    DRAWN_RA,
    DROUGHT,
    EARTHQUAKE,
    EPOCHS,
    FLOOD,
    FULL_TRACK,
    FUNERAL,
    GOD,
    GOLD,
    INVOKE,
    KINDS,
    MONUMENTS,
    NILE,
    OVER,
    PASS,
    PHARAOH,
    RA,
    SPENDING_GODS,
    TAKE,
    TURN,
    VOLUNTARY,
    WAR,
    Rules,
    State,
)
from durbar.engine.randomness import Random, below

TILES_PER_DISASTER = 2


@entry
def set_up(state: State, rules: Rules) -> None:
    state.phase = DEALING
    state.epoch = 1
    state.center_sun = rules.center_sun
    copy(state.bag, rules.bag)
    state.bag_size = count_tiles(state.bag, 0, KINDS)
    for seat in range(rules.players):
        state.players[seat].score = rules.starting_score


@entry
def to_move(state: State, rules: Rules) -> int:
    if state.phase < DRAWING:
        return state.seat
    return TERMINAL if state.phase == OVER else CHANCE


@entry
def period(state: State, rules: Rules) -> int:
    return state.epoch


@entry
def turn(state: State, rules: Rules) -> int:
    """Every turn takes a tile from the bag or from the track, or else leads to an auction."""
    return 1 + 32 * state.bag_size + state.lot_size if state.phase == TURN else 0


# What may happen


@entry
def legal_actions(state: State, rules: Rules, actions: Array[int]) -> int:
    if state.phase == TURN:
        count = offer(actions, 0, DRAW, state.lot_size < rules.track_size)  # RA-13
        count = offer(actions, count, INVOKE, True)
        return offer_takes(state, actions, count) if state.players[state.seat].tiles[GOD] else count
    if state.phase == AUCTION:
        return offer_bids(state, actions)
    if state.phase == SPENDING_GODS:
        return offer_takes(state, actions, offer(actions, 0, DONE, True))
    count = 0
    for tile in range(state.discard_group, group_end(state.discard_group)):
        count = offer(actions, count, DISCARD + tile, state.players[state.seat].tiles[tile] > 0)
    return count


@rule
def offer(actions: Array[int], count: int, action: int, legal: bool) -> int:
    """Always storing is faster than a branch that the processor cannot predict."""
    actions[count] = action
    return count + legal


@rule
def offer_takes(state: State, actions: Array[int], count: int) -> int:
    """RA-20: a god takes anything but a god."""
    for tile in range(GOLD, RA):
        count = offer(actions, count, TAKE + tile, state.lot[tile] > 0)
    return count


@rule
def offer_bids(state: State, actions: Array[int]) -> int:
    must_bid = (state.auction == VOLUNTARY) & (state.seat == state.turn) & (state.high_bid == 0)  # RA-25
    count = offer(actions, 0, PASS, not must_bid)
    suns = suns_above(state.players[state.seat].suns_up, state.high_bid)  # RA-24
    while suns:
        count = offer(actions, count, BID + lowest_bit(suns), True)
        suns &= suns - 1
    return count


@entry
def chance_outcomes(state: State, rules: Rules, outcomes: Array[int], odds: Array[float]) -> int:
    if state.phase == DEALING:
        for row in range(rules.deal_count):
            outcomes[row], odds[row] = DEAL + row, 1 / rules.deal_count
        return rules.deal_count
    count = 0
    for tile in range(KINDS):
        odds[count] = state.bag[tile] / state.bag_size  # RA-45
        count = offer(outcomes, count, tile, state.bag[tile] > 0)
    return count


@entry
def sample_chance(state: State, rules: Rules, random: Random) -> int:
    if state.phase == DEALING:
        return DEAL + below(random, rules.deal_count)
    place, drawn = below(random, state.bag_size), 0
    for tile in range(RA):  # counts the kinds that lie wholly before `place`, without branching
        place -= state.bag[tile]
        drawn += place >= 0
    return drawn


# What follows


@entry
def apply(state: State, rules: Rules, action: int) -> int:
    if state.phase == AUCTION:
        bid(state, rules, action)
    elif state.phase == DRAWING:
        reveal(state, rules, action)
    elif state.phase == DEALING:
        deal(state, rules, action - DEAL)
    elif action == DRAW:
        state.phase = DRAWING
    elif action == INVOKE:
        start_auction(state, FULL_TRACK if state.lot_size == rules.track_size else VOLUNTARY)  # RA-18
    elif action == DONE:
        suffer_disasters(state, rules)
    elif state.phase == DISCARDING:
        discard(state, rules, action - DISCARD)
    else:
        spend_god(state, rules, action - TAKE)
    return to_move(state, rules)


@rule
def deal(state: State, rules: Rules, row: int) -> None:
    for seat in range(rules.players):
        player = state.players[seat]
        player.starting_set = rules.deals[row][seat]
        player.suns_up = rules.sun_sets[player.starting_set]
        player.sun_total = rules.sun_totals[player.starting_set]
    start_epoch(state, rules, 0)


@rule
def reveal(state: State, rules: Rules, tile: int) -> None:
    """RA-16, RA-17."""
    state.bag[tile] -= 1
    state.bag_size -= 1
    if tile != RA:
        state.lot[tile] += 1
        state.lot_size += 1
        end_turn(state, rules)
        return
    state.ra_count += 1
    if state.ra_count == rules.ra_limit:
        end_epoch(state, rules)  # RA-32
    else:
        start_auction(state, DRAWN_RA)


@rule
def spend_god(state: State, rules: Rules, tile: int) -> None:
    """RA-19. The player is asked again for as long as another god could be spent."""
    tiles = state.players[state.seat].tiles
    tiles[GOD] -= 1
    tiles[tile] += 1
    state.lot[tile] -= 1
    state.lot_size -= 1
    if tiles[GOD] and state.lot_size > state.lot[GOD]:
        state.phase = SPENDING_GODS
    else:
        suffer_disasters(state, rules)  # RA-21


@rule
def start_auction(state: State, kind: int) -> None:
    state.phase = AUCTION
    state.auction = kind
    state.seat = next_active(state, state.turn)  # RA-23


@rule
def bid(state: State, rules: Rules, action: int) -> None:
    if action != PASS:
        state.high_bid = action - BID
        state.high_bidder = state.seat
    if state.seat != state.turn:
        state.seat = next_active(state, state.seat)
    elif state.high_bid:
        win_lot(state)
        suffer_disasters(state, rules)
    else:
        if state.auction == FULL_TRACK:  # RA-25
            clear_track(state)
        end_turn(state, rules)


@rule
def win_lot(state: State) -> None:
    """RA-26."""
    state.seat = state.high_bidder
    winner = state.players[state.seat]
    for tile in range(RA):
        winner.tiles[tile] += state.lot[tile]
    clear_track(state)
    winner.lots_won += 1
    winner.suns_up ^= 1 << state.high_bid
    winner.suns_down |= 1 << state.center_sun
    winner.sun_total += state.center_sun - state.high_bid
    state.active ^= (winner.suns_up == 0) << state.seat
    state.center_sun = state.high_bid
    state.high_bid = state.high_bidder = 0


@rule
def suffer_disasters(state: State, rules: Rules) -> None:
    """RA-28 to RA-31. Stops when the player has a choice to make, and is called again once it is made."""
    tiles = state.players[state.seat].tiles
    if tiles[FUNERAL] | tiles[DROUGHT] | tiles[WAR] | tiles[EARTHQUAKE]:
        suffer_funerals_and_droughts(tiles)
        if ask_for_discards(state, WAR, CIVILIZATIONS) or ask_for_discards(state, EARTHQUAKE, MONUMENTS):
            return
    end_turn(state, rules)


@rule
def suffer_funerals_and_droughts(tiles: Array[Int8]) -> None:
    lose(tiles, PHARAOH, TILES_PER_DISASTER * tiles[FUNERAL])
    lose(tiles, NILE, lose(tiles, FLOOD, TILES_PER_DISASTER * tiles[DROUGHT]))
    tiles[FUNERAL] = tiles[DROUGHT] = 0


@rule
def lose(tiles: Array[Int8], tile: int, owed: int) -> int:
    """Give up as many of `owed` as are held, and return the rest."""
    lost = min(owed, tiles[tile])
    tiles[tile] -= lost
    return owed - lost


@rule
def ask_for_discards(state: State, disaster: int, group: int) -> bool:
    tiles = state.players[state.seat].tiles
    owed = TILES_PER_DISASTER * tiles[disaster]
    tiles[disaster] = 0
    if owed == 0:
        return False
    if count_tiles(tiles, group, group_end(group)) <= owed:  # RA-30: the whole group goes, so there is no choice
        for tile in range(group, group_end(group)):
            tiles[tile] = 0
        return False
    state.phase = DISCARDING
    state.discards = owed
    state.discard_group = group
    return True


@rule
def discard(state: State, rules: Rules, tile: int) -> None:
    state.players[state.seat].tiles[tile] -= 1
    state.discards -= 1
    if state.discards == 0:
        suffer_disasters(state, rules)


@rule
def end_turn(state: State, rules: Rules) -> None:
    if state.active:
        state.phase = TURN
        state.seat = state.turn = next_active(state, state.turn)  # RA-11, RA-27
    else:
        end_epoch(state, rules)  # RA-33


@rule
def end_epoch(state: State, rules: Rules) -> None:
    clear_track(state)
    score_epoch(state, rules)
    if state.epoch == EPOCHS:
        state.phase = OVER
        return
    first = 0
    for seat in range(rules.players):  # RA-41
        player = state.players[seat]
        player.tiles[GOD] = player.tiles[GOLD] = player.tiles[FLOOD] = 0
        for tile in range(CIVILIZATIONS, MONUMENTS):
            player.tiles[tile] = 0
        player.suns_up |= player.suns_down
        player.suns_down = 0
        if player.suns_up > state.players[first].suns_up:  # RA-10: the larger mask holds the highest sun
            first = seat
    state.epoch += 1
    start_epoch(state, rules, first)


@rule
def start_epoch(state: State, rules: Rules, first: int) -> None:
    state.phase = TURN
    state.ra_count = 0
    state.active = (1 << rules.players) - 1
    state.seat = state.turn = first


# Small helpers


@rule
def next_active(state: State, seat: int) -> int:
    """The first active player to the left of `seat`, which may be that seat again."""
    later = state.active & (-2 << seat)
    return lowest_bit(later if later else state.active)


@rule
def suns_above(suns: int, sun: int) -> int:
    return suns & (-2 << sun)


@rule
def clear_track(state: State) -> None:
    clear(state.lot)
    state.lot_size = 0


@rule
def group_end(group: int) -> int:
    return MONUMENTS if group == CIVILIZATIONS else DISASTERS


@rule
def count_tiles(tiles: Array[Int8], first: int, end: int) -> int:
    count = 0
    for tile in range(first, end):
        count += tiles[tile]
    return count
