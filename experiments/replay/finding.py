"""Finding games in a stored run, shard by shard."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from durbar.engine.inputs import InputError, Schema, find
from durbar.experiments.progress import Show, silent
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import RESULTS, Span

MOST = 100
_COLUMNS = ["game_id", "status", "agent", "score", "rank"]


class Wanted(Schema):
    """A game with `agent` in `seat`, where either may be left open. The margin is the winner's over the runner-up."""

    variant: int = Field(default=0, ge=0)
    agent: str | None = None
    seat: int | None = Field(default=None, ge=0)
    winning_agent: str | None = None
    winning_seat: int | None = Field(default=None, ge=0)
    least_margin: float | None = None
    most_margin: float | None = None
    order: Literal["first", "closest", "widest"] = "first"


def find_games(run: Run, wanted: Wanted, show: Show = silent) -> tuple[list[dict[str, Any]], int]:
    """The first `MOST` of the finished games that fit, and how many there are in all."""
    if wanted.variant >= len(run.variants):
        raise InputError(f"{run.folder} has no variant {wanted.variant}")
    variant, found, count, done = run.variants[wanted.variant], list[dict[str, Any]](), 0, 0
    sign = {"first": 0, "closest": 1, "widest": -1}[wanted.order]
    for span, part in run.holding(RESULTS, Span(wanted.variant, 0, 2**62)):
        shard = run.frame([run.shard(RESULTS, span, _COLUMNS, part)])
        shard = shard[shard["status"] == "finished"]
        ids, agents, scores, ranks = (
            shard[name].to_numpy().reshape(-1, variant.players) for name in _COLUMNS if name != "status"
        )
        margins = np.diff(np.sort(scores)[:, -2:])[:, 0]
        winning = _seats(variant, agents, wanted.winning_agent, wanted.winning_seat) & (ranks == 1)
        fits = _seats(variant, agents, wanted.agent, wanted.seat).any(axis=1) & winning.any(axis=1)
        fits &= margins >= (wanted.least_margin or 0)
        fits &= margins <= (np.inf if wanted.most_margin is None else wanted.most_margin)
        rows = np.flatnonzero(fits)
        for row in rows[np.argsort(sign * margins[rows], kind="stable")[:MOST]]:
            seats = {"agents": agents[row].tolist(), "scores": scores[row].tolist(), "ranks": ranks[row].tolist()}
            found.append({"game_id": int(ids[row, 0]), "margin": float(margins[row]), **seats})
        found = sorted(found, key=lambda game: (sign * game["margin"], game["game_id"]))[:MOST]
        count, done = count + len(rows), done + part.games
        show(done, run.games[wanted.variant])
    return found, count


def _seats(variant: Variant, agents: np.ndarray, agent: str | None, seat: int | None) -> np.ndarray:
    """Which seats of each game are this seat, with this agent."""
    fits = np.ones(agents.shape, bool)
    if agent is not None:
        fits &= agents == find("agent", agent, (entrant.name for entrant in variant.agents))
    return fits if seat is None else fits & (np.arange(agents.shape[1]) == seat)
