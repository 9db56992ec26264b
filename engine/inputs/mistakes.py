"""A user's mistake is one `InputError`, and a mistyped name gets a suggestion."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class InputError(ValueError):
    """A mistake in a config, flag, string or data file. The message names the place, the cause and the mend."""

    def __str__(self) -> str:
        return printable(super().__str__())


class UnknownNameError(InputError):
    name = ""
    close = ""  # the known one that was probably meant


def printable(text: str) -> str:
    """Text with the characters that a terminal would obey, or that would reorder a line, spelt out."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place before any mistake found there."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def require(condition: object, mistake: str) -> None:
    if not condition:
        raise InputError(mistake)


def fold(name: str) -> str:
    """A name with the differences removed that users do not mean: case, outer spaces, and how accents are encoded."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def folded(table: Mapping[str, Any]) -> dict[str, Any]:
    """`table` under its folded keys, of which no two may be alike."""
    spelt: dict[str, str] = {}
    for key in table:
        if (first := spelt.setdefault(fold(key), key)) != key:
            raise InputError(f"{first!r} is given twice, the second time as {key!r}; keep one")
    return {name: table[key] for name, key in spelt.items()}


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    by_folded = {fold(option): option for option in known}
    shuffled = [option for option in by_folded if sorted(option) == sorted(fold(name))]  # as "glod" is of "gold"
    if close := shuffled or difflib.get_close_matches(fold(name), by_folded, n=1):
        mend = f"did you mean {by_folded[close[0]]!r}?"
    else:
        mend = f"choose from {', '.join(by_folded.values())}" if by_folded else "there are none here"
    error = UnknownNameError(f"unknown {kind} {name!r}; {mend}")
    error.name, error.close = name, by_folded[close[0]] if close else ""
    return error


def find(kind: str, name: str, known: Iterable[str]) -> str:
    """The member of `known` that the user means by `name`."""
    if name in (options := list(known)):
        return name
    if len(alike := list(dict.fromkeys(option for option in options if fold(option) == fold(name)))) > 1:
        raise InputError(f"the {kind} {name!r} could be {' or '.join(map(repr, alike))}; spell it exactly")
    if not alike:
        raise unknown(kind, name, options)
    return alike[0]


def match_keys(kind: str, table: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """`table` with each key spelt as in `known`."""
    matched, options = {}, list(known)
    for key, value in table.items():
        if (name := find(kind, str(key), options)) in matched:
            raise InputError(f"{name!r} is given twice; keep one")
        matched[name] = value
    return matched
