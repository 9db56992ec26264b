"""Finding games by name: ours, those that other packages add, and OpenSpiel's own."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

import numpy as np
import pyspiel

from durbar.engine.inputs import InputError, find, match_keys, parse_spec
from durbar.engine.openspiel import GAMES, register


def register_installed_games() -> None:
    for plugin in entry_points(group="durbar.games"):
        if plugin.name not in GAMES:
            register(plugin.load())


def load_game(spec: str, overrides: Mapping[str, Any] | None = None) -> pyspiel.Game:
    """Like `pyspiel.load_game`, but it takes spaces and paths, and a mistake is an `InputError` with a suggestion."""
    name, parameters = parse_spec(spec)
    if name not in GAMES:
        register_installed_games()
    name = find("game", name, [*GAMES, *pyspiel.registered_names()])
    defaults = next(game for game in pyspiel.registered_games() if game.short_name == name).parameter_specification
    kind = f"{name} parameter"
    parameters = match_keys(kind, parameters, defaults) | match_keys(kind, overrides or {}, defaults)
    if name in GAMES:
        return GAMES[name](parameters)
    parameters = {key: value.item() if isinstance(value, np.generic) else value for key, value in parameters.items()}
    for key, value in parameters.items():
        if isinstance(defaults[key], float) and type(value) is int:
            parameters[key] = float(value)
        elif type(value) is not type(defaults[key]):  # OpenSpiel would print its own message as well as raise it
            raise InputError(f"OpenSpiel cannot load {spec!r}: {key} takes a value like {defaults[key]!r}")
    try:
        game = pyspiel.load_game(name, parameters)
    except (pyspiel.SpielError, TypeError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot load {spec!r}: {' '.join(str(error).split())}") from None
    least, most = game.get_type().min_num_players, game.get_type().max_num_players
    if not least <= game.num_players() <= most:
        raise InputError(f"{name} is for {least} to {most} players, not {game.num_players()}")
    return game
