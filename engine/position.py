"""A game in progress, for Python callers: a state record, its ruleset, and the legality check that kernels lack."""

import ctypes
from typing import Any

import numpy as np

from durbar.engine.compiled import address_of
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL
from durbar.engine.ruleset import Ruleset

_Choices, _Odds = ctypes.c_int64 * MAX_CHOICES, ctypes.c_double * MAX_CHOICES


class IllegalActionError(InputError):
    """The action is not legal in this position, which is left as it was."""


class Position:
    __slots__ = ("_address", "_choices", "_odds", "_rules", "mover", "ruleset", "state")

    def __init__(self, ruleset: Ruleset[Any, Any], state: Any = None) -> None:
        """Start a game, or go on from a copy of `state` (a record or its bytes)."""
        self.ruleset = ruleset
        self.state = ruleset.state_type.from_buffer_copy(ruleset.initial_state if state is None else state)
        self._address, self._rules = ctypes.addressof(self.state), ctypes.addressof(ruleset.rules)
        self.mover: int = ruleset.to_move.native(self._address, self._rules)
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
                count = self.ruleset.chance_outcomes.native(
                    self._address, self._rules, ctypes.addressof(found), ctypes.addressof(odds)
                )
                self._odds = odds[:count]
            elif self.mover != TERMINAL:
                count = self.ruleset.legal_actions.native(self._address, self._rules, ctypes.addressof(found))
            self._choices = found[:count]
        return self._choices

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(zip(self.choices(), self._odds, strict=True)) if self.mover == CHANCE else []

    def apply(self, action: int) -> None:
        if action not in self.choices():
            raise self._refusal(action)
        self.mover = self.ruleset.apply.native(self._address, self._rules, action)
        self._choices = None

    def play(self, *actions: str) -> None:
        """Apply actions and chance outcomes by their strings."""
        for action in actions:
            by_string = {self.string(choice): choice for choice in self.choices()}
            if action not in by_string:
                raise self._refusal(action)
            self.apply(by_string[action])

    def string(self, action: int) -> str:
        show = self.ruleset.outcome_string if self.mover == CHANCE else self.ruleset.action_string
        return show(self.state, action)

    def standings(self) -> tuple[list[float], list[int]]:
        """Scores and ranks by seat."""
        scores, ranks = _Odds(), _Choices()
        self.ruleset.standings.native(self._address, self._rules, ctypes.addressof(scores), ctypes.addressof(ranks))
        return scores[: self.ruleset.players], ranks[: self.ruleset.players]

    def period(self) -> int:
        return self.ruleset.period.native(self._address, self._rules)

    def observe(self, seat: int) -> np.ndarray:
        if not 0 <= seat < self.ruleset.players:
            raise InputError(f"there is no seat {seat} in {self.ruleset.spec}")
        tensor = np.zeros(self.ruleset.observation_size, np.float32)
        self.ruleset.observe.native(self._address, self._rules, seat, address_of(tensor))
        return tensor

    def _refusal(self, action: int | str) -> IllegalActionError:
        if self.mover == TERMINAL:
            return IllegalActionError(f"illegal action {action!r}: the game is over")
        legal = ", ".join(f"{choice} ({self.string(choice)})" for choice in self.choices())
        who = "chance" if self.mover == CHANCE else f"seat {self.mover}"
        return IllegalActionError(f"illegal action {action!r} for {who}; legal now: {legal}")
