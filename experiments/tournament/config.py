"""A tournament's config, as its user wrote it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from durbar.engine.inputs import InputError, Schema, find, fold, one_of, read_toml, validate

MAX_GAMES = 10**10
MAX_AGENTS = 100
MAX_VARIANTS = 1000
SCHEDULES = "round_robin", "gauntlet", "fixed"

Source = str | PathLike[str] | Mapping[str, Any]


class AgentEntry(Schema):
    spec: str = Field(min_length=1)
    name: str | None = Field(None, min_length=1, max_length=200)


class Stop(Schema):
    """Either a `precision`, or a sequential test of `agent` `against` another."""

    precision: float | None = Field(None, le=50, description="Every 95% interval within this many points")
    of: Literal["seats", "agents"] = Field("seats", description="Whose win rates `precision` is about")
    agent: str | None = Field(None, description="The agent under test")
    against: str | None = Field(None, description="The agent that it is compared with")
    bounds: tuple[float, float] = Field((0.0, 5.0), description="Leads in win rate, in points: too small, and enough")
    alpha: float = Field(0.05, gt=0, lt=0.5, description="The risk of passing an agent at the lower bound")
    beta: float = Field(0.05, gt=0, lt=0.5, description="The risk of failing an agent at the upper bound")

    @field_validator("precision", mode="before")
    @classmethod
    def _points(cls, given: object) -> object:
        if isinstance(given, bool) or (isinstance(given, int | float) and given < 0.01):
            raise InputError("should be a number of percentage points from 0.01 up: 0.5 means 25% plus or minus 0.5%")
        return given

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        def changed(*names: str) -> bool:
            return any(getattr(self, name) != Stop.model_fields[name].default for name in names)

        if changed("precision", "of") and changed("agent", "against", "bounds", "alpha", "beta"):
            raise InputError("mixes two rules; keep precision and of, or agent, against, bounds, alpha and beta")
        if self.precision is None:
            if self.agent is None or self.against is None:
                raise InputError('needs a rule; give precision = 0.5, or agent = "NAME" and against = "NAME"')
            if fold(self.agent) == fold(self.against):
                raise InputError(f"tests {self.agent!r} against itself; name two different agents")
            if not -100 < self.bounds[0] < self.bounds[1] < 100:
                raise InputError("bounds are two leads in points between -100 and 100, the smaller first, as in [0, 5]")
        return self

    def check(self, agents: Sequence[str]) -> None:
        """Refuse a test of agents that are not among the run's."""
        for name in filter(None, (self.agent, self.against)):
            find("agent", name, agents)


class Config(Schema):
    format_version: Literal[1] = 1
    game: str
    agents: list[AgentEntry] = Field(min_length=1, max_length=MAX_AGENTS)
    games: int = Field(ge=1, le=MAX_GAMES)
    seed: int = Field(0, ge=0, lt=2**63)
    schedule: Annotated[str, one_of("schedule", SCHEDULES)] = "round_robin"
    sweep: dict[str, list[bool | int | float | str]] = Field(default_factory=dict)
    stop: Stop | None = None
    tables: list[str] = Field(default_factory=list)
    record_actions: int = Field(1000, ge=0, description="How many games' actions to store; true for all")
    on_fault: Annotated[str, one_of("choice", ("stop", "forfeit"))] = "stop"
    move_seconds: float = Field(60, ge=0, le=10**6, description="A user's bot's time for one call; 0 for no limit")
    wait_seconds: float = Field(300, ge=0, description="How long to wait on a cluster that has no workers")

    @classmethod
    def _prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        if isinstance(record := table.get("record_actions"), bool):
            table["record_actions"] = MAX_GAMES * MAX_VARIANTS * record
        if table.get("stop") is not None:
            table.setdefault("games", MAX_GAMES)
        return table

    @field_validator("agents", mode="before")
    @classmethod
    def _entries(cls, agents: Any) -> Any:
        if not isinstance(agents, list | tuple):
            raise InputError(f'should be a list, such as ["heuristic", "mcts"], not {agents!r:.60}')
        return [{"spec": agent} if isinstance(agent, str) else agent for agent in agents]

    @field_validator("sweep", mode="before")
    @classmethod
    def _flatten(cls, sweep: Any) -> Any:
        """TOML reads an unquoted `game.players` as a nested table."""
        if not isinstance(sweep, Mapping):
            return sweep
        flat: dict[str, Any] = {}
        for key, values in sweep.items():
            flat |= {f"{key}.{k}": v for k, v in values.items()} if isinstance(values, Mapping) else {key: values}
        for key, values in flat.items():
            if not isinstance(values, list | tuple) or not values or "." not in key:
                raise InputError(f'{key}: write "game.PARAMETER" or "AGENT.PARAMETER" = [baseline, other, ...]')
            if not all(isinstance(value, bool | int | float | str) for value in values):
                raise InputError(f"{key}: each value must be a number, a string, true or false")
        return flat


def load_config(source: Source, overrides: Mapping[str, Any] | None = None) -> tuple[Config, Path | None]:
    """The config, with `overrides` in place of its own keys, and the file that it came from."""
    table, path = (source, None) if isinstance(source, Mapping) else (read_toml(Path(source)), Path(source))
    table = {key: value for key, value in table.items() if fold(str(key)) not in (overrides or {})}
    return validate(Config, table | dict(overrides or {}), str(path or "")), path
