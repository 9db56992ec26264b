"""The dense network in JAX. `durbar.agents.networks.dense` describes its inputs and outputs."""

from typing import Any

import jax
import jax.numpy as jnp

from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.experiments.training.descent import climb, value_losses

ILLEGAL = -1e9  # a logit


def forward(layers: Any, inputs: Any, legal: Any, hints: Any) -> tuple[Any, Any, Any]:
    """The log of the policy (examples, actions), and the log of the chances to win and the leads (examples, seats)."""
    head = climb(layers, None, inputs[:, None])[:, 0]
    seats = (head.shape[1] - 1 - legal.shape[1]) // 2
    wins, leads, trust, logits = jnp.split(head, [seats, 2 * seats, 2 * seats + 1], axis=1)
    return jax.nn.log_softmax(jnp.where(legal, logits + trust * hints, ILLEGAL)), jax.nn.log_softmax(wins), leads


def evaluate(layers: Any, inputs: Any, seats: int) -> tuple[Any, Any]:
    """The values alone."""
    *hidden, (weights, biases) = layers
    head = climb([*hidden, (weights[:, : 2 * seats], biases[: 2 * seats])], None, inputs[:, None])[:, 0]
    return jax.nn.log_softmax(head[:, :seats]), head[:, seats:]


def losses(towers: Any, batch: Lessons) -> tuple[Any, ...]:
    """The views are for the last tower, which is the critic if there is one."""
    inputs, hints, targets, values, views, view_values = (column.astype(jnp.float32) for column in batch)
    legal = jnp.isfinite(targets)
    log_policy, *judged = forward(towers[0], inputs, legal, hints)
    viewed = evaluate(towers[-1], views, values.shape[1] // 2)
    log_wins, leads = map(jnp.concatenate, zip(judged, viewed, strict=True))
    return divergence(log_policy, targets, legal), *value_losses(log_wins, leads, jnp.vstack([values, view_values]))


def divergence(log_policy: Any, targets: Any, legal: Any) -> Any:
    """KL(policy, target). It is linear in the target's logits, so the luck of one search averages out over many."""
    log_targets = jax.nn.log_softmax(jnp.where(legal, targets, ILLEGAL))
    count = jnp.maximum(legal.any(axis=1).sum(), 1)
    return jnp.where(legal, jnp.exp(log_policy) * (log_policy - log_targets), 0).sum() / count
