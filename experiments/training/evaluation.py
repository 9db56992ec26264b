"""The points of the learning curve: a network against a table of each opponent. And what they show."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.referee import NOBODY, Fault, OutOfTime, Watch
from durbar.agents.searches.worlds import NoWorldError
from durbar.engine.loading.registry import running
from durbar.experiments.cluster.workers import Workers
from durbar.experiments.errors import BotError
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.hosting.timing import timed, too_slow
from durbar.experiments.tournament.duels import Duel, duel
from durbar.experiments.training.plan import Plan
from durbar.experiments.wording import words

Row = dict[str, Any]
FEW_GAMES = 100
TELLING_GAMES = 20  # fewer say nothing
GROWTH = 6  # of the games played, from one look at the clock to the next


class Match(NamedTuple):
    parcel: Parcel  # the game, and the opponent unless that is `past`
    network: Checkpoint
    past: Checkpoint | None
    simulations: int
    seed: Sequence[int]
    patience: float = 0  # the seconds after which games in Python are given up; 0 for never


def measure(pool: Workers, match: Match, games: int, seconds: float = math.inf) -> Row:
    """Up to `games`, for about so long. The seeds are always the same, so the curve shows learning and not luck.

    It is empty if the first games were given up.
    """
    seats, shared, parts = match.parcel.game.num_players(), pool.share(match), list[tuple[int, Duel]]()
    started, done, most = time.monotonic(), 0, math.ceil(games / seats)
    wanted = most if math.isinf(seconds) else min(pool.count, most)  # blocks
    while wanted > done:
        ends = np.unique(np.linspace(done, wanted, pool.count + 1).astype(int)) * seats
        more = list(pool.results(_play, ((shared, first, last) for first, last in pairwise(ends.tolist()))))
        if any(part is None for _, part in more):
            break
        parts, done = parts + more, wanted
        wanted = int(min(done * seconds / (time.monotonic() - started), done * GROWTH, most))
    if not parts:
        return {}
    played = Duel(*map(np.concatenate, zip(*(part for _, part in sorted(parts)), strict=True)))
    leads = [figure if math.isfinite(figure) else None for figure in played.lead()]
    return {
        "games": played.wins.size,
        **dict(zip(("win_rate", "ci_low", "ci_high"), played.win_rate(), strict=True)),
        "margin": float(played.margins.mean()),
        **dict(zip(("lead", "lead_low", "lead_high"), leads, strict=True)),
    }


def _play(match: Match, first: int, last: int) -> tuple[int, Duel | None]:
    game = match.parcel.game
    network = NetAgent(game, {"simulations": match.simulations}, match.network)
    opponent = NetAgent(game, {"simulations": 0}, match.past) if match.past else match.parcel.agents[0]
    patience = 0 if opponent.runs_compiled else match.patience  # compiling must not be interrupted

    def play(watch: Watch) -> Duel:
        watch(0, 0)
        try:
            return duel(network, opponent, last, match.seed, first)
        finally:
            watch(NOBODY, 0)

    try:
        with running(match.network.description.game, Fault):
            return first, timed(play, patience)
    except Fault as fault:
        if fault.cause != too_slow(patience):
            raise BotError(f"in an evaluation, {opponent.spec} {fault.cause}") from None
    except (OutOfTime, NoWorldError):
        if not patience:
            raise
    return first, None


def edge(row: Row, plan: Plan) -> tuple[float, float, float]:
    """How far above even it did, by what it plays for."""
    if plan.config.objective == "wins":
        even = 1 / plan.game.players
        return row["win_rate"] - even, row["ci_low"] - even, row["ci_high"] - even
    return _lead(row)


def _lead(row: Row) -> tuple[float, float, float]:
    return (
        (row["lead"], -math.inf, math.inf)
        if row["lead_low"] is None
        else (row["lead"], row["lead_low"], row["lead_high"])
    )


def in_words(row: Row, objective: str) -> str:
    if objective == "wins":
        return f"wins {words.percent(row['win_rate'], row['ci_low'], row['ci_high'])} against {row['opponent']}"
    return f"has a lead of {words.amount(*_lead(row), signed=True)} against {row['opponent']}"


def findings(rows: Sequence[Row], plan: Plan) -> list[str]:
    """Whether it learned, by the last evaluation. Search tells most, and comes first."""
    played, found = {row["opponent"]: row for row in rows}, list[str]()
    for name in plan.config.evaluation.opponents:
        opponent, row = plan.opponents.get(name), played.get(name)
        if row is None:
            found.append(f"{name} could not finish its games in the time that they have. A `durbar run` can tell.")
        elif opponent is None:
            found += _against_itself(row, plan)
        elif _is_search(opponent.parameters, opponent.network):
            found.insert(0, _against_search(row, plan))
        else:
            found.append(f"{words.capital(_figures(row, plan))}.")
    return found


def _figures(row: Row, plan: Plan) -> str:
    games, search = words.count(row["games"], "game"), words.searching(plan.config.evaluation.simulations)
    return f"it {in_words(row, plan.config.objective)} in {games}, {search}"


def _against_itself(row: Row, plan: Plan) -> list[str]:
    _, low, high = edge(row, plan)
    if low > 0:
        return ["It beats its earlier self, so a longer training may make it stronger still."]
    return ["It loses to its earlier self, so play has not settled. Train it for longer."] if high < 0 else []


def _against_search(row: Row, plan: Plan) -> str:
    (value, low, high), figures = edge(row, plan), _figures(row, plan)
    if row["games"] < min(TELLING_GAMES, plan.config.evaluation.games):
        games = f"{words.count(row['games'], 'game')} against {row['opponent']}"
        return f"There was time for only {games}, too few to tell whether it beats search. A `durbar run` can tell."
    if low > 0:
        return f"It has learned to beat search: {figures}."
    if high > 0 and (value > 0 or row["games"] < FEW_GAMES):
        return f"It is not shown to be better than search: {figures}. A `durbar run` can tell."
    return f"It is no better than search: {figures}. Train it for longer before you rely on it."


def _is_search(parameters: Mapping[str, Any], network: Checkpoint | None) -> bool:
    return bool(parameters.get("simulations")) and network is None
