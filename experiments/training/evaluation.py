"""The points of the learning curve: a network against a table of each opponent. And what they show."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.referee import Fault
from durbar.engine.inputs import fold
from durbar.engine.loading.registry import running
from durbar.experiments.cluster.workers import Workers
from durbar.experiments.errors import BotError
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.tournament.duels import Duel, duel
from durbar.experiments.training.config import PAST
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


def measure(pool: Workers, match: Match, games: int, seconds: float = math.inf) -> Row:
    """Up to `games`, for about so long. The seeds are always the same, so the curve shows learning and not luck."""
    seats, shared, parts = match.parcel.game.num_players(), pool.share(match), list[tuple[int, Duel]]()
    started, done, most = time.monotonic(), 0, math.ceil(games / seats)
    wanted = most if math.isinf(seconds) else min(pool.count, most)  # blocks
    while wanted > done:
        ends = np.unique(np.linspace(done, wanted, pool.count + 1).astype(int)) * seats
        parts += pool.results(_play, ((shared, first, last) for first, last in pairwise(ends.tolist())))
        done = wanted
        wanted = int(min(done * seconds / (time.monotonic() - started), done * GROWTH, most))
    played = Duel(*map(np.concatenate, zip(*(part for _, part in sorted(parts)), strict=True)))
    leads = [figure if math.isfinite(figure) else None for figure in played.lead()]
    return {
        "games": played.wins.size,
        **dict(zip(("win_rate", "ci_low", "ci_high"), played.win_rate(), strict=True)),
        "margin": float(played.margins.mean()),
        **dict(zip(("lead", "lead_low", "lead_high"), leads, strict=True)),
    }


def _play(match: Match, first: int, last: int) -> tuple[int, Duel]:
    game = match.parcel.game
    network = NetAgent(game, {"simulations": match.simulations}, match.network)
    opponent = NetAgent(game, {"simulations": 0}, match.past) if match.past else match.parcel.agents[0]
    try:
        with running(match.network.description.game, Fault):
            return first, duel(network, opponent, last, match.seed, first)
    except Fault as fault:
        raise BotError(f"in an evaluation, {opponent.spec} {fault.cause}") from None


def edge(row: Row, plan: Plan) -> tuple[float, float, float]:
    """How far above even it did, by what it plays for."""
    if plan.config.objective == "wins":
        even = 1 / plan.game.players
        return row["win_rate"] - even, row["ci_low"] - even, row["ci_high"] - even
    sign = -1 if plan.survey.lowest_wins else 1
    low, high = sorted(sign * end for end in _lead(row)[1:])
    return sign * row["lead"], low, high


def _lead(row: Row) -> tuple[float, float, float]:
    return (
        (row["lead"], -math.inf, math.inf)
        if row["lead_low"] is None
        else (row["lead"], row["lead_low"], row["lead_high"])
    )


def in_words(row: Row, objective: str) -> str:
    if objective == "wins":
        return f"wins {words.percent(row['win_rate'], row['ci_low'], row['ci_high'])} against {row['opponent']}"
    return f"leads by {words.amount(*_lead(row), signed=True)} against {row['opponent']}"


def findings(rows: Sequence[Row], plan: Plan) -> list[str]:
    """Whether it learned, by the last evaluation."""
    found, opponents = [], plan.opponents
    for row in rows:
        name, (value, low, high) = row["opponent"], edge(row, plan)
        games, search = words.count(row["games"], "game"), words.searching(plan.config.evaluation.simulations)
        figures = f"it {in_words(row, plan.config.objective)} in {games}, {search}"
        if fold(name) == PAST and low > 0:
            found.append("It beats its earlier self, so a longer training may make it stronger still.")
        elif name in opponents and _is_search(opponents[name].parameters, opponents[name].network):
            if low > 0:
                found.insert(0, f"It has learned to beat search: {figures}.")
            elif high > 0 and (value > 0 or row["games"] < FEW_GAMES):
                found.insert(0, f"It is not shown to be better than search: {figures}. A `durbar run` can tell.")
            else:
                found.insert(0, f"It is no better than search: {figures}. Train it for longer before you rely on it.")
    return found


def _is_search(parameters: Mapping[str, Any], network: Checkpoint | None) -> bool:
    return bool(parameters.get("simulations")) and network is None
