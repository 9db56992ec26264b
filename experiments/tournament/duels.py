"""One compiled player against a table of another, in this process, for training and tuning."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.player import Player
from durbar.agents.playing.match import play_games
from durbar.engine.compiled import scramble
from durbar.engine.ruleset import Ruleset
from durbar.experiments.tournament.schedule import Schedule


class Duel(NamedTuple):
    """The challenger's results, each of shape (blocks, seats). A block is one chance seed, played from every seat."""

    wins: np.ndarray  # its share of the win
    margins: np.ndarray  # its points over its best rival's

    def win_rate(self) -> tuple[float, float, float]:
        """With its 95% interval, in which a block counts as one cluster."""
        from durbar.experiments.statistics.clusters import Clusters  # SciPy is slow to import

        blocks, seats = self.wins.shape
        return Clusters(np.arange(blocks).repeat(seats)).mean(self.wins.ravel()).clipped()


def duel(ruleset: Ruleset[Any, Any], challenger: Player, opponent: Player, games: int, seed: Sequence[int]) -> Duel:
    """At least `games` games: those of a gauntlet run, with nothing stored. `seed` is its seed, then any sub-keys."""
    seats, schedule = ruleset.players, Schedule("gauntlet", [0, 1], ruleset.players, reduce(scramble, seed))
    dealt = schedule.games(0, schedule.whole_cycles(games))
    played = play_games(ruleset, [challenger, opponent], dealt.seatings, dealt.chance_seeds, dealt.seat_seeds)
    first, mine = played.ranks == 1, dealt.seatings == 0
    wins = (first / first.sum(axis=1, keepdims=True))[mine]
    margins = played.scores[mine] - np.where(mine, -np.inf, played.scores).max(axis=1)
    return Duel(wins.reshape(-1, seats), margins.reshape(-1, seats))
