"""Self-play as pure tasks. All that a task needs travels with it, so workers need no shared disk."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyspiel

from durbar.agents.agent import Agent, banned, compiled
from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.positions import Positions
from durbar.agents.networks.records import Memory, net_player
from durbar.agents.playing.selfplay import Opponent, Style, self_play
from durbar.agents.registry import load_agent


class Entrant(NamedTuple):
    """One of a league's opponents, as it travels."""

    agent: str | Checkpoint
    simulations: int = 0  # of a network
    is_stranger: bool = True
    ban: str = ""  # of a network

    @classmethod
    def of(cls, agent: Agent) -> "Entrant":
        if isinstance(agent, NetAgent):
            return cls(agent.network, agent.parameters["simulations"], ban=agent.parameters.get("ban", ""))
        return cls(agent.spec)

    def seated(self, game: pyspiel.Game, memory: Memory) -> Opponent:
        if isinstance(self.agent, Checkpoint):
            player = net_player(game.ruleset, self.agent, self.simulations, memory.keep)
            return Opponent(
                banned(player, game.ruleset, self.ban, memory.keep) if self.ban else player, self.is_stranger
            )
        memory.append(agent := load_agent(self.agent, game))
        return Opponent(compiled(agent), self.is_stranger)


class PlayedPositions(NamedTuple):
    seed: int
    positions: Positions
    games: int
    cpu_seconds: float

    def __reduce__(self) -> tuple[Any, ...]:
        """States are mostly zeros. Sent whole, a round of Maharaja overflows Ray's store, and takes twice as long."""
        states = self.positions.states
        rest = self._replace(positions=self.positions._replace(states=states[:0]))
        return _unpacked, (tuple(rest), pa.compress(states, "lz4", asbytes=True), states.shape)


def _unpacked(fields: tuple[Any, ...], packed: bytes, shape: tuple[int, int]) -> PlayedPositions:
    played, states = PlayedPositions(*fields), pa.decompress(packed, shape[0] * shape[1], "lz4")
    return played._replace(positions=played.positions._replace(states=np.frombuffer(states, np.uint8).reshape(shape)))


def play(
    game: pyspiel.Game,
    network: Checkpoint,
    style: Style,
    taught: bool,
    positions: int,
    seed: int,
    games: int = 0,
    league: Sequence[Entrant] = (),
) -> PlayedPositions:
    """Games of the network against itself and the `league` or, if `taught`, of the heuristic against itself."""
    started, memory = time.process_time(), Memory()
    teacher = Entrant("heuristic").seated(game, memory).player if taught else None
    opponents = [entrant.seated(game, memory) for entrant in league if not taught]
    kept, games = self_play(
        game.ruleset, network, style, seed, positions=positions, games=games, teacher=teacher, opponents=opponents
    )
    return PlayedPositions(seed, kept, games, time.process_time() - started)
