"""What a training run is told."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import pyspiel
from pydantic import Field, model_validator

from durbar.agents.agent import Agent, compiled
from durbar.agents.networks.checkpoint import MAX_SIMULATIONS, SearchSettings, features_of, read_checkpoint
from durbar.agents.networks.shipped import shipped_network
from durbar.agents.networks.tower import MAX_LAYERS, MAX_WIDTH
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError, Schema, fold, format_spec, naming, parse_spec, read_toml, validate
from durbar.engine.ruleset import MAX_HEAD_START, Ruleset
from durbar.experiments.storage.files import locate

FILE_KEYS = "components", "path"
Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[list[Annotated[int, Field(ge=1, le=MAX_WIDTH)]], Field(min_length=1, max_length=MAX_LAYERS)]
PAST, SHIPPED = "past", r"net\s*(\(\s*version\s*=\s*\d+\s*\))?"


class NetworkConfig(Schema):
    hidden: Widths = Field(default=[128, 64, 64])
    features: bool = False
    policy: Widths = Field(default=[64, 64])
    advice: bool = False
    start_from: str = ""

    @model_validator(mode="after")
    def _check_advice(self) -> Self:
        if self.features and self.advice:
            raise InputError("a game's features hold whatever advice it has; set only one of features and advice")
        return self


class SelfPlayConfig(Schema):
    tasks: int = Field(default=2, ge=1, le=10_000)
    positions: int = Field(default=16_384, ge=1, le=1_000_000)
    simulations: int = Field(default=8, ge=1, le=MAX_SIMULATIONS)
    keep: float = Field(default=0.2, ge=0.001, le=1)
    sharpness: float = Field(default=30.0, ge=0, le=10_000)
    trace: Share = 0.7
    memory: Share = 0.8
    blunders: Share = 0.01
    opponents: list[str] = Field(default=[], max_length=100)
    opponent_share: Share = 0.25
    head_starts: int = Field(default=0, ge=0, le=MAX_HEAD_START)
    turns: float = Field(default=0.3, ge=0.001, le=1)
    candidates: int = Field(default=4, ge=2, le=256)
    horizon: int = Field(default=1, ge=1, le=1000)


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


class Plan(NamedTuple):
    """A config with its names resolved."""

    config: TrainingConfig
    game: pyspiel.Game
    opponents: list[Agent]  # of the evaluation
    league: list[Agent]  # the fixed ones
    start_from: Path | None


def read_config(source: str | PathLike[str] | Mapping[str, Any], game: pyspiel.Game | None = None) -> Plan:
    """Files are looked for beside the config. A `game` that is loaded already stands for the config's."""
    if isinstance(source, Mapping):
        place, folder, table = "config", Path(), source
    else:
        place, folder, table = str(source), Path(source).parent, read_toml(Path(source))
    config = validate(TrainingConfig, table, place)

    def located(spec: str) -> str:
        name, parameters = parse_spec(spec)
        files = {key: str(locate(str(v), [folder])) for key, v in parameters.items() if v and fold(key) in FILE_KEYS}
        return format_spec(name, parameters | files)

    def agents(specs: list[str]) -> list[Agent]:
        loaded = [load_agent(located(spec), game, [folder]) for spec in specs]
        return [agent for agent in loaded if compiled(agent)]

    with naming(f"{place}: game"):
        ruleset = any_game(game := game or load_game(located(config.game))).compiled()
    with naming(f"{place}: network, start_from"):
        given, earlier = config.network.start_from, None
        if given:
            earlier = _shipped(given, game) if re.fullmatch(SHIPPED, fold(given)) else locate(given, [folder])
            config = _on_recipe_of(earlier, config)
    with naming(f"{place}: {'warm_start' if config.warm_start else 'network'}"):
        if config.warm_start or config.network.advice:
            load_agent("heuristic", game)
        if config.network.features:
            features_of(ruleset)
    if config.self_play.head_starts and type(ruleset).add_points is Ruleset.add_points:
        raise InputError(
            f"{place}: self_play, head_starts: {ruleset.name} has no add_points to give them; leave it out"
        )
    with naming(f"{place}: self_play, opponents"):
        league = agents([spec for spec in config.self_play.opponents if fold(spec) != PAST])
    with naming(f"{place}: evaluation, opponents"):
        return Plan(config, game, agents(config.evaluation.opponents), league, earlier)


def _shipped(spec: str, game: pyspiel.Game) -> Path:
    return shipped_network(game.ruleset, parse_spec(fold(spec))[1].get("version"))[1]


def _on_recipe_of(path: Path, config: TrainingConfig) -> TrainingConfig:
    """Keys that are left out follow the earlier network: its shape and, if it reads features, how it was trained."""
    earlier, given = read_checkpoint(path).description, config.model_dump(exclude_unset=True)
    recipe = earlier.training.get("config", {}) | {"search": earlier.search.model_dump()}
    for section in ("network", "self_play", "learner", "search") if earlier.features else ("network",):
        kept = {key: value for key, value in recipe.get(section, {}).items() if not key.startswith("opponent")}
        given[section] = kept | given.get(section, {})
    return validate(TrainingConfig, given, str(path))
