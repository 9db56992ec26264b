"""A race among the root's likeliest actions, for a judge that plays on.

In each lap every runner is played out once, all on the same luck, so that only their differences remain. A runner's
score is its prior logit plus its mean worth times a *weight*. That is `sharpness` when the laps leave no doubt, and
less the more they disagree: the Bayesian blend of policy and playouts. A runner drops out when it falls a `window`
behind, or when the budget calls for a smaller field. The race ends when one is left, so clear decisions cost little.
"""

import math

from durbar.agents.searches.nodes import NONE, ROOT, Node, Tree
from durbar.engine.compiled import copy, rule
from durbar.engine.randomness import uniform

OUT = -1e30  # an appeal
# Errors, in logits. Playouts get half of their weight when they are as unsure as the policy.
POLICY_ERROR, STAKES = 1.5, 0.2  # the policy's grows by that share of a lap's, since luck is great where stakes are
LAP_ERROR, LAP_ERROR_LAPS = 4.5, 2  # what a lap's is taken to be at first, and how many laps that counts as


@rule
def line_up(tree: Tree) -> None:
    """With noise, the field is a draw from the prior without replacement."""
    tree.laps, tree.freedom, tree.squares = 0, LAP_ERROR_LAPS, LAP_ERROR_LAPS * LAP_ERROR**2
    for child in range(1, tree.used):
        node = tree.nodes[child]
        node.is_running, node.is_exact, node.worth, node.appeal = True, False, 0.0, math.log(node.prior)
        if tree.noise:
            node.appeal -= tree.noise * math.log(1e-9 - math.log(1 - uniform(tree.random)))
    running = thin_out(tree, min(tree.field, tree.simulations))
    tree.runner = next_runner(tree) if running > 1 else NONE


@rule
def clock_in(tree: Tree) -> None:
    """A playout that met no chance would only end the same way again."""
    tree.nodes[tree.runner].is_exact = tree.leaf.chance.drawn == 0
    tree.runner = next_runner(tree)


@rule
def next_runner(tree: Tree) -> int:
    while True:
        for child in range(1, tree.used):
            node = tree.nodes[child]
            if node.is_running and node.visits == tree.laps:
                if not node.is_exact:
                    return child
                node.total += node.total / node.visits
                node.visits += 1
                tree.nodes[ROOT].visits += 1
        if not end_lap(tree):
            return NONE


@rule
def end_lap(tree: Tree) -> bool:
    """Score the runners, and say whether another lap follows."""
    tree.laps += 1
    running, drift = 0, 0.0
    for child in range(1, tree.used):
        node = tree.nodes[child]
        if node.is_running:
            running, drift = running + 1, drift + node.total / node.visits - node.worth
    weigh_evidence(tree, running, drift / running)
    for child in range(1, tree.used):
        score(tree, tree.nodes[child], drift / running)
    left = tree.simulations + 1 - tree.nodes[ROOT].visits
    # Each size of field gets about as many playouts, as in sequential halving.
    running = thin_out(tree, 1 + math.ceil(tree.field * (left / tree.simulations) ** 2) if tree.window else running)
    copy(tree.nodes[ROOT].values, tree.nodes[tree.leader].values)
    return 1 < running <= left


@rule
def weigh_evidence(tree: Tree, running: int, drift: float) -> None:
    """By Welford's method, on how far each runner's lap strayed from its mean, beyond what all of them did.

    The first lap has no mean to stray from, so all that sets the runners apart in it may be luck.
    """
    is_exact, factor = True, max(tree.laps * (tree.laps - 1), 1)
    for child in range(1, tree.used):
        node = tree.nodes[child]
        if node.is_running:
            stray = tree.sharpness * (node.total / node.visits - node.worth - drift)
            tree.squares, is_exact = tree.squares + factor * stray * stray, is_exact and node.is_exact
    tree.freedom += running - 1
    variance = 0.0 if is_exact else tree.squares / tree.freedom
    tree.weight = tree.sharpness / (1 + variance / tree.laps / (POLICY_ERROR**2 + STAKES**2 * variance))


@rule
def score(tree: Tree, node: Node, drift: float) -> None:
    """Those that dropped out keep their distance from the field, whatever luck it has met since."""
    if node.is_running:
        node.worth = node.total / node.visits
        node.appeal = math.log(node.prior) + tree.weight * node.worth
    elif node.visits:
        node.worth += drift


@rule
def thin_out(tree: Tree, most: int) -> int:
    """Leave the best runners in, find the leader, and return how many are left."""
    for child in range(1, tree.used):
        node = tree.nodes[child]
        node.appeal, node.is_running = node.appeal if node.is_running else OUT, False
    best = tree.leader = best_of_the_rest(tree, OUT / 2)
    running, least = 0, tree.nodes[best].appeal - tree.window if tree.window else OUT / 2
    while best != NONE and running < max(most, 1):
        tree.nodes[best].is_running, running = True, running + 1
        best = best_of_the_rest(tree, least)
    return running


@rule
def best_of_the_rest(tree: Tree, least: float) -> int:
    best, bar = NONE, least
    for child in range(tree.used - 1, 0, -1):
        if not tree.nodes[child].is_running and tree.nodes[child].appeal > bar:
            best, bar = child, tree.nodes[child].appeal
    return best
