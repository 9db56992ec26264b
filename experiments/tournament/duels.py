"""One agent against a table of another, in this process, for training and tuning."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.agent import Agent
from durbar.agents.playing.tables import play_tables
from durbar.engine.compiled import scramble
from durbar.experiments.tournament.schedule import Schedule


class Duel(NamedTuple):
    """The challenger's results, each of shape (blocks, seats). A block is one chance seed, played from every seat."""

    wins: np.ndarray  # its share of the win
    margins: np.ndarray  # its points better than its best rival's
    leads: np.ndarray  # and than the table's mean

    def win_rate(self) -> tuple[float, float, float]:
        """With its 95% interval, in which a block counts as one cluster."""
        return self._clusters().mean(self.wins.ravel()).clipped()

    def lead(self) -> tuple[float, float, float]:
        bounds = float(self.leads.min()), float(self.leads.max())
        return self._clusters().mean(self.leads.ravel(), bounds=bounds).unclipped()

    def _clusters(self) -> Any:
        from durbar.experiments.statistics.clusters import Clusters  # SciPy is slow to import

        blocks, seats = self.wins.shape
        return Clusters(np.arange(blocks).repeat(seats))


def duel(challenger: Agent, opponent: Agent, games: int, seed: Sequence[int], first: int = 0) -> Duel:
    """A gauntlet run's games from `first` to at least `games`, with nothing stored. `seed` may have sub-keys."""
    seats = challenger.about.players
    schedule = Schedule("gauntlet", [0, 1], seats, reduce(scramble, seed))
    dealt = schedule.games(first, schedule.whole_cycles(games))
    scores, ranks = play_tables([challenger, opponent], dealt.seatings, dealt.chance_seeds, dealt.seat_seeds)
    scores, winners, mine = challenger.about.sign * scores, ranks == 1, dealt.seatings == 0
    wins = (winners / winners.sum(axis=1, keepdims=True))[mine]
    margins = scores[mine] - np.where(mine, -np.inf, scores).max(axis=1)
    return Duel(*(figures.reshape(-1, seats) for figures in (wins, margins, scores[mine] - scores.mean(axis=1))))
