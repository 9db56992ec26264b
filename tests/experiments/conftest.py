"""Synthetic results tables whose truth is known."""

import itertools

import numpy as np
import pandas as pd
import pytest


def make_table(scores, seatings=None, blocks=None, variant="toy"):
    """A results table from scores of shape (games, players). The highest score wins."""
    scores = np.asarray(scores, float)
    games, players = scores.shape
    seatings = np.broadcast_to("bot" if seatings is None else seatings, scores.shape)
    blocks = np.arange(games) if blocks is None else np.asarray(blocks)
    ranks = 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2)
    wins = (ranks == 1) / (ranks == 1).sum(axis=1, keepdims=True)
    return pd.DataFrame(
        {
            "run_id": pd.Categorical.from_codes(np.zeros(scores.size, int), [variant]),
            "variant": pd.Categorical.from_codes(np.zeros(scores.size, int), [variant]),
            "game_id": np.repeat(np.arange(games), players),
            "block": np.repeat(blocks, players),
            "chance_seed": np.repeat(blocks * 7919 + 13, players),
            "players": players,
            "seat": np.tile(np.arange(players), games),
            "agent": pd.Categorical(seatings.ravel()),
            "score": scores.ravel(),
            "rank": ranks.ravel(),
            "win": wins.ravel(),
        }
    )


def make_round_robin(random, strengths, players, cycles, seat_bonus=0.0, shared=0.0):
    """Games that follow a Luce model: a seat's score is its log strength plus Gumbel noise.

    With probability `shared`, a block's games all have the same luck, seat by seat.
    """
    names = list(strengths)
    lineups = {
        tuple(sorted({seating[shift:] + seating[:shift] for shift in range(players)}))
        for seating in itertools.product(range(len(names)), repeat=players)
        if len(set(seating)) > 1
    }
    lineups = sorted(lineups)
    cycle = np.array([seating for lineup in lineups for seating in lineup])
    seatings = np.tile(cycle, (cycles, 1))
    blocks = np.repeat(np.arange(cycles * len(lineups)), [len(lineup) for lineup in lineups] * cycles)
    own, common = random.gumbel(size=seatings.shape), random.gumbel(size=(blocks[-1] + 1, players))
    luck = np.where((random.random(blocks[-1] + 1) < shared)[blocks, None], common[blocks], own)
    table = make_table(np.array(list(strengths.values()))[seatings] + seat_bonus + luck, blocks=blocks)
    labels = [" | ".join(names[agent] for agent in lineup[0]) for lineup in lineups]
    return table.assign(
        agent=pd.Categorical.from_codes(seatings.ravel(), names),
        lineup=pd.Categorical.from_codes(np.repeat(blocks % len(lineups), players), labels),
    )


@pytest.fixture(scope="session")
def table():
    return make_table


@pytest.fixture(scope="session")
def round_robin():
    return make_round_robin


@pytest.fixture
def random():
    return np.random.default_rng(2024)
