"""What all compiled searches have in common for their callers: they choose a move, and say what they made of each."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from durbar.agents.player import Player
from durbar.agents.searches.leaf import VALUES, LeafEvaluator
from durbar.engine.compiled import Array, Entry, Float32, Float64, Int64, Record, address_of, array, dtype_of
from durbar.engine.kernel import MAX_CHOICES


class Move(Record):
    """What a search made of one action at its root."""

    action: Int64
    visits: Int64
    prior: Float64
    policy: Float64  # the improved policy
    values: Array[Float32] = array(VALUES)  # meaningless without visits


class Summary(Record):
    action: Int64  # the best
    values: Array[Float32] = array(VALUES)
    count: Int64
    moves: Array[Move] = array(MAX_CHOICES)


class Root(NamedTuple):
    action: int
    values: np.ndarray
    moves: np.ndarray  # of `Move`


class Search:
    """One algorithm with its settings and its memory. The record has the fields `evaluator` and `simulations`."""

    choose: ClassVar[Entry[..., int]]  # a policy, as in `Playbook`
    # (record, state, seed, summary): search, however sure the prior is. None for one that only compares means.
    summarise: ClassVar[Entry[..., None] | None] = None
    # Whether it tries all of its candidates alike, so that its visits say nothing of them.
    is_flat: ClassVar[bool] = False

    record: Any

    @property
    def evaluator(self) -> LeafEvaluator:
        return self.record.evaluator

    @property
    def simulations(self) -> int:
        return self.record.simulations

    def player(self, effort: int) -> Player:
        """Valid for as long as the search lives."""
        return Player(policy=self.choose.address, knowledge=address_of(self.record), effort=effort)

    def root(self, state: int, seed: int) -> Root:
        """Search from the state at that address."""
        assert self.summarise is not None
        summary = Summary()
        self.summarise(self.record, state, seed, summary)
        found = np.frombuffer(summary, dtype_of(Summary))[0]  # type: ignore[call-overload]
        return Root(summary.action, found["values"], found["moves"][: summary.count])

    def scores(self, priors: np.ndarray, wins: np.ndarray) -> np.ndarray:
        """How it would rank actions whose chances to win are means of equally many trials."""
        return wins
