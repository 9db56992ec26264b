"""The files of a run. Each table is a folder of Parquet shards, and a shard holds a stretch of one variant's games."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pyarrow import parquet

from durbar.experiments.storage.tables import label_of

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


def parts(spans: Iterable[Span]) -> dict[Span, Span]:
    """For each shard, in order, the games that no earlier one holds. Shards overlap once two copies are merged."""
    fresh, reached = {}, dict[int, int]()
    for span in sorted(spans, key=lambda span: (span.variant, span.start, -span.stop)):
        start = min(max(span.start, reached.get(span.variant, 0)), span.stop)
        fresh[span], reached[span.variant] = span._replace(start=start), max(span.stop, reached.get(span.variant, 0))
    return fresh


def joined(spans: Iterable[Span]) -> list[Span]:
    """The same games in as few spans as can be."""
    whole: list[Span] = []
    for part in (part for part in parts(spans).values() if part.games):
        if whole and (whole[-1].variant, whole[-1].stop) == (part.variant, part.start):
            part = part._replace(start=whole.pop().start)
        whole.append(part)
    return whole


def label(run_id: str, table: str, span: Span) -> str:
    """What a shard says of itself, so that one from elsewhere is known."""
    return f"{run_id} {table} {span.variant} {span.start} {span.stop}"


def origin(file: parquet.ParquetFile) -> tuple[str | None, str]:
    """The id of a shard's run, and its `label`. The first release wrote no labels, and ids only in some tables."""
    if said := label_of(file):
        return said.partition(" ")[0], said
    ids = file.read(["run_id"])["run_id"] if "run_id" in file.schema_arrow.names else []
    return ids[0].as_py() if len(ids) else None, ""
