"""What a training run is told."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import pyspiel
from pydantic import Field, model_validator

from durbar.agents.agent import Agent, compiled
from durbar.agents.net.agent import MAX_SIMULATIONS
from durbar.agents.net.checkpoint import SearchSettings
from durbar.agents.net.network import MAX_LAYERS, MAX_WIDTH
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError, Schema, fold, format_spec, parse_spec, read_toml, validate
from durbar.experiments.storage.files import locate

FILE_KEYS = "components", "path"
Share = Annotated[float, Field(ge=0, le=1)]


class NetworkConfig(Schema):
    hidden: list[Annotated[int, Field(ge=1, le=MAX_WIDTH)]] = Field(
        default=[128, 64, 64], min_length=1, max_length=MAX_LAYERS
    )
    advice: bool = False
    start_from: str = ""


class SelfPlayConfig(Schema):
    tasks: int = Field(default=2, ge=1, le=10_000)
    positions: int = Field(default=16_384, ge=1, le=1_000_000)
    simulations: int = Field(default=8, ge=1, le=MAX_SIMULATIONS)
    keep: float = Field(default=0.2, ge=0.001, le=1)
    sharpness: float = Field(default=30.0, ge=0, le=10_000)
    trace: Share = 0.7
    memory: Share = 0.8
    blunders: Share = 0.01


class LearnerConfig(Schema):
    buffer: int = Field(default=500_000, ge=1, le=100_000_000)
    batch: int = Field(default=2048, ge=1, le=65_536)
    reuse: float = Field(default=1.0, gt=0, le=1000)
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    weight_decay: float = Field(default=0.1, ge=0, le=1)
    policy_weight: float = Field(default=0.15, ge=0, le=1000)
    lead_weight: float = Field(default=1.5, ge=0, le=1000)
    averaging: float = Field(default=0.95, ge=0, lt=1)


class EvaluationConfig(Schema):
    opponents: list[str] = Field(default=["heuristic"], min_length=1)
    every: int = Field(default=50, ge=1)
    games: int = Field(default=400, ge=1, le=1_000_000)
    simulations: int = Field(default=8, ge=0, le=MAX_SIMULATIONS)


class TrainingConfig(Schema):
    """The keys are described in docs/learning.md."""

    game: str
    seed: int = Field(default=0, ge=0, lt=2**63)
    rounds: int = Field(ge=1, le=10_000_000)
    warm_start: int = Field(default=0, ge=0)
    network: NetworkConfig = NetworkConfig()
    self_play: SelfPlayConfig = SelfPlayConfig()
    search: SearchSettings = SearchSettings()
    learner: LearnerConfig = LearnerConfig()
    evaluation: EvaluationConfig = EvaluationConfig()

    @model_validator(mode="after")
    def _check_warm_start(self) -> Self:
        if self.warm_start > self.rounds:
            raise InputError(f"warm_start counts among the {self.rounds} rounds, so it cannot be {self.warm_start}")
        return self

    @property
    def steps_per_round(self) -> int:
        return max(1, round(self.self_play.tasks * self.self_play.positions * self.learner.reuse / self.learner.batch))


def read_config(
    source: str | PathLike[str] | Mapping[str, Any],
) -> tuple[TrainingConfig, pyspiel.Game, list[Agent], Path | None]:
    """The config, its game, its opponents, and the network to start from. Files are looked for beside the config."""
    if isinstance(source, Mapping):
        place, folder, table = "config", Path(), source
    else:
        place, folder, table = str(source), Path(source).parent, read_toml(Path(source))
    config = validate(TrainingConfig, table, place)

    def located(spec: str) -> str:
        name, parameters = parse_spec(spec)
        files = {key: str(locate(str(v), [folder])) for key, v in parameters.items() if v and fold(key) in FILE_KEYS}
        return format_spec(name, parameters | files)

    key = "game"
    try:
        game = load_game(located(config.game))
        any_game(game).compiled()
        key = "warm_start" if config.warm_start else "network, advice"
        if config.warm_start or config.network.advice:
            load_agent("heuristic", game)
        key = "evaluation, opponents"
        opponents = [load_agent(located(spec), game, [folder]) for spec in config.evaluation.opponents]
        for opponent in opponents:
            compiled(opponent)
        key = "network, start_from"
        earlier = locate(config.network.start_from, [folder]) if config.network.start_from else None
    except InputError as error:
        raise InputError(f"{place}: {key}: {error}") from None
    return config, game, opponents, earlier
