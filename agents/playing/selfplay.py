"""Self-play in compiled code: a network plays itself, or a league, and some of the positions are kept to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.dense import DenseNetwork
from durbar.agents.networks.lookahead import FeatureNetwork, judge_turn, starts_turn
from durbar.agents.networks.positions import Positions, Sample, Store
from durbar.agents.networks.records import EFFORT, Memory, make_search
from durbar.agents.player import Player, decide
from durbar.agents.searches.improved import improved_policy, likeliest
from durbar.agents.searches.leaf import VALUES, final_values
from durbar.agents.searches.nodes import ROOT, Tree, root_option
from durbar.agents.searches.search import Search, grow, is_settled, judge_leaf, plant
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float64,
    Int64,
    Record,
    address_of,
    array,
    at,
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
    apply,
    legal_actions,
    pick,
    sample_chance,
    to_move,
)
from durbar.engine.randomness import Random, below, next_bits, uniform
from durbar.engine.ruleset import Ruleset

MAX_KEPT_PER_GAME = 50_000
SMOOTHING = 0.1  # the share of an imitated policy that is spread over all legal actions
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
    noise: float = 0.0  # see `Tree`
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
    is_stranger: bool  # and not an earlier self


class SelfPlay(Record):
    search: Search
    judge_turn: Address  # 0 for a network that reads the observation
    is_advised: Bool
    teacher: Player  # if it has a policy, it moves in place of search
    opponents: Array[Player] = pointer()
    are_strangers: Array[Bool] = pointer()
    opponent_count: Int64
    store: Store
    keep: Float64
    turns: Float64
    trace: Float64
    memory: Float64
    blunders: Float64
    opponent_share: Float64
    certainty: Float64
    random: Random
    games: Int64
    kept: Int64
    # The game under way.
    state: Address
    move: Int64
    mark: Int64  # of the turn, at the last decision
    seated: Array[Player] = array(MAX_SEATS)  # with an effort of 0 where the network sits
    strangers: Int64


@entry
def play_game(play: SelfPlay, start: int) -> None:
    game, actions, first = play.search.tree.game, ints(MAX_CHOICES), play.kept
    copy_bytes(play.state, start, game.state_size)
    take_seats(play)
    mover, play.move, play.mark = to_move(game, play.state), 0, 0
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, play.state, play.random)
        else:
            if play.turns:
                watch_turns(play)
            count = legal_actions(game, play.state, actions)
            if count == 1 or play.seated[mover].effort:
                action = decide(play.seated[mover], game, play.state, actions, count, play.random)
            else:
                action = choose(play, actions, count)
            play.move += 1
        mover = apply(game, play.state, action)
    look_back(play, first)
    play.games += 1


@rule
def take_seats(play: SelfPlay) -> None:
    if not play.opponent_count:
        return
    players, play.strangers = play.search.tree.game.players, 0
    own = below(play.random, players)
    clear(play.seated)
    for seat in range(players):
        if seat != own and uniform(play.random) < play.opponent_share:
            opponent = below(play.random, play.opponent_count)
            copy(play.seated[seat], play.opponents[opponent])
            play.strangers |= play.are_strangers[opponent] << seat
    if play.judge_turn:
        network = at(FeatureNetwork, play.search.knowledge)
        network.strangers = play.strangers
        clear(network.rivals)
        for seat in range(players):
            if play.seated[seat].effort <= EFFORT:  # one that searches would be too slow in playouts
                copy(network.rivals[seat], play.seated[seat])


@rule
def watch_turns(play: SelfPlay) -> None:
    network, leaf = at(FeatureNetwork, play.search.knowledge), play.search.tree.leaf
    last_mark, play.mark = play.mark, call(network.reader.turn, play.state, network.game.rules)
    if starts_turn(play.mark, last_mark) and uniform(play.random) < play.turns and play.kept < play.store.capacity:
        copy_bytes(leaf.state, play.state, network.game.state_size)
        call(play.judge_turn, network, leaf)
        sample = keep(play, True)
        for index in range(VALUES):
            sample.searched[index] = leaf.values[index]


@rule
def choose(play: SelfPlay, actions: Array[int], count: int) -> int:
    tree, random, policy = play.search.tree, play.random, floats(MAX_CHOICES)
    is_kept = uniform(random) < play.keep and play.kept < play.store.capacity
    if is_kept or not play.teacher.policy:
        plant(tree, play.state, actions, count, next_bits(random))
        judge_leaf(play.search)
    if is_kept and play.is_advised:
        keep_advice(play, count)
    if play.teacher.policy:
        action = decide(play.teacher, tree.game, play.state, actions, count, random)
        for index in range(0 if play.is_advised else count):  # advice needs no imitating
            policy[index] = SMOOTHING / count + (1 - SMOOTHING) * (actions[index] == action)
    elif is_kept:
        action = actions[study(play, count, policy)]
    else:
        action = likeliest(tree)
    if uniform(random) < play.blunders:
        action = actions[below(random, count)]
    if is_kept and (tree.nodes[ROOT].visits > 1 or not play.judge_turn):
        for index in range(count):
            play.store.policies[play.kept * play.store.width + index] = policy[index]
        sample = keep(play, not play.judge_turn)
        sample.mover, sample.action = tree.nodes[ROOT].mover, action
        copy(sample.searched, tree.nodes[ROOT].values)
    return action


@rule
def study(play: SelfPlay, count: int, target: Array[float]) -> int:
    """Search from the root, fill in the policy to learn, and draw the index of a move from the improved policy."""
    tree, policy = play.search.tree, floats(MAX_CHOICES)
    tree.certainty = 1.0 if uniform(play.random) < SECOND_THOUGHTS else play.certainty
    if not is_settled(tree):
        for index in range(count if play.is_advised else 0):
            target[index] = at(DenseNetwork, play.search.knowledge).hints[index]
        grow(play.search)
        improved_policy(tree, play.memory, target)
        if tree.field:
            keep_to_runners(tree, target)
    improved_policy(tree, 1.0, policy)
    return pick(policy, count, play.random)


@rule
def keep_to_runners(tree: Tree, policy: Array[float]) -> None:
    """A race says nothing of the other actions."""
    total = 0.0
    for index in range(tree.nodes[ROOT].child):
        policy[index] *= root_option(tree, index).visits > 0
        total += policy[index]
    for index in range(tree.nodes[ROOT].child):
        policy[index] /= total


@rule
def keep_advice(play: SelfPlay, count: int) -> None:
    """Search will soon overwrite the root's."""
    store, network = play.store, at(DenseNetwork, play.search.knowledge)
    for place in range(network.game.players):
        seat = (play.search.tree.leaf.observer + place) % network.game.players
        store.samples[play.kept].opinions[seat] = network.tower.rows[network.game.observation_size + place]
    for index in range(count):
        store.hints[play.kept * store.width + index] = network.hints[index]


@rule
def keep(play: SelfPlay, teaches_values: bool) -> Sample:
    size, sample = play.search.tree.game.state_size, play.store.samples[play.kept]
    copy_bytes(play.store.states + play.kept * size, play.state, size)
    sample.game, sample.move, sample.strangers, sample.teaches_values = (
        play.games,
        play.move,
        play.strangers,
        teaches_values,
    )
    play.kept += 1
    return sample


@rule
def look_back(play: SelfPlay, first: int) -> None:
    """Give the finished game's samples their outcome and their returns."""
    tree, ahead = play.search.tree, Sample()
    final_values(tree.game, play.state, tree.lead_scale, tree.leaf.values)
    for index in range(VALUES):
        ahead.target[index] = ahead.outcome[index] = tree.leaf.values[index]
    for row in range(play.kept - 1, first - 1, -1):
        sample = play.store.samples[row]
        if not play.judge_turn:  # searched values look ahead already, and so count towards their own target
            blend(ahead, sample, play.trace)
        copy(sample.target, ahead.target)
        copy(sample.outcome, ahead.outcome)
        if play.judge_turn and sample.teaches_values:
            blend(ahead, sample, play.trace)


@rule
def blend(ahead: Sample, sample: Sample, trace: float) -> None:
    for index in range(VALUES):
        ahead.target[index] += (1 - trace) * (sample.searched[index] - ahead.target[index])


def self_play(
    ruleset: Ruleset[Any, Any],
    checkpoint: Checkpoint,
    style: Style,
    seed: int,
    *,
    positions: int = 0,
    games: int = 0,
    teacher: Player | None = None,
    opponents: Sequence[Opponent] = (),
) -> tuple[Positions, int]:
    """Play whole games until `positions` are kept, or else `games` games. Returns them and the number of games."""
    memory, description = Memory(), checkpoint.description
    longest = min(2 * ruleset.max_decisions, MAX_KEPT_PER_GAME)
    kept = Positions.zeros(ruleset, positions + longest * max(games, 1), description.advice > 0)
    play = SelfPlay(
        search=make_search(ruleset, checkpoint, style.simulations, memory.keep),
        is_advised=description.advice > 0,
        teacher=teacher or Player(),
        opponents=np.frombuffer(bytearray().join(bytes(one.player) for one in opponents), dtype_of(Player)),
        are_strangers=np.array([one.is_stranger for one in opponents], bool),
        opponent_count=len(opponents),
        store=kept.record(),
        state=memory.keep(ruleset.state_type()),
        certainty=1.0 if style.search_always else description.search.certainty,
        random=Random(seed=seed),
        **{name: getattr(style, name) for name in ("keep", "trace", "memory", "blunders", "opponent_share")},
    )
    tree = play.search.tree
    tree.noise = style.noise
    if style.sharpness is not None:
        tree.sharpness, tree.is_weighted = style.sharpness, False
    if description.features:
        _read_features(play, style)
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


def _read_features(play: SelfPlay, style: Style) -> None:
    """Every candidate is played out equally often. The policy starts as its hints, so it has no teacher to imitate."""
    tree, network = play.search.tree, at(FeatureNetwork, play.search.knowledge)
    tree.field, tree.window, tree.simulations = max(style.candidates, 2), 0, max(style.simulations, 2)
    network.horizon, network.is_alone = style.horizon or network.horizon, False
    play.judge_turn, play.turns, play.keep = judge_turn.address, style.turns, 0 if play.teacher.policy else style.keep
