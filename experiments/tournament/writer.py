"""Writing a run's folder: mending what an earlier attempt left, adding shards, and saying truly what it holds."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from durbar.agents.playing.stopwatch import Time, Times, add_times
from durbar.engine.inputs.checksums import checksum
from durbar.experiments.cluster.code import build
from durbar.experiments.storage import shards
from durbar.experiments.storage.activity import RUNNING
from durbar.experiments.storage.contents import FORMAT_VERSION
from durbar.experiments.storage.files import TEMPORARY, DamageError, inside
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, Folder
from durbar.experiments.storage.ledger import Ledger
from durbar.experiments.storage.manifest import BOTS, FILES
from durbar.experiments.storage.records import as_json
from durbar.experiments.storage.runs import TIME_COLUMNS, Run
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span, shard_path, spans_in
from durbar.experiments.storage.tables import encode
from durbar.experiments.tournament.batch import PlayedBatch, unpack
from durbar.experiments.tournament.columns import has_moves_ids
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.reproducing import check_reproducible

_OURS = SUMMARY, RESULTS, "tables", FILES, BOTS, "report.html"
QUICKEST = 1e-8  # seconds; a move that is quicker than the clock's own noise may be timed at less than none


def versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("numba", "numpy", "open_spiel")}
    return {"durbar": build(), "python": platform.python_version(), **packages}


class Writer(Folder):
    def __init__(self, folder: Path, experiment: Experiment) -> None:
        super().__init__(folder, "run", experiment.identity, _OURS)
        self.experiment, self.tables = experiment, (RESULTS, ACTIONS, FAULTS, *experiment.config.tables)
        self.ledger = Ledger(experiment.identities)
        self.spans: list[Span] = []
        self.mended: list[DamageError] = []  # what was found wrong
        self.times: dict[int, Times] = defaultdict(dict)  # by variant
        self._details: dict[str, Any] = {}  # of the last summary
        self._earlier: Run | None = None
        self._checksums = {name: checksum(data) for name, data in experiment.files.items()}
        self._has_moves_ids = cache(
            lambda variant: has_moves_ids(LoadedVariant(experiment, variant, unpack(experiment)))
        )

    @property
    def games(self) -> int:
        return sum(span.games for span in self.spans)

    def holds_work(self) -> bool:
        return bool(spans_in(self.path))

    def check(self) -> None:
        """A lost manifest can be written again if the shards say that they are this experiment's. They cannot say
        which files users' code opened."""
        if not (self.path / MANIFEST).exists() and not self.holds_work():
            self.check_unused()
            return
        try:
            self._earlier = Run(self.path)
        except DamageError as error:
            if self.experiment.has_users_code or not self._has_own_shards():
                raise DamageError(error.path, error.state, "restore it, or use another folder") from None
            self._earlier, self.mended = None, [error]
            return
        self.compare(Experiment.of(self._earlier).identity, self.experiment.identity)
        self.check_data(self._earlier.manifest)

    def _has_own_shards(self) -> bool:
        for span in spans_in(self.path):
            with suppress(OSError, ValueError, pa.ArrowException):
                file = parquet.ParquetFile(inside(self.path, shard_path(Path(), RESULTS, span)))
                if shards.origin(file)[0] == self.experiment.run_id:
                    return True
        return False

    def open(self) -> None:
        """All that can refuse the folder comes before the first write."""
        earlier = self._earlier
        if earlier:  # it keeps its id, which its shards carry
            self.experiment.run_id = earlier.run_id
            self._take_up_times(earlier)
        # With no manifest the format is unknown, and a reader of format 1 takes shards of either.
        stored = earlier or Run(self.path, {"format_version": 1, **self.experiment.describe()})
        damaged = stored.damaged_shards()
        self.mended += [*damaged.values(), *stored.missing_games(), *(stored.damaged_files() if earlier else ())]
        whole = {*stored.spans} - {span for _, span in damaged}
        unrecorded = self.ledger.unrecorded
        if whole and (unrecorded or stored.manifest.get("versions", {}).get("durbar") != build()):
            check_reproducible(stored, self.experiment, sorted(whole), unrecorded)

        parts = shards.parts(whole)
        self.spans = [part for part in parts.values() if part.games]
        for span, part in parts.items():
            if part.games and (part != span or stored.version < FORMAT_VERSION):
                self._rewrite(stored, span, part)
        self.write_manifest()  # only now does it say that every shard is sealed
        for name, data in self.experiment.files.items():
            self.put(name, data)
        self._sweep()

    def _rewrite(self, stored: Run, span: Span, part: Span) -> None:
        """Store a `part` of a shard's games, in today's format."""
        files = {}
        for table in (table for table in self.tables if stored.should_have(table, span)):
            rows = stored.as_stored(table, span, None, part)
            if table == RESULTS and "moves_id" not in rows.column_names and self._has_moves_ids(span.variant):
                rows = rows.append_column("moves_id", pa.nulls(len(rows), pa.int64()))
            if len(rows) or table != FAULTS:
                files[table] = encode(rows, shards.label(self.experiment.run_id, table, part))
        for table in _results_last(files):
            self.put(shard_path(Path(), table, part), files[table])

    def _sweep(self) -> None:
        for table in self.tables:
            folder = inside(self.path, shard_path(Path(), table, Span(0, 0, 0)).parent)
            useless = {*spans_in(self.path, table)} - {*self.spans}
            for path in *(shard_path(self.path, table, span) for span in useless), *folder.glob(TEMPORARY):
                path.unlink()

    def add(self, batch: PlayedBatch) -> None:
        if not batch.span.games:
            return
        for table in _results_last(batch.files):
            self.write(shard_path(Path(), table, batch.span), batch.files[table])
        self.spans.append(batch.span)
        add_times(self.times[batch.span.variant], batch.times)

    def write_manifest(self, wanted: list[Span] | None = None) -> None:
        """`wanted` is what this command's config came to ask for, once it has all been played."""
        manifest = self.experiment.describe()
        manifest |= {"config": self._true_config(manifest["config"], wanted), "versions": versions()}
        self.put(MANIFEST, as_json(manifest | {"checksums": self._checksums} | self.ledger.describe(), FORMAT_VERSION))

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
        self._details = details
        held = {"stored": shards.joined(self.spans), "times": list(self._mean_times())}
        self.put(SUMMARY, as_json(stored | details | held, FORMAT_VERSION))

    def pulse(self) -> None:
        """So that a kill loses few of the times."""
        self.summarise(RUNNING, self._details)

    def _mean_times(self) -> Iterator[dict[str, Any]]:
        for index, variant in enumerate(self.experiment.variants):
            for agent, time in sorted(self.times[index].items()):
                if time.moves:
                    cpu, wall = (max(total / time.moves, QUICKEST) for total in (time.cpu_seconds, time.wall_seconds))
                    row = variant.label, variant.agents[agent].name, time.moves, cpu, wall
                    yield dict(zip(TIME_COLUMNS, row, strict=True))

    def _take_up_times(self, earlier: Run) -> None:
        places = {(v.label, a.name): (i, j) for i, v in enumerate(earlier.variants) for j, a in enumerate(v.agents)}
        for row in earlier.summary.get("times", ()):
            (variant, agent), moves = places[row["variant"], row["agent"]], row["moves_timed"]
            self.times[variant][agent] = Time(moves, moves * row["cpu_seconds"], moves * row["wall_seconds"])


def _results_last(tables: Iterable[str]) -> list[str]:
    """They mark a shard as done."""
    return sorted(tables, key=RESULTS.__eq__)
