"""Intervals over trainings, against settings whose true strengths are known."""

import numpy as np
import pytest
from scipy import special

from durbar.experiments.statistics.trainings import contrast, cycles, mean

TRIALS = 1500
LEAST_COVERAGE = 0.95 - 3 * (0.95 * 0.05 / TRIALS) ** 0.5


def holds(interval, truth):
    return interval[1] <= truth <= interval[2]


@pytest.mark.parametrize(("seeds", "spread", "luck"), [(2, 3, 1), (3, 3, 0.1), (3, 0, 1), (8, 1, 1)])
def test_the_interval_of_a_setting_covers_its_strength(seeds, spread, luck):
    values = np.random.default_rng(1).normal(50, np.hypot(spread, luck), (TRIALS, seeds))
    assert np.mean([holds(mean(row, np.full(seeds, luck)), 50) for row in values]) >= LEAST_COVERAGE


def test_with_little_luck_it_is_students_interval():
    assert mean(np.array([1.0, 2.0, 3.0]), np.zeros(3)) == pytest.approx((2, 2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert mean(np.array([1.0]), np.zeros(1)) == (1, -np.inf, np.inf)


@pytest.mark.parametrize(
    ("seeds", "spreads", "edge"),
    [((3, 3), (1, 1), 0), ((3, 3), (1, 0.2), 0), ((3, 3), (1, 1), 2), ((2, 5), (2, 0.5), 1), ((8, 8), (1, 3), -2)],
)
def test_a_contrast_covers_the_true_edge_and_the_true_chance(seeds, spreads, edge):
    random, found = np.random.default_rng(2), []
    for _ in range(TRIALS):
        ours, theirs = random.normal(edge, spreads[0], seeds[0]), random.normal(0, spreads[1], seeds[1])
        found.append(contrast(ours[:, None] - theirs + random.normal(0, 0.2, seeds), np.full(seeds, 0.2)))
    chance = special.ndtr(edge / np.hypot(*spreads))
    assert np.mean([holds(one.edge, edge) for one in found]) >= LEAST_COVERAGE
    assert np.mean([holds(one.chance, chance) for one in found]) >= LEAST_COVERAGE
    assert all((one.p_value < 0.05) != holds(one.edge, 0) for one in found)


def test_settings_far_apart_are_told_apart_even_if_every_game_ends_alike():
    found = contrast(np.full((3, 3), 0.5), np.full((3, 3), 0.01))
    assert found.p_value < 0.01
    assert found.chance[1] > 0.9


def ring(size, members):
    edges = np.zeros((size, size))
    edges[members, np.roll(members, -1)] = 1
    return edges - edges.T


def test_cycles_are_named_in_their_order_and_luck_makes_few():
    assert cycles(ring(5, [1, 3, 4]), np.full((5, 5), 0.1)) == [[1, 3, 4]]
    assert cycles(ring(4, [0, 2, 1, 3]), np.full((4, 4), 0.1)) == [[0, 2, 1, 3]]
    assert cycles(ring(5, [1, 3, 4]), np.full((5, 5), 0.5)) == []
    assert cycles(np.subtract.outer(range(5), range(5)).astype(float), np.full((5, 5), 0.1)) == []
    noise = np.triu(np.random.default_rng(3).normal(size=(200, 8, 8)), 1)
    assert not any(cycles(one - one.T, np.ones((8, 8))) for one in noise)
