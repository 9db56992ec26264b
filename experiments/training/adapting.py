"""Training that goes on from a finished network, by the recipe that made it."""

from os import PathLike
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame, any_game, playable
from durbar.engine.inputs import InputError, Spec
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.training import carry_out
from durbar.experiments.training.folder import agent_in
from durbar.experiments.training.plan import Plan, make_plan, merged

ROUNDS, MINUTES = 400, 2  # the default: rounds of a compiled game's network, and otherwise minutes
# A short run must keep what the network knows, and its moving average must keep up with what it learns.
LEARNER = {"learning_rate": 0.001, "averaging": 0.99}
SELF_PLAY = {"simulations": 6, "horizon": 1}  # at first, more games teach more than deeper search
# Against a table that does not change, there is nothing to hide and no circle to average out.
AGAINST_FIXED = {"self_play": {"sharpening": 20.0}, "learner": {"averaging": 0.99}}


def adapt(
    game: str | pyspiel.Game,
    out: str | PathLike[str],
    *,
    agent: str = "net",
    rounds: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
) -> str:
    """Train the network of `agent` on the variant `game`, and return the result as an agent string.

    The learning curve shows how it fares against a table of the network as it was.
    """
    check_workers(workers, address)
    about = playable(game) if isinstance(game, str) else any_game(game)
    if (net := load_agent(agent, about.game, search_folders())).network is None:
        raise InputError(f"only a net can be adapted, not {agent}; give net, or net(path=FILE)")
    config = _further_training(about, net.source, str(net.source.changed(simulations=0)), seed, rounds, minutes)
    carry_out(make_plan(config, "adapt", Path(), about.game), out, workers, address)
    return agent_in(Path(out))


def best_response_plan(
    game: AnyGame, target: str, start: Spec | None, objective: str, seed: int, rounds: int | None, minutes: float | None
) -> Plan:
    table = {"objective": objective, "self_play": {"opponents": [target], "opponent_share": 1, "head_starts": 0}}
    config = merged(_further_training(game, start, target, seed, rounds, minutes), table)
    if game.hidden_information:
        config = merged(config, AGAINST_FIXED)
    plan = make_plan(config, "exploit", Path(), game.game)
    keep = min(plan.config.self_play.keep * game.players, 1)  # of one seat's decisions now, and not of all
    return plan._replace(config=plan.config.changed({"self_play": {"keep": keep}}))


def _further_training(
    game: AnyGame, start: Spec | None, opponent: str, seed: int, rounds: int | None, minutes: float | None
) -> dict[str, Any]:
    """A training config. With no `start`, it starts from nothing."""
    is_compiled = bool(start and load_agent(str(start), game.game).search)
    length = {key: value for key, value in {"rounds": rounds, "minutes": minutes}.items() if value is not None}
    length = length or ({"rounds": ROUNDS} if is_compiled else {"minutes": MINUTES})
    config = {"game": game.spec, "seed": seed, **length, "evaluation": {"opponents": [opponent], "simulations": 0}}
    if start:
        config["network"] = {"start_from": start.parameters.get("path") or str(start)}
        config |= {"learner": LEARNER, "self_play": SELF_PLAY} if is_compiled else {}
    return config
