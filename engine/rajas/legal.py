"""What a player may do. A choice is offered only if the turn can be finished after it."""

from durbar.engine.compiled import Array, copy, entry, lowest_bit, rule
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import (
    OPPOSITE,
    can_take,
    colour_of,
    counted,
    die_number,
    face_of,
    give_up,
    is_owed,
    most_pips,
    most_pips_up_to,
    room_for_dice,
)
from durbar.engine.rajas.province import (
    affordable_stacks,
    coverable_cells,
    covering_stacks,
    fitting_rotations,
    open_cells,
)
from durbar.engine.rajas.scoring import space_ahead
from durbar.engine.rajas.state import COLOURS, DICE, FACES, Hand, Player, Rules, State

# A set of dice is a mask by `die_number`. In a set of payments, the flipped dice follow the plain ones.
ALL_DICE = (1 << DICE) - 1
ONES = sum(1 << colour * FACES for colour in range(COLOURS))
LOW_DICE = ONES * ((1 << s.MAX_SAIL) - 1)
ONE_COLOUR = (1 << FACES) - 1


@entry
def legal_actions(state: State, rules: Rules, actions: Array[int]) -> int:
    first, choices = legal_choices(state, rules)
    count = 0
    while choices:
        actions[count] = first + lowest_bit(choices)
        choices &= choices - 1
        count += 1
    if may_stop(state, rules):
        place = count
        while place and actions[place - 1] > s.DONE:
            actions[place] = actions[place - 1]
            place -= 1
        actions[place] = s.DONE
        count += 1
    return count


@rule
def legal_choices(state: State, rules: Rules) -> tuple[int, int]:
    """An action, and a mask of the legal ones from there on, apart from `done`."""
    phase, player = state.phase, state.players[state.seat]
    if phase == s.TURN:
        return 0, legal_spaces(state, rules, player)
    if phase == s.ENTERING:
        return s.PAY, entry_payments(state, rules, state.space, held_dice(player.hand))
    if phase == s.TAKING_DICE:
        if must_take_die(state, rules):
            return s.TAKE, colours_to_take(state)
        return s.RETURN, dice_to_return(state, player.hand)
    if phase == s.REROLLING:
        return s.REROLL, held_dice(player.hand)
    if phase == s.CHOOSING_TILE:
        if state.covering:
            return s.STACK, covering_stacks(state, rules, player.hand, False)
        return s.STACK, affordable_stacks(state, rules, player.hand)
    if phase == s.PAYING:
        return s.PAY, tile_payments(state, player.hand)
    if phase == s.CHOOSING_CELL:
        if state.covering:
            pips = most_pips(player.hand.dice[state.stack // s.BACKS], player.hand.karma)
            return s.CELL, coverable_cells(player.province, rules, rules.tiles[state.tile], pips)
        return s.CELL, open_cells(player.province, rules)
    if phase == s.TURNING_TILE:
        return s.ROADS, fitting_rotations(player.province, rules, rules.tiles[state.tile], state.cell)
    if phase == s.UPGRADING:
        return s.UPGRADE, upgradable(player)
    if phase == s.SAILING:
        return s.SAIL, distances(state, rules)
    if phase == s.CHOOSING_CHAMBER:
        return s.GREAT_MOGUL, state.chambers
    if phase == s.CHOOSING_YIELD_TILE:
        return s.YIELD_TILE, yield_tiles_to_take(state, rules)
    if phase == s.CHOOSING_SLOT:
        return s.SLOT, empty_slots(player, rules, rules.yield_tiles[state.yield_tile].colour)
    return s.ACCEPT, 1


@rule
def may_stop(state: State, rules: Rules) -> bool:
    """RG-17, RG-32, RG-47, RG-59."""
    if state.phase == s.TAKING_DICE:
        return not must_take_die(state, rules)
    return state.phase == s.REROLLING or state.phase == s.OFFERED_BONUS or state.phase == s.CHOOSING_YIELD_TILE


# Worker spaces


@rule
def legal_spaces(state: State, rules: Rules, player: Player) -> int:
    """RG-10, RG-11."""
    empty, held = 0, held_dice(player.hand)
    for space in range(s.SPACES):
        empty |= (state.used[space] < rules.capacity[space]) << space
    usable = 1 << s.OUTER_TERRACE | ((1 << COLOURS) - 1) << s.TERRACE
    usable |= (not has_visited(player, s.ASSORTED)) << s.ASSORTED  # RG-30
    usable |= (held > 0) * ((1 << s.GOODS) - 1) << s.ONE_KIND
    faces = 0
    for colour in range(COLOURS):
        faces |= held >> colour * FACES & ONE_COLOUR
        usable |= (held >> colour * FACES & ONE_COLOUR > 0) << s.BALCONY + colour
    for face in range(1, FACES + 1):
        shown = faces >> face - 1 | (player.hand.karma > 0) & faces >> FACES - face
        usable |= (shown & 1) << s.GREAT_MOGUL + face - 1
    if (usable & empty) >> s.MASTER_BUILDER & 1 and not entry_payments(state, rules, s.MASTER_BUILDER, held):
        usable ^= 1 << s.MASTER_BUILDER
    if not space_ahead(state, rules, state.seat, s.PORTUGUESE_SPACES):  # RG-40
        usable &= ~(1 << s.PORTUGUESE)
    if player.money >= fee(state, rules, s.QUARRY) and open_cells(player.province, rules):  # RG-22, RG-28
        usable |= (affordable_stacks(state, rules, player.hand) > 0) << s.QUARRY
    if player.money >= fee(state, rules, s.HARBOR) and player.boat < rules.final_space:  # RG-41
        usable |= (payments_showing(held, LOW_DICE, ALL_DICE ^ LOW_DICE, player.hand) > 0) << s.HARBOR
    return usable & empty if usable & empty else 1 << s.PASS


@rule
def fee(state: State, rules: Rules, space: int) -> int:
    """RG-14: of the next space in the quarry or the harbor."""
    return rules.fees[space][state.used[space]]


@rule
def has_visited(player: Player, space: int) -> bool:
    for worker in range(player.placed):
        if player.posts[worker] == space:
            return True
    return False


@rule
def usable_chambers(state: State, rules: Rules, chambers: int) -> int:
    """RG-43: those of `chambers` whose effect can be carried out, with no entry die."""
    if not covering_stacks(state, rules, state.players[state.seat].hand, True):
        chambers &= ~(1 << s.MASTER_BUILDER - s.GREAT_MOGUL)
    if not space_ahead(state, rules, state.seat, s.PORTUGUESE_SPACES):
        chambers &= ~(1 << s.PORTUGUESE - s.GREAT_MOGUL)
    return chambers


# Dice


@rule
def held_dice(hand: Hand) -> int:
    held = 0
    for colour in range(COLOURS):
        for face in range(1, FACES + 1):
            held |= (hand.dice[colour][face] > 0) << die_number(colour, face)
    return held


@rule
def payments_showing(held: int, plain: int, flipped: int, hand: Hand) -> int:
    return held & plain | (hand.karma > 0) * (held & flipped) << DICE


@rule
def entry_payments(state: State, rules: Rules, space: int, held: int) -> int:
    """The dice that a space accepts."""
    hand = state.players[state.seat].hand
    if space == s.HARBOR:
        return payments_showing(held, LOW_DICE, ALL_DICE ^ LOW_DICE, hand)
    if space < s.BALCONY:
        return payments_showing(held, ALL_DICE, ALL_DICE, hand)
    if space < s.GREAT_MOGUL:  # any face will do, so there is nothing to flip
        return held & ONE_COLOUR << (space - s.BALCONY) * FACES
    face = space - s.GREAT_MOGUL + 1
    payments = payments_showing(held, ONES << face - 1, ONES << OPPOSITE - face - 1, hand)
    if space == s.MASTER_BUILDER:  # RG-39a: what is left must pay some difference
        left, untried = Hand(), payments
        while untried:
            payment = lowest_bit(untried)
            untried &= untried - 1
            copy(left, hand)
            give_up(left, payment % DICE, payment >= DICE)
            payments ^= (covering_stacks(state, rules, left, True) == 0) << payment
    return payments


@rule
def tile_payments(state: State, hand: Hand) -> int:
    """RG-23. Dice go from high to low, so a die is legal if it and those no higher can pay what is owed."""
    colour, left = state.stack // s.BACKS, Hand()
    dice = ONE_COLOUR << colour * FACES
    payments, untried = 0, payments_showing(held_dice(hand), dice, dice, hand)
    while untried:
        payment = lowest_bit(untried)
        untried &= untried - 1
        die, flipped = payment % DICE, payment >= DICE
        pips = counted(face_of(die), flipped)
        copy(left, hand)
        give_up(left, die, flipped)
        rest = most_pips_up_to(left.dice[colour_of(die)], left.karma, pips)
        payments |= (pips <= state.highest_die and pips + rest >= state.pips_owed) << payment
    return payments


@rule
def colours_to_take(state: State) -> int:
    colours = 0
    for colour in range(COLOURS):
        colours |= can_take(state, colour) << colour
    return colours


@rule
def must_take_die(state: State, rules: Rules) -> bool:
    """RG-17, RG-18: dice go back only once the hand is full, or the supply has none of those owed."""
    return room_for_dice(state, rules) > 0 and colours_to_take(state) > 0


@rule
def dice_to_return(state: State, hand: Hand) -> int:
    """RG-17: only to make room for another, which may be the same die if the supply has none."""
    dice = ALL_DICE if colours_to_take(state) else 0
    for colour in range(COLOURS):
        if is_owed(state, colour):
            dice |= ONE_COLOUR << colour * FACES
    return held_dice(hand) & dice


# Rewards


@rule
def upgradable(player: Player) -> int:
    kinds = 0
    for kind in range(s.BUILDINGS):
        kinds |= (player.levels[kind] < s.TOP_LEVEL) << kind
    return kinds


@rule
def distances(state: State, rules: Rules) -> int:
    legal = 0
    for distance in range(1, state.sail_limit + 1):
        legal |= (space_ahead(state, rules, state.seat, distance) > 0) << distance
    return legal


@rule
def empty_slots(player: Player, rules: Rules, colour: int) -> int:
    """RG-56."""
    slots = 0
    for slot in range(rules.yield_count):
        slots |= (rules.slot_colours[slot] == colour and player.province.yield_tiles[slot] == 0) << slot
    return slots & ~player.province.reached


@rule
def yield_tiles_to_take(state: State, rules: Rules) -> int:
    """RG-59."""
    kinds = 0
    for kind in range(s.MAX_YIELD_TILES):
        if state.pool[kind] and empty_slots(state.players[state.seat], rules, rules.yield_tiles[kind].colour):
            kinds |= 1 << kind
    return kinds
