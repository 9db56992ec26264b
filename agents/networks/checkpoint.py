"""Networks on disk: safetensors files that say which game they are for."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field, NonNegativeInt

from durbar.agents.networks.carrying import names_of, with_actions, with_inputs
from durbar.agents.networks.code import ModelCode
from durbar.agents.networks.derived import SeatInputs, derived_features
from durbar.agents.networks.lookahead import VALUE_OUTPUTS
from durbar.agents.networks.reading import Reading, size_now
from durbar.agents.networks.tower import MAX_LAYERS, MAX_WIDTH, Layers
from durbar.agents.playbook import Features, playbook_for
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.compiled import Record, size_of
from durbar.engine.games import AnyGame, ScriptGame
from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.inputs.checksums import BLANK, is_intact, seal
from durbar.engine.ruleset import HEAD_START, Ruleset
from durbar.engine.version import VERSION

FORMAT_VERSION = 3
MAX_SIMULATIONS, MAX_HORIZON = 100_000, 1000
PLAYOUTS = {"horizon": 1, "temperature": 0, "thrift": 0}  # settings that only a network with features can change
# A thrifty search may be sharper, to decide early. On longer playouts, that lets luck overrule the policy.
STEADY_SHARPNESS = 150.0
PREFIXES = {"layers": "", "policy": "policy.", "critic": "critic."}  # of each tower's tensors
MODEL = "model."  # and of a user's model's
Named = dict[str, np.ndarray]  # such a model's weights
Shapes = list[tuple[int, int]]  # of a tower's weights


class SearchSettings(Schema):
    """See `Puct`, `Halving` and `FeatureNetwork`."""

    simulations: int = Field(default=200, ge=0, le=MAX_SIMULATIONS, description="For each decision; 0 for no search")
    exploration: float = Field(default=0.25, ge=0, le=1000, description="PUCT's constant")
    sharpness: float = Field(default=12.0, ge=0, le=10_000, description="How far values may overrule the policy")
    lead_weight: float = Field(
        default=0.1, ge=0, le=10, description="The worth of a typical lead in points, beside a win's 1"
    )
    certainty: float = Field(default=0.99, ge=0, le=1, description="Move at once when the policy is surer than this")
    horizon: int = Field(default=1, ge=1, le=MAX_HORIZON, description="The starts of turns that a playout goes on to")
    temperature: float = Field(
        default=0.0, ge=0, le=10, description="How loosely rivals keep to the policy in playouts"
    )
    thrift: float = Field(default=0.0, ge=0, le=10, description="How soon search gives up on a near tie")

    def playouts_for(self, simulations: int) -> dict[str, Any]:
        """More playouts of one line only repeat its errors, so a greater budget looks further, and at more replies."""
        growth = math.sqrt(max(simulations / (self.simulations or math.inf), 1))
        steady = min(self.sharpness, STEADY_SHARPNESS) if self.thrift else self.sharpness
        return {
            "sharpness": max(round(self.sharpness / growth**2, 6), steady),
            "horizon": min(round(self.horizon * growth), MAX_HORIZON),
            "temperature": max(self.temperature, round(min(growth - 1, 1.0), 2)),
            "thrift": round(self.thrift / growth**2, 6),
        }


class Description(Schema):
    """A checkpoint's metadata, kept as JSON under the key `durbar`."""

    format_version: int = FORMAT_VERSION
    durbar_version: str = ""  # of the Durbar that wrote the file
    game: str
    parameters: dict[str, Any]
    rules_version: int | str
    variant: str = ""  # a hash of the packed rules and components; format 1 has none
    features: int = Field(default=0, ge=0)  # the version of the `Features` that it reads, or 0 for the observation
    seat_inputs: list[list[NonNegativeInt]] | None = None  # if those are derived, and not a playbook's
    is_best_response: bool = False  # it was trained as the only one of its kind at the table
    advice: int = Field(default=0, ge=0)  # the version of the heuristic that advises it, or 0
    lead_scale: float = Field(default=1.0, gt=0)  # points
    objective: Literal["wins", "returns"] = "wins"
    lowest_wins: bool = False
    draws_moves: bool = False  # from its policy: to keep a secret, or else every game would be the same
    reading: Reading | None = None  # for a game with no compiled rules, or a model
    model: ModelCode | None = None  # a user's, in place of the first tower
    input_names: list[str] = Field(default_factory=list)  # of a script, whose variants may lay them out differently
    action_names: list[str] = Field(default_factory=list)
    search: SearchSettings = SearchSettings()
    training: dict[str, Any] = Field(default_factory=dict)  # the config, games and time that made it

    @property
    def signed_scale(self) -> float:
        """The points that make a typical lead."""
        return -self.lead_scale if self.lowest_wins else self.lead_scale


@dataclass(frozen=True)
class Checkpoint:
    description: Description
    layers: Layers
    policy: Layers = field(default_factory=list)  # the second tower, of a network that reads features
    critic: Layers = field(default_factory=list)  # or of one for hidden hands
    weights: list[Named] = field(default_factory=list)  # of a model: one set, or one for each seat

    @property
    def towers(self) -> list[Layers]:
        return [tower for tower in (self.layers, self.policy, self.critic) if tower]

    def described(self, **changes: Any) -> "Checkpoint":
        return replace(self, description=self.description.model_copy(update=changes))

    def searching(self, **settings: Any) -> "Checkpoint":
        return self.described(search=self.description.search.model_copy(update=settings))

    def to_bytes(self) -> bytes:
        tensors = {
            f"{prefix}{index}.{name}": np.ascontiguousarray(values, np.float32)
            for tower, prefix in PREFIXES.items()
            for index, layer in enumerate(getattr(self, tower))
            for name, values in zip(("weights", "biases"), layer, strict=True)
        }
        for owner, weights in enumerate(self.weights):
            tensors |= {
                f"{MODEL}{owner}.{path}": np.array(values, np.float32, order="C") for path, values in weights.items()
            }
        return tensor_file(
            self.description.model_dump(mode="json", exclude={"format_version", "durbar_version"}), tensors
        )

    def knows(self, game: AnyGame) -> bool:
        """Whether it was trained on these rules and components. Head starts and set-up positions do not count."""
        variant, parameters = self.description.variant, self.description.parameters
        if not variant and not parameters.get("components"):  # format 1 has only the parameters to go by
            variant = _hash(bytes(type(game.compiled())(parameters).rules))
        return variant == variant_hash(game)


def variant_hash(game: AnyGame) -> str:
    if game.ruleset:
        return _hash(bytes(game.ruleset.rules) + game.ruleset.edits.encode())
    parameters = {key: value for key, value in game.parameters.items() if not key.startswith(HEAD_START)}
    return _hash(json.dumps([parameters, game.rules_version if game.code else ""], sort_keys=True).encode())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def describe(game: AnyGame, **details: Any) -> Description:
    parameters = game.ruleset.parameters.model_dump() if game.ruleset else game.parameters | {"players": game.players}
    played = {"game": game.name, "parameters": parameters, "rules_version": game.rules_version}
    if isinstance(game, ScriptGame):
        details |= {"input_names": game.input_names, "action_names": game.action_names}
    return Description(**played, durbar_version=VERSION, variant=variant_hash(game), **details)


def features_of(ruleset: Ruleset[Any, Any], seats: SeatInputs | None = None) -> Features:
    if seats is not None:
        return derived_features(ruleset, seats)
    if (playbook := playbook_for(ruleset)) is None or playbook.features is None:
        raise InputError(f"{ruleset.name} has no playbook with features; train on its observation instead")
    return playbook.features


def width_of(record: type[Record]) -> int:
    return size_of(record) // 4


def dense_shapes(game: AnyGame, reading: Reading | None, hidden: Sequence[int]) -> list[Shapes]:
    """Of each tower of a network with these hidden layers."""
    players = game.players
    inputs = reading.width(players) if reading else input_size(game.compiled())
    shapes = [list(pairwise([inputs, *hidden, 2 * players + 1 + game.game.num_distinct_actions()]))]
    if game.hidden_information:
        shapes.append(list(pairwise([players * inputs, *hidden, 2 * players])))
    return shapes


def feature_shapes(features: Features, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
    first = width_of(features.table) + width_of(features.part), hidden[0]
    value = [first, *((2 * below, above) for below, above in pairwise(hidden)), (hidden[-1], VALUE_OUTPUTS)]
    return [value, list(pairwise([width_of(features.context) + width_of(features.option), *policy, 1]))]


def hidden_widths(layers: Layers) -> list[int]:
    return [len(biases) for _, biases in layers[:-1]]


def input_size(ruleset: Ruleset[Any, Any]) -> int:
    return ruleset.observation_size + ruleset.players


def tensor_file(metadata: Mapping[str, Any], tensors: dict[str, np.ndarray]) -> bytes:
    sealed = {"format_version": FORMAT_VERSION, "durbar_version": VERSION, **metadata, "checksum": BLANK}
    return seal(safetensors.numpy.save(tensors, {"durbar": json.dumps(sealed)}))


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
    if (found := metadata.get("format_version", 0)) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path}: has format version {found}, and {FORMAT_VERSION} is the newest here; upgrade Durbar")
    if found > 1 and not (metadata.pop("checksum", None) and is_intact(path.read_bytes())):
        raise InputError(f"{path}: is damaged, as its checksum does not match; copy it again")
    return metadata, tensors


def read_checkpoint(path: Path) -> Checkpoint:
    metadata, tensors = read_tensors(path)
    if "0.weights" not in tensors and not metadata.get("model"):
        raise InputError(f"{path}: holds no network; give the network.safetensors of a training run")
    description = validate(Description, metadata, str(path))
    towers = {"layers": not description.model, "policy": description.features, "critic": "critic.0.weights" in tensors}
    found = {name: _layers(path, tensors, PREFIXES[name]) if towers[name] else [] for name in towers}
    return Checkpoint(description, **found, weights=_model_weights(tensors))


def model_in(file: bytes, name: str) -> ModelCode | None:
    """The code that a network's file carries."""
    try:
        header = json.loads(file[8 : 8 + int.from_bytes(file[:8], "little")])
        metadata = json.loads(header["__metadata__"]["durbar"])
        metadata.pop("checksum", None)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{name}: is damaged, or was not written by Durbar; copy it again") from None
    return validate(Description, metadata, name).model


def load_checkpoint(path: Path, game: AnyGame) -> Checkpoint:
    """A network that fits the game. It may have been trained on other parameters, apart from the player count."""
    checkpoint = carried(read_checkpoint(path), game)
    description = checkpoint.description
    players = description.parameters.get("players")
    is_of_its_kind = description.model or bool(description.reading) != bool(game.ruleset)
    if (description.game, players) != (game.name, game.players) or not is_of_its_kind:
        raise InputError(f"{path}: is a network for {description.game} with {players} players; {_train_one(game)}")
    check_fit(checkpoint, game, path)
    if description.model:
        description.model.require_trust(path)
    return checkpoint


def carried(checkpoint: Checkpoint, game: AnyGame) -> Checkpoint:
    """For a copy of the network's game, or another variant of its script. For any other game it stays as it is."""
    description, ruleset = checkpoint.description, game.ruleset
    if ruleset and ruleset.copy_of == description.game:
        original = GAMES[ruleset.copy_of].ruleset_type({"players": description.parameters.get("players")})
        return _for_copy(checkpoint, original, ruleset).described(game=ruleset.name)
    is_alike = (description.game, description.parameters.get("players")) == (game.name, game.players)
    if description.model:
        return checkpoint
    if isinstance(game, ScriptGame) and is_alike and description.reading and description.input_names:
        return _for_variant(checkpoint, description.reading, game)
    return checkpoint


def _for_copy(checkpoint: Checkpoint, original: Ruleset[Any, Any], copy: Ruleset[Any, Any]) -> Checkpoint:
    if not checkpoint.description.features or checkpoint.description.seat_inputs is not None:
        return checkpoint
    both = features_of(original), features_of(copy)
    value = with_inputs(checkpoint.layers, *(names_of(one.table, one.part) for one in both))
    policy = with_inputs(checkpoint.policy, *(names_of(one.context, one.option) for one in both))
    return replace(checkpoint, layers=value, policy=policy)


def _for_variant(checkpoint: Checkpoint, reading: Reading, game: ScriptGame) -> Checkpoint:
    old, old_actions, new = checkpoint.description.input_names, checkpoint.description.action_names, game.input_names
    if (old, old_actions) == (new, game.action_names):
        return checkpoint
    moved = reading.moved(old, new, len(game.action_names))
    rows = reading.names(old, old_actions, game.players), moved.names(new, game.action_names, game.players)
    all_seats = ([f"{seat} {name}" for seat in range(game.players) for name in names] for names in rows)
    layers = with_actions(with_inputs(checkpoint.layers, *rows), old_actions, game.action_names)
    return replace(checkpoint, layers=layers, critic=with_inputs(checkpoint.critic, *all_seats)).described(
        reading=moved, input_names=new, action_names=game.action_names
    )


def check_fit(checkpoint: Checkpoint, game: AnyGame, path: Path | None) -> None:
    description, widths = checkpoint.description, list(map(hidden_widths, checkpoint.towers))
    if game.ruleset:
        _check_versions(description, game, path)
    if description.model:
        _check_tensor(description, game, path)
        return
    if description.features:
        wanted = feature_shapes(features_of(game.compiled(), description.seat_inputs), *widths)
    else:
        reading = description.reading and description.reading.model_copy(
            update={"size": size_now(game, description.reading)}
        )
        wanted = dense_shapes(game, reading, widths[0])
    for layers, shapes in zip(checkpoint.towers, wanted, strict=False):
        if (sizes := (len(layers[0][0]), len(layers[-1][1]))) != (shapes[0][0], shapes[-1][1]):
            raise InputError(
                f"{path}: has {sizes[0]} inputs and {sizes[1]} outputs, but this variant needs {shapes[0][0]} and "
                f"{shapes[-1][1]}; {_train_one(game)}"
            )
        for index, shape in enumerate(shapes):
            if layers[index][0].shape != shape:
                raise _misshapen(path, index)


def _check_tensor(description: Description, game: AnyGame, path: Path | None) -> None:
    """Nothing is known of a model's insides, so its weights cannot be carried over to other inputs or actions."""
    now, reading = describe(game), description.reading
    is_alike = (description.input_names, description.action_names) == (now.input_names, now.action_names)
    if not (reading and is_alike and size_now(game, reading) == reading.size):
        raise InputError(f"{path}: its model has other inputs or actions than this variant; {_train_one(game)}")


def _check_versions(description: Description, game: AnyGame, path: Path | None) -> None:
    playbook = playbook_for(game.ruleset)
    if description.rules_version != game.rules_version:
        raise InputError(
            f"{path}: is for version {description.rules_version} of the rules, and these are {game.rules_version}; "
            f"{_train_one(game)}"
        )
    if description.advice and (playbook is None or description.advice not in playbook.versions()):
        raise InputError(
            f"{path}: needs version {description.advice} of the heuristic, which is not here; upgrade Durbar"
        )
    here = description.features and features_of(game.compiled(), description.seat_inputs).version
    if description.features != here:
        raise InputError(f"{path}: reads version {description.features} of the features, and these are {here}")


def _train_one(game: AnyGame) -> str:
    return f"train one for {game.spec} with `durbar train`"


def _misshapen(path: Path | None, index: int) -> InputError:
    return InputError(f"{path}: layer {index} is missing or has the wrong shape; copy the file again")


def _model_weights(tensors: Mapping[str, np.ndarray]) -> list[Named]:
    found: list[Named] = []
    while names := [name for name in sorted(tensors) if name.startswith(prefix := f"{MODEL}{len(found)}.")]:
        found.append({name.removeprefix(prefix): tensors[name] for name in names})
    return found


def _layers(path: Path, tensors: Mapping[str, np.ndarray], prefix: str) -> Layers:
    layers: Layers = []
    while len(layers) < 2 or f"{prefix}{len(layers)}.weights" in tensors:
        index = len(layers)
        weights, biases = (tensors.get(f"{prefix}{index}.{name}", np.empty(0)) for name in ("weights", "biases"))
        fits = weights.ndim == 2 and weights.size and biases.shape == weights.shape[1:]
        if not fits or (layers and len(layers[-1][1]) > MAX_WIDTH) or index > MAX_LAYERS:
            raise _misshapen(path, index)
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise InputError(f"{path}: layer {index} has weights that are not finite; train with a lower learning_rate")
        layers.append((weights.astype(np.float32), biases.astype(np.float32)))
    return layers
