"""A network plays itself, or a league, and some of the positions are kept to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.agent import Agent
from durbar.agents.player import Player, decide
from durbar.agents.playing.selfplay.guests import Guests
from durbar.agents.playing.selfplay.positions import Positions, Sample, Store
from durbar.agents.searches.leaf import VALUES, final_values
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float64,
    Int64,
    Record,
    address_of,
    array,
    call,
    copy,
    copy_bytes,
    dtype_of,
    entry,
    floats,
    ints,
    pointer,
    rule,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    check_length,
    legal_actions,
    sample_chance,
    to_move,
)
from durbar.engine.randomness import Random, below, next_bits, uniform
from durbar.engine.ruleset import Ruleset

MAX_KEPT_PER_GAME = 50_000
SECOND_THOUGHTS = 0.2  # how often a position is searched although the policy is certain
HEAD_START_SHARE = 0.6  # of the games, when there are to be head starts
NETWORK = NO_ACTION = -1


@dataclass(frozen=True, kw_only=True)
class Style:
    """How self-play plays, and what it keeps."""

    simulations: int
    keep: float = 1.0  # the share of decisions that are kept; the policy alone, or the teacher, plays the rest
    trace: float = 1.0  # TD's lambda, from one position that teaches values to the next
    memory: float = 1.0  # see `improved_policy`
    blunders: float = 0.0  # the share of moves that are random, so that values are learnt off the beaten track
    noise: float = 0.0  # at the root of each search
    sharpness: float | None = None  # in place of the network's
    search_always: bool = False
    opponent_share: float = 0.0  # the chance that an opponent takes a seat, for all seats but one
    head_starts: int = 0  # the most points that a seat may be given as a game starts
    candidates: int = MAX_CHOICES  # the actions that are compared, where search grows no tree
    # For a network that reads features.
    turns: float = 0.0  # the share of the starts of turns that are kept
    horizon: int | None = None  # in place of the network's


class Opponent(NamedTuple):
    agent: Agent
    is_fixed: bool = True  # and not an earlier self


class Actor(NamedTuple):
    """What plays the network's seats, and keeps what they find."""

    record: Record
    lead_scale: float
    choose: int  # the address of (record, play, actions, count) -> an action
    watch: int = 0  # and of (record, play), which is called before every seat's every decision


class SelfPlay(Record):
    game: Kernel
    actor: Address
    choose: Address
    watch: Address
    teacher: Player  # if it has a policy, it moves in place of search
    opponents: Array[Player] = pointer()  # with an effort of 0 for a guest, which moves in Python
    are_fixed: Array[Bool] = pointer()
    opponent_count: Int64
    store: Store
    lead_scale: Float64
    keep: Float64
    trace: Float64
    memory: Float64
    blunders: Float64
    opponent_share: Float64
    random: Random
    games: Int64
    kept: Int64
    # The game under way.
    state: Address
    move: Int64
    first: Int64  # its first kept position
    seating: Array[Int64] = array(MAX_SEATS)  # an opponent's index, or NETWORK
    fixed_seats: Int64
    played: Int64
    history: Array[Int64] = pointer()
    has_guests: Bool  # without which the history is not kept


@entry
def begin_game(play: SelfPlay, start: int) -> None:
    copy_bytes(play.state, start, play.game.state_size)
    play.first = play.kept
    play.move = play.played = play.fixed_seats = 0
    own = below(play.random, play.game.players) if play.opponent_count else 0
    for seat in range(play.game.players):
        play.seating[seat] = NETWORK
        if play.opponent_count and seat != own and uniform(play.random) < play.opponent_share:
            play.seating[seat] = below(play.random, play.opponent_count)
            play.fixed_seats |= play.are_fixed[play.seating[seat]] << seat


@entry
def play_on(play: SelfPlay, guests_action: int) -> int:
    """To the game's end, or to a guest's decision. Returns who moves then."""
    game, actions = play.game, ints(MAX_CHOICES)
    mover = to_move(game, play.state) if guests_action == NO_ACTION else take(play, guests_action)
    while mover != TERMINAL:
        if mover == CHANCE:
            mover = take(play, sample_chance(game, play.state, play.random))
            continue
        if play.watch:
            call(play.watch, play.actor, play)
        count, seated = legal_actions(game, play.state, actions), play.seating[mover]
        if count == 1:
            action = actions[0]
        elif seated == NETWORK:
            action = call(play.choose, play.actor, play, actions, count)
        elif play.opponents[seated].effort:
            action = decide(play.opponents[seated], game, play.state, actions, count, play.random)
        else:
            play.move += 1
            return mover
        play.move += 1
        mover = take(play, action)
    look_back(play, play.first)
    play.games += 1
    return TERMINAL


@rule
def take(play: SelfPlay, action: int) -> int:
    check_length(play.game, play.played + 1)
    if play.has_guests:
        play.history[play.played] = action
    play.played += 1
    return apply(play.game, play.state, action)


@rule
def will_keep(play: SelfPlay, share: float) -> bool:
    return uniform(play.random) < share and play.kept < play.store.capacity


@rule
def blunder(play: SelfPlay, action: int, actions: Array[int], count: int) -> int:
    """Now and then, a random action in place of this one."""
    return actions[below(play.random, count)] if uniform(play.random) < play.blunders else action


@rule
def keep_position(play: SelfPlay) -> Sample:
    sample = play.store.samples[play.kept]
    copy_bytes(play.store.states + play.kept * play.game.state_size, play.state, play.game.state_size)
    sample.game = play.games
    sample.move = play.move
    sample.mover = to_move(play.game, play.state)
    sample.fixed_seats = play.fixed_seats
    play.kept += 1
    return sample


@rule
def keep_decision(play: SelfPlay, action: int, policy: Array[float], count: int) -> Sample:
    for index in range(count):
        play.store.policies[play.kept * play.store.width + index] = policy[index]
    sample = keep_position(play)
    sample.action = action
    sample.teaches_policy = True
    return sample


@rule
def look_back(play: SelfPlay, first: int) -> None:
    """Give the finished game's samples their outcome and their TD(lambda) returns."""
    outcome, ahead = floats(VALUES), Sample()
    final_values(play.game, play.state, play.lead_scale, outcome)
    for index in range(VALUES):
        ahead.target[index] = ahead.outcome[index] = outcome[index]
    for row in range(play.kept - 1, first - 1, -1):
        sample = play.store.samples[row]
        copy(sample.outcome, ahead.outcome)
        copy(sample.target, ahead.target)
        if sample.teaches_values:
            for index in range(VALUES):
                ahead.target[index] += (1 - play.trace) * (sample.searched[index] - ahead.target[index])
        if sample.teaches_policy:  # its values come from a search, and so count towards their own target
            copy(sample.target, ahead.target)


def play_games(
    ruleset: Ruleset[Any, Any],
    actor: Actor,
    style: Style,
    seed: int,
    *,
    positions: int = 0,
    games: int = 0,
    teacher: Player | None = None,
    opponents: Sequence[Opponent] = (),
) -> tuple[Positions, int]:
    """Play whole games until `positions` are kept, or else `games` games. Returns them and the number of games."""
    longest = min(2 * ruleset.max_decisions, MAX_KEPT_PER_GAME)
    kept = Positions.blank(ruleset, positions + longest * max(games, 1))
    state, players = ruleset.state_type(), [one.agent.player or Player() for one in opponents]
    has_guests = not all(player.effort for player in players)
    history = np.zeros(ruleset.kernel.longest if has_guests else 1, np.int64)
    play = SelfPlay(
        game=ruleset.kernel,
        actor=address_of(actor.record),
        choose=actor.choose,
        watch=actor.watch,
        lead_scale=actor.lead_scale,
        teacher=teacher or Player(),
        opponents=np.frombuffer(bytearray().join(map(bytes, players)), dtype_of(Player)),
        are_fixed=np.array([one.is_fixed for one in opponents], bool),
        opponent_count=len(opponents),
        store=kept.record(),
        state=address_of(state),
        history=history,
        has_guests=has_guests,
        random=Random(seed=seed),
        **{name: getattr(style, name) for name in ("keep", "trace", "memory", "blunders", "opponent_share")},
    )
    random = np.random.default_rng(seed)
    while play.kept < positions or play.games < games:
        start = _draw_start(ruleset, style.head_starts, random)
        begin_game(play, address_of(start))
        guests = _guests(play, opponents, start) if has_guests else None
        action = NO_ACTION
        while play_on(play, action) != TERMINAL and guests:
            guests.follow(history[: play.played].tolist())
            action = guests.step(guests.state)
    return kept.where(slice(play.kept)), play.games


def _guests(play: SelfPlay, opponents: Sequence[Opponent], start: Record) -> Guests:
    game = opponents[0].agent.game
    state, seating = game.new_initial_state(), list(play.seating)[: game.num_players()]
    state.position = Position(game.ruleset, start)
    seated = {seat: opponents[index].agent for seat, index in enumerate(seating) if index != NETWORK}
    return Guests({seat: agent for seat, agent in seated.items() if not agent.player}, state, next_bits(play.random))


def _draw_start(ruleset: Ruleset[Any, Any], most: int, random: np.random.Generator) -> Record:
    """Without head starts, a network can mistake the seat that is ahead for the seat that will win."""
    if not most or random.random() >= HEAD_START_SHARE:
        return ruleset.initial_state
    state = ruleset.new_state()
    for seat, points in enumerate(random.integers(most + 1, size=ruleset.players).tolist()):
        ruleset.add_points(state, seat, points)
    return state
