"""A user's evaluator on many positions at once: its policy alone, or our search with the trees grown side by side."""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.searches.leaf import Leaf, LeafEvaluator, softmax
from durbar.agents.searches.puct import (
    Puct,
    PuctSearch,
    best_action,
    descend,
    expand_and_back_up,
    improved_policy,
    start,
)
from durbar.agents.searches.tree import ROOT, root_child
from durbar.engine.compiled import (
    Array,
    Bool,
    Float32,
    Int64,
    Record,
    address_of,
    at,
    clear_bytes,
    entry,
    floats,
    ints,
    pointer,
    rule,
    scramble,
    tail,
)
from durbar.engine.inputs import InputError
from durbar.engine.kernel import MAX_CHOICES, Kernel, legal_actions, observe, to_move
from durbar.engine.ruleset import Ruleset

# (observations, legal) -> (logits, values), as described under `durbar.agents.search`
Evaluator = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]
SLACK = 0.01  # in a chance to win, for the rounding of half precision
MASKED = -1e8  # a logit at or below this is a mask


class SearchResult(NamedTuple):
    actions: np.ndarray  # (positions,): the best found
    policies: np.ndarray  # (positions, actions): the improved policy, which is the target to train on
    visits: np.ndarray  # (positions, actions)
    values: np.ndarray  # (positions, players): chances to win, with the mover's first

    @classmethod
    def zeros(cls, ruleset: Ruleset[Any, Any], size: int) -> "SearchResult":
        by_action, by_seat = (size, ruleset.action_count), (size, ruleset.players)
        return cls(
            np.zeros(size, np.int64),
            np.zeros(by_action, np.float32),
            np.zeros(by_action, np.int64),
            np.zeros(by_seat, np.float32),
        )


class Searches(Record):
    """Trees that grow side by side."""

    records: Array[Int64] = pointer()  # addresses of `Puct`
    size: Int64
    roots: Array[Int64] = pointer()
    seeds: Array[Int64] = pointer()
    growing: Array[Int64] = pointer()  # the trees whose leaves are in the batch
    observations: Array[Float32] = pointer()
    legal: Array[Bool] = pointer()
    logits: Array[Float32] = pointer()
    wins: Array[Float32] = pointer()
    # The fields of `SearchResult`.
    actions: Array[Int64] = pointer()
    policies: Array[Float32] = pointer()
    visits: Array[Int64] = pointer()
    values: Array[Float32] = pointer()


@entry
def grow_all(searches: Searches, answered: int) -> int:
    """Take the answers for a batch, or start the searches if there are none. Returns the size of the next batch."""
    waiting = 0
    for row in range(answered if answered else searches.size):
        index = searches.growing[row] if answered else row
        search = at(Puct, searches.records[index])
        game, leaf = search.evaluator.game, search.evaluator.leaf
        if answered:
            take_answer(searches, row, game, leaf)
            expand_and_back_up(search)
        else:
            root = searches.roots[index]
            start(search, root, leaf.actions, legal_actions(game, root, leaf.actions), searches.seeds[index])
        if answered and not descend(search):
            report(searches, index, search)
        else:
            searches.growing[waiting] = index
            show_leaf(searches, waiting, game, leaf)
            waiting += 1
    return waiting


@rule
def show_leaf(searches: Searches, row: int, game: Kernel, leaf: Leaf) -> None:
    observe(game, leaf.state, leaf.observer, tail(searches.observations, row * game.observation_size))
    legal = tail(searches.legal, row * game.action_count)
    clear_bytes(legal, game.action_count)
    for index in range(leaf.count):
        legal[leaf.actions[index]] = True


@rule
def take_answer(searches: Searches, row: int, game: Kernel, leaf: Leaf) -> None:
    for place in range(game.players):
        leaf.values[(leaf.mover + place) % game.players] = searches.wins[row * game.players + place]
    for index in range(leaf.count):
        leaf.priors[index] = searches.logits[row * game.action_count + leaf.actions[index]]
    softmax(leaf.priors, leaf.count)


@rule
def report(searches: Searches, index: int, search: Puct) -> None:
    game, root = search.evaluator.game, search.tree.nodes[ROOT]
    policy = floats(MAX_CHOICES)
    searches.actions[index] = best_action(search)
    improved_policy(search, 1.0, policy)
    for choice in range(root.child):
        option = root_child(search.tree, choice)
        searches.policies[index * game.action_count + option.action] = policy[choice]
        searches.visits[index * game.action_count + option.action] = option.visits
    for place in range(game.players):
        searches.values[index * game.players + place] = root.values[(root.mover + place) % game.players]


def point(record: Record, **arrays: np.ndarray) -> None:
    """Aim the record's pointers at NumPy arrays."""
    for name, values in arrays.items():
        setattr(record, name, values)


class BatchedSearch:
    """Room to search from up to `size` positions at once."""

    def __init__(self, ruleset: Ruleset[Any, Any], size: int, **settings: Any) -> None:
        self.ruleset, self.size = ruleset, size
        self._spare = [ruleset.state_type() for _ in range(size)]
        leaves = [Leaf(state=address_of(state)) for state in self._spare]
        evaluators = [LeafEvaluator(game=ruleset.kernel, lead_scale=1, leaf=leaf) for leaf in leaves]
        self._records = [PuctSearch(ruleset, evaluator, **settings).record for evaluator in evaluators]

    def run(self, roots: np.ndarray, seeds: np.ndarray, evaluator: Evaluator) -> SearchResult:
        """`roots` are the addresses of states, with a seed for each. `evaluator` answers through `ask`."""
        size, result = len(roots), SearchResult.zeros(self.ruleset, len(roots))
        searches = Searches(records=np.array(list(map(address_of, self._records))), size=size, roots=roots, seeds=seeds)
        point(searches, growing=np.zeros(size, np.int64), **result._asdict())
        batch = 0
        while True:
            observations, legal = blank_inputs(self.ruleset, size)
            point(searches, observations=observations, legal=legal)
            if not (batch := grow_all(searches, batch)):
                return result
            logits, searches.wins = evaluator(observations[:batch], legal[:batch])
            searches.logits = np.maximum(logits, np.float32(-1e30))


def blank_inputs(ruleset: Ruleset[Any, Any], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """New ones for each call, so that the evaluator may keep or change them."""
    return np.empty((rows, ruleset.observation_size), np.float32), np.empty((rows, ruleset.action_count), bool)


def ask(
    evaluator: Evaluator, observations: np.ndarray, legal: np.ndarray, seats: int, uses_values: bool = True
) -> tuple[Any, Any]:
    wanted, answer = [legal.shape, (len(legal), seats)], evaluator(observations, legal.copy())
    if not (isinstance(answer, tuple | list) and [np.shape(part) for part in answer] == wanted):
        found = [np.shape(part) for part in answer] if isinstance(answer, tuple | list) else type(answer).__name__
        raise InputError(f"the evaluator must return logits and values of the shapes {wanted}, not {found}")
    logits, values = (np.asarray(part).astype(np.float32, order="C") for part in answer)
    if not (np.isfinite(values).all() and (logits.max() < np.inf or logits[legal].max() < np.inf)):
        raise InputError("the evaluator returned NaN or infinity, as a value or as the logit of a legal action")
    if not -SLACK <= values.min() <= values.max() <= 1 + SLACK:
        mistake = "values outside 0 to 1, and they must be chances to win; for a tanh head give (value + 1) / 2"
        if uses_values:
            raise InputError(
                f"the evaluator returned {mistake} (these ran from {values.min():.3g} to {values.max():.3g})"
            )
        warnings.warn(f"the evaluator's values are not used without search, but it returned {mistake}", stacklevel=1)
    if logits.min() <= MASKED and (legal.any(axis=1) & ~(legal & (logits > MASKED)).any(axis=1)).any():
        raise InputError("the evaluator masked every legal move; `legal` is true for those that may be played")
    return logits, values


@entry
def show_all(game: Kernel, states: Array[int], count: int, observations: Array[Float32], legal: Array[Bool]) -> None:
    actions = ints(MAX_CHOICES)
    clear_bytes(legal, count * game.action_count)
    for row in range(count):
        observe(game, states[row], to_move(game, states[row]), tail(observations, row * game.observation_size))
        for index in range(legal_actions(game, states[row], actions)):
            legal[row * game.action_count + actions[index]] = True


@entry
def pick_all(
    logits: Array[Float32],
    legal: Array[Bool],
    width: int,
    seeds: Array[int],
    count: int,
    sample: int,
    picked: Array[int],
) -> None:
    """The legal action with the highest logit. With Gumbel noise added, that is a draw from the policy."""
    for row in range(count):
        picked[row], best = -1, 0.0
        for action in range(width):
            if legal[row * width + action]:
                logit = float(logits[row * width + action])
                if sample:
                    logit -= math.log(-math.log(((scramble(seeds[row], action) >> 11) + 0.5) * 2.0**-52))
                if picked[row] < 0 or logit > best:
                    picked[row], best = action, logit
