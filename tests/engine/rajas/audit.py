"""Plays random games in compiled code, checks the invariants after every action, and counts what happened."""

from durbar.engine.compiled import Array, Int64, Record, address_of, array, at, bit_count, copy, entry, ints, rule
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL, Kernel, apply, legal_actions, sample_chance
from durbar.engine.rajas import state as s
from durbar.engine.rajas.state import GRID, Player, Province, Rules, State
from durbar.engine.randomness import Random, below

STEPS = -s.WIDTH, 1, s.WIDTH, -1


class Tally(Record):
    game: Int64  # the one under way
    longest: Int64
    actions: Array[Int64] = array(s.ACTIONS)
    outcomes: Array[Int64] = array(s.REVEALED + s.MAX_TILES + 1)
    phases: Array[Int64] = array(len(s.PHASES))
    rewards: Array[Int64] = array(s.MAX_REWARDS)  # stopped at on the river, or reached by a road


def audit(ruleset, games, seed):
    tally = Tally()
    try:
        play_checked(ruleset.kernel, games, Random(seed=seed), tally)
    except AssertionError as error:
        raise AssertionError(f"{ruleset.spec}, seed {seed}, game {tally.game}: {error}") from None
    assert tally.longest <= min(ruleset.max_decisions, ruleset.max_chance_events)
    return tally


@entry
def play_checked(game: Kernel, games: int, random: Random, tally: Tally) -> None:
    rules, state, before, actions = at(Rules, game.rules), State(), State(), ints(MAX_CHOICES)
    for tally.game in range(games):
        copy(state, at(State, game.initial_state))
        mover, length = CHANCE, 0
        while mover != TERMINAL:
            tally.phases[state.phase] += 1
            if mover == CHANCE:
                action = sample_chance(game, address_of(state), random)
                tally.outcomes[action] += 1
            else:
                count = legal_actions(game, address_of(state), actions)
                assert count > 0, "a dead end"
                action = actions[below(random, count)]
                tally.actions[action] += 1
            copy(before, state)
            mover, length = apply(game, address_of(state), action), length + 1
            check(state, before, rules)
            count_rewards(state, before, rules, tally)
        tally.longest = max(tally.longest, length)
        assert state.finishers or state.round == rules.round_limit, "an early end"


@rule
def count_rewards(state: State, before: State, rules: Rules, tally: Tally) -> None:
    player, earlier = state.players[before.seat], before.players[before.seat]
    tally.rewards[state.river[player.boat]] += player.boat != earlier.boat
    if player.province.reached != earlier.province.reached:
        for slot in range(rules.yield_count):
            laid = player.province.yield_tiles[slot]
            reward = rules.yield_tiles[laid - 1].reward if laid else rules.seats[before.seat].yields[slot]
            tally.rewards[reward] += (player.province.reached ^ earlier.province.reached) >> slot & 1


@rule
def check(state: State, before: State, rules: Rules) -> None:
    for colour in range(s.COLOURS):
        dice = state.supply[colour] + state.unrolled[colour]
        for player in state.players:
            for count in player.hand.dice[colour]:
                assert count >= 0, "a die was spent twice"
                dice += count
        assert dice == rules.dice_per_colour and state.supply[colour] >= 0, "dice were made or lost"
    tiles = int(state.tile > 0 and state.pips_owed == 0)
    for stack in range(s.STACKS):
        tiles += bit_count(state.hidden[stack]) + (state.display[stack] > 0) - rules.stack_sizes[stack]
    for seat in range(rules.players):
        player = state.players[seat]
        tiles += bit_count(player.province.built) + bit_count(player.province.covered)
        assert player.fame >= before.players[seat].fame, "fame fell"
        assert player.boat >= before.players[seat].boat, "a boat went back"
        for other in range(seat):
            assert player.boat != state.players[other].boat or player.boat % rules.final_space == 0, "boats collided"
    assert tiles == 0, "tiles were made or lost"
    for space in range(s.SPACES):
        assert state.used[space] <= rules.capacity[space], "a space is overfull"
    check_player(state, rules, before.seat)
    if before.phase == s.TURNING_TILE:
        check_links(state.players[before.seat].province, rules)


@rule
def check_player(state: State, rules: Rules, seat: int) -> None:
    player, dice = state.players[seat], 0
    for colour in range(s.COLOURS):
        dice += state.unrolled[colour] * (seat == state.seat)
        for count in player.hand.dice[colour]:
            dice += count
    assert dice == player.hand.size <= rules.seats[seat].dice_limit, "too many dice"
    assert 0 <= player.hand.karma <= 3, "karma is out of range"
    assert player.money >= 0 and player.boat <= rules.final_space, "a marker left its track"
    assert player.placed <= player.workers == workers_earned(player, rules), "the wrong number of workers"
    for level in player.levels:
        assert 2 <= level <= 4, "a level is out of range"
    half_points = rules.seats[seat].starting_money
    for gained in player.half_points:
        half_points += gained
    assert half_points == 2 * player.fame + player.money, "points have no source"


@rule
def workers_earned(player: Player, rules: Rules) -> int:
    extra = (player.fame >= rules.fame_track.worker) + (player.most_money >= rules.money_track.worker)
    return min(3 + extra + (player.boat > rules.bridge), 6 if rules.navaratnas else 5)


@rule
def check_links(province: Province, rules: Rules) -> None:
    """A walk from cell to cell, unlike the engine's flood of bit masks."""
    queue, queued, linked = ints(GRID), 1, 1 << rules.residence
    queue[0] = rules.residence
    for place in range(GRID):
        for side in range(s.SIDES if place < queued else 0):
            here = queue[place]
            there = here + STEPS[side]
            if there < 0 or linked >> there & 1:
                continue
            if province.roads[side] >> here & province.roads[(side + 2) % 4] >> there & 1:
                queue[queued], queued, linked = there, queued + 1, linked | 1 << there
    assert linked == province.built | 1 << rules.residence, "a tile is cut off"
