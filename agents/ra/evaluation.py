"""What tiles and suns are worth to a player, in points, and who is likely to win."""

import math

from durbar.agents.ra.knowledge import MAX_LEAD, Knowledge, Outlook
from durbar.engine.compiled import Array, Bool, Float64, Int8, Int64, Record, bit_count, entry, lowest_bit, rule
from durbar.engine.ra import state as s
from durbar.engine.ra.rules import TILES_PER_DISASTER, group_end, suffer_funerals_and_droughts
from durbar.engine.ra.scoring import kinds_held
from durbar.engine.ra.state import Player, Rules, State


class Stake(Record):
    """One seat's interest in the auctions, given its rivals' suns."""

    rival_suns: Int64  # face up
    best_total: Int64  # of a rival's suns
    worst_total: Int64
    price: Float64  # what any of its own suns should buy
    premium: Float64  # more, for one that no rival can beat
    known: Bool
    lot: Float64


@rule
def outlook_with(state: State, rules: Rules, knowledge: Knowledge, suns: int) -> Outlook:
    return knowledge.outlooks[state.epoch - 1][knowledge.prospects[suns][rules.ra_limit - state.ra_count]]


@rule
def worth(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, seat: int, tiles: Array[Int8]) -> float:
    """The points that `seat` can expect from `tiles`, in this epoch and later ones."""
    points = tiles[s.GOD] * outlook.god + tiles[s.GOLD] * rules.scoring.gold + tiles[s.FLOOD] * rules.scoring.flood
    if tiles[s.FLOOD]:
        points += outlook.first_flood + tiles[s.NILE] * outlook.nile_with_flood
    else:
        points += tiles[s.NILE] * outlook.nile_without_flood
    points += outlook.civilization_kinds[kinds_held(tiles, s.CIVILIZATIONS, s.MONUMENTS)]
    points += outlook.monument_kinds[kinds_held(tiles, s.MONUMENTS, s.DISASTERS)]
    for tile in range(s.MONUMENTS, s.DISASTERS):
        points += outlook.monument_copies[min(tiles[tile], 5)]
    return points + pharaoh_worth(state, rules, knowledge, seat, tiles[s.PHARAOH])


@rule
def pharaoh_worth(state: State, rules: Rules, knowledge: Knowledge, seat: int, pharaohs: int) -> float:
    over_best, over_worst = MAX_LEAD, -MAX_LEAD
    for rival in range(rules.players):
        if rival != seat:
            lead = max(-MAX_LEAD, min(pharaohs - state.players[rival].tiles[s.PHARAOH], MAX_LEAD))
            over_best, over_worst = min(over_best, lead), max(over_worst, lead)
    epoch, left = state.epoch - 1, rules.ra_limit - state.ra_count
    most, fewest = knowledge.most_pharaohs[epoch][left], knowledge.fewest_pharaohs[epoch][left]
    return most[MAX_LEAD + over_best] + fewest[MAX_LEAD + over_worst]


@rule
def lot_worth(state: State, rules: Rules, knowledge: Knowledge, seat: int) -> float:
    """What the lot would add for an active player, who would then have one sun fewer."""
    if state.lot_size == 0:
        return 0.0
    player, richer = state.players[seat], Player()
    outlook = outlook_with(state, rules, knowledge, bit_count(player.suns_up) - 1)
    for tile in range(s.RA):
        richer.tiles[tile] = player.tiles[tile] + state.lot[tile]
    if state.lot[s.FUNERAL] | state.lot[s.DROUGHT] | state.lot[s.WAR] | state.lot[s.EARTHQUAKE]:
        suffer(richer.tiles, outlook)
    before = worth(state, rules, knowledge, outlook, seat, player.tiles)
    return worth(state, rules, knowledge, outlook, seat, richer.tiles) - before


@rule
def suffer(tiles: Array[Int8], outlook: Outlook) -> None:
    suffer_funerals_and_droughts(tiles)
    for disaster, group in ((s.WAR, s.CIVILIZATIONS), (s.EARTHQUAKE, s.MONUMENTS)):
        for _ in range(TILES_PER_DISASTER * tiles[disaster]):
            tile = cheapest_tile(tiles, outlook, group)
            tiles[tile] -= tiles[tile] > 0


@rule
def cheapest_tile(tiles: Array[Int8], outlook: Outlook, group: int) -> int:
    """The civilization tile or monument whose loss costs least."""
    variety = kinds_held(tiles, group, group_end(group))
    cheapest, least = group, math.inf
    for tile in range(group, group_end(group)):
        held = tiles[tile]
        if held == 0:
            continue
        if group == s.CIVILIZATIONS:
            loss = -1.0 * held
        else:
            loss = outlook.monument_copies[min(held, 5)] - outlook.monument_copies[min(held - 1, 5)]
            loss += (outlook.monument_kinds[variety] - outlook.monument_kinds[variety - 1]) * (held == 1)
        if loss < least:
            cheapest, least = tile, loss
    return cheapest


@rule
def appraise(state: State, rules: Rules, knowledge: Knowledge, seat: int, stake: Stake) -> None:
    weights, held = knowledge.weights, bit_count(state.players[seat].suns_up)
    stake.best_total, stake.worst_total = 0, 1 << 30
    for rival in range(rules.players):
        other, is_rival = state.players[rival], rival != seat
        stake.rival_suns |= other.suns_up * is_rival
        stake.best_total = max(stake.best_total, other.sun_total * is_rival)
        stake.worst_total = min(stake.worst_total, other.sun_total + 1000 * (not is_rival))
    time = knowledge.time_for_sun[held][rules.ra_limit - state.ra_count]
    price = weights.price_low + weights.price_last_sun * (held == 1) + weights.price_per_epoch * (state.epoch - 2)
    stake.price = time * (price + weights.price_few_rivals / (1 + bit_count(stake.rival_suns)))
    stake.premium = time * weights.price_high


@rule
def sun_price(stake: Stake, sun: int) -> float:
    """What a face-up sun can be expected to buy later in this epoch."""
    return stake.price + stake.premium / (1 + 0.35 * bit_count(stake.rival_suns >> sun))


@rule
def suns_worth(state: State, rules: Rules, knowledge: Knowledge, stake: Stake, total: int) -> float:
    """What suns that add up to `total` are worth beyond this epoch's auctions."""
    if state.epoch < s.EPOCHS:
        return knowledge.pip_worth * total
    doubt = 0.1 + 1.5 * min(bit_count(stake.rival_suns), rules.ra_limit - state.ra_count - 1, 4)
    most, fewest = ahead(total - stake.best_total, doubt), ahead(stake.worst_total - total, doubt)
    return knowledge.weights.sun_total * (rules.scoring.most_suns * most + rules.scoring.fewest_suns * fewest)


@rule
def ahead(lead: int, doubt: float) -> float:
    """Roughly the chance that a lead holds; a tie counts as a lead."""
    return 0.5 + 0.5 * (lead + 0.5) / (abs(lead + 0.5) + doubt)


@entry
def evaluate(state: State, rules: Rules, knowledge: Knowledge, values: Array[float]) -> None:
    """A softmax over expected final scores, which sharpens as the game runs out."""
    weights, best, total = knowledge.weights, -math.inf, 0.0
    for seat in range(rules.players):
        player = state.players[seat]
        outlook = outlook_with(state, rules, knowledge, bit_count(player.suns_up))
        values[seat] = player.score + weights.judge_tiles * worth(state, rules, knowledge, outlook, seat, player.tiles)
        stake = Stake()
        appraise(state, rules, knowledge, seat, stake)
        values[seat] += weights.judge_suns * suns_worth(state, rules, knowledge, stake, player.sun_total)
        suns = player.suns_up
        while suns:
            values[seat] += weights.judge_price * sun_price(stake, lowest_bit(suns))
            suns &= suns - 1
        best = max(best, values[seat])
    spread = 0.1 + abs(weights.judge_spread) * math.sqrt(s.EPOCHS + 1 - state.epoch - state.ra_count / rules.ra_limit)
    for seat in range(rules.players):
        values[seat] = math.exp((values[seat] - best) / spread)
        total += values[seat]
    for seat in range(rules.players):
        values[seat] /= total
