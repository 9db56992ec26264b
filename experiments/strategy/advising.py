"""What each legal move in a position is worth."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyspiel
from pydantic import Field

from durbar.agents.agent import Agent, CompiledBot, compiled
from durbar.agents.playing.appraiser import SOLVABLE, Appraiser
from durbar.agents.playing.rollouts import Ends, copies, quick_agents, roll_out
from durbar.agents.registry import load_agent
from durbar.agents.searches.solving import EVEN
from durbar.engine import load_position
from durbar.engine.adapter.openspiel import position_of
from durbar.engine.adapter.position import Position
from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.kernel import CHANCE, begins_turn
from durbar.experiments.progress import Show, part_of, silent
from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.estimates import Estimate
from durbar.experiments.statistics.gaps import behind
from durbar.experiments.wording import words

MAX_ROLLOUTS = 1_000_000
OPENING = 8  # the first choices of a rollout, which are searched a little, so that short endings are played well
LONGEST_TURN = 40
SOLVED = "The end is near enough to be solved, so these figures are exact, with every seat playing its best."


class Request(Schema):
    agent: str
    rollouts: int = Field(ge=0, le=MAX_ROLLOUTS)
    seed: int = Field(ge=0, lt=2**63)


def advise(
    state: pyspiel.State | str | PathLike[str],
    agent: str = "net",
    rollouts: int = 0,
    seed: int = 0,
    *,
    show: Show = silent,
) -> pd.DataFrame:
    """A row for each legal move, best first: `action`, `prior`, `visits`, `win`, `lead` and the `turn` it leads to.

    `win` is the mover's chance, and `lead` its final points over the table's mean. What the agent does not know is NaN.
    With `rollouts`, both come from playing each move out that often; `win` then has an interval, and so has its `gap`
    to the best. Near the end of a game the figures are exact. `attrs["findings"]` says what the table shows, and
    `show(done, total)` is told how far the rollouts are.
    """
    request = validate(Request, {"agent": agent, "rollouts": rollouts, "seed": seed}, "")
    state = state if isinstance(state, pyspiel.State) else load_position(state)
    if state.current_player() < 0:
        raise InputError(
            "no seat has a move here, as " + ("chance is next" if state.is_chance_node() else "the game is over")
        )
    adviser, position = load_agent(request.agent, state.get_game()), position_of(state)
    opinion, is_solved = _opinion(adviser, state, request)
    table = pd.DataFrame({"action": state.legal_actions(), **opinion})
    table.index = pd.Index([state.action_to_string(action) for action in table["action"]], name="move")
    if request.rollouts:
        adviser.about.compiled()
        table = table.assign(
            **(_exactly(table["win"]) if is_solved else _rolled_out(adviser, state.position, request, show))
        )
    if position and adviser.player:
        quick = quick_agents(adviser)[0]
        table["turn"] = [_whole_turn(quick, state, action, request.seed) for action in table["action"]]
    # A tree's rarely tried moves have noisy values, so there the visits decide.
    by_search = ["visits"] * (not request.rollouts and not is_solved and table["visits"].nunique() > 1)
    table = table.sort_values([*by_search, "win", "lead", "prior"], ascending=False, kind="stable")
    table.attrs["findings"] = [SOLVED, *notices(adviser)] if is_solved else _findings(table, adviser)
    return table


def _opinion(agent: Agent, state: pyspiel.State, request: Request) -> tuple[dict[str, Any], bool]:
    """The columns, and whether they are exact."""
    seat, seed = state.current_player(), request.seed
    if agent.judges_positions:
        appraiser = Appraiser(agent)
        moves = appraiser.searched(state.position, seed)
        moves = appraiser.solve(state.position, moves, SOLVABLE + min(1000 * request.rollouts, 100 * SOLVABLE))
        columns = {
            "prior": moves.priors,
            "visits": moves.visits,
            "win": moves.wins[:, seat],
            "lead": moves.leads[:, seat],
        }
        return columns, moves.is_solved
    bot = agent.bot(seat, seed)  # a user's may have only `step`
    policy = (
        bot.step_with_policy(state.clone())[0] if hasattr(bot, "step_with_policy") else [(bot.step(state.clone()), 1)]
    )
    priors = [float(dict(policy).get(action, 0)) for action in state.legal_actions()]
    return {"prior": priors, "visits": 0, "win": np.nan, "lead": np.nan}, False


def _exactly(wins: "pd.Series[float]") -> dict[str, Any]:
    """Intervals as wide as rounding errors."""
    gaps = wins.max() - wins
    low, high = ([(values + sign * EVEN).clip(0, 1) for values in (wins, gaps)] for sign in (-1, 1))
    return {"ci_low": low[0], "ci_high": high[0], "gap": gaps, "gap_low": low[1], "gap_high": high[1]}


def roll_moves(
    agent: Agent, position: Position, actions: Sequence[int], count: int, seed: int, show: Show = silent
) -> list[Ends]:
    """Play each action out `count` times. The n-th rollouts of all of them meet the same luck."""
    (quick, opener), lucks, ends = quick_agents(agent), np.random.default_rng(seed).integers(2**62, size=count), []
    for index, action in enumerate(actions):
        (after := Position(position.ruleset, position.state)).apply(action)
        states = copies(position.ruleset, after.state, count)
        ends.append(
            roll_out(
                position.ruleset,
                states,
                lucks,
                [compiled(quick)],
                opener=compiled(opener),
                opening=OPENING,
                show=part_of(show, index, len(actions)),
            )
        )
    return ends


def paired_wins(ends: Sequence[Ends], seat: int) -> list[Estimate]:
    return [mean_of(end.wins[:, seat]) for end in ends]


def _rolled_out(agent: Agent, position: Position, request: Request, show: Show) -> dict[str, Any]:
    """The gaps' intervals hold all at once, and so allow for the best having been picked."""
    ends = roll_moves(agent, position, position.choices(), request.rollouts, request.seed, show)
    wins, leads = paired_wins(ends, position.mover), [end.leads[:, position.mover].mean() for end in ends]
    best = max(range(len(wins)), key=lambda index: (wins[index].value, leads[index]))
    gaps = behind(wins, best)
    columns = dict(zip(("win", "ci_low", "ci_high"), np.transpose([win.clipped() for win in wins]), strict=True))
    return columns | {"lead": leads} | dict(zip(("gap", "gap_low", "gap_high"), np.transpose(gaps), strict=True))


def _whole_turn(quick: Agent, state: pyspiel.State, action: int, seed: int) -> str:
    """How the mover would go on, up to a rival's decision or the next turn. Chance's part is in brackets."""
    seat, game, state = state.current_player(), quick.about, state.clone()
    bot, deal = CompiledBot(quick, seed), game.dealer(seed)
    said, shown = list[str](), 0
    mark = game.turn_mark(state)
    while len(said) < LONGEST_TURN:
        is_chance = state.is_chance_node()
        said.append(f"[{state.action_to_string(action)}]" if is_chance else state.action_to_string(action))
        shown = shown if is_chance else len(said)
        state.apply_action(action)
        if state.current_player() == CHANCE:
            action = deal(state)
            continue
        last_mark, mark = mark, game.turn_mark(state)
        if state.current_player() != seat or begins_turn(last_mark, mark):
            break
        action = bot.step(state)
    return ", ".join(said[:shown])


def _findings(table: pd.DataFrame, agent: Agent) -> list[str]:
    best, findings = table.index[0], []
    if "gap" in table and len(table) > 1:
        close = [repr(move) for move in table.index[1:][table["gap_low"].iloc[1:] <= 0]]
        findings.append(
            f"{best!r} did best, but these rollouts cannot tell it from {words.listed(close)}."
            if close
            else f"{best!r} is the best move, by at least {100 * table['gap_low'].iloc[1:].min():.1f} points."
        )
    elif table["win"].notna().any():
        findings.append("These are the agent's estimates. Ask for rollouts to get intervals.")
    return findings + notices(agent)


def notices(agent: Agent) -> list[str]:
    """What a reader must know before trusting the agent's figures."""
    strange = f'The network learned another variant; `durbar adapt "{agent.about.spec}" --out DIR` teaches it this one.'
    return [strange] * (not agent.knows_variant) + [agent.about.caveat] * bool(agent.about.caveat)
