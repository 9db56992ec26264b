"""Writing a run's folder: claiming it, finding what an earlier attempt left, and adding shards."""

import json
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from durbar.engine.inputs import InputError
from durbar.experiments.batch import Batch
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.experiment import BOTS, FILES, Experiment, digest
from durbar.experiments.replays import check_reproducible
from durbar.experiments.shards import ACTIONS, FAULTS, RESULTS, TEMPORARY, Span, shard_path, spans_in, write_whole
from durbar.experiments.store import FORMAT_VERSION, MANIFEST, SUMMARY, Run
from durbar.experiments.workers import build

_OURS = SUMMARY, RESULTS, "tables", FILES, BOTS, "report.html"


class Writer:
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        self.folder, self.experiment = folder, experiment
        self.spans: list[Span] = []

    @property
    def games(self) -> int:
        return sum(span.games for span in self.spans)

    def add(self, batch: Batch) -> None:
        if batch.span.games:
            for table in sorted(batch.files, key=RESULTS.__eq__):  # the results last, since they mark a shard as done
                self._write(shard_path(self.folder, table, batch.span), batch.files[table])
            self.spans.append(batch.span)

    def write_json(self, name: str, content: dict[str, Any]) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **content}, indent=2, ensure_ascii=False, allow_nan=False)
        self._write(self.folder / name, text.encode() + b"\n")

    def _write(self, path: Path, data: bytes) -> None:
        try:
            write_whole(path, data)
        except OSError as error:
            raise InterruptedRunError(f"cannot write to {path.parent} ({error.strerror})") from None

    def open(self) -> None:
        packages = {name: metadata.version(name) for name in ("numba", "numpy", "open_spiel")}
        versions = {"durbar": build(), "python": platform.python_version(), **packages}
        self.write_json(MANIFEST, self.experiment.describe() | {"versions": versions})
        for name, data in self.experiment.files.items():
            self._write(self.folder / name, data)
        self.spans = [span for span in spans_in(self.folder) if self._is_whole(span)]
        for table in RESULTS, ACTIONS, FAULTS, *self.experiment.config.tables:
            for span in set(spans_in(self.folder, table)) - set(self.spans):
                shard_path(self.folder, table, span).unlink()
        for leftover in (
            path for place in (".", RESULTS, "tables/*") for path in self.folder.glob(f"{place}/{TEMPORARY}")
        ):
            leftover.unlink()

    def _is_whole(self, span: Span) -> bool:
        """A Parquet file ends with its table of contents, so one that is cut off will not open."""
        experiment = self.experiment
        tables = [*experiment.config.tables, *[ACTIONS] * (span.start < experiment.recorded(span.variant))]
        tables += [FAULTS] * shard_path(self.folder, FAULTS, span).exists()
        try:
            rows = [parquet.read_metadata(shard_path(self.folder, name, span)).num_rows for name in (RESULTS, *tables)]
        except (OSError, pa.ArrowException):
            return False
        return (
            span.variant < len(experiment.variants)
            and rows[0] == span.games * experiment.variants[span.variant].players
        )


@contextmanager
def claim(folder: Path, experiment: Experiment) -> Iterator[Writer]:
    """Lock the folder for this experiment. One that is in use, or that holds another, is refused untouched."""
    _check_match(folder, experiment)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing to {folder}; wait for it, or use another folder") from None
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}); use another folder") from None
    try:
        # Again, as a run may have come and gone in the meantime.
        if (stored := _check_match(folder, experiment)) and stored.manifest["versions"]["durbar"] != build():
            check_reproducible(stored)
        writer = Writer(folder, experiment)
        writer.open()
        yield writer
    finally:
        lock.release()


def _check_match(folder: Path, experiment: Experiment) -> Run | None:
    if not (folder / MANIFEST).exists():
        if taken := next((name for name in _OURS if (folder / name).exists()), None):
            raise InputError(f"{folder} holds no run, but has a {taken!r} that one would write to; use another folder")
        return None
    stored = Run(folder)
    for part, value in stored.experiment.identity.items():
        if digest(value) != digest(experiment.identity[part]):
            raise InputError(f"{folder} holds a different experiment, with a change in {part}; use another folder")
    return stored
