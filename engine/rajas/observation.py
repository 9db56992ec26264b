"""The position as numbers near 0 to 1, from one seat's point of view: that seat first, then those to its left.

The observer's province and the river ahead of its boat are shown in full, and the others' provinces in sums.
"""

from durbar.engine.compiled import Array, Float32, Record, array, bit_count, entry, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import die_number, most_pips
from durbar.engine.rajas.legal import fee, has_visited
from durbar.engine.rajas.province import (
    assorted_takings,
    open_cells,
    roads_at,
    roads_toward,
    takings,
    tile_fame,
    yields_reached,
)
from durbar.engine.rajas.scoring import margin, multiplier, space_ahead, yield_reward
from durbar.engine.rajas.state import Player, Reward, Rules, State, Tile, Track

STRAIGHT = s.SHAPES["straight"]


class RewardObservation(Record):
    points: Float32  # fame and half of money, as the observer would get them now
    dice: Float32
    other: Float32  # karma and upgrades
    action: Float32  # a boat move or a chamber


class TileObservation(Record):
    cost: Float32
    affordable: Float32
    road_ends: Float32
    straight: Float32
    fame: Float32  # at the observer's levels
    buildings: Array[Float32] = array(s.BUILDINGS)
    markets: Array[Float32] = array(s.GOODS)


class CellObservation(Record):
    is_open: Float32
    cost: Float32  # of a tile that could still be covered
    roads: Array[Float32] = array(s.SIDES)


class SeatObservation(Record):
    progress: Float32  # 1 when the markers meet
    lead: Float32  # over the observer
    fame: Float32
    money: Float32
    near_fame_bonus: Float32  # 1 / the spaces to the next bonus or worker
    near_money_bonus: Float32
    finished: Float32
    deciding: Float32
    start_player: Float32
    next_start_player: Float32
    extra_workers: Float32
    workers_left: Float32
    used_assorted: Float32
    karma: Float32
    dice_held: Float32
    dice: Array[Float32] = array(s.DICE)
    pips: Array[Float32] = array(s.COLOURS)  # the most that each colour can pay
    levels: Array[Float32] = array(s.BUILDINGS)
    assorted: Float32
    one_kind: Array[Float32] = array(s.GOODS)
    tiles: Float32
    open_cells: Float32
    boat: Float32
    past_bridge: Float32


class Observation(Record):
    phase: Array[Float32] = array(len(s.PHASES))
    round: Float32
    stage: Array[Float32] = array(s.MAX_WORKERS)
    last_stage: Float32
    spaces_free: Array[Float32] = array(s.SPACES)
    fees: Array[Float32] = array(s.HARBOR + 1)
    supply: Array[Float32] = array(s.COLOURS)
    display: Array[TileObservation] = array(s.STACKS)
    river_ahead: Array[RewardObservation] = array(s.PORTUGUESE_SPACES)
    pool: Array[Float32] = array(s.MAX_YIELD_TILES)
    # The turn under way.
    space: Array[Float32] = array(s.SPACES)  # that waits for its entry die
    tile: TileObservation
    covering: Float32
    pips_owed: Float32
    chosen_cell: Array[Array[Float32]] = array(3, s.SIDES)  # by side: a road to meet, a new yield, an empty cell
    dice_owed: Array[Float32] = array(s.ANY + 1)
    unrolled: Array[Float32] = array(s.COLOURS)
    pending: Array[Float32] = array(s.PARTS)
    reward: RewardObservation  # the bonus on offer, or the yield tile being laid
    # The observer's province, row by row.
    cells: Array[CellObservation] = array(s.MAX_CELLS)
    yields: Array[Float32] = array(s.MAX_YIELDS)  # the sum of a `RewardObservation`, until it has been paid
    seats: Array[SeatObservation] = array(s.MAX_PLAYERS)  # last, so that absent seats can be cut off


@entry
def observe(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    player = state.players[observer]
    seen.phase[state.phase] = 1
    seen.round = state.round / 8
    seen.stage[max(state.stage - 1, 0)] = 1
    seen.last_stage = state.finishers > 0
    for space in range(s.SPACES):
        seen.spaces_free[space] = min(rules.capacity[space] - state.used[space], 2) / 2
    for space in range(s.HARBOR + 1):
        seen.fees[space] = fee(state, rules, space) / 4
    for colour in range(s.COLOURS):
        seen.supply[colour] = state.supply[colour] / 10
    for stack in range(s.STACKS):
        tile = rules.tiles[state.display[stack]]
        observe_tile(player, tile, seen.display[stack])
        pips = most_pips(player.hand.dice[stack // s.BACKS], player.hand.karma)
        seen.display[stack].affordable = 0 < tile.cost <= pips
    for distance in range(s.PORTUGUESE_SPACES):
        reward = rules.rewards[state.river[space_ahead(state, rules, observer, distance + 1)]]
        observe_reward(player, rules, reward, seen.river_ahead[distance])
    for kind in range(s.MAX_YIELD_TILES):
        seen.pool[kind] = state.pool[kind] / 2
    observe_turn(state, rules, seen)
    observe_province(state, rules, observer, seen)
    for place in range(rules.players):
        observe_seat(state, rules, (observer + place) % rules.players, seen.seats[place])
        seen.seats[place].lead = (seen.seats[place].progress - seen.seats[0].progress) * rules.track_length / 10


@rule
def observe_tile(player: Player, tile: Tile, seen: TileObservation) -> None:
    seen.cost = tile.cost / 10
    seen.road_ends = bit_count(tile.roads) / 4
    seen.straight = tile.rotations >> STRAIGHT & 1
    seen.fame = tile_fame(player, tile) / 6
    for building in range(tile.building_count):
        seen.buildings[tile.buildings[building]] += 1
    for market in range(tile.market_count):
        seen.markets[tile.goods[market]] += tile.values[market] / 3


@rule
def observe_reward(player: Player, rules: Rules, reward: Reward, seen: RewardObservation) -> None:
    times = multiplier(player, rules, reward)
    seen.points = times * (reward.fame + reward.money / 2) / 4
    for count in reward.dice:
        seen.dice += times * count / 3
    seen.other = reward.karma / 4 + (reward.parts >> s.UPGRADE_PART & 1) / 2
    seen.action = (reward.boat > 0) / 2 + (reward.chambers > 0)


@rule
def observe_turn(state: State, rules: Rules, seen: Observation) -> None:
    player, phase = state.players[state.seat], state.phase
    observe_tile(player, rules.tiles[state.tile], seen.tile)
    seen.covering = state.covering
    seen.pips_owed = state.pips_owed / 10
    if phase == s.ENTERING:
        seen.space[state.space] = 1
    elif phase == s.TURNING_TILE:
        empty = (rules.cells & ~player.province.built) << s.WIDTH >> state.cell  # from the cell to the north
        for side, neighbour in enumerate((0, s.WIDTH + 1, 2 * s.WIDTH, s.WIDTH - 1)):
            seen.chosen_cell[0][side] = roads_toward(player.province, state.cell) >> side & 1
            seen.chosen_cell[1][side] = yields_reached(player.province, rules, state.cell, 1 << side) > 0
            seen.chosen_cell[2][side] = empty >> neighbour & 1
    elif phase == s.OFFERED_BONUS:
        observe_reward(player, rules, rules.rewards[state.pending[state.offer].reward], seen.reward)
    elif phase == s.CHOOSING_SLOT:
        observe_reward(player, rules, rules.rewards[rules.yield_tiles[state.yield_tile].reward], seen.reward)
    for colour in range(s.ANY + 1):
        seen.dice_owed[colour] = state.dice_owed[colour] / 2
    for colour in range(s.COLOURS):
        seen.unrolled[colour] = state.unrolled[colour] / 2
    for index in range(state.pending_count):
        for part in range(s.PARTS):
            seen.pending[part] += state.pending[index].parts >> part & 1


@rule
def observe_province(state: State, rules: Rules, observer: int, seen: Observation) -> None:
    player = state.players[observer]
    province, cells = player.province, rules.cells
    for place in range(bit_count(cells)):
        cell, shown = lowest_bit(cells), seen.cells[place]
        cells &= cells - 1
        shown.is_open = open_cells(province, rules) >> cell & 1
        if province.tiles[cell]:
            shown.cost = 0 if province.covered >> cell & 1 else rules.tiles[province.tiles[cell]].cost / 10
            for side in range(s.SIDES):
                shown.roads[side] = roads_at(province, cell) >> side & 1
    for slot in range(rules.yield_count):
        if not province.reached >> slot & 1:
            worth = RewardObservation()
            observe_reward(player, rules, rules.rewards[yield_reward(state, rules, observer, slot)], worth)
            seen.yields[slot] = worth.points + worth.dice + worth.other + worth.action


@rule
def observe_seat(state: State, rules: Rules, seat: int, seen: SeatObservation) -> None:
    player = state.players[seat]
    seen.progress = 1 + margin(player, rules) / rules.track_length
    seen.fame = player.fame / 40
    seen.money = player.money / 80
    seen.near_fame_bonus = nearness(rules.fame_track, player.fame, player.fame)
    seen.near_money_bonus = nearness(rules.money_track, player.most_money, player.money)
    seen.finished = 1 / player.met if player.met else 0
    seen.deciding = state.seat == seat
    seen.start_player = state.start_player == seat
    seen.next_start_player = state.next_start_player == seat
    seen.extra_workers = (player.workers - s.FIRST_WORKERS) / 2
    seen.workers_left = (player.workers - player.placed) / 4
    seen.used_assorted = has_visited(player, s.ASSORTED)
    seen.karma = player.hand.karma / s.MAX_KARMA
    seen.dice_held = player.hand.size / rules.seats[seat].dice_limit
    for colour in range(s.COLOURS):
        seen.pips[colour] = most_pips(player.hand.dice[colour], player.hand.karma) / 10
        for face in range(1, s.FACES + 1):
            seen.dice[die_number(colour, face)] = player.hand.dice[colour][face] / 2
    for kind in range(s.BUILDINGS):
        seen.levels[kind] = (player.levels[kind] - s.FIRST_LEVEL) / 2
    seen.assorted = assorted_takings(player.province) / 9
    for good in range(s.GOODS):
        seen.one_kind[good] = takings(player.province, good, s.FACES) / 10
    seen.tiles = bit_count(player.province.built) / 10
    seen.open_cells = bit_count(open_cells(player.province, rules)) / 5
    seen.boat = player.boat / rules.final_space
    seen.past_bridge = player.boat > rules.bridge


@rule
def nearness(track: Track, paid_up_to: int, marker: int) -> float:
    nearest = 1 / max(track.worker - marker, 1) if track.worker > paid_up_to else 0.0
    for bonus in range(track.bonus_count):
        if track.spaces[bonus] > paid_up_to:
            nearest = max(nearest, 1 / max(track.spaces[bonus] - marker, 1))
    return nearest
