"""The games and agents that a request or a stored file may name: no code, no outside file, no endless search."""

from collections.abc import Iterable
from pathlib import Path

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.model import ModelAgent
from durbar.agents.registry import AGENTS, load_agent
from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError, find, fold, format_spec, parse_spec
from durbar.experiments.hosting import trust
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.storage.files import inside
from durbar.experiments.table.rivals import offered

MAX_SIMULATIONS = MAX_ROLLOUTS = 10_000
BUILT_IN = [name for name in AGENTS if name != ModelAgent.name]
ONLY_INSTALLED = (
    "the browser plays installed games and those named with `serve --game`, with components that you upload"
)
own_games: list[str] = []  # the references that were given on the command line, which is the consent to run them


def check_game(spec: str, copies: Iterable[str] = (), mend: str = ONLY_INSTALLED) -> None:
    name, given = parse_spec(spec)
    trust.check_plain(format_spec("game", given) if name in own_games else spec, copies, mend)


def game_of(replay: Replay) -> AnyGame:
    check_game(replay.game)
    game = any_game(replay.load_game())
    game.check_playable()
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


def playable_here(replay: Replay, game: AnyGame, folder: Path, person: int | None = None) -> tuple[Replay, list[str]]:
    """The replay with those who will play it on, and a notice of each agent that has to give way to the strongest."""
    agents, notices = list(replay.specs or replay.agents), []
    for seat, spec in enumerate(agents):
        if PERSON in (spec, replay.agents[seat]) or seat == person:
            agents[seat] = PERSON
            continue
        try:
            agent_of(spec, game.game, folder)
        except InputError as error:
            agents[seat] = offered(game)[0]
            notices.append(f"{agents[seat]} plays {game.seat_names[seat]} in place of {replay.agents[seat]}: {error}.")
    return replay.model_copy(update={"agents": agents, "specs": None}), notices
