"""The records and numbers of Ra. A set of suns is a bit mask: bit 7 is the sun numbered 7.

Actions: 0 draw, 1 invoke, 2 pass, 3 done, 4-24 take a tile with a god, 25-37 discard a tile, 38 on bid sun 1, 2, ...
Chance outcomes: 0-22 the tile drawn, 23 on a deal of the sun sets.
"""

from durbar.engine.compiled import Array, Int8, Int16, Int32, Record, array

MAX_PLAYERS, MAX_DEALS, MAX_SUN, MAX_RA_LIMIT, EPOCHS = 5, 120, 20, 16, 3

TILES = (
    *("god", "gold", "pharaoh", "nile", "flood"),
    *("agriculture", "art", "astronomy", "religion", "writing"),
    *("fortress", "obelisk", "palace", "pyramid", "sphinx", "statue", "step_pyramid", "temple"),
    *("funeral", "drought", "war", "earthquake", "ra"),
)
GOD, GOLD, PHARAOH, NILE, FLOOD = range(5)
# Where each group starts. It runs up to the next.
CIVILIZATIONS, MONUMENTS, DISASTERS = map(TILES.index, ("agriculture", "fortress", "funeral"))
FUNERAL, DROUGHT, WAR, EARTHQUAKE, RA = range(DISASTERS, len(TILES))
KINDS = len(TILES)

DRAW, INVOKE, PASS, DONE = range(4)
TAKE = DONE + 1 - GOLD  # plus the tile
DISCARD = TAKE + RA - CIVILIZATIONS  # plus the tile
BID = DISCARD + DISASTERS - 1  # plus the sun
DEAL = KINDS  # plus the row of `Rules.deals`

PHASES = "turn", "auction", "gods", "discard", "draw", "deal", "over"
TURN, AUCTION, SPENDING_GODS, DISCARDING, DRAWING, DEALING, OVER = range(len(PHASES))

AUCTIONS = "drawn_ra", "voluntary", "full_track"
DRAWN_RA, VOLUNTARY, FULL_TRACK = range(len(AUCTIONS))

SOURCES = "god", "gold", "pharaoh", "river", "civilization", "monument", "sun"
FROM_GODS, FROM_GOLD, FROM_PHARAOHS, FROM_RIVER, FROM_CIVILIZATIONS, FROM_MONUMENTS, FROM_SUNS = range(len(SOURCES))


class Scoring(Record):
    god: Int8
    gold: Int8
    most_pharaohs: Int8
    fewest_pharaohs: Int8
    flood: Int8
    nile: Int8
    civilization_kinds: Array[Int8] = array(6)
    monument_kinds: Array[Int8] = array(9)
    monument_copies: Array[Int8] = array(6)
    most_suns: Int8
    fewest_suns: Int8


class Rules(Record):
    players: Int8
    ra_limit: Int8
    track_size: Int8
    center_sun: Int8
    starting_score: Int16
    bag: Array[Int8] = array(KINDS)
    scoring: Scoring
    sun_sets: Array[Int32] = array(MAX_PLAYERS)  # the set with the highest sun first
    sun_totals: Array[Int16] = array(MAX_PLAYERS)
    deal_count: Int16
    deals: Array[Array[Int8]] = array(MAX_DEALS, MAX_PLAYERS)  # the set that each seat gets


class Player(Record):
    tiles: Array[Int8] = array(RA)  # disasters lie here until they strike
    score: Int16
    suns_up: Int32
    suns_down: Int32
    sun_total: Int16
    # For the results only.
    starting_set: Int8
    lots_won: Int8
    points: Array[Int16] = array(len(SOURCES))


class State(Record):
    phase: Int8
    seat: Int8  # who decides now
    turn: Int8  # whose turn it is: the Ra player, in an auction
    active: Int8  # the seats with a face-up sun, as a bit mask
    epoch: Int8
    ra_count: Int8
    center_sun: Int8
    auction: Int8
    high_bid: Int8  # 0 for none
    high_bidder: Int8
    discards: Int8  # still owed to the war or earthquake being resolved
    discard_group: Int8  # CIVILIZATIONS or MONUMENTS
    lot_size: Int8
    bag_size: Int16
    lot: Array[Int8] = array(RA)
    bag: Array[Int8] = array(KINDS)
    players: Array[Player] = array(MAX_PLAYERS)
