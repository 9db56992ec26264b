"""The two tracks and the river: gains and what they set off, the margin, and the standings."""

from durbar.engine.compiled import Array, entry, lowest_bit, rule
from durbar.engine.rajas.province import assorted_takings, takings
from durbar.engine.rajas.state import (
    BUILDINGS,
    FIRST_LEVEL,
    GOODS,
    MAX_YIELDS,
    ONCE,
    PER_ASSORTED,
    PER_BEND,
    PER_BUILDING,
    PER_KARMA,
    PER_MARKET,
    PER_MARKET_TILE,
    PER_ONE_KIND,
    PER_THREE_SPACES,
    PER_UPGRADE,
    PER_WORKER,
    PER_YIELD_TILE,
    SHAPES,
    Player,
    Province,
    Reward,
    Rules,
    State,
    Track,
)

BEND = SHAPES["bend"]


@rule
def margin(player: Player, rules: Rules) -> int:
    """RG-48."""
    return player.fame + (player.money + 1) // 2 + player.head_start - rules.track_length


@entry
def standings(state: State, rules: Rules, scores: Array[float], ranks: Array[int]) -> None:
    """RG-50, RG-51."""
    for seat in range(rules.players):
        player = state.players[seat]
        scores[seat], ranks[seat] = margin(player, rules), 1
        for other in range(rules.players):
            rival = state.players[other]
            lead = margin(rival, rules) - margin(player, rules)
            ranks[seat] += lead > 0 or (lead == 0 and 0 < rival.met < player.met)


# Gains


@rule
def promise(state: State, rules: Rules, number: int) -> None:
    """Queue a reward for the player in turn."""
    reward = rules.rewards[number]
    if reward.parts:
        pending = state.pending[state.pending_count]
        pending.reward, pending.parts, pending.optional = number, reward.parts, reward.optional
        state.pending_count += 1


@rule
def gain(state: State, rules: Rules, fame: int, money: int, source: int) -> None:
    player = state.players[state.seat]
    player.half_points[source] += 2 * fame + money
    if fame:
        pass_spaces(state, rules, rules.fame_track, player.fame, player.fame + fame)
        player.fame += fame
    player.money += money
    if money > 0 and player.money > player.most_money:
        pass_spaces(state, rules, rules.money_track, player.most_money, player.money)
        player.most_money = player.money


@rule
def pass_spaces(state: State, rules: Rules, track: Track, before: int, after: int) -> None:
    """RG-44 to RG-46."""
    if before < track.worker <= after:
        gain_worker(state.players[state.seat], rules)
    for bonus in range(track.bonus_count):
        if before < track.spaces[bonus] <= after:
            promise(state, rules, track.bonuses[bonus])


@rule
def gain_worker(player: Player, rules: Rules) -> None:
    player.workers = min(player.workers + 1, rules.worker_limit)


@rule
def yield_reward(state: State, rules: Rules, seat: int, slot: int) -> int:
    """RG-56: a yield tile pays in place of the printed yield."""
    laid = state.players[seat].province.yield_tiles[slot]
    return rules.yield_tiles[laid - 1].reward if laid else rules.seats[seat].yields[slot]


# The river


@rule
def space_ahead(state: State, rules: Rules, seat: int, distance: int) -> int:
    """RG-42: the space that lies `distance` free spaces from a seat's boat, or 0 if the river ends before it."""
    free = (1 << rules.final_space) - 1
    for other in range(rules.players):
        free &= ~(1 << state.players[other].boat)
    free = (free | 1 << rules.final_space) & -2 << state.players[seat].boat
    for _ in range(distance - 1):
        free &= free - 1
    return lowest_bit(free) if free else 0


@rule
def sail(state: State, rules: Rules, distance: int) -> None:
    player, space = state.players[state.seat], space_ahead(state, rules, state.seat, distance)
    if player.boat <= rules.bridge < space:
        gain_worker(player, rules)  # RG-44
    player.boat = space
    promise(state, rules, state.river[space])


# Rewards that count something


@rule
def upgrades_made(player: Player) -> int:
    """RG-21."""
    upgrades = 0
    for kind in range(BUILDINGS):
        upgrades += player.levels[kind] - FIRST_LEVEL
    return upgrades


@rule
def multiplier(player: Player, rules: Rules, reward: Reward) -> int:
    """RG-43, RG-60: how many times a reward pays its fame, money and dice."""
    per, province, count = reward.per, player.province, 0
    if per == ONCE:
        count = 1
    elif per == PER_KARMA:
        count = player.hand.karma
    elif per == PER_UPGRADE:
        count = upgrades_made(player)
    elif per == PER_WORKER:
        count = player.workers
    elif per == PER_THREE_SPACES:
        count = player.boat // 3
    elif per == PER_ASSORTED:
        count = assorted_takings(province)
    elif per == PER_ONE_KIND:
        for good in range(GOODS):
            count = max(count, takings(province, good, reward.markets))
    elif per == PER_YIELD_TILE:
        for slot in range(MAX_YIELDS):
            count += province.yield_tiles[slot] > 0 and province.reached >> slot & 1 > 0
    else:
        count = count_on_tiles(province, rules, per)
    return count


@rule
def count_on_tiles(province: Province, rules: Rules, per: int) -> int:
    count, cells = 0, province.built
    while cells:
        tile = rules.tiles[province.tiles[lowest_bit(cells)]]
        cells &= cells - 1
        if per == PER_MARKET:
            count += tile.market_count
        elif per == PER_MARKET_TILE:
            count += tile.market_count > 0
        elif per == PER_BUILDING:
            count += tile.building_count
        elif per == PER_BEND:
            count += tile.roads == BEND
    return count
