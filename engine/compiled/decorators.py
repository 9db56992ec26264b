"""`rule` for inner functions and `entry` for the functions that Python, search and the match loop call."""

import ctypes
import inspect
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.extending import typeof_impl

from durbar.engine.compiled.builtins import address_of, entry_points
from durbar.engine.compiled.cache import cached
from durbar.engine.compiled.fingerprint import fingerprint
from durbar.engine.compiled.lowering import loaded_type, stored_type
from durbar.engine.compiled.pipeline import CompileError, dispatcher
from durbar.engine.compiled.records import ctype_of, view_of

P = ParamSpec("P")
T = TypeVar("T")


class _Rule:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self._versions: dict[str, Any] = {}  # a reloaded module may change what the function means

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.py_func(*args, **keywords)

    def numba_type(self) -> Any:
        key = fingerprint(self.py_func)
        if key not in self._versions:
            self._versions[key] = dispatcher(self.py_func, key, is_entry=False)
        return types.Dispatcher(self._versions[key])


def rule(function: Callable[P, T]) -> Callable[P, T]:
    """Compile `function` into the entry points that use it. Called from Python, it runs uncompiled."""
    return function if numba.config.DISABLE_JIT else cast(Callable[P, T], _Rule(function))


@cache
def _announce(package: str) -> None:
    print(f"Compiling {package} (once per machine)...", file=sys.stderr, flush=True)


class Entry(_Rule, Generic[P, T]):
    """A function that is compiled on first use, for the types in its annotations, and cached on disk."""

    def __init__(self, function: Callable[P, T]) -> None:
        super().__init__(function)
        self.uncompiled = function
        self._built: dict[str, Any] = {}  # by fingerprint; old code is kept, since kernels may hold its address

    def __call__(self, *args: P.args, **keywords: P.kwargs) -> T:
        """Run the compiled code. Arrays may be NumPy's."""
        if len(args) != len(self._ctypes) or keywords:
            raise TypeError(f"{self.uncompiled.__name__} takes {len(self._ctypes)} positional arguments")
        return self.native(*map(_to_native, args, self._ctypes))

    @cached_property
    def native(self) -> Callable[..., T]:
        """The compiled code, unchecked: it takes the addresses of records and arrays."""
        return self._interpret if numba.config.DISABLE_JIT else self._compiled.entry_point

    @cached_property
    def address(self) -> int:
        """What `call` needs. It holds only in this process."""
        if numba.config.DISABLE_JIT:
            address = id(self)
        else:
            address = self._compiled.library.get_pointer_to_function(self._compiled.fndesc.llvm_func_name)
        entry_points[address] = self.native
        return address

    def refresh(self) -> None:
        """On the next use, look again at the rules and constants that the function reads."""
        for name in "native", "address", "_compiled":
            vars(self).pop(name, None)

    @cached_property
    def _signature(self) -> Any:
        """In Numba's types."""
        *arguments, returned = self._annotated
        result = types.none if returned is type(None) else stored_type(returned)
        return result(*(loaded_type(stored_type(ctype)) for ctype in arguments))

    @cached_property
    def _annotated(self) -> list[Any]:
        """The arguments' ctypes, and the result's."""
        function, found = self.uncompiled, []
        hints = get_type_hints(function, include_extras=True)
        for name in [*inspect.signature(function).parameters, "return"]:
            found.append(ctype := ctype_of(hints.get(name)))
            if not (isinstance(ctype, type) and issubclass(ctype, _ANNOTATIONS)):
                cause = f"annotate {name} in {function.__name__} with a Record class, Array[...], int, float or None"
                raise CompileError(function.__code__.co_filename, function.__code__.co_firstlineno, cause)
        return found

    @cached_property
    def _ctypes(self) -> list[Any]:
        return self._annotated[:-1]

    @cached_property
    def _compiled(self) -> Any:
        function, signature = self.uncompiled, self._signature
        key = fingerprint(function, str(signature), cpu_target.target_context.codegen().magic_tuple())

        def build() -> Any:
            _announce(function.__module__.rpartition(".")[0] or function.__module__)
            self._versions[key] = compiler = dispatcher(function, key, is_entry=True)
            compiler.compile(signature)
            return compiler.overloads[signature.args]

        if key not in self._built:
            self._built[key] = cached(f"{function.__module__}/{function.__name__}-{key}.nbc", build)
        return self._built[key]

    def _interpret(self, *args: Any) -> T:
        function: Callable[..., T] = self.uncompiled
        return function(*map(_from_native, args, self._ctypes))


_ANNOTATIONS = ctypes.Structure, ctypes._Pointer, ctypes._SimpleCData, type(None)


def _to_native(value: Any, ctype: Any) -> Any:
    if isinstance(value, np.ndarray):
        return address_of(view_of(value, ctype._type_) if issubclass(ctype, ctypes._Pointer) else value)
    return value if isinstance(value, float) else address_of(value)


def _from_native(value: Any, ctype: Any) -> Any:
    if issubclass(ctype, ctypes.Structure):
        return ctype.from_address(value)
    return ctypes.cast(value, ctype) if issubclass(ctype, ctypes._Pointer) else value


def entry(function: Callable[P, T]) -> Entry[P, T]:
    """Make an entry point. Other compiled code may also call it by name, like a rule."""
    return Entry(function)


typeof_impl.register(_Rule)(lambda function, context: function.numba_type())
