"""How often each agent wins, or each level of any other recorded factor."""

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.intervals import Units, outcomes
from durbar.experiments.analysis.tables import By

MAX_LEVELS = 200


def win_rates(results: pd.DataFrame, of: str = "agent", by: By = None) -> pd.DataFrame:
    """Win rate, mean score and mean rank for each value of the column `of`, with 95% intervals.

    Rates are per seat held, so even is 1/players however many seats an agent fills: `games` counts the games that it
    played in, and `seats` the seats that it held. `p_value` tests a whole table against "all win equally often".
    """
    (column,) = tables.factors(results, of)
    split = [name for name in tables.factors(results, by) if name != column]
    return tables.each_group(
        tables.finished(results, "game_id", column, *split), lambda rows: _table(rows, column), split
    )


def _table(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    codes, values = tables.levels(rows[column])
    present = sorted(pd.unique(codes).tolist())
    if len(present) > MAX_LEVELS:
        raise InputError(f"{column!r} takes {len(present):,} values, and the limit is {MAX_LEVELS}; put them in bins")
    games = _count_games(rows, codes, present)
    units, index = Units(rows), pd.Index([values[code] for code in present], name=column)
    table = pd.DataFrame([outcomes(rows, units, codes == code) for code in present], index)
    table.insert(0, "games", games)
    table["p_value"] = units.p_equal(rows["win"].to_numpy(), codes, present)
    return table


def _count_games(rows: pd.DataFrame, codes: np.ndarray, present: list[int]) -> list[int]:
    games, examples = tables.number_by(rows, "game_id", "run_id")
    each_game, counts = rows.filter([tables.COPIES]).iloc[examples], []
    for code in present:
        played = np.zeros(len(examples), bool)
        played[games[codes == code]] = True
        counts.append(tables.count(each_game, played))
    return counts


def forfeits(results: pd.DataFrame) -> pd.DataFrame:
    """The forfeited games of each line-up that has any. Every other analysis leaves them out."""
    games = results.iloc[tables.number_by(results, "game_id", "run_id")[1]]
    lost = pd.Series(tables.forfeited(games), games.index)
    table = lost.groupby([games["variant"], games["lineup"]], observed=True).agg(["size", "sum", "mean"])
    return table.set_axis(["games", "forfeited", "share"], axis=1)[table["sum"] > 0]
