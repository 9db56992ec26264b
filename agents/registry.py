"""Finding agents by name."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from pathlib import Path

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.builtin import (
    Baseline,
    FlatMonteCarlo,
    Heuristic,
    OpenSpielSearcher,
    RandomAgent,
    TreeSearcher,
)
from durbar.agents.kinds.custom import CustomAgent
from durbar.agents.kinds.ismcts import InformationSetSearcher
from durbar.agents.kinds.model import ModelAgent
from durbar.agents.kinds.net import NetAgent
from durbar.agents.kinds.optimal import OptimalAgent
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, find, fold, parse_spec
from durbar.engine.loading.usercode import search_folders

AGENTS: dict[str, type[Agent]] = {
    agent.name: agent
    for agent in (
        RandomAgent,
        Baseline,
        Heuristic,
        FlatMonteCarlo,
        TreeSearcher,
        OpenSpielSearcher,
        InformationSetSearcher,
        NetAgent,
        ModelAgent,
        OptimalAgent,
    )
}


def installed_agents() -> dict[str, str]:
    """The agents that other packages add, each as `module:factory`."""
    return {plugin.name: plugin.value for plugin in entry_points(group="durbar.agents")}


def agent_name(name: str) -> str:
    """The built-in or installed agent that the user means by `name`."""
    if fold(name).endswith(".safetensors"):
        raise InputError(f"a network's file is no agent by itself; write net(path={name})")
    return name if name in AGENTS else find("agent", name, [*AGENTS, *installed_agents()])


def load_agent(spec: str, game: pyspiel.Game, folders: Sequence[Path] = ()) -> Agent:
    """The agent that `spec` names, checked against `game`. A user's module is looked for first in `folders`."""
    name, parameters = parse_spec(spec)
    if ":" in name:
        return CustomAgent(name, game, parameters, folders)
    if (name := agent_name(name)) == ModelAgent.name:
        return ModelAgent(game, parameters, folders)
    if name in AGENTS:
        return AGENTS[name](game, parameters)
    return CustomAgent(installed_agents()[name], game, parameters, ())


def loads(spec: str, game: AnyGame) -> Agent | None:
    """The agent, unless it refuses this game."""
    try:
        return load_agent(spec, game.game)
    except InputError:
        return None


def searcher(game: AnyGame) -> str:
    """The best search that needs no training and accepts this game; empty if there is none."""
    kinds = ("ismcts",) if game.hidden_information else ("mcts", "flat_mc")
    return next((kind for kind in kinds if loads(kind, game)), "")


def make_agent(spec: str, game: pyspiel.Game, seat: int = 0, seed: int = 0) -> pyspiel.Bot:
    """A bot for one seat of `game`, from a string such as `mcts(simulations=200)` or `my_module:factory`."""
    if not 0 <= seat < game.num_players():
        raise InputError(f"there is no seat {seat} in a game for {game.num_players()} players")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed must be from 0 to 2**63 - 1, not {seed}")
    return load_agent(spec, game, search_folders()).bot(int(seat), int(seed))
