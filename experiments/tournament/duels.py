"""One compiled player against a table of another, in this process, for training and tuning."""

from typing import Any, NamedTuple

import numpy as np

from durbar.agents.player import Player
from durbar.agents.playing.match import play_games
from durbar.engine.ruleset import Ruleset


class Duel(NamedTuple):
    """The challenger's results, each of shape (blocks, seats). A block is one chance seed, played from every seat."""

    wins: np.ndarray  # its share of the win
    margins: np.ndarray  # its points over its best rival's

    def win_rate(self) -> tuple[float, float, float]:
        """With its 95% interval, in which a block counts as one unit."""
        import pandas as pd

        from durbar.experiments.analysis.intervals import Units

        blocks, seats = self.wins.shape
        return Units(pd.DataFrame({"chance_seed": np.arange(blocks).repeat(seats)})).mean(self.wins.ravel()).clipped()


def duel(ruleset: Ruleset[Any, Any], challenger: Player, opponent: Player, games: int, seed: list[int]) -> Duel:
    """At least `games` games. Duels with the same `seed` meet the same luck."""
    seats, random = ruleset.players, np.random.default_rng(seed)
    blocks = -(-games // seats)
    seatings = np.tile(1 - np.eye(seats, dtype=int), (blocks, 1))
    luck = random.integers(2**62, size=blocks).repeat(seats)
    played = play_games(ruleset, [challenger, opponent], seatings, luck, random.integers(2**62, size=seatings.shape))
    first, mine = played.ranks == 1, seatings == 0
    wins = (first / first.sum(axis=1, keepdims=True))[mine]
    margins = played.scores[mine] - np.where(mine, -np.inf, played.scores).max(axis=1)
    return Duel(wins.reshape(blocks, seats), margins.reshape(blocks, seats))
