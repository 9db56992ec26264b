"""How search chooses and learns when its judge values a position as it stands, and so is asked only once.

A position is worth the mean of its actions' values under the improved policy, so trying a bad action does not drag its
parent down. Luck is stratified: visits to a chance node spread evenly over its odds, and nodes that follow the same
outcomes meet the same luck, whichever actions led there. Forced moves get no nodes.
"""

import math

from durbar.agents.searches.improved import mean_worth, tilt
from durbar.agents.searches.leaf import VALUES
from durbar.agents.searches.nodes import NONE, ROOT, Node, Tree, child_for, worth
from durbar.engine.compiled import floats, rule, scramble
from durbar.engine.kernel import CHANCE, apply, chance_outcomes, legal_actions
from durbar.engine.randomness import uniform

GOLDEN = 0.6180339887498949  # its multiples spread evenly over 0 to 1


@rule
def step(tree: Tree) -> None:
    node = tree.nodes[tree.at]
    if tree.at == ROOT:
        tree.luck = ~tree.random.seed
    if node.mover == CHANCE:
        tree.at = child_for(tree, tree.at, outcome_at(tree, node.visits))
        tree.luck = scramble(tree.luck, tree.nodes[tree.at].action + 1)
    else:
        tree.at = select(tree, node)
    tree.nodes[tree.at].mover = play_on(tree, tree.nodes[tree.at].action)


@rule
def play_on(tree: Tree, action: int) -> int:
    """Apply `action` and the forced moves after it. Returns who moves then."""
    leaf = tree.leaf
    mover = apply(tree.game, leaf.state, action)
    while mover >= 0:
        leaf.count = legal_actions(tree.game, leaf.state, leaf.actions)
        if leaf.count > 1:
            break
        mover = apply(tree.game, leaf.state, leaf.actions[0])
    return mover


@rule
def outcome_at(tree: Tree, visit: int) -> int:
    outcomes, odds = tree.leaf.actions, tree.leaf.priors  # neither is in use at a chance node
    count = chance_outcomes(tree.game, tree.leaf.state, outcomes, odds)
    left = (scramble(tree.luck, 0) >> 10) * 2.0**-53 + visit * GOLDEN
    left -= math.floor(left)
    for index in range(count - 1):
        left -= odds[index]
        if left < 0:
            return outcomes[index]
    return outcomes[count - 1]


@rule
def select(tree: Tree, node: Node) -> int:
    """PUCT. An untried action is taken to be as good as the position."""
    untried, reach = worth(tree, node.values, node.mover), tree.exploration * math.sqrt(node.visits)
    child, best, best_score = node.child, node.child, -math.inf
    while child != NONE:
        option = tree.nodes[child]
        score = (option.worth if option.visits else untried) + reach * option.appeal / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def widen(tree: Tree) -> None:
    """The root is there to compare actions, so its visits follow the square root of the prior."""
    total = 0.0
    for child in range(1, tree.used):
        option = tree.nodes[child]
        option.appeal = math.sqrt(option.prior) * (1 - tree.noise - tree.noise * math.log(1 - uniform(tree.random)))
        total += option.appeal
    for child in range(1, tree.used):
        tree.nodes[child].appeal /= total


@rule
def back_up(tree: Tree) -> None:
    index, node = tree.at, tree.nodes[tree.at]
    for value in range(VALUES):
        node.values[value] = node.judged[value] = tree.leaf.values[value]
    node.visits += 1
    while index != ROOT:
        child, index = node, node.parent
        node = tree.nodes[index]
        node.visits += 1
        if node.mover != CHANCE:
            child.worth = worth(tree, child.values, node.mover)
        revalue(tree, node)


@rule
def revalue(tree: Tree, node: Node) -> None:
    """Work a node's values out anew from its children's. At a decision, its own judgement counts as one visit."""
    is_chance = node.mover == CHANCE
    sums, total, mean, child = floats(VALUES), 0.0, 0.0 if is_chance else mean_worth(tree, node), node.child
    while child != NONE:
        option = tree.nodes[child]
        if option.visits:
            weight = 1.0 * option.visits if is_chance else option.prior * math.exp(tilt(tree, option, mean))
            total += weight
            for index in range(VALUES):
                sums[index] += weight * option.values[index]
        child = option.sibling
    if is_chance:
        for index in range(VALUES):
            node.values[index] = sums[index] / total
    else:
        for index in range(VALUES):
            node.values[index] = (node.judged[index] + (node.visits - 1) / total * sums[index]) / node.visits
