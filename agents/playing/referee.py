"""The slower match loop, through OpenSpiel states: for Python bots, and for OpenSpiel's own games.

Given the same seeds it plays the same games as the compiled loop.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.builtin import RandomAgent
from durbar.agents.playing.stopwatch import Times
from durbar.engine.games import ScriptGame
from durbar.engine.kernel import check_length
from durbar.engine.loading.usercode import explain
from durbar.engine.script.quick import play_at_random

NOBODY = -1
Watch = Callable[[int, int], None]  # told (seat, move) before a user's code runs, and (NOBODY, move) after
Timer = Callable[[int, Callable[[], Any], int, object], Any]  # runs a seat's code, for so many moves of a bot


def untimed(seat: int, code: Callable[[], Any], moves: int, bot: object) -> Any:
    return code()


@dataclass
class Outcome:
    scores: list[float]
    ranks: list[int]
    periods: int
    state: bytes  # the final one, for Durbar's own games
    actions: list[int]
    times: Times = field(default_factory=dict)


@dataclass
class Fault(Exception):
    """What a user's bot did wrong, after how many actions of its game."""

    seat: int
    move: int
    cause: str

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.seat, self.move, self.cause)


class OutOfTime(BaseException):
    """Raised into a bot by whoever watches it. It is no `Exception`, so that the bot does not catch it by accident."""


def unwatched(seat: int, move: int) -> None:
    """For games that nobody times."""


def guard(watch: Watch, seat: int, move: int, code: Callable[[], Any]) -> Any:
    """Run a user's code. Whatever goes wrong there is that seat's `Fault`."""
    try:
        try:
            watch(seat, move)
            return code()
        finally:
            watch(NOBODY, move)
    except OutOfTime as error:
        raise Fault(seat, move, str(error)) from None
    except (Exception, SystemExit) as error:
        raise Fault(seat, move, f"raised {explain(error)}") from error


class UsersBot:
    """A user's bot in one game. It gets copies of the state, so it cannot disturb the game."""

    def __init__(
        self, agent: Agent, seat: int, seed: int, start: pyspiel.State, watch: Watch, timer: Timer = untimed
    ) -> None:
        self.seat, self.watch, self.timer = seat, watch, timer
        self.bot = guard(watch, seat, 0, partial(agent.bot, seat, seed))
        if not callable(getattr(self.bot, "step", None)):
            raise Fault(seat, 0, f"is {self.bot!r:.60}, which has no step(state); have its factory return a bot")
        guard(watch, seat, 0, partial(_restart, self.bot, start))

    def step(self, state: pyspiel.State, move: int) -> int:
        step = partial(self.timer, self.seat, partial(self.bot.step, state.clone()), 1, self.bot)
        return _checked(guard(self.watch, self.seat, move, step), state, move)

    def inform(self, state: pyspiel.State, action: int, move: int) -> None:
        """Of an action that it did not choose itself."""
        if hasattr(self.bot, "inform_action"):
            told = partial(self.bot.inform_action, state.clone(), state.current_player(), action)
            guard(self.watch, self.seat, move, partial(self.timer, self.seat, told, 0, self.bot))


def referee(
    game: pyspiel.Game,
    agents: Sequence[Agent],
    chance_seed: int,
    seat_seeds: Sequence[int],
    watch: Watch,
    timer: Timer = untimed,
) -> Outcome:
    """Play one game with `agents` in seat order."""
    about = agents[0].about
    if timer is untimed and plays_quickly(agents) and (outcome := quick_game(game, chance_seed, seat_seeds)):
        return outcome
    state, deal = about.seeded(chance_seed).new_initial_state(), about.dealer(chance_seed)
    users_bots, bots = dict[int, UsersBot](), dict[int, pyspiel.Bot]()
    for seat, agent in enumerate(agents):
        if agent.runs_users_code:
            users_bots[seat] = UsersBot(agent, seat, seat_seeds[seat], state, watch, timer)
        else:
            bots[seat] = agent.bot(seat, seat_seeds[seat])
    actions: list[int] = []
    while not state.is_terminal():
        chooser, move = NOBODY, len(actions)
        if state.is_chance_node():
            action = deal(state)
        elif len(legal := state.legal_actions()) == 1:
            action = legal[0]
        elif (chooser := state.current_player()) in users_bots:
            action = users_bots[chooser].step(state, move)
        else:
            action = _checked(timer(chooser, partial(bots[chooser].step, state), 1, None), state, move)
        for seat, bot in users_bots.items():
            if seat != chooser:
                bot.inform(state, action, move)
        state.apply_action(action)
        actions.append(action)
        if about.ruleset:
            check_length(about.ruleset.kernel, len(actions))
    return Outcome(*about.standings(state), about.period(state), about.record(state), actions)


def plays_quickly(agents: Sequence[Agent]) -> bool:
    """Random players of a script need no states."""
    return isinstance(agents[0].about, ScriptGame) and all(type(agent) is RandomAgent for agent in agents)


def quick_game(game: pyspiel.Game, chance_seed: int, seat_seeds: Sequence[int]) -> Outcome | None:
    """None if the script goes wrong, which the plain loop then explains."""
    played = play_at_random(game, chance_seed, seat_seeds)
    return played and Outcome(*played[0], played[1], b"", played[2])


def _restart(bot: Any, state: pyspiel.State) -> None:
    """OpenSpiel starts a game with `restart` in C++ and with `restart_at` in Python. A bot gets the one that it has."""

    def has(name: str) -> bool:
        return hasattr(bot, name) and getattr(type(bot), name, None) is not getattr(pyspiel.Bot, name)

    if has("restart_at") and not has("restart"):
        bot.restart_at(state.clone())
    elif hasattr(bot, "restart"):
        bot.restart()


def _checked(choice: Any, state: pyspiel.State, move: int) -> int:
    legal = state.legal_actions()
    try:
        if not isinstance(choice, bool) and operator.index(choice) in legal:
            return operator.index(choice)
    except TypeError:
        pass
    options = ", ".join(f"{action} ({state.action_to_string(action)})" for action in legal[:12])
    cause = f"played the illegal move {choice!r:.60}; legal were {options}{', ...' if len(legal) > 12 else ''}"
    raise Fault(state.current_player(), move, cause)
