"""What the questions about a position or a game share: who is asked, rollouts, and what a reader must know."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pandas as pd
import pyspiel
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.playing.appraiser import final_result, judged_by, require_open_play
from durbar.agents.playing.positions import AnyPosition
from durbar.agents.playing.rollouts import Ends, Seat, copies, quick_agents, roll_out
from durbar.agents.registry import load_agent
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError, Schema, format_spec, parse_spec
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.progress import Show, silent
from durbar.experiments.statistics.estimates import SHARE, Bounds, seen_range

RESULT = {"wins": "win", "returns": "return"}  # its column, by what positions are judged by
MAX_ROLLOUTS = 1_000_000
AT_ONCE = 5000  # rollouts, each of which holds a state in memory
OPENING = 8  # the first choices of a rollout, which are searched a little, so that short endings are played well


class Request(Schema):
    agent: str
    rollouts: int = Field(ge=0, le=MAX_ROLLOUTS)
    seed: int = Field(ge=0, lt=2**63)


def load_judge(spec: str, game: pyspiel.Game) -> Agent:
    """The default, plain `net`, stands for the solution in a small game that has no shipped network."""
    try:
        return load_agent(spec, game, search_folders())
    except InputError:
        if spec == "net":
            with suppress(InputError):
                return load_agent("optimal", game)
        raise


def roll_moves(
    agent: Agent, position: AnyPosition, actions: Sequence[int], count: int, seed: int, show: Show = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Play each action out `count` times, on common random numbers.

    Gives the mover's results as (actions, count), and its mean lead after each action.
    """
    require_open_play(agent.about)
    seeds = np.random.default_rng(seed).integers(2**62, size=count)
    results, leads = np.zeros((len(actions), count), np.float32), np.zeros(len(actions))
    for move, action in enumerate(actions):
        after = deepcopy(position)
        after.apply(action)
        for start in range(0, count, AT_ONCE):
            before = move * count + start
            ends = _roll(agent, after, seeds[start : start + AT_ONCE], lambda done: show(before + done, results.size))  # noqa: B023
            results[move, start : start + AT_ONCE] = ends.wins[:, position.mover]
            leads[move] += ends.leads[:, position.mover].sum() / count
    has_leads = agent.about.has_points and judged_by(agent) == "wins"
    return results, leads if has_leads else np.full(len(actions), np.nan)


def bounds_of(results: np.ndarray, objective: str) -> Bounds:
    """A game's stated returns may be far wider than any that occur, so those seen are taken, with room to spare."""
    low, high = seen_range(results)
    room = (high - low or 1.0) / 2
    return SHARE if objective == "wins" else (low - room, high + room)


def _roll(agent: Agent, position: AnyPosition, seeds: np.ndarray, show: Callable[[int], None]) -> Ends:
    quick, opener = quick_agents(agent)
    if isinstance(position, Position):
        states = copies(position.ruleset, position.state, len(seeds))
        seats, told = [Seat(quick)], lambda done, _: show(done)
        return roll_out(position.ruleset, states, seeds, seats, opener=opener, opening=OPENING, show=told)
    if agent.runs_users_code and not agent.chooser:
        raise InputError(
            f"{agent.spec} may need to see a game from its start, so it plays no rollouts; use net or model"
        )
    game, results = agent.about, []
    for seed in seeds.tolist():
        state, deal = position.state.clone(), game.dealer(seed)
        bots = [quick.bot(seat, scramble(seed, seat)) for seat in range(game.players)]
        while not state.is_terminal():
            state.apply_action(deal(state) if state.is_chance_node() else bots[state.current_player()].step(state))
        results.append(final_result(game, state, judged_by(agent)))
        show(len(results))
    own, leads = np.hsplit(np.array(results), 2)
    return Ends(own, leads, np.ones(len(seeds), bool))


def notices(agent: Agent) -> list[str]:
    """What a reader must know before trusting the agent's figures."""
    told = []
    if not agent.knows_variant:
        name, parameters = parse_spec(agent.about.spec)
        parameters.pop("position", None)
        command = ["durbar", "adapt", format_spec(name, parameters), "--out", "DIR"]
        if path := agent.parameters.get("path"):
            command += ["--agent", format_spec("net", {"path": path})]
        told.append(f"The network learned another variant. To teach it this one: {shlex.join(command)}")
    if agent.about.caveat:
        told.append(agent.about.caveat)
    return told


def with_findings(table: pd.DataFrame, conclusions: Sequence[str], notices: Sequence[str]) -> pd.DataFrame:
    """As in a study's result, `findings` is all that there is to tell, and ends with the `notices`."""
    table.attrs |= {"findings": [*conclusions, *notices], "notices": list(notices)}
    return table
