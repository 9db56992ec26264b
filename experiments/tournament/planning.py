"""From a config to an experiment. Every mistake is found here, before a game is played or a file is written."""

import inspect
import marshal
import math
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pyspiel
import tomli_w

from durbar.agents.custom import CustomAgent
from durbar.agents.registry import agent_name, load_agent
from durbar.engine import load_game
from durbar.engine.components import ComponentSource
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError, find, fold, format_spec, naming, parse_spec, read_toml
from durbar.engine.variants import with_values
from durbar.experiments.storage.files import digest, locate
from durbar.experiments.storage.manifest import BOTS, FILES, Entrant, Variant
from durbar.experiments.tournament import stopping
from durbar.experiments.tournament.config import MAX_VARIANTS, AgentEntry, Config, Source, component_path, load_config
from durbar.experiments.tournament.experiment import Experiment

MAX_SHIPPED_BYTES = 500 * 2**20


def plan(source: Source, overrides: Mapping[str, Any] | None = None) -> Experiment:
    config, path = load_config(source, overrides)
    with naming(str(path or "")):
        return _Planner(config, [path.parent] if path else []).experiment()


class _Planner:
    def __init__(self, config: Config, folders: list[Path]) -> None:
        self.config, self.folders = config, [*folders, Path.cwd()]
        self.files: dict[str, bytes] = {}

    def experiment(self) -> Experiment:
        config = self.config
        named = config.variants or {"": {}}
        if (size := len(named) * math.prod(map(len, config.sweep.values()))) > MAX_VARIANTS:
            raise InputError(f"sweep: its grid has {size:,} variants, and the limit is {MAX_VARIANTS:,}")
        grid = [dict(zip(config.sweep, row, strict=True)) for row in product(*config.sweep.values())]
        variants = [self.named(name, own, swept) for name, own in named.items() for swept in grid]
        labels = [variant.label for variant in variants]
        if repeated := next((label for label in labels if labels.count(label) > 1), None):
            raise InputError(f"sweep: it gives {repeated} twice; remove the repeated value")
        with naming("tables"):
            tables = {find("table", name, any_game(self.game({}, {})[0]).table_names) for name in config.tables}
        experiment = Experiment(config.model_copy(update={"tables": sorted(tables)}), variants, self.files)
        for index, variant in enumerate(variants):
            with naming("schedule"):
                experiment.schedule(index)
            with naming("stop"):
                if config.stop:
                    stopping.check(config.stop, [a.name for a in variant.agents], experiment.schedule(index).seatings)
        return experiment

    def named(self, name: str, own: dict[str, Any], swept: dict[str, Any]) -> Variant:
        """A variant from the table `variants` goes by its name, and then by whatever the sweep sets as well."""
        if not name:
            return self.variant(swept)
        with naming(f"variants: {name}"):
            if both := set(map(fold, own)) & set(map(fold, swept)):
                raise InputError(f"{both.pop()} is also in the sweep; keep one")
            label = " ".join([name, *(f"{key.removeprefix('game.')}={value}" for key, value in swept.items())])
            return replace(self.variant(own | swept), label=label)

    def variant(self, settings: dict[str, Any]) -> Variant:
        changes: dict[str, dict[str, Any]] = {}
        values = {component_path(key): value for key, value in settings.items() if component_path(key)}
        for key, value in ((key, value) for key, value in settings.items() if not component_path(key)):
            owner, _, parameter = key.rpartition(".")
            with naming(f"sweep: {key}"):
                changes.setdefault(self.owner(owner), {})[parameter.strip()] = value
        with naming("game"):
            game, label, spec = self.game(changes.pop("game", {}), values)
        with naming("agents"):
            listed = [self.entrant(entry, game, changes.get(_name_of(entry), {})) for entry in self.config.agents]
        agents = list(dict.fromkeys(listed))
        names = [agent.name for agent in agents]
        if shared := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"agents: two different bots are called {shared!r}; give each a name of its own")
        swept = [f"{owner}.{fold(key)}={value}" for owner in changes for key, value in changes[owner].items()]
        return Variant(
            label=" ".join([label, *(f"components.{path}={value}" for path, value in values.items()), *swept]),
            game=spec,
            rules_version=any_game(game).rules_version,
            players=game.num_players(),
            agents=agents,
            listed=[agents.index(agent) for agent in listed],
            settings=settings,
        )

    def owner(self, name: str) -> str:
        """What a sweep's key refers to: the game, or an agent by its name or by its kind, such as `mcts`."""
        names = dict.fromkeys(["game", *map(_name_of, self.config.agents)])
        unnamed = {_name_of(entry) for entry in self.config.agents if not entry.name}
        of_kind = [other for other in unnamed if fold(other.partition("(")[0]) == fold(name)]
        if not of_kind and fold(name) not in map(fold, names) and fold(name).startswith("game."):
            raise InputError("a value in the component file is written game.components.PATH")
        return of_kind[0] if len(of_kind) == 1 else find("agent", name, names)

    def game(self, changes: Mapping[str, Any], values: Mapping[str, Any]) -> tuple[pyspiel.Game, str, str]:
        """The game, its label and its full spec. `values` are by their paths in the component file."""
        name, parameters = parse_spec(self.config.game)
        parameters = _folded(parameters) | _folded(changes)
        typed = str(parameters.get("components", ""))
        game = load_game(name, parameters | ({"components": str(locate(typed, self.folders))} if typed else {}))
        name = game.get_type().short_name
        if values:
            table = _changed_components(game, values)
            game = load_game(name, parameters | {"components": ComponentSource("components", table)})
        if any_game(game).ruleset is None:
            any_game(game).check_playable()
            given = {key: value for key, value in game.get_parameters().items() if fold(key) in parameters}
            return game, format_spec(name, given), format_spec(name, game.get_parameters())
        shown, full = parse_spec(game.ruleset.spec)[1], game.ruleset.parameters.model_dump()
        # A file is known by what it says, so that saving it again in another way changes nothing.
        if values:
            full["components"] = f"{FILES}/{digest(table)}.toml"
            self.files[full["components"]] = tomli_w.dumps(table).encode()
        elif typed:
            path = locate(typed, self.folders)
            full["components"] = self.copy(path, digest(read_toml(path)))
        shown = {key: typed if key == "components" else v for key, v in shown.items() if key != "components" or typed}
        return game, format_spec(name, shown), format_spec(name, full)

    def entrant(self, entry: AgentEntry, game: pyspiel.Game, changes: Mapping[str, Any]) -> Entrant:
        kind, parameters = _parse_agent(entry.spec)
        parameters |= changes if ":" in kind else _folded(changes)
        name = entry.name or format_spec(kind, parameters)
        if ":" not in kind and parameters.get("path"):
            parameters["path"] = str(locate(str(parameters["path"]), self.folders))
        agent = load_agent(format_spec(kind, parameters), game, [*self.folders, *_uninstalled_paths()])
        if isinstance(agent, CustomAgent):
            self.files |= {f"{BOTS}/{path}": source for path, source in agent.sources.items()}
            return Entrant(name, agent.spec, _source_hash(agent), str(agent.folder or ""))
        resolved = dict(agent.parameters)
        if resolved.get("path"):
            resolved["path"] = self.copy(Path(resolved["path"]))
        return Entrant(name, format_spec(agent.name, resolved))

    def copy(self, path: Path, key: str | None = None) -> str:
        if path.stat().st_size > MAX_SHIPPED_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_SHIPPED_BYTES // 2**20} MB")
        data = path.read_bytes()
        name = f"{FILES}/{key or digest(data)}{'.toml' if key else '.safetensors'}"
        self.files[name] = data
        return name


def _changed_components(game: pyspiel.Game, values: Mapping[str, Any]) -> dict[str, Any]:
    ruleset = any_game(game).ruleset
    if ruleset is None or not (ruleset.source or ruleset.builtin_components().exists()):
        raise InputError(f"{any_game(game).name} has no component file; its parameters are all that can be changed")
    with naming("components"):
        return with_values(ruleset.component_table, values)


def _folded(parameters: Mapping[str, Any]) -> dict[str, Any]:
    folded = {fold(key): value for key, value in parameters.items()}
    if len(folded) < len(parameters):
        raise InputError(f"a parameter is given twice among {', '.join(parameters)}; keep one")
    return folded


def _parse_agent(spec: str) -> tuple[str, dict[str, Any]]:
    """Built-in agents' names and parameters come in any letter case; a user's are Python's."""
    kind, parameters = parse_spec(spec)
    return (kind, parameters) if ":" in kind else (agent_name(kind), _folded(parameters))


def _name_of(entry: AgentEntry) -> str:
    return entry.name or format_spec(*_parse_agent(entry.spec))


def _uninstalled_paths() -> list[Path]:
    """Where else Python would find a bot that workers on other machines would not."""
    installed = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib", "purelib")]
    paths = [Path(entry).resolve() for entry in sys.path if "-packages" not in entry]
    return [path for path in paths if path.is_dir() and not any(map(path.is_relative_to, installed))]


def _source_hash(agent: CustomAgent) -> str:
    if agent.sources:
        return digest({path: digest(source.replace(b"\r\n", b"\n")) for path, source in agent.sources.items()})
    if file := getattr(agent.module, "__file__", None):
        return digest(Path(file).read_bytes())
    with suppress(OSError, TypeError):  # a notebook's cell
        return digest(inspect.getsource(agent.factory))
    return digest(marshal.dumps(getattr(agent.factory, "__code__", agent.reference)))
