"""Positions that self-play keeps. They are kept as states, which are smaller than a network's inputs."""

from typing import Any, NamedTuple

import numpy as np

from durbar.agents.searches.leaf import VALUES
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float32,
    Int16,
    Int32,
    Int64,
    Record,
    address_of,
    array,
    dtype_of,
    pointer,
    size_of,
)
from durbar.engine.kernel import MAX_CHOICES
from durbar.engine.ruleset import Ruleset


class Sample(Record):
    """One kept position. Values are by seat."""

    searched: Array[Float32] = array(VALUES)  # what search made of the position
    target: Array[Float32] = array(VALUES)  # the TD(lambda) return
    outcome: Array[Float32] = array(VALUES)
    game: Int32
    move: Int32  # the decisions before it in its game
    mover: Int16
    action: Int16
    fixed_seats: Int16  # those that fixed opponents played, as a mask
    teaches_values: Bool
    teaches_policy: Bool


class Positions(NamedTuple):
    """A row for each kept position. Policies follow the legal actions; a policy of zeros is no target."""

    samples: np.ndarray
    states: np.ndarray  # (positions, bytes)
    policies: np.ndarray

    @classmethod
    def blank(cls, ruleset: Ruleset[Any, Any], count: int) -> "Positions":
        width = min(ruleset.action_count, MAX_CHOICES)
        return cls(
            np.zeros(count, dtype_of(Sample)),
            np.empty((count, size_of(ruleset.state_type)), np.uint8),  # each is written whole
            np.zeros((count, width), np.float32),
        )

    def where(self, rows: slice | np.ndarray) -> "Positions":
        return Positions(*(column[rows] for column in self))

    def record(self) -> "Store":
        return Store(
            samples=self.samples,
            states=address_of(self.states),
            policies=self.policies,
            capacity=len(self.samples),
            width=self.policies.shape[1],
        )


class Store(Record):
    """`Positions`, for compiled code."""

    samples: Array[Sample] = pointer()
    states: Address
    policies: Array[Float32] = pointer()
    capacity: Int64
    width: Int64
