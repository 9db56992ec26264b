"""What a training run is told."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from durbar.agents.networks.checkpoint import MAX_SIMULATIONS, Description, SearchSettings
from durbar.agents.networks.tower import MAX_LAYERS, MAX_WIDTH
from durbar.engine.inputs import InputError, Schema, find, one_of
from durbar.engine.ruleset import MAX_HEAD_START

Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[list[Annotated[int, Field(ge=1, le=MAX_WIDTH)]], Field(min_length=1, max_length=MAX_LAYERS)]
PAST, DERIVED = "past", "derived"
FEATURES = {"true": True, "false": False, DERIVED: DERIVED}


class NetworkConfig(Schema):
    hidden: Widths = Field(default=[128, 64, 64])
    features: Annotated[bool | str, PlainValidator(lambda given: FEATURES[find("choice", str(given), FEATURES)])] = (
        False
    )
    policy: Widths = Field(default=[64, 64])
    advice: bool = False
    start_from: str = ""
    model: str = ""

    @model_validator(mode="after")
    def _refuse_advice(self) -> Self:
        if self.advice:
            raise InputError("advice: such networks still play, but are no longer trained; use features = true")
        if self.model and self.features:
            raise InputError("a model reads the observation, and not features; leave one of them out")
        return self


def features_in(network: Description) -> bool | str:
    """As `network.features` says it."""
    return bool(network.features) if network.seat_inputs is None else DERIVED


class SelfPlayConfig(Schema):
    tasks: int = Field(default=2, ge=1, le=10_000)
    positions: int = Field(default=16_384, ge=1, le=1_000_000)
    simulations: int = Field(default=8, ge=1, le=MAX_SIMULATIONS)
    keep: float = Field(default=0.2, ge=0.001, le=1)
    sharpness: float = Field(default=30.0, ge=0, le=10_000)
    sharpening: float = Field(default=1.0, ge=0.01, le=1000)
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
    opponents: list[str] = Field(default=[PAST], min_length=1)
    every: int = Field(default=50, ge=1)
    games: int = Field(default=400, ge=1, le=1_000_000)
    simulations: int = Field(default=8, ge=0, le=MAX_SIMULATIONS)


class TrainingConfig(Schema):
    """The keys are described in docs/training.md. `defaults` gives those that depend on the game."""

    game: str
    seed: int = Field(default=0, ge=0, lt=2**63)
    objective: Annotated[str, one_of("objective", ("wins", "returns"))] = "wins"
    rounds: int = Field(default=0, ge=1, le=10_000_000)
    minutes: float = Field(default=0, gt=0, le=1_000_000)
    warm_start: int = Field(default=0, ge=0)
    gpus: float | None = Field(default=None, ge=0, le=1)
    network: NetworkConfig = NetworkConfig()
    self_play: SelfPlayConfig = SelfPlayConfig()
    search: SearchSettings = SearchSettings()
    learner: LearnerConfig = LearnerConfig()
    evaluation: EvaluationConfig = EvaluationConfig()

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.rounds and self.minutes:
            raise InputError("rounds and minutes both say how long to train; give only one")
        if self.rounds and self.warm_start > self.rounds:
            raise InputError(f"warm_start counts among the {self.rounds} rounds, so it cannot be {self.warm_start}")
        return self

    @property
    def steps_per_round(self) -> int:
        return max(1, round(self.self_play.tasks * self.self_play.positions * self.learner.reuse / self.learner.batch))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """`changes` are trusted, and may have parts of sections."""
        sections = {
            key: getattr(self, key).model_copy(update=part)
            for key, part in changes.items()
            if isinstance(part, Mapping)
        }
        return self.model_copy(update={**changes, **sections})
