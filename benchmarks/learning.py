"""The speed of the networks, of search on them, and of the batched environment, on one core."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from durbar.agents import BatchedEnvironment
from durbar.agents.networks.lookahead import FeatureNetwork, evaluate_turn
from durbar.agents.networks.records import Memory, feature_network
from durbar.agents.playing.selfplay import Style, self_play
from durbar.agents.playing.selfplay.examples import make_turns
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import Leaf
from durbar.engine import load_game
from durbar.engine.compiled import address_of, entry

BATCHES = 1, 16, 64, 256, 1024
Rate = Callable[[Callable[[], float]], float]  # units of work a second


@entry
def evaluate_all(network: FeatureNetwork, leaf: Leaf, states: int, count: int) -> None:
    for row in range(count):
        leaf.state = states + row * network.game.state_size
        evaluate_turn(network, leaf)


def evaluations_per_second(spec: str, rate: Rate) -> tuple[float, dict[int, float]]:
    """Of the shipped value tower on its own games' turns: ours, and by batch size in JAX if that is installed.

    Ours includes working out the features, and JAX is handed them ready.
    """
    game, memory = load_game(spec), Memory()
    checkpoint = load_agent("net", game).network
    network, style = feature_network(game.ruleset, checkpoint, memory.keep), Style(simulations=0, keep=0, turns=1)
    positions, count = self_play(game.ruleset, checkpoint, style, 1, positions=max(BATCHES))[0], max(BATCHES)
    ours = rate(lambda: evaluate_all(network, Leaf(), address_of(positions.states), count) or count)
    try:
        import jax

        from durbar.experiments.training.features.losses import evaluate_turns
    except ImportError:
        return ours, {}

    def judge(turns: Any) -> int:
        return len(forward(layers, turns)[0].block_until_ready())

    forward, layers = jax.jit(evaluate_turns), jax.device_put(checkpoint.layers)
    batches = {size: jax.device_put(make_turns(network, positions, np.arange(size))) for size in BATCHES}
    return ours, {size: rate(partial(judge, turns)) for size, turns in batches.items()}


def guided_simulations_per_second(game: str = "ra(players=4)", simulations: int = 200, seconds: float = 1.0) -> float:
    """Version 1 of the shipped network searches positions from its own games, each to its full budget."""
    env = BatchedEnvironment(game, 1)
    bot = load_agent(f"net(version=1,simulations={simulations},certainty=1)", env.game).bot(0, 0)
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
