"""What an experiment may hand a seat, or forbid it, to learn what that is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from durbar.engine.compiled import Entry


@dataclass(frozen=True, kw_only=True)
class Levers:
    # (ruleset) -> each gift's name, with the seat that it belongs to, or None if any seat can have it
    gifts: Callable[[Any], dict[str, int | None]]
    # (state, rules, seat, the gift's number, a random number) -> whether it could be given
    give: Callable[[Any, Any, int, int, int], bool]
    at_own_turn: bool = False  # a gift waits for the seat's first decision of the period
    bans: dict[str, str]  # each name, and what the seat then does without
    forbids: Entry[..., int]  # (state, rules, the ban's number, action) -> whether it does
    games: int  # pairs of games for each thing, by default
