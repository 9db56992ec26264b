"""The speed of network-guided search and of the batched environment, on one core.

python benchmarks/learning.py
"""

import time

import numpy as np

from durbar.agents import BatchedEnvironment
from durbar.agents.registry import load_agent


def guided_simulations_per_second(game: str = "ra(players=4)", simulations: int = 200, seconds: float = 1.0) -> float:
    """The shipped network searches positions from its own games, each to its full budget."""
    env = BatchedEnvironment(game, 1)
    bot = load_agent(f"net(simulations={simulations},certainty=1)", env.game).bot(0, 0)
    step, spent, searches = env.reset(), 0.0, 0
    while spent < seconds:
        state, started = env.state(0), time.process_time()
        action = bot.step(state)
        spent += time.process_time() - started
        searches += step.legal.sum() > 1
        step = env.step([action])
    return float(searches * simulations / spent)


def environment_steps_per_second(game: str = "ra(players=4)", games: int = 4096, seconds: float = 1.0) -> float:
    """Random play, with observations, masks and the check of legality. Choosing the actions is not timed."""
    env, random = BatchedEnvironment(game, games), np.random.default_rng(0)
    step, spent, steps = env.reset(), 0.0, 0
    while spent < seconds:
        actions = ((1 + random.random(step.legal.shape, np.float32)) * step.legal).argmax(axis=1)
        started = time.process_time()
        step = env.step(actions)
        spent += time.process_time() - started
        steps += games
    return steps / spent


if __name__ == "__main__":
    print(f"Network-guided simulations on Ra: {guided_simulations_per_second():,.0f} a second")
    print(f"Batched environment on Ra: {environment_steps_per_second():,.0f} steps a second")
