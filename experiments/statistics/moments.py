"""Sums of products of a few figures per cluster. They add up chunk by chunk, and are all that an interval needs."""

from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np


def add_up(figures: list[np.ndarray], starts: np.ndarray) -> np.ndarray:
    """For each stretch of clusters from `starts` on, the sum of every product of up to three figures.

    The shape is (stretches, products). The empty product, a count of clusters, is left at zero for the caller to fill.
    """
    products = _products(len(figures))
    sums, shorter = np.zeros((len(starts), len(products))), dict[tuple[int, ...], np.ndarray]()
    for place, factors in enumerate(products[1:], 1):
        *others, last = factors
        if len(starts) == 1 and len(factors) == 3:  # the usual case, which needs no array of products
            sums[0, place] = np.einsum("i,i", shorter[tuple(others)], figures[last])
            continue
        values = shorter[tuple(others)] * figures[last] if others else figures[last]
        if len(factors) < 3:
            shorter[factors] = values
        sums[:, place] = np.add.reduceat(values, starts)
    return sums


def cube(sums: np.ndarray, figures: int) -> np.ndarray:
    """`add_up`'s sums as (stretches, i, j, k). Index 0 stands for a constant 1, and index i for figure i - 1."""
    return sums[:, _places(figures)]


@cache
def _products(figures: int) -> list[tuple[int, ...]]:
    return [factors for size in range(4) for factors in combinations_with_replacement(range(figures), size)]


@cache
def _places(figures: int) -> np.ndarray:
    cells = product(range(figures + 1), repeat=3)
    places = [_products(figures).index(tuple(sorted(i - 1 for i in cell if i))) for cell in cells]
    return np.reshape(places, (figures + 1,) * 3)
