"""The replay buffer: a ring of the latest positions."""

from typing import Any

import numpy as np

from durbar.agents.playing.selfplay import Examples, Positions, make_examples
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset

ANY_SEAT = 2 / 3  # the share of examples that are seen from a random seat, and not simply from the mover's


class ReplayBuffer:
    def __init__(self, ruleset: Ruleset[Any, Any], capacity: int, advised: bool) -> None:
        self._ruleset, self._capacity, self._added = ruleset, capacity, 0
        try:
            self._ring = Positions.zeros(ruleset, capacity, advised)
        except MemoryError:
            raise InputError(f"learner, buffer: {capacity:,} positions do not fit in memory; lower it") from None

    def add(self, positions: Positions) -> None:
        count = min(len(positions.samples), self._capacity)
        rows = (self._added + np.arange(count)) % self._capacity
        for column, fresh in zip(self._ring, positions, strict=True):
            column[rows] = fresh[-count:]
        self._added += count

    def sample(self, count: int, random: np.random.Generator) -> Examples:
        """Search asks for values from every seat, so some positions are seen by a seat that is not to move."""
        rows = random.integers(min(self._added, self._capacity), size=count)
        offsets = random.integers(self._ruleset.players, size=count) * (random.random(count) < ANY_SEAT)
        return make_examples(self._ruleset, self._ring, rows, offsets)
