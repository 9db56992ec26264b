"""Guards on games that Durbar did not write: a user's must end and give sound returns, and OpenSpiel's must not crash.

A user's are put on the state's class itself, since every loop goes through that: ours, OpenSpiel's C++ search, and a
bot's own.
"""

import json
import math
import subprocess
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import pyspiel

from durbar.engine.inputs import InputError, format_spec
from durbar.engine.kernel import RulesError

MOVES_BETWEEN_CHECKS = 256
MOST_DRAWS_IN_A_ROW = 5000
PROBE_SECONDS = 30


def guard_states(game: pyspiel.Game) -> None:
    for inner in game.get_parameters().values():
        if isinstance(inner, dict):  # a wrapper's game
            guard_states(pyspiel.load_game(inner["name"], {key: inner[key] for key in inner if key != "name"}))
    kind = type(game.new_initial_state())
    if kind.__module__.partition(".")[0] in ("pyspiel", "open_spiel", "durbar"):
        return
    for name, guard in ("_apply_action", _bounded), ("_apply_actions", _bounded), ("returns", _checked):
        if (method := getattr(kind, name, None)) and not hasattr(method, "is_guarded"):
            guarded: Any = wraps(method)(guard(method))
            guarded.is_guarded = True
            setattr(kind, name, guarded)


def _bounded(apply: Callable[..., None]) -> Callable[..., None]:
    def bounded(state: pyspiel.State, action: Any) -> None:
        if state.move_number() % MOVES_BETWEEN_CHECKS == MOVES_BETWEEN_CHECKS - 1:
            check_length(state)
        apply(state, action)

    return bounded


def check_length(state: pyspiel.State) -> None:
    game, is_chance = state.get_game(), [step.player == pyspiel.PlayerId.CHANCE for step in state.full_history()]
    name, longest = game.get_type().short_name, game.max_game_length()
    at_once = game.num_players() if game.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS else 1
    if is_chance.count(False) > longest * at_once:
        raise RulesError(
            f"a game of {name} has gone past its stated length of {longest:,} decisions; raise max_game_length, or add "
            "a rule that ends every game"
        )
    if len(is_chance) >= MOST_DRAWS_IN_A_ROW and all(is_chance[-MOST_DRAWS_IN_A_ROW:]):
        raise RulesError(
            f"{name}: chance has moved {MOST_DRAWS_IN_A_ROW:,} times in a row; add a rule that ends every game"
        )


def _checked(returns: Callable[[pyspiel.State], Any]) -> Callable[[pyspiel.State], Any]:
    def checked(state: pyspiel.State) -> Any:
        values = returns(state)
        try:
            is_sound = len(values) == state.num_players() and all(map(math.isfinite, values))
        except TypeError:
            is_sound = False
        if not is_sound and state.is_terminal():
            raise RulesError(
                f"{state.get_game().get_type().short_name}: the returns {values!r:.80} must have a finite number, "
                f"and no NaN, for each of the {state.num_players()} seats"
            )
        return values

    return checked


def probe(name: str, parameters: dict[str, Any]) -> None:
    """Try one of OpenSpiel's C++ games in a process of its own, since many do not check their parameters."""
    if failure := _probe(name, json.dumps(parameters, sort_keys=True)):
        spec = format_spec(name, parameters)
        raise InputError(f"OpenSpiel {failure} on {spec}; check its parameters, some of which must be given together")


@cache
def _probe(name: str, parameters: str) -> str:
    command = [sys.executable, "-P", str(Path(__file__).with_name("probe.py")), name, parameters]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return "hangs"
    return "crashes" if done.returncode else ""
