"""What every search asks of a position, and the leaf evaluator that answers.

Values are by seat: each one's chance to win, then from `LEADS` each one's final lead over the table's mean score, in
units of the evaluator's `lead_scale`.
"""

import math

from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float64,
    Int64,
    Record,
    array,
    call,
    clear_bytes,
    copy_bytes,
    entry,
    floats,
    ints,
    rule,
    scramble,
)
from durbar.engine.kernel import (
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    legal_actions,
    standings,
    to_move,
    win_shares,
)
from durbar.engine.randomness import Random, reseed

VALUES, LEADS = 2 * MAX_SEATS, MAX_SEATS
STAY = -1  # in place of an action: the position itself


class Leaf(Record):
    root: Address  # the position that is being searched
    state: Address  # the position to evaluate; an evaluator that gives values may play on in it
    mover: Int64
    observer: Int64  # the seat to see it from
    needs_values: Bool
    count: Int64  # of the actions that need priors; 0 if none do
    actions: Array[Int64] = array(MAX_CHOICES + 1)
    chance: Random  # to play on with
    choices: Random
    seed: Int64  # of the whole search
    trial: Int64  # how often the root's action was tried before
    # The answer.
    values: Array[Float64] = array(VALUES)
    priors: Array[Float64] = array(MAX_CHOICES)  # they add up to 1, and search never tries an action with none


class LeafEvaluator(Record):
    game: Kernel
    function: Address  # an entry point (knowledge, leaf); 0 where Python answers for many leaves at once
    knowledge: Address
    lead_scale: Float64  # points
    lead_weight: Float64  # the share of a win that a lead of `lead_scale` is worth
    ignores_wins: Bool  # seats play for returns
    leaf: Leaf


@rule
def evaluate(evaluator: LeafEvaluator) -> None:
    leaf = evaluator.leaf
    if leaf.mover == TERMINAL:
        final_values(evaluator.game, leaf.state, evaluator.lead_scale, leaf.values)
    else:
        call(evaluator.function, evaluator.knowledge, leaf)


@rule
def q_value(evaluator: LeafEvaluator, values: Array[float], seat: int) -> float:
    """What a seat plays for."""
    return (0.0 if evaluator.ignores_wins else values[seat]) + evaluator.lead_weight * values[LEADS + seat]


@rule
def request_root(evaluator: LeafEvaluator, root: int, actions: Array[int], count: int, seed: int) -> None:
    """Make a decision the leaf, and ask for its priors alone."""
    leaf = evaluator.leaf
    copy_bytes(leaf.state, root, evaluator.game.state_size)
    copy_bytes(leaf.actions, actions, 8 * count)
    seed_streams(leaf, seed)
    leaf.root = root
    leaf.seed = seed
    leaf.count = count
    leaf.needs_values = False
    leaf.observer = leaf.mover = to_move(evaluator.game, root)


@rule
def seed_streams(leaf: Leaf, seed: int) -> None:
    reseed(leaf.chance, seed)
    reseed(leaf.choices, ~seed)


@rule
def start_trial(leaf: Leaf, trial: int) -> None:
    """Common random numbers: the n-th trials of all the root's actions meet the same draws and rolls."""
    leaf.trial = trial
    seed_streams(leaf, scramble(leaf.seed, trial))


@rule
def try_action(evaluator: LeafEvaluator, action: int, trial: int) -> None:
    """Leave in the leaf the values after one of its root's actions, or after `STAY`."""
    game, leaf = evaluator.game, evaluator.leaf
    copy_bytes(leaf.state, leaf.root, game.state_size)
    start_trial(leaf, trial)
    leaf.mover = to_move(game, leaf.root) if action == STAY else apply(game, leaf.state, action)
    leaf.count = 0
    leaf.needs_values = True
    evaluate(evaluator)


@entry
def find_priors(evaluator: LeafEvaluator, root: int) -> None:
    actions = ints(MAX_CHOICES)
    request_root(evaluator, root, actions, legal_actions(evaluator.game, root, actions), 0)
    evaluate(evaluator)


@entry
def mean_values(evaluator: LeafEvaluator, root: int, action: int, seed: int, trials: int, values: Array[float]) -> None:
    """The mean of `try_action`. A trial that draws no random number needs no repeating."""
    leaf = evaluator.leaf
    leaf.root = root
    leaf.seed = seed
    leaf.observer = max(to_move(evaluator.game, root), 0)
    clear_bytes(values, 8 * VALUES)
    for trial in range(trials):
        try_action(evaluator, action, trial)
        for index in range(VALUES):
            values[index] += (leaf.values[index] - values[index]) / (trial + 1)
        if leaf.chance.drawn == 0 and leaf.choices.drawn == 0:
            return


@rule
def add_to_mean(mean: Array[float], earlier: int, values: Array[float]) -> None:
    """Make the mean of `earlier` samples that of one more."""
    share = 1 / (earlier + 1)
    for index in range(VALUES):
        old = mean[index] if earlier else 0.0
        mean[index] = old + share * (values[index] - old)


@rule
def final_values(game: Kernel, state: int, lead_scale: float, values: Array[float]) -> None:
    """A finished game's values."""
    win_shares(game, state, values)
    leads_now(game, state, lead_scale, values)


@rule
def leads_now(game: Kernel, state: int, lead_scale: float, values: Array[float]) -> None:
    scores, mean = floats(MAX_SEATS), 0.0
    standings(game, state, scores, ints(MAX_SEATS))
    for seat in range(game.players):
        mean += scores[seat] / game.players
    for seat in range(game.players):
        values[LEADS + seat] = (scores[seat] - mean) / lead_scale


@rule
def softmax(logits: Array[float], count: int) -> None:
    top, total = logits[0], 0.0
    for index in range(count):
        top = max(top, logits[index])
    for index in range(count):
        logits[index] = math.exp(max(logits[index] - top, -60.0))
        total += logits[index]
    for index in range(count):
        logits[index] /= total
