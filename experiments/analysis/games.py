"""How games go, from the results table: their length and margins, and what winners have that the others lack."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import cells, tables
from durbar.experiments.analysis.checks import Checked, Subject
from durbar.experiments.analysis.chunks import Chunk, Results, Stored
from durbar.experiments.analysis.tables import By
from durbar.experiments.statistics.clusters import Ratio, Running
from durbar.experiments.statistics.estimates import seen_range

POINTS = "points_"
_MAX_DISTINCT = 100_000  # values of one figure, beyond which its percentiles are taken to four digits


def declared_measures(results: Results, *, numeric: bool = True) -> list[str]:
    """The columns that the game itself recorded: the numeric ones, or the labels."""
    own = [str(name) for name in results.columns if name not in tables.STANDARD]
    rows = results.sample if isinstance(results, Stored) else results
    return [name for name in own if cells.is_mostly_numbers(rows[name]) == numeric]


def checked_games(results: Results, subject: Subject, *needed: str, by: Sequence[str] = ()) -> Checked:
    """With all that `each_game` reads."""
    lengths = [name for name in ("length", "periods") if name in results.columns]
    return Checked(results, subject, "game_id", "score", "rank", *lengths, *needed, by=by, whole_games=True)


def per_game(results: pd.DataFrame) -> pd.DataFrame:
    """One row for each finished game: `length`, `periods`, `winning_score`, `margin` and `shared_win`."""
    return pd.concat([each_game(chunk) for _, chunk in checked_games(results, "games").groups()])


def each_game(chunk: Chunk) -> pd.DataFrame:
    """`per_game`, of a chunk. The margin is how far the winner's score is ahead of the runner-up's."""
    grid = chunk.grid.T
    scores, ranks, games = chunk["score"][grid].astype(float), chunk["rank"][grid], np.arange(grid.shape[1])
    leading = []
    for _ in range(2):
        seat = np.where(ranks == ranks.min(axis=0), scores, -np.inf).argmax(axis=0)
        leading.append((scores[seat, games], ranks[seat, games]))
        ranks[seat, games] = chunk.players + 1
    (first, _), (second, place) = leading
    margins = np.where(place == 1, 0, first - second)
    if np.sign(margins).sum() < 0:  # the lowest score wins
        margins = -margins
    kept = chunk.rows.filter(["game_id", "chance_seed", "lineup", "length", "periods"]).iloc[grid[0]]
    return kept.assign(winning_score=first, margin=margins, shared_win=place == 1)


def game_summary(results: Results, by: By = None) -> pd.DataFrame:
    """For each figure of `per_game`: its mean with a 95% interval, and its 5th, 50th and 95th percentiles."""
    checked = checked_games(results, "games", by=tables.factors(results, by))
    return checked.finish(checked.table({key: figures.table() for key, figures in checked.collect(Figures).items()}))


class Figures:
    """A summary of tables with a row for each game. A true-or-false figure is given as a percentage."""

    def __init__(self) -> None:
        self.running = Running()
        self.counts: dict[str, pd.Series] = {}  # of games, by each figure's value

    def add(self, chunk: Chunk) -> None:
        self.add_games(each_game(chunk))

    def add_games(self, games: pd.DataFrame) -> "Figures":
        self.running.begin(clusters := tables.clusters(games))
        for name in games.columns.drop(["game_id", "chance_seed", "lineup"], errors="ignore"):
            values = games[name].to_numpy()
            if is_share := values.dtype == bool:
                name, values = f"{name}_percent", 100.0 * values
            self.running.put(name, clusters.average(values, None, (0, 100) if is_share else seen_range(values)))
            counts = pd.Series(values).value_counts(sort=False).add(self.counts.get(name, 0), fill_value=0)
            if len(counts) > _MAX_DISTINCT:
                counts = counts.groupby(np.char.mod("%.4g", counts.index).astype(float)).sum()
            self.counts[name] = counts.sort_index()
        return self

    def table(self) -> pd.DataFrame:
        lines = {}
        for name, counts in self.counts.items():
            mean, games = self.running.estimate(name), int(counts.sum())
            percentiles = counts.index[(100 * counts.cumsum()).searchsorted(games * np.array([5, 50, 95]))]
            lines[name] = (games, *(mean.clipped() if name.endswith("_percent") else mean.unclipped()), *percentiles)
        columns = ["games", "mean", "ci_low", "ci_high", "p5", "median", "p95"]
        return pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="measure"), columns)


def point_sources(results: Results, by: By = None) -> pd.DataFrame:
    """Where points come from: `winners_and_losers` for the game's `points_*` columns."""
    if not (sources := [name for name in declared_measures(results) if name.startswith(POINTS)]):
        raise InputError("this game does not record where its points come from")
    table = winners_and_losers(results, sources, by)
    return table.rename(index=lambda name: name.removeprefix(POINTS), level="measure")


def winners_and_losers(results: Results, columns: Sequence[str] | None = None, by: By = None) -> pd.DataFrame:
    """The mean of each column among winners and among the rest, and the difference, with 95% intervals.

    The columns are by default all the game's own numeric measures. Games in which all seats tie are left out. A
    difference says what winners did, which need not be why they won.
    """
    names = declared_measures(results) if columns is None else tables.factors(results, columns)
    if not names:
        raise InputError("this game records no measures of its own")
    checked = Checked(results, "games", "game_id", *names, by=tables.factors(results, by))
    contrasts = checked.collect(lambda: Contrast(names))
    return checked.finish(checked.table({key: contrast.table() for key, contrast in contrasts.items()}))


class Contrast:
    def __init__(self, names: Sequence[str], seat_odds: np.ndarray | None = None) -> None:
        """With each seat's odds of winning, losers are weighted to sit where the winners do."""
        self.names, self.seat_odds, self.running = names, seat_odds, Running()

    def add(self, chunk: Chunk) -> None:
        clusters, wins = chunk.clusters, chunk["win"]
        drawn = np.bincount(chunk.games, wins > 0)[chunk.games] == chunk.players
        lost = (wins == 0) * (1.0 if self.seat_odds is None else self.seat_odds[chunk["seat"]])
        sides = [(np.flatnonzero(share), share[share > 0]) for share in (np.where(drawn, 0, wins), lost)]
        owners = [clusters.codes[rows] for rows, _ in sides]

        def totals(values: np.ndarray) -> list[np.ndarray]:
            return [
                np.bincount(o, values[r] * share, clusters.count) for o, (r, share) in zip(owners, sides, strict=True)
            ]

        self.running.begin(clusters)
        everyone = totals(np.ones(len(wins)))
        for name in self.names:
            values = cells.numbers(chunk.rows[name]).to_numpy()
            if (known := np.isfinite(values)).all():
                sums, sizes, bounds = totals(values), everyone, seen_range(values)
            elif known.any():  # or else it is a measure of another game in the same table
                sums, sizes, bounds = totals(np.where(known, values, 0)), totals(known), seen_range(values[known])
            else:
                continue
            self.running.put(name, Ratio(sums[0], sizes[0], bounds), Ratio(sums[1], sizes[1], bounds))

    def table(self) -> pd.DataFrame:
        names, signs = [name for name in self.names if name in self.running], ((1, 0), (0, 1), (1, -1))
        lines = [[x for sign in signs for x in self.running.estimate(name, *sign).unclipped()] for name in names]
        columns = ["winners", "winners_low", "winners_high", "losers", "losers_low", "losers_high"]
        return pd.DataFrame(lines, pd.Index(names, name="measure"), [*columns, "difference", "ci_low", "ci_high"])
