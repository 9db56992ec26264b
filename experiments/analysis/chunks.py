"""Results in chunks of whole clusters, from a table in memory or from a stored run of any size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import tables
from durbar.experiments.statistics.clusters import Clusters
from durbar.experiments.statistics.estimates import seen_range
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span

CHUNK_ROWS = 2**17  # enough to hold a whole cycle of line-ups, and to make pandas' overhead small
_SHARED_WINS = 5


@dataclass(frozen=True)
class Stored:
    """A run's results, left on disk. Every analysis takes one in place of a table, and reads it shard by shard."""

    run: Run
    quiet: bool = False  # doubts are only noted in each table's `attrs["doubts"]`, and raise no warning
    chosen: tuple[str, ...] | None = None  # the labels of the variants, if not all
    games: int = 2**62  # the first so many of each variant
    dropped: tuple[str, ...] = ()

    def only(self, *variants: str) -> "Stored":
        labels = [variant.label for variant in self.run.variants]
        return replace(self, chosen=tuple(find("variant", variant, labels) for variant in variants))

    def drop(self, *, columns: Sequence[str]) -> "Stored":
        return replace(self, dropped=(*self.dropped, *columns))

    @property
    def columns(self) -> list[str]:
        return [name for name in self.run.columns if name not in self.dropped]

    @property
    def agents(self) -> dict[str, list[str]]:
        """The names in each variant that has games."""
        variants = (variant for index, variant in enumerate(self.run.variants) if self.run.games[index])
        return {v.label: [a.name for a in v.agents] for v in variants if self.chosen is None or v.label in self.chosen}

    @property
    def objective(self) -> str:
        objectives = {variant.objective for variant in self.run.variants if variant.label in self.agents}
        return "returns" if objectives == {"returns"} else "wins"

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The first chunk, with every column."""
        return next(
            (p.rows for (p,) in self.chunks(self.columns, list(self.agents)[:1])), pd.DataFrame(columns=self.columns)
        )

    def chunks(self, columns: Sequence[str], variants: Sequence[str]) -> "Iterator[list[Chunk]]":
        """A chunk of each variant at a time, so that their games on one seed come together."""
        indices = [index for index, variant in enumerate(self.run.variants) if variant.label in variants]
        known = {index: self._constants(index) for index in indices}
        wanted = {index: [*(name for name in columns if name not in known[index]), "block"] for index in indices}
        shards = {index: self.run.shards(columns=wanted[index], within=Span(index, 0, self.games)) for index in indices}
        held: dict[int, list[pa.Table]] = {index: [] for index in indices}
        while shards or any(held.values()):
            for index in list(shards):
                while sum(map(len, held[index])) < CHUNK_ROWS and index in shards:
                    if (shard := next(shards[index], None)) is None:
                        del shards[index]
                    else:
                        held[index].append(shard)
            # A shard may end in the middle of a block, so each variant's last block waits for its next shard.
            end = min((held[index][-1]["block"][-1].as_py() for index in shards), default=2**62)
            chunks: list[Chunk] = []
            for index, waiting in held.items():
                cuts = [int(shard["block"].to_numpy().searchsorted(end)) for shard in waiting]
                if ready := [shard[:cut] for shard, cut in zip(waiting, cuts, strict=True) if cut]:
                    chunks.append(_InOrder(_completed(self.run.frame(ready), columns, known[index])))
                held[index] = [shard[cut:] for shard, cut in zip(waiting, cuts, strict=True) if cut < len(shard)]
            if chunks:
                yield chunks

    def _constants(self, index: int) -> dict[str, Any]:
        """The columns that the manifest gives, with one value each. Labels take the longest to read."""
        variant, run = self.run.variants[index], self.run
        labels = {"variant": variant.label} | ({} if run.may_hold_forfeits else {"status": "finished"})
        if len(variant.agents) == 1:
            name = variant.agents[0].name
            labels |= {"agent": name, "lineup": " | ".join([name] * variant.players)}
        known: dict[str, Any] = {
            name: pd.Categorical([label], run.label_order.get(name)) for name, label in labels.items()
        }
        return known | {"players": np.array([variant.players], np.int16)}


def _completed(rows: pd.DataFrame, columns: Sequence[str], constants: dict[str, Any]) -> pd.DataFrame:
    """With the constants, and with blanks for a measure that only other variants have."""
    lacking = (name for name in columns if name not in rows and name != "moves_id")
    return rows.assign(**{name: constants[name].repeat(len(rows)) if name in constants else np.nan for name in lacking})


Results = pd.DataFrame | Stored


def cut(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A table in memory, in chunks of whole clusters."""
    if len(rows) <= 2 * CHUNK_ROWS:
        yield rows
        return
    clusters, _ = tables.number_by(rows, "chance_seed")
    order = np.argsort(clusters, kind="stable") if (clusters[1:] < clusters[:-1]).any() else None
    clusters = clusters if order is None else clusters[order]
    starts = np.unique(clusters.searchsorted(clusters[::CHUNK_ROWS])).tolist()
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
        yield rows.iloc[start:stop] if order is None else rows.iloc[order[start:stop]]


class Chunk:
    """Some rows of one variant, with what most analyses work out from them."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows

    def __getitem__(self, column: str) -> np.ndarray:
        return self.rows[column].to_numpy()

    def where(self, mask: np.ndarray) -> "Chunk":
        return self if mask.all() else Chunk(self.rows[mask])

    @cached_property
    def clusters(self) -> Clusters:
        return tables.clusters(self.rows)

    @cached_property
    def players(self) -> int:
        return tables.count_players(self.rows)

    @cached_property
    def forfeited(self) -> np.ndarray:
        return tables.forfeited(self.rows)

    @cached_property
    def games(self) -> np.ndarray:
        """A number from 0 for each row's game."""
        return tables.number_by(self.rows, *tables.GAME)[0]

    @cached_property
    def whole_games(self) -> np.ndarray:
        """Row numbers in the shape (games, players), of the games that have a row for every seat."""
        grid = np.full((self.games.max() + 1, self.players), -1)
        grid.ravel()[self.games * self.players + self["seat"]] = np.arange(len(self.rows))
        return grid if grid.size == len(self.rows) else grid[grid.min(axis=1) >= 0]

    @property
    def grid(self) -> np.ndarray:
        """`whole_games`, for an analysis that can use no others."""
        if self.whole_games.size < len(self.rows):
            raise InputError(
                "some games lack a row for every 'seat'; this analysis needs whole games, so split by game"
            )
        return self.whole_games

    @cached_property
    def agents(self) -> tuple[np.ndarray, list[str]]:
        """A code for each row, the same in every chunk, and the names that the codes stand for."""
        return tables.levels(self.rows["agent"])

    def finished(self) -> "Chunk":
        return self.where(~self.forfeited)

    def sides(self) -> list[int]:
        """For each seat, the first seat of its side. Partners have shared several wins, and never won apart."""
        sides, wins = list(range(self.players)), self["win"]
        if self.players < 3 or not ((wins > 0) & (wins < 1)).any() or self.whole_games.size < len(self.rows):
            return sides
        won = wins[self.whole_games] > 0
        won = won[~won.all(axis=1)].T
        for seat, other in combinations(range(self.players), 2):
            if won[seat].sum() >= _SHARED_WINS and (won[seat] == won[other]).all():
                sides[other] = sides[seat]
        return sides

    def by_side(self, sides: list[int]) -> "Chunk":
        """Each seat is credited with all the shares of its side."""
        if len(set(sides)) == len(sides):
            return self
        teams = self.games * self.players + np.array(sides)[self["seat"]]
        return Chunk(self.rows.assign(win=np.bincount(teams, self["win"])[teams].clip(max=1)))

    def whole_blocks(self) -> "Chunk":
        """A forfeit takes its block with it, or the agents would be seated unevenly."""
        if "block" not in self.rows or not self.forfeited.any():
            return self.finished()
        blocks, _ = tables.number_by(self.rows, "block", "variant", "run_id")
        return self.where(~np.isin(blocks, blocks[self.forfeited]))

    def forfeits_lost(self, objective: str = "wins") -> "Chunk":
        """A forfeit is its maker's loss in every seat that it held, and the other agents' seats share the win.

        The column `forfeits` marks the seat at fault. The game's own measures mean nothing there, and become blank.
        Where returns count, a loss is the worst return seen, or a bot could gain by giving up its bad hands.
        """
        if not self.forfeited.any():
            return self
        games, (agents, names) = self.games, self.agents
        at_fault, sides = self.forfeited & (self["win"] == 0), games * len(names) + agents
        lost = np.isin(sides, sides[at_fault])
        others = np.bincount(games, ~lost)[games]
        changed = self.forfeited & (others > 0) & (np.bincount(games, lost)[games] > 0)
        columns = {"forfeits": at_fault, "win": np.where(changed, ~lost / np.maximum(others, 1), self["win"])}
        if "rank" in self.rows:
            columns["rank"] = np.where(changed & lost, self.players, self["rank"])
        if objective == "returns":
            worst, best = seen_range(self["score"][~self.forfeited]) if not self.forfeited.all() else (-1, 1)
            columns["score"] = np.where(changed, np.where(lost, worst, best), self["score"])
        blanks = {str(name): own.mask(self.forfeited) for name, own in self.rows.items() if name not in tables.STANDARD}
        return Chunk(self.rows.assign(**blanks, **columns))


class _InOrder(Chunk):
    """Straight from a stored run, whose games are whole and in order."""

    @cached_property
    def games(self) -> np.ndarray:
        return np.arange(len(self.rows) // self.players).repeat(self.players)

    @cached_property
    def whole_games(self) -> np.ndarray:
        return np.arange(len(self.rows)).reshape(-1, self.players)
