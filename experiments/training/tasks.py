"""Self-play as pure tasks. All that a task needs travels with it, so workers need no shared disk."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyspiel

from durbar.agents.agent import Agent, compiled
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.selfplay import Opponent, Style, self_play
from durbar.agents.registry import load_agent


class Entrant(NamedTuple):
    """One of a league's opponents."""

    agent: Agent
    is_fixed: bool = True  # and not an earlier self


class Job(NamedTuple):
    """What the tasks of one round have in common."""

    game: pyspiel.Game
    network: Checkpoint
    style: Style
    positions: int = 0  # to keep, in whole games
    games: int = 0  # or to play
    is_taught: bool = False  # the heuristic plays itself
    league: Sequence[Entrant] = ()


class Played(NamedTuple):
    seed: int
    rows: Any  # a named tuple of arrays
    positions: int
    games: int
    cpu_seconds: float

    def __reduce__(self) -> tuple[Any, ...]:
        """Rows are mostly zeros. Sent whole, a round of Maharaja overflows Ray's store, and takes twice as long."""
        packed = [(pa.compress(one.view(np.uint8), "lz4", asbytes=True), one.dtype, one.shape) for one in self.rows]
        return _unpacked, (tuple(self._replace(rows=type(self.rows))), packed)


def _unpacked(fields: tuple[Any, ...], packed: list[tuple[bytes, np.dtype[Any], tuple[int, ...]]]) -> Played:
    played, columns = Played(*fields), []
    for data, dtype, shape in packed:
        size = int(np.prod(shape)) * dtype.itemsize
        columns.append(np.frombuffer(pa.decompress(data, size, "lz4"), dtype).reshape(shape))
    return played._replace(rows=played.rows(*columns))


def play(job: Job, seed: int) -> Played:
    """Compiled self-play. The rows are `Positions`."""
    started = time.process_time()
    teacher = load_agent("heuristic", job.game) if job.is_taught else None
    opponents = [] if teacher else [Opponent(compiled(one.agent), one.is_fixed) for one in job.league]
    kept, games = self_play(
        job.game.ruleset,
        job.network,
        job.style,
        seed,
        positions=job.positions,
        games=job.games,
        teacher=teacher and compiled(teacher),
        opponents=opponents,
    )
    return Played(seed, kept, len(kept.samples), games, time.process_time() - started)
