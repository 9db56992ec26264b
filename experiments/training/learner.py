"""The network in JAX, and how it learns. `durbar.agents.net.network` describes its inputs and outputs."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from durbar.agents.net.checkpoint import Layers
from durbar.agents.playing.selfplay import ILLEGAL, Examples
from durbar.experiments.training.config import LearnerConfig

LOSSES = "policy_loss", "win_loss", "lead_loss"
WARM_UP_STEPS = 20
LAST_RATE = 0.05  # of the learning rate


class Learner(NamedTuple):
    """All that learning carries from step to step."""

    layers: Any  # over standardised inputs
    average: Any  # of `layers` over the last steps: less noisy, so this is what plays
    optimiser: Any
    centre: Any  # of the inputs
    spread: Any


def forward(layers: Any, inputs: Any, hints: Any, opinions: Any) -> tuple[Any, Any, Any]:
    """The log of the policy (examples, actions), and the log of the chances to win and the leads (examples, seats)."""
    for weights, biases in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weights + biases)
    seats = opinions.shape[1]
    wins, leads, trust, logits = jnp.split(inputs @ layers[-1][0] + layers[-1][1], [seats, 2 * seats, 2 * seats + 1], 1)
    logits = jnp.where(hints == ILLEGAL, -1e9, logits + (1 + trust) * hints)
    return jax.nn.log_softmax(logits), jax.nn.log_softmax(wins + opinions), leads


def make_optimiser(config: LearnerConfig, steps: int) -> Any:
    """Muon for the weights of hidden layers, and Adam for the rest. The rate falls in a straight line."""

    def rate(step: Any) -> Any:
        return config.learning_rate * jnp.minimum((step + 1) / WARM_UP_STEPS, 1 - (1 - LAST_RATE) * step / steps)

    def labels(layers: Any) -> Any:
        return [("hidden", "rest")] * (len(layers) - 1) + [("rest", "rest")]

    muon = optax.contrib.muon(rate, beta=0.9, weight_decay=config.weight_decay, consistent_rms=0.2)
    return optax.multi_transform({"hidden": muon, "rest": optax.adam(rate, b2=0.99)}, labels)


def new_learner(sizes: Sequence[int], inputs: np.ndarray, optimiser: Any, seed: int, start: Layers | None) -> Learner:
    """A learner whose inputs are standardised like `inputs`. Unless it goes on from `start`, its head is zero."""
    centre, spread, random = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.3), np.random.default_rng(seed)
    if start is None:
        layers = [
            (random.normal(0, rows**-0.5, (rows, columns)), np.zeros(columns)) for rows, columns in pairwise(sizes)
        ]
        layers[0][0][inputs.std(axis=0) == 0] = 0  # an input that is never seen must not add noise later
        layers[-1][0][:] = 0
    else:
        layers = [(start[0][0] * spread[:, None], start[0][1] + centre @ start[0][0]), *start[1:]]
    layers = jax.tree.map(lambda values: values.astype(np.float32), layers)
    return Learner(layers, layers, jax.jit(optimiser.init)(layers), centre, spread)


def playing_layers(learner: Learner) -> Layers:
    """The averaged network over raw inputs, most of which are zero and cost nothing."""
    (weights, biases), *rest = jax.tree.map(np.asarray, learner.average)
    weights = weights / np.asarray(learner.spread)[:, None]
    return [(weights, biases - np.einsum("i,ij", np.asarray(learner.centre), weights)), *rest]


def make_step(config: LearnerConfig, optimiser: Any) -> Callable[[Learner, Examples], tuple[Learner, Any]]:
    """One step of learning, which also gives the `LOSSES`."""

    def loss(layers: Any, inputs: Any, batch: Examples) -> tuple[Any, Any]:
        wins, leads = jnp.split(batch.values, 2, axis=1)
        log_policy, log_wins, guesses = forward(layers, inputs, batch.hints, batch.inputs[:, -wins.shape[1] :])
        policy_loss = -(batch.policies * log_policy).sum() / jnp.maximum(batch.policies.sum(), 1)
        win_loss, lead_loss = -(wins * log_wins).sum(axis=1).mean(), jnp.square(guesses - leads).mean()
        total = config.policy_weight * policy_loss + win_loss + config.lead_weight * lead_loss
        return total, jnp.stack([policy_loss, win_loss, lead_loss])

    @jax.jit
    def step(learner: Learner, batch: Examples) -> tuple[Learner, Any]:
        inputs = (batch.inputs - learner.centre) / learner.spread
        gradients, losses = jax.grad(loss, has_aux=True)(learner.layers, inputs, batch)
        updates, state = optimiser.update(gradients, learner.optimiser, learner.layers)
        layers = optax.apply_updates(learner.layers, updates)
        average = optax.incremental_update(layers, learner.average, 1 - config.averaging)
        return learner._replace(layers=layers, average=average, optimiser=state), losses

    return step


def to_arrays(learner: Learner) -> dict[str, np.ndarray]:
    return {f"learner.{index}": np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(learner))}


def from_arrays(like: Learner, arrays: dict[str, np.ndarray]) -> Learner | None:
    """The inverse of `to_arrays`, or None if the arrays are not those of a learner like this one."""
    shapes = {name: values.shape for name, values in to_arrays(like).items()}
    if shapes != {name: values.shape for name, values in arrays.items()}:
        return None
    return jax.tree.unflatten(jax.tree.structure(like), [arrays[name] for name in shapes])
