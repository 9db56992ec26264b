"""Every analysis by its name on the command line: how to make its table from a stored run, and how to draw it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, find, printable
from durbar.experiments.analysis import (
    games,
    matchups,
    moves,
    offers,
    ratings,
    seats,
    several,
    skill,
    stored,
    variants,
    win_rates,
)
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.analysis.several import Folders
from durbar.experiments.storage.runs import Run


@dataclass(frozen=True)
class Analysis:
    table: Callable[..., pd.DataFrame]  # (results, **options)
    plot: str  # a function of `plots`, which is slow to import
    options: tuple[str, ...] = ("by",)
    joins: bool = True  # whether it can pool several runs; else it gives each its own rows


def _replayed(table: Callable[[moves.Trace], pd.DataFrame], plot: str, by_words: bool = True) -> Analysis:
    return Analysis(lambda results: stored.from_replays(results, table, by_words), plot, (), joins=False)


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
    "times": Analysis(stored.times, "times", (), joins=False),
    "forfeits": Analysis(win_rates.forfeits, "forfeits", ()),
}


def analyse(folder: Folders, what: str, *, variant: str | None = None, **options: Any) -> pd.DataFrame:
    """One of `ANALYSES`, of a stored run or of several together, for one variant or for all."""
    what, runs = find("analysis", what, ANALYSES), several.open_runs(folder)
    if unknown := options.keys() - ANALYSES[what].options:
        name = min(unknown)
        takers = ", ".join(key for key, other in ANALYSES.items() if name in other.options) or "none"
        raise InputError(f"the option {name!r} does not apply to {what}, only to {takers}; leave it out")
    for run in runs:
        run.warn_of_missing_games()
    runs, variant = several.with_variant(runs, variant)
    return of_runs(runs, what, variant, **options)


def of_runs(runs: list[Run], what: str, variant: str | None = None, **options: Any) -> pd.DataFrame:
    analysis = ANALYSES[what]

    def alone(run: Run) -> pd.DataFrame:
        return analysis.table(Stored(run) if variant is None else Stored(run).only(variant), **options)

    if len(runs) == 1 or not analysis.joins:
        return several.side_by_side(runs, alone)
    rows, doubts = several.joined(runs, variant)
    if what == "ladder":
        specs = {(one.label, agent.name): agent.spec for run in runs for one in run.variants for agent in one.agents}
        table = skill.skill_ladder(rows, specs)
    else:
        table = analysis.table(rows, **options)
    for doubt in doubts:
        warnings.warn(printable(doubt), DoubtWarning, stacklevel=3)
    table.attrs["doubts"] = [*doubts, *table.attrs.get("doubts", ())]
    return table
