"""The tree's records. Positions are not stored: each simulation replays its path from the root."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from durbar.agents.searches.leaf import LEADS, VALUES, Leaf
from durbar.engine.compiled import Array, Bool, Float32, Float64, Int32, Int64, Record, array, dtype_of, pointer, rule
from durbar.engine.kernel import MAX_CHOICES, Kernel
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Ruleset

ROOT = NONE = 0  # the root is nobody's child or sibling


class Node(Record):
    """The position after `action`."""

    total: Float64  # of sampled worths
    values: Array[Float32] = array(VALUES)
    judged: Array[Float32] = array(VALUES)  # before any search
    worth: Float32  # of `values`, to the seat that chose `action`
    prior: Float32
    appeal: Float32  # the prior that PUCT uses
    visits: Int32
    action: Int32
    mover: Int32
    parent: Int32
    child: Int32  # the first
    sibling: Int32
    is_running: Bool  # see race.py
    is_exact: Bool


class Tree(Record):
    game: Kernel
    is_sampled: Bool  # its judge plays on, and so gives another answer each time: see sampled.py and judged.py
    simulations: Int64
    exploration: Float64  # PUCT's constant
    expand_after: Int64  # visits to a position before search branches there
    sharpness: Float64  # logits that the improved policy gives for a whole win more, after one visit; but see race.py
    lead_weight: Float64  # the share of a win that a lead of `lead_scale` points is worth
    lead_scale: Float64
    certainty: Float64  # a prior at which to move at once
    noise: Float64  # from 0 to 1: how much the root's appeals vary, so that self-play tries unlikely actions
    one_view: Bool  # every value is judged from the seat that moves at the root
    field: Int64  # above 0, that many of the root's actions at most run a race: see race.py
    window: Float64  # logits behind the leader at which one drops out; 0 if none does
    is_weighted: Bool  # the improved policy is the race's scores, and not the linear one that a learner needs
    nodes: Array[Node] = pointer()
    capacity: Int64
    # The search under way.
    random: Random
    used: Int64
    at: Int64  # the node that the simulation has reached
    luck: Int64  # of the outcomes on its path
    leaf: Leaf
    laps: Int64
    squares: Float64  # of the laps' strays, in logits
    freedom: Int64  # their degrees of freedom
    weight: Float64
    leader: Int64
    runner: Int64  # the next to run, or NONE once the race is over


def make_tree(ruleset: Ruleset[Any, Any], room: int, simulations: int, **settings: Any) -> Tree:
    """`room` is the address of a spare state."""
    # A full tree stops growing. The sizes are part of how released agents play.
    if settings.get("field"):
        capacity, settings["expand_after"] = MAX_CHOICES + 1, 2**31
    elif settings.get("is_sampled"):
        capacity = 8 * simulations + 2 * MAX_CHOICES
    else:
        capacity = (min(ruleset.action_count, 48) + 16) * simulations + 8 * MAX_CHOICES - 1
    nodes, settings = np.empty(capacity, dtype_of(Node)), {"lead_scale": 1.0, "certainty": 1.0} | settings
    leaf = Leaf(state=room)
    return Tree(game=ruleset.kernel, simulations=simulations, nodes=nodes, capacity=capacity, leaf=leaf, **settings)


def root_moves(tree: Tree) -> Iterator[Node]:
    """After a search: each action at the root, with its prior, visits and values."""
    child = tree.nodes[ROOT].child
    while child != NONE:
        yield tree.nodes[child]
        child = tree.nodes[child].sibling


@rule
def root_option(tree: Tree, index: int) -> Node:
    """The root's children lie in a row, last to first, so the first one's place is also their number."""
    return tree.nodes[tree.nodes[ROOT].child - index]


@rule
def has_room(tree: Tree) -> bool:
    return tree.used + MAX_CHOICES <= tree.capacity


@rule
def add_child(tree: Tree, parent: int, action: int) -> Node:
    child = tree.nodes[tree.used]
    child.total = child.visits = child.child = 0
    child.action, child.parent = action, parent
    child.sibling, tree.nodes[parent].child = tree.nodes[parent].child, tree.used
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
def worth(tree: Tree, values: Array[float], seat: int) -> float:
    return values[seat] + tree.lead_weight * values[LEADS + seat]
