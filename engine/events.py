"""What happened during an action, and why, for a game's log.

Compiled rules report nothing, since that would slow every game. A log plays the action again uncompiled, and notes each
call of the rules that the game has words for. So it tells of what the rules did, and never guesses from the result.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType
from typing import Any, Generic, TypeVar

from durbar.engine.compiled import Record

State = TypeVar("State", bound=Record)
Rule = Callable[..., Any]


@dataclass
class Event(Generic[State]):
    """One call of a rule."""

    rule: Rule
    given: dict[str, Any]  # its arguments, by name
    before: State
    after: State
    within: "Event[State] | None"  # the noted call that it is part of

    def is_within(self, *rules: Rule) -> bool:
        return self.within is not None and self.within.rule in rules


class Whisper(str):
    """A sentence that only some seats hear."""

    seats: frozenset[int]

    def __new__(cls, sentence: str, seats: frozenset[int] = frozenset()) -> "Whisper":
        whisper = super().__new__(cls, sentence)
        whisper.seats = seats
        return whisper


def sentences(
    before: State, play: Callable[[State], object], tellers: Mapping[Any, Callable[[Event[State]], Iterable[str]]]
) -> list[str]:
    """Let `play` change a copy of the state. Each call of a rule gets its teller's sentences, in the order of calls."""
    events = _events(before, play, {_code(rule): rule for rule in tellers})
    return [sentence for event in events for sentence in tellers[event.rule](event)]


def listed(words: Iterable[object]) -> str:
    """As in "a, b and c"."""
    *others, last = [str(word) for word in words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


@cache
def _code(rule: Rule) -> CodeType:
    return inspect.unwrap(rule).__code__


def _events(before: State, play: Callable[[State], object], rules: dict[CodeType, Rule]) -> list[Event[State]]:
    copy = type(before).from_buffer_copy
    state = copy(before)
    events: list[Event[State]] = []
    under_way: list[Event[State]] = []

    def note(frame: FrameType, step: str, result: object) -> None:
        if step == "call" and frame.f_code in rules:
            within = under_way[-1] if under_way else None
            events.append(Event(rules[frame.f_code], dict(frame.f_locals), copy(state), state, within))
            under_way.append(events[-1])
        elif step == "return" and frame.f_code in rules:
            under_way.pop().after = copy(state)

    profiler = sys.getprofile()
    sys.setprofile(note)  # for this thread alone
    try:
        play(state)
    finally:
        sys.setprofile(profiler if callable(profiler) else None)
    return events
