"""Our search on a user's own evaluator. Many positions are searched side by side, so that it is called on batches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.net.agent import Memory, NetParameters, make_tree
from durbar.agents.net.checkpoint import SearchSettings
from durbar.agents.net.network import Judgement, softmax
from durbar.agents.playing.environment import BatchedEnvironment, check_seed, point
from durbar.agents.tree.search import ROOT, Tree, absorb, best_action, descend, improved_policy, plant, root_option
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float32,
    Int64,
    Record,
    address_of,
    at,
    clear_bytes,
    dtype_of,
    entry,
    floats,
    pointer,
    rule,
    scramble,
    tail,
)
from durbar.engine.inputs import InputError, validate
from durbar.engine.kernel import MAX_CHOICES, observe
from durbar.engine.ruleset import Ruleset

# (observations, legal) -> (logits, values), as described under `search`
Evaluator = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]


class SearchResult(NamedTuple):
    actions: np.ndarray  # (positions,): the best found
    policies: np.ndarray  # (positions, actions): the improved policy, which is the target to train on
    visits: np.ndarray  # (positions, actions)
    values: np.ndarray  # (positions, players): chances to win, with the mover's first


class Forest(Record):
    trees: Array[Int64] = pointer()  # addresses
    size: Int64
    roots: Address
    seed: Int64
    growing: Array[Int64] = pointer()  # the trees whose leaves are in the batch
    observations: Array[Float32] = pointer()
    legal: Array[Bool] = pointer()
    logits: Array[Float32] = pointer()
    judged: Array[Float32] = pointer()
    # The fields of `SearchResult`.
    actions: Array[Int64] = pointer()
    policies: Array[Float32] = pointer()
    visits: Array[Int64] = pointer()
    values: Array[Float32] = pointer()


@entry
def grow_forest(forest: Forest, judged: int) -> int:
    """Take the judgements of a batch, or plant the trees if `judged` is 0. Returns the size of the next batch."""
    waiting = 0
    for row in range(judged if judged else forest.size):
        index = forest.growing[row] if judged else row
        tree = at(Tree, forest.trees[index])
        if judged:
            take_judgement(forest, row, tree)
        else:
            plant(tree, forest.roots + index * tree.game.state_size, scramble(forest.seed, index))
        if judged and not descend(tree):
            report(forest, index, tree)
        else:
            forest.growing[waiting] = index
            show_leaf(forest, waiting, tree)
            waiting += 1
    return waiting


@rule
def show_leaf(forest: Forest, row: int, tree: Tree) -> None:
    game, legal = tree.game, tail(forest.legal, row * tree.game.action_count)
    observe(game, tree.state, tree.observer, tail(forest.observations, row * game.observation_size))
    clear_bytes(legal, game.action_count)
    for index in range(tree.count):
        legal[tree.actions[index]] = True


@rule
def take_judgement(forest: Forest, row: int, tree: Tree) -> None:
    game, judgement, mover = tree.game, Judgement(), tree.nodes[tree.leaf].mover
    for place in range(game.players):
        judgement.values[(mover + place) % game.players] = forest.judged[row * game.players + place]
    for index in range(tree.count):
        judgement.priors[index] = forest.logits[row * game.action_count + tree.actions[index]]
    softmax(tail(judgement.priors, 0), tree.count)
    absorb(tree, judgement)


@rule
def report(forest: Forest, index: int, tree: Tree) -> None:
    game, root, policy = tree.game, tree.nodes[ROOT], floats(MAX_CHOICES)
    forest.actions[index] = best_action(tree)
    improved_policy(tree, 1.0, policy)
    for choice in range(root.child):
        option = root_option(tree, choice)
        forest.policies[index * game.action_count + option.action] = policy[choice]
        forest.visits[index * game.action_count + option.action] = option.visits
    for place in range(game.players):
        forest.values[index * game.players + place] = root.values[(root.mover + place) % game.players]


def search(
    positions: Sequence[pyspiel.State] | BatchedEnvironment,
    evaluator: Evaluator,
    *,
    simulations: int = 200,
    seed: int = 0,
    exploration: float = SearchSettings().exploration,
    sharpness: float = SearchSettings().sharpness,
) -> SearchResult:
    """Search from each of `positions`: OpenSpiel states of one game, or all the games of an environment.

    `evaluator(observations, legal)` gets arrays of shape (batch, observation size) and (batch, actions), from the
    mover's seat. It returns policy logits (batch, actions) and chances to win (batch, players): the mover's first,
    then those of the seats after it. It is called at most `simulations + 1` times.
    """
    given = {"simulations": simulations, "exploration": exploration, "sharpness": sharpness}
    checked = validate(NetParameters, given, "search")
    settings = SearchSettings(exploration=checked.exploration, sharpness=checked.sharpness, lead_weight=0, certainty=1)
    (ruleset, roots), memory = _roots(positions), Memory()
    size, seats, width = len(roots), ruleset.players, ruleset.action_count
    trees = [memory.keep(make_tree(ruleset, checked.simulations, settings, 1.0, memory.keep)) for _ in range(size)]
    result = SearchResult(
        np.zeros(size, np.int64),
        np.zeros((size, width), np.float32),
        np.zeros((size, width), np.int64),
        np.zeros((size, seats), np.float32),
    )
    forest = Forest(trees=np.array(trees), size=size, roots=address_of(roots), seed=check_seed(seed))
    point(forest, growing=np.zeros(size, np.int64), **result._asdict())
    batch = 0
    while True:
        observations, legal = np.empty((size, ruleset.observation_size), np.float32), np.empty((size, width), bool)
        point(forest, observations=observations, legal=legal)
        if not (batch := grow_forest(forest, batch)):
            return result
        forest.logits, forest.judged = _ask(evaluator, observations[:batch], legal[:batch], seats)


def _roots(positions: Sequence[pyspiel.State] | BatchedEnvironment) -> tuple[Ruleset[Any, Any], np.ndarray]:
    if isinstance(positions, BatchedEnvironment):
        return positions.game.ruleset, positions.records()
    if not isinstance(positions, Sequence) or not positions or not all(hasattr(one, "position") for one in positions):
        raise InputError("search needs a list of states of one of Durbar's games, or a BatchedEnvironment")
    ruleset = positions[0].position.ruleset
    for index, state in enumerate(positions):
        if state.position.ruleset is not ruleset and state.position.ruleset.spec != ruleset.spec:
            raise InputError(f"search: state {index} is of {state.position.ruleset.spec}, not of {ruleset.spec}")
        if state.position.mover < 0:
            raise InputError(f"search: state {index} is a chance node or the game's end; no seat has a move there")
    records = bytearray().join(bytes(state.position.state) for state in positions)
    return ruleset, np.frombuffer(records, dtype_of(ruleset.state_type))


def _ask(evaluator: Evaluator, observations: np.ndarray, legal: np.ndarray, seats: int) -> tuple[Any, Any]:
    wanted, answer = [legal.shape, (len(legal), seats)], evaluator(observations, legal)
    if not (isinstance(answer, tuple | list) and [np.shape(part) for part in answer] == wanted):
        found = [np.shape(part) for part in answer] if isinstance(answer, tuple | list) else type(answer).__name__
        raise InputError(f"the evaluator must return logits and values of the shapes {wanted}, not {found}")
    logits, values = (np.asarray(part).astype(np.float32, order="C") for part in answer)
    logits = np.where(legal, np.maximum(logits, -1e30), np.float32(0))
    if not (np.isfinite(logits).all() and np.isfinite(values).all()):
        raise InputError("the evaluator returned NaN or infinity, as a value or as the logit of a legal action")
    return logits, values
