"""A network's forward pass, in compiled code.

A network is a stack of dense ReLU layers and one linear head. Seats are counted from the observer's. Values hold for
any observer, and the policy when the observer is the mover.

    inputs     the observation, then an opinion for each seat
    head       a win logit for each seat, a lead for each seat, the trust in hints, a logit for each action

Opinions and hints are the *advice* of the game's heuristic, and are zero for a network that takes none. An opinion is
the log of the heuristic's chance for a seat, and a hint the log of its liking for an action. Both are added to the
logits, so an advised network starts as the heuristic and learns where to differ.
"""

import math
from collections.abc import Sequence

import numpy as np

from durbar.agents.tree.leaf import LEADS, Leaf, softmax
from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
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
    pointer,
    rule,
    tail,
)
from durbar.engine.kernel import MAX_CHOICES, MAX_SEATS, Kernel, observe
from durbar.engine.randomness import Random

LANES = 64  # outputs that are summed at once, in vector registers
QUARTER = LANES // 4
MAX_LAYERS, MAX_WIDTH = 8, 2048
# Hints stand for a policy that gives FAVOUR to the heuristic's choice, the rest by its priors, and DOUBT more to all.
FAVOUR, DOUBT = 0.6, 0.03
LEAST_CHANCE = 1e-4


class Lanes(Record):
    values: Array[Float32] = array(LANES)


class Advisor(Record):
    """The entry points of a `Playbook`, or zeros."""

    knowledge: Address
    heuristic: Address
    priors: Address
    evaluate: Address


class Network(Record):
    game: Kernel
    advisor: Advisor
    depth: Int64
    widths: Array[Int64] = array(MAX_LAYERS + 1)  # of the inputs and each hidden layer
    weights: Array[Lanes] = pointer()  # by layer, then by group of outputs: a row of biases and a row for each input
    # Room to work in.
    inputs: Array[Float32] = pointer()
    hidden: Array[Float32] = array(MAX_WIDTH)
    live: Array[Int32] = pointer()  # the inputs of a layer that are not zero,
    strengths: Array[Float32] = pointer()  # and their values
    hints: Array[Float32] = array(MAX_CHOICES)


def pack(layers: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Weights (inputs, outputs) and biases (outputs,), laid out as `Network.weights` and aligned for vector loads."""
    groups = []
    for weights, biases in layers:
        rows = np.pad(np.vstack([biases, weights]), ((0, 0), (0, -len(biases) % LANES)))
        groups += [group.ravel() for group in np.hsplit(rows, rows.shape[1] // LANES)]
    size = sum(map(len, groups))
    room = np.empty(size + 16, np.float32)
    return np.concatenate(groups, out=room[-room.ctypes.data % 64 // 4 :][:size])


@entry
def judge(network: Network, leaf: Leaf) -> None:
    observe(network.game, leaf.state, leaf.observer, network.inputs)
    if network.advisor.knowledge:
        take_opinions(network, leaf.state, leaf.observer)
        if leaf.count > 1:
            take_hints(network, leaf.state, leaf.actions, leaf.count)
    weights, live = network.weights, list_inputs(network)
    for layer in range(network.depth):
        width = network.widths[layer + 1]
        for group in range((width + LANES - 1) // LANES):
            weigh(network, live, weights, tail(network.hidden, group * LANES))
            weights = tail(weights, network.widths[layer] + 1)
        live = rectify(network, width)
    read_head(network, live, weights, leaf)


@rule
def weigh(network: Network, live: int, rows: Array[Lanes], outputs: Array[Float32]) -> None:
    sums, indices, strengths = Lanes(), network.live, network.strengths
    copy(sums, rows[0])
    for place in range(live):
        row, strength = rows[indices[place] + 1], strengths[place]
        add_quarter(sums, row, strength, 0)
        add_quarter(sums, row, strength, QUARTER)
        add_quarter(sums, row, strength, 2 * QUARTER)
        add_quarter(sums, row, strength, 3 * QUARTER)
    copy_bytes(outputs, sums, 4 * LANES)


@rule
def add_quarter(sums: Lanes, row: Lanes, strength: float, first: int) -> None:
    """LLVM unrolls a loop this short, and can then keep the sums in registers."""
    for lane in range(QUARTER):
        sums.values[first + lane] += strength * row.values[first + lane]


@rule
def list_inputs(network: Network) -> int:
    """List the inputs that are not zero, and return their number."""
    live, indices, strengths, inputs = 0, network.live, network.strengths, network.inputs
    for index in range(network.widths[0]):
        strength = inputs[index]
        indices[live], strengths[live] = index, strength
        live += strength != 0
    return live


@rule
def rectify(network: Network, width: int) -> int:
    """List the hidden units that fire, and return their number."""
    live, indices, strengths, units = 0, network.live, network.strengths, network.hidden
    for index in range(width):
        strength = units[index]
        indices[live], strengths[live] = index, strength
        live += strength > 0
    return live


@rule
def read_head(network: Network, live: int, weights: Array[Lanes], leaf: Leaf) -> None:
    """Of a large head, only the groups that hold a legal action are worked out."""
    players, head, group, chances = network.game.players, tail(network.hidden, 0), 0, floats(MAX_SEATS)
    weigh(network, live, weights, head)
    for place in range(players):
        chances[place] = head[place] + network.inputs[network.game.observation_size + place]
    softmax(chances, players)
    clear(leaf.values)
    for place in range(players):
        seat = (leaf.observer + place) % players
        leaf.values[seat], leaf.values[LEADS + seat] = chances[place], head[players + place]
    trust = 1 + head[2 * players]
    for index in range(leaf.count):
        output = 2 * players + 1 + leaf.actions[index]
        if output // LANES != group:
            group = output // LANES
            weigh(network, live, tail(weights, group * (network.widths[network.depth] + 1)), head)
        leaf.priors[index] = head[output % LANES] + trust * network.hints[index]
    softmax(leaf.priors, leaf.count)


@rule
def take_opinions(network: Network, state: int, observer: int) -> None:
    game, advisor, chances, mean = network.game, network.advisor, floats(MAX_SEATS), 0.0
    call(advisor.evaluate, state, game.rules, advisor.knowledge, chances)
    for seat in range(game.players):
        chances[seat] = math.log(chances[seat] + LEAST_CHANCE)
        mean += chances[seat] / game.players
    for place in range(game.players):
        network.inputs[game.observation_size + place] = chances[(observer + place) % game.players] - mean


@rule
def take_hints(network: Network, state: int, actions: Array[int], count: int) -> None:
    advisor, rules, likings = network.advisor, network.game.rules, floats(MAX_CHOICES)
    if advisor.priors:
        call(advisor.priors, state, rules, advisor.knowledge, actions, count, likings)
    else:
        choice = call(advisor.heuristic, state, rules, advisor.knowledge, actions, count, Random())
        for index in range(count):
            likings[index] = actions[index] == choice
    total, favourite = 0.0, 0
    for index in range(count):
        total += likings[index]
        favourite = index if likings[index] > likings[favourite] else favourite
    for index in range(count):
        share = FAVOUR * (index == favourite) + (1 - FAVOUR) * likings[index] / total
        network.hints[index] = math.log1p(share * count / DOUBT) if likings[index] > 0 else 0.0
