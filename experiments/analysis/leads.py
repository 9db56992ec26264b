"""One agent's lead over another in win rate, from the games in which the two meet like conditions."""

from collections import Counter

import numpy as np

from durbar.engine.inputs import find
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.matching import Seating, matched_seatings
from durbar.experiments.statistics.clusters import Ratio, Running
from durbar.experiments.statistics.estimates import Estimate


class Lead:
    def __init__(self, agent: str, against: str) -> None:
        self.names, self.running, self.blocks, self.forfeits = (agent, against), Running(), 0, Counter[str]()
        self._like: tuple[set[Seating], bool] | None = None

    def add(self, chunk: Chunk) -> None:
        (agents, names), grid = chunk.agents, chunk.grid
        self.names = find("agent", self.names[0], names), find("agent", self.names[1], names)
        kinds, examples = tables.number(*agents[grid].T)
        seatings = [tuple(names[agent] for agent in seating) for seating in agents[grid[examples]].tolist()]
        self._like = self._like or matched_seatings(seatings, *self.names)  # the first chunk holds them all
        like, is_mirrored = self._like
        grid, clusters, ratios = grid[np.array([seating in like for seating in seatings])[kinds]], chunk.clusters, []
        owners = clusters.codes[grid[:, 0]]
        for name in self.names:
            holds = agents[grid] == names.index(name)
            won, seats = (chunk["win"][grid] * holds).sum(axis=1), holds.sum(axis=1).astype(float)
            won, seats = (won, seats) if is_mirrored else (won / seats, seats / seats)  # each table weighs the same
            ratios.append(Ratio(np.bincount(owners, won, clusters.count), np.bincount(owners, seats, clusters.count)))
        self.running.begin(clusters).put("", *ratios)
        self.blocks += int(np.count_nonzero(ratios[0].sizes + ratios[1].sizes))
        if "forfeits" in chunk.rows:
            self.forfeits.update(names[agent] for agent in agents[grid][chunk["forfeits"][grid]])

    def estimate(self) -> Estimate:
        return self.running.estimate("", 1, -1)
