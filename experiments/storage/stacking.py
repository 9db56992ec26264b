"""Shards into one DataFrame, with no second copy: Arrow's own way holds all the shards while it converts them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def stack(shards: Iterable[pa.Table], sort_by: str | None = None) -> pd.DataFrame:
    """The shards, one below the other or else in the stable order of a column. Some may lack a column."""
    columns: dict[str, np.ndarray] = {}
    labels: dict[str, dict[str, int]] = {}
    rows = 0
    for batch in (b for shard in shards for b in shard.to_batches() or [pa.RecordBatch.from_pylist([], shard.schema)]):
        if columns and not len(batch):
            continue
        given = {name: _values(batch[name], labels, name) for name in batch.schema.names}
        for name in dict.fromkeys([*columns, *given]):
            blank = np.int8(-1) if name in labels else np.nan
            column = columns[name] if name in columns else np.full(rows, blank) if rows else given[name][:0].copy()
            values = given[name] if name in given else np.full(len(batch), blank)
            columns[name] = column = column.astype(np.result_type(column, values), copy=False)
            column.resize(rows + len(batch), refcheck=False)  # the system moves a large array without copying it
            column[rows:] = values
        rows += len(batch)
    order = np.argsort(columns[sort_by], kind="stable") if sort_by and rows else slice(None)
    frame: dict[str, Any] = {name: columns.pop(name)[order] for name in list(columns)}
    for name, known in labels.items():
        frame[name] = pd.Categorical.from_codes(frame[name], pd.Index(list(known), dtype=str))
    return pd.DataFrame(frame, copy=False)


def _values(chunk: pa.Array, labels: dict[str, dict[str, int]], name: str) -> np.ndarray:
    if not pa.types.is_dictionary(chunk.type):
        return chunk.to_numpy(zero_copy_only=False)
    known = labels.setdefault(name, {})
    codes = [known.setdefault(label, len(known)) for label in chunk.dictionary.to_pylist()]
    return np.array([*codes, -1], np.min_scalar_type(-len(known) - 2)).take(chunk.indices.fill_null(-1).to_numpy())
