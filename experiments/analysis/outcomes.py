"""Win rate, score and rank at each level of a column: the body of the seat table and of the agents'."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.seatings import SeatCounts
from durbar.experiments.statistics.clusters import Ratio, Running
from durbar.experiments.statistics.equal_means import EqualMeans
from durbar.experiments.statistics.estimates import seen_range, widest

MAX_LEVELS = 200


class Outcomes:
    def __init__(self, column: str, figure: str) -> None:
        """The test is of the column `figure`."""
        self.column, self.figure = column, figure
        self.running = Running()
        self.test = EqualMeans()
        self.seats = SeatCounts()
        self.scores = np.inf, -np.inf  # the range seen
        self.counts: dict[str, Counter[Any]] = {name: Counter() for name in ("games", "seats", "blocks", "forfeits")}

    def add(self, chunk: Chunk) -> None:
        rows, clusters = chunk.rows, chunk.clusters
        codes, values = tables.levels(rows[self.column])
        present = np.bincount(codes) > 0
        names, codes = [values[code] for code in np.flatnonzero(present)], (np.cumsum(present) - 1)[codes]
        if (count := len({*names, *self.counts["seats"]})) > MAX_LEVELS:
            raise InputError(f"{self.column!r} takes {count:,} values, and the limit is {MAX_LEVELS}; put them in bins")
        cells = codes * clusters.count + clusters.codes

        def totals(weights: np.ndarray | None) -> np.ndarray:
            return (
                np.bincount(cells, weights, len(names) * clusters.count)
                .reshape(len(names), -1)
                .astype(float, copy=False)
            )

        def put(figure: str, sums: np.ndarray, sizes: np.ndarray, bounds: tuple[float, float]) -> None:
            for name, *ratio in zip(names, sums, sizes, strict=True):
                self.running.put((figure, name), Ratio(ratio[0], ratio[1], bounds))

        self.dtype = rows[self.column].dtype
        self.figures = rows.columns
        sizes, wins = totals(None), totals(chunk["win"])
        self.running.begin(clusters)
        self.seats.add(chunk)
        put("win", wins, sizes, (0, 1))
        if self.figure == "win":
            self.test.add(names, wins, sizes)
        if "rank" in rows:
            put("rank", totals(chunk["rank"]), sizes, (1, chunk.players))
        if "score" in rows and (known := self._scored(chunk)).any():
            scores = totals(np.where(known, chunk["score"], 0))
            scored = sizes if known.all() else totals(known)
            self.scores = widest(self.scores, seen_range(chunk["score"][known]))
            put("score", scores, scored, self.scores)
            if self.figure == "score":
                self.test.add(names, scores, scored)
        self._count(chunk, names, codes, sizes)

    def _scored(self, chunk: Chunk) -> np.ndarray:
        """A forfeited game has no scores, unless returns are what counts."""
        return ~np.isnan(chunk["score"]) if self.figure == "score" else ~chunk.forfeited

    def _count(self, chunk: Chunk, names: list[Any], codes: np.ndarray, sizes: np.ndarray) -> None:
        counts = {"seats": sizes.sum(axis=1), "games": sizes.sum(axis=1), "blocks": np.count_nonzero(sizes, axis=1)}
        if self.column != "seat":
            played = np.zeros((len(names), chunk.games.max() + 1), bool)
            played[codes, chunk.games] = True
            counts["games"] = np.count_nonzero(played, axis=1)
        if "forfeits" in chunk.rows:
            counts["forfeits"] = np.bincount(codes, chunk["forfeits"])
        for figure, numbers in counts.items():
            self.counts[figure].update(dict(zip(names, map(int, numbers), strict=True)))

    def table(self) -> pd.DataFrame:
        names = tables.in_order(self.counts["seats"], self.dtype)
        index = pd.Index([np.nan if name is None else name for name in names], name=self.column)
        return pd.DataFrame(list(map(self._line, names)), index).assign(p_value=self.test.p_value)

    def _line(self, name: Any) -> dict[str, float]:
        line: dict[str, float] = {"games": self.counts["games"][name]}
        line["win_rate"], line["ci_low"], line["ci_high"] = self.running.estimate(("win", name)).clipped()
        if "score" in self.figures:
            score = self.running.estimate(("score", name)) if ("score", name) in self.running else None
            shown = (
                replace(score, bounds=self.scores).unclipped()
                if score and score.clusters
                else (np.nan, -np.inf, np.inf)
            )
            line["mean_score"], line["score_low"], line["score_high"] = shown
        if "rank" in self.figures:
            line["mean_rank"], line["rank_low"], line["rank_high"] = self.running.estimate(("rank", name)).clipped()
        return line | {figure: self.counts[figure][name] for figure in ("seats", "blocks", "forfeits")}
