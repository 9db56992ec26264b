"""What each legal move in a position is worth."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.optimal import OptimalAgent
from durbar.agents.playing.appraiser import SOLVABLE, appraiser_for, closed_because, judged_by
from durbar.agents.playing.positions import AnyPosition, position_at
from durbar.agents.playing.rollouts import quick_agents
from durbar.agents.searches.solving import EVEN
from durbar.engine.inputs import InputError, validate
from durbar.engine.kernel import CHANCE, begins_turn
from durbar.experiments.progress import Show, silent
from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.gaps import behind
from durbar.experiments.strategy.asking import (
    RESULT,
    Request,
    bounds_of,
    load_judge,
    notices,
    roll_moves,
    with_findings,
)
from durbar.experiments.strategy.situations import read_situation
from durbar.experiments.wording import words

LONGEST_TURN = 40
SOLVED = "The end is near enough to be solved, so these figures are exact, with every seat playing its best."
OF_SOLUTION = "These figures are from the game's solution, with every seat playing its best."
ESTIMATED = "These are the agent's estimates. Ask for rollouts to get intervals."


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
    `show(done, total)` is told how far the rollouts are. An agent that plays for returns gives `return` for `win`.
    """
    request = validate(Request, {"agent": agent, "rollouts": rollouts, "seed": seed}, "")
    state = state if isinstance(state, pyspiel.State) else read_situation(state)
    if state.current_player() < 0:
        reason = "chance is next" if state.is_chance_node() else "the game is over"
        raise InputError(f"no seat has a move here, as {reason}")
    adviser = load_judge(request.agent, state.get_game())
    position, objective = position_at(adviser.about, state), judged_by(adviser)
    opinion, is_solved = _opinion(adviser, state, request)
    table = pd.DataFrame({"action": state.legal_actions(), **opinion})
    table.index = pd.Index([state.action_to_string(action) for action in table["action"]], name="move")
    if request.rollouts:
        columns = _exactly(table["win"]) if is_solved else _rolled_out(adviser, position, request, show)
        table = table.assign(**columns)
    if adviser.runs_compiled:
        quick = quick_agents(adviser)[0]
        table["turn"] = [_whole_turn(quick, state, action, request.seed) for action in table["action"]]
    order = ["win", "lead", "prior"]
    if not (request.rollouts or is_solved):  # a tree's rarely tried moves have noisy values
        order.insert(0, "visits")
    table = table.sort_values(order, ascending=False, kind="stable")
    conclusions = [SOLVED] if is_solved else _conclusions(table, adviser)
    table = table.rename(columns={"win": RESULT[objective]})
    table.attrs["objective"] = objective
    return with_findings(table, conclusions, notices(adviser))


def _opinion(agent: Agent, state: pyspiel.State, request: Request) -> tuple[dict[str, Any], bool]:
    """The columns, and whether they are exact."""
    seat, seed = state.current_player(), request.seed
    if agent.judges_positions and not closed_because(agent.about):
        appraiser, position = appraiser_for(agent), position_at(agent.about, state)
        moves = appraiser.searched(position, seed)
        moves = appraiser.solve(position, moves, SOLVABLE + min(1000 * request.rollouts, 100 * SOLVABLE))
        columns = {
            "prior": moves.priors,
            "visits": moves.visits,
            "win": moves.results[:, seat],
            "lead": moves.leads[:, seat],
        }
        return columns, moves.is_solved
    priors, visits = agent.opinion(state, seed)
    return {"prior": priors, "visits": visits, "win": np.nan, "lead": np.nan}, False


def _exactly(wins: "pd.Series[float]") -> dict[str, Any]:
    """Intervals as wide as rounding errors."""
    gaps = wins.max() - wins
    return {
        "ci_low": (wins - EVEN).clip(0, 1),
        "ci_high": (wins + EVEN).clip(0, 1),
        "gap": gaps,
        "gap_low": (gaps - EVEN).clip(0, 1),
        "gap_high": (gaps + EVEN).clip(0, 1),
    }


def _rolled_out(agent: Agent, position: AnyPosition, request: Request, show: Show) -> dict[str, Any]:
    results, leads = roll_moves(agent, position, position.choices(), request.rollouts, request.seed, show)
    bounds = bounds_of(results, judged_by(agent))
    means = np.array([mean_of(own, bounds).clipped() for own in results])
    best = max(range(len(results)), key=lambda move: (means[move, 0], leads[move]))
    columns = ["win", "ci_low", "ci_high", "lead", "gap", "gap_low", "gap_high"]
    return dict(zip(columns, np.column_stack([means, leads, behind(results, best, bounds)]).T, strict=True))


def _whole_turn(quick: Agent, state: pyspiel.State, action: int, seed: int) -> str:
    """How the mover would go on, up to a rival's decision or the next turn. Chance's part is in brackets."""
    seat, game, state = state.current_player(), quick.about, state.clone()
    bot, deal = quick.bot(seat, seed), game.dealer(seed)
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


def _conclusions(table: pd.DataFrame, adviser: Agent) -> list[str]:
    if "gap" in table and len(table) > 1:
        best, others = table.index[0], table["gap_low"].iloc[1:]
        if close := [repr(move) for move in others.index[others <= 0]]:
            return [f"{best!r} did best, but these rollouts cannot tell it from {words.listed(close)}."]
        return [f"{best!r} is the best move, by at least {words.difference(judged_by(adviser), others.min())}."]
    if "gap" not in table and table["win"].notna().any():
        return [OF_SOLUTION if isinstance(adviser, OptimalAgent) else ESTIMATED]
    return []
