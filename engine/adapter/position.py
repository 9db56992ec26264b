"""A game in progress, for Python callers: a state record, its ruleset, and the legality check that kernels lack."""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from durbar.engine import kernel
from durbar.engine.compiled import Entry, address_of, entry
from durbar.engine.inputs import InputError, fold
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL
from durbar.engine.ruleset import Ruleset

_Choices, _Odds = ctypes.c_int64 * MAX_CHOICES, ctypes.c_double * MAX_CHOICES


def _entry(kernel_rule: Callable[..., Any]) -> Entry[..., Any]:
    """Python callers go through the kernel too, for its checks of a user's game."""
    return entry(inspect.unwrap(kernel_rule))


_to_move, _apply, _period = _entry(kernel.to_move), _entry(kernel.apply), _entry(kernel.period)
_legal_actions, _chance_outcomes = _entry(kernel.legal_actions), _entry(kernel.chance_outcomes)
_standings, _observe, _turn_mark = _entry(kernel.standings), _entry(kernel.observe), _entry(kernel.turn_mark)


class IllegalActionError(InputError):
    """The action is not legal in this position, which is left as it was."""


class Position:
    __slots__ = ("_address", "_choices", "_game", "_odds", "mover", "ruleset", "state")

    def __init__(self, ruleset: Ruleset[Any, Any], state: Any = None) -> None:
        """Start a game, or go on from a copy of `state` (a record or its bytes)."""
        self.ruleset = ruleset
        self.state = ruleset.state_type.from_buffer_copy(ruleset.initial_state if state is None else state)
        self._address, self._game = ctypes.addressof(self.state), ctypes.addressof(ruleset.kernel)  # type: ignore[arg-type]
        self.mover: int = _to_move.native(self._game, self._address)
        self._choices: list[int] | None = None
        self._odds: list[float] = []

    def __deepcopy__(self, memo: object) -> "Position":
        return Position(self.ruleset, self.state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, (self.ruleset, bytes(self.state))

    def choices(self) -> list[int]:
        """The legal actions, or the chance outcomes. Do not change the list."""
        if self._choices is None:
            found, count = _Choices(), 0
            if self.mover == CHANCE:
                odds = _Odds()
                count = _chance_outcomes.native(
                    self._game, self._address, ctypes.addressof(found), ctypes.addressof(odds)
                )
                self._odds = odds[:count]
            elif self.mover != TERMINAL:
                count = _legal_actions.native(self._game, self._address, ctypes.addressof(found))
            self._choices = found[:count]
        return self._choices

    def decisions(self) -> set[int]:
        """The legal actions, if a seat is to move."""
        return set(self.choices()) if self.mover >= 0 else set()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(zip(self.choices(), self._odds, strict=True)) if self.mover == CHANCE else []

    def apply(self, action: int) -> None:
        if action not in self.choices():
            raise self._refusal(action)
        self.mover = _apply.native(self._game, self._address, action)
        self._choices = None

    def play(self, *actions: str) -> None:
        """Apply actions and chance outcomes by their strings, in any letter case."""
        for action in actions:
            by_string = {self.string(choice): choice for choice in self.choices()}
            alike = [name for name in by_string if fold(name).split() == fold(action).split()]
            if action not in by_string and len(alike) != 1:
                raise self._refusal(action)
            self.apply(by_string[action if action in by_string else alike[0]])

    def string(self, action: int) -> str:
        show = self.ruleset.outcome_string if self.mover == CHANCE else self.ruleset.action_string
        return show(self.state, action)

    def standings(self) -> tuple[list[float], list[int]]:
        """Scores and ranks by seat."""
        scores, ranks = _Odds(), _Choices()
        _standings.native(self._game, self._address, ctypes.addressof(scores), ctypes.addressof(ranks))
        return scores[: self.ruleset.players], ranks[: self.ruleset.players]

    def period(self) -> int:
        return _period.native(self._game, self._address)

    def turn_mark(self) -> int:
        return _turn_mark.native(self._game, self._address)

    def observe(self, seat: int) -> np.ndarray:
        if not 0 <= seat < self.ruleset.players:
            raise InputError(f"there is no seat {seat} in {self.ruleset.spec}")
        tensor = np.zeros(self.ruleset.observation_size, np.float32)
        _observe.native(self._game, self._address, seat, address_of(tensor))
        return tensor

    def _refusal(self, action: int | str) -> IllegalActionError:
        if self.mover == TERMINAL:
            return IllegalActionError(f"illegal action {action!r}: the game is over")
        legal = ", ".join(f"{choice} ({self.string(choice)})" for choice in self.choices())
        who = "chance" if self.mover == CHANCE else f"seat {self.mover}"
        return IllegalActionError(f"illegal action {action!r} for {who}; legal now: {legal}")
