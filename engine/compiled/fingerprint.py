"""A hash of all that goes into a compiled function, read from the live objects as Numba will read them.

Sources on disk would not do: they say nothing of a reloaded module, a notebook's cell or a constant read from a file.
"""

import ctypes
import enum
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from durbar.engine.compiled.lowering import stored_type

_COMPILER = "builtins checks decorators lifetimes lowering pipeline records"
_LIBRARIES = {"durbar", "numba", "numpy", *sys.stdlib_module_names}
UNEDITED: set[str] = set()  # users' packages that are still exact copies of Durbar's


def is_built_in(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("durbar.") or function.__module__.rpartition(".")[0] in UNEDITED


def is_checked(function: Callable[..., Any]) -> bool:
    """Users' code is checked as it runs. Durbar's own has been tested so, and runs without."""
    switch = numba.config.BOUNDSCHECK
    return not is_built_in(function) if switch is None else bool(switch)


def fingerprint(function: Callable[..., Any], *extras: object) -> str:
    config = numba.config
    switches = numba.__version__, sys.version_info[:2], config.OPT, config.SLP_VECTORIZE, _compiler()
    return _hash(repr([switches, extras, *_function(function, {})]).encode())


def _function(function: Any, seen: dict[object, int]) -> Iterator[object]:
    if function in seen:
        yield seen[function]
        return
    seen[function], checked = len(seen), is_checked(function)
    yield function.__module__, function.__qualname__, checked
    names: list[str] = []
    for code in _codes(function.__code__):
        names += code.co_names
        yield code.co_code, code.co_names, code.co_varnames, code.co_argcount, code.co_exceptiontable
        if checked:  # its errors name their lines
            yield Path(code.co_filename).name, code.co_firstlineno, code.co_linetable
        yield from _value(code.co_consts, names, seen)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _value((*cells, function.__defaults__, *(function.__kwdefaults__ or {}).values()), names, seen)
    yield from _members(function.__globals__, names, seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _members(namespace: dict[str, Any], names: list[str], seen: dict[object, int]) -> Iterator[object]:
    """`names` mixes globals and attributes, so this may take in more than the function reads, but never less."""
    for name in names:
        if name in namespace:
            yield name
            yield from _value(namespace[name], names, seen)


def _value(value: Any, names: list[str], seen: dict[object, int]) -> Iterator[object]:
    if isinstance(value, enum.Enum | int | float | complex | str | bytes | np.generic | None):
        yield value
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", ())
        for item in value:
            yield from _value(item, names, seen)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, _hash(value.tobytes())
    elif isinstance(value, ModuleType):
        if (key := (value, *names)) not in seen:
            seen[key] = len(seen)
            yield from _members(vars(value), names, seen)
    elif isinstance(value, type) and issubclass(value, ctypes.Structure):
        yield stored_type(value).name
    elif isinstance(value, enum.EnumType):
        yield list(value.__members__.items())
    elif compiled := inspect.getattr_static(value, "py_func", None):  # a rule, an entry point, or Numba's own `njit`
        yield from _function(compiled, seen)
    elif isinstance(value, FunctionType) and str(value.__module__).partition(".")[0] not in _LIBRARIES:
        yield from _function(value, seen)
    elif isinstance(value, FunctionType):  # a builtin, whose machine code is written beside it
        yield value.__qualname__, _file(value.__code__.co_filename)
    else:
        yield [getattr(value, name, None) for name in ("__module__", "__name__", "_fields")], type(value).__name__


@cache
def _compiler() -> list[str]:
    return [_file(str(Path(__file__).with_name(f"{name}.py"))) for name in _COMPILER.split()]


@cache
def _file(path: str) -> str:
    return _hash(Path(path).read_bytes()) if Path(path).is_file() else ""


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
