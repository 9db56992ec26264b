"""A network's inputs, from a script's views. Their layout is fitted to the views of some random games.

    a number            scaled, and one-hot if it is whole; a seat's number also counted from the viewer
    a word or a tuple   one-hot, and a tuple by its parts too
    a set               its members, and its size
    a list              by place; if its length varies, its counts, its size and both its ends
    a list by seat      turned so that the viewer comes first

A value that those games never showed sets the nearest input, or none.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from durbar.engine.kernel import CHANCE
from durbar.engine.script.leaks import leaks_of, view_of
from durbar.engine.script.play import Play
from durbar.engine.script.rules import MAX_PLAYERS, ScriptError
from durbar.engine.script.survey import random_games, survey_of
from durbar.engine.script.values import Kind, in_order, is_option, kind_of, text_of
from durbar.engine.script.variant import Variant

STEPS, POSITIONS, MOST_SAMPLES = 20_000, 1500, 20_000
MOST_EXACT, BUCKETS = 80, 48  # a wider range of whole numbers is cut into buckets
MOST_WORDS, MOST_PLACES, ENDS, MOST_NAMED_KEYS = 400, 16, 3, 40

DIVIDED = " ÷"  # ends the name of a scaled input, with its divisor
Path = tuple[Any, ...]  # of keys, with None for a place in a list
Write = Callable[[Any, Any, int, int], None]  # (value, inputs, the place of its first input, the viewer), onto zeros


class Part(NamedTuple):
    names: list[str]
    write: Write


class Inputs:
    def __init__(self, variant: Variant) -> None:
        leaks = leaks_of(variant) if survey_of(variant).hides else None
        if leaks and leaks.view:
            raise ScriptError(leaks.view)
        self.players, self.has_points = variant.players, not (leaks and leaks.points)
        tables = list(_tables(variant, STEPS, self.has_points))
        fitter = _Fitter(variant.players, _one_each(variant, tables))
        part = fitter.part([seen for table in tables for seen in table], ())
        seats = [f"{what}/{seat}" for what in ("seat", "mover") for seat in range(self.players)]
        self.names = seats + [name.removeprefix("/") for name in part.names]
        self._write = part.write

    def write(self, play: Play, seat: int, tensor: np.ndarray) -> None:
        """Into float32 zeros. A chance node has no view, and leaves them so."""
        if (mover := play.request[0]) == CHANCE:
            return
        inputs, players = tensor.data, self.players
        inputs[seat] = 1.0  # type: ignore[call-overload]
        if mover >= 0:
            inputs[players + (mover - seat) % players] = 1.0  # type: ignore[call-overload]
        self._write({"view": play.view(seat), "points": play.script.points}, inputs, 2 * players, seat)


@lru_cache(64)
def inputs_of(variant: Variant) -> Inputs:
    return inputs_of(variant.changed()) if any(variant.head_starts) else Inputs(variant)


def _tables(variant: Variant, steps: int, has_points: bool) -> Iterator[list[dict[str, Any]]]:
    """What each seat sees, in positions from all through the games."""
    stride = 1 + sum(play.request[0] != CHANCE for play in random_games(variant, steps)) // POSITIONS
    decisions = (play for play in random_games(variant, steps) if play.request[0] != CHANCE)
    for number, play in enumerate(decisions):
        if number * 0.6180339887 % 1 * stride < 1:  # a plain stride could keep in step with the seats
            points = {"points": play.points()} if has_points else {}
            yield [{"view": view_of(play, seat)} | points for seat in range(variant.players)]


def by_seat_paths(variant: Variant) -> set[Path]:
    """The paths within a view that have an entry for each seat."""
    return {path[1:] for path in _one_each(variant, list(_tables(variant, STEPS // 20, False)))}


def _one_each(variant: Variant, tables: list[list[dict[str, Any]]]) -> set[Path]:
    """Lists as long as there are seats, unless they stay so with another seat, or the view has turned them already."""
    tables = tables[:: 1 + len(tables) // 200]
    paths = _as_long_as(variant.players, tables)
    for players in variant.players + 1, variant.players - 1:
        with suppress(Exception):  # the game is not for that many
            if 2 <= players <= MAX_PLAYERS:
                paths &= _as_long_as(players, _tables(variant.changed(players=players), 1, True))
                break
    turned, unturned = set[Path](), set[Path]()
    for table in tables:
        for lists in zip(*map(_lists, table), strict=False):
            path, first = lists[0]
            if path in paths and isinstance(first, list) and any(one != first for _, one in lists):
                is_turned = all(one == first[seat:] + first[:seat] for seat, (_, one) in enumerate(lists))
                (turned if is_turned else unturned).add(path)
    return paths - (turned - unturned)


def _as_long_as(players: int, tables: Iterable[list[dict[str, Any]]]) -> set[Path]:
    fits: dict[Path, bool] = {}
    for path, found in (found for table in tables for seen in table for found in _lists(seen)):
        has_all = len(found) == players and (isinstance(found, list) or set(found) == set(range(players)))
        fits[path] = fits.get(path, True) and has_all
    return {path for path in fits if fits[path]}


def _lists(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """With dicts that numbers are the keys of."""
    if isinstance(value, dict) and any(isinstance(key, str) for key in value):
        for key, inner in value.items():
            yield from _lists(inner, (*path, key))
    elif isinstance(value, list | dict):
        yield path, value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _lists(inner, (*path, None))


class _Fitter:
    """Each method takes the values that were seen at one path, and gives the part that writes such values."""

    def __init__(self, players: int, by_seat: set[Path]) -> None:
        self.players, self.by_seat = players, by_seat

    def part(self, values: list[Any], path: Path) -> Part:
        by_kind = defaultdict(list)
        for value in values[:: 1 + len(values) // MOST_SAMPLES | 1]:
            by_kind[kind_of(type(value))].append(value)
        names, writers = list[str](), {}
        for kind in sorted(by_kind, key=lambda kind: kind.value):
            part = self._of_kind(kind, by_kind[kind], path)
            writers[kind] = part.write, len(names)
            names += part.names
        by_type: dict[type, tuple[Write, int]] = {}

        def write(value: Any, inputs: Any, at: int, seat: int) -> None:
            if (found := by_type.get(type(value))) is None:
                found = by_type[type(value)] = writers.get(kind_of(type(value)), (_nothing, 0))
            found[0](value, inputs, at + found[1], seat)

        return Part(names, write)

    def _of_kind(self, kind: Kind, values: list[Any], path: Path) -> Part:
        if kind is Kind.NUMBER:
            return self.number(values)
        if kind is Kind.WORD:
            return _one_hot(values)
        if kind is Kind.SET:
            return _counts(values)
        if kind is Kind.TUPLE:
            places = range(min(max(map(len, values)), MOST_PLACES))
            parts = {at: self.part([one[at] for one in values if at < len(one)], (*path, None)) for at in places}
            return _both(_keyed(parts, enumerate), _one_hot(list(filter(is_option, values))))
        if path in self.by_seat:
            return self.seats(values, path)
        return self.table(values, path) if kind is Kind.DICT else self.sequence(values, path)

    def number(self, values: list[Any]) -> Part:
        values = list(filter(math.isfinite, values)) or [0]
        low, high, players = min(values), max(values), self.players
        scale = 1 / _power_of_two(max(-low, high))
        is_whole = all(value == int(value) for value in values)
        width = 1 if high - low < MOST_EXACT else int(_power_of_two((high - low + 1) / BUCKETS))
        first = int(low // width * width)  # so that variants share their buckets
        starts = range(first, int(high) + 1, width) if is_whole else range(0)
        is_seat = is_whole and low in (-1, 0) and high == players - 1
        names = [f"{DIVIDED}{1 / scale}", *(f"={at}" if width == 1 else f"={at}..{at + width - 1}" for at in starts)]
        names += (f"=seat+{step}" for step in range(players) if is_seat)
        last = len(starts)

        def write(value: Any, inputs: Any, at: int, seat: int) -> None:
            if not low <= value <= high:
                inputs[at] = max(-4.0, min(float(value * scale), 4.0))  # and a NaN becomes -4
                value = low if value < low else high
            else:
                inputs[at] = float(value * scale)
            if last:
                inputs[at + 1 + int(value - first) // width] = 1.0
            if is_seat and value >= 0:
                inputs[at + 1 + last + int(value - seat) % players] = 1.0

        return Part(names, write)

    def seats(self, values: list[Any], path: Path) -> Part:
        players = self.players
        names, write_one = self.part([one[seat] for one in values for seat in range(players)], (*path, None))
        size = len(names)

        def write(value: Any, inputs: Any, at: int, seat: int) -> None:
            for owner in range(min(players, len(value))):
                write_one(value[owner], inputs, at + (owner - seat) % players * size, seat)

        return Part([f"/seat+{step}{name}" for step in range(players) for name in names], write)

    def table(self, values: list[dict[Any, Any]], path: Path) -> Part:
        """Entries with names each have a layout of their own. Those for cards or cells share one."""
        keys = _commonest(key for one in values for key in one)
        is_named = any(isinstance(key, str) for key in keys)
        if is_named and len(keys) <= MOST_NAMED_KEYS:
            parts = {key: self.part([one[key] for one in values if key in one], (*path, key)) for key in keys}
        else:
            parts = dict.fromkeys(keys, self.part([inner for one in values for inner in one.values()], (*path, None)))
        return _keyed(parts, lambda value: value.items())

    def sequence(self, values: list[list[Any]], path: Path) -> Part:
        lengths = set(map(len, values))
        item = self.part([inner for one in values for inner in one], (*path, None))
        has_options = all(is_option(inner) for one in values[:: 1 + len(values) // 200] for inner in one)
        if len(lengths) == 1:
            places = _keyed(dict.fromkeys(range(max(lengths)), item), enumerate)
            return _both(places, _counts(values)) if has_options and max(lengths) <= MOST_PLACES else places
        if not has_options:
            return _keyed(dict.fromkeys(range(min(max(lengths), MOST_PLACES)), item), enumerate)
        ends = [*range(min(max(lengths), ENDS)), *range(-1, -1 - min(max(lengths) - 1, ENDS), -1)]

        def at_ends(value: Any) -> Iterator[tuple[int, Any]]:
            return ((place, value[place]) for place in ends if -len(value) <= place < len(value))

        return _both(_keyed(dict.fromkeys(ends, item), at_ends), _counts(values))


def _power_of_two(least: float) -> float:
    return 2.0 ** math.ceil(math.log2(least or 1))


def _nothing(value: Any, inputs: Any, at: int, seat: int) -> None:
    """For a kind of value that was never seen in this place."""


def _commonest(values: Iterable[Any]) -> list[Any]:
    counts = Counter(values)
    return in_order(sorted(in_order(counts), key=lambda value: -counts[value])[:MOST_WORDS])


def _one_hot(values: list[Any]) -> Part:
    places = {value: place for place, value in enumerate(_commonest(values))}

    def write(value: Any, inputs: Any, at: int, seat: int) -> None:
        with suppress(KeyError, TypeError):
            inputs[at + places[value]] = 1.0

    return Part([f"={text_of(value)}" for value in places], write)


def _counts(values: list[Any]) -> Part:
    """How many of each member there are, and how many in all."""
    members = _commonest(inner for one in values for inner in one if is_option(inner))
    places = {member: place for place, member in enumerate(members, 1)}
    most = max(max(Counter(filter(is_option, one)).values(), default=1) for one in values[:: 1 + len(values) // 500])
    each, scale = (1 / _power_of_two(count) for count in (most, max(map(len, values))))

    def write(value: Any, inputs: Any, at: int, seat: int) -> None:
        inputs[at] = len(value) * scale
        with suppress(TypeError):
            for place in map(places.get, value):
                if place:
                    inputs[at + place] += each

    return Part([f"/size{DIVIDED}{1 / scale}", *(f"/has {text_of(one)}{DIVIDED}{1 / each}" for one in members)], write)


def _keyed(parts: dict[Any, Part], entries: Callable[[Any], Iterable[tuple[Any, Any]]]) -> Part:
    names, writers = list[str](), {}
    for key, part in parts.items():
        writers[key] = part.write, len(names)
        names += (f"/{text_of(key)}{name}" for name in part.names)

    def write(value: Any, inputs: Any, at: int, seat: int) -> None:
        for key, inner in entries(value):
            if found := writers.get(key):
                found[0](inner, inputs, at + found[1], seat)

    return Part(names, write)


def _both(first: Part, second: Part) -> Part:
    def write(value: Any, inputs: Any, at: int, seat: int) -> None:
        first.write(value, inputs, at, seat)
        second.write(value, inputs, at + len(first.names), seat)

    return Part(first.names + second.names, write)
