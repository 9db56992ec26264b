"""Reading a run's tables, whether it has finished or not."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import pyarrow as pa

from durbar.engine import load_game
from durbar.engine.games import AnyGame, DescribedGame, any_game
from durbar.engine.inputs import InputError, find, parse_spec
from durbar.experiments.storage import ids, references, shards
from durbar.experiments.storage.contents import Contents
from durbar.experiments.storage.files import DamageError, DamageWarning
from durbar.experiments.storage.records import MANIFEST
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span

if TYPE_CHECKING:
    import pandas as pd

TIMES = "times"
TIME_COLUMNS = ["variant", "agent", "moves_timed", "cpu_seconds", "wall_seconds"]


class Run(Contents):
    _skipped: frozenset[tuple[str, Span]] = frozenset()

    def survey(self) -> list[DamageError]:
        """All that is damaged or missing. From now on such shards are left out, where else they are an error."""
        damaged = self.damaged_shards()
        self._skipped = frozenset(damaged)
        return [*damaged.values(), *self.missing_games(), *self.damaged_files()]

    def warn_of_missing_games(self) -> None:
        if missing := self.missing_games():
            more = f" ({len(missing) - 1:,} more shards are missing too)" if len(missing) > 1 else ""
            warnings.warn(f"{missing[0]}{more}", DamageWarning, stacklevel=4)

    def game(self, variant: str) -> AnyGame:
        """A variant's game, with the run's own copy of any component file. Of a user's game it gives only the facts."""
        by_label = {variant.label: variant for variant in self.variants}
        chosen = by_label[find("variant", variant, by_label)]
        if chosen.about:
            return DescribedGame(chosen.about)
        if references.modules(chosen.game):  # a run of a user's game has the facts
            raise InputError(f"{self.folder / MANIFEST} names code that a run would have described; it was edited")
        references.check_paths(chosen.game, self.files, self.folder)
        for name in (name for name in self.files if name in chosen.game):
            self.file(name)
        return any_game(chosen.load_game(self.folder))

    def names(self, variant: str) -> AnyGame:
        """A game that will do for a variant's title, seats and caveat, even if its component file is damaged."""
        try:
            return self.game(variant)
        except DamageError:
            label = find("variant", variant, (variant.label for variant in self.variants))
            name, parameters = parse_spec(next(variant.game for variant in self.variants if variant.label == label))
            return any_game(load_game(name, {key: value for key, value in parameters.items() if key == "players"}))

    @cached_property
    def parts(self) -> dict[Span, Span]:
        """The shards of results, each with the games that count from it."""
        return shards.parts(span for span in self.spans if (RESULTS, span) not in self._skipped)

    @cached_property
    def games(self) -> Counter[int]:
        """By variant."""
        games: Counter[int] = Counter()
        for part in self.parts.values():
            games[part.variant] += part.games
        return games

    @cached_property
    def columns(self) -> list[str]:
        """Those of the results."""
        firsts = sorted({span.variant: span for span in reversed(self.parts)}.values())
        found = (name for span in firsts for name in self.open(RESULTS, span).schema_arrow.names)
        return [*dict.fromkeys(found), *ids.COLUMNS] if firsts else list(_EMPTY[RESULTS])

    def results(self, columns: Sequence[str] | None = None, within: Span | None = None) -> "pd.DataFrame":
        """One row per game and seat, in that order: of every game, or of the first games of one variant."""
        if within is None:
            self.warn_of_missing_games()
        for name in columns or ():
            if self.parts and name != "moves_id":  # which only some games have
                find("column", name, self.columns)
        return self._whole(RESULTS, columns, within)

    def table(self, name: str) -> "pd.DataFrame":
        """A table that the config switched on; `actions`, of finished games; `faults`; or `times`."""
        name = find("table", name, [*self.tables, ACTIONS, FAULTS, TIMES])
        if name == TIMES and name not in self.tables:
            return self.times()
        self.warn_of_missing_games()
        frame = self._whole(name, None, None)
        return frame[frame["actions"].map(len) > 0].reset_index(drop=True) if name == ACTIONS else frame

    def times(self) -> "pd.DataFrame":
        """Each agent's mean time for a move, over those that were timed. It is the one table that does not repeat."""
        import pandas as pd

        return pd.DataFrame(self.summary.get("times", []), columns=TIME_COLUMNS)

    def _whole(self, table: str, columns: Sequence[str] | None, within: Span | None) -> "pd.DataFrame":
        import pandas as pd

        interleaved = len(self.variants) > 1 and within is None
        wanted = [*columns, "game_id"] if columns and interleaved else columns
        frame = self.frame(self.shards(table, wanted, within), "game_id" if interleaved else None)
        if not len(frame.columns):
            return pd.DataFrame(columns=list(columns or _EMPTY.get(table, ["game_id"])))
        return frame[[name for name in columns if name in frame]] if columns else frame

    def shards(
        self, table: str = RESULTS, columns: Sequence[str] | None = None, within: Span | None = None
    ) -> Iterator[pa.Table]:
        """A table piece by piece, for runs too large to hold. Each game comes once."""
        return (self.shard(table, span, columns, part) for span, part in self.holding(table, within))

    def holding(self, table: str, within: Span | None = None) -> Iterator[tuple[Span, Span]]:
        """The shards that hold a table's rows, each with the part of it that is wanted."""
        for span, part in self.parts.items():
            if within and (span.variant != within.variant or part.start >= within.stop):
                continue
            if not part.games:
                self.open(RESULTS, span)  # it is of no use, but another run's must not pass unseen
            elif (table, span) not in self._skipped and self.should_have(table, span):
                yield span, part._replace(stop=min(part.stop, within.stop)) if within else part

    def shard(self, table: str, span: Span, columns: Sequence[str] | None = None, part: Span | None = None) -> pa.Table:
        """One file's rows, or those of a `part` of its games. Results gain their ids."""
        needed = [*columns, "agent"] if columns and "agent_id" in columns else columns
        rows = self.as_stored(table, span, needed, part)
        if table == RESULTS:
            rows = ids.with_ids(rows, self.variants[span.variant], self.data, columns or ids.COLUMNS)
        return rows.select([name for name in rows.column_names if name in columns]) if columns else rows

    def as_stored(self, table: str, span: Span, columns: Sequence[str] | None, part: Span | None) -> pa.Table:
        is_cut = part not in (None, span)
        if columns and (is_cut or set(columns) <= set(ids.COLUMNS)):
            columns = [*columns, "game_id"]
        rows = self.read(table, span, list(columns) if columns else None)
        if part and is_cut:
            indices = rows["game_id"].to_numpy() // len(self.variants)
            rows = rows.filter((part.start <= indices) & (indices < part.stop))
        return rows

    def frame(self, tables: Iterable[pa.Table], sort_by: str | None = None) -> "pd.DataFrame":
        """Shards as one DataFrame, with labels in an order that does not depend on where the shards begin."""
        from durbar.experiments.storage.stacking import stack

        frame = stack(tables, sort_by)
        for name in frame.select_dtypes("category"):
            column = frame[name].cat
            if (order := self.label_order.get(str(name)) or sorted(column.categories)) != list(column.categories):
                frame[name] = column.set_categories(order)
        return frame

    @cached_property
    def label_order(self) -> dict[str, list[str]]:
        names = dict.fromkeys(agent.name for variant in self.variants for agent in variant.agents)
        return {"variant": [v.label for v in self.variants], "agent": list(names), "status": ["finished", "forfeit"]}


_IDENTITY = "run_id", "game", "variant", "lineup", "game_id", "block", "chance_seed", "status", "seat", "agent"
_EMPTY = {
    RESULTS: [*_IDENTITY, "score", "rank", "win", *ids.COLUMNS],
    ACTIONS: ["game_id", "actions"],
    FAULTS: ["game_id", "agent", "seat", "move", "cause"],
}


def load_results(folder: str | PathLike[str], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    """A run's results, one row per game and seat. The run may still be under way. `columns` saves memory."""
    return Run(folder).results(columns)


def load_table(folder: str | PathLike[str], name: str) -> "pd.DataFrame":
    """One of the tables that a run's config switched on, or `actions`, `faults` or `times`."""
    return Run(folder).table(name)
