"""Self-play as pure tasks. All that a task needs travels with it, so workers need no shared disk."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from durbar.agents.agent import compiled
from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.referee import Fault
from durbar.agents.playing.selfplay import Opponent, Style, self_play
from durbar.agents.registry import load_agent
from durbar.engine.loading.registry import running
from durbar.experiments.errors import BotError
from durbar.experiments.hosting.parcel import Parcel


class Job(NamedTuple):
    """What the tasks of one round have in common."""

    parcel: Parcel  # the game, and the league's fixed agents
    network: Checkpoint
    style: Style
    positions: int = 0  # to keep, in whole games
    games: int = 0  # or to play
    length: float = 1  # of a game, about, in decisions
    is_taught: bool = False  # the heuristic plays itself
    past: Sequence[Checkpoint] = ()  # the league's earlier selves, which play without search
    average: Checkpoint | None = None  # of the network's weights, where the latest ones play

    def opponents(self) -> list[Opponent]:
        selves = [NetAgent(self.parcel.game, {"simulations": 0}, network) for network in self.past]
        return [*map(Opponent, self.parcel.agents), *(Opponent(agent, is_fixed=False) for agent in selves)]


class Rows(NamedTuple):
    arrays: Any  # a named tuple of them
    positions: int
    games: int


Actor = Callable[[Job, int], Rows]


class Played(NamedTuple):
    seed: int
    rows: Any
    positions: int
    games: int
    cpu_seconds: float

    def __reduce__(self) -> tuple[Any, ...]:
        """Rows are mostly zeros. Sent whole, a round of Maharaja overflows Ray's store, and takes twice as long."""
        packed = [(pa.compress(one.tobytes(), "lz4", asbytes=True), one.dtype, one.shape) for one in self.rows]
        return _unpacked, (tuple(self._replace(rows=type(self.rows))), packed)


def _unpacked(fields: tuple[Any, ...], packed: list[tuple[bytes, np.dtype[Any], tuple[int, ...]]]) -> Played:
    played, columns = Played(*fields), []
    for data, dtype, shape in packed:
        size = int(np.prod(shape)) * dtype.itemsize
        columns.append(np.frombuffer(pa.decompress(data, size, "lz4"), dtype).reshape(shape))
    return played._replace(rows=played.rows(*columns))


def play(actor: Actor, job: Job, seed: int) -> Played:
    started = time.process_time()
    try:
        with running(job.network.description.game, Fault):
            rows = actor(job, seed)
    except Fault as fault:
        raise BotError(f"in self-play, the opponent in seat {fault.seat} {fault.cause}") from None
    return Played(seed, *rows, time.process_time() - started)


def compiled_self_play(job: Job, seed: int) -> Rows:
    """Its arrays are `Positions`."""
    game = job.parcel.game
    teacher = load_agent("heuristic", game) if job.is_taught else None
    kept, games = self_play(
        game.ruleset,
        job.network,
        job.style,
        seed,
        positions=job.positions,
        games=job.games,
        teacher=teacher and compiled(teacher),
        opponents=[] if teacher else job.opponents(),
    )
    return Rows(kept, len(kept.samples), games)
