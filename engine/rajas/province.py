"""A province: where tiles fit, what they cost, and what its markets and buildings are worth."""

from durbar.engine.compiled import lowest_bit, rule
from durbar.engine.rajas.dice import most_pips
from durbar.engine.rajas.state import (
    BACKS,
    COLOURS,
    EAST,
    GOODS,
    MAX_MARKET,
    NORTH,
    SIDES,
    SOUTH,
    WEST,
    WIDTH,
    Hand,
    Player,
    Province,
    Rules,
    State,
    Tile,
)

# Roads


@rule
def roads_at(province: Province, cell: int) -> int:
    roads = 0
    for side in range(SIDES):
        roads |= (province.roads[side] >> cell & 1) << side
    return roads


@rule
def set_roads(province: Province, cell: int, roads: int) -> None:
    for side in range(SIDES):
        province.roads[side] = province.roads[side] & ~(1 << cell) | (roads >> side & 1) << cell


@rule
def roads_toward(province: Province, cell: int) -> int:
    """The sides of `cell` at which a neighbour's road ends."""
    roads = province.roads
    return (
        (roads[SOUTH] << WIDTH >> cell & 1) << NORTH
        | (roads[WEST] >> 1 >> cell & 1) << EAST
        | (roads[NORTH] >> WIDTH >> cell & 1) << SOUTH
        | (roads[EAST] << 1 >> cell & 1) << WEST
    )


@rule
def open_cells(province: Province, rules: Rules) -> int:
    """RG-25. Every tile is linked to the residence, so any road end will do, and any tile can be turned to meet it."""
    roads = province.roads
    pointed_at = roads[NORTH] >> WIDTH | roads[EAST] << 1 | roads[SOUTH] << WIDTH | roads[WEST] >> 1
    return pointed_at & rules.cells & ~province.built


@rule
def stays_linked(province: Province, rules: Rules, cell: int, roads: int) -> bool:
    """RG-39b: whether every tile would be linked to the residence, with these roads on `cell`."""
    others = ~(1 << cell)
    north = province.roads[NORTH] & others | (roads >> NORTH & 1) << cell
    east = province.roads[EAST] & others | (roads >> EAST & 1) << cell
    south = province.roads[SOUTH] & others | (roads >> SOUTH & 1) << cell
    west = province.roads[WEST] & others | (roads >> WEST & 1) << cell
    across, down = east & west >> 1, south & north >> WIDTH  # cells joined to the next one, and to the one below
    linked, before = 1 << rules.residence, 0
    while linked != before:
        before = linked
        linked |= (linked & across) << 1 | linked >> 1 & across | (linked & down) << WIDTH | linked >> WIDTH & down
    return province.built & ~linked == 0


@rule
def fitting_rotations(province: Province, rules: Rules, tile: Tile, cell: int) -> int:
    """Bit r is set if the tile may lie on `cell` with roads r, be the cell empty or not."""
    fitting, rotations, ends = 0, tile.rotations, roads_toward(province, cell)
    while rotations:
        roads = lowest_bit(rotations)
        rotations &= rotations - 1
        if roads & ends and (not province.built >> cell & 1 or stays_linked(province, rules, cell, roads)):
            fitting |= 1 << roads
    return fitting


@rule
def yields_reached(province: Province, rules: Rules, cell: int, roads: int) -> int:
    """RG-27: a mask of the yields that these roads would be the first to reach."""
    reached = 0
    for side in range(SIDES):
        reached |= (roads >> side & 1) << rules.yield_at[cell][side] >> 1
    return reached & ~province.reached


# Buying


@rule
def coverable_cells(province: Province, rules: Rules, tile: Tile, pips: int) -> int:
    """RG-39: the cells on which the Master Builder could put `tile`, with `pips` to pay the difference."""
    coverable, cells = 0, province.built & ~province.covered
    while cells:
        cell = lowest_bit(cells)
        cells &= cells - 1
        difference = tile.cost - rules.tiles[province.tiles[cell]].cost
        if 0 < difference <= pips and fitting_rotations(province, rules, tile, cell):
            coverable |= 1 << cell
    return coverable


@rule
def affordable_stacks(state: State, rules: Rules, hand: Hand) -> int:
    """RG-23: a mask of the stacks whose top tile `hand` can pay for in full."""
    stacks = 0
    for colour in range(COLOURS):
        pips = most_pips(hand.dice[colour], hand.karma)
        for stack in range(colour * BACKS, (colour + 1) * BACKS):
            stacks |= (0 < rules.tiles[state.display[stack]].cost <= pips) << stack
    return stacks


@rule
def covering_stacks(state: State, rules: Rules, hand: Hand, just_one: bool) -> int:
    """A mask of the stacks whose top tile the player in turn could cover one of theirs with, paying from `hand`."""
    stacks, province = 0, state.players[state.seat].province
    for colour in range(COLOURS):
        pips = most_pips(hand.dice[colour], hand.karma)
        for stack in range(colour * BACKS, (colour + 1) * BACKS):
            if pips and coverable_cells(province, rules, rules.tiles[state.display[stack]], pips):
                stacks |= 1 << stack
                if just_one:
                    return stacks
    return stacks


@rule
def lay_tile(province: Province, rules: Rules, number: int, cell: int, roads: int) -> None:
    """RG-25, RG-39d. It neither scores nor pays yields."""
    add_markets(province, rules.tiles[province.tiles[cell]], -1)
    add_markets(province, rules.tiles[number], 1)
    province.covered |= province.built & 1 << cell
    province.built |= 1 << cell
    province.tiles[cell] = number
    set_roads(province, cell, roads)


# Markets and buildings


@rule
def add_markets(province: Province, tile: Tile, change: int) -> None:
    for market in range(tile.market_count):
        province.markets[tile.goods[market]][tile.values[market]] += change


@rule
def tile_money(tile: Tile) -> int:
    return tile.values[0] + tile.values[1]


@rule
def tile_fame(player: Player, tile: Tile) -> int:
    fame = 0
    for building in range(tile.building_count):
        fame += player.levels[tile.buildings[building]]
    return fame


@rule
def takings(province: Province, good: int, markets: int) -> int:
    """RG-31: the values of the best `markets` markets of one good."""
    money = 0
    for value in range(MAX_MARKET, 0, -1):
        scored = min(markets, province.markets[good][value])
        money += scored * value
        markets -= scored
    return money


@rule
def assorted_takings(province: Province) -> int:
    """RG-29."""
    money = 0
    for good in range(GOODS):
        money += takings(province, good, 1)
    return money
