"""The improved policy: the prior, tilted towards the actions that did better, the more so the more they were tried."""

import math

from durbar.agents.searches.leaf import softmax
from durbar.agents.searches.nodes import NONE, ROOT, Node, Tree, root_option
from durbar.engine.compiled import Array, rule


@rule
def mean_worth(tree: Tree, node: Node) -> float:
    total, visits, child = 0.0, 0, node.child
    while child != NONE:
        option = tree.nodes[child]
        if option.visits:
            total, visits = total + option.visits * option.worth, visits + option.visits
        child = option.sibling
    return total / max(visits, 1)


@rule
def tilt(tree: Tree, option: Node, mean: float) -> float:
    """What search adds to an action's logit. The limits keep `exp` finite."""
    if option.visits == 0:
        return 0.0
    weight = tree.weight if tree.is_weighted else tree.sharpness * math.sqrt(option.visits)
    return max(-500.0, min(weight * (option.worth - mean), 500.0))


@rule
def likeliest(tree: Tree) -> int:
    """The likeliest action of the improved policy, among those tried if any was."""
    root = tree.nodes[ROOT]
    mean, best, best_logit = mean_worth(tree, root), root_option(tree, 0).action, -math.inf
    for index in range(root.child):
        option = root_option(tree, index)
        logit = math.log(option.prior) + tilt(tree, option, mean)
        if logit > best_logit and (option.visits or root.visits == 1):
            best, best_logit = option.action, logit
    return best


@rule
def improved_policy(tree: Tree, memory: float, policy: Array[float]) -> None:
    """Turn `policy`, which holds logits for the root's actions, into the improved policy.

    A `memory` below 1 pulls the prior that far towards those logits. Learning then keeps only the preferences that
    search goes on confirming, and keeps exploring.
    """
    mean = mean_worth(tree, tree.nodes[ROOT])
    for index in range(tree.nodes[ROOT].child):
        option = root_option(tree, index)
        policy[index] += memory * (math.log(option.prior) - policy[index]) + tilt(tree, option, mean)
    softmax(policy, tree.nodes[ROOT].child)
