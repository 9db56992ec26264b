"""A script for people: its views with labels, and the sentences of its log."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from durbar.engine.events import Whisper, listed
from durbar.engine.script.inputs import Path, by_seat_paths
from durbar.engine.script.openspiel import ScriptedState
from durbar.engine.script.rules import SHOWN, Step
from durbar.engine.script.values import Kind, in_order, kind_of, text_of

_by_seat = lru_cache(64)(by_seat_paths)


def labelled(state: ScriptedState, seat: int, names: Sequence[str]) -> dict[str, Any]:
    """The seat's view, with a name on each entry of a list by seat."""
    by_seat = _by_seat(state.game.variant)

    def label(value: Any, path: Path) -> Any:
        kind = kind_of(type(value))
        if path in by_seat and kind in (Kind.LIST, Kind.DICT) and len(value) == len(names):
            return {name: label(value[owner], (*path, None)) for owner, name in enumerate(names)}
        if kind is Kind.DICT:
            return {text_of(key): label(one, (*path, key if type(key) is str else None)) for key, one in value.items()}
        if kind in (Kind.LIST, Kind.SET):
            return [label(one, (*path, None)) for one in (in_order(value) if kind is Kind.SET else value)]
        return value if kind is Kind.NUMBER or isinstance(value, bool | None) else text_of(value)

    if (view := state.view(seat)) is None:
        return {"nothing yet": "the game is being set up"}
    return shown if isinstance(shown := label(view, ()), dict) and shown else {"view": shown}


def merged(views: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """What all the seats see, by name. An entry that differs between them is given for each."""
    first, *others = views.values()
    keys = dict.fromkeys(key for view in views.values() for key in view)
    return {
        key: first[key]
        if all(key in first and other.get(key) == first[key] for other in others)
        else {name: view.get(key) for name, view in views.items()}
        for key in keys
    }


def facts_shown(steps: Sequence[Step], names: Sequence[str]) -> Iterator[str]:
    for (mover, _, _, seen_by), fact in steps:
        if mover == SHOWN and seen_by is None:
            yield fact
        elif mover == SHOWN and seen_by:
            yield Whisper(f"For {listed(names[seat] for seat in sorted(seen_by))} alone: {fact}", seen_by)


def points_told(before: Sequence[float], after: Sequence[float], names: Sequence[str]) -> Iterator[str]:
    for name, then, now in zip(names, before, after, strict=True):
        if now != then:
            yield f"{name} scores {float(now - then):+g}, and has {float(now):g}."
