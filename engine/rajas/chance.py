"""What chance decides, with its exact odds, and the set-up, which is nearly all chance."""

from durbar.engine.compiled import Array, copy, entry, floats, ints, rule
from durbar.engine.kernel import pick
from durbar.engine.rajas import state as s
from durbar.engine.rajas.dice import die_number, most_pips, next_to_roll
from durbar.engine.rajas.scoring import promise
from durbar.engine.rajas.state import COLOURS, FACES, Hand, Rules, State
from durbar.engine.randomness import Random, below

MAX_OUTCOMES = s.MAX_YIELD_TILES


@entry
def chance_outcomes(state: State, rules: Rules, outcomes: Array[int], odds: Array[float]) -> int:
    weights = ints(MAX_OUTCOMES)
    first = weigh_outcomes(state, rules, weights)
    total = count = 0
    for weight in weights:
        total += weight
    for index in range(MAX_OUTCOMES):
        if weights[index]:
            outcomes[count], odds[count] = first + index, weights[index] / total
            count += 1
    return count


@entry
def sample_chance(state: State, rules: Rules, random: Random) -> int:
    if state.phase == s.ROLLING:
        return die_number(next_to_roll(state), 1 + below(random, FACES))
    outcomes, odds = ints(MAX_OUTCOMES), floats(MAX_OUTCOMES)
    return outcomes[pick(odds, chance_outcomes(state, rules, outcomes, odds), random)]


@rule
def weigh_outcomes(state: State, rules: Rules, weights: Array[int]) -> int:
    """Count the ways for each outcome, from the one returned."""
    if state.phase == s.REVEALING:  # RG-4
        for place in range(s.MAX_STACK):
            weights[place] = state.hidden[state.stack] >> place & 1
        return s.REVEALED + rules.first_tiles[state.stack]
    if state.phase == s.DRAWING:  # RG-36, RG-55
        for kind in range(s.MAX_YIELD_TILES):
            weights[kind] = state.pool[kind] if state.round or rules.yield_tiles[kind].colour == s.BROWN else 0
        return s.DRAWN
    if state.phase == s.LAYING_RIVER:
        for kind in range(s.MAX_RIVER_TILES):
            weights[kind] = state.river_tiles[kind]
        return s.RIVER_TILE
    if state.phase == s.SEATING:  # RG-7
        lowest = COLOURS * FACES
        for seat in range(rules.players):
            lowest = min(lowest, total_pips(state.players[seat].hand))
        for seat in range(rules.players):
            weights[seat] = total_pips(state.players[seat].hand) == lowest
        return s.FIRST_HAND
    for face in range(FACES):
        weights[face] = 1
    return die_number(next_to_roll(state), 1) if state.phase == s.ROLLING else s.COUNT + 1


@rule
def total_pips(hand: Hand) -> int:
    pips = 0
    for colour in range(COLOURS):
        pips += most_pips(hand.dice[colour], 0)
    return pips


@rule
def reveal(state: State, rules: Rules, tile: int) -> None:
    state.display[state.stack] = tile
    state.hidden[state.stack] ^= 1 << tile - rules.first_tiles[state.stack]


@rule
def draw_white_tile(state: State, rules: Rules, kind: int) -> None:
    """RG-36."""
    state.pool[kind] -= 1
    promise(state, rules, rules.yield_tiles[kind].reward)
    left = 0
    for count in state.pool:
        left += count
    if left == 0:
        fill_pool(state, rules)


@rule
def fill_pool(state: State, rules: Rules) -> None:
    for kind in range(s.MAX_YIELD_TILES):
        state.pool[kind] = rules.yield_tiles[kind].count


# The set-up: dice, seating, top tiles, river tiles, brown yield tiles


@entry
def set_up(state: State, rules: Rules) -> None:
    """RG-6."""
    for seat in range(rules.players):
        player = state.players[seat]
        player.money = rules.seats[seat].starting_money
        player.workers = s.FIRST_WORKERS
        player.hand.karma = 1
        for kind in range(s.BUILDINGS):
            player.levels[kind] = s.FIRST_LEVEL
        for side in range(s.SIDES):
            player.province.roads[side] = (rules.residence_roads >> side & 1) << rules.residence
    for colour in range(COLOURS):
        state.supply[colour] = rules.dice_per_colour
    for stack in range(s.STACKS):
        state.hidden[stack] = (1 << rules.stack_sizes[stack]) - 1
    copy(state.river, rules.river)
    copy(state.river_tiles, rules.river_tile_counts)
    fill_pool(state, rules)
    deal_hand(state, 0)


@rule
def deal_hand(state: State, seat: int) -> None:
    state.phase, state.seat = s.ROLLING, seat
    state.players[seat].hand.size = COLOURS
    for colour in range(COLOURS):
        state.supply[colour] -= 1
        state.unrolled[colour] = 1


@rule
def seat_hands(state: State, rules: Rules, first: int) -> None:
    """RG-7: turning the table until the lowest hand lies at seat 0 makes that seat the start player."""
    spare = Hand()
    for _ in range(first):
        copy(spare, state.players[0].hand)
        for seat in range(rules.players - 1):
            copy(state.players[seat].hand, state.players[seat + 1].hand)
        copy(state.players[rules.players - 1].hand, spare)
    state.seat = 0


@rule
def count_river(state: State, rules: Rules, spaces: int) -> None:
    """RG-62."""
    state.river_laid += spaces
    if state.river_laid < rules.final_space:
        state.phase = s.LAYING_RIVER


@rule
def lay_river_tile(state: State, rules: Rules, kind: int) -> None:
    state.river_tiles[kind] -= 1
    state.river[state.river_laid] = rules.river_tiles[kind]


@rule
def continue_set_up(state: State, rules: Rules) -> bool:
    """Begin the first step of the set-up that is still to do, if there is one."""
    if state.players[rules.players - 1].hand.size == 0:
        deal_hand(state, state.seat + 1)
        return True
    if state.stage == 0:
        state.phase, state.stage = s.SEATING, 1
        return True
    for stack in range(s.STACKS):
        if state.hidden[stack] and not state.display[stack]:
            state.phase, state.stack = s.REVEALING, stack
            return True
    for count in state.river_tiles:
        if count and state.river_laid < rules.final_space:
            state.phase = s.COUNTING_RIVER
            return True
    for seat in range(rules.players if rules.navaratnas else 0):
        laid = 0
        for kind in state.players[seat].province.yield_tiles:
            laid += kind
        if not laid:
            state.phase, state.seat = s.DRAWING, seat
            return True
    return False
