"""A tournament's config, as its user wrote it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from durbar.engine.inputs import InputError, Schema, fold, naming, one_of, parse_spec, read_toml, validate
from durbar.experiments.storage.references import modules, outside_paths

MAX_GAMES = 10**10
MAX_AGENTS = 100
MAX_VARIANTS = 1000
SCHEDULES = "round_robin", "gauntlet", "fixed"

Name = Annotated[str, Field(min_length=1, max_length=200)]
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
            if self.agent == self.against:
                raise InputError(f"tests {self.agent!r} against itself; name two different agents")
            if not -100 < self.bounds[0] < self.bounds[1] < 100:
                raise InputError("bounds are two leads in points between -100 and 100, the smaller first, as in [0, 5]")
        return self


class Config(Schema):
    format_version: Literal[1] = 1
    game: str
    agents: list[AgentEntry] = Field(min_length=1, max_length=MAX_AGENTS)
    games: int = Field(ge=1, le=MAX_GAMES)
    seed: int = Field(0, ge=0, lt=2**63)
    schedule: Annotated[str, one_of("schedule", SCHEDULES)] = "round_robin"
    objective: Annotated[str, one_of("objective", ("wins", "returns"))] | None = None
    sweep: dict[str, list[Any]] = Field(default_factory=dict)
    variants: dict[Name, dict[str, Any]] = Field(default_factory=dict, description="Settings by name, baseline first")
    stop: Stop | None = None
    tables: list[str] = Field(default_factory=list)
    record_actions: int = Field(1000, ge=0, description="How many games' actions to store; true for all")
    on_fault: Annotated[str, one_of("choice", ("stop", "forfeit"))] = "stop"
    move_seconds: float = Field(60, ge=0, le=10**6, description="A user's bot's time for one call; 0 for no limit")
    gpus: float = Field(0, ge=0, le=64, description="The share of a GPU that Ray gives each worker")
    wait_seconds: float = Field(300, ge=0, description="How long to wait on a cluster that has no workers")

    @classmethod
    def _prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        if isinstance(record := table.get("record_actions"), bool):
            table["record_actions"] = MAX_GAMES * MAX_VARIANTS * record
        if table.get("stop") is not None:
            table.setdefault("games", MAX_GAMES)
        return table

    @field_validator("gpus")
    @classmethod
    def _gpus(cls, share: float) -> float:
        if 0 < share < 1e-4 or (share > 1 and share % 1):
            raise InputError(f"Ray gives a share from 0.0001 to 1, or whole GPUs, and not {share:g}")
        return share

    @field_validator("agents", mode="before")
    @classmethod
    def _entries(cls, agents: Any) -> Any:
        if not isinstance(agents, list | tuple):
            raise InputError(f'should be a list, such as ["heuristic", "mcts"], not {agents!r:.60}')
        return [{"spec": agent} if isinstance(agent, str) else agent for agent in agents]

    @field_validator("sweep", mode="before")
    @classmethod
    def _sweep(cls, sweep: Any) -> Any:
        if not isinstance(sweep, Mapping):
            return sweep
        for key, values in (flat := flattened(sweep)).items():
            if not isinstance(values, list) or not values or "." not in key:
                raise InputError(f'{key}: write "game.PARAMETER" or "AGENT.PARAMETER" = [baseline, other, ...]')
            for value in values:
                _check_setting(key, value)
        return flat

    @field_validator("variants", mode="before")
    @classmethod
    def _variants(cls, variants: Any) -> Any:
        if not isinstance(variants, Mapping) or not all(isinstance(table, Mapping) for table in variants.values()):
            raise InputError('write a table for each, such as [variants.short] with "game.PARAMETER" = VALUE')
        flat = {name: flattened(table) for name, table in variants.items()}
        for name, settings in flat.items():
            for key, value in settings.items():
                with naming(name):
                    _check_setting(key, value)
        return flat


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads an unquoted `game.players` as a nested table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        more = flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
        if twice := flat.keys() & more.keys():
            raise InputError(f"{twice.pop()} is given twice; keep one")
        flat |= more
    return {key: _plain(value) for key, value in flat.items()}


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, tuples and ranges as TOML would give them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


def _check_setting(key: str, value: Any) -> None:
    if "." not in key:
        raise InputError(f'{key}: write "game.PARAMETER" or "AGENT.PARAMETER"')
    if not isinstance(value, bool | int | float | str) and not (isinstance(value, list) and component_path(key)):
        raise InputError(f"{key}: each value must be a number, a string, true or false")


def component_path(key: str) -> str:
    """The path within the component file that a setting's key names, if it names one."""
    steps = key.split(".", 2)
    return steps[2] if list(map(fold, steps[:-1])) == ["game", "components"] else ""


def read_vary(flags: Sequence[str]) -> dict[str, list[Any]]:
    """The sweep that `--vary` flags stand for. A parameter with no owner is the game's."""
    sweep: dict[str, list[Any]] = {}
    for flag in flags:
        name, _, values = flag.partition("=")
        if not all(value.strip() for value in (name, *values.split(","))):
            raise InputError(f"--vary {flag}: write PARAMETER=FIRST,SECOND,... with the baseline first")
        name = name.strip()
        if (key := f"game.{name}" if "." not in name or component_path(f"game.{name}") else name) in sweep:
            raise InputError(f"--vary: {name} is given twice; list all its values in one")
        sweep[key] = [parse_spec(f"vary(value={value})")[1]["value"] for value in values.split(",")]
    return sweep


def load_config(source: Source, overrides: Mapping[str, Any] | None = None) -> tuple[Config, Path | None]:
    """The config, with `overrides` in place of its own keys, and the file that it came from."""
    table, path = (source, None) if isinstance(source, Mapping) else (read_toml(Path(source)), Path(source))
    table = {key: value for key, value in table.items() if fold(str(key)) not in (overrides or {})}
    return validate(Config, table | dict(overrides or {}), str(path or "")), path


def is_plain(stored: Mapping[str, Any]) -> bool:
    """Whether a run's stored config names no code and no file, and so may be played whoever wrote it."""
    specs = [stored["game"], *(agent["spec"] for agent in stored["agents"])]
    settings = [
        *stored["sweep"].items(),
        *(item for own in stored.get("variants", {}).values() for item in own.items()),
    ]
    values = [value for _, given in settings for value in (given if isinstance(given, list) else [given])]
    has_text = any(isinstance(value, str) for value in values)
    return not has_text and not any(modules(spec) or any(outside_paths(spec, ())) for spec in specs)
