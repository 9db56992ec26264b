"""Writing a run's folder: mending what an earlier attempt left, adding shards, and saying truly what it holds."""

import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from durbar.engine.inputs.checksums import checksum, is_intact
from durbar.experiments.cluster.code import build
from durbar.experiments.storage import shards
from durbar.experiments.storage.contents import FORMAT_VERSION
from durbar.experiments.storage.files import TEMPORARY, DamageError, inside
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, Folder
from durbar.experiments.storage.manifest import BOTS, FILES
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span, shard_path, spans_in
from durbar.experiments.tournament.batch import PlayedBatch
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.reproducing import check_reproducible

_OURS = SUMMARY, RESULTS, "tables", FILES, BOTS, "report.html"


def versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("numba", "numpy", "open_spiel")}
    return {"durbar": build(), "python": platform.python_version(), **packages}


class Writer(Folder):
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        super().__init__(folder, "run", experiment.identity, _OURS)
        self.experiment, self.tables = experiment, (RESULTS, ACTIONS, FAULTS, *experiment.config.tables)
        self.spans: list[Span] = []
        self.mended: list[DamageError] = []  # what was found wrong
        self._earlier: Run | None = None
        self._version, self._checksums = FORMAT_VERSION, {n: checksum(data) for n, data in experiment.files.items()}

    @property
    def games(self) -> int:
        return sum(span.games for span in self.spans)

    def stored_identity(self) -> dict[str, Any] | None:
        """A lost manifest can be written again if the shards say that they are this experiment's."""
        if not (self.path / MANIFEST).exists() and not spans_in(self.path):
            return None
        try:
            self._earlier = Run(self.path)
        except DamageError as error:
            if (version := self._version_of_own_shards()) is None:
                raise DamageError(error.path, error.state, "restore it, or use another folder") from None
            self._earlier, self._version, self.mended = None, version, [error]
            return self.experiment.identity
        return Experiment.of(self._earlier).identity

    def _version_of_own_shards(self) -> int | None:
        labels = []
        for span in spans_in(self.path):
            with suppress(OSError, ValueError, pa.ArrowException):
                owner, label = shards.origin(parquet.ParquetFile(inside(self.path, shard_path(Path(), RESULTS, span))))
                labels += [label] * (owner == self.experiment.run_id)
        return None if not labels else FORMAT_VERSION if all(labels) else 1

    def open(self) -> None:
        """All that can refuse the folder comes before the first write."""
        earlier = self._earlier
        if earlier:  # it keeps its id and its format, so that all of its shards are alike
            self.experiment.run_id, self._version = earlier.run_id, earlier.version
        stored = earlier or Run(self.path, {"format_version": self._version, **self.experiment.describe()})
        damaged = stored.damaged_shards()
        self.mended += [*damaged.values(), *stored.missing_games(), *(stored.damaged_files() if earlier else ())]
        whole = {*stored.spans} - {span for _, span in damaged}
        if whole and stored.manifest.get("versions", {}).get("durbar") != build():
            check_reproducible(stored, self.experiment, sorted(whole))

        parts = shards.parts(whole)
        self.spans = [part for part in parts.values() if part.games]
        self._adopt([span for span, part in parts.items() if span == part])
        self.describe()
        for name, data in self.experiment.files.items():
            self.write(name, data)
        for span, part in ((span, part) for span, part in parts.items() if part.games and part != span):
            kept = {t: stored.shard(t, span, None, part) for t in self.tables if stored.should_have(t, span)}
            self._store(
                part,
                {
                    table: self._encode(table, part, rows)
                    for table, rows in kept.items()
                    if len(rows) or table != FAULTS
                },
            )
        self._sweep()

    def _adopt(self, spans: list[Span]) -> None:
        """The first release's shards have no seal. They stay as they are, and the manifest takes their checksums."""
        names = (shard_path(Path(), table, span) for span in spans for table in self.tables if self._version == 1)
        for name in (name for name in names if (self.path / name).is_file()):
            if is_intact(data := (self.path / name).read_bytes()) is None:
                self._checksums[name.as_posix()] = checksum(data)

    def _sweep(self) -> None:
        for table in self.tables:
            folder = inside(self.path, shard_path(Path(), table, Span(0, 0, 0)).parent)
            useless = {*spans_in(self.path, table)} - {*self.spans}
            for path in *(shard_path(self.path, table, span) for span in useless), *folder.glob(TEMPORARY):
                path.unlink()

    def add(self, batch: PlayedBatch) -> None:
        if not batch.span.games:
            return
        files = batch.files
        if self._version == 1:
            files = files | {
                RESULTS: self._encode(RESULTS, batch.span, parquet.read_table(pa.BufferReader(files[RESULTS])))
            }
        self._store(batch.span, files)
        self.spans.append(batch.span)

    def _encode(self, table: str, span: Span, rows: pa.Table) -> bytes:
        later = ["moves_id"] if self._version == 1 else ()
        rows = rows.select([name for name in rows.column_names if name not in later]).replace_schema_metadata()
        return shards.encode(rows, shards.label(self.experiment.run_id, table, span))

    def _store(self, span: Span, files: dict[str, bytes]) -> None:
        for table in sorted(files, key=RESULTS.__eq__):  # the results last, since they mark a shard as done
            self.write(shard_path(Path(), table, span), files[table])

    def describe(self, wanted: list[Span] | None = None) -> None:
        """Write the manifest. `wanted` is what this command's config came to ask for, once it has all been played."""
        manifest = self.experiment.describe()
        manifest |= {"config": self._true_config(manifest["config"], wanted), "versions": versions()}
        self.write_json(MANIFEST, manifest | {"checksums": self._checksums}, self._version)

    def _true_config(self, config: dict[str, Any], wanted: list[Span] | None) -> dict[str, Any]:
        """A config that plays the games that the folder holds, even if this command's asks for fewer."""
        held, earlier = shards.joined(self.spans), self._earlier.manifest["config"] if self._earlier else config
        asked = wanted or [
            Span(v, 0, self.experiment.schedule(v).whole_cycles(config["games"]))
            for v in {span.variant for span in held}
        ]
        if any(shards.gaps(span, asked) for span in held):
            is_unchanged = self._earlier and self._earlier.summary.get("games") == self.games
            if self._earlier and is_unchanged and self._earlier.summary.get("status") == "finished" and earlier["stop"]:
                config = config | {"games": earlier["games"], "stop": earlier["stop"]}
            else:
                config = config | {"games": max(span.stop for span in held), "stop": None}
        if {*spans_in(self.path, FAULTS)} and config["on_fault"] != "forfeit":
            config = config | {"on_fault": "forfeit", "move_seconds": earlier["move_seconds"]}
        return config

    def summarise(self, status: str, details: dict[str, Any]) -> None:
        stored = {"run_id": self.experiment.run_id, "status": status, "games": self.games}
        self.write_json(SUMMARY, stored | details | {"stored": shards.joined(self.spans)}, self._version)
