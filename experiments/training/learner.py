"""The network in JAX, and how it learns. `durbar.agents.networks` describes its towers, inputs and outputs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from durbar.agents.networks.checkpoint import Shapes
from durbar.agents.networks.examples import ILLEGAL, Choices, Examples, Turns
from durbar.agents.networks.lookahead import GROWTH, LOGIT, MAX_STEEPNESS, STEEPNESS
from durbar.agents.networks.tower import Layers
from durbar.experiments.training.buffer import Batch
from durbar.experiments.training.config import LearnerConfig

LOSSES = "policy_loss", "win_loss", "lead_loss"
WARM_UP_STEPS = 20
LAST_RATE = 0.05  # of the learning rate
LEAST_SPREAD = 0.3  # so that a rare input is not blown up


class Learner(NamedTuple):
    """All that learning carries from step to step. Each field but the optimiser's state is a list, by tower."""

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


def forward(layers: Any, inputs: Any, hints: Any, opinions: Any) -> tuple[Any, Any, Any]:
    """The log of the policy (examples, actions), and the log of the chances to win and the leads (examples, seats)."""
    seats = opinions.shape[1]
    wins, leads, trust, logits = jnp.split(
        climb(layers, None, inputs[:, None])[:, 0], [seats, 2 * seats, 2 * seats + 1], 1
    )
    logits = jnp.where(hints == ILLEGAL, -1e9, logits + (1 + trust) * hints)
    return jax.nn.log_softmax(logits), jax.nn.log_softmax(wins + opinions), leads


def judge_turns(layers: Any, turns: Turns) -> tuple[Any, Any]:
    """The log of the chances to win, and the final leads."""
    head = climb(layers, turns.shared, turns.rows, turns.owners)
    leads = turns.leads + head[..., GROWTH] - head[..., GROWTH].mean(axis=1, keepdims=True)
    steepness = jnp.exp(jnp.minimum(head[..., STEEPNESS].mean(axis=1, keepdims=True), MAX_STEEPNESS))
    return jax.nn.log_softmax(steepness * leads + head[..., LOGIT]), leads


def rate_choices(layers: Any, choices: Choices) -> Any:
    """The log of the policy among the candidates."""
    logits = choices.rows[..., 0] + climb(layers, choices.shared, choices.rows)[..., 0]
    return jax.nn.log_softmax(jnp.where(choices.policies > 0, logits, -1e9))


def measure_losses(towers: Any, batch: Batch) -> Any:
    """The `LOSSES`."""
    policies, (wins, leads) = batch[-1].policies, jnp.split(batch[0].values, 2, axis=1)
    if len(batch) == 1:
        log_policy, log_wins, guesses = forward(towers[0], *batch[0][:2], batch[0].inputs[:, -wins.shape[1] :])
    else:
        log_policy, (log_wins, guesses) = rate_choices(towers[1], batch[1]), judge_turns(towers[0], batch[0])
    policy_loss, examples = -(policies * log_policy).sum() / jnp.maximum(policies.sum(), 1), max(len(wins), 1)
    lead_loss = jnp.square(guesses - leads).mean(axis=1).sum() / examples
    return jnp.stack([policy_loss, -(wins * log_wins).sum() / examples, lead_loss])


def make_optimiser(config: LearnerConfig, steps: int) -> Any:
    """Muon for the weights of hidden layers, and Adam for the rest. The rate falls in a straight line."""

    def rate(step: Any) -> Any:
        return config.learning_rate * jnp.minimum((step + 1) / WARM_UP_STEPS, 1 - (1 - LAST_RATE) * step / steps)

    def labels(towers: Any) -> Any:
        return [[("hidden", "rest")] * (len(layers) - 1) + [("rest", "rest")] for layers in towers]

    muon = optax.contrib.muon(rate, beta=0.9, weight_decay=config.weight_decay, consistent_rms=0.2)
    return optax.multi_transform({"hidden": muon, "rest": optax.adam(rate, b2=0.99)}, labels)


def _input_statistics(examples: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the deviation of each input of a tower."""
    if isinstance(examples, Examples):
        parts = [examples.inputs]
    else:
        parts = [examples.shared, examples.rows[examples.rows.any(axis=2)]]
    return np.concatenate([part.mean(axis=0) for part in parts]), np.concatenate([part.std(axis=0) for part in parts])


def new_learner(shapes: list[Shapes], probe: Batch, optimiser: Any, seed: int, start: Sequence[Layers]) -> Learner:
    """A learner whose inputs are standardised like the `probe`. Unless it goes on from `start`, its heads are zero."""
    random, towers, centres, spreads = np.random.default_rng(seed), [], [], []
    for index, (centre, deviation) in enumerate(map(_input_statistics, probe)):
        spread = np.maximum(deviation, LEAST_SPREAD)
        layers = [(random.normal(0, shape[0] ** -0.5, shape), np.zeros(shape[1])) for shape in shapes[index]]
        layers[0][0][deviation == 0] = 0  # an input that is never seen must not add noise later
        layers[-1][0][:] = 0
        if start:
            (weights, biases), *rest = start[index]
            graft([(weights * spread[:, None], biases + centre @ weights), *rest], layers)
        towers.append(jax.tree.map(lambda values: values.astype(np.float32), layers))
        centres.append(centre)
        spreads.append(spread)
    return Learner(towers, towers, jax.jit(optimiser.init)(towers), centres, spreads)


def graft(earlier: Layers, layers: Layers) -> None:
    """Make each layer's first units those of a tower that may be narrower. The rest have no say until they learn."""
    below = len(earlier[0][0])
    for (old, old_biases), (weights, biases) in zip(earlier, layers, strict=True):
        width = len(old_biases)
        blocks = weights.reshape(len(old) // below, -1, len(biases))  # for the mean of the rows, and for a row
        blocks[:, :, :width] = 0
        blocks[:, :below, :width], biases[:width], below = old.reshape(-1, below, width), old_biases, width


def over_raw_inputs(towers: Any, learner: Learner) -> Any:
    """The same towers for inputs as they come, most of which are zero and cost nothing."""
    raw = []
    for ((weights, biases), *rest), centre, spread in zip(towers, learner.centres, learner.spreads, strict=True):
        weights = weights / spread[:, None]
        raw.append([(weights, biases - (centre[:, None] * weights).sum(axis=0)), *rest])
    return raw


def playing_towers(learner: Learner) -> list[Layers]:
    learner = jax.tree.map(np.asarray, learner._replace(towers=None, optimiser=None))
    return over_raw_inputs(learner.average, learner)


def make_step(config: LearnerConfig, optimiser: Any) -> Callable[[Learner, Batch], tuple[Learner, Any]]:
    """One step of learning, which also gives the `LOSSES`."""

    def loss(towers: Any, learner: Learner, batch: Batch) -> tuple[Any, Any]:
        losses = measure_losses(over_raw_inputs(towers, learner), batch)
        return config.policy_weight * losses[0] + losses[1] + config.lead_weight * losses[2], losses

    @jax.jit
    def step(learner: Learner, batch: Batch) -> tuple[Learner, Any]:
        gradients, losses = jax.grad(loss, has_aux=True)(learner.towers, learner, batch)
        updates, state = optimiser.update(gradients, learner.optimiser, learner.towers)
        towers = optax.apply_updates(learner.towers, updates)
        average = optax.incremental_update(towers, learner.average, 1 - config.averaging)
        return learner._replace(towers=towers, average=average, optimiser=state), losses

    return step


def to_arrays(learner: Learner) -> dict[str, np.ndarray]:
    return {f"learner.{index}": np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(learner))}


def from_arrays(like: Learner, arrays: dict[str, np.ndarray]) -> Learner | None:
    """The inverse of `to_arrays`, or None if the arrays are not those of a learner like this one."""
    shapes = {name: values.shape for name, values in to_arrays(like).items()}
    if shapes != {name: values.shape for name, values in arrays.items()}:
        return None
    return jax.tree.unflatten(jax.tree.structure(like), [arrays[name] for name in shapes])
