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
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, Schema, Spec, fold, naming, parse_spec, read_toml, validate
from durbar.engine.ruleset import MAX_HEAD_START, Ruleset
from durbar.experiments.storage.files import locate

Source = str | PathLike[str] | Mapping[str, Any]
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
    def _refuse_advice(self) -> Self:
        if self.advice:
            raise InputError("advice: such networks still play, but are no longer trained; use features = true")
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
    game: AnyGame
    opponents: dict[str, Agent]  # of the evaluation, by the names that the config gives them
    league: list[Agent]  # the fixed ones
    start_from: Path | None


def read_source(source: Source) -> tuple[Mapping[str, Any], str, Path]:
    """A config's table, its name in messages, and the folder in which to look for its files."""
    if isinstance(source, Mapping):
        return source, "config", Path()
    return read_toml(Path(source)), str(source), Path(source).parent


def read_config(source: Source, game: pyspiel.Game | None = None) -> Plan:
    return make_plan(*read_source(source), game)


def make_plan(table: Mapping[str, Any], place: str, folder: Path, game: pyspiel.Game | None = None) -> Plan:
    """A `game` that is loaded already stands for the config's."""
    config = validate(TrainingConfig, table, place)
    with naming(f"{place}: game"):
        about = any_game(game) if game else playable(_located(config.game, folder), folders=[folder])
        about.compiled()
    with naming(f"{place}: network, start_from"):
        earlier = _earlier(config.network.start_from, about, folder)
        config = _on_recipe_of(earlier, config) if earlier else config
    with naming(place):
        _check_against(about, config)

    def load(spec: str) -> Agent:
        return load_agent(_located(spec, folder), about.game, [folder])

    with naming(f"{place}: self_play, opponents"):
        league = [load(spec) for spec in config.self_play.opponents if fold(spec) != PAST]
        for agent in league:
            compiled(agent)
    with naming(f"{place}: evaluation, opponents"):
        opponents = {spec: load(spec) for spec in config.evaluation.opponents if fold(spec) != PAST}
    return Plan(config, about, opponents, league, earlier)


def _located(text: str, folder: Path) -> str:
    spec = parse_spec(text)
    files = {key: value for key, value in spec.parameters.items() if value and fold(key) in FILE_KEYS}
    return str(Spec(spec.name, spec.parameters | {key: str(locate(str(files[key]), [folder])) for key in files}))


def _earlier(given: str, game: AnyGame, folder: Path) -> Path | None:
    if re.fullmatch(SHIPPED, fold(given)):
        return shipped_network(game.compiled(), **parse_spec(fold(given)).parameters)[1]
    return locate(given, [folder]) if given else None


def _check_against(game: AnyGame, config: TrainingConfig) -> None:
    if config.warm_start:
        with naming("warm_start"):
            load_agent("heuristic", game.game)
    if config.network.features:
        with naming("network"):
            features_of(game.compiled())
    if config.self_play.head_starts and (not game.ruleset or type(game.ruleset).add_points is Ruleset.add_points):
        raise InputError(f"self_play, head_starts: {game.name} has no add_points to give them; leave it out")


def _on_recipe_of(path: Path, config: TrainingConfig) -> TrainingConfig:
    """Keys that are left out follow the earlier network: its shape and, if it reads features, how it was trained."""
    earlier, given = read_checkpoint(path).description, config.model_dump(exclude_unset=True)
    recipe = earlier.training.get("config", {}) | {"search": earlier.search.model_dump()}
    for section in ("network", "self_play", "learner", "search") if earlier.features else ("network",):
        kept = {key: value for key, value in recipe.get(section, {}).items() if not key.startswith("opponent")}
        given[section] = kept | given.get(section, {})
    return validate(TrainingConfig, given, str(path))
