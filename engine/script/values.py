"""The plain values that a script deals in: its options, the facts that it shows, and its views."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from numbers import Real
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type)
Result = TypeVar("Result")


def per_class(function: Callable[[Class], Result]) -> Callable[[Class], Result]:
    """`cache`, whose annotations do not take a class."""
    return cache(function)


class Kind(Enum):
    NUMBER, WORD, TUPLE, LIST, SET, DICT, OTHER = range(7)


@per_class
def kind_of(type_: type) -> Kind:
    """A word is whatever is only ever equal or not: a string, a truth, None, a member of an enum, a frozen record."""
    if issubclass(type_, str | bool | np.bool_ | Enum | None) or (is_dataclass(type_) and type_.__hash__ is not None):
        return Kind.WORD
    bases = {
        Kind.NUMBER: Real,
        Kind.TUPLE: tuple,
        Kind.LIST: list | deque | range | np.ndarray,
        Kind.SET: Set,
        Kind.DICT: Mapping,
    }
    return next((kind for kind, base in bases.items() if issubclass(type_, base)), Kind.OTHER)


def is_option(value: Any) -> bool:
    kind = kind_of(type(value))
    return all(map(is_option, value)) if kind is Kind.TUPLE else kind in (Kind.NUMBER, Kind.WORD)


def in_order(values: Collection[Any]) -> list[Any]:
    """The same in every process, as the order of a set of strings is not."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=_rank)


def _rank(value: Any) -> tuple[int, Any]:
    if isinstance(value, Real):
        return 0, value
    return (2, list(map(_rank, value))) if isinstance(value, tuple) else (1, text_of(value))


def text_of(value: Any, is_inner: bool = False) -> str:
    """As in `bid 3` for ("bid", 3)."""
    if type(value) is str:
        return value
    match kind_of(type(value)):
        case Kind.TUPLE:
            text = " ".join(text_of(part, True) for part in value)
        case Kind.LIST:
            text = ", ".join(text_of(part, True) for part in value)
        case Kind.SET:
            text = ", ".join(text_of(part, True) for part in in_order(value))
        case Kind.DICT:
            text = ", ".join(f"{text_of(key, True)}: {text_of(part, True)}" for key, part in value.items())
        case Kind.OTHER:  # whose own text may hold its address
            fields = {} if callable(value) else getattr(value, "__dict__", {})
            return type(value).__name__ + (text_of({key: _shallow(one) for key, one in fields.items()}, True))
        case _:
            return value.name if isinstance(value, Enum) else str(value)
    return f"({text})" if is_inner else text or "none"


def _shallow(value: Any) -> Any:
    """Objects may refer to one another."""
    if (kind := kind_of(type(value))) in (Kind.TUPLE, Kind.LIST):
        return list(map(_shallow, value))
    if kind is Kind.DICT:
        return {key: _shallow(part) for key, part in value.items()}
    return type(value).__name__ if kind is Kind.OTHER else value


def plain(value: Any) -> Any:
    """A copy that later moves leave alone. A `TypeError` names whatever is no plain value."""
    match kind_of(type(value)):
        case Kind.TUPLE:
            return tuple(map(plain, value))
        case Kind.LIST:
            return list(map(plain, value))
        case Kind.SET:
            return frozenset(map(plain, value))
        case Kind.DICT:
            return {key: plain(part) for key, part in value.items()}
        case Kind.OTHER:
            raise TypeError(f"a {type(value).__name__}")
    return value.item() if isinstance(value, np.generic) else value
