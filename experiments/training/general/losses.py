"""The dense network in JAX. `durbar.agents.networks.dense` describes its inputs and outputs."""

from typing import Any

import jax
import jax.numpy as jnp

from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.experiments.training.descent import climb, value_losses

ILLEGAL = -1e9  # a logit


def head_of(layers: Any, inputs: Any) -> Any:
    return climb(layers, None, inputs.astype(jnp.float32)[:, None])[:, 0]


def read_head(head: Any, legal: Any, hints: Any) -> tuple[Any, Any, Any]:
    """The log of the policy (examples, actions), and the log of the chances to win and the leads (examples, seats)."""
    seats = (head.shape[1] - 1 - legal.shape[1]) // 2
    wins, leads, trust, logits = jnp.split(head, [seats, 2 * seats, 2 * seats + 1], axis=1)
    return jax.nn.log_softmax(jnp.where(legal, logits + trust * hints, ILLEGAL)), jax.nn.log_softmax(wins), leads


def evaluate(layers: Any, inputs: Any, seats: int) -> tuple[Any, Any]:
    """The values alone."""
    *hidden, (weights, biases) = layers
    head = head_of([*hidden, (weights[:, : 2 * seats], biases[: 2 * seats])], inputs)
    return jax.nn.log_softmax(head[:, :seats]), head[:, seats:]


def losses(towers: Any, batch: Lessons) -> tuple[Any, ...]:
    """The views are for the last tower, which is the critic if there is one."""
    return head_losses(head_of(towers[0], batch.inputs), towers[-1], batch)


def head_losses(head: Any, viewer: Any, batch: Any) -> tuple[Any, ...]:
    """`head` is for the decisions of the `Lessons`. Without a tower to be the `viewer`, the views are left out."""
    hints, targets, values, views, view_values = (column.astype(jnp.float32) for column in batch[1:])
    legal = jnp.isfinite(targets)
    log_policy, log_wins, leads = read_head(head, legal, hints)
    if viewer:
        viewed = evaluate(viewer, views, values.shape[1] // 2)
        log_wins, leads = map(jnp.concatenate, zip((log_wins, leads), viewed, strict=True))
        values = jnp.vstack([values, view_values])
    return divergence(log_policy, targets, legal), *value_losses(log_wins, leads, values)


def divergence(log_policy: Any, targets: Any, legal: Any) -> Any:
    """KL(policy, target). It is linear in the target's logits, so the luck of one search averages out over many."""
    log_targets = jax.nn.log_softmax(jnp.where(legal, targets, ILLEGAL))
    count = jnp.maximum(legal.any(axis=1).sum(), 1)
    return jnp.where(legal, jnp.exp(log_policy) * (log_policy - log_targets), 0).sum() / count
