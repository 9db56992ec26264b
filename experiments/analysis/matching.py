"""Matched seatings: those that put two agents in like conditions.

A run asks before it plays, so this needs no pandas.
"""

from collections.abc import Iterable

from durbar.engine.inputs import InputError

Seating = tuple[str, ...]


def matched_seatings(played: Iterable[Seating], one: str, other: str) -> tuple[set[Seating], bool]:
    """Those on which two agents can be compared, and whether they are *mirrored*: also played with the two swapped.

    Failing any such, they are the tables at which both sat, and took turns in every seat.
    """
    played, swap = set(played), {one: other, other: one}
    theirs = {seating for seating in played if one in seating or other in seating}
    if mirrored := {seating for seating in theirs if tuple(swap.get(name, name) for name in seating) in played}:
        return mirrored, True
    shared = {seating for seating in theirs if one in seating and other in seating}
    if rotated := {s for s in shared if all(s[turn:] + s[:turn] in played for turn in range(len(s)))}:
        return rotated, False
    raise InputError(
        f"{one} and {other} never have the same seats and opponents in this schedule, so they cannot be compared; use "
        "round_robin or gauntlet"
    )
