"""How search chooses and learns when its judge plays on: a position is worth the mean of all the playouts through it.

These games are so noisy that two things matter. The n-th visits to all of the root's actions meet the same luck, and
a position is played out `expand_after` times before search branches there.
"""

import math

from durbar.agents.searches.leaf import VALUES, set_luck
from durbar.agents.searches.nodes import NONE, ROOT, Node, Tree, child_for, root_option, worth
from durbar.engine.compiled import rule, scramble
from durbar.engine.kernel import CHANCE, apply, sample_chance


@rule
def step(tree: Tree) -> None:
    node, leaf = tree.nodes[tree.at], tree.leaf
    if node.mover == CHANCE:
        child = child_for(tree, tree.at, sample_chance(tree.game, leaf.state, leaf.chance))
    else:
        child = tree.runner if tree.field else select(tree, node)
    if tree.at == ROOT:
        leaf.luck, leaf.trial = tree.random.seed, tree.nodes[child].visits
        set_luck(leaf, scramble(leaf.luck, leaf.trial))
    tree.at, tree.nodes[child].mover = child, apply(tree.game, leaf.state, tree.nodes[child].action)


@rule
def select(tree: Tree, node: Node) -> int:
    """PUCT. An untried action is taken to be as good as the mean of those tried."""
    nodes, visits, total, child = tree.nodes, 0, 0.0, node.child
    while child != NONE:
        visits, total = visits + nodes[child].visits, total + nodes[child].total
        child = nodes[child].sibling
    mean, reach, best_score = total / max(visits, 1), tree.exploration * math.sqrt(visits + 1), -math.inf
    child = best = node.child
    while child != NONE:
        option = nodes[child]
        score = (option.total + mean + reach * option.prior) / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def back_up(tree: Tree) -> None:
    index, values = tree.at, tree.leaf.values
    while index != ROOT:
        node = tree.nodes[index]
        take_sample(tree, node, node.visits)
        index = node.parent
        if tree.nodes[index].mover != CHANCE:
            node.total += worth(tree, values, tree.nodes[index].mover)
    take_sample(tree, tree.nodes[ROOT], tree.nodes[ROOT].visits - 1)  # its first visit was for the priors


@rule
def take_sample(tree: Tree, node: Node, earlier: int) -> None:
    node.visits, share = node.visits + 1, 1 / (earlier + 1)
    for index in range(VALUES):
        mean = node.values[index] if earlier else 0.0
        node.values[index] = mean + share * (tree.leaf.values[index] - mean)


@rule
def most_visited(tree: Tree) -> int:
    best = root_option(tree, 0)
    for index in range(1, tree.nodes[ROOT].child):
        option = root_option(tree, index)
        if (option.visits, option.total) > (best.visits, best.total):
            best = option
    return best.action
