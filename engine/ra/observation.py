"""The position as numbers near 0 to 1, from one seat's point of view: that seat first, then those to its left."""

from durbar.engine.compiled import (
    Array,
    Float32,
    Record,
    array,
    bit_count,
    copy,
    entry,
    highest_bit,
    ints,
    lowest_bit,
    rule,
)
from durbar.engine.ra import state as s
from durbar.engine.ra.rules import suffer_funerals_and_droughts, suns_above
from durbar.engine.ra.scoring import (
    civilization_points,
    kinds_held,
    majority_points,
    monument_points,
    river_points,
)
from durbar.engine.ra.state import MAX_PLAYERS, MAX_RA_LIMIT, MAX_SUN, Player, Rules, State


class SeatObservation(Record):
    lead: Float32  # over the observer; for the observer, the score itself
    deciding: Float32
    has_turn: Float32
    high_bidder: Float32
    suns_up: Array[Float32] = array(MAX_SUN)
    suns_left: Float32
    sun_total: Float32  # face up and face down, less the table's mean
    best_sun_down: Float32
    tiles: Array[Float32] = array(s.RA)
    civilization_kinds: Float32
    monument_kinds: Float32
    epoch_points: Float32  # if the epoch ended now
    monument_points: Float32
    epoch_points_in_lot: Float32  # what the lot would add, wars and earthquakes aside
    monument_points_in_lot: Float32
    civilization_kinds_in_lot: Float32  # new ones
    monument_kinds_in_lot: Float32
    monument_pairs_in_lot: Float32
    monument_pairs: Float32  # kinds held at least twice
    has_flood: Float32
    pharaohs_over_best: Float32  # of the rivals
    pharaohs_over_worst: Float32
    suns_over_best: Float32  # the same for the sun total
    suns_over_worst: Float32
    is_active: Float32
    best_sun_up: Float32
    has_top_sun: Float32  # the highest that is face up
    can_outbid: Float32  # it has yet to bid in this auction, and has a sun that is high enough
    prospect: Float32  # its score if the game ended now, suns aside, less the table's mean


class Observation(Record):
    phase: Array[Float32] = array(len(s.PHASES))
    auction: Array[Float32] = array(len(s.AUCTIONS))
    epoch: Array[Float32] = array(s.EPOCHS)
    ra_left: Array[Float32] = array(MAX_RA_LIMIT + 1)
    ra_share_left: Float32
    center_sun: Float32
    high_bid: Float32
    discards: Float32
    lot_size: Float32
    high_bidder_points: Float32  # what the lot would add for the high bidder
    high_bidder_pips: Float32  # and what it would gain in suns
    lot: Array[Float32] = array(s.RA)
    bag: Array[Float32] = array(s.KINDS)  # ten times the chance of each kind
    seats: Array[SeatObservation] = array(MAX_PLAYERS)  # last, so that absent seats can be cut off


@entry
def observe(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    seen.phase[state.phase] = 1
    seen.auction[state.auction] = state.phase == s.AUCTION
    seen.epoch[state.epoch - 1] = 1
    seen.ra_left[rules.ra_limit - state.ra_count] = 1
    seen.ra_share_left = 1 - state.ra_count / rules.ra_limit
    seen.center_sun = state.center_sun / 10
    seen.high_bid = state.high_bid / 10
    seen.discards = state.discards / 2 if state.phase == s.DISCARDING else 0
    seen.lot_size = state.lot_size / rules.track_size
    for tile in range(s.RA):
        seen.lot[tile] = state.lot[tile] * 0.5
    per_tile = 10 / max(state.bag_size, 1)
    for tile in range(s.KINDS):
        seen.bag[tile] = state.bag[tile] * per_tile
    mean_suns = mean_prospect = 0.0
    for place in range(rules.players):
        seat, shown = (observer + place) % rules.players, seen.seats[place]
        observe_seat(state, rules, seat, shown)
        observe_rivalry(state, rules, seat, shown)
        shown.lead = (state.players[seat].score - state.players[observer].score * (place > 0)) / 20
        shown.prospect = state.players[seat].score / 10 + shown.epoch_points + shown.monument_points
        mean_suns += shown.sun_total / rules.players
        mean_prospect += shown.prospect / rules.players
        if shown.high_bidder:
            seen.high_bidder_points = shown.epoch_points_in_lot + shown.monument_points_in_lot
            seen.high_bidder_pips = seen.center_sun - seen.high_bid
    for place in range(rules.players):
        seen.seats[place].sun_total -= mean_suns
        seen.seats[place].prospect -= mean_prospect


@rule
def observe_rivalry(state: State, rules: Rules, seat: int, seen: SeatObservation) -> None:
    player, rival_suns = state.players[seat], 0
    most_pharaohs, fewest_pharaohs, most_suns, fewest_suns = 0, 1000, 0, 1000
    for rival in range(rules.players):
        if rival != seat:
            other = state.players[rival]
            most_pharaohs = max(most_pharaohs, other.tiles[s.PHARAOH])
            fewest_pharaohs = min(fewest_pharaohs, other.tiles[s.PHARAOH])
            most_suns, fewest_suns = max(most_suns, other.sun_total), min(fewest_suns, other.sun_total)
            rival_suns |= other.suns_up
    seen.pharaohs_over_best = squash(player.tiles[s.PHARAOH] - most_pharaohs, 2)
    seen.pharaohs_over_worst = squash(player.tiles[s.PHARAOH] - fewest_pharaohs, 2)
    seen.suns_over_best = squash(player.sun_total - most_suns, 4)
    seen.suns_over_worst = squash(player.sun_total - fewest_suns, 4)
    seen.has_top_sun = player.suns_up > rival_suns
    to_bid = (seat - state.seat) % rules.players <= (state.turn - state.seat) % rules.players
    seen.can_outbid = state.phase == s.AUCTION and to_bid and suns_above(player.suns_up, state.high_bid) > 0


@rule
def squash(lead: int, half: int) -> float:
    """From -1 to 1, and steepest where a majority changes hands."""
    return lead / (abs(lead) + half)


@rule
def new_kinds(state: State, player: Player, first: int, end: int) -> int:
    kinds = 0
    for tile in range(first, end):
        kinds += (state.lot[tile] > 0) & (player.tiles[tile] == 0)
    return kinds


@rule
def monument_pairs(player: Player) -> int:
    pairs = 0
    for tile in range(s.MONUMENTS, s.DISASTERS):
        pairs += player.tiles[tile] > 1
    return pairs


@rule
def observe_seat(state: State, rules: Rules, seat: int, seen: SeatObservation) -> None:
    player = state.players[seat]
    seen.deciding = state.seat == seat
    seen.has_turn = state.turn == seat
    seen.high_bidder = state.high_bid > 0 and state.high_bidder == seat
    suns = player.suns_up
    while suns:
        seen.suns_up[lowest_bit(suns) - 1] = 1
        suns &= suns - 1
    seen.suns_left = bit_count(player.suns_up) / 3
    seen.sun_total = player.sun_total / 10
    seen.best_sun_down = max(highest_bit(player.suns_down), 0) / 10
    for tile in range(s.RA):
        seen.tiles[tile] = player.tiles[tile] * 0.25
    seen.civilization_kinds = kinds_held(player.tiles, s.CIVILIZATIONS, s.MONUMENTS) / 3
    seen.monument_kinds = kinds_held(player.tiles, s.MONUMENTS, s.DISASTERS) / 5
    seen.monument_pairs = monument_pairs(player) / 2
    seen.has_flood = player.tiles[s.FLOOD] > 0
    seen.is_active = player.suns_up > 0
    seen.best_sun_up = max(highest_bit(player.suns_up), 0) / 10
    if state.phase == s.OVER:
        return
    seen.epoch_points = epoch_points(state, rules, seat, player) / 10
    seen.monument_points = monument_points(player.tiles, rules.scoring) / 10
    if state.lot_size:
        richer = Player()
        copy(richer, player)
        for tile in range(s.RA):
            richer.tiles[tile] += state.lot[tile]
        suffer_funerals_and_droughts(richer.tiles)
        seen.epoch_points_in_lot = epoch_points(state, rules, seat, richer) / 10 - seen.epoch_points
        seen.monument_points_in_lot = monument_points(richer.tiles, rules.scoring) / 10 - seen.monument_points
        seen.civilization_kinds_in_lot = new_kinds(state, player, s.CIVILIZATIONS, s.MONUMENTS) / 2
        seen.monument_kinds_in_lot = new_kinds(state, player, s.MONUMENTS, s.DISASTERS) / 2
        seen.monument_pairs_in_lot = monument_pairs(richer) / 2 - seen.monument_pairs


@rule
def epoch_points(state: State, rules: Rules, seat: int, player: Player) -> int:
    """What `seat` would score with `player`'s tiles, from the items that count in every epoch."""
    scoring, tiles, pharaohs = rules.scoring, player.tiles, ints(MAX_PLAYERS)
    for other in range(rules.players):
        pharaohs[other] = state.players[other].tiles[s.PHARAOH]
    pharaohs[seat] = tiles[s.PHARAOH]
    points = majority_points(pharaohs, rules.players, seat, scoring.most_pharaohs, scoring.fewest_pharaohs)
    points += tiles[s.GOD] * scoring.god + tiles[s.GOLD] * scoring.gold
    return points + river_points(tiles, scoring) + civilization_points(tiles, scoring)
