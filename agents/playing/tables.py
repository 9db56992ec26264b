"""Games between any agents, in this process, by the fastest loop that can seat them all."""

from collections.abc import Sequence

import numpy as np

from durbar.agents.agent import Agent
from durbar.agents.playing.match import play_games, player_or_chooser
from durbar.agents.playing.referee import referee, unwatched


def play_tables(
    agents: Sequence[Agent], seatings: np.ndarray, chance_seeds: np.ndarray, seat_seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The scores and the ranks, of shape (games, players). The arguments are as for `play_games`."""
    game = agents[0].about
    if all(agent.runs_compiled for agent in agents):
        played = play_games(game.compiled(), list(map(player_or_chooser, agents)), seatings, chance_seeds, seat_seeds)
        return played.scores, played.ranks
    outcomes = [
        referee(game.game, [agents[index] for index in seating], chance_seed, seeds, unwatched)
        for seating, chance_seed, seeds in zip(seatings, chance_seeds.tolist(), seat_seeds.tolist(), strict=True)
    ]
    return np.array([one.scores for one in outcomes], float), np.array([one.ranks for one in outcomes])
