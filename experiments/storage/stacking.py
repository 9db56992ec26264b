"""Shards into one DataFrame, with no second copy: Arrow's own way holds all the shards while it converts them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


class _Column:
    def __init__(self, rows: int) -> None:
        self.values: np.ndarray = np.zeros(rows, bool)  # widened as values come; untouched pages cost nothing
        self.labels: dict[str, int] | None = None
        self.filled: list[slice] = []

    def put(self, start: int, chunk: pa.Array) -> None:
        if pa.types.is_dictionary(chunk.type):
            labels = self.labels = self.labels or {}
            codes = [labels.setdefault(label, len(labels)) for label in chunk.dictionary.to_pylist()]
            table = np.array([*codes, -1], np.min_scalar_type(-len(labels) - 2))
            values = table.take(chunk.indices.fill_null(-1).to_numpy())
        else:
            values = chunk.to_numpy(zero_copy_only=False)
        self._widen(np.promote_types(self.values.dtype, values.dtype))
        self.filled.append(slice(start, start + len(values)))
        self.values[self.filled[-1]] = values

    def _widen(self, dtype: np.dtype[Any], blank: float | None = None) -> None:
        if dtype != self.values.dtype or blank is not None:
            wider = np.empty(len(self.values), dtype) if blank is None else np.full(len(self.values), blank, dtype)
            for part in self.filled:
                wider[part] = self.values[part]
            self.values = wider

    def finish(self, order: np.ndarray | None) -> Any:
        if sum(part.stop - part.start for part in self.filled) < len(self.values):  # some variant lacks the column
            self._widen(*((np.dtype(float), np.nan) if self.labels is None else (self.values.dtype, -1)))
        values = self.values if order is None else self.values[order]
        return (
            values if self.labels is None else pd.Categorical.from_codes(values, pd.Index(list(self.labels), dtype=str))
        )


def stack(shards: Iterable[pa.Table], rows: int, sort_by: str | None = None) -> pd.DataFrame:
    """The shards, which hold `rows` rows in all, one below the other or else in the stable order of a column."""
    columns: dict[str, _Column] = {}
    start = 0
    for shard in shards:
        for batch in shard.to_batches() or [pa.RecordBatch.from_pylist([], shard.schema)]:
            for name, chunk in zip(batch.schema.names, batch.columns, strict=True):
                if name not in columns:
                    columns[name] = _Column(rows)
                columns[name].put(start, chunk)
            start += len(batch)
    order = np.argsort(columns[sort_by].values, kind="stable") if sort_by and rows else None
    return pd.DataFrame({name: columns.pop(name).finish(order) for name in list(columns)}, copy=False)
