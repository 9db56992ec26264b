"""Numba's compiler, set up for Durbar: with our checks, short errors, and whole-program optimisation."""

import linecache
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import errors
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import BaseNativeLowering, NativeLowering

from durbar.engine.compiled.checks import CheckingLower
from durbar.engine.compiled.fingerprint import is_checked
from durbar.engine.compiled.lowering import loaded_type
from durbar.engine.inputs import InputError

TESTED_NUMBA = {(0, 68)}  # the two libraries below lean on internals, so other versions get Numba's own
_DIALECT = "compiled code has only records, ints(n), floats(n), numbers, tuples, and functions under @rule"


class CompileError(InputError):
    """Code that cannot be compiled, or that would go wrong if it were."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(file, line, cause)

    def __str__(self) -> str:
        file, line, cause = self.args
        linecache.checkcache(file)
        return f"{file}, line {line}: cannot compile `{linecache.getline(file, line).strip()}`: {cause}"


def dispatcher(function: Callable[..., Any], fingerprint: str, *, is_entry: bool) -> Any:
    checked, library = is_checked(function), _WholeProgramLibrary if is_entry else _UnassembledLibrary
    options = {
        "nopython": True,
        "_nrt": False,
        "boundscheck": checked,
        "error_model": "python" if checked else "numpy",
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": not is_entry,
    }
    compiler = partial(_Compiler, fingerprint, library if numba.version_info.short in TESTED_NUMBA else None)
    return _Dispatcher(function, targetoptions=options, pipeline_class=compiler)


class _Dispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, keywords: Any) -> Any:
        """Drop literals, which would each get a compiled copy of the function."""
        return super().get_call_template(
            tuple(map(loaded_type, args)), {k: loaded_type(v) for k, v in keywords.items()}
        )


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckingLowering(BaseNativeLowering):
    _name = "durbar_lowering"
    lowering_class = CheckingLower


class _Compiler(Compiler):
    def __init__(self, fingerprint: str, library: type[JITCodeLibrary] | None, *args: Any) -> None:
        super().__init__(*args)
        self._fingerprint, self._library = fingerprint, library

    def compile_extra(self, function: Any) -> Any:
        if self._library:
            self.state.library = self._library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        try:
            return super().compile_extra(function)
        except CompileError:  # in a rule that this one calls
            raise
        except Exception as error:
            raise _explained(error, function) from None

    def define_pipelines(self) -> Any:
        # Numba tells symbols apart by a count, so old rules from the cache could share a name with their successors.
        self.state.func_id.unique_id = self._fingerprint
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(_CheckingLowering if one is NativeLowering else one, name) for one, name in pipeline.passes]
        pipeline.finalize()
        return [pipeline]


def _explained(error: Exception, function: Any) -> CompileError:
    """Numba's message runs to pages. Keep its line, and its cause where that is in the programmer's own terms."""
    file, text = function.__code__.co_filename, re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = [int(line) for line in re.findall(r"(?:line |\.py[ :]\(?)(\d+)", text)]
    own = {line for _, _, line in function.__code__.co_lines()}
    place = getattr(error, "loc", None)
    line = getattr(error, "line", None) or (place.line if place and place.filename == file else None)
    line = line or next((line for line in lines if line in own), function.__code__.co_firstlineno)
    text = re.sub(r"#[0-9a-f]{8}", "", text)
    for pattern, cause in _CAUSES:
        if found := re.search(pattern, text):
            return CompileError(file, line, found.expand(cause))
    if isinstance(error, errors.UnsupportedError) and place:
        return CompileError(file, line, next(part for part in text.splitlines() if "mode pipeline" not in part))
    return CompileError(file, line, _DIALECT)


_CAUSES = [
    (r"NameError: (name '\w+' is not defined)", r"\1"),
    (r"Untyped global name '(\w+)'.*<class 'function'>", r"put @rule above \1"),
    (r"Untyped global name '(\w+)'.*<class '(list|dict|set)'>", r"\1 is a \2; make it a tuple"),
    (r"(?:Unknown|Cannot resolve \w+:) attribute '(\w+)' of type (\w+\.[\w.]+)", r"\2 has no field \1"),
    (r"Cannot resolve setattr: \(([\w.]+)\)\.(\w+) = (.*)", r"\1 has no field \2 that takes \3"),
    (r"Cannot unify (.*) and (.*) for '(\w+)", r"\3 holds both \1 and \2; give each its own variable"),
    (r"Can't unify return type from the following types: (.*)", r"it returns different types: \1"),
    (r"No conversion from (\S+) to (\S+) for '\$", r"it returns \1, and is annotated to return \2"),
    (r"reflected (list|set)", r"a \1 from outside cannot be read; make it a tuple"),
    (r"(Array\[.*\] has no length.*|copy and clear take.*|ints and floats take.*)", r"\1"),
    (r"No implementation of function", _DIALECT),
    (r"((?:too many|missing a required)[\w ]* arguments?.*)", r"\1"),
]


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
