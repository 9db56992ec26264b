"""Where the places lie on the map: as near their true spots as leaves each one room for its pieces and its labels."""

from functools import lru_cache

import numpy as np

Point = tuple[float, float]
HEIGHT, LEAST_WIDTH, LETTER_WIDTH = 68, 90, 9.4  # pixels, for one place
MOST_ROUNDS = 300


@lru_cache(8)
def spread(spots: tuple[Point, ...], names: tuple[str, ...]) -> list[Point]:
    """Places whose boxes overlap are pushed apart a little at a time, along the axis that takes less."""
    at = np.array(spots)
    sizes = np.array([(max(LEAST_WIDTH, LETTER_WIDTH * len(name)), HEIGHT) for name in names])
    needed = (sizes[:, None] + sizes) / 2
    order = np.sign(np.subtract.outer(range(len(at)), range(len(at))))[..., None]  # parts places on one spot
    for _ in range(MOST_ROUNDS):
        apart = at[:, None] - at
        overlap = np.maximum(needed - abs(apart), 0) * abs(order)
        push = np.where(overlap == overlap.min(axis=2, keepdims=True), overlap, 0)
        if push.max() < 0.5:
            break
        at += (push * np.where(apart == 0, order, np.sign(apart))).sum(axis=1) / 4
    return [(round(x, 1), round(y, 1)) for x, y in at.tolist()]
