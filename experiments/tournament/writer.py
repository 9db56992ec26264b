"""Writing a run's folder: claiming it, finding what an earlier attempt left, and adding shards."""

import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from durbar.experiments.cluster.workers import build
from durbar.experiments.storage.files import TEMPORARY
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, Folder
from durbar.experiments.storage.manifest import BOTS, FILES
from durbar.experiments.storage.runs import FORMAT_VERSION, Run
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span, shard_path, spans_in
from durbar.experiments.tournament.batch import PlayedBatch
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.reproducing import check_reproducible

_OURS = SUMMARY, RESULTS, "tables", FILES, BOTS, "report.html"


class Writer(Folder):
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        super().__init__(folder, "run", experiment.identity, _OURS)
        self.experiment = experiment
        self.spans: list[Span] = []

    @property
    def games(self) -> int:
        return sum(span.games for span in self.spans)

    def add(self, batch: PlayedBatch) -> None:
        if batch.span.games:
            for table in sorted(batch.files, key=RESULTS.__eq__):  # the results last, since they mark a shard as done
                self.write(shard_path(Path(), table, batch.span), batch.files[table])
            self.spans.append(batch.span)

    def stored_identity(self) -> dict[str, Any] | None:
        return Experiment.of(Run(self.path)).identity if (self.path / MANIFEST).exists() else None

    def open(self) -> None:
        if (self.path / MANIFEST).exists() and (stored := Run(self.path)).manifest["versions"]["durbar"] != build():
            check_reproducible(stored)
        packages = {name: metadata.version(name) for name in ("numba", "numpy", "open_spiel")}
        versions = {"durbar": build(), "python": platform.python_version(), **packages}
        self.write_json(MANIFEST, self.experiment.describe() | {"versions": versions}, FORMAT_VERSION)
        for name, data in self.experiment.files.items():
            self.write(name, data)
        self.spans = [span for span in spans_in(self.path) if self._is_whole(span)]
        for table in RESULTS, ACTIONS, FAULTS, *self.experiment.config.tables:
            for span in set(spans_in(self.path, table)) - set(self.spans):
                shard_path(self.path, table, span).unlink()
        for leftover in (path for place in (RESULTS, "tables/*") for path in self.path.glob(f"{place}/{TEMPORARY}")):
            leftover.unlink()

    def _is_whole(self, span: Span) -> bool:
        """A Parquet file ends with its table of contents, so one that is cut off will not open."""
        experiment = self.experiment
        tables = [*experiment.config.tables, *[ACTIONS] * (span.start < experiment.recorded(span.variant))]
        tables += [FAULTS] * shard_path(self.path, FAULTS, span).exists()
        try:
            rows = [parquet.read_metadata(shard_path(self.path, name, span)).num_rows for name in (RESULTS, *tables)]
        except (OSError, pa.ArrowException):
            return False
        return (
            span.variant < len(experiment.variants)
            and rows[0] == span.games * experiment.variants[span.variant].players
        )
