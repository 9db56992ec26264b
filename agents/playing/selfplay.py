"""Self-play in compiled code. It keeps positions as states, which are far smaller than their observations."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.net.agent import Memory, make_search
from durbar.agents.net.checkpoint import Checkpoint, input_size
from durbar.agents.net.network import Network
from durbar.agents.player import Player, decide
from durbar.agents.tree.improved import improved_policy
from durbar.agents.tree.leaf import LEADS, VALUES, final_values
from durbar.agents.tree.nodes import ROOT
from durbar.agents.tree.search import Search, best_action, grow, is_settled, judge_leaf, plant
from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
    Float64,
    Int16,
    Int32,
    Int64,
    Record,
    address_of,
    array,
    at,
    copy,
    copy_bytes,
    dtype_of,
    entry,
    floats,
    ints,
    pointer,
    rule,
    size_of,
    tail,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    legal_actions,
    observe,
    pick,
    sample_chance,
    to_move,
)
from durbar.engine.randomness import Random, below, next_bits, uniform
from durbar.engine.ruleset import Ruleset

MAX_KEPT_PER_GAME = 50_000
SMOOTHING = 0.1  # the share of an imitated policy that is spread over all legal actions
SECOND_THOUGHTS = 0.2  # how often a position is searched although the policy is certain


class Sample(Record):
    """One kept decision. Values and opinions are by seat."""

    searched: Array[Float32] = array(VALUES)  # what search made of the position
    target: Array[Float32] = array(VALUES)  # the TD(lambda) return
    outcome: Array[Float32] = array(VALUES)
    opinions: Array[Float32] = array(MAX_SEATS)
    game: Int32
    move: Int32  # the decisions before it in its game
    mover: Int16
    action: Int16


class Positions(NamedTuple):
    """A row for each kept decision. Policies and hints follow the legal actions; a policy of zeros is no target."""

    samples: np.ndarray
    states: np.ndarray  # (positions, bytes)
    policies: np.ndarray
    hints: np.ndarray

    @classmethod
    def zeros(cls, ruleset: Ruleset[Any, Any], count: int, advised: bool) -> "Positions":
        width = min(ruleset.action_count, MAX_CHOICES)
        return cls(
            np.zeros(count, dtype_of(Sample)),
            np.zeros((count, size_of(ruleset.state_type)), np.uint8),
            np.zeros((count, width), np.float32),
            np.zeros((count, width if advised else 1), np.float32),
        )

    def record(self) -> "Store":
        return Store(
            samples=self.samples,
            states=address_of(self.states),
            policies=self.policies,
            hints=self.hints,
            capacity=len(self.samples),
            width=self.policies.shape[1],
            hint_width=self.hints.shape[1],
        )


class Store(Record):
    """`Positions`, for compiled code."""

    samples: Array[Sample] = pointer()
    states: Address
    policies: Array[Float32] = pointer()
    hints: Array[Float32] = pointer()
    capacity: Int64
    width: Int64
    hint_width: Int64


@dataclass(frozen=True, kw_only=True)
class Style:
    """How self-play plays, and what it keeps."""

    simulations: int
    keep: float = 1.0  # the share of decisions that are kept; the policy alone, or the teacher, plays the rest
    trace: float = 1.0  # TD's lambda, from one kept decision to the next
    memory: float = 1.0  # see `improved_policy`
    blunders: float = 0.0  # the share of moves that are random, so that values are learnt off the beaten track
    noise: float = 0.0  # see `Tree`
    sharpness: float | None = None  # in place of the network's
    search_always: bool = False


class SelfPlay(Record):
    search: Search
    teacher: Player  # if it has a policy, it moves in place of search and is imitated
    store: Store
    state: Address
    keep: Float64
    trace: Float64
    memory: Float64
    blunders: Float64
    certainty: Float64
    random: Random
    games: Int64
    kept: Int64


@entry
def play_game(play: SelfPlay) -> None:
    game, actions, first, move = play.search.tree.game, ints(MAX_CHOICES), play.kept, 0
    copy_bytes(play.state, game.initial_state, game.state_size)
    mover = to_move(game, play.state)
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, play.state, play.random)
        else:
            count = legal_actions(game, play.state, actions)
            action = actions[0] if count == 1 else choose(play, actions, count, move)
            move += 1
        mover = apply(game, play.state, action)
    look_back(play, first)
    play.games += 1


@rule
def choose(play: SelfPlay, actions: Array[int], count: int, move: int) -> int:
    tree, random, policy = play.search.tree, play.random, floats(MAX_CHOICES)
    is_kept = uniform(random) < play.keep and play.kept < play.store.capacity
    if is_kept or not play.teacher.policy:
        plant(tree, play.state, actions, count, next_bits(random))
        judge_leaf(play.search)
    is_advised = at(Network, play.search.knowledge).advisor.knowledge != 0
    if is_kept and is_advised:
        keep_advice(play, count)
    if play.teacher.policy:
        action = decide(play.teacher, tree.game, play.state, actions, count, random)
        for index in range(0 if is_advised else count):  # advice needs no imitating
            policy[index] = SMOOTHING / count + (1 - SMOOTHING) * (actions[index] == action)
    elif is_kept:
        action = actions[study(play, count, policy)]
    else:
        action = best_action(tree)
    if uniform(random) < play.blunders:
        action = actions[below(random, count)]
    if is_kept:
        keep(play, policy, count, move, action)
    return action


@rule
def study(play: SelfPlay, count: int, target: Array[float]) -> int:
    """Search from the root, fill in the policy to learn, and draw the index of a move from the improved policy."""
    tree, policy = play.search.tree, floats(MAX_CHOICES)
    tree.certainty = 1.0 if uniform(play.random) < SECOND_THOUGHTS else play.certainty
    if not is_settled(tree):
        for index in range(count):
            target[index] = at(Network, play.search.knowledge).hints[index]
        grow(play.search)
        improved_policy(tree, play.memory, target)
    improved_policy(tree, 1.0, policy)
    return pick(policy, count, play.random)


@rule
def keep_advice(play: SelfPlay, count: int) -> None:
    """Search will soon overwrite the root's."""
    store, network = play.store, at(Network, play.search.knowledge)
    for place in range(network.game.players):
        seat = (play.search.tree.leaf.observer + place) % network.game.players
        store.samples[play.kept].opinions[seat] = network.inputs[network.game.observation_size + place]
    for index in range(count):
        store.hints[play.kept * store.width + index] = network.hints[index]


@rule
def keep(play: SelfPlay, policy: Array[float], count: int, move: int, action: int) -> None:
    store, root = play.store, play.search.tree.nodes[ROOT]
    game, sample = play.search.tree.game, store.samples[play.kept]
    copy_bytes(store.states + play.kept * game.state_size, play.state, game.state_size)
    copy(sample.searched, root.values)
    sample.game, sample.move, sample.mover, sample.action = play.games, move, root.mover, action
    for index in range(count):
        store.policies[play.kept * store.width + index] = policy[index]
    play.kept += 1


@rule
def look_back(play: SelfPlay, first: int) -> None:
    """Give the finished game's samples their outcome and their returns."""
    tree, ahead = play.search.tree, Sample()
    final_values(tree.game, play.state, tree.lead_scale, tree.leaf.values)
    for index in range(VALUES):
        ahead.target[index] = ahead.outcome[index] = tree.leaf.values[index]
    for row in range(play.kept - 1, first - 1, -1):
        sample = play.store.samples[row]
        for index in range(VALUES):
            ahead.target[index] += (1 - play.trace) * (sample.searched[index] - ahead.target[index])
        copy(sample.target, ahead.target)
        copy(sample.outcome, ahead.outcome)


def self_play(
    ruleset: Ruleset[Any, Any],
    checkpoint: Checkpoint,
    style: Style,
    seed: int,
    *,
    positions: int = 0,
    games: int = 0,
    teacher: Player | None = None,
) -> tuple[Positions, int]:
    """Play whole games until there are `positions` kept decisions, or else `games` games. Returns the decisions and
    the number of games."""
    memory = Memory()
    settings, longest = checkpoint.description.search, min(ruleset.max_decisions, MAX_KEPT_PER_GAME)
    kept = Positions.zeros(ruleset, positions + longest * max(games, 1), checkpoint.description.advice > 0)
    play = SelfPlay(
        search=make_search(ruleset, checkpoint, style.simulations, memory.keep),
        teacher=teacher or Player(),
        store=kept.record(),
        state=memory.keep(ruleset.state_type()),
        keep=style.keep,
        trace=style.trace,
        memory=style.memory,
        blunders=style.blunders,
        certainty=1.0 if style.search_always else settings.certainty,
        random=Random(seed=seed),
    )
    play.search.tree.noise = style.noise
    if style.sharpness is not None:
        play.search.tree.sharpness = style.sharpness
    while play.kept < positions or play.games < games:
        play_game(play)
    return Positions(*(column[: play.kept] for column in kept)), play.games


class Examples(NamedTuple):
    """Examples to learn from. Seats count from the observer, and only the mover has legal actions."""

    inputs: np.ndarray  # (examples, observation size + players)
    hints: np.ndarray  # (examples, actions); ILLEGAL for an illegal action
    policies: np.ndarray  # (examples, actions)
    values: np.ndarray  # (examples, 2 * players): chances to win, then leads


ILLEGAL = -1.0


class ExampleArrays(Record):
    rows: Array[Int64] = pointer()  # of the store
    offsets: Array[Int64] = pointer()  # from the mover to the observer
    inputs: Array[Float32] = pointer()
    hints: Array[Float32] = pointer()
    policies: Array[Float32] = pointer()
    values: Array[Float32] = pointer()


@entry
def fill(game: Kernel, store: Store, count: int, batch: ExampleArrays) -> None:
    players, actions = game.players, ints(MAX_CHOICES)
    for example in range(count):
        row = batch.rows[example]
        sample, state = store.samples[row], store.states + row * game.state_size
        inputs = tail(batch.inputs, example * (game.observation_size + players))
        observer = (sample.mover + batch.offsets[example]) % players
        observe(game, state, observer, inputs)
        for place in range(players):
            seat = (observer + place) % players
            inputs[game.observation_size + place] = sample.opinions[seat]
            batch.values[2 * players * example + place] = sample.target[seat]
            batch.values[2 * players * example + players + place] = sample.target[LEADS + seat]
        for index in range(legal_actions(game, state, actions) if observer == sample.mover else 0):
            cell = example * game.action_count + actions[index]
            batch.policies[cell] = store.policies[row * store.width + index]
            batch.hints[cell] = store.hints[row * store.width + index] if store.hint_width > 1 else 0.0


def make_examples(ruleset: Ruleset[Any, Any], positions: Positions, rows: np.ndarray, offsets: Any = 0) -> Examples:
    """The positions at `rows`, each seen from the seat that is `offsets` after the mover's."""
    count, offsets = len(rows), np.zeros(len(rows), np.int64) + offsets
    batch = Examples(
        np.empty((count, input_size(ruleset)), np.float32),
        np.full((count, ruleset.action_count), ILLEGAL, np.float32),
        np.zeros((count, ruleset.action_count), np.float32),
        np.empty((count, 2 * ruleset.players), np.float32),
    )
    fill(
        ruleset.kernel,
        positions.record(),
        count,
        ExampleArrays(rows=rows.astype(np.int64), offsets=offsets, **batch._asdict()),
    )
    return batch
