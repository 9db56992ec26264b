"""Networks on disk: safetensors files that say which game they are for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from durbar.agents.net.network import MAX_LAYERS, MAX_WIDTH
from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.ruleset import Ruleset

FORMAT_VERSION = 1
Layers = list[tuple[np.ndarray, np.ndarray]]  # weights (inputs, outputs) and biases (outputs,); the head is last


class SearchSettings(Schema):
    """See `Tree`."""

    exploration: float = Field(default=0.25, ge=0, le=1000, description="PUCT's constant")
    sharpness: float = Field(default=12.0, ge=0, le=10_000, description="How far values may overrule the policy")
    lead_weight: float = Field(
        default=0.1, ge=0, le=10, description="The worth of a typical lead in points, beside a win's 1"
    )
    certainty: float = Field(default=0.99, ge=0, le=1, description="Move at once when the policy is surer than this")


class Description(Schema):
    """A checkpoint's metadata, kept as JSON under the key `durbar`."""

    format_version: int = FORMAT_VERSION
    game: str
    parameters: dict[str, Any]
    rules_version: int
    advice: int = Field(default=0, ge=0)  # the version of the heuristic that advises it, or 0
    lead_scale: float = Field(default=1.0, gt=0)  # points
    search: SearchSettings = SearchSettings()
    training: dict[str, Any] = Field(default_factory=dict)  # the config, games and time that made it


@dataclass(frozen=True)
class Checkpoint:
    description: Description
    layers: Layers

    def to_bytes(self) -> bytes:
        tensors = {
            f"{index}.{name}": np.ascontiguousarray(values, np.float32)
            for index, layer in enumerate(self.layers)
            for name, values in zip(("weights", "biases"), layer, strict=True)
        }
        return safetensors.numpy.save(tensors, {"durbar": self.description.model_dump_json()})


def describe(ruleset: Ruleset[Any, Any], **details: Any) -> Description:
    parameters = ruleset.parameters.model_dump()
    return Description(game=ruleset.name, parameters=parameters, rules_version=ruleset.version, **details)


def input_size(ruleset: Ruleset[Any, Any]) -> int:
    return ruleset.observation_size + ruleset.players


def head_size(ruleset: Ruleset[Any, Any]) -> int:
    return 2 * ruleset.players + 1 + ruleset.action_count


def read_tensors(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The metadata and arrays of one of our safetensors files."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file; give the network.safetensors of a training run")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {}).get("durbar", "null"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, ValueError, TypeError) as error:
        raise InputError(f"{path}: is cut off, or is not a safetensors file ({error}); copy it again") from None
    if not isinstance(metadata, dict):
        raise InputError(f"{path}: was not written by Durbar; give the network.safetensors of a training run")
    if (found := metadata.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path}: has format version {found}, and this Durbar reads {FORMAT_VERSION}; upgrade Durbar")
    return metadata, tensors


def read_checkpoint(path: Path) -> Checkpoint:
    metadata, tensors = read_tensors(path)
    if "0.weights" not in tensors:
        raise InputError(f"{path}: holds no network; give the network.safetensors of a training run")
    return Checkpoint(validate(Description, metadata, str(path)), _layers(path, tensors))


def load_checkpoint(path: Path, ruleset: Ruleset[Any, Any]) -> Checkpoint:
    """A network that fits `ruleset`. It may have been trained on other parameters, apart from the player count."""
    checkpoint = read_checkpoint(path)
    description, layers = checkpoint.description, checkpoint.layers
    mend = f"train one for {ruleset.spec} with `durbar train`"
    players = description.parameters.get("players")
    if (description.game, players) != (ruleset.name, ruleset.players):
        raise InputError(f"{path}: is a network for {description.game} with {players} players; {mend}")
    if description.rules_version != ruleset.version:
        raise InputError(
            f"{path}: is for version {description.rules_version} of the rules, and these are {ruleset.version}; {mend}"
        )
    if (sizes := (len(layers[0][0]), len(layers[-1][1]))) != (input_size(ruleset), head_size(ruleset)):
        raise InputError(
            f"{path}: has {sizes[0]} inputs and {sizes[1]} outputs, but this variant needs {input_size(ruleset)} and "
            f"{head_size(ruleset)}; {mend}"
        )
    return checkpoint


def _layers(path: Path, tensors: Mapping[str, np.ndarray]) -> Layers:
    layers: Layers = []
    for index in range(max(2, (len(tensors) + 1) // 2)):
        weights, biases = (tensors.get(f"{index}.{name}", np.empty(0)) for name in ("weights", "biases"))
        fits = weights.ndim == 2 and weights.size and biases.shape == weights.shape[1:]
        if not fits or (layers and not len(layers[-1][1]) == len(weights) <= MAX_WIDTH) or index > MAX_LAYERS:
            raise InputError(f"{path}: layer {index} is missing or has the wrong shape; copy the file again")
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise InputError(f"{path}: layer {index} has weights that are not finite; train with a lower learning_rate")
        layers.append((weights.astype(np.float32), biases.astype(np.float32)))
    return layers
