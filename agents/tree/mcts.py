"""Monte Carlo tree search for any number of seats, with chance.

Each seat maximises its own chance to win, chosen by PUCT, and nothing assumes that turns alternate. Chance is sampled,
and an outcome gets a node when it first comes up. These games are so noisy that two more things matter: the n-th visits
to all of the root's actions meet the same luck, and a position is played out a few times before search branches there.
"""

import math

from durbar.agents.tree.playouts import Playouts, begin, play_out
from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
    Float64,
    Int32,
    Int64,
    Record,
    call,
    clear,
    entry,
    floats,
    pointer,
    rule,
    scramble,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    apply,
    legal_actions,
    period,
    sample_chance,
    to_move,
)
from durbar.engine.randomness import Random, next_bits

ROOT = NONE = 0  # the root is nobody's child or sibling


class Node(Record):
    """The position after `action`. Positions are not stored: each simulation replays its path from the root."""

    total: Float64  # of the values, for the seat that chose `action`
    prior: Float32
    visits: Int32
    action: Int32
    chooser: Int32  # a seat, or CHANCE
    parent: Int32
    child: Int32  # the first
    sibling: Int32


class TreeSearch(Record):
    playouts: Playouts
    heuristic: Address  # these two are 0 for even priors
    priors: Address
    simulations: Int64
    exploration: Float64
    trust: Float64
    expand_after: Int64
    nodes: Array[Node] = pointer()
    capacity: Int64
    used: Int64


@entry
def mcts(root: int, rules: int, search: TreeSearch, actions: Array[int], count: int, random: Random) -> int:
    playouts, nodes, luck = search.playouts, search.nodes, next_bits(random)
    seat, root_period = to_move(playouts.game, root), period(playouts.game, root)
    clear(nodes[ROOT])
    search.used = 1
    begin(playouts, root, luck)
    expand(search, ROOT, seat, actions, count)
    if nodes[nodes[ROOT].child].sibling != NONE:
        values = floats(MAX_SEATS)
        for _ in range(search.simulations):
            node = select(search, ROOT)
            begin(playouts, root, scramble(luck, nodes[node].visits))
            leaf, mover = descend(search, node)
            play_out(playouts, mover, root_period, values)
            back_up(nodes, leaf, values)
    return most_visited(nodes).action


@rule
def descend(search: TreeSearch, node: int) -> tuple[int, int]:
    """Play from one of the root's children down to a leaf. Returns the leaf, and who moves there."""
    playouts, nodes, game = search.playouts, search.nodes, search.playouts.game
    mover = apply(game, playouts.state, nodes[node].action)
    while mover != TERMINAL and nodes[node].visits >= search.expand_after:
        has_room = search.used + MAX_CHOICES <= search.capacity
        if mover == CHANCE and has_room:
            node = child_for(search, node, sample_chance(game, playouts.state, playouts.chance))
        elif mover != CHANCE and (has_room or nodes[node].child != NONE):
            if nodes[node].child == NONE:
                expand(search, node, mover, playouts.actions, legal_actions(game, playouts.state, playouts.actions))
            node = select(search, node)
        else:
            break
        mover = apply(game, playouts.state, nodes[node].action)
    return node, mover


@rule
def expand(search: TreeSearch, node: int, mover: int, actions: Array[int], count: int) -> None:
    priors, total = floats(MAX_CHOICES), 0.0
    weigh(search, actions, count, priors)
    for index in range(count):
        total += priors[index]
    for index in range(count - 1, -1, -1):
        if priors[index] > 0 or not total > 0:
            add_child(search, node, mover, actions[index]).prior = priors[index] / total if total > 0 else 1 / count


@rule
def weigh(search: TreeSearch, actions: Array[int], count: int, priors: Array[float]) -> None:
    playouts = search.playouts
    state, rules, knowledge = playouts.state, playouts.game.rules, playouts.player.knowledge
    if count > 1 and search.priors:
        call(search.priors, state, rules, knowledge, actions, count, priors)
    elif count > 1 and search.heuristic:
        favourite = call(search.heuristic, state, rules, knowledge, actions, count, playouts.choices)
        for index in range(count):
            priors[index] = (1 - search.trust) / count + search.trust * (actions[index] == favourite)


@rule
def add_child(search: TreeSearch, parent: int, chooser: int, action: int) -> Node:
    child = search.nodes[search.used]
    clear(child)
    child.action, child.chooser, child.parent = action, chooser, parent
    child.sibling, search.nodes[parent].child = search.nodes[parent].child, search.used
    search.used += 1
    return child


@rule
def child_for(search: TreeSearch, node: int, outcome: int) -> int:
    child = search.nodes[node].child
    while child != NONE and search.nodes[child].action != outcome:
        child = search.nodes[child].sibling
    if child == NONE:
        add_child(search, node, CHANCE, outcome)
        return search.used - 1
    return child


@rule
def select(search: TreeSearch, node: int) -> int:
    """PUCT. An untried action is taken to be as good as the mean of those tried."""
    nodes, visits, total = search.nodes, 0, 0.0
    child = best = nodes[node].child
    while child != NONE:
        visits, total = visits + nodes[child].visits, total + nodes[child].total
        child = nodes[child].sibling
    mean, reach, best_score = total / max(visits, 1), search.exploration * math.sqrt(visits + 1), -math.inf
    child = best
    while child != NONE:
        option = nodes[child]
        score = (option.total + mean + reach * option.prior) / (option.visits + 1)
        if score > best_score:
            best, best_score = child, score
        child = option.sibling
    return best


@rule
def back_up(nodes: Array[Node], node: int, values: Array[float]) -> None:
    while node != ROOT:
        nodes[node].visits += 1
        if nodes[node].chooser != CHANCE:
            nodes[node].total += values[nodes[node].chooser]
        node = nodes[node].parent


@rule
def most_visited(nodes: Array[Node]) -> Node:
    best = nodes[nodes[ROOT].child]
    child = best.sibling
    while child != NONE:
        if (nodes[child].visits, nodes[child].total) > (best.visits, best.total):
            best = nodes[child]
        child = nodes[child].sibling
    return best
