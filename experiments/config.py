"""A tournament's config, as its user wrote it."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from durbar.engine.inputs import InputError, Schema, find, fold, read_toml, validate
from durbar.experiments.analysis.stopping import Stop

MAX_GAMES = 10**10
MAX_AGENTS = 100
MAX_VARIANTS = 1000
SCHEDULES = "round_robin", "gauntlet", "fixed"

Source = str | PathLike[str] | Mapping[str, Any]


class Entry(Schema):
    spec: str = Field(min_length=1)
    name: str | None = Field(None, min_length=1, max_length=200)


class Config(Schema):
    format_version: Literal[1] = 1
    game: str
    agents: list[Entry] = Field(min_length=1, max_length=MAX_AGENTS)
    games: int = Field(ge=1, le=MAX_GAMES)
    seed: int = Field(0, ge=0, lt=2**63)
    schedule: str = "round_robin"
    sweep: dict[str, list[bool | int | float | str]] = Field(default_factory=dict)
    stop: Stop | None = None
    tables: list[str] = Field(default_factory=list)
    record_actions: int = Field(1000, ge=0, description="How many games' actions to store; true for all")
    on_fault: str = "stop"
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

    @field_validator("schedule")
    @classmethod
    def _schedule(cls, name: str) -> str:
        return find("schedule", name, SCHEDULES)

    @field_validator("on_fault")
    @classmethod
    def _on_fault(cls, name: str) -> str:
        return find("choice", name, ("stop", "forfeit"))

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
