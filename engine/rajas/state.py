"""The records and numbers of Rajas of the Ganges.

A cell is `row * WIDTH + column`, and a set of cells is a bit mask. The last column is never used, so that a step
east or west cannot wrap into another row. A tile's roads are a mask of sides. Tiles, rewards and yield tiles are
numbered from 1 wherever 0 has to mean none.

Actions                                                    Chance outcomes
      0-21  a worker space, or pass      135-174  cell          0-23  a die's colour and face
     22-33  a stack's top tile           175-189  roads        24-27  the hand that starts
     34-81  pay a die, plain or flipped  190-193  take a die   28-33  a count along the river
    82-105  reroll a die                 194-197  upgrade      34-45  a river tile
   106-129  return a die                 198-229  yield tile   46-77  a yield tile
   130-134  done, accept, sail 1 to 3    230-249  slot         78 on  a province tile
"""

from durbar.engine.compiled import Array, Bool, Int8, Int16, Int32, Int64, Record, UInt8, array

COLOUR_NAMES = "blue", "green", "orange", "purple"
BACK_NAMES = "snake", "cow", "tiger"
BUILDING_NAMES = "temple", "palace", "fort", "mill"
GOOD_NAMES = "silk", "tea", "spice"
CHAMBER_NAMES = "great_mogul", "dancer", "yogi", "raja_man_singh", "master_builder", "portuguese"
SLOT_NAMES = "white", "yellow", "red", "brown"
SIDE_NAMES = "N", "E", "S", "W"
COLOURS, BACKS, BUILDINGS, GOODS, CHAMBERS, SIDES, FACES = 4, 3, 4, 3, 6, 4, 6
STACKS, DICE = COLOURS * BACKS, COLOURS * FACES
ANY = COLOURS  # in place of a colour
WHITE, BROWN = SLOT_NAMES.index("white"), SLOT_NAMES.index("brown")
NORTH, EAST, SOUTH, WEST = range(SIDES)
SHAPES = {"straight": 0b0101, "bend": 0b0011, "fork": 0b0111, "cross": 0b1111}

FIRST_WORKERS, MAX_WORKERS, MAX_KARMA, FIRST_LEVEL, TOP_LEVEL, MAX_SAIL, PORTUGUESE_SPACES = 3, 6, 3, 2, 4, 3, 6

# What a component file may hold.
MAX_PLAYERS, MAX_ROWS, WIDTH, MAX_CELLS, MAX_YIELDS, MAX_RIVER, MAX_BONUSES, MAX_FEES = 4, 5, 8, 20, 20, 40, 6, 12
MAX_STACK, MAX_YIELD_TILES, MAX_RIVER_TILES, MAX_MARKET, MAX_REWARDS = 10, 32, 12, 5, 160
GRID, MAX_TILES = MAX_ROWS * WIDTH, STACKS * MAX_STACK
MAX_PENDING = MAX_YIELDS + 2 * MAX_BONUSES + 4  # each of those pays once; then a space, the river, a chamber, a tile

QUARRY, HARBOR, ASSORTED, ONE_KIND = range(4)  # ONE_KIND plus the good
OUTER_TERRACE = ONE_KIND + GOODS
TERRACE = OUTER_TERRACE + 1  # plus the colour gained
BALCONY = TERRACE + COLOURS  # plus the colour paid
GREAT_MOGUL, DANCER, YOGI, RAJA_MAN_SINGH, MASTER_BUILDER, PORTUGUESE, PASS = range(
    BALCONY + COLOURS, BALCONY + COLOURS + CHAMBERS + 1
)
SPACES = PASS
STACK = PASS + 1  # plus colour * BACKS + back
PAY = STACK + STACKS  # plus the die: colour * FACES + face - 1
FLIP = PAY + DICE
REROLL = FLIP + DICE
RETURN = REROLL + DICE
DONE = RETURN + DICE
ACCEPT = DONE + 1
SAIL = ACCEPT  # plus the distance
CELL = SAIL + MAX_SAIL + 1
ROADS = CELL + GRID - 1  # plus the mask of sides
TAKE = ROADS + 2**SIDES  # plus the colour
UPGRADE = TAKE + COLOURS
YIELD_TILE = UPGRADE + BUILDINGS  # from here on, Navaratnas only
SLOT = YIELD_TILE + MAX_YIELD_TILES
ACTIONS = SLOT + MAX_YIELDS

FIRST_HAND = DICE
COUNT = FIRST_HAND + MAX_PLAYERS - 1  # plus the face
RIVER_TILE = COUNT + FACES + 1
DRAWN = RIVER_TILE + MAX_RIVER_TILES
REVEALED = DRAWN + MAX_YIELD_TILES - 1  # plus the tile

PHASES = (
    *("turn", "entry_die", "tile", "cell", "payment", "roads", "dice", "reroll", "upgrade", "sail", "chamber"),
    *("bonus", "yield_tile", "slot", "roll", "reveal", "draw", "seating", "river_count", "river_tile", "over"),
)
TURN, ENTERING, CHOOSING_TILE, CHOOSING_CELL, PAYING, TURNING_TILE, TAKING_DICE, REROLLING = range(8)
UPGRADING, SAILING, CHOOSING_CHAMBER, OFFERED_BONUS, CHOOSING_YIELD_TILE, CHOOSING_SLOT = range(8, 14)
ROLLING, REVEALING, DRAWING, SEATING, COUNTING_RIVER, LAYING_RIVER, OVER = range(14, len(PHASES))
RESOLVING = len(PHASES)  # only within `apply`: the last step is done, and the next is yet to be found

# The parts of a reward, in the order in which they are resolved (RG-47).
AT_ONCE_PART, UPGRADE_PART, DICE_PART, REROLL_PART, YIELD_TILE_PART, CHAMBER_PART, BOAT_PART, PARTS = range(8)

# What a reward may be multiplied by. The last two are sums of market values.
COUNTERS = "karma", "upgrade", "worker", "market", "market_tile", "building", "bend", "yield_tile", "3_spaces"
ONCE, PER_KARMA, PER_UPGRADE, PER_WORKER, PER_MARKET, PER_MARKET_TILE, PER_BUILDING, PER_BEND = range(8)
PER_YIELD_TILE, PER_THREE_SPACES, PER_ASSORTED, PER_ONE_KIND = range(8, 12)

SOURCES = "buildings", "new_markets", "yields", "market_place", "palace", "river", "bonuses", "fees"
FROM_BUILDINGS, FROM_NEW_MARKETS, FROM_YIELDS, FROM_MARKET_PLACE = range(4)
FROM_PALACE, FROM_RIVER, FROM_BONUSES, FROM_FEES = range(4, len(SOURCES))


class Reward(Record):
    parts: Int8  # a mask of those that it has
    fame: Int8
    money: Int8
    karma: Int8
    dice: Array[Int8] = array(ANY + 1)
    boat: Int8  # free spaces, at most
    chambers: Int8  # a mask of those on offer, from the Great Mogul
    per: Int8  # multiplies fame, money and dice
    markets: Int8  # how many count, for PER_ONE_KIND
    optional: Bool
    last: Bool  # waits for the end of the turn
    source: Int8


class Tile(Record):
    cost: Int8
    roads: Int8  # in one of its rotations
    rotations: Int32  # bit r is set if it can be turned to have roads r
    buildings: Array[Int8] = array(2)  # kinds
    building_count: Int8
    goods: Array[Int8] = array(2)
    values: Array[Int8] = array(2)
    market_count: Int8


class Track(Record):
    worker: Int16  # where a worker waits
    bonus_count: Int8
    spaces: Array[Int16] = array(MAX_BONUSES)  # ascending
    bonuses: Array[UInt8] = array(MAX_BONUSES)


class YieldTile(Record):
    colour: Int8
    count: Int8
    reward: UInt8


class Seat(Record):
    """What may differ between the seats (RG-7, RG-61)."""

    starting_money: Int8
    dice_limit: Int8
    yields: Array[UInt8] = array(MAX_YIELDS)  # printed rewards


class Rules(Record):
    players: Int8
    navaratnas: Bool
    worker_limit: Int8
    dice_per_colour: Int8
    round_limit: Int8
    track_length: Int16
    seats: Array[Seat] = array(MAX_PLAYERS)
    fame_track: Track
    money_track: Track
    capacity: Array[Int8] = array(SPACES)
    fees: Array[Array[Int8]] = array(HARBOR + 1, MAX_FEES + 1)  # of the quarry and the harbor, in order
    space_rewards: Array[UInt8] = array(SPACES)
    cells: Int64
    residence: Int8
    residence_roads: Int8
    yield_count: Int8
    yield_at: Array[Array[Int8]] = array(GRID, SIDES)  # from 1
    slot_colours: Array[Int8] = array(MAX_YIELDS)
    final_space: Int8
    bridge: Int8  # the last space before it
    river: Array[UInt8] = array(MAX_RIVER + 1)
    river_tiles: Array[UInt8] = array(MAX_RIVER_TILES)  # none without the Ganga module
    river_tile_counts: Array[Int8] = array(MAX_RIVER_TILES)
    yield_tiles: Array[YieldTile] = array(MAX_YIELD_TILES)  # only the white ones in the basic game
    stack_sizes: Array[Int8] = array(STACKS)
    first_tiles: Array[Int8] = array(STACKS)  # the tiles of a stack are numbered in a row
    tiles: Array[Tile] = array(MAX_TILES + 1)
    rewards: Array[Reward] = array(MAX_REWARDS)


class Hand(Record):
    """All that a player can pay pips with."""

    dice: Array[Array[Int8]] = array(COLOURS, FACES + 1)  # by colour and face
    size: Int8  # with those still to be rolled
    karma: Int8


class Province(Record):
    roads: Array[Int64] = array(SIDES)  # the cells with a road end on each side, the residence among them
    built: Int64
    covered: Int64
    reached: Int32  # a mask of yields
    tiles: Array[Int8] = array(GRID)
    yield_tiles: Array[Int8] = array(MAX_YIELDS)  # by slot, from 1
    markets: Array[Array[Int8]] = array(GOODS, MAX_MARKET + 1)  # by good and value


class Player(Record):
    province: Province
    hand: Hand
    fame: Int16
    money: Int16
    most_money: Int16  # the bonuses up to here have been paid
    levels: Array[Int8] = array(BUILDINGS)
    workers: Int8
    placed: Int8  # this round
    posts: Array[Int8] = array(MAX_WORKERS)  # the spaces that those stand on
    boat: Int8
    met: Int8  # 1 for the first whose markers met, 2 for the second; 0 if they have not
    # For the results only.
    visits: Array[Int16] = array(SPACES + 1)
    half_points: Array[Int16] = array(len(SOURCES))
    # Counts in the margin, but moves no marker, so that it neither earns nor skips a bonus.
    head_start: Int16


class Pending(Record):
    reward: UInt8
    parts: Int8  # those still to resolve
    optional: Bool  # and not yet accepted


class State(Record):
    phase: Int8
    seat: Int8
    round: Int8  # 0 during the set-up
    stage: Int8
    start_player: Int8
    next_start_player: Int8
    finishers: Int8  # players whose markers have met
    used: Array[Int8] = array(SPACES)
    supply: Array[Int8] = array(COLOURS)
    display: Array[Int8] = array(STACKS)
    hidden: Array[Int16] = array(STACKS)  # a mask of the tiles below each top tile
    pool: Array[Int8] = array(MAX_YIELD_TILES)  # the white pile; in Navaratnas, the open pool
    river: Array[UInt8] = array(MAX_RIVER + 1)
    river_tiles: Array[Int8] = array(MAX_RIVER_TILES)  # not yet laid
    river_laid: Int8  # the space that the count has reached
    # The turn under way.
    space: Int8
    stack: Int8
    tile: Int8  # being bought
    covering: Bool
    cell: Int8
    pips_owed: Int8
    highest_die: Int8  # dice are paid from high to low
    sail_limit: Int8
    chambers: Int8  # on offer
    yield_tile: Int8  # being laid
    dice_owed: Array[Int8] = array(ANY + 1)
    unrolled: Array[Int8] = array(COLOURS)
    yields_due: Int32
    offer: Int8  # the pending reward that may be declined
    pending_count: Int8
    pending: Array[Pending] = array(MAX_PENDING)  # oldest first
    players: Array[Player] = array(MAX_PLAYERS)
