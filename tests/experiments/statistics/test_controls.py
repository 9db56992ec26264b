import numpy as np
import pytest

from durbar.experiments.statistics.clusters import Clusters
from durbar.experiments.statistics.controls import explained


def test_luck_is_discounted_by_the_judges_errors_and_no_game_has_a_say_in_its_own():
    random, games = np.random.default_rng(5), 20_000
    true, clusters = random.uniform(-0.4, 0.4, games), Clusters(np.arange(games))
    wins, judged = random.binomial(1, 0.5 + true).astype(float), true + 2 * random.uniform(-0.4, 0.4, games)
    assert explained(wins, judged, clusters) / judged == pytest.approx(1 / (1 + 2**2), abs=0.02)
    swapped = np.concatenate([1 - wins[:1], wins[1:]])
    assert explained(swapped, judged, clusters)[0] == pytest.approx(explained(wins, judged, clusters)[0], rel=1e-5)


def test_other_plain_games_stand_in_for_a_twin_that_tells_nothing():
    random, games = np.random.default_rng(3), 40_000
    changed, twin, others = random.binomial(1, 0.35, games), *random.binomial([[1], [4]], 0.25, (2, games))
    control = twin - others / 4
    change = changed - twin - explained(changed - twin, -control)
    assert change.mean() == pytest.approx(0.1, abs=0.008)
    assert change.var() == pytest.approx(0.35 * 0.65 + 0.25 * 0.75 / 5, rel=0.03)  # against the mean of all five
    assert not explained(np.zeros(games), control).any()  # what changes no game is worth exactly nothing
