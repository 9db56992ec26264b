"""The games and agents that a request or a stored file may name: no code, no outside file, no endless search."""

from contextlib import suppress
from pathlib import Path

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.model import ModelAgent
from durbar.agents.registry import AGENTS, load_agent
from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError, find, fold, format_spec, parse_spec
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.storage import trust
from durbar.experiments.storage.files import inside

MAX_SIMULATIONS = MAX_ROLLOUTS = 10_000
BUILT_IN = [name for name in AGENTS if name != ModelAgent.name]
OFFERED = "net", "net(simulations=0)", "mcts", "ismcts", "heuristic", "flat_mc", "baseline", "openspiel_mcts", "random"
ONLY_INSTALLED = "the browser plays only installed games, with components that you upload"


def game_of(replay: Replay) -> AnyGame:
    trust.check_plain(replay.game, (), ONLY_INSTALLED)
    (game := any_game(replay.load_game())).check_playable()
    return game


def agent_of(spec: str, game: pyspiel.Game, folder: Path) -> Agent:
    """The agent, if it is allowed. Any network's path is resolved within the folder."""
    name, given = parse_spec(spec)
    if ":" in name or fold(name) == ModelAgent.name:
        raise InputError(f"{spec!r:.80} would run your own code, which the browser never does; use `durbar play`")
    paths = {key: str(inside(folder, str(value))) for key, value in given.items() if fold(key) == "path"}
    agent = load_agent(format_spec(find("agent", name, BUILT_IN), given | paths), game)
    if agent.parameters.get("simulations", 0) > MAX_SIMULATIONS:
        raise InputError(f"{spec}: the limit in the browser is {MAX_SIMULATIONS:,} simulations")
    return agent


def can_play(spec: str, game: AnyGame, folder: Path) -> bool:
    with suppress(InputError):
        return bool(agent_of(spec, game.game, folder))
    return False


def seated(agents: list[str], game: AnyGame, folder: Path) -> list[str]:
    """Who plays a game on. An agent that cannot here gives way to the strongest."""
    strongest = offered(game, folder)[0]
    return [agent if agent == PERSON or can_play(agent, game, folder) else strongest for agent in agents]


def offered(game: AnyGame, folder: Path) -> list[str]:
    """The agents that can play this game, from the strongest. A network that learned another variant is not that."""
    specs = [spec for spec in OFFERED if can_play(spec, game, folder) and (spec != "ismcts" or game.hidden_information)]
    return sorted(specs, key=lambda spec: spec == "random" or not agent_of(spec, game.game, folder).knows_variant)
