"""Self-play as pure tasks. All that a task needs travels with it, so workers need no shared disk."""

import tempfile
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.net.checkpoint import Checkpoint
from durbar.agents.playing.selfplay import Positions, Style, self_play
from durbar.agents.registry import load_agent
from durbar.engine import load_game


@dataclass(frozen=True)
class Variant:
    spec: str
    components: bytes | None  # the content of its component file, if it has its own

    @classmethod
    def of(cls, game: pyspiel.Game) -> "Variant":
        path = game.ruleset.parameters.components
        return cls(game.ruleset.spec, Path(path).read_bytes() if path else None)

    def game(self) -> pyspiel.Game:
        return _game(self)


class PlayedPositions(NamedTuple):
    seed: int
    positions: Positions
    games: int
    cpu_seconds: float


@lru_cache(maxsize=1)
def _game(variant: Variant) -> pyspiel.Game:
    if variant.components is None:
        return load_game(variant.spec)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "components.toml")).write_bytes(variant.components)
        return load_game(variant.spec, {"components": str(path)})


@lru_cache(maxsize=1)
def _teacher(variant: Variant) -> Agent:
    return load_agent("heuristic", _game(variant))


def play(
    variant: Variant, network: Checkpoint, style: Style, taught: bool, positions: int, seed: int, games: int = 0
) -> PlayedPositions:
    """Games of the network against itself or, if `taught`, of the heuristic against itself."""
    started, teacher = time.process_time(), _teacher(variant).player if taught else None
    kept, games = self_play(
        _game(variant).ruleset, network, style, seed, positions=positions, games=games, teacher=teacher
    )
    return PlayedPositions(seed, kept, games, time.process_time() - started)
