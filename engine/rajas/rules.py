"""The play of Rajas of the Ganges: what follows each action, in what order, and whose turn comes next."""

from durbar.engine.compiled import clear, copy, entry, lowest_bit, rule
from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.rajas import state as s
from durbar.engine.rajas.chance import (
    continue_set_up,
    count_river,
    draw_white_tile,
    lay_river_tile,
    reveal,
    seat_hands,
)
from durbar.engine.rajas.dice import pay_die, pick_up, roll, roll_next, take_dice, take_die
from durbar.engine.rajas.legal import fee, upgradable, usable_chambers, yield_tiles_to_take
from durbar.engine.rajas.province import lay_tile, takings, tile_fame, tile_money, yields_reached
from durbar.engine.rajas.scoring import gain, margin, multiplier, promise, sail, yield_reward
from durbar.engine.rajas.state import DICE, PARTS, Reward, Rules, State


@entry
def to_move(state: State, rules: Rules) -> int:
    if state.phase < s.ROLLING:
        return state.seat
    return TERMINAL if state.phase == s.OVER else CHANCE


@entry
def period(state: State, rules: Rules) -> int:
    return max(state.round, 1)


@entry
def turn(state: State, rules: Rules) -> int:
    return (state.round * 8 + state.stage) * s.MAX_PLAYERS + state.seat if state.phase == s.TURN else 0


@entry
def apply(state: State, rules: Rules, action: int) -> int:
    phase, state.phase = state.phase, s.RESOLVING  # unless the action leads straight to another choice
    if phase >= s.ROLLING:
        happen(state, rules, phase, action)
    elif phase == s.TURN:
        place_worker(state, rules, action)
    elif phase == s.ENTERING:
        use_space(state, rules, state.space, pay_die(state, (action - s.PAY) % DICE, action >= s.FLIP))
    elif phase <= s.TURNING_TILE:
        buy_tile(state, rules, phase, action)
    else:
        choose_reward(state, rules, phase, action)
    while state.phase == s.RESOLVING:
        resolve_next(state, rules)
    return to_move(state, rules)


@rule
def happen(state: State, rules: Rules, phase: int, outcome: int) -> None:
    if phase == s.ROLLING:
        roll(state, outcome)
    elif phase == s.REVEALING:
        reveal(state, rules, outcome - s.REVEALED)
        if state.round:
            state.phase = s.TURNING_TILE if state.covering else s.CHOOSING_CELL
    elif phase == s.DRAWING and state.round:
        draw_white_tile(state, rules, outcome - s.DRAWN)
    elif phase == s.DRAWING:
        take_yield_tile(state, outcome - s.DRAWN)  # RG-55
    elif phase == s.SEATING:
        seat_hands(state, rules, outcome - s.FIRST_HAND)
    elif phase == s.COUNTING_RIVER:
        count_river(state, rules, outcome - s.COUNT)
    else:
        lay_river_tile(state, rules, outcome - s.RIVER_TILE)


# Worker spaces


@rule
def place_worker(state: State, rules: Rules, space: int) -> None:
    """RG-10, RG-11."""
    player = state.players[state.seat]
    state.space = player.posts[player.placed] = space
    player.placed += 1
    player.visits[space] += 1
    if space == s.PASS:
        return
    if space <= s.HARBOR:
        gain(state, rules, 0, -fee(state, rules, space), s.FROM_FEES)
    state.used[space] += 1
    if space == s.QUARRY:
        state.phase = s.CHOOSING_TILE
    elif space == s.ASSORTED or s.OUTER_TERRACE <= space < s.BALCONY:
        promise(state, rules, rules.space_rewards[space])
    else:
        state.phase = s.ENTERING


@rule
def use_space(state: State, rules: Rules, space: int, pips: int) -> None:
    """The effect of a space that costs a die, which counted for `pips`."""
    if space == s.HARBOR:
        set_sail(state, rules, pips)
    elif space < s.OUTER_TERRACE:
        money = takings(state.players[state.seat].province, space - s.ONE_KIND, pips)
        gain(state, rules, 0, money, s.FROM_MARKET_PLACE)
    elif space == s.MASTER_BUILDER:
        state.phase, state.covering = s.CHOOSING_TILE, True
    elif space == s.PORTUGUESE:
        sail(state, rules, s.PORTUGUESE_SPACES)
    else:
        promise(state, rules, rules.space_rewards[space])
        if space == s.GREAT_MOGUL:
            state.next_start_player = state.seat  # RG-35


@rule
def set_sail(state: State, rules: Rules, limit: int) -> None:
    """RG-41, RG-42."""
    if limit == 1:
        sail(state, rules, 1)
    else:
        state.phase, state.sail_limit = s.SAILING, limit


# Tiles. Quarry: tile, payment, cell, roads. Master Builder: tile, cell, payment, roads.


@rule
def buy_tile(state: State, rules: Rules, phase: int, action: int) -> None:
    if phase == s.CHOOSING_TILE:
        state.stack = action - s.STACK
        state.tile = state.display[state.stack]
        state.pips_owed, state.highest_die = rules.tiles[state.tile].cost, s.FACES
        state.phase = s.CHOOSING_CELL if state.covering else s.PAYING
    elif phase == s.CHOOSING_CELL:
        state.cell = action - s.CELL
        state.pips_owed -= rules.tiles[state.players[state.seat].province.tiles[state.cell]].cost  # RG-39a
        state.phase = s.PAYING if state.covering else s.TURNING_TILE
    elif phase == s.PAYING:
        pay_for_tile(state, action)
    else:
        build(state, rules, action - s.ROADS)


@rule
def pay_for_tile(state: State, action: int) -> None:
    state.highest_die = pay_die(state, (action - s.PAY) % DICE, action >= s.FLIP)
    state.pips_owed = max(state.pips_owed - state.highest_die, 0)
    if state.pips_owed:
        state.phase = s.PAYING
        return
    state.display[state.stack] = 0
    if state.hidden[state.stack]:
        state.phase = s.REVEALING  # RG-4: before the tile is placed
    else:
        state.phase = s.TURNING_TILE if state.covering else s.CHOOSING_CELL


@rule
def build(state: State, rules: Rules, roads: int) -> None:
    """RG-26, RG-27."""
    player, tile = state.players[state.seat], rules.tiles[state.tile]
    reached = yields_reached(player.province, rules, state.cell, roads)
    lay_tile(player.province, rules, state.tile, state.cell, roads)
    player.province.reached |= reached
    state.yields_due |= reached
    gain(state, rules, tile_fame(player, tile), 0, s.FROM_BUILDINGS)
    gain(state, rules, 0, tile_money(tile), s.FROM_NEW_MARKETS)
    state.tile, state.covering = 0, False


# Rewards


@rule
def resolve_next(state: State, rules: Rules) -> None:
    """RG-47: the most urgent part of any pending reward; else the yields; else what waits for the end of the turn."""
    first, urgency = 0, 2 * PARTS
    for index in range(state.pending_count):
        pending = state.pending[index]
        rank = lowest_bit(pending.parts) + PARTS * rules.rewards[pending.reward].last
        if rank < urgency:
            first, urgency = index, rank
    if state.yields_due and urgency >= PARTS:
        while state.yields_due:
            promise(state, rules, yield_reward(state, rules, state.seat, lowest_bit(state.yields_due)))
            state.yields_due &= state.yields_due - 1
    elif state.pending_count:
        resolve(state, rules, first)
    elif state.round:
        end_turn(state, rules)
    elif not continue_set_up(state, rules):
        start_round(state, rules)


@rule
def resolve(state: State, rules: Rules, index: int) -> None:
    pending = state.pending[index]
    reward, part = rules.rewards[pending.reward], lowest_bit(pending.parts)
    adrift = part == s.BOAT_PART and state.players[state.seat].boat == rules.final_space  # RG-42: the move is lost
    if pending.optional and not adrift:
        state.phase, state.offer = s.OFFERED_BONUS, index
        return
    pending.parts &= pending.parts - 1
    if not pending.parts:
        drop_pending(state, index)
    if not adrift:
        begin_part(state, rules, reward, part)


@rule
def drop_pending(state: State, index: int) -> None:
    state.pending_count -= 1
    for later in range(index, state.pending_count):
        copy(state.pending[later], state.pending[later + 1])
    clear(state.pending[state.pending_count])


@rule
def begin_part(state: State, rules: Rules, reward: Reward, part: int) -> None:
    player = state.players[state.seat]
    times = multiplier(player, rules, reward)
    if part == s.AT_ONCE_PART:
        player.hand.karma = min(player.hand.karma + reward.karma, s.MAX_KARMA)  # RG-19
        gain(state, rules, times * reward.fame, times * reward.money, reward.source)
    elif part == s.DICE_PART:
        for colour in range(s.ANY + 1):
            state.dice_owed[colour] = times * reward.dice[colour]
        take_dice(state, rules)
    elif part == s.UPGRADE_PART:
        if upgradable(player):  # RG-21
            state.phase = s.UPGRADING
    elif part == s.REROLL_PART:
        if player.hand.size:
            state.phase = s.REROLLING
    elif part == s.BOAT_PART:
        set_sail(state, rules, reward.boat)
    elif part == s.CHAMBER_PART:
        state.chambers = usable_chambers(state, rules, reward.chambers)
        if state.chambers:
            state.phase = s.CHOOSING_CHAMBER
    elif not rules.navaratnas:
        state.phase = s.DRAWING  # RG-36
    elif yield_tiles_to_take(state, rules):
        state.phase = s.CHOOSING_YIELD_TILE  # RG-57


@rule
def choose_reward(state: State, rules: Rules, phase: int, action: int) -> None:
    player = state.players[state.seat]
    if action == s.DONE:
        if phase == s.OFFERED_BONUS:
            drop_pending(state, state.offer)
        roll_next(state)
    elif phase == s.TAKING_DICE:
        if action >= s.TAKE:
            take_die(state, action - s.TAKE)
        else:
            pay_die(state, action - s.RETURN, False)
        take_dice(state, rules)
    elif phase == s.REROLLING:
        pick_up(state, action - s.REROLL)
        state.phase = s.REROLLING
    elif phase == s.UPGRADING:
        player.levels[action - s.UPGRADE] += 1
    elif phase == s.SAILING:
        sail(state, rules, action - s.SAIL)
    elif phase == s.CHOOSING_CHAMBER:
        use_space(state, rules, action, 0)
    elif phase == s.OFFERED_BONUS:
        state.pending[state.offer].optional = False
    elif phase == s.CHOOSING_YIELD_TILE:
        take_yield_tile(state, action - s.YIELD_TILE)
    else:
        player.province.yield_tiles[action - s.SLOT] = state.yield_tile + 1


@rule
def take_yield_tile(state: State, kind: int) -> None:
    state.pool[kind] -= 1
    state.phase, state.yield_tile = s.CHOOSING_SLOT, kind


# Turns, stages and rounds


@rule
def end_turn(state: State, rules: Rules) -> None:
    """RG-9, RG-49. Moves on by one seat; if that seat has nothing to do, it is called again."""
    player = state.players[state.seat]
    if not player.met and margin(player, rules) >= 0:
        state.finishers += 1
        player.met = state.finishers
    most_workers = 0  # workers are placed one a stage, so the round has as many stages
    for seat in range(rules.players):
        most_workers = max(most_workers, state.players[seat].workers)
    state.seat = left_of(state.seat, rules)
    if state.seat == state.start_player:
        if state.finishers or (state.stage == most_workers and state.round == rules.round_limit):  # RG-52
            state.phase = s.OVER
            return
        if state.stage == most_workers:
            start_round(state, rules)
            return
        state.stage += 1
    player = state.players[state.seat]
    if player.placed < player.workers:
        state.phase = s.TURN
    elif rules.navaratnas and not state.finishers and yield_tiles_to_take(state, rules):
        state.phase = s.CHOOSING_YIELD_TILE  # RG-58: some rival has a worker for this stage


@rule
def start_round(state: State, rules: Rules) -> None:
    """RG-12."""
    state.phase, state.stage = s.TURN, 1
    state.round += 1
    state.seat = state.start_player = state.next_start_player
    state.next_start_player = left_of(state.start_player, rules)
    clear(state.used)
    for player in state.players:
        player.placed = 0
        clear(player.posts)


@rule
def left_of(seat: int, rules: Rules) -> int:
    return seat + 1 if seat + 1 < rules.players else 0
