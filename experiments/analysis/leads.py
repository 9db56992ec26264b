"""One agent's lead over another, in win rate or mean return, from their matched seatings."""

from collections import Counter

import numpy as np

from durbar.engine.inputs import find
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.matching import Seating, matched_seatings
from durbar.experiments.statistics.clusters import Ratio, Running
from durbar.experiments.statistics.estimates import SHARE, Estimate


class Lead:
    def __init__(self, agent: str, against: str, figure: str) -> None:
        self.names = agent, against
        self.figure = figure
        self.running = Running()
        self.blocks = 0
        self.forfeits = Counter[str]()
        self._matched: tuple[set[Seating], bool] | None = None

    def add(self, chunk: Chunk) -> None:
        agents, names = chunk.agents
        self.names = find("agent", self.names[0], names), find("agent", self.names[1], names)
        kinds, examples = tables.number(*agents[chunk.grid].T)
        seatings = [tuple(names[agent] for agent in seating) for seating in agents[chunk.grid[examples]].tolist()]
        self._matched = self._matched or matched_seatings(seatings, *self.names)  # the first chunk holds them all
        matched, is_mirrored = self._matched
        grid = chunk.grid[np.array([seating in matched for seating in seatings])[kinds]]
        one, other = (self._mean(chunk, grid, names.index(name), is_mirrored) for name in self.names)
        self.running.begin(chunk.clusters).put("", one, other)
        self.blocks += int(np.count_nonzero(one.sizes + other.sizes))
        if "forfeits" in chunk.rows:
            self.forfeits.update(names[agent] for agent in agents[grid][chunk["forfeits"][grid]])

    def _mean(self, chunk: Chunk, grid: np.ndarray, agent: int, is_mirrored: bool) -> Ratio:
        values = chunk[self.figure]
        holds = (chunk.agents[0][grid] == agent) & ~np.isnan(values[grid])
        sums, seats = np.where(holds, values[grid], 0).sum(axis=1), holds.sum(axis=1).astype(float)
        if not is_mirrored:  # each table weighs the same
            sums, seats = sums / np.maximum(seats, 1), np.sign(seats)
        owners, count = chunk.clusters.codes[grid[:, 0]], chunk.clusters.count
        bounds = SHARE if self.figure == "win" else (float(np.nanmin(values)), float(np.nanmax(values)))
        return Ratio(np.bincount(owners, sums, count), np.bincount(owners, seats, count), bounds)

    def estimate(self) -> Estimate:
        return self.running.estimate("", 1, -1)
