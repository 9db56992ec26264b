"""Self-play as pure tasks. All that a task needs travels with it, so workers need no shared disk."""

import time
from typing import NamedTuple

import pyspiel

from durbar.agents.net.checkpoint import Checkpoint
from durbar.agents.playing.selfplay import Positions, Style, self_play
from durbar.agents.registry import load_agent


class PlayedPositions(NamedTuple):
    seed: int
    positions: Positions
    games: int
    cpu_seconds: float


def play(
    game: pyspiel.Game, network: Checkpoint, style: Style, taught: bool, positions: int, seed: int, games: int = 0
) -> PlayedPositions:
    """Games of the network against itself or, if `taught`, of the heuristic against itself."""
    started, teacher = time.process_time(), load_agent("heuristic", game) if taught else None
    kept, games = self_play(
        game.ruleset,
        network,
        style,
        seed,
        positions=positions,
        games=games,
        teacher=teacher.player if teacher else None,
    )
    return PlayedPositions(seed, kept, games, time.process_time() - started)
