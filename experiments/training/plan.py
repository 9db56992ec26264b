"""A config with its names resolved, and its gaps filled."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.networks.checkpoint import SearchSettings, features_of, read_checkpoint
from durbar.agents.networks.code import ModelCode, pack
from durbar.agents.networks.shipped import shipped_network
from durbar.agents.playbook import playbook_for
from durbar.agents.registry import load_agent
from durbar.engine.conformance.screening import require_honest
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, Spec, fold, naming, parse_spec, read_toml, validate
from durbar.engine.loading.usercode import UserCode, search_folders
from durbar.engine.ruleset import Ruleset
from durbar.experiments.storage.files import locate
from durbar.experiments.training import defaults
from durbar.experiments.training.config import DERIVED, PAST, TrainingConfig, features_in
from durbar.experiments.training.survey import Survey, make_survey

Source = str | PathLike[str] | Mapping[str, Any]
FILE_KEYS = "components", "path"
SHIPPED = r"net\s*(\((\s*(version|member)\s*=\s*\d+\s*,?)+\))?"


class Plan(NamedTuple):
    config: TrainingConfig
    given: Mapping[str, Any]  # the keys that the user set
    game: AnyGame
    survey: Survey
    opponents: dict[str, Agent]  # the fixed ones of the evaluation, by the names that the config gives them
    league: list[Agent]  # and of self-play
    start_from: Path | None
    folder: Path  # in which its files are looked for
    clocks: tuple[float, float] = 0, 0  # the wall's and the CPU's, when the work began
    model: ModelCode | None = None
    model_source: UserCode | None = None  # unless the model comes with the starting network

    @property
    def is_compiled(self) -> bool:
        """Whether its self-play is."""
        return bool(self.game.ruleset) and not self.model

    @property
    def gpus(self) -> float | None:
        """For `start_workers`. Only a model has a use for them in self-play."""
        return self.config.gpus if self.model else 0

    def sets(self, section: str, key: str) -> bool:
        return key in self.given.get(section, ())


def read_source(source: Source) -> tuple[Mapping[str, Any], str, Path]:
    """A config's table, its name in messages, and the folder in which to look for its files."""
    if isinstance(source, Mapping):
        return source, "config", Path()
    return read_toml(Path(source)), str(source), Path(source).parent


def read_plan(source: Source, game: pyspiel.Game | None = None) -> Plan:
    return make_plan(*read_source(source), game)


def make_plan(table: Mapping[str, Any], place: str, folder: Path, game: pyspiel.Game | None = None) -> Plan:
    """A `game` that is loaded already stands for the config's."""
    clocks = time.monotonic(), time.process_time()
    asked = validate(TrainingConfig, table, place)
    with naming(f"{place}: game"):
        about = any_game(game) if game else playable(_located(asked.game, folder), folders=[folder])
    with naming(f"{place}: network, start_from"):
        earlier = _earlier(asked.network.start_from, about, folder)
        inherited = _recipe_of(earlier) if earlier else {}
    with naming(f"{place}: network, model"):
        model, source = _model(asked.network.model, earlier, folder)
    given = asked.model_dump(exclude_unset=True)
    chosen = merged(inherited, given)
    is_skilled = (asked.warm_start or earlier) and playbook_for(about.ruleset)
    player = load_agent("heuristic" if is_skilled else "random", about.game)
    survey = make_survey(about, player, chosen.get("objective") or about.objective)
    config = validate(TrainingConfig, merged(defaults.for_game(about, survey, chosen, bool(model)), chosen), place)
    with naming(place):
        _check_against(about, config, bool(model))
        require_honest(about, reads_tensor=bool(about.code), searches=config.search.simulations > 0)

    def load(specs: list[str]) -> dict[str, Agent]:
        return {spec: load_agent(_located(spec, folder), about.game, [folder]) for spec in specs if fold(spec) != PAST}

    with naming(f"{place}: self_play, opponents"):
        loaded = load(config.self_play.opponents)
        league = [loaded[spec] for spec in config.self_play.opponents if spec in loaded]
    with naming(f"{place}: evaluation, opponents"):
        opponents = load(config.evaluation.opponents)
    return Plan(config, chosen, about, survey, opponents, league, earlier, folder, clocks, model, source)


def as_begun(plan: Plan, network: Path) -> Plan:
    """A training from a shipped network keeps to the version that it began with, which its own `network` tells."""
    config = plan.config
    with suppress(InputError, LookupError):
        if plan.start_from and re.fullmatch(SHIPPED, fold(config.network.start_from)):
            stored = read_checkpoint(network).description.training["config"]
            start, opponents = stored["network"]["start_from"], stored["self_play"]["opponents"]
            if _unversioned(start) == _unversioned(config.network.start_from):
                newest, asked = dict(read_checkpoint(plan.start_from).description.search), dict(config.search)
                search = {key: value for key, value in SearchSettings(**stored["search"]) if asked[key] == newest[key]}
                config = config.changed({"network": {"start_from": start}, "search": search})
            if list(map(parse_spec, opponents)) == list(map(_unversioned, config.self_play.opponents)):
                config = config.changed({"self_play": {"opponents": opponents}})
    return plan._replace(config=config)


def _unversioned(agent: str) -> Spec:
    name, parameters = parse_spec(agent)
    return Spec(name, {key: value for key, value in parameters.items() if fold(key) != "version"})


def merged(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Two configs' tables as one, section by section."""
    both = {key: value for key, value in shared.items() if fold(key) not in map(fold, own)} | dict(own)
    sections = {fold(key): value for key, value in shared.items() if isinstance(value, Mapping)}
    for key, section in own.items():
        if isinstance(section, Mapping) and fold(key) in sections:
            both[key] = merged(sections[fold(key)], section)
    return both


def _located(text: str, folder: Path) -> str:
    spec = parse_spec(text)
    files = {key: value for key, value in spec.parameters.items() if value and fold(key) in FILE_KEYS}
    return str(Spec(spec.name, spec.parameters | {key: str(locate(str(files[key]), [folder])) for key in files}))


def _earlier(given: str, game: AnyGame, folder: Path) -> Path | None:
    if re.fullmatch(SHIPPED, fold(given)):
        return shipped_network(game, **parse_spec(fold(given)).parameters)[1]
    return locate(given, [folder]) if given else None


def _model(given: str, earlier: Path | None, folder: Path) -> tuple[ModelCode | None, UserCode | None]:
    if given:
        return pack(given, search_folders([folder]))
    if earlier and (code := read_checkpoint(earlier).description.model):
        code.require_trust(earlier)
        return code, None
    return None, None


def _check_against(game: AnyGame, config: TrainingConfig, has_model: bool) -> None:
    if config.warm_start and has_model:
        raise InputError("warm_start: a model learns from its own games only; leave it out")
    if config.warm_start:
        with naming("warm_start"):
            load_agent("heuristic", game.game)
    if config.network.features:
        with naming("network"):
            features_of(game.compiled(), [] if config.network.features == DERIVED else None)
    takes_points = type(game.ruleset).add_points is not Ruleset.add_points if game.ruleset else bool(game.head_starts)
    if config.self_play.head_starts and not takes_points:
        way = "add_points" if game.ruleset else "parameters head_start_0, head_start_1 and so on"
        raise InputError(f"self_play, head_starts: {game.name} has no {way} to give them; leave it out")
    if (game.hidden_information or game.draws_for_itself) and (
        config.search.simulations or config.evaluation.simulations
    ):
        raise InputError(f"simulations: in {game.name} a search would know what its seat cannot; leave them out")


def _recipe_of(path: Path) -> dict[str, Any]:
    """What is left out follows the earlier network: its aim, its shape and, if it reads features, its recipe."""
    earlier = read_checkpoint(path).description
    recipe = merged({"network": {"features": features_in(earlier)}}, earlier.training.get("config", {}))
    recipe |= {"search": earlier.search.model_dump()}
    sections = ("network", "self_play", "learner", "search") if earlier.features else ("network",)
    return {"objective": earlier.objective} | {
        section: {
            key: value for key, value in recipe.get(section, {}).items() if not key.startswith(("opponent", "model"))
        }
        for section in sections
    }
