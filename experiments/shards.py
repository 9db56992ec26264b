"""The files of a run. Each table is a folder of Parquet shards, and a shard holds a stretch of one variant's games."""

import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from durbar.engine.inputs import InputError

RESULTS, ACTIONS, FAULTS = "results", "actions", "faults"
TEMPORARY = ".*.tmp"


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


def write_whole(path: Path, data: bytes) -> None:
    """Readers see all of the file or none of it, whenever this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(TEMPORARY.replace("*", secrets.token_hex(8)))
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_for_user(path: Path, text: str) -> None:
    """Write a page or a file that the user asked for by name."""
    try:
        write_whole(path, text.encode())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); name another file") from None
