"""One level of skill: what its players get in each seat, when each plays itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from durbar.engine.games import AnyGame
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.tables import FIGURES
from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.estimates import SHARE, Bounds, Estimate, exactly, seen_range, widest
from durbar.experiments.statistics.members import across

# More games draw no new members, so this needs no allowance for looking again. It leaves 2% for other false alarms.
MEMBERS_LEVEL = 0.97


@dataclass(frozen=True)
class Scale:
    """What is counted, and what would be even."""

    objective: str
    bounds: Bounds  # of one seat's outcome in one game
    sides: list[int]  # for each seat, the first seat of its side

    @classmethod
    def of(cls, runs: Sequence[pd.DataFrame], game: AnyGame, objective: str) -> "Scale":
        """From the results of some runs of one variant."""
        if objective == "wins":
            return cls(objective, SHARE, Chunk(pd.concat(runs, ignore_index=True)).finished().sides())
        bounds = widest(*(seen_range(rows["score"].dropna().to_numpy()) for rows in runs))
        if bounds[0] == bounds[1]:
            bounds = widest(bounds, (game.game.min_utility(), game.game.max_utility()))
        return cls(objective, bounds, list(range(game.players)))

    @property
    def seats(self) -> range:
        return range(len(self.sides))

    def even(self, means: Sequence[float]) -> float:
        return 1 / len(set(self.sides)) if self.objective == "wins" else float(np.mean(means))


class Solution(NamedTuple):
    values: np.ndarray  # by seat
    error: float  # the most that a seat can gain by playing otherwise, and so the most that a value can be out

    def by_side(self, scale: Scale) -> "Solution":
        return self._replace(values=np.bincount(scale.sides, self.values)[scale.sides])


@dataclass(frozen=True)
class Rung:
    agent: str
    scale: Scale
    members: list[np.ndarray]  # for each, (games, seats): shares of the win, or returns
    solution: Solution | None = None  # if that is what it plays

    @classmethod
    def of(cls, agent: str, scale: Scale, members: Sequence[pd.DataFrame]) -> "Rung":
        """From each member's results."""
        chunks = (Chunk(rows).finished().by_side(scale.sides) for rows in members)
        return cls(agent, scale, [chunk[FIGURES[scale.objective]][chunk.grid].astype(float) for chunk in chunks])

    @property
    def games(self) -> int:
        return sum(map(len, self.members))

    @property
    def means(self) -> np.ndarray:
        return (
            self.solution.values if self.solution else np.mean([games.mean(axis=0) for games in self.members], axis=0)
        )

    @property
    def even(self) -> float:
        return self.scale.even(self.means.tolist())

    def by_member(self, seat: int) -> list[Estimate]:
        return self._each(self._only(seat))

    def value(self, seat: int) -> Estimate:
        return self._across(self._only(seat))

    def excess(self, seat: int) -> Estimate:
        """Over an even share."""
        if self.scale.objective == "wins":
            return self.value(seat).plus(-self.even)
        return self._across(self._only(seat) - 1 / len(self.scale.seats))

    def edge(self, ahead: int, behind: int) -> Estimate:
        return self._across(self._only(ahead) - self._only(behind))

    def _across(self, weights: np.ndarray) -> Estimate:
        return across(self._each(weights), self._spread, MEMBERS_LEVEL)

    @cached_property
    def _spread(self) -> float:
        """Between the members, over all the seats. Among several seats, one's own spread is often small by luck."""
        means = np.array([games.mean(axis=0) for games in self.members])
        return float(np.sqrt(means.var(axis=0, ddof=1).mean())) if len(means) > 1 else 0.0

    def _only(self, seat: int) -> np.ndarray:
        return np.eye(len(self.scale.seats))[seat]

    def _each(self, weights: np.ndarray) -> list[Estimate]:
        """A weighted sum of the seats' outcomes, for each member."""
        ends = np.outer(weights, self.scale.bounds)
        bounds = float(ends.min(axis=1).sum()), float(ends.max(axis=1).sum())
        if self.solution:
            values, error = self.solution
            return [exactly(float(values @ weights), error * float(np.abs(weights).sum()), bounds)]
        return [mean_of(games @ weights, bounds) for games in self.members]
