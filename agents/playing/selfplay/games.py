"""A network plays itself, or a league, and some of the positions are kept to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.player import Player, decide
from durbar.agents.playing.selfplay.positions import Positions, Sample, Store
from durbar.agents.searches.leaf import VALUES, final_values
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
    clear,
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
from durbar.engine.randomness import Random, below, uniform
from durbar.engine.ruleset import Ruleset

MAX_KEPT_PER_GAME = 50_000
SECOND_THOUGHTS = 0.2  # how often a position is searched although the policy is certain
HEAD_START_SHARE = 0.6  # of the games, when there are to be head starts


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
    # For a network that reads features.
    turns: float = 0.0  # the share of the starts of turns that are kept
    candidates: int = MAX_CHOICES  # the actions that search compares
    horizon: int | None = None  # in place of the network's


class Opponent(NamedTuple):
    player: Player
    is_fixed: bool  # and not an earlier self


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
    opponents: Array[Player] = pointer()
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
    seated: Array[Player] = array(MAX_SEATS)  # with an effort of 0 where the network sits
    fixed_seats: Int64


@entry
def play_game(play: SelfPlay, start: int) -> None:
    game, actions = play.game, ints(MAX_CHOICES)
    first = play.kept
    copy_bytes(play.state, start, game.state_size)
    take_seats(play)
    play.move = played = 0
    mover = to_move(game, play.state)
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, play.state, play.random)
        else:
            if play.watch:
                call(play.watch, play.actor, play)
            count = legal_actions(game, play.state, actions)
            if count == 1 or play.seated[mover].effort:
                action = decide(play.seated[mover], game, play.state, actions, count, play.random)
            else:
                action = call(play.choose, play.actor, play, actions, count)
            play.move += 1
        mover = apply(game, play.state, action)
        played += 1
        check_length(game, played)
    look_back(play, first)
    play.games += 1


@rule
def take_seats(play: SelfPlay) -> None:
    if not play.opponent_count:
        return
    own = below(play.random, play.game.players)
    play.fixed_seats = 0
    clear(play.seated)
    for seat in range(play.game.players):
        if seat != own and uniform(play.random) < play.opponent_share:
            opponent = below(play.random, play.opponent_count)
            copy(play.seated[seat], play.opponents[opponent])
            play.fixed_seats |= play.are_fixed[opponent] << seat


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
    kept = Positions.zeros(ruleset, positions + longest * max(games, 1))
    state = ruleset.state_type()
    play = SelfPlay(
        game=ruleset.kernel,
        actor=address_of(actor.record),
        choose=actor.choose,
        watch=actor.watch,
        lead_scale=actor.lead_scale,
        teacher=teacher or Player(),
        opponents=np.frombuffer(bytearray().join(bytes(one.player) for one in opponents), dtype_of(Player)),
        are_fixed=np.array([one.is_fixed for one in opponents], bool),
        opponent_count=len(opponents),
        store=kept.record(),
        state=address_of(state),
        random=Random(seed=seed),
        **{name: getattr(style, name) for name in ("keep", "trace", "memory", "blunders", "opponent_share")},
    )
    random = np.random.default_rng(seed)
    while play.kept < positions or play.games < games:
        start = _draw_start(ruleset, style.head_starts, random)
        play_game(play, address_of(start))
    return kept.where(slice(play.kept)), play.games


def _draw_start(ruleset: Ruleset[Any, Any], most: int, random: np.random.Generator) -> Record:
    """Without head starts, a network can mistake the seat that is ahead for the seat that will win."""
    if not most or random.random() >= HEAD_START_SHARE:
        return ruleset.initial_state
    state = ruleset.new_state()
    for seat, points in enumerate(random.integers(most + 1, size=ruleset.players).tolist()):
        ruleset.add_points(state, seat, points)
    return state
