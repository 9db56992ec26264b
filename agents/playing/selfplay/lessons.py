"""What a dense network learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

HALF = np.float16


class Lessons(NamedTuple):
    """Seats count from the observer's. All but the values are 16-bit floats."""

    # Decisions, as the mover sees them.
    inputs: np.ndarray
    hints: np.ndarray  # (decisions, actions)
    targets: np.ndarray  # logits of the improved policy; -inf for an illegal action, and where there is none to learn
    values: np.ndarray  # (decisions, 2 * players): chances to win, then leads
    # Positions as a search asks for their values: from a seat that is not to move, or as the critic sees them.
    views: np.ndarray
    view_values: np.ndarray

    @classmethod
    def of(cls, decisions: Sequence[Sequence[np.ndarray]], views: Sequence[Sequence[np.ndarray]]) -> "Lessons":
        """From parts of each of the two."""
        inputs, hints, targets, values = map(np.concatenate, zip(*decisions, strict=True))
        seen, seen_values = map(np.concatenate, zip(*views, strict=True)) if views else (inputs[:0], values[:0])
        return cls(
            inputs.astype(HALF), hints.astype(HALF), targets.astype(HALF), values, seen.astype(HALF), seen_values
        )
