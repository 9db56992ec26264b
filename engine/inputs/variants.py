"""Changing part of a table of components, and saying how two tables differ.

A *path* names one value, as in `scoring.gold`. A list's entry goes by its name, or by its index from 0.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from durbar.engine.inputs import InputError, fold, folded, naming, unknown

NAMING_KEYS = "name", "id"
MATCHING_KEYS = *NAMING_KEYS, "players"  # by which an entry of a partial list finds the one that it changes


def overlay(base: Any, changes: Any) -> Any:
    """`base` with `changes` in place. Unknown keys are added, for the file's own checks to judge."""
    if isinstance(base, Mapping) and isinstance(changes, Mapping):
        folded(changes)  # refuses a key that is given twice
        table, spelling = dict(base), {fold(key): key for key in base}
        for key, value in changes.items():
            name: str = spelling.get(fold(key)) or key
            with naming(name):
                table[name] = overlay(table.get(name), value)
        return table
    if not isinstance(base, list):
        return changes
    entries = list(base)
    if isinstance(changes, Mapping):
        indices = {address: _index(entries, address) for address in changes}
        _refuse_repeats([str(index) for index in indices.values()], list(indices))
        for address, value in changes.items():
            index = indices[address]
            with naming(address):
                entries[index] = overlay(entries[index], value)
        return entries
    if not (isinstance(changes, list) and changes and all(_label(entry, MATCHING_KEYS) for entry in base + changes)):
        return changes
    given = [_label(entry, MATCHING_KEYS) for entry in changes]
    _refuse_repeats(list(map(fold, given)), given)
    for entry in changes:
        labels = [fold(_label(old, MATCHING_KEYS)) for old in entries]
        if (label := fold(_label(entry, MATCHING_KEYS))) in labels:
            entries[labels.index(label)] = overlay(entries[labels.index(label)], entry)
        else:
            entries.append(entry)
    return entries


def _refuse_repeats(meant: list[str], typed: list[str]) -> None:
    for place, entry in enumerate(meant):
        if entry in meant[:place]:
            raise InputError(f"the entry {typed[place]!r} is given twice; keep one")


def with_values(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """`table` with a new value at each of some paths."""
    folded(values)  # refuses a path that is given twice
    for path, value in values.items():
        for step in reversed(path.split(".")):
            value = {step.strip(): value}
        table = overlay(table, value)
    return dict(table)


def _label(entry: Any, keys: tuple[str, ...] = NAMING_KEYS) -> str:
    fields = {fold(key): value for key, value in entry.items()} if isinstance(entry, Mapping) else {}
    return next((str(fields[key]) for key in keys if key in fields), "")


def _index(entries: list[Any], address: str) -> int:
    if address.isdecimal():
        if int(address) >= len(entries):
            raise InputError(f"there is no entry {address}; the list has {len(entries)}, counted from 0")
        return int(address)
    # An entry with no name of its own, such as a nation's card, answers to any word in it.
    names = [[_label(entry)] if _label(entry) else _words(entry) for entry in entries]
    found = [index for index, own in enumerate(names) if fold(address) in map(fold, own)]
    if len(found) > 1:
        raise InputError(f"{address!r} fits the entries {', '.join(map(str, found))}; give one of those indices")
    if not found and not any(names):
        raise InputError(f"its entries have no names; give an index from 0 to {len(entries) - 1}, not {address!r}")
    if not found:
        raise unknown("entry", address, (name for own in names for name in own))
    return found[0]


def _words(entry: Any) -> list[str]:
    return [value for value in entry.values() if isinstance(value, str)] if isinstance(entry, Mapping) else []


def differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The path, the old value and the new of all that differs. A value that one side lacks is None."""
    if old == new:
        return
    if isinstance(old, list) and isinstance(new, list) and all(isinstance(entry, Mapping) for entry in old + new):
        named = all(_label(entry) and not _label(entry).isdecimal() for entry in old + new)
        old, new = ({_label(e) if named else str(index): e for index, e in enumerate(side)} for side in (old, new))
        if old == new:
            yield f"the order of {path}", list(old), list(new)
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), f"{path}.{key}".removeprefix("."))
    else:
        yield path, old, new
