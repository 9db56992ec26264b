"""Every analysis by its name on the command line: how to make its table from a stored run, and how to draw it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import games, matchups, moves, offers, ratings, seats, stored, variants, win_rates
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.storage.runs import Run


@dataclass(frozen=True)
class Analysis:
    table: Callable[..., pd.DataFrame]  # (results, **options)
    plot: str  # a function of `plots`, which is slow to import
    options: tuple[str, ...] = ("by",)


def _replayed(table: Callable[[moves.Trace], pd.DataFrame], plot: str, by_words: bool = True) -> Analysis:
    return Analysis(lambda results: stored.from_replays(results, table, by_words), plot, ())


ANALYSES = {
    "seats": Analysis(partial(seats.seat_advantage, warn=False), "seat_advantage", ("by", "objective")),
    "fairness": Analysis(seats.fairness, "fairness", ("objective",)),
    "wins": Analysis(win_rates.win_rates, "win_rates", ("by", "of", "objective")),
    "ratings": Analysis(ratings.ratings, "ratings", ("by", "fit", "anchor", "objective")),
    "head-to-head": Analysis(matchups.head_to_head, "head_to_head", ("by", "objective")),
    "alpha-rank": Analysis(matchups.alpha_rank, "alpha_rank", ("by", "alpha")),
    "ladder": Analysis(stored.skill_ladder, "skill_ladder", ()),
    "variants": Analysis(variants.compare_variants, "compare_variants", ("baseline",)),
    "games": Analysis(games.game_summary, "game_summary"),
    "points": Analysis(games.point_sources, "point_sources"),
    "measures": Analysis(games.winners_and_losers, "winners_and_losers"),
    "actions": _replayed(lambda trace: moves.action_use(trace.choices), "action_use"),
    "choices": _replayed(lambda trace: offers.take_rates(trace.offers, trace.choices), "take_rates", False),
    "scores": _replayed(lambda trace: moves.score_over_time(trace.standings), "score_over_time"),
    "leads": _replayed(lambda trace: moves.lead_changes(trace.standings), "game_summary"),
    "forfeits": Analysis(win_rates.forfeits, "forfeits", ()),
}


def analyse(folder: str | PathLike[str], what: str, *, variant: str | None = None, **options: Any) -> pd.DataFrame:
    """One of `ANALYSES`, for one variant of a stored run or for all."""
    what, run = find("analysis", what, ANALYSES), Run(folder)
    analysis = ANALYSES[what]
    if unknown := options.keys() - analysis.options:
        name = min(unknown)
        takers = ", ".join(key for key, other in ANALYSES.items() if name in other.options) or "none"
        raise InputError(f"the option {name!r} does not apply to {what}, only to {takers}; leave it out")
    results = Stored(run) if variant is None else Stored(run).only(variant)
    run.warn_of_missing_games()
    if not results.agents:
        raise InputError(f"{folder} holds no finished game yet; try again later")
    return analysis.table(results, **options)
