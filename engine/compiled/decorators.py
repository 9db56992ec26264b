"""`rule` for inner functions and `entry` for the functions that Python, search and the match loop call."""

import ctypes
import inspect
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_type_hints

import llvmlite.binding as llvm
import numba
import numpy as np
from filelock import FileLock
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import typeof_impl

from durbar.engine.compiled.builtins import address_of, entry_points
from durbar.engine.compiled.cache import cache_in, cache_root, fingerprint
from durbar.engine.compiled.lowering import loaded_type, stored_type
from durbar.engine.compiled.records import ctype_of, view_of

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_TESTED_NUMBA = {(0, 68)}  # the two libraries below lean on internals, so other versions get Numba's own


class _Rule(CPUDispatcher):
    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Drop literals, which would each get a compiled copy of the function."""
        return super().get_call_template(
            tuple(map(loaded_type, args)), {k: loaded_type(v) for k, v in keywords.items()}
        )

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.py_func(*args, **keywords)


class _WithoutEnvironment:
    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, *args: Any) -> None:
        """There is no machine code yet to hold an environment, and rules use no Python objects."""


class _UnassembledLibrary(JITCodeLibrary):
    """Leaves a rule as LLVM IR, so that it is optimised once per entry point and not once per level of calls."""

    def _optimize_final_module(self) -> None:
        """Left to the entry point that links this library in."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return _WithoutEnvironment(self._codegen)


class _WholeProgramLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Told that nothing else calls the rules, LLVM drops their status codes and inlines those used once."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        passes, builder = self._codegen._module_pass_manager(slp_vectorize=True)
        passes.run(self._final_module, builder)


@cache
def _pipeline(library: type[JITCodeLibrary]) -> type[Compiler]:
    if numba.version_info.short not in _TESTED_NUMBA:
        return Compiler

    class IntoLibrary(Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return IntoLibrary


def rule(function: Callable[P, T]) -> Callable[P, T]:
    """Compile `function` into the entry points that use it. Called from Python, it runs uncompiled."""
    if numba.config.DISABLE_JIT:
        return function
    options = {**_OPTIONS, "nopython": True, "no_cpython_wrapper": True}
    return cast(Callable[P, T], _Rule(function, targetoptions=options, pipeline_class=_pipeline(_UnassembledLibrary)))


@cache
def _announce(package: str) -> None:
    print(f"Compiling {package} (once per machine)...", file=sys.stderr, flush=True)


class Entry(Generic[P, T]):
    """A function that is compiled on first use, for the types in its annotations, and cached on disk."""

    def __init__(self, function: Callable[P, T]) -> None:
        update_wrapper(self, function)
        self.uncompiled = function
        self._as_rule = rule(function)
        # Taken now, while the files on disk are the ones that were imported. Notebook cells have none.
        has_file = getattr(sys.modules.get(function.__module__), "__file__", None)
        self._folder = f"{function.__module__}-{fingerprint(function.__module__)}" if has_file else None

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

    @cached_property
    def _ctypes(self) -> list[Any]:
        hints = get_type_hints(self.uncompiled, include_extras=True)
        return [ctype_of(hints[name]) for name in inspect.signature(self.uncompiled).parameters]

    @cached_property
    def _compiled(self) -> Any:
        returned = get_type_hints(self.uncompiled)["return"]
        arguments = [loaded_type(stored_type(ctype)) for ctype in self._ctypes]
        signature = (types.none if returned is type(None) else stored_type(ctype_of(returned)))(*arguments)
        dispatcher = numba.njit(**_OPTIONS, pipeline_class=_pipeline(_WholeProgramLibrary))(self.uncompiled)
        if self._folder is None:
            dispatcher.compile(signature)
            return dispatcher.overloads[signature.args]
        folder = cache_root() / self._folder
        folder.mkdir(parents=True, exist_ok=True)
        dispatcher._cache = cache_in(folder, self.uncompiled)
        with FileLock(folder / "lock"):  # workers that start on a cold cache wait for one of them to fill it
            if not any(folder.glob(f"*.{self.uncompiled.__name__}-*.nbi")):
                _announce(self.uncompiled.__module__.rpartition(".")[0] or self.uncompiled.__module__)
            dispatcher.compile(signature)
        return dispatcher.overloads[signature.args]

    def _interpret(self, *args: Any) -> T:
        function: Callable[..., T] = self.uncompiled
        return function(*map(_from_native, args, self._ctypes))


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


typeof_impl.register(Entry)(lambda point, context: types.Dispatcher(point._as_rule))
