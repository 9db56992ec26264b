"""What a network reads of Rajas: each seat's means, and the heuristic's prices for them and for each action."""

import math

from durbar.agents.rajas.building import road_worth, weigh_purchases
from durbar.agents.rajas.heuristic import price_actions
from durbar.agents.rajas.knowledge import MAX_LEGAL, Knowledge
from durbar.agents.rajas.outlook import Outlook, plan_dice, survey, voyage_worth
from durbar.engine.compiled import Array, Float32, Record, array, bit_count, entry, floats, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import colour_of, count_dice, counted, face_of, most_pips
from durbar.engine.rajas.legal import fee, has_visited
from durbar.engine.rajas.observation import RewardObservation, observe_reward
from durbar.engine.rajas.province import (
    affordable_stacks,
    open_cells,
    takings,
    tile_fame,
    tile_money,
    yields_reached,
)
from durbar.engine.rajas.scoring import margin, space_ahead, upgrades_made
from durbar.engine.rajas.state import COLOURS, FACES, GOODS, MAX_PLAYERS, STACKS, Player, Rules, State, Tile

STEPS = 5  # of a distance that is shown one space at a time
BOAT_PLACES = 28


class Table(Record):
    left: Float32  # for the leader to go
    near_end: Array[Float32] = array(8)  # the same, in threes
    last_stage: Float32
    round: Array[Float32] = array(7)
    stage: Array[Float32] = array(s.MAX_WORKERS)
    turns_left: Float32  # in this round
    full: Array[Float32] = array(s.SPACES)
    fees: Array[Float32] = array(s.HARBOR + 1)
    scarce: Float32  # colours that the supply is short of


class Seat(Record):
    is_fixed: Float32
    order: Array[Float32] = array(MAX_PLAYERS)  # from the seat in turn
    start_order: Array[Float32] = array(MAX_PLAYERS)
    next_start_order: Array[Float32] = array(MAX_PLAYERS)
    to_play: Float32  # in this stage
    workers: Array[Float32] = array(4)
    workers_left: Array[Float32] = array(s.MAX_WORKERS + 1)
    lead: Float32  # over the table's mean
    over_best: Float32
    near_end: Array[Float32] = array(8)
    met: Array[Float32] = array(2)
    fame: Float32
    money: Float32
    odd_money: Float32
    poor: Array[Float32] = array(STEPS)
    to_worker: Array[Float32] = array(3)  # by fame, money and boat; more, the nearer
    workers_on_offer: Array[Float32] = array(3)
    to_bonus: Array[Float32] = array(2)
    bonus_sails: Array[Float32] = array(2)
    karma: Array[Float32] = array(s.MAX_KARMA + 1)
    dice: Float32
    full_hand: Float32
    few_dice: Array[Float32] = array(3)
    faces: Array[Float32] = array(FACES)
    chambers: Array[Float32] = array(FACES)  # that are free, and that it has the face for
    colours: Float32
    pips: Array[Float32] = array(COLOURS)  # these three and the next are sorted, from the greatest
    plans: Array[Float32] = array(COLOURS)
    takings: Array[Float32] = array(GOODS)
    affordable_colours: Array[Float32] = array(3)
    best_purchase: Float32
    levels: Array[Float32] = array(3)  # how many kinds of building have each
    upgrades: Float32
    assorted: Float32
    assorted_now: Float32  # these two, if a space is free
    one_kind_now: Float32
    markets: Float32
    tiles: Float32
    coverable: Float32  # the pips that the cheapest tile cost, from 10 down
    open_cells: Array[Float32] = array(STEPS)
    best_road: Float32
    roads: Float32
    yields_reached: Float32
    boat: Array[Float32] = array(BOAT_PLACES)
    voyages: Array[Float32] = array(4)  # of 1, 2, 3 and 6 spaces


class Context(Record):
    table: Table
    own: Seat
    phase: Array[Float32] = array(s.ROLLING)
    space: Array[Float32] = array(s.SPACES)
    covering: Float32
    pips_owed: Float32
    dice_owed: Float32
    rivals_workers: Float32  # the most, and the most that are left
    rivals_workers_left: Float32
    rivals_buyers: Float32  # who could build this round


class Option(Record):
    hint: Float32
    is_favourite: Float32
    loss: Array[Float32] = array(3)  # against the favourite, up to a third of a point, one point and four
    price: Float32
    space: Array[Float32] = array(s.SPACES)  # with all terraces, balconies and goods as the first of their kind
    is_last_place: Float32
    denies: Float32  # what a rival could still make there
    stops: Float32
    face: Array[Float32] = array(FACES)
    is_flipped: Float32
    is_return: Float32
    same_face: Float32  # other dice that show it
    pips: Float32  # of the colour, as they are
    dice: Float32
    short: Array[Float32] = array(STEPS)  # of the cheapest tile of that colour, in twos; 0 if it can be paid
    cost: Float32
    fame: Float32
    money: Float32
    buildings: Float32
    road_ends: Float32
    best_good: Float32  # market value of the good that it has most of
    new_good: Float32  # what the assorted market would add
    yields: Float32
    exits: Float32
    road: Float32
    level: Float32
    distance: Float32
    crosses_bridge: Float32
    reward: RewardObservation
    boat: Array[Float32] = array(BOAT_PLACES)


@entry
def stream(state: State, rules: Rules) -> int:
    """Each seat's dice of each colour, and each stack."""
    if state.phase != s.ROLLING:
        return state.phase * s.STACKS + state.stack * (state.phase == s.REVEALING)
    colour = 0
    while state.unrolled[colour] == 0:
        colour += 1
    return state.seat * COLOURS + colour


@entry
def position(
    state: State, rules: Rules, knowledge: Knowledge, table: Table, seats: Array[Seat], owners: Array[int]
) -> int:
    read_table(state, rules, table)
    for seat in range(rules.players):
        read_seat(state, rules, seat, seats[seat])
        read_prospects(state, rules, knowledge, seat, seats[seat])
    return rules.players


@entry
def choice(
    state: State,
    rules: Rules,
    knowledge: Knowledge,
    actions: Array[int],
    count: int,
    seen: Context,
    options: Array[Option],
) -> None:
    prices, favourite = floats(MAX_LEGAL), 0
    price_actions(state, rules, knowledge, actions, count, prices)
    for index in range(count):
        favourite = index if prices[index] > prices[favourite] else favourite
    for index in range(count):
        option, loss = options[index], min(prices[favourite] - prices[index], 4.0)
        option.is_favourite, option.price = index == favourite, max(-1.0, min(prices[index] / 5, 3.0))
        option.hint, option.loss[0], option.loss[1], option.loss[2] = (
            -2 * loss,
            min(3 * loss, 1),
            min(loss, 1),
            loss / 4,
        )
        read_option(state, rules, knowledge, actions[index], option)
    read_table(state, rules, seen.table)
    read_seat(state, rules, state.seat, seen.own)
    seen.phase[state.phase], seen.covering, seen.pips_owed = 1, state.covering, state.pips_owed / 6
    if state.phase != s.TURN and state.space < s.SPACES:
        seen.space[kind_of(state.space)] = 1
    for owed in state.dice_owed:
        seen.dice_owed += owed / 2
    for seat in range(rules.players):
        rival = state.players[seat]
        if seat != state.seat:
            seen.rivals_workers = max(seen.rivals_workers, (rival.workers - s.FIRST_WORKERS) / 2)
            seen.rivals_workers_left = max(seen.rivals_workers_left, (rival.workers - rival.placed) / 3)
            if state.phase == s.TURN and rival.placed < rival.workers:
                seen.rivals_buyers += (affordable_stacks(state, rules, rival.hand) > 0) / 2


@rule
def kind_of(space: int) -> int:
    if s.ONE_KIND <= space < s.OUTER_TERRACE:
        return s.ONE_KIND
    return space - (space - s.TERRACE) % COLOURS if s.TERRACE <= space < s.GREAT_MOGUL else space


@rule
def is_free(state: State, rules: Rules, space: int) -> bool:
    return state.used[space] < rules.capacity[space]


@rule
def mark_near_end(places: Array[Float32], left: int) -> None:
    """A marker between two places is shown in both."""
    near, share = max(left, 0) // 3, max(left, 0) % 3 / 3
    if near < 8:
        places[near] = 1 - share
    if near < 7:
        places[near + 1] = share


@rule
def sort_down(values: Array[Float32], count: int) -> None:
    for last in range(count - 1, 0, -1):
        for place in range(last):
            values[place], values[place + 1] = (
                max(values[place], values[place + 1]),
                min(values[place], values[place + 1]),
            )


@rule
def read_table(state: State, rules: Rules, seen: Table) -> None:
    left = rules.track_length
    for seat in range(rules.players):
        left = min(left, -margin(state.players[seat], rules))
        seen.turns_left += (state.players[seat].workers - state.players[seat].placed) / (3 * rules.players)
    seen.left, seen.last_stage = left / 30, state.finishers > 0
    mark_near_end(seen.near_end, left)
    seen.round[max(min(state.round, len(seen.round)), 1) - 1] = seen.stage[max(state.stage - 1, 0)] = 1
    for space in range(s.SPACES):
        seen.full[space] = not is_free(state, rules, space)
    for space in range(s.HARBOR + 1):
        seen.fees[space] = fee(state, rules, space) / 3
    for colour in range(COLOURS):
        seen.scarce += state.supply[colour] < 2


@rule
def read_seat(state: State, rules: Rules, seat: int, seen: Seat) -> None:
    player, players, best, mean = state.players[seat], rules.players, -1000, 0.0
    own, from_start = margin(player, rules), (seat - state.start_player) % players
    for other in range(players):
        mean += margin(state.players[other], rules) / players
        best = max(best, margin(state.players[other], rules)) if other != seat else best
    seen.order[(seat - state.seat) % players] = seen.start_order[from_start] = 1
    seen.next_start_order[(seat - state.next_start_player) % players] = 1
    seen.to_play = player.placed < player.workers and from_start >= (state.seat - state.start_player) % players
    seen.workers[player.workers - s.FIRST_WORKERS] = seen.workers_left[player.workers - player.placed] = 1
    seen.lead, seen.over_best = (own - mean) / 6, (own - best) / 6
    mark_near_end(seen.near_end, -own)
    if player.met:
        seen.met[min(player.met, 2) - 1] = 1
    seen.fame, seen.money, seen.odd_money = player.fame / 20, player.money / 40, player.money & 1
    if player.money < STEPS:
        seen.poor[player.money] = 1
    if player.workers < rules.worker_limit:
        read_worker(seen, 0, rules.fame_track.worker > player.fame, (rules.fame_track.worker - player.fame) / 5)
        read_worker(
            seen, 1, rules.money_track.worker > player.most_money, (rules.money_track.worker - player.money) / 8
        )
        read_worker(seen, 2, player.boat <= rules.bridge, (rules.bridge + 1 - player.boat) / 5)
    seen.boat[player.boat * (BOAT_PLACES - 1) // max(rules.final_space, BOAT_PLACES - 1)] = 1
    read_hand(state, rules, seat, seen)
    read_province(state, rules, player, seen)


@rule
def read_worker(seen: Seat, track: int, on_offer: bool, turns: float) -> None:
    if on_offer:
        seen.workers_on_offer[track], seen.to_worker[track] = 1, 2 / (1 + turns)


@rule
def read_hand(state: State, rules: Rules, seat: int, seen: Seat) -> None:
    hand = state.players[seat].hand
    seen.karma[hand.karma], seen.dice = 1, hand.size / 4
    seen.full_hand = max(hand.size + 3 - rules.seats[seat].dice_limit, 0) / 2
    if hand.size < len(seen.few_dice):
        seen.few_dice[hand.size] = 1
    for colour in range(COLOURS):
        seen.pips[colour] = most_pips(hand.dice[colour], hand.karma) / 8
        seen.colours += (seen.pips[colour] > 0) / 3
        for face in range(FACES):
            seen.faces[face] += hand.dice[colour][face + 1] / 2
    sort_down(seen.pips, COLOURS)
    for face in range(FACES):
        shown = 1.0 if seen.faces[face] else 0.5 * (hand.karma > 0 and seen.faces[FACES - 1 - face] > 0)
        seen.chambers[face] = shown * is_free(state, rules, s.GREAT_MOGUL + face)


@rule
def read_province(state: State, rules: Rules, player: Player, seen: Seat) -> None:
    province = player.province
    for kind in range(s.BUILDINGS):
        seen.levels[player.levels[kind] - s.FIRST_LEVEL] += 0.5
    for good in range(GOODS):
        seen.takings[good] = takings(province, good, FACES) / 6
        seen.assorted += takings(province, good, 1) / 6
        seen.one_kind_now = max(seen.one_kind_now, seen.takings[good] * is_free(state, rules, s.ONE_KIND + good))
        for value in range(1, s.MAX_MARKET + 1):
            seen.markets += province.markets[good][value] / 5
    sort_down(seen.takings, GOODS)
    seen.assorted_now = seen.assorted * (is_free(state, rules, s.ASSORTED) and not has_visited(player, s.ASSORTED))
    seen.upgrades, seen.tiles = upgrades_made(player) / 3, bit_count(province.built) / 5
    seen.open_cells[min(bit_count(open_cells(province, rules)), STEPS - 1)] = 1
    seen.yields_reached, cells = bit_count(province.reached) / 4, province.built & ~province.covered
    while cells:
        if province.tiles[lowest_bit(cells)]:
            seen.coverable = max(seen.coverable, (10 - rules.tiles[province.tiles[lowest_bit(cells)]].cost) / 5)
        cells &= cells - 1


@rule
def read_prospects(state: State, rules: Rules, knowledge: Knowledge, seat: int, seen: Seat) -> None:
    """The policy has these through the prices of its actions."""
    player, outlook, colours = state.players[seat], Outlook(), 0
    survey(state, rules, knowledge, seat, outlook)
    plan_dice(state, rules, knowledge, outlook)
    for track, pace in enumerate((outlook.fame, outlook.money)):
        seen.to_bonus[track] = 2 / (1 + pace.to_bonus / (2 + 2 * track))
        seen.bonus_sails[track] = seen.to_bonus[track] * pace.bonus_sails
    stacks = affordable_stacks(state, rules, player.hand) if open_cells(player.province, rules) else 0
    for colour in range(COLOURS):
        seen.plans[colour] = outlook.plans[colour] / 2
        colours += stacks >> colour * s.BACKS & (1 << s.BACKS) - 1 > 0
    sort_down(seen.plans, COLOURS)
    seen.affordable_colours[min(colours, 2)] = 1
    if stacks:
        seen.best_purchase = max(weigh_purchases(state, rules, knowledge, outlook, stacks, floats(STACKS)), 0.0) / 5
    cells = open_cells(player.province, rules)
    while cells:
        worth = road_worth(rules, knowledge, player.province, seat, lowest_bit(cells))
        seen.best_road, seen.roads = max(seen.best_road, worth / 2), seen.roads + worth
        cells &= cells - 1
    seen.roads = math.sqrt(max(seen.roads, 0.0)) / 2
    for place, distance in enumerate((1, 2, 3, s.PORTUGUESE_SPACES)):
        seen.voyages[place] = max(voyage_worth(state, rules, knowledge, outlook, distance), 0.0) / 5


@rule
def read_option(state: State, rules: Rules, knowledge: Knowledge, action: int, seen: Option) -> None:
    player = state.players[state.seat]
    if action < s.SPACES:
        read_space(state, rules, action, seen)
    elif s.STACK <= action < s.PAY:
        read_tile(player, rules.tiles[state.display[action - s.STACK]], seen)
        read_colour(state, rules, (action - s.STACK) // s.BACKS, seen)
    elif s.PAY <= action < s.DONE:
        die, flipped = (action - s.PAY) % s.DICE, s.FLIP <= action < s.REROLL
        seen.face[face_of(die) - 1], seen.is_flipped, seen.is_return = 1, flipped, action >= s.RETURN
        seen.cost = counted(face_of(die), flipped) / 6
        for colour in range(COLOURS):
            seen.same_face += player.hand.dice[colour][face_of(die)] - (colour == colour_of(die))
        read_colour(state, rules, colour_of(die), seen)
    elif s.SAIL < action < s.CELL:
        read_voyage(state, rules, action - s.SAIL, seen)
    elif state.phase == s.CHOOSING_CELL:
        seen.road = road_worth(rules, knowledge, player.province, state.seat, action - s.CELL) / 2
        seen.cost = rules.tiles[player.province.tiles[action - s.CELL]].cost / 6
        read_roads(state, rules, action - s.CELL, 2**s.SIDES - 1, seen)
    elif state.phase == s.TURNING_TILE:
        read_roads(state, rules, state.cell, action - s.ROADS, seen)
    elif s.TAKE <= action < s.UPGRADE:
        read_colour(state, rules, action - s.TAKE, seen)
    elif state.phase == s.UPGRADING:
        seen.level = player.levels[action - s.UPGRADE] - s.FIRST_LEVEL
    seen.stops = action == s.DONE


@rule
def read_space(state: State, rules: Rules, space: int, seen: Option) -> None:
    seen.space[kind_of(space)], seen.is_last_place = 1, rules.capacity[space] - state.used[space] == 1
    if s.ONE_KIND <= space < s.OUTER_TERRACE:
        for seat in range(rules.players):
            player, money = state.players[seat], takings(state.players[seat].province, space - s.ONE_KIND, FACES) / 6
            if seat == state.seat:
                seen.money = money
            elif player.placed < player.workers:
                seen.denies = max(seen.denies, money)
    elif s.TERRACE <= space < s.BALCONY:
        read_colour(state, rules, space - s.TERRACE, seen)
    elif s.BALCONY <= space < s.GREAT_MOGUL:
        seen.dice = count_dice(state.players[state.seat].hand.dice[space - s.BALCONY]) / 2
    elif space == s.PORTUGUESE:
        read_voyage(state, rules, s.PORTUGUESE_SPACES, seen)


@rule
def read_colour(state: State, rules: Rules, colour: int, seen: Option) -> None:
    hand, cheapest = state.players[state.seat].hand, 100
    pips = most_pips(hand.dice[colour], hand.karma)
    for stack in range(colour * s.BACKS, (colour + 1) * s.BACKS):
        cheapest = min(cheapest, rules.tiles[state.display[stack]].cost) if state.display[stack] else cheapest
    seen.pips, seen.dice = pips / 8, count_dice(hand.dice[colour]) / 2
    seen.short[min(max(cheapest - pips + 1, 0) // 2, STEPS - 1)] = 1


@rule
def read_tile(player: Player, tile: Tile, seen: Option) -> None:
    seen.cost, seen.fame, seen.money = tile.cost / 6, tile_fame(player, tile) / 4, tile_money(tile) / 4
    seen.buildings, seen.road_ends = tile.building_count, (bit_count(tile.roads) - 2) / 2
    for market in range(tile.market_count):
        seen.best_good += takings(player.province, tile.goods[market], FACES) * tile.values[market] / 15
        seen.new_good += max(tile.values[market] - takings(player.province, tile.goods[market], 1), 0) / 3


@rule
def read_roads(state: State, rules: Rules, cell: int, roads: int, seen: Option) -> None:
    province = state.players[state.seat].province
    seen.yields = bit_count(yields_reached(province, rules, cell, roads))
    empty = (
        (rules.cells & ~province.built & ~open_cells(province, rules)) << s.WIDTH >> cell
    )  # from the cell to the north
    for side, neighbour in enumerate((0, s.WIDTH + 1, 2 * s.WIDTH, s.WIDTH - 1)):
        seen.exits += (empty >> neighbour & roads >> side & 1) / 2


@rule
def read_voyage(state: State, rules: Rules, distance: int, seen: Option) -> None:
    player, space = state.players[state.seat], space_ahead(state, rules, state.seat, distance)
    seen.distance, seen.crosses_bridge = (space - player.boat) / 4, player.boat <= rules.bridge < space
    seen.boat[space * (BOAT_PLACES - 1) // max(rules.final_space, BOAT_PLACES - 1)] = 1
    observe_reward(player, rules, rules.rewards[state.river[space]], seen.reward)
