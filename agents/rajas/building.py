"""What tiles are worth in a province: where to lay them, which to cover, and where yield tiles should wait."""

from durbar.agents.rajas.knowledge import STEPS, Knowledge
from durbar.agents.rajas.outlook import FAR, Outlook, face_worth, payment_loss, plan_worth, reward_worth
from durbar.engine.compiled import Array, bit_count, floats, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import most_pips
from durbar.engine.rajas.province import coverable_cells, fitting_rotations, open_cells, roads_at, yields_reached
from durbar.engine.rajas.scoring import yield_reward
from durbar.engine.rajas.state import GRID, SIDES, WIDTH, Hand, Province, Rules, State, Tile

LAID_TILE = 2.5  # roughly what a yield tile adds to the printed yield beneath it
SHAPE_ROADS, ROAD_MASKS = tuple(s.SHAPES.values()), 2**SIDES


@rule
def road_worth(rules: Rules, knowledge: Knowledge, province: Province, seat: int, cell: int) -> float:
    """Of a road that points at an empty cell."""
    worth = knowledge.road_worth[seat][cell]
    if rules.navaratnas:
        for slot in rules.yield_at[cell]:
            if slot and province.yield_tiles[slot - 1]:
                worth += LAID_TILE * knowledge.weights.road_yields
    return worth


@rule
def weigh_sides(
    state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, cell: int, sides: Array[float]
) -> int:
    """What a road end would be worth on each side of a cell. Returns the sides that would keep the province open."""
    province = state.players[outlook.seat].province
    opened, exits = open_cells(province, rules) & ~(1 << cell), 0
    for side in range(SIDES):
        neighbour, sides[side] = cell + STEPS[side], 0.0
        if yields_reached(province, rules, cell, 1 << side):
            reward = rules.rewards[yield_reward(state, rules, outlook.seat, rules.yield_at[cell][side] - 1)]
            sides[side] = reward_worth(state, rules, knowledge, outlook, reward, 1)
        elif neighbour >= 0 and (rules.cells & ~province.built) >> neighbour & 1:
            exits |= 1 << side
            if not opened >> neighbour & 1 or roads_at(province, cell) >> side & 1:
                sides[side] = outlook.later * road_worth(rules, knowledge, province, outlook.seat, neighbour)
    return ROAD_MASKS - 1 if opened and not province.built >> cell & 1 else exits


@rule
def roads_worth(knowledge: Knowledge, outlook: Outlook, sides: Array[float], exits: int, roads: int) -> float:
    worth = 0.0 if roads & exits else -knowledge.weights.dead_end * outlook.later
    for side in range(SIDES):
        worth += sides[side] * (roads >> side & 1)
    return worth


@rule
def best_roads_worth(knowledge: Knowledge, outlook: Outlook, sides: Array[float], exits: int, rotations: int) -> float:
    best = -1.0 * FAR
    while rotations:
        best = max(best, roads_worth(knowledge, outlook, sides, exits, lowest_bit(rotations)))
        rotations &= rotations - 1
    return best


@rule
def cell_worth(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, tile: Tile, cell: int) -> float:
    """Of laying `tile` there in its best rotation, apart from its face, and less what it takes the place of."""
    province, sides = state.players[outlook.seat].province, floats(SIDES)
    exits = weigh_sides(state, rules, knowledge, outlook, cell, sides)
    worth = best_roads_worth(knowledge, outlook, sides, exits, fitting_rotations(province, rules, tile, cell))
    if not province.built >> cell & 1:
        return worth - outlook.later * road_worth(rules, knowledge, province, outlook.seat, cell)
    worth -= roads_worth(knowledge, outlook, sides, exits, roads_at(province, cell))
    return worth - markets_loss(knowledge, outlook, rules.tiles[province.tiles[cell]])


@rule
def markets_loss(knowledge: Knowledge, outlook: Outlook, tile: Tile) -> float:
    weights, loss = knowledge.weights, 0.0
    for market in range(tile.market_count):
        good, value = tile.goods[market], tile.values[market]
        loss += value * (weights.market + weights.assorted * (outlook.takings[good] == value))
        loss += value * weights.one_kind * (outlook.takings[good] == outlook.best_takings)
    return loss * outlook.later


@rule
def purchase_loss(knowledge: Knowledge, outlook: Outlook, hand: Hand, colour: int, owed: int) -> float:
    """The dice paid, and the plans that they were kept for."""
    loss = outlook.plans[colour] - plan_worth(knowledge, outlook, colour, max(outlook.pips[colour] - owed - 1, 0), 0)
    return loss + payment_loss(knowledge, outlook, hand.dice[colour], hand.karma, owed)


@rule
def weigh_purchases(
    state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, stacks: int, profits: Array[float]
) -> float:
    """The profit of buying each of `stacks` in the quarry. Returns the best."""
    player, sides, places = state.players[outlook.seat], floats(SIDES), floats(ROAD_MASKS)
    for roads in SHAPE_ROADS:
        places[roads] = -FAR
    cells = open_cells(player.province, rules)
    while cells:  # tiles of one shape fit alike, so each shape is placed once
        cell, placed, unplaced = lowest_bit(cells), 0, stacks
        cells &= cells - 1
        exits = weigh_sides(state, rules, knowledge, outlook, cell, sides)
        used = outlook.later * road_worth(rules, knowledge, player.province, outlook.seat, cell)
        while unplaced:
            tile = rules.tiles[state.display[lowest_bit(unplaced)]]
            unplaced &= unplaced - 1
            if not placed >> tile.roads & 1:
                placed |= 1 << tile.roads
                rotations = fitting_rotations(player.province, rules, tile, cell)
                worth = best_roads_worth(knowledge, outlook, sides, exits, rotations) - used
                places[tile.roads] = max(places[tile.roads], worth)
    best = -1.0 * FAR
    while stacks:
        stack = lowest_bit(stacks)
        stacks &= stacks - 1
        tile = rules.tiles[state.display[stack]]
        profits[stack] = face_worth(knowledge, outlook, player, tile) + places[tile.roads]
        profits[stack] -= purchase_loss(knowledge, outlook, player.hand, stack // s.BACKS, tile.cost)
        best = max(best, profits[stack])
    return best


@rule
def covering_profit(
    state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, hand: Hand, stack: int
) -> float:
    """Of the best covering with a stack's top tile, with its roads only counted."""
    player, tile, colour = state.players[outlook.seat], rules.tiles[state.display[stack]], stack // s.BACKS
    best, cells = -1.0 * FAR, coverable_cells(player.province, rules, tile, most_pips(hand.dice[colour], hand.karma))
    if not cells:
        return best
    while cells:
        old = rules.tiles[player.province.tiles[lowest_bit(cells)]]
        cells &= cells - 1
        worth = knowledge.weights.road_end * outlook.later * (bit_count(tile.roads) - bit_count(old.roads))
        worth -= markets_loss(knowledge, outlook, old)
        best = max(best, worth - purchase_loss(knowledge, outlook, hand, colour, tile.cost - old.cost))
    return best + face_worth(knowledge, outlook, player, tile)


@rule
def slot_profit(state: State, rules: Rules, knowledge: Knowledge, outlook: Outlook, kind: int, slot: int) -> float:
    """Of laying a yield tile: what it adds to the printed yield, halved for each tile that it lies from a road."""
    province, chance, cell = state.players[outlook.seat].province, 1.0, 0
    for place in range(GRID * SIDES):
        if rules.yield_at[place // SIDES][place % SIDES] == slot + 1:
            cell = place // SIDES
    near, empty = open_cells(province, rules), rules.cells & ~province.built
    while chance > 0.01 and not near >> cell & 1:
        near |= (near << 1 | near >> 1 | near << WIDTH | near >> WIDTH) & empty
        chance /= 2
    laid, printed = rules.rewards[rules.yield_tiles[kind].reward], rules.rewards[rules.seats[outlook.seat].yields[slot]]
    added = reward_worth(state, rules, knowledge, outlook, laid, s.COLOURS) + LAID_TILE * (laid.per != s.ONCE)
    return chance * (added - reward_worth(state, rules, knowledge, outlook, printed, s.COLOURS))
