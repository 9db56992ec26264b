"""Finding games by name: ours, those that other packages add, and OpenSpiel's own."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points, version
from typing import Any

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
    for key, value in parameters.items():
        if isinstance(defaults[key], float) and type(value) is int:
            parameters[key] = float(value)
    try:
        with _silenced_stderr():
            game = pyspiel.load_game(name, parameters)
    except (pyspiel.SpielError, TypeError, ValueError) as error:
        raise InputError(f"OpenSpiel cannot load {spec!r}: {' '.join(str(error).split())}") from None
    least, most = game.get_type().min_num_players, game.get_type().max_num_players
    if not least <= game.num_players() <= most:
        raise InputError(f"{name} is for {least} to {most} players, not {game.num_players()}")
    return game


def rules_version(game: pyspiel.Game) -> int | str:
    return game.ruleset.version if hasattr(game, "ruleset") else version("open_spiel")


def check_playable(game: pyspiel.Game) -> None:
    kind, types = game.get_type(), pyspiel.GameType
    reasons = {
        "is a solo game": game.num_players() < 2,
        "is cooperative": kind.utility == types.Utility.IDENTICAL,
        "is not played in turns": kind.dynamics != types.Dynamics.SEQUENTIAL,
        "draws on a generator of its own, so its games could not be repeated": (
            kind.chance_mode == types.ChanceMode.SAMPLED_STOCHASTIC
        ),
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        raise InputError(f"{kind.short_name} {reason}; choose a competitive, sequential game")


@contextlib.contextmanager
def _silenced_stderr() -> Iterator[None]:
    """OpenSpiel prints each error as well as raising it."""
    sys.stderr.flush()
    saved, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)
