"""Seeded games, played in compiled code and then stepped through."""

import numpy as np

from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import dtype_of


def play(game, agents, games, seed):
    """Each seat of each game gets one of `agents` at random."""
    rng, loaded = np.random.default_rng(seed), [load_agent(agent, game) for agent in agents]
    seatings, seeds = rng.integers(len(agents), size=(games, 4)), rng.integers(2**31, size=(games, 5))
    players = [agent.player for agent in loaded]
    return play_games(game.ruleset, players, seatings, seeds[:, 0], seeds[:, 1:], record=games)


def positions(ruleset, actions):
    """Every state of a game as one NumPy array, from the first to the last."""
    position = Position(ruleset)
    states = [bytes(position.state)]
    for action in actions.tolist():
        position.apply(action)
        states.append(bytes(position.state))
    return np.frombuffer(b"".join(states), dtype_of(ruleset.state_type))
