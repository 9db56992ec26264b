"""OpenSpiel's example of AlphaZero, for `peers.py`, with the forward pass compiled. As it comes, that is traced anew
for each position, and ten minutes do not give it enough games for one step of learning."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from absl import app
from open_spiel.python.algorithms.alpha_zero.model_linen import Model
from open_spiel.python.examples import alpha_zero
from open_spiel.python.utils import spawn


@partial(jax.jit, static_argnums=0)
def _forward(apply: Callable[..., Any], weights: Any, seen: Any, legal: Any) -> tuple[Any, Any]:
    logits, value = apply(weights, seen, training=False, mutable=False)
    return value, jax.nn.softmax(jnp.where(legal, logits, -1e9))


def _inference(model: Model, seen: Any, legal: Any) -> tuple[np.ndarray, ...]:
    state = model._state
    weights = {"params": state.params, "batch_stats": state.batch_stats}
    return tuple(map(np.asarray, _forward(state.apply_fn, weights, np.float32(seen), np.bool_(legal))))


Model.inference = _inference  # in its actors' processes too, which import this file

if __name__ == "__main__":
    with spawn.main_handler():
        app.run(alpha_zero.main)
