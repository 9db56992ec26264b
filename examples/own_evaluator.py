"""Durbar's search on an evaluator of your own, playing seat 0 of many games of Ra at once."""

import numpy as np

from durbar.agents import BatchedEnvironment, search

SEATS = 2


def main(games: int = 64) -> float:
    """Returns the win rate against a random player."""
    env = BatchedEnvironment(f"ra(players={SEATS})", games, agents={1: "random"})
    seats_start = env.observation_size - env.game.make_py_observer().dict["seats"].size

    def evaluator(observations: np.ndarray, legal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Your model goes here. This one has no policy, and likes points in hand and suns to spend."""
        seats = observations[:, seats_start:].reshape(len(observations), SEATS, -1)
        prospect, suns_left = seats[:, :, -1], seats[:, :, 24]  # see durbar/engine/ra/observation.py
        strength = np.exp(prospect + 1.5 * suns_left)
        return np.zeros(legal.shape), strength / strength.sum(axis=1, keepdims=True)

    step, wins = env.reset(), {}
    for move in range(1000):
        step = env.step(search(env, evaluator, simulations=16, seed=move).actions)
        for game in np.flatnonzero(step.done):
            wins.setdefault(game, step.rewards[game, 0] + 1 / SEATS)
        if len(wins) == games:
            break
    return float(np.mean(list(wins.values())))


if __name__ == "__main__":
    print(f"Search won {main():.0%} of the games.")
