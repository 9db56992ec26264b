"""Every analysis by its name on the command line: how to make its table from a stored run, and how to draw it."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import games, matchups, moves, ratings, seats, stored, tables, variants, win_rates
from durbar.experiments.storage.runs import Run


@dataclass(frozen=True)
class Analysis:
    table: Callable[..., pd.DataFrame]  # (results, **options), or (run, results) if `needs_run`
    plot: str  # a function of `plots`, which is slow to import
    options: tuple[str, ...] = ("by",)
    needs_run: bool = False
    light: bool = False  # it reads only `tables.COLUMNS`


def _replayed(table: Callable[[moves.Trace], pd.DataFrame], plot: str) -> Analysis:
    return Analysis(lambda run, results: stored.from_replays(run, results, table), plot, (), True, True)


ANALYSES = {
    "seats": Analysis(
        lambda results, by=None: seats.seat_advantage(results, by, warn=False), "seat_advantage", light=True
    ),
    "fairness": Analysis(seats.fairness, "fairness", (), light=True),
    "wins": Analysis(win_rates.win_rates, "win_rates", ("by", "of"), light=True),
    "ratings": Analysis(ratings.ratings, "ratings", ("by", "fit", "anchor"), light=True),
    "head-to-head": Analysis(matchups.head_to_head, "head_to_head", light=True),
    "alpha-rank": Analysis(matchups.alpha_rank, "alpha_rank", ("by", "alpha"), light=True),
    "ladder": Analysis(stored.skill_ladder, "skill_ladder", (), needs_run=True, light=True),
    "variants": Analysis(variants.compare_variants, "compare_variants", ("baseline",)),
    "games": Analysis(games.game_summary, "game_summary"),
    "points": Analysis(games.point_sources, "point_sources"),
    "measures": Analysis(games.winners_and_losers, "winners_and_losers"),
    "actions": _replayed(lambda trace: moves.action_use(trace.choices), "action_use"),
    "scores": _replayed(lambda trace: moves.score_over_time(trace.standings), "score_over_time"),
    "leads": _replayed(lambda trace: moves.lead_changes(trace.standings), "game_summary"),
    "forfeits": Analysis(win_rates.forfeits, "forfeits", (), light=True),
}


def analyse(folder: str | PathLike[str], what: str, *, variant: str | None = None, **options: Any) -> pd.DataFrame:
    """The table that `durbar analyse` prints, for one variant of a stored run or for all. Options are as its flags."""
    what, run = find("analysis", what, ANALYSES), Run(folder)
    analysis = ANALYSES[what]
    for name in sorted(options.keys() - analysis.options):
        takers = ", ".join(key for key, other in ANALYSES.items() if name in other.options) or "none"
        raise InputError(f"the option {name!r} does not apply to {what}, only to {takers}; leave it out")
    if (shard := next(run.shards(), None)) is None:
        raise InputError(f"{folder} holds no finished game yet; try again later")
    sample = shard[:0].to_pandas()
    named = [*tables.factors(sample, options.get("by")), *tables.factors(sample, options.get("of"))]
    results = run.results(list(dict.fromkeys([*tables.COLUMNS, *named])) if analysis.light else None)
    if variant is not None:
        results = results[results["variant"] == find("variant", variant, (v.label for v in run.variants))]
    return analysis.table(run, results) if analysis.needs_run else analysis.table(results, **options)
