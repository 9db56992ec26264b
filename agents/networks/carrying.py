"""A network for a changed game. An input or action that keeps its name keeps its weights. A new one has none."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from durbar.agents.networks.tower import Layers
from durbar.engine.script.inputs import DIVIDED


def names_of(*records: Any) -> list[str]:
    """Of the numbers in these records, side by side."""
    return [name for number, record in enumerate(records) for name in _names(record, str(number))]


def _names(kind: Any, path: str) -> Iterator[str]:
    if issubclass(kind, ctypes.Structure):
        for field, inner, *_ in kind._fields_:
            yield from _names(inner, f"{path}.{field}")
    elif issubclass(kind, ctypes.Array):
        for index in range(kind._length_):
            yield from _names(kind._type_, f"{path}[{index}]")
    else:
        yield path


def with_inputs(layers: Layers, old: Sequence[str], new: Sequence[str]) -> Layers:
    if not layers or len(layers[0][0]) != len(old):  # a misshapen one is left to be refused
        return layers
    (weights, biases), *rest = layers
    rows = {name: row / divisor for (name, divisor), row in zip(map(_scaled, old), weights, strict=True)}
    blank = np.zeros_like(biases)
    return [(np.array([rows.get(name, blank) * divisor for name, divisor in map(_scaled, new)]), biases), *rest]


def _scaled(name: str) -> tuple[str, float]:
    plain, is_scaled, divisor = name.rpartition(DIVIDED)
    return (plain, float(divisor)) if is_scaled else (name, 1.0)


def with_actions(layers: Layers, old: Sequence[str], new: Sequence[str]) -> Layers:
    """The head ends with an output for each."""
    *rest, (weights, biases) = layers
    kept, places = len(biases) - len(old), {name: place for place, name in enumerate(old)}
    columns = [*range(kept), *(kept + places.get(name, len(old)) for name in new)]
    weights, biases = np.pad(weights, ((0, 0), (0, 1))), np.pad(biases, (0, 1))
    return [*rest, (np.ascontiguousarray(weights[:, columns]), biases[columns])]
