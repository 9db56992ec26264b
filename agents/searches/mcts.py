"""Monte Carlo tree search: PUCT with a rollout back-up, so a position is worth the mean of the rollouts through it.

Each seat plays for itself, and turns need not alternate. These games are so noisy that two things matter. The root's
actions are compared on common random numbers, and a position is rolled out `expand_after` times before it is expanded.
"""

import math
from typing import Any

from durbar.agents.searches.leaf import LeafEvaluator, add_to_mean, evaluate, q_value, request_root, start_trial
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
from durbar.engine.compiled import Array, Float64, Int64, Record, copy_bytes, entry, ints, rule
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL, apply, legal_actions, sample_chance
from durbar.engine.randomness import Random, next_bits
from durbar.engine.ruleset import Ruleset


class Mcts(Record):
    evaluator: LeafEvaluator
    simulations: Int64
    exploration: Float64  # PUCT's constant
    expand_after: Int64
    tree: Tree


@entry
def choose(root: int, rules: int, search: Mcts, actions: Array[int], count: int, random: Random) -> int:
    grow(search, root, actions, count, next_bits(random))
    return most_visited(search.tree)


@entry
def summarise(search: Mcts, root: int, seed: int, summary: Summary) -> None:
    actions = ints(MAX_CHOICES)
    grow(search, root, actions, legal_actions(search.evaluator.game, root, actions), seed)
    summarise_root(search.tree, summary)
    summary.action = most_visited(search.tree)
    for index in range(summary.count):
        summary.moves[index].policy = summary.moves[index].action == summary.action


class MonteCarloTreeSearch(Search):
    choose, summarise = choose, summarise

    def __init__(self, ruleset: Ruleset[Any, Any], evaluator: LeafEvaluator, simulations: int, **settings: Any) -> None:
        tree = make_tree(ruleset, simulations)
        self.record = Mcts(evaluator=evaluator, simulations=simulations, tree=tree, **settings)


@rule
def grow(search: Mcts, root: int, actions: Array[int], count: int, seed: int) -> None:
    evaluator, tree = search.evaluator, search.tree
    request_root(evaluator, root, actions, count, seed)
    evaluate(evaluator)
    make_root(tree, evaluator.leaf.mover)
    expand(tree, ROOT, evaluator.leaf)
    if tree.nodes[ROOT].child > 1:
        for _ in range(search.simulations):
            back_up(search, simulate(search))


@rule
def simulate(search: Mcts) -> int:
    """Go down to a node that is not to be expanded yet, and roll it out. Returns that node."""
    game, leaf, tree = search.evaluator.game, search.evaluator.leaf, search.tree
    copy_bytes(leaf.state, leaf.root, game.state_size)
    index = select(search, tree.nodes[ROOT])
    start_trial(leaf, tree.nodes[index].visits)
    while True:
        node = tree.nodes[index]
        leaf.observer = leaf.mover = node.mover = apply(game, leaf.state, node.action)
        is_open = node.mover != CHANCE and node.child != NONE
        if node.mover == TERMINAL or node.visits < search.expand_after or not (is_open or has_room(tree)):
            break
        if node.mover == CHANCE:
            index = child_for(tree, index, sample_chance(game, leaf.state, leaf.chance))
            continue
        if not is_open:
            leaf.count = legal_actions(game, leaf.state, leaf.actions)
            leaf.needs_values = False
            evaluate(search.evaluator)
            expand(tree, index, leaf)
        index = select(search, node)
    leaf.count = 0
    leaf.needs_values = True
    evaluate(search.evaluator)
    return index


@rule
def select(search: Mcts, node: Node) -> int:
    """PUCT. An untried action is taken to be as good as the mean of those tried."""
    nodes = search.tree.nodes
    visits, total = 0, 0.0
    child = node.child
    while child != NONE:
        visits += nodes[child].visits
        total += nodes[child].total_q
        child = nodes[child].sibling
    mean = total / max(visits, 1)
    reach = search.exploration * math.sqrt(visits + 1)
    child = best = node.child
    best_score = -math.inf
    while child != NONE:
        option = nodes[child]
        score = (option.total_q + mean + reach * option.prior) / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def back_up(search: Mcts, index: int) -> None:
    nodes, values = search.tree.nodes, search.evaluator.leaf.values
    while True:
        node = nodes[index]
        add_to_mean(node.values, node.visits, values)
        node.visits += 1
        if index == ROOT:
            return
        index = node.parent
        if nodes[index].mover != CHANCE:
            node.total_q += q_value(search.evaluator, values, nodes[index].mover)


@rule
def most_visited(tree: Tree) -> int:
    best = root_child(tree, 0)
    for index in range(1, tree.nodes[ROOT].child):
        option = root_child(tree, index)
        if (option.visits, option.total_q) > (best.visits, best.total_q):
            best = option
    return best.action
