"""One interface for any game, so that nothing else has to ask whether it holds one of ours or one of OpenSpiel's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyspiel

from durbar.engine.adapter.openspiel import Game
from durbar.engine.games.compiled import CompiledGame, is_state_of
from durbar.engine.games.interface import AnyGame, DescribedGame
from durbar.engine.games.scripted import ScriptGame
from durbar.engine.loading.registry import load_game
from durbar.engine.script.openspiel import ScriptedGame

__all__ = ["TURN_BASED", "AnyGame", "DescribedGame", "ScriptGame", "any_game", "is_state_of", "playable"]
TURN_BASED = "turn_based_simultaneous_game"


def any_game(game: pyspiel.Game) -> AnyGame:
    if isinstance(game, ScriptedGame):
        return ScriptGame(game)
    return CompiledGame(game) if isinstance(game, Game) else AnyGame(game)


def playable(spec: str, overrides: Mapping[str, Any] | None = None, folders: Sequence[Path] = ()) -> AnyGame:
    """A competitive game in turns. Seats that would move at once take turns, and do not see each other's moves."""
    game = any_game(load_game(spec, overrides, folders=folders))
    if game.kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        game = any_game(load_game(TURN_BASED, {"game": game.spec}, folders=folders))
    game.check_playable()
    return game
