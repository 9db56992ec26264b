"""Our search on a user's own evaluator. Many positions are searched side by side, so that it is called on batches."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.net.agent import NetParameters
from durbar.agents.net.checkpoint import SearchSettings
from durbar.agents.net.records import Memory
from durbar.agents.playing.environment import BatchedEnvironment, check_seed, point
from durbar.agents.tree.improved import improved_policy
from durbar.agents.tree.leaf import softmax
from durbar.agents.tree.nodes import ROOT, Tree, make_tree, root_option
from durbar.agents.tree.search import absorb, best_action, descend, plant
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
from durbar.engine.games import any_game, position_of
from durbar.engine.inputs import InputError, validate
from durbar.engine.kernel import MAX_CHOICES, legal_actions, observe
from durbar.engine.ruleset import Ruleset

# (observations, legal) -> (logits, values), as described under `search`
Evaluator = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]


class SearchResult(NamedTuple):
    actions: np.ndarray  # (positions,): the best found
    policies: np.ndarray  # (positions, actions): the improved policy, which is the target to train on
    visits: np.ndarray  # (positions, actions)
    values: np.ndarray  # (positions, players): chances to win, with the mover's first


class Searches(Record):
    """Trees that grow side by side."""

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
def grow_all(searches: Searches, judged: int) -> int:
    """Take the judgements of a batch, or plant the trees if `judged` is 0. Returns the size of the next batch."""
    waiting = 0
    for row in range(judged if judged else searches.size):
        index = searches.growing[row] if judged else row
        tree = at(Tree, searches.trees[index])
        if judged:
            take_judgement(searches, row, tree)
        else:
            root, actions = searches.roots + index * tree.game.state_size, tree.leaf.actions
            plant(tree, root, actions, legal_actions(tree.game, root, actions), scramble(searches.seed, index))
        if judged and not descend(tree):
            report(searches, index, tree)
        else:
            searches.growing[waiting] = index
            show_leaf(searches, waiting, tree)
            waiting += 1
    return waiting


@rule
def show_leaf(searches: Searches, row: int, tree: Tree) -> None:
    game, legal = tree.game, tail(searches.legal, row * tree.game.action_count)
    observe(game, tree.leaf.state, tree.leaf.observer, tail(searches.observations, row * game.observation_size))
    clear_bytes(legal, game.action_count)
    for index in range(tree.leaf.count):
        legal[tree.leaf.actions[index]] = True


@rule
def take_judgement(searches: Searches, row: int, tree: Tree) -> None:
    game, leaf = tree.game, tree.leaf
    for place in range(game.players):
        leaf.values[(leaf.mover + place) % game.players] = searches.judged[row * game.players + place]
    for index in range(leaf.count):
        leaf.priors[index] = searches.logits[row * game.action_count + leaf.actions[index]]
    softmax(leaf.priors, leaf.count)
    absorb(tree)


@rule
def report(searches: Searches, index: int, tree: Tree) -> None:
    game, root, policy = tree.game, tree.nodes[ROOT], floats(MAX_CHOICES)
    searches.actions[index] = best_action(tree)
    improved_policy(tree, 1.0, policy)
    for choice in range(root.child):
        option = root_option(tree, choice)
        searches.policies[index * game.action_count + option.action] = policy[choice]
        searches.visits[index * game.action_count + option.action] = option.visits
    for place in range(game.players):
        searches.values[index * game.players + place] = root.values[(root.mover + place) % game.players]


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
    settings = validate(NetParameters, given, "search").model_dump(include=set(given))
    (ruleset, roots), memory = _roots(positions), Memory()
    size, seats, width = len(roots), ruleset.players, ruleset.action_count
    trees = [memory.keep(make_tree(ruleset, memory.keep(ruleset.state_type()), **settings)) for _ in range(size)]
    result = SearchResult(
        np.zeros(size, np.int64),
        np.zeros((size, width), np.float32),
        np.zeros((size, width), np.int64),
        np.zeros((size, seats), np.float32),
    )
    searches = Searches(trees=np.array(trees), size=size, roots=address_of(roots), seed=check_seed(seed))
    point(searches, growing=np.zeros(size, np.int64), **result._asdict())
    batch = 0
    while True:
        observations, legal = np.empty((size, ruleset.observation_size), np.float32), np.empty((size, width), bool)
        point(searches, observations=observations, legal=legal)
        if not (batch := grow_all(searches, batch)):
            return result
        searches.logits, searches.judged = _ask(evaluator, observations[:batch], legal[:batch], seats)


def _roots(positions: Sequence[pyspiel.State] | BatchedEnvironment) -> tuple[Ruleset[Any, Any], np.ndarray]:
    if isinstance(positions, BatchedEnvironment):
        return any_game(positions.game).compiled(), positions.records()
    if not isinstance(positions, Sequence) or not positions or not all(map(position_of, positions)):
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
