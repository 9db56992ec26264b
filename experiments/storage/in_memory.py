"""The identity of a bot or game from a script or a notebook: its code, and every global that the code reads."""

import dis
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from durbar.engine.loading.sources import file_of, is_users, reach
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.storage.files import digest

_NOT_CODE = {"__dict__", "__doc__", "__firstlineno__", "__slotnames__", "__weakref__", "_abc_impl"}


def describe_in_memory(value: Any) -> list[str]:
    return list(map(repr, _describe(value, {})))


def _describe(value: Any, seen: dict[int, Any]) -> Iterator[object]:
    if isinstance(value, int | float | complex | str | bytes | np.generic | None):
        yield value
        return
    if id(value) in seen:
        yield "again"
        return
    seen[id(value)] = value  # kept alive, so that its id is not used again
    yield type(value).__name__
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    is_named = isinstance(value, ModuleType | type | FunctionType)
    if is_named and module != "__main__" and (file_of(str(module)) or module in sys.stdlib_module_names):
        yield module, getattr(value, "__qualname__", ""), _sources(str(module))
        parts = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()] * is_users(str(module))
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        parts = [str(value.dtype), value.shape, digest(value.tobytes())]
    else:
        parts = _parts(value)
    for part in parts:
        yield from _describe(part, seen)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        read = {name: value.__globals__.get(name) for name in _names(value.__code__, "LOAD_GLOBAL", "LOAD_NAME")}
        imported = [_sources(name) for name in _names(value.__code__, "IMPORT_NAME")]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, read, imported]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, type):
        return [value.__bases__, {name: part for name, part in vars(value).items() if name not in _NOT_CODE}]
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value) if isinstance(value, list | tuple) else sorted(value, key=repr)
    wrapped = [getattr(value, name) for name in ("__wrapped__", "fget", "func") if hasattr(value, name)]
    with suppress(Exception):  # what pickle would save of it; a lock or an open file has nothing
        return [*wrapped, [list(part) if isinstance(part, Iterator) else part for part in value.__reduce_ex__(4)]]
    return wrapped


def _names(code: CodeType, *operations: str) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part, *operations)]
    return [step.argval for step in dis.get_instructions(code) if step.opname in operations] + inner


def _sources(module: str) -> dict[str, str]:
    if file_of(module) and not is_users(module):
        return {}
    return {name: digest(path.read_bytes()) for name, path in reach(module, search_folders()).items()}
