"""A tower of ReLU layers under a linear head, and its forward pass in compiled code.

A tower reads some *shared* inputs and any number of *rows* of inputs, and treats every row with the same weights. The
first layer adds each row's units to those of the row's *owner*, and from there on each owner is one row. A later layer
with more inputs than the layer below has units shares the mean of the rows. In a matrix, the shared inputs come first.

A plain dense network is the tower with one row and nothing shared. Inputs that are zero cost next to nothing.
"""

from collections.abc import Sequence

import numpy as np

from durbar.engine.compiled import (
    Array,
    Float32,
    Int64,
    Record,
    address_of,
    array,
    at,
    clear_bytes,
    copy,
    dtype_of,
    entry,
    lowest_bit,
    pointer,
    rule,
    tail,
)
from durbar.engine.compiled.vectors import LANES, Lanes, add_positive, add_scaled, aligned, dot, nonzero_bits

MAX_LAYERS, MAX_WIDTH = 8, 2048
Layers = list[tuple[np.ndarray, np.ndarray]]  # weights (inputs, outputs) and biases (outputs,); the head is last


class Layer(Record):
    shared: Int64  # how many of its inputs are
    own: Int64  # and how many each row has
    groups: Int64  # of `LANES` outputs
    weights: Array[Lanes] = pointer()  # by group: the biases, and then the weights of each input
    units: Array[Lanes] = pointer()  # by row and group


class Tower(Record):
    depth: Int64
    layers: Array[Layer] = array(MAX_LAYERS + 1)  # the head is last
    by_output: Array[Lanes] = pointer()  # the head's weights again, by output and group of inputs
    # The inputs.
    shared: Array[Float32] = pointer()
    rows: Array[Float32] = pointer()
    owners: Array[Int64] = pointer()
    mean: Array[Lanes] = pointer()


def make_tower(layers: Layers, row_size: int, rows: int) -> Tower:
    """With room for that many rows. Each row is its own owner until told otherwise."""
    tower = Tower(
        depth=len(layers) - 1,
        by_output=_lanes([np.pad(layers[-1][0].T, ((0, 0), (0, -len(layers[-1][0]) % LANES)))]),
        shared=aligned(len(layers[0][0]) - row_size),
        rows=aligned(rows * row_size),
        owners=np.arange(rows),
        mean=_lanes([np.zeros(MAX_WIDTH)]),
    )
    for index, (weights, biases) in enumerate(layers):
        padded = np.pad(np.vstack([biases, weights]), ((0, 0), (0, -len(biases) % LANES)))
        layer, own = tower.layers[index], len(layers[index - 1][1]) if index else row_size
        layer.shared, layer.own, layer.groups = len(weights) - own, own, padded.shape[1] // LANES
        layer.weights = _lanes(np.hsplit(padded, layer.groups))  # type: ignore[assignment]
        layer.units = _lanes([np.zeros(rows * padded.shape[1])])  # type: ignore[assignment]
    return tower


def _lanes(parts: Sequence[np.ndarray]) -> np.ndarray:
    room = aligned(sum(part.size for part in parts))
    np.concatenate([part.ravel() for part in parts], out=room[:-LANES])
    return room.view(dtype_of(Lanes))


@entry
def climb(tower: Tower, rows: int, owners: int) -> None:
    """Work out the hidden layers, from the first `rows` rows of inputs."""
    first = tower.layers[0]
    clear_bytes(first.units, 4 * LANES * first.groups * owners)
    for group in range(first.groups):
        base, sums, weights = Lanes(), Lanes(), weights_of(first, group)
        weigh(weights[0], tail(weights, 1), tower.shared, first.shared, base)
        for row in range(rows):
            weigh(base, tail(weights, 1 + first.shared), tail(tower.rows, row * first.own), first.own, sums)
            add_positive(first.units[tower.owners[row] * first.groups + group], sums)
    for depth in range(1, tower.depth):
        rise(tower.layers[depth - 1], tower.layers[depth], owners, tower.mean)


@rule
def rise(below: Layer, layer: Layer, rows: int, mean: Array[Lanes]) -> None:
    clear_bytes(layer.units, 4 * LANES * layer.groups * rows)
    for group in range(below.groups if layer.shared else 0):
        copy(mean[group], Lanes())
        for row in range(rows):
            add_scaled(mean[group], below.units[row * below.groups + group], 1 / rows)
    for group in range(layer.groups):
        base, sums, weights = Lanes(), Lanes(), weights_of(layer, group)
        weigh(weights[0], tail(weights, 1), flat(mean, 0), layer.shared, base)
        for row in range(rows):
            weigh(base, tail(weights, 1 + layer.shared), flat(below.units, row * below.groups), layer.own, sums)
            add_positive(layer.units[row * layer.groups + group], sums)


@rule
def weigh(start: Lanes, weights: Array[Lanes], inputs: Array[Float32], count: int, outputs: Lanes) -> None:
    sums = Lanes()  # a local stays in registers
    copy(sums, start)
    for first in range(0, count, LANES):
        live = nonzero_bits(tail(inputs, first))
        if count - first < LANES:
            live &= ~(-1 << count - first)
        while live:
            index = first + lowest_bit(live)
            live &= live - 1
            add_scaled(sums, weights[index], inputs[index])
    copy(outputs, sums)


@rule
def weights_of(layer: Layer, group: int) -> Array[Lanes]:
    return tail(layer.weights, group * (1 + layer.shared + layer.own))


@rule
def flat(lanes: Array[Lanes], first: int) -> Array[Float32]:
    return tail(at(Lanes, address_of(lanes) + 4 * LANES * first).values, 0)


@rule
def output(tower: Tower, row: int, index: int) -> float:
    """One output of a narrow head."""
    top = tower.layers[tower.depth - 1]
    total = 1.0 * tower.layers[tower.depth].weights[0].values[index]
    for group in range(top.groups):
        total += dot(top.units[row * top.groups + group], tower.by_output[index * top.groups + group])
    return total


@rule
def outputs(tower: Tower, group: int, found: Lanes) -> None:
    """A group of a wide head's outputs, for the first row."""
    head, weights = tower.layers[tower.depth], weights_of(tower.layers[tower.depth], group)
    weigh(weights[0], tail(weights, 1), flat(tower.layers[tower.depth - 1].units, 0), head.own, found)
