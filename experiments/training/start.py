"""The network that a run starts from."""

from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from durbar.agents.agent import compiled
from durbar.agents.net.checkpoint import Checkpoint, Layers, describe, head_size, input_size, read_checkpoint
from durbar.agents.playbook import playbook_for
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset
from durbar.experiments.training.config import TrainingConfig

PROBE_GAMES = 100


def blank_network(game: pyspiel.Game, config: TrainingConfig) -> Checkpoint:
    """A network that knows nothing but its advice, described as the run's networks will be."""
    ruleset = game.ruleset
    advice = load_agent("heuristic", game).parameters["version"] if config.network.advice else 0
    description = describe(ruleset, advice=advice, lead_scale=_typical_lead(game, config), search=config.search)
    shapes = (input_size(ruleset), 1), (1, head_size(ruleset))
    return Checkpoint(description, [(np.zeros(shape), np.zeros(shape[1])) for shape in shapes])


def _typical_lead(game: pyspiel.Game, config: TrainingConfig) -> float:
    is_skilled = config.warm_start or config.network.advice or config.network.start_from
    agent = load_agent("heuristic" if is_skilled and playbook_for(game.ruleset) else "random", game)
    seatings = np.zeros((PROBE_GAMES, game.num_players()), int)
    seeds = np.arange(seatings.size).reshape(seatings.shape)
    scores = play_games(game.ruleset, [compiled(agent)], seatings, -1 - seeds[:, 0], seeds).scores
    return float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1.0


def inherited_layers(path: Path, ruleset: Ruleset[Any, Any], config: TrainingConfig) -> Layers:
    """The layers of an earlier network of this game. For another player count, seats are cut off or added as zeros."""
    earlier = read_checkpoint(path)
    (first, *hidden, head), description = earlier.layers, earlier.description
    if (description.game, description.rules_version) != (ruleset.name, ruleset.version):
        raise InputError(f"{path}: is for {description.game}, rules version {description.rules_version}; give another")
    if (widths := [len(biases) for _, biases in (first, *hidden)]) != config.network.hidden:
        raise InputError(f"{path}: has hidden layers of {widths}; set network.hidden to that")
    if bool(description.advice) != config.network.advice:
        raise InputError(f"{path}: needs network.advice = {str(bool(description.advice)).lower()}; set that")
    had, seats = description.parameters["players"], ruleset.players
    inputs = _resized(first[0].T, [len(first[0]) - had], [ruleset.observation_size, seats]).T
    parts = [had, 2 * had, 2 * had + 1], [seats, seats, 1, ruleset.action_count]
    return [(inputs, first[1]), *hidden, (_resized(head[0], *parts), _resized(head[1], *parts))]


def _resized(values: np.ndarray, cuts: list[int], sizes: list[int]) -> np.ndarray:
    """`values`, cut along the last axis, with each part trimmed or padded to its size."""
    parts = []
    for part, size in zip(np.split(values, cuts, axis=-1), sizes, strict=True):
        parts += [part[..., :size], np.zeros((*part.shape[:-1], max(size - part.shape[-1], 0)))]
    return np.concatenate(parts, axis=-1)
