"""Turning a time for a move into a count of simulations, once, so that games on that budget can still be repeated."""

import math
import time

import pandas as pd

from durbar.agents.playing.stopwatch import Time
from durbar.engine.inputs import InputError, parse_spec, require
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.shards import Span
from durbar.experiments.tournament.batch import play_batch, unpack
from durbar.experiments.tournament.planning import plan

FIRST_SIMULATIONS, MOST_SIMULATIONS = 16, 100_000
TOLERANCE, MOST_TRIALS = 0.05, 7
GROWTH = 30  # from one trial to the next, at most
TRIAL_SECONDS, FEWEST_MOVES = 1.0, 10
MOST_IDLE_GAMES = 100  # in which to wait for those moves
MOST_SECONDS = 600


def calibrate(game: str, agents: str | list[str], seconds: float) -> pd.DataFrame:
    """For each agent, the `simulations` at which a move takes about `seconds` of CPU time on this machine.

    Its `spec` is the agent with that number, and `cpu_seconds` is what that took in whole games against itself.
    """
    require(0 < seconds <= MOST_SECONDS, f"seconds must be above 0 and at most {MOST_SECONDS}, not {seconds:g}")
    agents = [agents] if isinstance(agents, str) else list(agents)
    for agent in agents:
        plan({"game": game, "agents": [agent], "games": 1})
        try:
            plan({"game": game, "agents": [_with(agent, FIRST_SIMULATIONS)], "games": 1})
        except InputError as error:
            cause = str(error).removeprefix("agents: ").partition("; ")[0]  # its advice is for a run
            raise InputError(f"{agent} takes no number of simulations here ({cause}); name one that searches") from None
    rows: list[tuple[str, str, int, float]] = []
    with show_progress("agents") as show:
        for agent in agents:
            show(len(rows), len(agents))
            simulations, took = _fit(game, agent, seconds)
            rows.append((agent, _with(agent, simulations), simulations, took))
    return pd.DataFrame(rows, columns=["agent", "spec", "simulations", "cpu_seconds"]).set_index("agent")


def _with(agent: str, simulations: int) -> str:
    return str(parse_spec(agent).changed(simulations=simulations))


def _fit(game: str, agent: str, seconds: float) -> tuple[int, float]:
    """The time is taken to grow in proportion, which is near enough to converge."""
    tried: dict[int, float] = {}
    simulations = FIRST_SIMULATIONS
    while simulations not in tried and len(tried) < MOST_TRIALS:
        is_rough = not tried  # the first trial only gives the scale
        tried[simulations] = took = _seconds_for_a_move(game, _with(agent, simulations), is_rough)
        if abs(took / seconds - 1) <= TOLERANCE and not is_rough:
            break
        simulations = min(max(1, round(simulations * min(seconds / took, GROWTH))), MOST_SIMULATIONS)
    return min(tried.items(), key=lambda trial: abs(math.log(trial[1] / seconds)))


def _seconds_for_a_move(game: str, agent: str, is_rough: bool) -> float:
    experiment = plan({"game": game, "agents": [agent], "games": 1, "record_actions": 0, "move_seconds": 0})
    root, total, played = unpack(experiment), Time(), 0
    play_batch(experiment, Span(0, 0, 0), root)  # which loads and compiles
    end = time.process_time() + (TRIAL_SECONDS / 4 if is_rough else TRIAL_SECONDS)
    while time.process_time() < end or (total.moves < FEWEST_MOVES and played < MOST_IDLE_GAMES):
        batch = play_batch(experiment, Span(0, played, played := 2 * played + 1), root)
        if batch.fault:
            raise batch.fault
        total += batch.times.get(0, Time())
    if not total.moves or total.cpu_seconds <= 0:
        raise InputError(f"{agent} made no move in {game} that took any time; there is nothing to fit")
    return total.cpu_seconds / total.moves
