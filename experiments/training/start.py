"""The network that a run starts from."""

from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from durbar.agents.agent import compiled
from durbar.agents.networks.checkpoint import (
    Checkpoint,
    check_shapes,
    describe,
    features_of,
    hidden_widths,
    read_checkpoint,
    shapes_of,
)
from durbar.agents.playbook import playbook_for
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset
from durbar.experiments.training.config import TrainingConfig

PROBE_GAMES = 100


def blank_network(game: pyspiel.Game, config: TrainingConfig, earlier: Checkpoint | None) -> Checkpoint:
    """A network that knows nothing but its advice or hints, described as the run's networks will be."""
    ruleset, features = game.ruleset, config.network.features
    description = describe(
        ruleset,
        features=features_of(ruleset).version if features else 0,
        advice=load_agent("heuristic", game).parameters["version"] if config.network.advice else 0,
        lead_scale=earlier.description.lead_scale if earlier and features else _typical_lead(game, config),
        is_best_response=bool(config.self_play.opponents) and config.self_play.opponent_share == 1,
        search=config.search,
    )
    shapes = shapes_of(ruleset, [1], [1] * features)
    return Checkpoint(description, *([(np.zeros(shape), np.zeros(shape[1])) for shape in tower] for tower in shapes))


def _typical_lead(game: pyspiel.Game, config: TrainingConfig) -> float:
    is_skilled = config.warm_start or config.network.advice or config.network.start_from
    agent = load_agent("heuristic" if is_skilled and playbook_for(game.ruleset) else "random", game)
    seatings = np.zeros((PROBE_GAMES, game.num_players()), int)
    seeds = np.arange(seatings.size).reshape(seatings.shape)
    scores = play_games(game.ruleset, [compiled(agent)], seatings, -1 - seeds[:, 0], seeds).scores
    return float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1.0


def inherited(path: Path, ruleset: Ruleset[Any, Any], config: TrainingConfig) -> Checkpoint:
    """An earlier network of this game, for any player count."""
    earlier, network = read_checkpoint(path), config.network
    description = earlier.description
    if (description.game, description.rules_version) != (ruleset.name, ruleset.version):
        raise InputError(f"{path}: is for {description.game}, rules version {description.rules_version}; give another")
    for key in ("features", "advice"):
        if getattr(network, key) != (has := bool(getattr(description, key))):
            raise InputError(f"{path}: needs network.{key} = {str(has).lower()}; set that")
    for key, widths in zip(("hidden", "policy"), map(hidden_widths, earlier.towers), strict=False):
        wanted = getattr(network, key)
        if len(wanted) != len(widths) or any(np.less(wanted, widths)):
            raise InputError(f"{path}: needs network.{key} = {widths}, or as many layers that are wider; set that")
    if not description.features:
        earlier = _reseated(earlier, ruleset)
    check_shapes(earlier, ruleset, path)
    return earlier


def _reseated(earlier: Checkpoint, ruleset: Ruleset[Any, Any]) -> Checkpoint:
    """A dense network has weights for each seat, which are cut off or added as zeros."""
    (first, *hidden, head), had, seats = earlier.layers, earlier.description.parameters["players"], ruleset.players
    inputs = _resized(first[0].T, [len(first[0]) - had], [ruleset.observation_size, seats]).T
    parts = [had, 2 * had, 2 * had + 1], [seats, seats, 1, ruleset.action_count]
    layers = [(inputs, first[1]), *hidden, (_resized(head[0], *parts), _resized(head[1], *parts))]
    return Checkpoint(earlier.description, layers)


def _resized(values: np.ndarray, cuts: list[int], sizes: list[int]) -> np.ndarray:
    """`values`, cut along the last axis, with each part trimmed or padded to its size."""
    parts = []
    for part, size in zip(np.split(values, cuts, axis=-1), sizes, strict=True):
        parts += [part[..., :size], np.zeros((*part.shape[:-1], max(size - part.shape[-1], 0)))]
    return np.concatenate(parts, axis=-1)
