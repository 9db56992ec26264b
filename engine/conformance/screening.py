"""The quick tests that come before any agent plays: for the mistakes that would give a wrong result in silence.

Compiled games need few of them, since their kernel checks them as they are played.
"""

import copy
import random
from collections.abc import Callable
from functools import partial

import numpy as np
import pyspiel

from durbar.engine.conformance import honesty
from durbar.engine.conformance.trial import Broken, check_odds
from durbar.engine.games import AnyGame, ScriptGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import RulesError
from durbar.engine.loading.guards import check_length, guard_states
from durbar.engine.loading.registry import running

MOST_GAMES, STEPS = 200, 3000
GENERATORS = random.Random, np.random.Generator, np.random.RandomState
OWN_GENERATOR = (
    "Make every shuffle and roll a chance node, draw on no generator of your own, and keep nothing that changes in the "
    "game, a class or a global"
)

_passed: set[tuple[object, ...]] = set()


def require_sound(game: AnyGame) -> None:
    """Try a user's Python game, and guard it from then on."""
    if game.ruleset is None and game.code and not isinstance(game, ScriptGame):  # a script is tried as it loads
        _require(game, "sound", _check_sound)


def require_honest(game: AnyGame, *, reads_tensor: bool = False, searches: bool = False) -> None:
    """Refuse a game in which a network, or a search, would know more than its seat does."""
    if isinstance(game, ScriptGame) and reads_tensor and (leak := game.game.leaks.view):
        raise RulesError(f"{game.name}: {leak}")
    if game.ruleset is not None or isinstance(game, ScriptGame):
        return
    if searches and game.draws_for_itself:
        raise InputError(
            f"{game.name} keeps its own generator and has no chance nodes with odds, so a search on copies of its "
            "state would foresee the luck; use random or a bot of your own, or make each draw a chance node"
        )
    if searches and game.code and not game.hidden_information and game.provides("information_state_string"):
        _require(game, "open", honesty.check_nothing_is_hidden)
    if not honesty.can_compare(game):
        return
    if searches and game.code and honesty.has_resampler(game.game.new_initial_state()):
        _require(game, "resampler", honesty.check_resampler)
    if reads_tensor and (name := network_input(game)):
        _require(game, name, partial(honesty.check_tensor, name=name))


def network_input(game: AnyGame) -> str | None:
    """The state's method that gives a network its inputs."""
    return next((name for name in honesty.TENSORS if game.provides(name)), None)


def _require(game: AnyGame, name: str, check: Callable[[AnyGame], None]) -> None:
    """Once in each process. An edited game is a new class."""
    if (key := (name, game.spec, *(code.value for code in game.code))) in _passed:
        return
    try:
        with running(game.name, Broken):
            check(game)
    except Broken as error:
        raise RulesError(f"{game.name}: {error}") from None
    _passed.add(key)


def _check_sound(game: AnyGame) -> None:
    guard_states(game.seeded(0))
    if game.kind.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL:
        return
    steps = 0
    for seed in range(MOST_GAMES):
        course = _play(game, seed)
        if _play(game, seed) != course:
            raise Broken(f"played again with the same actions, it goes another way. {OWN_GENERATOR}")
        if (steps := steps + len(course) + 50 * game.draws_for_itself) > STEPS:
            return


def _play(game: AnyGame, seed: int) -> list[object]:
    """The choices, the odds and the returns of one random game."""
    state, rng, course = game.seeded(seed).new_initial_state(), random.Random(seed), list[object]()
    if seed == 0 and not game.draws_for_itself and holds_generator(state):
        raise Broken(f"its state holds a generator, so its luck is not the seed's. {OWN_GENERATOR}")
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes = dict(state.chance_outcomes())
            check_odds(list(outcomes.values()), may_be_zero=True)
            course.append(outcomes)
            state.apply_action(rng.choices(list(outcomes), list(outcomes.values()))[0])
        elif actions := list(state.legal_actions()):
            course.append((state.current_player(), actions))
            state.apply_action(rng.choice(actions))
        else:
            raise Broken("there are no legal actions in a game that is not over; add a pass, or end the game")
    check_length(state)
    return [*course, list(state.returns())]


def holds_generator(state: pyspiel.State) -> bool:
    copied: dict[int, object] = {}
    copy.deepcopy(getattr(state, "__dict__", {}), copied)
    return any(isinstance(part, GENERATORS) for part in copied.values())
