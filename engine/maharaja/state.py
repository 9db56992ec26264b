"""The records and numbers of Maharaja.

Places are numbered land areas first, then foreign areas, then seas; nations in their order of play. A set of places,
nations or turns is a bit mask. Points are stored doubled (MH-77).

Actions (MH-89): 0 done or no, 1-27 that many armies, 28 yes, 29 leave by the east edge, 30 on a place.
Chance outcomes: the number of hits.
"""

from durbar.engine.compiled import Array, Bool, Int8, Int16, Int32, Int64, Record, array

COLOURS = "Yellow", "Blue", "Green", "Purple"
SEATS = len(COLOURS)
MAX_AREAS, MAX_FOREIGN, MAX_SEAS = 48, 8, 5
MAX_NATIONS, MAX_ARMIES, MAX_TURNS, MAX_CARDS, MAX_LEADERS, MAX_EVENTS, MAX_STEPS = 34, 27, 30, 96, 32, 64, 3
EDGE = MAX_AREAS + MAX_FOREIGN + MAX_SEAS  # where a march that leaves the map ends
MAX_PLACES = EDGE + 1
NOBODY = NOWHERE = -1

DONE, YES, EXIT, PLACE = 0, MAX_ARMIES + 1, MAX_ARMIES + 2, MAX_ARMIES + 3

PLAIN_STACK, HILAND_STACK, HILAND_OVERSTACK = 3, 2, 4  # MH-25
ARMY_COST = 6  # MH-10

LEAVING = "next nation turn", "end of nation turn", "next game turn"  # MH-42
AT_NEXT_NATION_TURN, AT_END_OF_NATION_TURN, AT_NEXT_GAME_TURN = range(len(LEAVING))

SOURCES = "areas", "subjects", "factories", "exits", "bounties"
FROM_AREAS, FROM_SUBJECTS, FROM_FACTORIES, FROM_EXITS, FROM_BOUNTIES = range(len(SOURCES))

# Successions and break-ups are sequences of these events.
SUCCESSION, HEARTLAND, PARTITION, MERGER, ZONE, TOP_UP, DISSOLUTION = range(7)


class Forces(Record):
    """One nation's pieces."""

    armies: Array[Int8] = array(MAX_PLACES)
    present: Int64  # places with its armies
    held: Int64  # MH-4
    crowded: Int64  # areas above the ordinary stacking limit
    factories: Int64
    total: Int16
    limit: Int8  # of counters; exits lower it
    saved: Int8  # growth points
    overlord: Int8
    leader: Int8  # which one, while `leader_place` is not NOWHERE
    leader_place: Int8
    armed_area: Int8  # where this nation has given arms, and to whom
    armed_nation: Int8
    fled: Array[Int8] = array(MAX_SEAS)  # armies that have retreated to each sea in this battle phase


class March(Record):
    """A group's move while it is being chosen. The armies stay where they are until it is complete."""

    led: Bool
    steps: Int8
    path: Array[Int8] = array(MAX_STEPS + 1)  # from the origin
    sizes: Array[Int8] = array(MAX_STEPS + 1)  # the armies that leave each place on the path


class Attacker(Record):
    """An army that has stopped in another nation's area."""

    area: Int8
    entry: Int8  # where it came from, or NOWHERE once an army has used that way back


class Phase(Record):
    """What lasts for one movement phase and its battles (MH-90)."""

    unmoved: Array[Int8] = array(MAX_PLACES)
    leader_moved: Bool
    forbidden: Int64  # areas, by submission
    pinned: Int64  # areas that a subject may not vacate
    defied: Int64  # subjects that may be attacked under MH-23
    closed: Array[Int64] = array(MAX_AREAS)  # to the defender of each area, by MH-35
    attacker_count: Int8
    attackers: Array[Attacker] = array(MAX_ARMIES)


class Log(Record):
    """For the results only: no rule or agent may go by it. The first index is the turn less one."""

    sources: Array[Array[Int32]] = array(SEATS, len(SOURCES))
    appeared: Array[Int8] = array(MAX_NATIONS)  # the turn; 0 if it has not
    died: Array[Int8] = array(MAX_NATIONS)  # the turn; 0 while it has an army
    absorbed: Int64  # nations that ended in a succession, merger or break-up
    decisions: Array[Array[Int32]] = array(MAX_TURNS, SEATS)
    points: Array[Array[Int16]] = array(MAX_TURNS, MAX_NATIONS)
    holders: Array[Array[Int8]] = array(MAX_TURNS, MAX_AREAS)  # as the turn ends
    sent: Array[Array[Array[Int8]]] = array(MAX_TURNS, MAX_NATIONS, SEATS)  # armies, into attacks on each colour


class State(Record):
    stage: Int8  # see stages.py
    turn: Int8
    nation: Int8  # whose nation turn it is; in an event, the nation being formed
    # The pending question.
    asked: Int8  # the nation whose owner answers
    other: Int8  # the defender, or else the other nation that the question concerns
    place: Int8  # the battle, or else the place that the question concerns
    words: Int64  # the legal actions below PLACE
    places: Int64  # and the places that may be named
    # Progress through the turn.
    waiting: Int64  # nations that have yet to play
    pending: Int64  # the nations or places that this stage has yet to go through
    rivals: Int64  # nations yet to be offered battle in this sea
    chosen: Int64  # areas that this stage has already placed in, converted or begun to fill
    left: Int8  # armies to place, or areas to pick
    event: Int8  # the latest one begun
    phases_left: Int8  # movement phases after this one
    full_growth: Bool
    may_vacate: Bool
    assault: Bool
    first_round: Bool
    hits: Int8  # the attacker's, while the defender rolls
    march: March
    # The board.
    scores: Array[Int32] = array(SEATS)
    occupied: Int64  # land areas with a holder
    factories: Int64
    subjects: Int64
    holder: Array[Int8] = array(MAX_AREAS)
    phase: Phase
    nations: Array[Forces] = array(MAX_NATIONS)
    log: Log


class Place(Record):
    areas: Int64  # the land areas one step away: neighbours, a foreign area's ways in, or a sea's coasts
    straits: Int64  # those of them that lie across a strait
    seas: Int64
    foreign: Int64  # from a foreign area only
    stack: Int8


class Arrival(Record):
    armies: Int8
    place: Int8  # NOWHERE for "on map"
    leader: Int8  # NOBODY for none
    major: Bool


class Submission(Record):
    """To whom a nation may or must submit, and when."""

    overlords: Int64
    forced: Bool
    any_time: Bool
    areas: Int8  # it qualifies with this many or fewer
    overlord_areas: Int8  # the overlord needs at least this many
    last_turn: Int8


class Nation(Record):
    seat: Int8
    colonial: Bool
    growth_marker: Bool
    factory_limit: Int8
    boat_turns: Int64
    exit_turns: Int64
    exit_points: Int8
    bounty_leader: Int8
    bounty_points: Int8
    bounty_turns: Int64
    submission: Submission
    offers: Int64  # nations with which submission may be offered as its turn starts, in either direction
    cards: Array[Int8] = array(MAX_TURNS + 1)  # by turn; card 0 pays nothing
    arrivals: Array[Arrival] = array(MAX_TURNS + 1)


class Card(Record):
    values: Array[Int8] = array(MAX_AREAS)  # of an area, or for a colonial nation of a factory there
    per_sea: Int8


class Event(Record):
    kind: Int8
    turn: Int8
    parent: Int8  # whose armies are converted
    heir: Int8
    center: Int8
    count: Int8  # of areas to pick, or of armies for the center
    neighbour_armies: Int8
    connected: Bool
    zone: Int64
    elders: Int64  # the earlier heirs of the same break-up


class Rules(Record):
    area_count: Int8
    place_count: Int8
    first_sea: Int8
    nation_count: Int8
    event_count: Int8
    last_turn: Int8
    ganges_bonus: Int8
    arms: Bool
    land: Int64
    hiland: Int64
    coast: Int64
    ganges: Int64
    foreign: Int64
    seas: Int64
    east_edge: Int64
    colonial: Int64  # nations
    leaving: Array[Int8] = array(MAX_LEADERS)
    places: Array[Place] = array(MAX_PLACES)
    nations: Array[Nation] = array(MAX_NATIONS)
    cards: Array[Card] = array(MAX_CARDS)
    events: Array[Event] = array(MAX_EVENTS)
    start: State  # the position at the first decision
