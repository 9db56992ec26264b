"""A user's own architecture, in JAX, where the dense tower would be. It reads the mover's tensor and nothing else.

Where all seats are shown the same tensor, that may not say whose move it is. Then each seat has weights of its own.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from durbar.agents.networks.checkpoint import Description, Named
from durbar.agents.networks.code import ModelCode
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, parse_spec
from durbar.engine.loading.usercode import UserCode, explain

SIZES = 512, 64, 8, 1  # of the batches that it is called on, since JAX compiles anew for each
MASKED = -1e9
_models: dict[tuple[Any, ...], "Model"] = {}  # compiling takes seconds


class Model:
    """Its weights are the floats in `init`'s pytree, by their paths. The other leaves are constants."""

    def __init__(self, code: UserCode, spec: str, game: AnyGame, description: Description) -> None:
        assert description.reading is not None
        self.name, self.size, self.players = spec, description.reading.size, game.players
        self.actions, self.gives_returns = game.game.num_distinct_actions(), description.objective == "returns"
        with self._running("making it"):
            made = code.value(game.game, **parse_spec(spec).parameters)
        if not (isinstance(made, tuple | list) and len(made) == 2 and all(map(callable, made))):
            raise InputError(f"{self.name} returned {made!r:.60}, and not the two functions (init, apply)")
        self._init: Callable[..., Any] = made[0]
        self._apply: Callable[..., Any] = made[1]
        self._leaves, self._tree = self._flat(0)
        self._compiled = jax.jit(self.head)

    def initial(self, seed: int) -> Named:
        leaves = self._flat(seed)[0] if seed else self._leaves
        weights = {path: np.asarray(leaf, np.float32) for path, leaf in leaves.items() if _is_weight(leaf)}
        if not weights:
            raise InputError(f"{self.name}: init gave no arrays of floats, so there is nothing to train")
        if unsound := [path for path, values in weights.items() if not np.isfinite(values).all()]:
            raise InputError(f"{self.name}: init gave NaN or infinity in the weights {unsound[0]}")
        return weights

    def _flat(self, seed: int) -> tuple[dict[str, Any], Any]:
        with self._running("init"):
            leaves, tree = jax.tree_util.tree_flatten_with_path(self._init(jax.random.PRNGKey(seed % 2**31)))
        return {f"{place}{jax.tree_util.keystr(path)}": leaf for place, (path, leaf) in enumerate(leaves)}, tree

    def fits(self, weights: Named) -> bool:
        shapes = {path: np.shape(leaf) for path, leaf in self._leaves.items() if _is_weight(leaf)}
        return shapes == {path: values.shape for path, values in weights.items()}

    def head(self, weights: Named, inputs: Any) -> Any:
        """Its outputs for rows of a `Reader`, laid out as the dense tower's are."""
        leaves = [
            jnp.asarray(weights[path], jnp.result_type(leaf)) if path in weights else leaf
            for path, leaf in self._leaves.items()
        ]
        observations = inputs[:, : self.size].astype(jnp.float32)
        with self._running(f"apply, given observations of the shape {observations.shape},"):
            answer = self._apply(jax.tree.unflatten(self._tree, leaves), observations)
        wanted = [(len(inputs), self.actions), (len(inputs), self.players)]
        found = [getattr(part, "shape", None) for part in answer] if isinstance(answer, tuple | list) else None
        if found != wanted:
            raise InputError(
                f"{self.name}: apply must return the logits of the actions and of each seat's win, of the shapes "
                f"{wanted[0]} and {wanted[1]} for {len(inputs)} observations, and not {found or type(answer).__name__}"
            )
        logits, values = (jnp.maximum(part.astype(jnp.float32), MASKED) for part in answer)
        blank = jnp.zeros_like(values)
        return jnp.hstack([*((blank, values) if self.gives_returns else (values, blank)), blank[:, :1], logits])

    def run(self, weights: Named, inputs: np.ndarray) -> np.ndarray:
        parts, done = [], 0
        while done < len(inputs):
            size = next(size for size in SIZES if size <= 4 * (len(inputs) - done))
            parts.append(self._compiled(weights, inputs.take(range(done, done + size), axis=0, mode="clip")))
            done += size
        head = np.concatenate(parts)[: len(inputs)]
        if not np.isfinite(head).all():
            raise InputError(f"{self.name}: apply gave NaN or infinity; look for a division by 0, or a log or a root")
        return head

    @contextmanager
    def _running(self, step: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            cause = explain(error).split("\n")
            place = cause[-1][cause[-1].rfind(" (") :] if len(cause) > 1 else ""  # JAX's messages run to pages
            raise InputError(f"{self.name}: {step} failed: {cause[0]}{place}") from None


def _is_weight(leaf: Any) -> bool:
    return isinstance(leaf, float) or (hasattr(leaf, "dtype") and jnp.issubdtype(leaf.dtype, jnp.floating))


def model_for(game: AnyGame, description: Description) -> Model:
    """From the copy of its code that the network carries."""
    code = description.model
    assert isinstance(code, ModelCode)
    key = code.hash, game.spec, description.objective, *(one.value for one in game.code)
    if key not in _models:
        _models[key] = Model(code.load(), code.spec, game, description)
    return _models[key]


class ModelTower:
    """A model with its weights, which answers as `Dense` does."""

    def __init__(self, model: Model, weights: list[Named]) -> None:
        if not all(map(model.fits, weights)):
            raise InputError(f"{model.name} now makes weights of other shapes than this network has; train a new one")
        self._model, self._weights = model, jax.device_put(weights)

    def outputs(self, inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        found, owners = np.empty(wanted.shape, np.float32), owners_of(inputs, len(self._weights))
        for owner in np.unique(owners).tolist():
            head = self._model.run(self._weights[owner], inputs[rows := owners == owner])
            found[rows] = np.take_along_axis(head, wanted[rows], axis=1)
        return found


def owners_of(inputs: np.ndarray, count: int) -> np.ndarray:
    """Which of `count` sets of weights is to read each row of a `Reader`, whose last slots name the observer."""
    return inputs[:, -count:].argmax(axis=1)
