"""What a script's game has come to."""

import math
from numbers import Real
from typing import Any

from durbar.engine.script import source
from durbar.engine.script.rules import Script, ScriptError
from durbar.engine.script.variant import Variant

Standings = tuple[list[Any], list[int]]  # points and ranks, by seat


def points_of(variant: Variant, script: Script) -> list[Any]:
    points = script.points
    try:
        if len(points) == variant.players and not isinstance(points, dict) and math.isfinite(total := sum(points)):
            return list(points) if type(total) in (int, float) else list(map(float, points))
    except TypeError:
        pass
    where = source.place_of_store(variant.script, "points")
    raise ScriptError(f"points is {points!r:.80}, and must list a finite number for each seat ({where})")


def standings(variant: Variant, script: Script, *, is_over: bool) -> Standings:
    """At the end the winners come first, whatever their points."""
    points = points_of(variant, script)
    order = sorted(points, reverse=not variant.lowest_wins)
    if not is_over or variant.script.winners is Script.winners:
        return points, [order.index(own) + 1 for own in points]
    winners = _winners(variant, script)
    for seat in winners:
        order.remove(points[seat])
    return points, [1 if seat in winners else len(winners) + order.index(own) + 1 for seat, own in enumerate(points)]


def returns(variant: Variant, script: Script) -> list[float]:
    """At the end: each seat's share of the win, less an even share; or its points, if they are the objective."""
    points, ranks = standings(variant, script, is_over=True)
    if variant.objective == "returns":
        return [float(-own if variant.lowest_wins else own) for own in points]
    share, even = 1 / ranks.count(1), 1 / variant.players
    return [share - even if rank == 1 else -even for rank in ranks]


def _winners(variant: Variant, script: Script) -> set[int]:
    """If nobody has won, all have drawn."""
    seats, named = range(variant.players), variant.script.winners(script)
    listed: list[Any] = [named] if isinstance(named, Real | None) else list(named)
    if not all(type(seat) is not bool and seat in seats for seat in listed):
        where = source.place_of(variant.script, "winners")
        raise ScriptError(f"winners() gave {listed!r:.60}, and must list seats from 0 to {seats[-1]} ({where})")
    return set(map(int, listed or seats))
