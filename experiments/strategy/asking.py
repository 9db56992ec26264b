"""What the questions about a position or a game share: who is asked, rollouts, and what a reader must know."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.playing.rollouts import Seat, copies, quick_agents, roll_out
from durbar.engine.adapter.position import Position
from durbar.engine.inputs import Schema, format_spec, parse_spec
from durbar.experiments.progress import Show, silent

MAX_ROLLOUTS = 1_000_000
AT_ONCE = 5000  # rollouts, each of which holds a state in memory
OPENING = 8  # the first choices of a rollout, which are searched a little, so that short endings are played well


class Request(Schema):
    agent: str
    rollouts: int = Field(ge=0, le=MAX_ROLLOUTS)
    seed: int = Field(ge=0, lt=2**63)


def roll_moves(
    agent: Agent, position: Position, actions: Sequence[int], count: int, seed: int, show: Show = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Play each action out `count` times, on common random numbers.

    Gives the mover's shares of the win as (actions, count), and its mean lead after each action.
    """
    quick, opener = quick_agents(agent)
    ruleset, seeds = position.ruleset, np.random.default_rng(seed).integers(2**62, size=count)
    wins, leads = np.zeros((len(actions), count), np.float32), np.zeros(len(actions))
    for move, action in enumerate(actions):
        after = Position(ruleset, position.state)
        after.apply(action)
        for start in range(0, count, AT_ONCE):
            some, before = seeds[start : start + AT_ONCE], move * count + start
            ends = roll_out(
                ruleset,
                copies(ruleset, after.state, len(some)),
                some,
                [Seat(quick)],
                opener=opener,
                opening=OPENING,
                show=lambda done, _: show(before + done, wins.size),  # noqa: B023
            )
            wins[move, start : start + AT_ONCE] = ends.wins[:, position.mover]
            leads[move] += ends.leads[:, position.mover].sum() / count
    return wins, leads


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
