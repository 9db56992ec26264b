"""What a run's folder holds, file by file. Each is checked as it is read, and none outside the folder is opened."""

from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from durbar.engine.inputs import InputError, read_toml
from durbar.engine.inputs.checksums import checksum, is_intact
from durbar.experiments.storage import shards
from durbar.experiments.storage.files import DamageError, digest, inside, read_inside
from durbar.experiments.storage.manifest import FILES, Variant
from durbar.experiments.storage.records import MANIFEST, SUMMARY, read_json
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span, gaps, shard_path, spans_in

FORMAT_VERSION = 2


class Contents:
    def __init__(self, folder: str | PathLike[str], manifest: dict[str, Any] | None = None) -> None:
        self.folder = Path(folder)
        manifest = manifest or read_json(self.folder / MANIFEST, FORMAT_VERSION)
        if manifest is None and spans_in(self.folder):
            raise DamageError(self.folder / MANIFEST, "is missing")
        if manifest is None or "kind" in manifest:
            raise InputError(f"{self.folder} holds no run (it has no run's {MANIFEST}); check the path")
        try:
            self.manifest, self.variants = manifest, [Variant.from_dict(variant) for variant in manifest["variants"]]
            self.run_id, self.version, config = manifest["run_id"], manifest["format_version"], manifest["config"]
            self.tables, self._recorded = list(config["tables"]), int(config["record_actions"])
            self.files, self.checksums = list(manifest["files"]), dict(manifest.get("checksums", {}))
            self.data = {spec: dict(hashes) for spec, hashes in dict(manifest.get("data", {})).items()}
        except (KeyError, TypeError, ValueError):
            raise DamageError(self.folder / MANIFEST, "is damaged") from None
        # Before the shards are listed, so that a run in progress cannot seem to have lost games.
        self.summary: dict[str, Any] = {}  # empty if there is none that can be believed
        with suppress(DamageError):
            summary = read_json(self.folder / SUMMARY, FORMAT_VERSION) or {}
            self.summary = summary if summary.get("run_id") == self.run_id else {}

    @cached_property
    def spans(self) -> list[Span]:
        """Those of the shards of results. A side table's shard counts only once its results are in place."""
        inside(self.folder, RESULTS)
        spans = spans_in(self.folder)
        for span in (span for span in spans if span.variant >= len(self.variants)):
            raise self._foreign(shard_path(self.folder, RESULTS, span))
        return spans

    def recorded_games(self, variant: int) -> int:
        """How many of a variant's first games have their actions stored."""
        return max(0, -(-(self._recorded - variant) // len(self.variants)))

    def file(self, name: str) -> bytes:
        """One of the run's copies of component files, networks and bots' sources."""
        data, path, is_whole = read_inside(self.folder, name), self.folder / name, self.version == 1
        if name in self.checksums:
            is_whole = checksum(data) == self.checksums[name]
        elif name.startswith(f"{FILES}/"):  # the first release has no checksums, but named these by their content
            is_whole = False
            with suppress(InputError):
                is_whole = path.stem == digest(read_toml(path) if path.suffix == ".toml" else data)
        if not is_whole:
            raise DamageError(path, "is damaged")
        return data

    def open(self, table: str, span: Span) -> parquet.ParquetFile:
        name, path = shard_path(Path(), table, span).as_posix(), shard_path(self.folder, table, span)
        data = read_inside(self.folder, name)
        if (sealed := is_intact(data)) is False:
            raise DamageError(path, "is cut off or damaged")
        try:
            file = parquet.ParquetFile(pa.BufferReader(data))
            owner, said = shards.origin(file)
        except (OSError, ValueError, pa.ArrowException):
            raise DamageError(path, "is cut off or damaged") from None
        if owner not in (None, self.run_id):
            raise self._foreign(path)
        if sealed:
            is_whole = said == shards.label(self.run_id, table, span)
        else:  # from the first release. It has a checksum in the manifest if a later one has added to the run
            rows = span.games * self.variants[span.variant].players if table == RESULTS else file.metadata.num_rows
            is_whole = self.version == 1 and rows == file.metadata.num_rows
            is_whole &= name not in self.checksums or checksum(data) == self.checksums[name]
        if not is_whole:
            raise DamageError(path, "is damaged, or was renamed")
        return file

    def read(self, table: str, span: Span, columns: "list[str] | None" = None) -> pa.Table:
        """A shard's rows, with those of `columns` that it has."""
        file = self.open(table, span)
        wanted = columns and [name for name in file.schema_arrow.names if name in columns]
        try:
            rows = file.read(wanted, use_threads=False).replace_schema_metadata()
            rows.validate(full=self.version == 1)
        except (OSError, ValueError, pa.ArrowException):
            raise DamageError(shard_path(self.folder, table, span), "is cut off or damaged") from None
        return rows

    def _foreign(self, path: Path) -> InputError:
        return InputError(f"{path} belongs to another run than {self.run_id}; move it out of {self.folder}")

    @property
    def may_hold_forfeits(self) -> bool:
        """The first release stored the last command's config, whatever earlier ones had played."""
        return self.version == 1 or self.manifest["config"]["on_fault"] == "forfeit"

    def should_have(self, table: str, span: Span) -> bool:
        if table != FAULTS:
            return table != ACTIONS or span.start < self.recorded_games(span.variant)
        return shard_path(self.folder, FAULTS, span).exists() or (
            self.may_hold_forfeits and "forfeit" in self.read(RESULTS, span, ["status"])["status"].unique().to_pylist()
        )

    def damaged_shards(self) -> dict[tuple[str, Span], DamageError]:
        """Reads the whole run."""
        found = {}
        for span in self.spans:
            for table in RESULTS, ACTIONS, FAULTS, *self.tables:
                try:
                    if (RESULTS, span) not in found and self.should_have(table, span):
                        (self.read if self.version == 1 else self.open)(table, span)
                except DamageError as error:
                    found[table, span] = error
        return found

    def damaged_files(self) -> list[DamageError]:
        found = []
        for name in self.files:
            try:
                self.file(name)
            except DamageError as error:
                found.append(error)
        return found

    def missing_games(self) -> list[DamageError]:
        """What the summary says was stored, and is no longer there."""
        if not self.summary:
            return [DamageError(self.folder / SUMMARY, "is missing or damaged, so games may be too")] * bool(self.spans)
        if (stored := self.summary.get("stored")) is None:  # the first release only counted them
            missing = self.summary.get("games", 0) - sum(span.games for span in shards.joined(self.spans))
            return [DamageError(self.folder / RESULTS, f"is short: {missing:,} games have gone missing")] * (
                missing > 0
            )
        present = shards.joined(self.spans)
        return [
            DamageError(shard_path(self.folder, RESULTS, gap), f"has gone missing, with {gap.games:,} of the games")
            for span in stored
            for gap in gaps(Span(*span), present)
        ]
