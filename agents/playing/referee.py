"""The slower match loop, through OpenSpiel states: for Python bots, and for OpenSpiel's own games.

Given the same seeds it plays the same games as the compiled loop.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.custom import UsersAgent
from durbar.engine.loading.usercode import explain

NOBODY = -1
Watch = Callable[[int, int], None]  # told (seat, move) before a user's code runs, and (NOBODY, move) after


@dataclass
class Outcome:
    scores: list[float]
    ranks: list[int]
    periods: int
    state: bytes  # the final one, for Durbar's own games
    actions: list[int]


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


def referee(
    game: pyspiel.Game,
    agents: Sequence[Agent],
    chance_seed: int,
    seat_seeds: Sequence[int],
    watch: Watch,
    announce: Callable[[pyspiel.State, int], None] | None = None,
    opening: Sequence[int] = (),
) -> Outcome:
    """Play one game with `agents` in seat order. Users' bots get copies of the state, so they cannot disturb it.

    The game goes on from the legal actions in `opening`, of which the bots are told as of any others.
    """
    about = agents[0].about
    state, deal = about.seeded(chance_seed).new_initial_state(), about.dealer(chance_seed)
    custom = [seat for seat, agent in enumerate(agents) if isinstance(agent, UsersAgent)]
    actions: list[int] = []

    def guarded(seat: int, code: Callable[[], Any]) -> Any:
        return guard(watch, seat, len(actions), code) if seat in custom else code()

    bots = [guarded(seat, partial(agent.bot, seat, seat_seeds[seat])) for seat, agent in enumerate(agents)]
    for seat in custom:
        if not callable(getattr(bots[seat], "step", None)):
            raise Fault(seat, 0, f"is {bots[seat]!r:.60}, which has no step(state); have its factory return a bot")
        guarded(seat, partial(_restart, bots[seat], state))
    listeners = [seat for seat in custom if hasattr(bots[seat], "inform_action")]
    while not state.is_terminal():
        mover, chooser = state.current_player(), NOBODY
        drawn = deal(state) if state.is_chance_node() else None  # in the opening too, so that later luck is the same
        if len(actions) < len(opening):
            action = opening[len(actions)]
        elif drawn is not None:
            action = drawn
        elif len(legal := state.legal_actions()) == 1:
            action = legal[0]
        else:
            chooser, shown = mover, state.clone() if mover in custom else state
            action = _checked(guarded(mover, partial(bots[mover].step, shown)), state, len(actions))
        for seat in listeners:
            if seat != chooser:
                guarded(seat, partial(bots[seat].inform_action, state.clone(), mover, action))
        if announce:
            announce(state, action)
        state.apply_action(action)
        actions.append(action)
    return Outcome(*about.standings(state), about.period(state), about.record(state), actions)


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
