"""Who sits where in each game of a variant, and on which seeds. All of it follows from the game's index alone.

A *block* is one line-up in each of its different rotations, on one chance seed. A *cycle* is a block of each line-up.
"""

from dataclasses import dataclass
from itertools import count, product

import numpy as np

from durbar.engine.compiled import scramble
from durbar.engine.inputs import InputError

MAX_SEATINGS = 2000  # past this a round robin plays a sample of about half as many
Seating = tuple[int, ...]  # an agent's index for each seat


@dataclass(frozen=True)
class Games:
    """Some games of one variant. Arrays have the shape (games,) or (games, players)."""

    index: np.ndarray
    block: np.ndarray
    lineup: np.ndarray
    seatings: np.ndarray
    chance_seeds: np.ndarray
    seat_seeds: np.ndarray  # below 2**31, which every generator accepts

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, which: slice | np.ndarray) -> "Games":
        return Games(*(values[which] for values in vars(self).values()))


class Schedule:
    def __init__(self, name: str, listed: list[int], players: int, seed: int) -> None:
        """`listed` has an agent's index for each entry of the config, which may repeat an agent."""
        self.lineups = _lineups(name, listed, players)
        blocks = [[lineup] if name == "fixed" else _rotations(lineup) for lineup in self.lineups]
        self.seatings = np.array([seating for block in blocks for seating in block], np.int16)
        self._lineup = np.array([index for index, block in enumerate(blocks) for _ in block], np.int16)
        self._rotation = np.array([turn for block in blocks for turn in range(len(block))])
        self._seed, self.cycle = seed, len(self.seatings)

    def whole_cycles(self, games: int) -> int:
        return -(-games // self.cycle) * self.cycle

    def end_of_block(self, index: int) -> int:
        """The first index from `index` on that starts a block."""
        return next(later for later in count(index) if self._rotation[later % self.cycle] == 0)

    def games(self, start: int, stop: int) -> Games:
        index, players = np.arange(start, stop), self.seatings.shape[1]
        cycle, place = np.divmod(index, self.cycle)
        block = cycle * len(self.lineups) + self._lineup[place]
        # Chance and the seats draw on unrelated keys, so that a bot's seed says nothing of the tiles to come.
        chance, choices = (_scramble(np.array(scramble(self._seed, key)), block) for key in (1, 2))
        seat_seeds = _scramble(choices[:, None], self._rotation[place, None] * players + np.arange(players)) >> 32
        return Games(index, block, self._lineup[place], self.seatings[place], chance, seat_seeds)


def _scramble(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return scramble(keys.view(np.uint64), counts.view(np.uint64)).view(np.int64)  # type: ignore[arg-type, attr-defined]


def _lineups(schedule: str, listed: list[int], players: int) -> list[Seating]:
    agents = len(set(listed))
    if schedule == "fixed" and len(listed) > 1:
        if len(listed) != players:
            raise InputError(f"the fixed schedule needs an agent for each of {players} seats, but has {len(listed)}")
        return [tuple(listed)]
    if agents == 1:
        return [(0,) * players]
    if schedule == "gauntlet":
        return [(0,) + (rival,) * (players - 1) for rival in range(1, agents)]
    if agents**players <= MAX_SEATINGS:
        return _distinct(list(product(range(agents), repeat=players)))
    # Each seating drawn comes with all its shifts through the list of agents, so every agent gets every seat equally.
    sample: list[Seating] = []
    for draw in count():
        seating = [scramble(draw, seat + 1) % agents for seat in range(players)]
        sample = _distinct(sample + [tuple((agent + by) % agents for agent in seating) for by in range(agents)])
        if len(sample) * players >= MAX_SEATINGS // 2:
            break
    return sample


def _distinct(seatings: list[Seating]) -> list[Seating]:
    return sorted({min(_rotations(seating)) for seating in seatings if len(set(seating)) > 1})


def _rotations(lineup: Seating) -> list[Seating]:
    """Each distinct one once: a repeat would be the same game again."""
    return list(dict.fromkeys(lineup[-turn:] + lineup[:-turn] for turn in range(len(lineup))))
