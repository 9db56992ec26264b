"""Reading a run's folder, finished or not."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyarrow import parquet

from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError, find
from durbar.experiments.storage.folder import MANIFEST, SUMMARY, read_json
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span, shard_path, spans_in

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_MEND = "run the same command again to play those games anew"


class Run:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if (manifest := read_json(self.folder / MANIFEST, FORMAT_VERSION)) is None or "kind" in manifest:
            raise InputError(f"{self.folder} holds no run (it has no run's {MANIFEST}); check the path")
        try:
            self.manifest, self.variants = manifest, [Variant.from_dict(variant) for variant in manifest["variants"]]
        except (KeyError, TypeError):
            raise InputError(f"{self.folder / MANIFEST} is damaged; restore it, or use another folder") from None

    @cached_property
    def summary(self) -> dict[str, Any]:
        with suppress(InputError):
            return read_json(self.folder / SUMMARY) or {}
        return {}

    def game(self, variant: str) -> AnyGame:
        """A variant's game, with the run's own copy of any component file."""
        by_label = {variant.label: variant for variant in self.variants}
        label = variant if variant in by_label else find("variant", variant, by_label)
        return any_game(by_label[label].load_game(self.folder))

    def results(self, columns: Sequence[str] | None = None, within: Span | None = None) -> "pd.DataFrame":
        """One row per game and seat, in that order: of every game, or of the first games of one variant."""
        if within is None:
            self._warn_of_missing_games()
        return self._frame(RESULTS, columns, within)

    def table(self, name: str) -> "pd.DataFrame":
        """A table that the config switched on, or `faults`, which says why each forfeited game was forfeited."""
        return self._frame(find("table", name, [*self.manifest["config"]["tables"], FAULTS]), None, None)

    def recorded(self) -> "pd.DataFrame":
        """`game_id` and `actions`, for the finished games whose actions were stored."""
        frame = self._frame(ACTIONS, None, None)
        return frame[frame["actions"].map(len) > 0]

    def shards(
        self, table: str = RESULTS, columns: Sequence[str] | None = None, within: Span | None = None
    ) -> Iterator[pa.Table]:
        """A table piece by piece, for runs too large to hold."""
        for span in self._spans(table, within):
            rows = (within.stop - span.start) * self.variants[span.variant].players if within else None
            yield self.shard(table, span, columns)[:rows]

    def shard(self, table: str, span: Span, columns: Sequence[str] | None = None) -> pa.Table:
        path = shard_path(self.folder, table, span)
        try:
            with parquet.ParquetFile(path) as file:
                return file.read(columns and [name for name in columns if name in file.schema_arrow.names])
        except (OSError, pa.ArrowException):
            raise InputError(f"{path} is cut off or damaged; {_MEND}") from None

    def _spans(self, table: str, within: Span | None) -> list[Span]:
        stored = set(spans_in(self.folder))  # a side table's shard counts only once its results are in place
        spans = sorted(stored.intersection(spans_in(self.folder, table)))
        return [s for s in spans if within is None or (s.variant == within.variant and s.start < within.stop)]

    def _frame(self, table: str, columns: Sequence[str] | None, within: Span | None) -> "pd.DataFrame":
        import pandas as pd

        from durbar.experiments.storage.stacking import stack

        interleaved = len(self.variants) > 1 and within is None
        wanted = columns and list(dict.fromkeys([*columns, "game_id"] if interleaved else columns))
        if not (spans := self._spans(table, within)):
            return pd.DataFrame(columns=list(columns or _EMPTY.get(table, ["game_id"])))
        frame = stack(self.shards(table, wanted, within), "game_id" if interleaved else None)
        if absent := [name for name in columns or () if name not in frame]:
            find("column", absent[0], self.shard(table, spans[0]).column_names)
        self._order_categories(frame)
        return frame[[name for name in columns if name in frame]] if columns else frame

    def _order_categories(self, frame: "pd.DataFrame") -> None:
        """Parquet keeps labels in an order that depends on where shards begin."""
        names = [agent.name for variant in self.variants for agent in variant.agents]
        orders = {"variant": [variant.label for variant in self.variants], "agent": list(dict.fromkeys(names))}
        orders["status"] = ["finished", "forfeit"]
        for name in frame.select_dtypes("category"):
            column = frame[name].cat
            frame[name] = column.set_categories(orders.get(str(name)) or sorted(column.categories))

    def _warn_of_missing_games(self) -> None:
        if (missing := self.summary.get("games", 0) - sum(span.games for span in spans_in(self.folder))) > 0:
            warnings.warn(f"{missing:,} of the games in {self.folder} have gone missing; {_MEND}", stacklevel=4)


_IDENTITY = "run_id", "game", "variant", "lineup", "game_id", "block", "chance_seed", "status", "seat", "agent"
_EMPTY = {
    RESULTS: [*_IDENTITY, "score", "rank", "win"],
    ACTIONS: ["game_id", "actions"],
    FAULTS: ["game_id", "agent", "seat", "move", "cause"],
}


def load_results(folder: str | PathLike[str], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    """A run's results, one row per game and seat. The run may still be under way. `columns` saves memory."""
    return Run(folder).results(columns)


def load_table(folder: str | PathLike[str], name: str) -> "pd.DataFrame":
    """One of the tables that a run's config switched on, or `faults`."""
    return Run(folder).table(name)
