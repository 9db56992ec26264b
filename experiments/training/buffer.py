"""The replay buffer: rings of the latest positions, and batches drawn from them for each of a network's towers."""

from typing import Any

import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.examples import Choices, Examples, Turns, make_choices, make_examples, make_turns
from durbar.agents.networks.positions import Positions
from durbar.agents.networks.records import Memory, feature_network
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset

ANY_SEAT = 2 / 3  # the share of examples that are seen from a random seat, and not simply from the mover's
Batch = tuple[Examples] | tuple[Turns, Choices]


class Ring:
    def __init__(self, ruleset: Ruleset[Any, Any], capacity: int, advised: bool) -> None:
        self.capacity, self.added = capacity, 0
        try:
            self.positions = Positions.zeros(ruleset, capacity, advised)
        except MemoryError:
            raise InputError("learner, buffer: so many positions do not fit in memory; lower it") from None

    def add(self, positions: Positions, places: np.ndarray) -> None:
        places = places[-self.capacity :]
        for part in np.split(places, [self.capacity - self.added % self.capacity]):  # up to the ring's end, then on
            start = self.added % self.capacity
            for column, fresh in zip(self.positions, positions, strict=True):
                fresh.take(part, axis=0, out=column[start : start + len(part)], mode="clip")
            self.added += len(part)

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        return random.integers(min(self.added, self.capacity), size=count)


class ReplayBuffer:
    """For a network that reads the observation."""

    def __init__(self, ruleset: Ruleset[Any, Any], capacity: int, advised: bool) -> None:
        self.ruleset, self.ring = ruleset, Ring(ruleset, capacity, advised)

    def add(self, positions: Positions) -> None:
        self.ring.add(positions, np.flatnonzero(positions.samples["teaches_values"]))

    def sample(self, count: int, random: np.random.Generator) -> Batch:
        """Search asks for values from every seat, so some positions are seen by a seat that is not to move."""
        places = self.ring.draw(count, random)
        offsets = random.integers(self.ruleset.players, size=count) * (random.random(count) < ANY_SEAT)
        return (make_examples(self.ruleset, self.ring.positions, places, offsets),)


class FeatureBuffer(ReplayBuffer):
    """Half of it, and of each batch, is the starts of turns, and half is decisions."""

    def __init__(self, ruleset: Ruleset[Any, Any], capacity: int, network: Checkpoint, candidates: int) -> None:
        super().__init__(ruleset, -(-capacity // 2), False)
        self.decisions, self.candidates, self._memory = Ring(ruleset, self.ring.capacity, False), candidates, Memory()
        self.reader = feature_network(ruleset, network, self._memory.keep)

    def add(self, positions: Positions) -> None:
        super().add(positions)
        self.decisions.add(positions, np.flatnonzero(~positions.samples["teaches_values"]))

    def sample(self, count: int, random: np.random.Generator) -> Batch:
        """A ring that is still empty, as that of decisions is in a warm start, gives no examples."""
        turns, decisions = (
            ring.draw(-(-count // 2) * (ring.added > 0), random) for ring in (self.ring, self.decisions)
        )
        choices = make_choices(self.reader, self.decisions.positions, decisions, self.candidates)
        return make_turns(self.reader, self.ring.positions, turns), choices
