"""The replay buffer: a ring of the latest rows."""

from collections.abc import Sequence

import numpy as np

from durbar.engine.inputs import InputError


class Ring:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.added = 0
        self.columns: list[np.ndarray] = []

    def add(self, columns: Sequence[np.ndarray], places: np.ndarray) -> None:
        """The rows at `places`."""
        self.columns = self.columns or [self._room_for(column) for column in columns]
        places = places[-self.capacity :]
        for part in np.split(places, [self.capacity - self.added % self.capacity]):  # up to the ring's end, then on
            start = self.added % self.capacity
            for column, fresh in zip(self.columns, columns, strict=True):
                fresh.take(part, axis=0, out=column[start : start + len(part)], mode="clip")
            self.added += len(part)

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Places, with replacement; none while the ring is empty."""
        return random.integers(min(self.added, self.capacity), size=count if self.added else 0)

    def sample(self, count: int, random: np.random.Generator) -> list[np.ndarray]:
        places = self.draw(count, random)
        return [column.take(places, axis=0) for column in self.columns]

    def _room_for(self, column: np.ndarray) -> np.ndarray:
        try:
            return np.zeros((self.capacity, *column.shape[1:]), column.dtype)
        except MemoryError:
            raise InputError("learner, buffer: so many positions do not fit in memory; lower it") from None
