"""The one way in for every analysis, so that none can forget to ask what its table can support.

What cannot be analysed is an `InputError`. What can, but might mislead, is a *doubt*: a sentence that is raised as a
warning and kept in the resulting table's `attrs["doubts"]`.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeVar

import pandas as pd

from durbar.engine.inputs import InputError, find, printable
from durbar.experiments.analysis import cells, joining, tables
from durbar.experiments.analysis.chunks import Chunk, Results, Stored, cut
from durbar.experiments.analysis.seatings import Seatings

MAX_GROUPS = 5_000
Key = tuple[Any, ...]
# What is compared decides what a forfeit counts as, and which conditions must be alike.
Subject = Literal[
    "games",  # forfeits are left out
    "seats",  # they take their blocks with them; and partners are credited with each other's wins
    "agents",  # they are their makers' losses; the analysis allows for seats and opponents itself
    "pairs",  # the same, but the agents must have taken turns in the seats
    "records",  # the same, and they must have faced the same opponents
]


class DoubtWarning(UserWarning):
    """The table may not support what it seems to say."""


class NoGamesError(InputError):
    def __str__(self) -> str:
        return "the results hold no finished game; play some first"


class Tally(Protocol):
    def add(self, chunk: Chunk) -> None: ...


T = TypeVar("T", bound=Tally)


def objective_of(results: Results) -> str:
    """What the players were after. A table that does not say, or that mixes the two, goes by wins."""
    if isinstance(results, Stored):
        return results.objective
    stated = results["objective"].unique() if "objective" in results else []
    return "returns" if list(stated) == ["returns"] else "wins"


def _require_columns(present: list[str], needed: Sequence[str]) -> None:
    if lacking := [name for name in needed if name not in present]:
        raise InputError(f"the results have no column {lacking[0]!r}; load them with that column")
    if len(present) > len(set(present)):
        raise InputError(f"the results have two columns {max(present, key=present.count)!r}; keep one")


class Checked:
    def __init__(
        self,
        results: Results,
        subject: Subject,
        *needed: str,
        by: Sequence[str] = (),
        whole_games: bool = False,
        objective: str | None = None,
    ) -> None:
        """`needed` are columns beyond `chance_seed`, `seat` and `win`. Variants and levels of `by` are kept apart."""
        self.objective = objective_of(results) if objective is None else find("objective", objective, tables.FIGURES)
        self.figure = tables.FIGURES[self.objective]
        present = list(results.columns)
        _require_columns(present, ["chance_seed", "seat", "win", self.figure, *needed, *by])
        self.subject = subject
        self.by = list(by)
        self.doubts: list[str] = []
        self.seatings: dict[Key, Seatings] = {}  # for each variant, once it has been read
        self._sides: dict[Key, list[int]] = {}
        self._quiet = isinstance(results, Stored) and results.quiet
        unread = {"objective"}
        if isinstance(results, Stored):  # one run, in which `length` only serves to notice the first release's repeats
            unread |= {"run_id", "game", *tables.IDS} | ({"length"} if results.run.version > 1 else set())
        usual = (name for name in (*tables.COLUMNS, "length") if name in present and name not in unread)
        self._columns = list(dict.fromkeys([*usual, *needed, *by]))
        self._source = results if isinstance(results, Stored) else self._examine(results[self._columns], whole_games)
        self._apart = [name for name in tables.NEVER_POOLED if name in self._columns or name == "players"]
        self._keys = list(dict.fromkeys([*self._apart, *by]))
        self._dtypes: dict[str, Any] = {}

    def _examine(self, rows: pd.DataFrame, whole_games: bool) -> pd.DataFrame:
        """A stored run is as it was written. A table in memory may have been through anything."""
        if rows.empty:
            raise NoGamesError
        rows = cells.without_repeated_rows(cells.cleaned(rows), self.doubt)
        rows = cells.with_players(joining.by_content(rows, self.doubt))
        for _, variant in tables.split(rows, [name for name in tables.NEVER_POOLED if name in rows]):
            lost = next(filter(None, map(cells.lost_rows, cut(variant))), "")
            if lost and whole_games and lost != cells.UNEVEN_WINS:
                raise InputError(f"this analysis needs whole games, so filter by game. {lost}")
            self.doubt(f"{lost} Filter by game, or use `by`." if lost else cells.picked_games(variant))
            self.doubt(cells.hidden_variants(next(cut(variant))))
        return rows

    def doubt(self, sentence: str) -> None:
        if sentence and sentence not in self.doubts:
            self.doubts.append(sentence)

    @property
    def agents(self) -> dict[str, list[str]]:
        """The names in each variant, with the baseline first."""
        if isinstance(source := self._source, Stored):
            return source.agents
        found = source.iloc[tables.number_by(source, "variant", "agent")[1]]
        return {label: list(rows.get("agent", ())) for (label,), rows in tables.split(found, ["variant"])}

    def varies(self, column: str) -> bool:
        return isinstance(self._source, pd.DataFrame) and column in self._source and tables.varies(self._source[column])

    def chunks(self, *variants: str) -> Iterator[dict[Key, Chunk]]:
        """Chunks on common seeds, by variant: of these `variants` side by side, or else of all. With forfeits."""
        seatings: dict[Key, Seatings] = defaultdict(Seatings)
        for together in self._chunks(variants):
            self._dtypes = {key: together[0].rows[key].dtype for key in self._keys}
            chunks = {tuple(chunk.rows[name].iloc[:1].item() for name in self._apart): chunk for chunk in together}
            for key, chunk in chunks.items():
                if key not in self.seatings:
                    seatings[key].add(chunk)
            yield chunks
        self.seatings |= seatings

    def _chunks(self, variants: Sequence[str]) -> Iterator[list[Chunk]]:
        if isinstance(source := self._source, Stored):
            for together in [variants] if variants else ([label] for label in source.agents):
                yield from source.chunks(self._columns, together)
        else:
            for rows in cut(source[source["variant"].isin(variants)] if variants else source):
                yield [Chunk(part) for _, part in tables.split(rows, self._apart)]

    def groups(self) -> Iterator[tuple[Key, Chunk]]:
        """Chunks of each variant and level of `by`, with forfeits treated as the subject demands."""
        for chunks in self.chunks():
            for variant, raw in chunks.items():
                chunk = self._treated(variant, raw)
                if chunk.rows.empty:
                    continue
                for key, rows in tables.split(chunk.rows, self._keys[len(variant) :]):
                    yield (*variant, *key), chunk if rows is chunk.rows else Chunk(rows)

    def _treated(self, variant: Key, chunk: Chunk) -> Chunk:
        if self.subject == "games":
            return chunk.finished()
        if self.subject != "seats":
            return chunk.forfeits_lost(self.objective)
        chunk = chunk.whole_blocks()
        if chunk.rows.empty or self.objective != "wins":
            return chunk
        if variant not in self._sides:  # the first chunk is all the games, or tens of thousands
            self._sides[variant] = chunk.sides()
        return chunk.by_side(self._sides[variant])

    def collect(self, start: Callable[[], T]) -> dict[Key, T]:
        """A tally of each group, in order. Each key starts with the variant, if the table has that column."""
        tallies: dict[Key, T] = defaultdict(start)
        for key, chunk in self.groups():
            tallies[key].add(chunk)
            if len(tallies) > MAX_GROUPS:
                raise InputError(
                    f"splitting by {', '.join(self.by)} gives over {MAX_GROUPS:,} groups; use a coarser column"
                )
        if not tallies and self.subject == "seats":  # no block is free of forfeits
            self.subject = "games"
            return self.collect(start)
        if not tallies:
            raise NoGamesError
        return {key: tallies[key] for key in self._sorted(list(tallies), self._keys)}

    def sides_of(self, key: Key) -> list[int]:
        """`Chunk.sides`, where the subject is the seats and their wins. Otherwise it is empty."""
        return self._sides.get(key[: len(self._apart)], [])

    def seatings_of(self, key: Key) -> Seatings:
        return self.seatings[key[: len(self._apart)]]

    def table(self, parts: Mapping[Key, pd.DataFrame]) -> pd.DataFrame:
        """The groups' tables, under `by` and whatever else it takes to tell them apart."""

        def project(names: Sequence[str]) -> list[Key]:
            return [tuple(key[self._keys.index(name)] for name in names) for key in parts]

        added: list[str] = []
        for name in (name for name in self._apart if name not in self.by):
            if len(set(project([*added, *self.by, name]))) > len(set(project([*added, *self.by]))):
                added.append(name)
        names = [*added, *self.by]
        keyed = dict(zip(project(names), parts.values(), strict=True))
        return tables.stack_groups({key: keyed[key] for key in self._sorted(list(keyed), names)}, names)

    def _sorted(self, keys: list[Key], names: Sequence[str]) -> list[Key]:
        orders = (tables.in_order({key[i] for key in keys}, self._dtypes[name]) for i, name in enumerate(names))
        places = [{value: place for place, value in enumerate(order)} for order in orders]
        return sorted(keys, key=lambda key: [place[value] for place, value in zip(places, key, strict=True)])

    def finish(self, table: pd.DataFrame) -> pd.DataFrame:
        """Every analysis ends here, which says what there is to doubt, and whose any forfeits were."""
        for key, seatings in self.seatings.items():
            found = [seatings.repeats]
            if self.subject in ("pairs", "records") and "seat" not in self.by:
                found.append(seatings.unlike_seats)
            if self.subject == "records" and "lineup" not in self.by:
                found.append(seatings.unlike_opponents)
            for sentence in filter(None, found):
                self.doubt(f"{key[0]}: {sentence}" if len(self.seatings) > 1 and sentence == found[0] else sentence)
        table.attrs["objective"] = self.objective
        table.attrs["doubts"] = self.doubts
        table.attrs["forfeits"] = dict(sum((seatings.forfeits for seatings in self.seatings.values()), Counter[str]()))
        for sentence in () if self._quiet else self.doubts:
            warnings.warn(printable(sentence), DoubtWarning, stacklevel=3)
        return table
