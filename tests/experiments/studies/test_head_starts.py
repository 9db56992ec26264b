import numpy as np
import pytest

from durbar.experiments.studies.head_starts import Fit, Round
from durbar.experiments.studies.rungs import Rung, Scale


def fitted(random, strengths, worth, sizes, first_step):
    """A seat wins in proportion to the exponential of its strength plus `worth` times its points."""
    seats, rounds = len(strengths), []
    points = [0] * seats
    for games in sizes:
        odds = np.exp(np.add(strengths, np.multiply(worth, points)))
        wins = np.eye(seats)[random.choice(seats, games, p=odds / odds.sum())]
        rounds.append(Round.of(points, Rung("", Scale("wins", (0, 1), list(range(seats))), [wins])))
        points = Fit(rounds).next_round(first_step)
    return Fit(rounds).head_starts()


def test_pigs_head_start_is_found_from_a_first_step_that_is_far_too_small(random):
    """The first seat wins 53.06%, and 50.16% once the second starts on 4."""
    sizes = [1250] * 5 + [2500, 5000, 5000]
    found = [fitted(random, [0.1225, 0], 0.029, sizes, 2) for _ in range(40)]
    assert all(first == 0 for first, _ in found)
    assert sum(3 <= second <= 5 for _, second in found) >= 36


@pytest.mark.parametrize("worth", [0.02, [0.01, 0.02, 0.03, 0.02]])
def test_four_uneven_seats_are_evened_though_points_are_worth_more_to_some(random, worth):
    strengths = np.array([-1.9, 0, -1.7, -3.6])
    points = fitted(random, strengths, worth, [500] * 8 + [1000, 2000, 2000], 10)
    odds = np.exp(strengths + np.multiply(worth, points))
    assert points[1] == 0 and np.ptp(odds / odds.sum()) < 0.06
