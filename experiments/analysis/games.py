"""How games go, from the results table: their length and margins, and what winners have that the others lack."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.intervals import Units, seen_range
from durbar.experiments.analysis.tables import By

POINTS = "points_"
_STANDARD = (*tables.COLUMNS, "schedule", "length", "periods")


def declared_measures(results: pd.DataFrame, *, numeric: bool = True) -> list[str]:
    """The columns that the game itself recorded: the numeric ones, or the labels."""
    own = [str(name) for name in results.columns if name not in _STANDARD]
    return [name for name in own if pd.api.types.is_numeric_dtype(results[name]) == numeric]


def per_game(results: pd.DataFrame) -> pd.DataFrame:
    """One row for each finished game of one variant: `length`, `periods`, `winning_score`, `margin`, `shared_win`.

    The margin is the winner's score less the runner-up's.
    """
    rows = tables.finished(results, "game_id", "score", "rank", also=("length", "periods"))
    grid = tables.by_game(rows)
    scores, ranks = rows["score"].to_numpy()[grid].astype(float), rows["rank"].to_numpy()[grid]
    top = np.take_along_axis(scores, np.lexsort((-scores, ranks))[:, :2], axis=1)
    shared = (ranks == 1).sum(axis=1) > 1
    games = rows[[name for name in ("game_id", "chance_seed", "lineup", "length", "periods") if name in rows]]
    return games.iloc[grid[:, 0]].assign(
        winning_score=top[:, 0], margin=np.where(shared, 0, top[:, 0] - top[:, 1]), shared_win=shared
    )


def game_summary(results: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """For each figure of `per_game`: its mean with a 95% interval, and its 5th, 50th and 95th percentiles."""
    split = tables.factors(results, by)
    rows = tables.finished(results, *split, also=("length", "periods"))
    return tables.each_group(rows, lambda group: summarise(per_game(group)), split)


def summarise(games: pd.DataFrame) -> pd.DataFrame:
    """Summarise the figures in a table with a row for each game. A true-or-false one is given as a percentage."""
    units, lines = Units(games), {}
    for name in games.columns.drop(["game_id", "chance_seed", "lineup"], errors="ignore"):
        values = games[name].to_numpy()
        if values.dtype == bool:
            name, values = f"{name}_percent", 100.0 * values
            mean = units.mean(values, bounds=(0, 100)).clipped()
        else:
            mean = units.mean(values, bounds=seen_range(values)).unclipped()
        lines[name] = (len(games), *mean, *np.percentile(values, [5, 50, 95], method="inverted_cdf"))
    columns = ["games", "mean", "ci_low", "ci_high", "p5", "median", "p95"]
    return pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="measure"), columns)


def point_sources(results: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """Where points come from: `winners_and_losers` for the game's `points_*` columns."""
    if not (sources := [name for name in declared_measures(results) if name.startswith(POINTS)]):
        raise InputError("this game does not record where its points come from")
    table = winners_and_losers(results, sources, by)
    return table.rename(index=lambda name: name.removeprefix(POINTS), level="measure")


def winners_and_losers(results: pd.DataFrame, columns: Sequence[str] | None = None, by: By = None) -> pd.DataFrame:
    """The mean of each column among winners and among the rest, and the difference, with 95% intervals.

    The columns are by default all the game's own numeric measures. Games in which all seats tie are left out. A
    difference says what winners did, which need not be why they won.
    """
    names = declared_measures(results) if columns is None else tables.factors(results, columns)
    if not names:
        raise InputError("this game records no measures of its own")
    split = tables.factors(results, by)
    return tables.each_group(tables.finished(results, "game_id", *names, *split), lambda g: _contrast(g, names), split)


def _contrast(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    units, wins, lines = Units(rows), rows["win"].to_numpy(), {}
    game, _ = tables.number_by(rows, "game_id", "run_id")
    drawn = np.bincount(game, wins > 0)[game] == rows["players"] if "players" in rows else np.zeros(len(rows), bool)
    sides = np.where(drawn, 0, wins), (wins == 0).astype(wins.dtype)
    for name in names:
        values = rows[name].to_numpy(float, na_value=np.nan)
        if not (known := ~np.isnan(values)).any():  # a measure of another game in the same table
            continue
        bounds = seen_range(values[known])
        winners, losers = (units.ratio(units.totals(values * s, known), units.totals(s, known), bounds) for s in sides)
        lines[name] = (*winners.unclipped(), *losers.unclipped(), *(winners - losers).unclipped())
    columns = ["winners", "winners_low", "winners_high", "losers", "losers_low", "losers_high"]
    index = pd.Index(list(lines), name="measure")
    return pd.DataFrame(list(lines.values()), index, [*columns, "difference", "ci_low", "ci_high"])
