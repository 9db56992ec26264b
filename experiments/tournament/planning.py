"""From a config to an experiment. Every mistake is found here, before a game is played or a file is written."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pyspiel
import tomli_w

from durbar.agents.registry import agent_name, load_agent
from durbar.engine.conformance.screening import require_sound
from durbar.engine.games import TURN_BASED, AnyGame, playable
from durbar.engine.inputs import InputError, find, fold, folded, format_spec, naming, parse_spec, read_toml, require
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.inputs.variants import with_values
from durbar.engine.loading.registry import parameters_of
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.hosting.shipping import Shipment
from durbar.experiments.storage.files import locate
from durbar.experiments.storage.identity import Identity, agent_identity, components_name, game_identity
from durbar.experiments.storage.manifest import Entrant, Variant
from durbar.experiments.tournament import stopping
from durbar.experiments.tournament.config import MAX_VARIANTS, AgentEntry, Config, Source, component_path, load_config
from durbar.experiments.tournament.experiment import Experiment


def plan(source: Source, overrides: Mapping[str, Any] | None = None) -> Experiment:
    config, path = load_config(source, overrides)
    with naming(str(path or "")):
        return _Planner(config, [path.parent] if path else []).experiment()


class _Planner:
    def __init__(self, config: Config, folders: list[Path]) -> None:
        self.config, self.folders = config, [*folders, Path.cwd()]
        self.shipment = Shipment()
        self.identities: dict[str, Identity] = {}  # by their specs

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
            tables = {find("table", name, self.game({}, {})[0].table_names) for name in config.tables}
        config = config.model_copy(update={"tables": sorted(tables)})
        experiment = Experiment(config, variants, self.shipment.files, list(self.identities.values()))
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
                own = changes.setdefault(self.owner(owner), {})
                require(parameter.strip() not in own, "is given twice; keep one")
                own[parameter.strip()] = value
        with naming("game"):
            game, label = self.game(changes.pop("game", {}), values)
            require_sound(game)
            identity = self.known(game_identity(game.game, self.folders))
            code = [self.shipment.code(game.name, source.reference, source) for source in identity.sources]
        with naming("agents" + f" ({self.config.game} is not played in turns, so it is wrapped)" * self.wraps(game)):
            listed = [self.entrant(entry, game.game, changes.get(_name_of(entry), {})) for entry in self.config.agents]
        agents = list(dict.fromkeys(listed))
        names = [agent.name for agent in agents]
        if shared := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"agents: two different bots are called {shared!r}; give each a name of its own")
        swept = [f"{owner}.{fold(key)}={value}" for owner in changes for key, value in changes[owner].items()]
        return Variant(
            label=" ".join([label, *(f"components.{path}={value}" for path, value in values.items()), *swept]),
            game=identity.spec,
            rules_version=identity.rules_version,
            players=game.players,
            agents=agents,
            listed=[agents.index(agent) for agent in listed],
            settings=settings,
            code=code,
            about={} if game.is_readable_anywhere else game.facts,
            objective=self.config.objective or game.objective,
        )

    def owner(self, name: str) -> str:
        """What a sweep's key refers to: the game, or an agent by its name or by its kind, such as `mcts`."""
        names = dict.fromkeys(["game", *map(_name_of, self.config.agents)])
        unnamed = {_name_of(entry) for entry in self.config.agents if not entry.name}
        of_kind = [other for other in unnamed if fold(other.partition("(")[0]) == fold(name)]
        if not of_kind and fold(name) not in map(fold, names) and fold(name).startswith("game."):
            raise InputError("a value in the component file is written game.components.PATH")
        return of_kind[0] if len(of_kind) == 1 else find("agent", name, names)

    def game(self, changes: Mapping[str, Any], values: Mapping[str, Any]) -> tuple[AnyGame, str]:
        """The game and its label. `values` are by their paths in the component file."""
        name, parameters = parse_spec(self.config.game)
        parameters = folded(parameters) | folded(changes)
        typed = str(parameters.get("components", ""))
        game = playable(
            name, parameters | ({"components": str(locate(typed, self.folders))} if typed else {}), self.folders
        )
        if values:
            table = changed_components(game, values)
            game = playable(name, parameters | {"components": ComponentSource("components", table)}, self.folders)
        shown_name = game.name if game.code and ":" not in name else game.reference
        if game.ruleset is None:
            if self.wraps(game):
                return game, format_spec(TURN_BASED, {"game": format_spec(name, parameters)})
            given = {key: value for key, value in game.parameters.items() if fold(key) in parameters}
            inner = {key: parameters[fold(key)] for key in given if isinstance(parameters_of(game.game)[key], dict)}
            return game, format_spec(shown_name, given | inner)
        shown = parse_spec(game.ruleset.spec)[1]
        if values:
            self.shipment.files[components_name(table)] = tomli_w.dumps(table).encode()
        elif typed:
            path = locate(typed, self.folders)
            self.shipment.copy(path, components_name(read_toml(path)))
        shown = {key: typed if key == "components" else v for key, v in shown.items() if key != "components" or typed}
        return game, format_spec(shown_name, shown)

    def wraps(self, game: AnyGame) -> bool:
        return game.name == TURN_BASED != fold(parse_spec(self.config.game)[0])

    def known(self, identity: Identity) -> Identity:
        return self.identities.setdefault(identity.spec, identity)

    def entrant(self, entry: AgentEntry, game: pyspiel.Game, changes: Mapping[str, Any]) -> Entrant:
        kind, parameters = _parse_agent(entry.spec)
        parameters |= changes if _is_users(kind) else folded(changes)
        name = entry.name or format_spec(kind, parameters)
        if not _is_users(kind) and parameters.get("path"):
            parameters["path"] = str(locate(str(parameters["path"]), self.folders))
        agent = load_agent(format_spec(kind, parameters), game, search_folders(self.folders))
        entrant = self.shipment.agent(name, agent, self.known(agent_identity(agent, self.folders)))
        if "version" in agent.parameters.keys() - parameters.keys():
            return replace(entrant, unversioned=format_spec(kind, parameters))
        return entrant


def changed_components(game: AnyGame, values: Mapping[str, Any]) -> dict[str, Any]:
    ruleset = game.ruleset
    if ruleset is None or not (ruleset.source or ruleset.builtin_components().exists()):
        raise InputError(f"{game.name} has no component file; its parameters are all that can be changed")
    with naming("components"):
        return with_values(ruleset.component_table, values)


def _parse_agent(spec: str) -> tuple[str, dict[str, Any]]:
    """Built-in agents' names and parameters come in any letter case; a user's are Python's."""
    kind, parameters = parse_spec(spec)
    kind = kind if ":" in kind else agent_name(kind)
    return kind, parameters if _is_users(kind) else folded(parameters)


def _is_users(kind: str) -> bool:
    return ":" in kind or kind == "model"


def _name_of(entry: AgentEntry) -> str:
    return entry.name or format_spec(*_parse_agent(entry.spec))
