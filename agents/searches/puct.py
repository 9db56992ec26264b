"""PUCT with a value back-up, for an evaluator that values a position as it stands, and so is asked only once.

A position is worth the mean of its actions' values under the *improved policy*, so trying a bad action does not drag
its parent down. That policy is the prior, tilted towards the actions that did better, the more so the more they were
tried, much as in Gumbel AlphaZero. Chance is stratified: visits to a chance node spread evenly over its odds, and nodes
that follow the same outcomes draw on common random numbers, whichever actions led there. Forced moves get no nodes.

The search does not call its evaluator. `descend` stops at a leaf that needs one and `expand_and_back_up` takes the
answer, so a compiled network and a user's batched model drive the same code.
"""

import math
from typing import Any

from durbar.agents.searches.branches import GOLDEN
from durbar.agents.searches.leaf import VALUES, LeafEvaluator, evaluate, q_value, request_root, softmax
from durbar.agents.searches.search import Search, Summary
from durbar.agents.searches.tree import (
    NONE,
    ROOT,
    Node,
    Tree,
    child_for,
    expand,
    has_room,
    make_root,
    make_tree,
    root_child,
    summarise_root,
)
from durbar.engine.compiled import Array, Bool, Float64, Int64, Record, copy_bytes, entry, floats, ints, rule, scramble
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL, apply, chance_outcomes, legal_actions, pick
from durbar.engine.randomness import Random, next_bits, reseed, uniform
from durbar.engine.ruleset import Ruleset

MAX_TILT = 500.0  # keeps `exp` finite


class Puct(Record):
    evaluator: LeafEvaluator
    simulations: Int64
    exploration: Float64  # PUCT's constant
    sharpness: Float64  # logits that the improved policy gives for a whole win more, after one visit
    certainty: Float64  # a prior at which to move at once
    noise: Float64  # from 0 to 1: how much the root's appeals vary, so that self-play tries unlikely actions
    one_view: Bool  # every value is seen from the seat that moves at the root
    draws_moves: Bool  # from the improved policy, and does not take its likeliest
    # The search under way.
    tree: Tree
    random: Random
    at: Int64  # the node that the simulation has reached
    path_seed: Int64  # of the outcomes on the way there


@entry
def choose(root: int, rules: int, search: Puct, actions: Array[int], count: int, random: Random) -> int:
    evaluate_root(search, root, actions, count, next_bits(random))
    if not is_sure(search, search.certainty):
        grow(search)
    if not search.draws_moves:
        return best_action(search)
    policy = floats(MAX_CHOICES)
    improved_policy(search, 1.0, policy)
    return actions[pick(policy, count, search.random)]


@entry
def summarise(search: Puct, root: int, seed: int, summary: Summary) -> None:
    actions, policy = ints(MAX_CHOICES), floats(MAX_CHOICES)
    evaluate_root(search, root, actions, legal_actions(search.evaluator.game, root, actions), seed)
    grow(search)
    summarise_root(search.tree, summary)
    summary.action = best_action(search)
    improved_policy(search, 1.0, policy)
    for index in range(summary.count):
        summary.moves[index].policy = policy[index]


class PuctSearch(Search):
    choose, summarise = choose, summarise

    def __init__(self, ruleset: Ruleset[Any, Any], evaluator: LeafEvaluator, simulations: int, **settings: Any) -> None:
        tree = make_tree(ruleset, simulations)
        self.record = Puct(evaluator=evaluator, simulations=simulations, tree=tree, **settings)


@rule
def evaluate_root(search: Puct, root: int, actions: Array[int], count: int, seed: int) -> None:
    start(search, root, actions, count, seed)
    evaluate(search.evaluator)
    expand_and_back_up(search)


@rule
def grow(search: Puct) -> None:
    while descend(search):
        evaluate(search.evaluator)
        expand_and_back_up(search)


@rule
def start(search: Puct, root: int, actions: Array[int], count: int, seed: int) -> None:
    """The root is the first leaf."""
    request_root(search.evaluator, root, actions, count, seed)
    search.evaluator.leaf.needs_values = True
    reseed(search.random, seed)
    make_root(search.tree, search.evaluator.leaf.mover)
    search.at = ROOT


@rule
def is_sure(search: Puct, certainty: float) -> bool:
    """Whether the root has an action so likely that it needs no search."""
    for index in range(search.tree.nodes[ROOT].child):
        if root_child(search.tree, index).prior > certainty:
            return True
    return False


@rule
def descend(search: Puct) -> bool:
    """Go down to the next leaf that needs the evaluator. False once the search is over."""
    tree, leaf = search.tree, search.evaluator.leaf
    while search.at != ROOT or tree.nodes[ROOT].visits <= search.simulations:
        if search.at == ROOT:
            copy_bytes(leaf.state, leaf.root, search.evaluator.game.state_size)
            search.path_seed = ~leaf.seed
        while tree.nodes[search.at].mover == CHANCE or tree.nodes[search.at].child != NONE:
            if not has_room(tree):
                return False
            step(search)
        leaf.observer = leaf.mover = tree.nodes[search.at].mover
        if leaf.mover != TERMINAL:
            request(search)
            return True
        evaluate(search.evaluator)
        back_up(search)
    return False


@rule
def step(search: Puct) -> None:
    nodes = search.tree.nodes
    node = nodes[search.at]
    if node.mover == CHANCE:
        search.at = child_for(search.tree, search.at, outcome_at(search, node.visits))
        search.path_seed = scramble(search.path_seed, nodes[search.at].action + 1)
    else:
        search.at = select(search, node)
    nodes[search.at].mover = play_on(search.evaluator, nodes[search.at].action)


@rule
def play_on(evaluator: LeafEvaluator, action: int) -> int:
    """Apply `action` and the forced moves after it. Returns who moves then."""
    game, leaf = evaluator.game, evaluator.leaf
    mover = apply(game, leaf.state, action)
    while mover >= 0:
        leaf.count = legal_actions(game, leaf.state, leaf.actions)
        if leaf.count > 1:
            break
        mover = apply(game, leaf.state, leaf.actions[0])
    return mover


@rule
def outcome_at(search: Puct, visit: int) -> int:
    leaf = search.evaluator.leaf
    outcomes, odds = leaf.actions, leaf.priors  # neither is in use at a chance node
    count = chance_outcomes(search.evaluator.game, leaf.state, outcomes, odds)
    left = (scramble(search.path_seed, 0) >> 10) * 2.0**-53 + visit * GOLDEN
    left -= math.floor(left)
    for index in range(count - 1):
        left -= odds[index]
        if left < 0:
            return outcomes[index]
    return outcomes[count - 1]


@rule
def select(search: Puct, node: Node) -> int:
    """An untried action is taken to be as good as the position."""
    untried = q_value(search.evaluator, node.values, node.mover)
    reach = search.exploration * math.sqrt(node.visits)
    child = best = node.child
    best_score = -math.inf
    while child != NONE:
        option = search.tree.nodes[child]
        score = (option.q if option.visits else untried) + reach * option.appeal / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def request(search: Puct) -> None:
    """Say what the evaluator is to give.

    A network's errors depend on the seat that it looks from, and they cancel between actions only if that seat is the
    same. So with `one_view`, another seat's policy is asked for separately, and only if search goes on below it.
    """
    leaf, nodes = search.evaluator.leaf, search.tree.nodes
    leaf.needs_values = nodes[search.at].visits == 0
    if search.one_view and leaf.needs_values and leaf.mover != nodes[ROOT].mover:
        leaf.observer = nodes[ROOT].mover
        leaf.count = 0


@rule
def expand_and_back_up(search: Puct) -> None:
    """If no values were asked for, the simulation goes on from the leaf."""
    expand(search.tree, search.at, search.evaluator.leaf)
    if search.at == ROOT:
        widen(search)
    if search.evaluator.leaf.needs_values:
        back_up(search)


@rule
def widen(search: Puct) -> None:
    """The root is there to compare actions, so its visits follow the square root of the prior."""
    tree, total = search.tree, 0.0
    for child in range(1, tree.used):
        option = tree.nodes[child]
        noise = search.noise * math.log(1 - uniform(search.random))
        option.appeal = math.sqrt(option.prior) * (1 - search.noise - noise)
        total += option.appeal
    for child in range(1, tree.used):
        tree.nodes[child].appeal /= total


@rule
def back_up(search: Puct) -> None:
    node = search.tree.nodes[search.at]
    for index in range(VALUES):
        node.values[index] = node.raw_values[index] = search.evaluator.leaf.values[index]
    node.visits += 1
    while search.at != ROOT:
        child = node
        search.at = node.parent
        node = search.tree.nodes[search.at]
        node.visits += 1
        if node.mover != CHANCE:
            child.q = q_value(search.evaluator, child.values, node.mover)
        revalue(search, node)


@rule
def revalue(search: Puct, node: Node) -> None:
    """Work a node's values out anew from its children's. At a decision, its raw values count as one visit."""
    is_chance = node.mover == CHANCE
    mean = 0.0 if is_chance else mean_q(search, node)
    sums, total = floats(VALUES), 0.0
    child = node.child
    while child != NONE:
        option = search.tree.nodes[child]
        if option.visits:
            weight = 1.0 * option.visits if is_chance else option.prior * math.exp(tilt(search, option, mean))
            total += weight
            for index in range(VALUES):
                sums[index] += weight * option.values[index]
        child = option.sibling
    if is_chance:
        for index in range(VALUES):
            node.values[index] = sums[index] / total
    else:
        for index in range(VALUES):
            node.values[index] = (node.raw_values[index] + (node.visits - 1) / total * sums[index]) / node.visits


@rule
def mean_q(search: Puct, node: Node) -> float:
    total, visits = 0.0, 0
    child = node.child
    while child != NONE:
        option = search.tree.nodes[child]
        if option.visits:
            total += option.visits * option.q
            visits += option.visits
        child = option.sibling
    return total / max(visits, 1)


@rule
def tilt(search: Puct, option: Node, mean: float) -> float:
    """What search adds to an action's logit."""
    if option.visits == 0:
        return 0.0
    return max(-MAX_TILT, min(search.sharpness * math.sqrt(option.visits) * (option.q - mean), MAX_TILT))


@rule
def best_action(search: Puct) -> int:
    """The likeliest of the improved policy, among those tried if any was."""
    root = search.tree.nodes[ROOT]
    mean = mean_q(search, root)
    best, best_logit = root_child(search.tree, 0).action, -math.inf
    for index in range(root.child):
        option = root_child(search.tree, index)
        logit = math.log(option.prior) + tilt(search, option, mean)
        if logit > best_logit and (option.visits or root.visits == 1):
            best, best_logit = option.action, logit
    return best


@rule
def improved_policy(search: Puct, memory: float, policy: Array[float]) -> None:
    """A `memory` below 1 flattens the prior, so that learning keeps only the preferences that search confirms."""
    root = search.tree.nodes[ROOT]
    mean = mean_q(search, root)
    for index in range(root.child):
        option = root_child(search.tree, index)
        policy[index] = memory * math.log(option.prior) + tilt(search, option, mean)
    softmax(policy, root.child)
