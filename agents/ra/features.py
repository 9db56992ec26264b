"""What a network reads of Ra. All of it follows from the rules, so it holds for any scoring and needs no heuristic."""

from durbar.agents.ra.holdings import Gain, Survey, gain_from, gain_from_lot, survey
from durbar.engine.compiled import Array, Float32, Record, array, bit_count, copy, entry, highest_bit, lowest_bit, rule
from durbar.engine.ra import state as s
from durbar.engine.ra.observation import squash
from durbar.engine.ra.rules import next_active, suns_above
from durbar.engine.ra.state import MAX_PLAYERS, MAX_SUN, Player, Rules, State

RANKS, NEAR = 12, 3  # of a sun among those face up; of a lead in pharaohs


class Table(Record):
    epoch: Array[Float32] = array(s.EPOCHS)
    time_left: Array[Float32] = array(s.EPOCHS)  # in this epoch
    ra_left: Array[Float32] = array(10)
    active: Array[Float32] = array(MAX_PLAYERS)
    suns_up: Float32
    center_sun: Float32
    last_center_sun: Float32  # in the last epoch, when only totals count
    lot_size: Array[Float32] = array(9)
    lot_gods: Float32
    lot_disasters: Float32
    ra_odds: Float32
    disaster_odds: Array[Float32] = array(4)
    odds: Array[Float32] = array(s.CIVILIZATIONS)
    group_odds: Array[Float32] = array(2)  # of any civilization, and of any monument


class Standing(Record):
    """What matters about a seat, to itself and to its rivals."""

    suns_left: Array[Float32] = array(5)
    ranks: Array[Float32] = array(RANKS)  # of its face-up suns, from the highest
    lead: Float32  # if the game ended now, over the table's mean
    over_best: Float32
    sun_total: Float32
    pharaohs: Float32  # these two are over the table's mean
    gods: Float32
    lot: Gain


class Seat(Record):
    is_fixed: Float32
    order: Array[Float32] = array(MAX_PLAYERS)  # among the active seats, from the one in turn
    standing: Standing
    suns: Array[Float32] = array(MAX_SUN)  # up or down
    suns_up_total: Float32
    most_suns: Float32
    fewest_suns: Float32
    has_most_suns: Float32
    has_fewest_suns: Float32
    score: Float32
    epoch_points: Float32
    monument_points: Float32
    below_zero: Float32  # points that the floor would save
    over_best_pharaohs: Array[Float32] = array(2 * NEAR + 1)
    over_worst_pharaohs: Array[Float32] = array(2 * NEAR + 1)
    has_flood: Float32
    niles: Float32
    dry_niles: Float32
    floods: Float32
    civilization_kinds: Array[Float32] = array(6)
    spare_civilizations: Float32
    new_civilization_odds: Float32
    monument_kinds: Array[Float32] = array(9)
    monuments: Float32
    pairs: Float32
    monument_odds: Array[Float32] = array(4)  # of drawing a kind that it has none, one, two or more of


class Rival(Record):
    present: Float32
    standing: Standing
    can_outbid: Float32
    is_high_bidder: Float32
    has_turn: Float32


class Context(Record):
    table: Table
    phase: Array[Float32] = array(s.DRAWING)
    auction: Array[Float32] = array(len(s.AUCTIONS))
    has_turn: Float32
    must_be_bought: Float32  # a rival invoked, and will have to bid
    high_bid: Float32  # less the center sun
    discards: Float32
    own: Seat
    holder: Standing  # of the high bid
    rivals: Array[Rival] = array(MAX_PLAYERS - 1)  # in the order of play


class Option(Record):
    hint: Float32
    kind: Array[Float32] = array(7)  # draw, invoke, pass, done, take, discard, bid
    gain: Gain  # of taking or discarding
    sun: Float32
    swap: Float32  # the center sun, less this one
    last_swap: Float32
    rank: Array[Float32] = array(RANKS)
    cheaper_suns: Float32  # that would also do
    higher_suns: Float32  # of its own
    outbidders: Array[Float32] = array(3)
    outbidder_points: Float32  # the most that the lot would give one of them
    outbidder_swap: Float32
    most_suns: Float32  # after the swap
    fewest_suns: Float32
    has_most_suns: Float32
    has_fewest_suns: Float32


@entry
def stream(state: State, rules: Rules) -> int:
    """There is one bag."""
    return 0


@entry
def position(state: State, rules: Rules, knowledge: int, table: Table, seats: Array[Seat], owners: Array[int]) -> int:
    found = Survey()
    survey(state, rules, found)
    read_table(state, rules, found, table)
    for seat in range(rules.players):
        read_seat(state, rules, found, seat, seats[seat])
    return rules.players


@entry
def choice(
    state: State, rules: Rules, knowledge: int, actions: Array[int], count: int, seen: Context, options: Array[Option]
) -> None:
    found = Survey()
    survey(state, rules, found)
    read_table(state, rules, found, seen.table)
    read_seat(state, rules, found, state.seat, seen.own)
    seen.phase[state.phase] = 1
    seen.discards = state.discards / 2 if state.phase == s.DISCARDING else 0
    if state.phase == s.AUCTION:
        seen.auction[state.auction], seen.has_turn = 1, state.seat == state.turn
        seen.must_be_bought = state.auction == s.VOLUNTARY and state.high_bid == 0
    for place in range(1, rules.players):
        seat, rival = (state.seat + place) % rules.players, seen.rivals[place - 1]
        read_standing(state, rules, found, seat, rival.standing)
        rival.present, rival.has_turn = 1, seat == state.turn
        rival.can_outbid = bids_later(state, rules, seat) and state.players[seat].suns_up >> state.high_bid > 0
        if state.high_bid and seat == state.high_bidder:
            rival.is_high_bidder, seen.high_bid = 1, (state.high_bid - state.center_sun) / 8
            copy(seen.holder, rival.standing)
    for index in range(count):
        read_option(state, rules, found, seen, actions[index], options[index])


@rule
def bids_later(state: State, rules: Rules, seat: int) -> bool:
    return state.phase == s.AUCTION and (seat - state.seat) % rules.players <= (state.turn - state.seat) % rules.players


@rule
def read_table(state: State, rules: Rules, found: Survey, seen: Table) -> None:
    left, per_tile = rules.ra_limit - state.ra_count, 1 / max(state.bag_size, 1)
    seen.epoch[state.epoch - 1] = seen.ra_left[min(left, len(seen.ra_left)) - 1] = 1
    seen.time_left[state.epoch - 1] = left / 6
    seen.active[bit_count(state.active) - 1 if state.active else 0] = 1
    seen.suns_up, seen.center_sun = bit_count(found.suns_up) / 8, state.center_sun / 8
    seen.last_center_sun = seen.center_sun * (state.epoch == s.EPOCHS)
    seen.lot_size[max(len(seen.lot_size) - 1 - (rules.track_size - state.lot_size), 0)] = 1
    seen.lot_gods, seen.ra_odds = state.lot[s.GOD], 10 * state.bag[s.RA] * per_tile
    for tile in range(s.DISASTERS, s.RA):
        seen.lot_disasters += state.lot[tile]
        seen.disaster_odds[tile - s.DISASTERS] = 40 * state.bag[tile] * per_tile
    for tile in range(s.CIVILIZATIONS):
        seen.odds[tile] += 10 * state.bag[tile] * per_tile
    for tile in range(s.CIVILIZATIONS, s.DISASTERS):
        seen.group_odds[min(tile // s.MONUMENTS, 1)] += 10 * state.bag[tile] * per_tile


@rule
def read_standing(state: State, rules: Rules, found: Survey, seat: int, seen: Standing) -> None:
    player, best, suns = state.players[seat], -1000.0, state.players[seat].suns_up
    seen.suns_left[min(bit_count(suns), 4)] = 1
    while suns:
        seen.ranks[min(bit_count(suns_above(found.suns_up, lowest_bit(suns))), RANKS - 1)] = 1
        suns &= suns - 1
    for rival in range(rules.players):
        best = max(best, found.prospects[rival]) if rival != seat else best
    seen.lead, seen.over_best = (found.prospects[seat] - found.mean_prospect) / 10, (found.prospects[seat] - best) / 10
    seen.sun_total = (player.sun_total - found.mean_suns) / 8
    seen.pharaohs, seen.gods = (player.tiles[s.PHARAOH] - found.mean_pharaohs) / 3, player.tiles[s.GOD]
    if state.lot_size and player.suns_up:
        gain_from_lot(state, rules, found.holdings[seat], player, seen.lot)


@rule
def read_seat(state: State, rules: Rules, found: Survey, seat: int, seen: Seat) -> None:
    player, held, tiles = state.players[seat], found.holdings[seat], state.players[seat].tiles
    read_standing(state, rules, found, seat, seen.standing)
    if player.suns_up:
        before, later = 0, state.turn if state.active >> state.turn & 1 else next_active(state, state.turn)
        while later != seat:
            before, later = before + 1, next_active(state, later)
        seen.order[before] = 1
    suns = player.suns_up | player.suns_down
    while suns:
        seen.suns[lowest_bit(suns) - 1] = 1
        seen.suns_up_total += (player.suns_up >> lowest_bit(suns) & 1) * lowest_bit(suns) / 20
        suns &= suns - 1
    most, fewest = player.sun_total - held.most_suns, player.sun_total - held.fewest_suns
    seen.most_suns, seen.fewest_suns = squash(most, 4), squash(fewest, 4)
    if state.epoch == s.EPOCHS:
        seen.has_most_suns, seen.has_fewest_suns = most >= 0, fewest <= 0
    seen.score, seen.below_zero = (player.score - found.mean_score) / 10, max(-player.score - held.points, 0) / 4
    seen.epoch_points, seen.monument_points = held.points / 10, held.monument_points / 10
    seen.over_best_pharaohs[NEAR + max(-NEAR, min(tiles[s.PHARAOH] - held.most_pharaohs, NEAR))] = 1
    seen.over_worst_pharaohs[NEAR + max(-NEAR, min(tiles[s.PHARAOH] - held.fewest_pharaohs, NEAR))] = 1
    seen.has_flood, seen.floods, seen.niles = tiles[s.FLOOD] > 0, tiles[s.FLOOD] / 2, tiles[s.NILE] / 4
    seen.dry_niles = seen.niles * (tiles[s.FLOOD] == 0)
    seen.civilization_kinds[held.civilizations] = seen.monument_kinds[held.monuments] = 1
    seen.pairs, per_tile = held.pairs / 2, 10 / max(state.bag_size, 1)
    for tile in range(s.CIVILIZATIONS, s.MONUMENTS):
        seen.spare_civilizations += max(tiles[tile] - 1, 0)
        seen.new_civilization_odds += (tiles[tile] == 0) * state.bag[tile] * per_tile
    for tile in range(s.MONUMENTS, s.DISASTERS):
        seen.monuments += tiles[tile] / 8
        seen.monument_odds[min(tiles[tile], 3)] += state.bag[tile] * per_tile


@rule
def read_option(state: State, rules: Rules, found: Survey, context: Context, action: int, seen: Option) -> None:
    if action <= s.DONE:
        seen.kind[action] = 1
    elif action > s.BID:
        seen.kind[6] = 1
        read_bid(state, rules, found, action - s.BID, seen)
    else:
        after, is_discard = Player(), state.phase == s.DISCARDING
        copy(after, state.players[state.seat])
        after.tiles[action - (s.DISCARD if is_discard else s.TAKE)] += -1 if is_discard else 1
        after.tiles[s.GOD] -= not is_discard
        seen.kind[4 + is_discard] = 1
        gain_from(state, rules, found.holdings[state.seat], state.players[state.seat], after, seen.gain)
    if state.phase == s.AUCTION:
        read_outbidders(state, rules, context, max(action - s.BID, state.high_bid), seen)


@rule
def read_bid(state: State, rules: Rules, found: Survey, sun: int, seen: Option) -> None:
    player, held = state.players[state.seat], found.holdings[state.seat]
    total, higher = player.sun_total + state.center_sun - sun, bit_count(suns_above(player.suns_up, sun))
    seen.sun, seen.swap = sun / 8, (state.center_sun - sun) / 8
    seen.rank[min(bit_count(suns_above(found.suns_up, sun)), RANKS - 1)] = 1
    seen.higher_suns, seen.cheaper_suns = higher, bit_count(suns_above(player.suns_up, state.high_bid)) - higher - 1
    seen.most_suns, seen.fewest_suns = squash(total - held.most_suns, 4), squash(total - held.fewest_suns, 4)
    if state.epoch == s.EPOCHS:
        seen.last_swap = seen.swap
        seen.has_most_suns, seen.has_fewest_suns = total >= held.most_suns, total <= held.fewest_suns


@rule
def read_outbidders(state: State, rules: Rules, context: Context, bid: int, seen: Option) -> None:
    count, points, cheapest = 0, -100.0, MAX_SUN
    for place in range(1, rules.players):
        seat, lot = (state.seat + place) % rules.players, context.rivals[place - 1].standing.lot
        if bids_later(state, rules, seat) and highest_bit(state.players[seat].suns_up) > bid:
            count, points = count + 1, max(points, lot.points + lot.monument_points)
            cheapest = min(cheapest, lowest_bit(suns_above(state.players[seat].suns_up, bid)))
    seen.outbidders[min(count, 2)] = 1
    if count:
        seen.outbidder_points, seen.outbidder_swap = points, (state.center_sun - cheapest) / 8
