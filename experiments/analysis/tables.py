"""Getting a results table ready: checking its columns, leaving out forfeits, and splitting it into groups."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError, find

By = str | Sequence[str] | None

# Rows that differ in one of these come from different games, whatever else they share.
_NEVER_POOLED = ("variant", "game", "players")
_IDENTITY = ("run_id", "game_id", "block", "chance_seed", "lineup", "status", "seat", "agent", "win")
_REQUIRED = ("chance_seed", "seat", "win")
COPIES = "copies"  # an optional column: how many identical blocks a row's block stands for. See `tally`
MAX_GROUPS = 5_000

COLUMNS = (*_NEVER_POOLED, *_IDENTITY, "score", "rank")
"""All that the seat, agent and rating tables read. Loading only these saves memory on a large run."""


def factors(results: pd.DataFrame, by: By) -> list[str]:
    """The columns that `by` names."""
    names = [by] if isinstance(by, str) else list(by or ())
    return list(dict.fromkeys(find("column", name, map(str, results.columns)) for name in names))


def finished(results: pd.DataFrame, *needed: str, also: Sequence[str] = ()) -> pd.DataFrame:
    """The rows of finished games, with the usual columns, the `needed` ones, and those of `also` that exist."""
    if missing := [name for name in (*_REQUIRED, *needed) if name not in results]:
        raise InputError(f"the results have no column {missing[0]!r}; load them with that column")
    rows = results[[name for name in dict.fromkeys((*COLUMNS, COPIES, *needed, *also)) if name in results]]
    if (forfeit := forfeited(rows)).any():
        rows = rows[~forfeit]
    if rows.empty:
        raise InputError("the results hold no finished game; play some first")
    return rows


def forfeited(rows: pd.DataFrame) -> np.ndarray:
    return (rows["status"] != "finished").to_numpy() if "status" in rows else np.zeros(len(rows), bool)


def count(rows: pd.DataFrame, where: np.ndarray) -> int:
    """How many rows the mask picks."""
    return int(rows[COPIES].to_numpy()[where].sum() if COPIES in rows else np.count_nonzero(where))


def levels(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """A code for each row, and the values that the codes stand for: in category order, or else sorted."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not column.hasnans:
        return column.cat.codes.to_numpy(), list(column.cat.categories)
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    return codes, list(values)


def agents(rows: pd.DataFrame, purpose: str) -> tuple[np.ndarray, list[str]]:
    """`levels` for the agents that play in these rows, of which there must be two."""
    codes, names = levels(rows["agent"].astype("category").cat.remove_unused_categories())
    if len(names) < 2:
        raise InputError(f"{purpose} need two agents or more, and only {names[0]!r} played; add another to the run")
    return codes, names


def _comparable(column: pd.Series) -> np.ndarray:
    return column.to_numpy() if pd.api.types.is_integer_dtype(column) else levels(column)[0]


def varies(column: pd.Series) -> bool:
    values = _comparable(column)
    return bool((values != values[0]).any())


def number(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of `columns` from 0, as they first appear. Also gives a row that has each number."""
    # Equal rows mostly lie together, so only the first of each stretch is looked up, and often not even that.
    opens = np.zeros(len(columns[0]), bool)
    opens[:1] = True
    for column in columns:
        opens[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(opens)
    distinct = _all_differ(columns[0][starts])
    stretch = opens.astype(np.int32)
    stretch[:1] = 0
    np.cumsum(stretch, out=stretch)
    if distinct:
        return stretch, starts
    codes = np.zeros(len(starts), np.int64)
    for column in columns:
        inner, values = pd.factorize(column[starts])
        codes = pd.factorize(codes * len(values) + inner)[0]
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = starts
    return codes.astype(np.int32)[stretch], examples


def _all_differ(values: np.ndarray) -> bool:
    values.sort()
    return bool((values[1:] != values[:-1]).all())


def number_by(rows: pd.DataFrame, *names: str) -> tuple[np.ndarray, np.ndarray]:
    """`number`, over those of the named columns that exist."""
    return number(*(_comparable(rows[name]) for name in names if name in rows))


def by_game(rows: pd.DataFrame) -> np.ndarray:
    """Row numbers in the shape (games, players), for rows of one variant."""
    games, examples = number_by(rows, "game_id", "run_id")
    seats = rows["seat"].to_numpy()
    grid = np.full((len(examples), int(seats.max()) + 1), -1)
    grid[games, seats] = np.arange(len(rows))
    if grid.min() < 0:
        raise InputError("some games lack a row for every seat; this analysis needs whole games, so filter by game")
    return grid


def groups(rows: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """Split by `keys`. Variants keep their order, so that the baseline comes first."""
    if not any(varies(rows[key]) for key in keys):
        yield tuple(rows[key].iloc[0] for key in keys), rows
        return
    columns = [_in_order(rows[key]) if key == "variant" else rows[key] for key in keys]
    grouped = rows.groupby(columns, observed=True, dropna=False)
    if grouped.ngroups > MAX_GROUPS:
        raise InputError(f"splitting by {', '.join(keys)} gives over {MAX_GROUPS:,} groups; choose a coarser column")
    yield from grouped


def _in_order(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return column.astype(pd.CategoricalDtype(column.dropna().unique()))


def split_keys(rows: pd.DataFrame, by: Sequence[str] = ()) -> list[str]:
    """`by`, led by whatever else it takes to keep games and variants apart."""
    added: list[str] = []
    for name in _NEVER_POOLED:
        if name in rows and name not in by and varies(rows[name]):
            keys = [*added, *by]
            if not keys or len(number_by(rows, *keys, name)[1]) > len(number_by(rows, *keys)[1]):
                added.append(name)
    return [*added, *by]


def each_group(
    rows: pd.DataFrame, analyse: Callable[[pd.DataFrame], pd.DataFrame], by: Sequence[str] = ()
) -> pd.DataFrame:
    """Analyse each variant and each level of `by` alone, and stack the tables under those keys."""
    if not (keys := split_keys(rows, by)):
        return analyse(rows)
    return pd.concat({key: analyse(group) for key, group in groups(rows, keys)}, names=keys)


def parts(table: pd.DataFrame, inner: int = 1) -> Iterator[tuple[str, pd.DataFrame]]:
    """Undo `each_group`: each group's label, and its table indexed by the last `inner` levels."""
    outer: list[Any] = list(range(table.index.nlevels - inner))
    if not outer:
        yield "", table
        return
    names = table.index.names[: len(outer)]
    for key, part in table.groupby([table.index.get_level_values(i) for i in outer], sort=False, dropna=False):
        words = [str(v) if name == "variant" else f"{name} {v}" for name, v in zip(names, key, strict=True)]
        yield ", ".join(words), part.droplevel(outer)
