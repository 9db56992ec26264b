"""Training that goes on from a finished network, by the recipe that made it."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.kinds.net import NetAgent
from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.training import carry_out
from durbar.experiments.training.folder import agent_in
from durbar.experiments.training.plan import read_plan

ROUNDS = 400
# A short run must keep what the network knows, and its moving average must keep up with what it learns.
LEARNER = {"learning_rate": 0.001, "averaging": 0.99}
SELF_PLAY = {"simulations": 6, "horizon": 1}  # at first, more games teach more than deeper search
EVALUATION = {"every": 50, "games": 400, "simulations": 0}


def adapt(
    game: str | pyspiel.Game,
    out: str | PathLike[str],
    *,
    agent: str = "net",
    rounds: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
) -> str:
    """Train the network of `agent` on the variant `game`, and return the result as an agent string.

    The learning curve shows how it fares against a table of the network as it was.
    """
    check_workers(workers, address)
    about = playable(game) if isinstance(game, str) else any_game(game)
    if not isinstance(net := load_agent(agent, about.game, search_folders()), NetAgent):
        raise InputError(f"only a net can be adapted, not {agent}; give net, or net(path=FILE)")
    before = str(net.source.changed(simulations=0))
    config = further_training(about, net, rounds, seed, {"opponents": [before]})
    carry_out(read_plan(config, about.game), out, workers, address)
    return agent_in(Path(out))


def further_training(
    game: AnyGame, net: NetAgent | None, rounds: int | None, seed: int, evaluation: Mapping[str, Any]
) -> dict[str, Any]:
    """A training config. With no `net`, it starts from nothing."""
    config: dict[str, Any] = {"game": game.spec, "seed": seed, "rounds": ROUNDS if rounds is None else rounds}
    if net:
        config["network"] = {"start_from": net.parameters.get("path") or str(net.source)}
        config |= {"learner": dict(LEARNER), "self_play": dict(SELF_PLAY)}
    return config | {"evaluation": EVALUATION | dict(evaluation)}
