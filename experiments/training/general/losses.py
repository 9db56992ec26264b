"""The dense network in JAX. `durbar.agents.networks.dense` describes its inputs and outputs."""

from typing import Any

import jax
import jax.numpy as jnp

from durbar.experiments.training.descent import climb, value_losses
from durbar.experiments.training.general.actors import Lessons

ILLEGAL = -1e9  # a logit


def forward(layers: Any, inputs: Any, legal: Any, hints: Any) -> tuple[Any, Any, Any]:
    """The log of the policy (examples, actions), and the log of the chances to win and the leads (examples, seats)."""
    head = climb(layers, None, inputs[:, None])[:, 0]
    seats = (head.shape[1] - 1 - legal.shape[1]) // 2
    wins, leads, trust, logits = jnp.split(head, [seats, 2 * seats, 2 * seats + 1], axis=1)
    return jax.nn.log_softmax(jnp.where(legal, logits + trust * hints, ILLEGAL)), jax.nn.log_softmax(wins), leads


def losses(towers: Any, batch: Lessons) -> tuple[Any, ...]:
    inputs, hints, targets, values = (column.astype(jnp.float32) for column in batch)
    legal = jnp.isfinite(targets)
    log_policy, log_wins, leads = forward(towers[0], inputs, legal, hints)
    return _divergence(log_policy, targets, legal), *value_losses(log_wins, leads, values)


def _divergence(log_policy: Any, targets: Any, legal: Any) -> Any:
    """KL(policy, target). It is linear in the target's logits, so the luck of one search averages out over many."""
    log_targets = jax.nn.log_softmax(jnp.where(legal, targets, ILLEGAL))
    import os

    if os.environ.get("FWD"):
        return jnp.where(legal, -jnp.exp(log_targets) * log_policy, 0).sum() / jnp.maximum(legal.any(axis=1).sum(), 1)
    terms = jnp.where(legal, jnp.exp(log_policy) * (log_policy - log_targets), 0)
    return terms.sum() / jnp.maximum(legal.any(axis=1).sum(), 1)
