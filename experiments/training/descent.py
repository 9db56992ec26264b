"""Gradient descent on towers, in JAX. `durbar.agents.networks.tower` says what a tower is."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from durbar.agents.networks.checkpoint import Named, Shapes
from durbar.agents.networks.tower import Layers
from durbar.experiments.training.config import LearnerConfig

# Left alone, JAX takes three quarters of a GPU as it starts, and these networks need a few megabytes.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

WARM_UP_STEPS = 20
SPANS = 4  # the average of the weights reaches back over one in so many of the steps so far, at most
LEAST_SPREAD = 0.3  # so that a rare input is not blown up
Losses = Callable[[Any, Any], Any]  # (towers, batch) -> the losses of the policy, the wins and the leads


class Weights(NamedTuple):
    """All that learning carries from step to step. Each field but the optimiser's state is a list, by tower.

    The sets of weights of a user's model follow the towers, and have no centres or spreads.
    """

    towers: Any  # over standardised inputs
    average: Any  # of `towers` over the last steps: less noisy, so this is what plays
    optimiser: Any
    centres: Any  # of the inputs
    spreads: Any


def climb(layers: Any, shared: Any, rows: Any, owners: Any = None) -> Any:
    """A tower's outputs, of shape (examples, owners, outputs)."""
    for depth, (weights, biases) in enumerate(layers):
        split = len(weights) - rows.shape[-1]
        sums = (rows.reshape(-1, rows.shape[-1]) @ weights[split:]).reshape(*rows.shape[:2], len(biases)) + biases
        if split:
            sums += ((rows.mean(axis=1) if depth else shared) @ weights[:split])[:, None]
        rows = jax.nn.relu(sums)
        if depth == 0 and owners is not None and owners.shape[1] > owners.shape[2]:
            rows = jnp.einsum("epo,epu->eou", owners, rows)
    return sums


def value_losses(log_wins: Any, leads: Any, values: Any) -> tuple[Any, Any]:
    """`values` are the targets: chances to win, then leads. There may be none."""
    true_wins, true_leads = jnp.split(values, 2, axis=1)
    examples = max(len(values), 1)
    return -(true_wins * log_wins).sum() / examples, jnp.square(leads - true_leads).mean(axis=1).sum() / examples


class Descent:
    def __init__(self, config: LearnerConfig, losses: Losses) -> None:
        self._begin, self._step = _compiled(config, losses)
        self._averaging = config.averaging

    def start(
        self,
        shapes: list[Shapes],
        inputs: Sequence[Sequence[np.ndarray]],
        seed: int,
        earlier: Sequence[Layers],
        model: Sequence[Named] = (),
    ) -> None:
        """Each tower's inputs are standardised like its parts in `inputs`. A new tower's head is zero."""
        random = np.random.default_rng(seed)
        towers, centres, spreads = [], [], []
        for index, parts in enumerate(inputs):
            centre = np.concatenate([part.mean(axis=0, dtype=np.float32) for part in parts])
            deviation = np.concatenate([part.std(axis=0, dtype=np.float32) for part in parts])
            spread = np.maximum(deviation, LEAST_SPREAD)
            layers = [(random.normal(0, shape[0] ** -0.5, shape), np.zeros(shape[1])) for shape in shapes[index]]
            layers[0][0][deviation == 0] = 0  # an input that is never seen must not add noise later
            layers[-1][0][:] = 0
            if index < len(earlier):
                (weights, biases), *rest = earlier[index]
                widen([(weights * spread[:, None], biases + centre @ weights), *rest], layers)
            towers.append(jax.tree.map(lambda values: values.astype(np.float32), layers))
            centres.append(centre)
            spreads.append(spread)
        towers += model
        self.weights = Weights(towers, towers, self._begin(towers), centres, spreads)

    def step(self, batch: Any, number: int, rate: float) -> Any:
        """Learn at that share of the learning rate, and give the losses."""
        self.weights, losses = self._step(self.weights, batch, rate, min(self._averaging, number / (number + SPANS)))
        return losses

    def playing_towers(self, averaged: bool = True) -> list[Any]:
        towers = self.weights.average if averaged else self.weights.towers
        known = jax.tree.map(np.asarray, self.weights._replace(towers=towers, average=None, optimiser=None))
        return _over_raw_inputs(known.towers, known)

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"learner.{index}": np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(self.weights))}

    def restore(self, arrays: dict[str, np.ndarray]) -> bool:
        """The inverse of `arrays`. False if they are not those of weights like these."""
        shapes = {name: values.shape for name, values in self.arrays().items()}
        if shapes != {name: values.shape for name, values in arrays.items()}:
            return False
        self.weights = jax.tree.unflatten(jax.tree.structure(self.weights), [arrays[name] for name in shapes])
        return True


@lru_cache(maxsize=4)  # compiling takes seconds, and a study trains several networks alike
def _compiled(config: LearnerConfig, losses: Losses) -> tuple[Any, Any]:
    optimiser = _optimiser(config)
    return jax.jit(optimiser.init), jax.jit(partial(_stepped, config, losses, optimiser))


def _stepped(
    config: LearnerConfig, losses: Losses, optimiser: Any, weights: Weights, batch: Any, rate: Any, averaging: Any
) -> Any:
    def loss(towers: Any) -> tuple[Any, Any]:
        parts = jnp.stack(losses(_over_raw_inputs(towers, weights), batch))
        return config.policy_weight * parts[0] + parts[1] + config.lead_weight * parts[2], parts

    gradients, parts = jax.grad(loss, has_aux=True)(weights.towers)
    updates, state = optimiser.update(gradients, weights.optimiser, weights.towers)
    towers = jax.tree.map(lambda old, update: old + rate * update, weights.towers, updates)
    average = optax.incremental_update(towers, weights.average, 1 - averaging)
    return weights._replace(towers=towers, average=average, optimiser=state), parts


def _optimiser(config: LearnerConfig) -> Any:
    """Muon for the weights of hidden layers, and Adam for the rest. Which of a model's are hidden is not known."""

    def rate(step: Any) -> Any:
        return config.learning_rate * jnp.minimum((step + 1) / WARM_UP_STEPS, 1)

    def label(tower: Any) -> Any:
        if isinstance(tower, dict):
            return {path: "model" if values.ndim > 1 else "rest" for path, values in tower.items()}
        return [("hidden", "rest")] * (len(tower) - 1) + [("rest", "rest")]

    def suited_to(towers: Any) -> Any:
        labels = list(map(label, towers))
        rules = {
            "hidden": optax.contrib.muon(rate, beta=0.9, weight_decay=config.weight_decay, consistent_rms=0.2),
            "model": optax.adamw(rate, b2=0.99, weight_decay=config.weight_decay),
            "rest": optax.adam(rate, b2=0.99),
        }
        return optax.multi_transform({name: rules[name] for name in set(jax.tree.leaves(labels))}, labels)

    return optax.GradientTransformation(
        lambda towers: suited_to(towers).init(towers),
        lambda gradients, state, towers: suited_to(towers).update(gradients, state, towers),
    )


def widen(earlier: Layers, layers: Layers) -> None:
    """Make each layer's first units those of a tower that may be narrower. The rest have no say until they learn."""
    below = len(earlier[0][0])
    for (old, old_biases), (weights, biases) in zip(earlier, layers, strict=True):
        width = len(old_biases)
        blocks = weights.reshape(len(old) // below, -1, len(biases))  # for the mean of the rows, and for a row
        blocks[:, :, :width] = 0
        blocks[:, :below, :width] = old.reshape(-1, below, width)
        biases[:width] = old_biases
        below = width


def _over_raw_inputs(towers: Any, known: Weights) -> Any:
    """The same towers for inputs as they come, most of which are zero and cost nothing."""
    raw = []
    for ((weights, biases), *rest), centre, spread in zip(
        towers[: len(known.centres)], known.centres, known.spreads, strict=True
    ):
        weights = weights / spread[:, None]
        raw.append([(weights, biases - (centre[:, None] * weights).sum(axis=0)), *rest])
    return [*raw, *towers[len(raw) :]]
