"""The nodes that both tree searches grow. Positions are not stored: each simulation replays its path from the root."""

from typing import Any

import numpy as np

from durbar.agents.searches.leaf import VALUES, Leaf
from durbar.agents.searches.search import Summary
from durbar.engine.compiled import (
    Array,
    Float32,
    Float64,
    Int32,
    Int64,
    Record,
    array,
    clear,
    copy,
    dtype_of,
    pointer,
    rule,
)
from durbar.engine.kernel import MAX_CHOICES
from durbar.engine.ruleset import Ruleset

ROOT = NONE = 0  # the root is nobody's child or sibling
CHANCE_NODES = 16  # to allow for in each simulation
MAX_NODES = 2**25  # about 6 GB, of which only what is used is taken


class Node(Record):
    """The position after `action`."""

    values: Array[Float32] = array(VALUES)
    prior: Float32
    visits: Int32
    action: Int32
    mover: Int32
    parent: Int32
    child: Int32  # the first
    sibling: Int32
    # Each Q is from the view of the seat that chose `action`.
    total_q: Float64  # of the rollouts, in mcts.py
    q: Float32  # of `values`, in puct.py, which also keeps
    raw_values: Array[Float32] = array(VALUES)  # as they were before any search
    appeal: Float32  # and the prior that it selects by


class Tree(Record):
    nodes: Array[Node] = pointer()
    capacity: Int64
    used: Int64


def make_tree(ruleset: Ruleset[Any, Any], simulations: int) -> Tree:
    """With room for every simulation to expand a node, within `MAX_NODES`."""
    widest = min(ruleset.action_count, MAX_CHOICES) + CHANCE_NODES
    capacity = min((simulations + 1) * widest + 2 * MAX_CHOICES, MAX_NODES)
    return Tree(nodes=np.empty(capacity, dtype_of(Node)), capacity=capacity)


@rule
def make_root(tree: Tree, mover: int) -> None:
    tree.used = 1
    clear(tree.nodes[ROOT])
    tree.nodes[ROOT].mover = mover


@rule
def root_child(tree: Tree, index: int) -> Node:
    """The root's children lie in a row, last to first, so the first one's place is also their number."""
    return tree.nodes[tree.nodes[ROOT].child - index]


@rule
def has_room(tree: Tree) -> bool:
    return tree.used + MAX_CHOICES <= tree.capacity


@rule
def expand(tree: Tree, node: int, leaf: Leaf) -> None:
    """Give the node a child for each of the leaf's actions that has a prior."""
    for index in range(leaf.count - 1, -1, -1):
        if leaf.priors[index] != 0:
            child = add_child(tree, node, leaf.actions[index])
            child.prior = child.appeal = leaf.priors[index]


@rule
def add_child(tree: Tree, parent: int, action: int) -> Node:
    child = tree.nodes[tree.used]
    child.total_q = child.visits = child.child = 0
    child.action = action
    child.parent = parent
    child.sibling = tree.nodes[parent].child
    tree.nodes[parent].child = tree.used
    tree.used += 1
    return child


@rule
def child_for(tree: Tree, node: int, outcome: int) -> int:
    """An outcome of chance gets a node when it first comes up."""
    child = tree.nodes[node].child
    while child != NONE and tree.nodes[child].action != outcome:
        child = tree.nodes[child].sibling
    if child != NONE:
        return child
    add_child(tree, node, outcome)
    return tree.used - 1


@rule
def summarise_root(tree: Tree, summary: Summary) -> None:
    """All but the best action and the improved policy."""
    summary.count = tree.nodes[ROOT].child
    copy(summary.values, tree.nodes[ROOT].values)
    for index in range(summary.count):
        move, child = summary.moves[index], root_child(tree, index)
        move.action = child.action
        move.visits = child.visits
        move.prior = child.prior
        copy(move.values, child.values)
