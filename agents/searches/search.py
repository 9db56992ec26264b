"""Tree search for any number of seats, with chance. Each seat plays for itself, and turns need not alternate.

The tree does not call its judge. `descend` stops at a leaf that needs a judgement and `absorb` takes it, so playouts,
a compiled network and a user's batched evaluator all drive the same code.
"""

from durbar.agents.searches import halving, judged, sampled
from durbar.agents.searches.improved import likeliest
from durbar.agents.searches.leaf import final_values, set_luck
from durbar.agents.searches.nodes import NONE, ROOT, Node, Tree, add_child, has_room, root_option
from durbar.engine.compiled import Address, Array, Record, call, clear, copy_bytes, entry, rule
from durbar.engine.kernel import CHANCE, TERMINAL, legal_actions, to_move
from durbar.engine.randomness import Random, next_bits, reseed


class Search(Record):
    tree: Tree
    judge: Address  # see leaf.py
    knowledge: Address  # the judge's record


@entry
def tree_search(root: int, rules: int, search: Search, actions: Array[int], count: int, random: Random) -> int:
    plant(search.tree, root, actions, count, next_bits(random))
    judge_leaf(search)
    grow(search)
    return best_action(search.tree)


@rule
def grow(search: Search) -> None:
    while descend(search.tree):
        judge_leaf(search)


@rule
def judge_leaf(search: Search) -> None:
    call(search.judge, search.knowledge, search.tree.leaf)
    absorb(search.tree)


@rule
def plant(tree: Tree, root: int, actions: Array[int], count: int, luck: int) -> None:
    """Begin at a decision, which is the first leaf."""
    leaf, tree.used, tree.at = tree.leaf, 1, ROOT
    reseed(tree.random, luck)
    set_luck(leaf, luck)
    clear(tree.nodes[ROOT])
    copy_bytes(leaf.state, root, tree.game.state_size)
    copy_bytes(leaf.actions, actions, 8 * count)
    leaf.root, leaf.count, leaf.needs_values = root, count, not tree.is_sampled
    leaf.observer = leaf.mover = tree.nodes[ROOT].mover = to_move(tree.game, root)


@rule
def descend(tree: Tree) -> bool:
    """Go down to the next leaf that needs a judgement. False once the search is over."""
    while tree.at != ROOT or not is_over(tree):
        if tree.at == ROOT:
            copy_bytes(tree.leaf.state, tree.leaf.root, tree.game.state_size)
        while tree.at == ROOT or leads_on(tree, tree.nodes[tree.at]):
            if tree.is_sampled:
                sampled.step(tree)
            elif has_room(tree):
                judged.step(tree)
            else:
                return False
        if tree.nodes[tree.at].mover != TERMINAL:
            pose(tree, tree.nodes[tree.at])
            return True
        final_values(tree.game, tree.leaf.state, tree.lead_scale, tree.leaf.values)
        back_up(tree)
    return False


@rule
def is_over(tree: Tree) -> bool:
    if tree.field:
        return tree.runner == NONE or is_settled(tree)
    return tree.nodes[ROOT].visits > tree.simulations or is_settled(tree)


@rule
def is_settled(tree: Tree) -> bool:
    """Whether the root, just judged, has an action so likely that it needs no search."""
    root = tree.nodes[ROOT]
    for index in range(root.child if root.visits == 1 else 0):
        if root_option(tree, index).prior > tree.certainty:
            return True
    return tree.is_sampled and root.child == 1


@rule
def leads_on(tree: Tree, node: Node) -> bool:
    if node.mover == TERMINAL or node.visits < tree.expand_after:
        return False
    return node.child != NONE if node.mover != CHANCE else has_room(tree) or not tree.is_sampled


@rule
def pose(tree: Tree, node: Node) -> None:
    """Say what the judge is to give.

    A network's errors depend on the seat that it looks from, and they cancel between actions only if that seat is the
    same. So with `one_view`, another seat's policy is asked for separately, and only if search goes on below it.
    """
    leaf = tree.leaf
    leaf.observer = leaf.mover = node.mover
    if tree.is_sampled:
        leaf.needs_values = node.visits < tree.expand_after or not has_room(tree)
        leaf.count = 0 if leaf.needs_values else legal_actions(tree.game, leaf.state, leaf.actions)
    else:
        leaf.needs_values = node.visits == 0
        if tree.one_view and leaf.needs_values and node.mover != tree.nodes[ROOT].mover:
            leaf.observer, leaf.count = tree.nodes[ROOT].mover, 0


@rule
def absorb(tree: Tree) -> None:
    """Branch at the leaf, and pass its values up. If none were asked for, the simulation goes on from there."""
    leaf = tree.leaf
    for index in range(leaf.count - 1, -1, -1):
        if leaf.priors[index] != 0:
            child = add_child(tree, tree.at, leaf.actions[index])
            child.prior = child.appeal = leaf.priors[index]
    if tree.at == ROOT and tree.is_sampled:
        tree.nodes[ROOT].visits = 1
        if tree.field:
            halving.line_up(tree)
    elif tree.at == ROOT:
        judged.widen(tree)
    if leaf.needs_values:
        back_up(tree)


@rule
def back_up(tree: Tree) -> None:
    if tree.is_sampled:
        sampled.back_up(tree)
    else:
        judged.back_up(tree)
    if tree.field:
        halving.clock_in(tree)
    tree.at = ROOT


@rule
def best_action(tree: Tree) -> int:
    if tree.field:
        return tree.nodes[tree.leader].action
    return sampled.most_visited(tree) if tree.is_sampled else likeliest(tree)
