"""The files of a run. Each table is a folder of Parquet shards, and a shard holds a stretch of one variant's games."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

RESULTS, ACTIONS, FAULTS = "results", "actions", "faults"


class Span(NamedTuple):
    """The games of a variant with an index from `start` up to `stop`."""

    variant: int
    start: int
    stop: int

    @property
    def games(self) -> int:
        return self.stop - self.start


def shard_path(folder: Path, table: str, span: Span) -> Path:
    return _table_folder(folder, table) / f"{span.variant:04}-{span.start:011}-{span.stop:011}.parquet"


def _table_folder(folder: Path, table: str) -> Path:
    return folder / RESULTS if table == RESULTS else folder / "tables" / table


def spans_in(folder: Path, table: str = RESULTS) -> list[Span]:
    names = (path.name for path in _table_folder(folder, table).glob("*.parquet"))
    found = (re.fullmatch(r"(\d{4})-(\d{11})-(\d{11})\.parquet", name) for name in names)
    return sorted(Span(*map(int, match.groups())) for match in found if match)


def gaps(wanted: Span, present: Iterable[Span]) -> list[Span]:
    """The parts of `wanted` that no span in `present` covers."""
    missing, start = [], wanted.start
    for span in sorted(span for span in present if span.variant == wanted.variant):
        missing.append(Span(wanted.variant, start, min(span.start, wanted.stop)))
        start = max(start, span.stop)
    return [span for span in (*missing, Span(wanted.variant, start, wanted.stop)) if span.games > 0]
