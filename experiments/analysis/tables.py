"""Plain operations on a results table: finding its columns, numbering its games, and splitting it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd

from durbar.engine.inputs import find
from durbar.experiments.statistics.clusters import Clusters

By = str | Sequence[str] | None
FIGURES = {"wins": "win", "returns": "score"}  # the column that each objective goes by

NEVER_POOLED = "variant", "game", "players"  # rows that differ in one come from different games, whatever they share
GAME = "game_id", "run_id", "variant", "chance_seed"  # together these tell one game from another
IDS = "variant_id", "agent_id"  # what the names stand for
_SEATING = "run_id", "game_id", "block", "chance_seed", "lineup", "status", "seat", "agent"
COLUMNS = (*NEVER_POOLED, *_SEATING, "moves_id", "objective", *IDS, "win", "score", "rank")
"""All that the seat, agent and rating tables read. Loading only these saves memory."""
STANDARD = (*COLUMNS, "schedule", "length", "periods")  # any other column is a measure of the game's own
_SMALL = 256


class HasColumns(Protocol):
    @property
    def columns(self) -> Iterable[Any]: ...


def factors(results: HasColumns, by: By) -> list[str]:
    """The columns that `by` names."""
    names = [by] if isinstance(by, str) else list(by or ())
    return list(dict.fromkeys(find("column", name, map(str, results.columns)) for name in names))


def forfeited(rows: pd.DataFrame) -> np.ndarray:
    return (rows["status"] != "finished").to_numpy() if "status" in rows else np.zeros(len(rows), bool)


def levels(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """A code for each row, and the values that the codes stand for, of which some may be unused. A blank is None."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, list(column.dtype.categories)
    elif column.dtype.kind == "i" and (codes := column.to_numpy()).min() >= 0 and codes.max() < _SMALL:
        return codes, list(range(codes.max() + 1))
    else:
        codes, distinct = pd.factorize(column, sort=True)
        values = distinct.tolist()
    return (np.where(codes < 0, len(values), codes), [*values, None]) if codes.min() < 0 else (codes, values)


def in_order(values: Iterable[Any], dtype: Any) -> list[Any]:
    """Values of a column of this type: in the order of its categories, or else sorted. A blank comes last."""
    values, categories = list(values), list(getattr(dtype, "categories", ()))
    known = {value for value in values if value is not None}
    ordered = [value for value in categories if value in known] if known <= set(categories) else sorted(known)
    return ordered + [None] * (None in values)


def _comparable(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes
    return column.to_numpy() if column.dtype.kind in "iu" else levels(column)[0]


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
    stretch = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(opens)))
    if _all_differ(columns[0][starts]):
        return stretch, starts
    codes = np.zeros(len(starts), np.int64)
    for column in columns:
        inner, values = pd.factorize(column[starts])
        codes = pd.factorize(codes * len(values) + inner)[0]
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = starts
    return codes[stretch], examples


def _all_differ(values: np.ndarray) -> bool:
    values.sort()
    return bool((values[1:] != values[:-1]).all())


def number_by(rows: pd.DataFrame, *names: str) -> tuple[np.ndarray, np.ndarray]:
    """`number`, over those of the named columns that exist."""
    return number(*(_comparable(rows[name]) for name in names if name in rows))


def clusters(rows: pd.DataFrame) -> Clusters:
    """Games that share a chance seed are one cluster.

    A schedule fixes how often each line-up plays, so differences between line-ups are not sampling noise: where each
    cluster has one line-up, those are the strata.
    """
    codes, examples = number_by(rows, "chance_seed")
    if "lineup" in rows:
        lineups, names = levels(rows["lineup"])
        if len(names) == 1 or (lineups[examples][codes] == lineups).all():
            return Clusters(codes, lineups[examples], names)
    return Clusters(codes)


def split(rows: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], pd.DataFrame]]:
    """The rows with each combination of values in the columns `keys`. A blank is None."""
    columns = [levels(rows[key]) for key in keys]
    varying = [codes for codes, _ in columns if (codes != codes[0]).any()]
    if not varying:
        yield tuple(values[codes[0]] for codes, values in columns), rows
        return
    order = np.lexsort(varying[::-1])
    starts = np.flatnonzero(np.any([np.diff(codes[order]) for codes in varying], axis=0)) + 1
    for group in np.split(order, starts):
        yield tuple(values[codes[group[0]]] for codes, values in columns), rows.iloc[group]


def count_players(rows: pd.DataFrame) -> int:
    return int(rows["players"].iloc[0]) if "players" in rows else int(rows["seat"].max()) + 1


def stack_groups(tables: dict[tuple[Any, ...], pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """One table under another, with their keys as the outer levels of the index."""
    if not names:
        return tables[()]
    keyed = {tuple(np.nan if value is None else value for value in key): table for key, table in tables.items()}
    return pd.concat(keyed, names=list(names))


def parts(table: pd.DataFrame, inner: int = 1) -> Iterator[tuple[str, pd.DataFrame]]:
    """Undo `stack_groups`: each group's label, and its table indexed by the last `inner` levels."""
    outer: list[Any] = list(range(table.index.nlevels - inner))
    if not outer:
        yield "", table
        return
    names = table.index.names[: len(outer)]
    for key, part in table.groupby([table.index.get_level_values(i) for i in outer], sort=False, dropna=False):
        words = [str(v) if name == "variant" else f"{name} {v}" for name, v in zip(names, key, strict=True)]
        yield ", ".join(words), part.droplevel(outer)


def spoken(column: str) -> str:
    """A column's name as a heading."""
    return column.replace("_percent", " (%)").replace("_", " ")
