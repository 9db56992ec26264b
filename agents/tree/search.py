"""Tree search that is guided by a judge of positions, for any number of seats, with chance.

The search does not call the judge. `descend` stops at a position that needs a judgement and `absorb` takes it, so a
compiled network and a user's batched evaluator drive the same code.

Actions are tried by PUCT. A position is worth the mean of its actions' values under the *improved policy*: the prior,
tilted towards the actions that did better, the more so the more often they were tried. So trying a bad action does not
drag its parent down. Luck is stratified: visits to a chance node spread evenly over its odds, and nodes that follow the
same outcomes meet the same luck, whichever actions led there.

A network's errors depend on the seat that it looks from, and they cancel between actions only if that seat is the same.
So with `one_view`, all values are judged from the root mover's seat. Another seat's policy is asked for separately, and
only if search goes on below that position.
"""

import math

from durbar.agents.net.network import LEADS, VALUES, Judgement, Network, softmax
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float32,
    Float64,
    Int32,
    Int64,
    Record,
    array,
    call,
    clear,
    copy,
    copy_bytes,
    entry,
    floats,
    ints,
    pointer,
    rule,
    scramble,
)
from durbar.engine.kernel import (
    CHANCE,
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
from durbar.engine.randomness import Random, next_bits, uniform

ROOT = 0
GOLDEN = 0.6180339887498949  # its multiples spread evenly over 0 to 1


class Node(Record):
    """The position after `action` and any forced moves. Each simulation replays its path from the root."""

    values: Array[Float32] = array(VALUES)
    judged: Array[Float32] = array(VALUES)  # before any search
    worth: Float32  # of `values`, to the seat that chose `action`
    prior: Float32
    appeal: Float32  # the prior that PUCT uses
    visits: Int32
    action: Int32
    mover: Int32
    parent: Int32
    child: Int32  # the first, or 0
    sibling: Int32  # the next, or 0


class Tree(Record):
    game: Kernel
    simulations: Int64
    exploration: Float64  # PUCT's constant
    sharpness: Float64  # logits that the improved policy gives for a whole win more, after one visit
    lead_weight: Float64  # the share of a win that a lead of `lead_scale` points is worth
    lead_scale: Float64
    certainty: Float64  # a prior at which to move at once
    noise: Float64  # from 0 to 1: how much the root's appeals vary, so that self-play tries unlikely actions
    one_view: Bool
    nodes: Array[Node] = pointer()
    capacity: Int64
    state: Address  # room for one: the position at `leaf`
    # The search under way.
    root: Address
    random: Random
    used: Int64
    leaf: Int64
    observer: Int64  # the seat to judge `leaf` from
    count: Int64  # of the legal actions at `leaf`, or 0 if its policy is not wanted
    actions: Array[Int64] = array(MAX_CHOICES + 1)
    outcomes: Array[Int64] = array(MAX_CHOICES + 1)
    odds: Array[Float64] = array(MAX_CHOICES + 1)


class GuidedSearch(Record):
    tree: Tree
    network: Network
    judge: Address  # as an address, so that the forward pass is compiled once
    judgement: Judgement


@entry
def guided_search(root: int, rules: int, search: GuidedSearch, actions: Array[int], count: int, random: Random) -> int:
    plant(search.tree, root, next_bits(random))
    judge_leaf(search)
    grow(search)
    return best_action(search.tree)


@rule
def grow(search: GuidedSearch) -> None:
    while descend(search.tree):
        judge_leaf(search)


@rule
def judge_leaf(search: GuidedSearch) -> None:
    tree = search.tree
    call(search.judge, search.network, tree.state, tree.observer, tree.actions, tree.count, search.judgement)
    absorb(tree, search.judgement)


@rule
def plant(tree: Tree, root: int, luck: int) -> None:
    """Begin at a decision, which is the first leaf."""
    tree.root, tree.used, tree.leaf = root, 1, ROOT
    tree.random.seed, tree.random.drawn = luck, 0
    copy_bytes(tree.state, root, tree.game.state_size)
    clear(tree.nodes[ROOT])
    tree.observer = tree.nodes[ROOT].mover = to_move(tree.game, root)
    tree.count = legal_actions(tree.game, root, tree.actions)


@rule
def descend(tree: Tree) -> bool:
    """Go down to the next leaf that needs a judgement. False once the search is over."""
    nodes, game = tree.nodes, tree.game
    while nodes[ROOT].visits <= tree.simulations and not is_settled(tree):
        copy_bytes(tree.state, tree.root, game.state_size)
        node, mover, luck = ROOT, nodes[ROOT].mover, ~tree.random.seed
        while mover == CHANCE or (mover != TERMINAL and nodes[node].child):
            if tree.used + MAX_CHOICES >= tree.capacity:
                return False
            if mover == CHANCE:
                node = child_for(tree, node, outcome_at(tree, luck, nodes[node].visits))
                luck = scramble(luck, nodes[node].action + 1)
            else:
                node = select(tree, nodes[node])
            mover = nodes[node].mover = play_on(tree, nodes[node].action)
        tree.leaf = node
        if mover != TERMINAL:
            tree.observer = nodes[ROOT].mover if tree.one_view and nodes[node].visits == 0 else mover
            tree.count *= tree.observer == mover
            return True
        final_values(game, tree.state, tree.lead_scale, nodes[node].values)
        back_up(tree)
    return False


@rule
def is_settled(tree: Tree) -> bool:
    """Whether the root, just judged, has an action so likely that it needs no search."""
    child = tree.nodes[ROOT].child if tree.nodes[ROOT].visits == 1 else 0
    while child:
        if tree.nodes[child].prior > tree.certainty:
            return True
        child = tree.nodes[child].sibling
    return False


@rule
def play_on(tree: Tree, action: int) -> int:
    """Apply `action` and the forced moves after it. Returns who moves then."""
    mover = apply(tree.game, tree.state, action)
    while mover >= 0:
        tree.count = legal_actions(tree.game, tree.state, tree.actions)
        if tree.count > 1:
            break
        mover = apply(tree.game, tree.state, tree.actions[0])
    return mover


@rule
def outcome_at(tree: Tree, luck: int, visit: int) -> int:
    count = call(tree.game.chance_outcomes, tree.state, tree.game.rules, tree.outcomes, tree.odds)
    left = (scramble(luck, 0) >> 10) * 2.0**-53 + visit * GOLDEN
    left -= math.floor(left)
    for index in range(count - 1):
        left -= tree.odds[index]
        if left < 0:
            return tree.outcomes[index]
    return tree.outcomes[count - 1]


@rule
def child_for(tree: Tree, node: int, outcome: int) -> int:
    child = tree.nodes[node].child
    while child and tree.nodes[child].action != outcome:
        child = tree.nodes[child].sibling
    if child:
        return child
    add_child(tree, node, outcome)
    return tree.used - 1


@rule
def add_child(tree: Tree, parent: int, action: int) -> Node:
    child = tree.nodes[tree.used]
    child.visits = child.child = 0
    child.action, child.parent = action, parent
    child.sibling, tree.nodes[parent].child = tree.nodes[parent].child, tree.used
    tree.used += 1
    return child


@rule
def select(tree: Tree, node: Node) -> int:
    """PUCT. An untried action is taken to be as good as the position."""
    untried, reach = worth(tree, node, node.mover), tree.exploration * math.sqrt(node.visits)
    child, best, best_score = node.child, node.child, -math.inf
    while child:
        option = tree.nodes[child]
        score = (option.worth if option.visits else untried) + reach * option.appeal / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def worth(tree: Tree, node: Node, seat: int) -> float:
    return node.values[seat] + tree.lead_weight * node.values[LEADS + seat]


@rule
def absorb(tree: Tree, judgement: Judgement) -> None:
    """Branch at the leaf and, if it is new, pass its values up."""
    for index in range(tree.count - 1, -1, -1):
        child = add_child(tree, tree.leaf, tree.actions[index])
        child.prior = child.appeal = judgement.priors[index]
    if tree.leaf == ROOT:
        widen(tree)
    leaf = tree.nodes[tree.leaf]
    if leaf.visits == 0:
        copy(leaf.values, judgement.values)
        copy(leaf.judged, judgement.values)
        back_up(tree)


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
    index = tree.leaf
    tree.nodes[index].visits += 1
    while index != ROOT:
        child = tree.nodes[index]
        index = child.parent
        node = tree.nodes[index]
        node.visits += 1
        if node.mover != CHANCE:
            child.worth = worth(tree, child, node.mover)
        revalue(tree, node)


@rule
def revalue(tree: Tree, node: Node) -> None:
    """Work a node's values out anew from its children's. At a decision, its own judgement counts as one visit."""
    is_chance = node.mover == CHANCE
    sums, total, mean, child = floats(VALUES), 0.0, 0.0 if is_chance else mean_worth(tree, node), node.child
    while child:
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


@rule
def mean_worth(tree: Tree, node: Node) -> float:
    total, child = 0.0, node.child
    while child:
        option = tree.nodes[child]
        if option.visits:
            total += option.visits * option.worth
        child = option.sibling
    return total / max(node.visits - 1, 1)


@rule
def tilt(tree: Tree, option: Node, mean: float) -> float:
    """What search adds to an action's logit. The limits keep `exp` finite."""
    if option.visits == 0:
        return 0.0
    return max(-500.0, min(tree.sharpness * math.sqrt(option.visits) * (option.worth - mean), 500.0))


@rule
def root_option(tree: Tree, index: int) -> Node:
    """The child for the root's legal action at `index`. Children were added last to first."""
    return tree.nodes[tree.nodes[ROOT].child - index]


@rule
def best_action(tree: Tree) -> int:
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
    """Turn `policy`, which holds logits for the root's legal actions, into the improved policy.

    A `memory` below 1 pulls the prior that far towards those logits. Learning then keeps only the preferences that
    search goes on confirming, and keeps exploring.
    """
    mean = mean_worth(tree, tree.nodes[ROOT])
    for index in range(tree.nodes[ROOT].child):
        option = root_option(tree, index)
        policy[index] += memory * (math.log(option.prior) - policy[index]) + tilt(tree, option, mean)
    softmax(policy, tree.nodes[ROOT].child)


@rule
def final_values(game: Kernel, state: int, lead_scale: float, values: Array[Float32]) -> None:
    """A finished game's values. A lead is over the table's mean score, in units of `lead_scale`."""
    shares, scores, mean = floats(MAX_SEATS), floats(MAX_SEATS), 0.0
    win_shares(game, state, shares)
    standings(game, state, scores, ints(MAX_SEATS))
    for seat in range(game.players):
        mean += scores[seat] / game.players
    for seat in range(MAX_SEATS):
        values[seat] = shares[seat]
        values[LEADS + seat] = (scores[seat] - mean) / lead_scale if seat < game.players else 0.0
