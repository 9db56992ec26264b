from collections import Counter
from itertools import product

import numpy as np
import pytest

from durbar.experiments.tournament.schedule import Schedule


def cycles(name, agents, players, count=2, seed=1):
    schedule = Schedule(name, list(range(agents)), players, seed)
    return schedule.games(0, count * schedule.cycle)


def seatings(games):
    return [tuple(seating) for seating in games.seatings.tolist()]


@pytest.mark.parametrize(("agents", "players"), [(2, 2), (2, 4), (3, 3), (3, 5), (6, 2)])
def test_a_round_robin_plays_every_mixed_seating_once(agents, players):
    expected = [seating for seating in product(range(agents), repeat=players) if len(set(seating)) > 1]
    assert sorted(seatings(cycles("round_robin", agents, players, count=1))) == expected


def test_a_gauntlet_and_a_fixed_table():
    assert seatings(cycles("gauntlet", 3, 3, count=1)) == [
        (0, 1, 1),
        (1, 0, 1),
        (1, 1, 0),
        (0, 2, 2),
        (2, 0, 2),
        (2, 2, 0),
    ]
    assert seatings(Schedule("fixed", [0, 1, 1], 3, 1).games(0, 2)) == [(0, 1, 1)] * 2


@pytest.mark.parametrize(("agents", "players"), [(3, 4), (12, 4), (100, 5), (60, 2)])
def test_every_agent_has_every_seat_equally_often_even_in_a_sample(agents, players):
    games = cycles("round_robin", agents, players, count=1)
    held = Counter((seat, agent) for seating in seatings(games) for seat, agent in enumerate(seating))
    assert len(held) == agents * players and len(set(held.values())) == 1
    assert len(set(seatings(games))) == len(games) <= 2000


@pytest.mark.parametrize(("name", "agents"), [("round_robin", 1), ("round_robin", 2), ("gauntlet", 3), ("fixed", 4)])
def test_seeds_match_within_a_block_and_differ_everywhere_else(name, agents):
    games = cycles(name, agents, 4, count=20)
    pairs = set(zip(games.block.tolist(), games.chance_seeds.tolist(), strict=True))
    assert len(pairs) == len(set(games.block)) == len(set(games.chance_seeds))
    assert len(set(zip(games.block.tolist(), seatings(games), strict=True))) == len(games)
    assert len(np.unique(games.seat_seeds)) == games.seat_seeds.size
    assert not set(games.chance_seeds) & set(cycles(name, agents, 4, count=20, seed=2).chance_seeds)
