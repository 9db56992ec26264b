"""What can go wrong with a table in its user's hands: cells that are empty or text, and rows lost or repeated."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables

_WHOLE_NUMBERS = "seat", "players", "rank"
_OF_FINISHED_GAMES = "score", "length", "periods"
_KEYS = "chance_seed", "game_id", "block", "run_id", "variant", "game", "lineup", "agent"
_STATUSES = "finished", "forfeit"
_ENOUGH_GAMES = 30  # for it to be strange that some seat or agent never wins


def cleaned(rows: pd.DataFrame) -> pd.DataFrame:
    """The table with numbers as numbers and names as categories, or an error that names the column that is neither."""
    given = {str(name): column for name, column in rows.items()}
    columns = dict(given)
    for name in (name for name in (*_KEYS, "status") if name in given and given[name].hasnans):
        _refuse(given[name], given[name].isna().to_numpy(), "should not be empty")
    if "status" in given:
        _refuse(given["status"], ~given["status"].isin(_STATUSES).to_numpy(), "should be finished or forfeit")
    for name in (name for name in ("chance_seed", "game_id", "block") if name in given):
        columns[name] = numbers(given[name]) if is_mostly_numbers(given[name]) else given[name]
    for name in (name for name in ("win", *_WHOLE_NUMBERS, *_OF_FINISHED_GAMES) if name in given):
        columns[name] = numbers(given[name])
        values = columns[name].to_numpy()
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            wanted = ~tables.forfeited(rows) if name in _OF_FINISHED_GAMES else True
            _refuse(given[name], ~np.isfinite(values) & wanted, "should hold a number")
        if name == "win":
            _refuse(given[name], (values < 0) | (values > 1), "should be a share from 0 to 1")
        elif name in _WHOLE_NUMBERS:
            least, is_float = int(name != "seat"), values.dtype.kind == "f"
            wrong = (values < least) | (values > 1000) | (is_float and values % 1 != 0)
            _refuse(given[name], wrong, f"should be a whole number from {least} to 1,000")
            columns[name] = columns[name] if values.dtype.kind == "i" else columns[name].astype(np.int16)
    for name in (name for name in ("variant", "agent") if name in given and given[name].dtype != "category"):
        names = given[name].astype(str)  # variants keep their order, so that the baseline comes first
        columns[name] = names.astype(pd.CategoricalDtype(list(names.unique()) if name == "variant" else None))
    changed = {name: column.array for name, column in columns.items() if column is not given[name]}
    return (rows.assign(**changed) if changed else rows).reset_index(drop=True)


def numbers(column: pd.Series) -> pd.Series:
    """A column in one of NumPy's numeric types. An empty cell is NaN, and text is an error."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return column
    converted = pd.to_numeric(column.astype(object), errors="coerce")
    _refuse(column, (converted.isna() & column.notna()).to_numpy(), "should hold a number")
    return converted if converted.dtype.kind in "iuf" else converted.astype(float)


def is_mostly_numbers(column: pd.Series) -> bool:
    """As a column of numbers is, once a spreadsheet has put text in one of its cells."""
    if pd.api.types.is_numeric_dtype(column):
        return True
    some = column.iloc[:1000].dropna()
    return column.dtype != "category" and bool(pd.to_numeric(some, errors="coerce").notna().sum() > len(some) / 2)


def _refuse(column: pd.Series, wrong: np.ndarray, rule: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        found = "is empty" if pd.isna(column.iloc[row]) else f"holds {str(column.iloc[row])!r:.40}"
        raise InputError(
            f"the column {column.name!r} {rule}, but row {column.index[row]} {found}; mend that cell, or drop its game"
        )


def without_repeated_rows(rows: pd.DataFrame, doubt: Callable[[str], None]) -> pd.DataFrame:
    """As when a run is joined with itself, or with its own extension."""
    if "game_id" not in rows:
        return rows
    games, _ = tables.number_by(rows, *tables.GAME)
    games *= int(rows["seat"].max()) + 1
    games += rows["seat"].to_numpy()
    if (games[1:] > games[:-1]).all() or not (again := pd.Series(games).duplicated().to_numpy()).any():
        return rows
    if (again & ~rows.duplicated().to_numpy()).any():
        raise InputError(
            "some games have two different rows for one 'seat'; load the results with 'run_id' and 'variant'"
        )
    doubt(f"{again.sum():,} rows repeat the 'game_id' and 'seat' of others in the same run, and count once.")
    return rows[~again]


def with_players(rows: pd.DataFrame) -> pd.DataFrame:
    """Players are counted before a split can leave a group without its last seat."""
    if "players" in rows:
        _refuse(rows["seat"], (rows["seat"] >= rows["players"]).to_numpy(), "should be below 'players'")
        return rows
    variants = [rows[key] for key in tables.NEVER_POOLED if key in rows]
    last = rows["seat"].groupby(variants, observed=True).transform("max") if variants else rows["seat"].max()
    return rows.assign(players=last + 1)


def lost_rows(rows: pd.DataFrame) -> str:
    """What shows that some seats of some games were filtered out, if anything does. For a chunk of one variant."""
    games, examples = tables.number_by(rows, *tables.GAME)  # without `game_id` these are clusters
    players, seat = tables.count_players(rows), rows["seat"].to_numpy()
    counts = np.bincount(games * players + seat, minlength=len(examples) * players).reshape(-1, players)
    if (counts == counts[:, :1]).all():
        return "" if np.allclose(np.bincount(games, rows["win"]), counts[:, 0], atol=0.02) else UNEVEN_WINS
    if len(absent := np.flatnonzero(~counts.any(axis=0))):
        return f"The column 'seat' has no rows for seat {absent[0]}."
    if (wins := rows["win"].to_numpy()).all() or not wins.any():
        return "Rows were picked by 'win' or 'rank': only winners or only losers are left."
    mixed = "" if "variant" in rows else " Or the table mixes variants, and lacks the column 'variant'."
    return f"Some games lack a row for some 'seat', as after a filter on 'agent', 'win', 'rank' or 'score'.{mixed}"


UNEVEN_WINS = "The column 'win' does not add up to 1 in every game, so it was edited or a 'seat' was filtered out."


def hidden_variants(rows: pd.DataFrame) -> str:
    """Variants share their seeds, so a cluster with more games than one line-up has rotations holds several."""
    if "variant" in rows:
        return ""
    most = tables.count_players(rows) if "agent" in rows and tables.varies(rows["agent"]) else 1
    if np.bincount(tables.number_by(rows[rows["seat"] == 0], "chance_seed", "run_id")[0], minlength=1).max() <= most:
        return ""
    lacking = "'variant'" if "agent" in rows else "'variant' and 'agent'"
    return f"Several games share each seed, so variants or agents may be pooled here; load the table with {lacking}."


def picked_games(rows: pd.DataFrame) -> str:
    """A seat or an agent that never wins, in a table with holes in it. For all the rows of one variant."""
    if "block" not in rows or len(rows) < _ENOUGH_GAMES * tables.count_players(rows):
        return ""
    for name in (name for name in ("seat", "agent") if name in rows):
        codes, values = tables.levels(rows[name])
        winless = np.flatnonzero((np.bincount(codes, rows["win"]) == 0) & (np.bincount(codes) > 0))
        if len(winless) and any(map(_has_holes, (part for _, part in tables.split(rows, _present(rows))))):
            return (
                f"Games are missing here and there, and {name} {values[winless[0]]} wins none of the rest. If they "
                "were picked by 'win', 'rank' or 'score', these figures only reflect that."
            )
    return ""


def _present(rows: pd.DataFrame) -> list[str]:
    return [name for name in ("run_id", "lineup") if name in rows]


def _has_holes(rows: pd.DataFrame) -> bool:
    """One line-up's blocks come at even steps, and all but the first and last are of one size."""
    blocks, sizes = np.unique(rows["block"], return_counts=True)
    return len(set(np.diff(blocks))) > 1 or len(set(sizes[1:-1])) > 1
