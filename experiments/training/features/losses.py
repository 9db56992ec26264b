"""The two towers in JAX. `durbar.agents.networks.lookahead` describes their inputs and outputs."""

from typing import Any

import jax
import jax.numpy as jnp

from durbar.agents.networks.lookahead import GROWTH, LOGIT, MAX_STEEPNESS, STEEPNESS
from durbar.agents.playing.selfplay.examples import Choices, Turns
from durbar.experiments.training.descent import climb, value_losses


def evaluate_turns(layers: Any, turns: Turns) -> tuple[Any, Any]:
    """The log of the chances to win, and the final leads."""
    head = climb(layers, turns.shared, turns.rows, turns.owners)
    leads = turns.leads + head[..., GROWTH] - head[..., GROWTH].mean(axis=1, keepdims=True)
    steepness = jnp.exp(jnp.minimum(head[..., STEEPNESS].mean(axis=1, keepdims=True), MAX_STEEPNESS))
    return jax.nn.log_softmax(steepness * leads + head[..., LOGIT]), leads


def rate_choices(layers: Any, choices: Choices) -> Any:
    """The log of the policy among the candidates."""
    logits = choices.rows[..., 0] + climb(layers, choices.shared, choices.rows)[..., 0]
    return jax.nn.log_softmax(jnp.where(choices.policies > 0, logits, -1e9))


def losses(towers: Any, batch: tuple[Turns, Choices]) -> tuple[Any, ...]:
    turns, choices = batch
    entropy = -(choices.policies * rate_choices(towers[1], choices)).sum() / jnp.maximum(choices.policies.sum(), 1)
    return entropy, *value_losses(*evaluate_turns(towers[0], turns), turns.values)
