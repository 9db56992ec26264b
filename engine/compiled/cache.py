"""Where compiled code is kept: the user's cache folder, under a hash of everything that went into it.

Numba's own key covers one file, so it would go on playing old rules after an edit to a module that this one imports.
"""

import ast
import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import platformdirs
from numba.core import caching


def imported_names(module: ModuleType) -> Iterator[tuple[str, str]]:
    """For each name in the module's import statements: the module that it comes from, and its own dotted name."""
    for node in ast.walk(ast.parse(Path(module.__file__ or "").read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from ((parent, f"{parent}.{alias.name}") for alias in node.names)


@cache
def _source(module: str) -> bytes:
    return Path(sys.modules[module].__file__ or "").read_bytes()


@cache
def _imports(module: str) -> list[str]:
    """The modules of Durbar, and of the module's own package or folder, that it imports."""
    importer = sys.modules[module]

    def is_ours(name: str) -> bool:
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        beside = Path(file).parent == Path(importer.__file__ or "").parent
        return file.endswith(".py") and (beside or name.split(".")[0] in ("durbar", module.split(".")[0]))

    return list(filter(is_ours, (name if name in sys.modules else home for home, name in imported_names(importer))))


def fingerprint(module: str) -> str:
    """A hash of a module, all that it imports, and the compiler's switches."""
    modules = [module]
    for name in modules:
        modules += [other for other in dict.fromkeys(_imports(name)) if other not in modules]
    config = numba.config
    switches = (numba.__version__, sys.version_info[:2], config.BOUNDSCHECK, config.OPT, config.SLP_VECTORIZE)
    return hashlib.sha256(b"\0".join([repr(switches).encode(), *map(_source, sorted(modules))])).hexdigest()[:20]


@cache
def cache_root() -> Path:
    root = Path(os.environ.get("DURBAR_CACHE") or platformdirs.user_cache_dir("durbar"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        print(f"Cannot keep compiled code in {root} ({error.strerror}): set DURBAR_CACHE to a folder.", file=sys.stderr)
        return Path(tempfile.mkdtemp(prefix="durbar-"))
    return root


def cache_in(folder: Path, function: Any) -> Any:
    """A Numba cache for `function` that trusts the folder's name, whatever the source's path and date."""

    class Locator(caching.UserProvidedCacheLocator):
        @classmethod
        def from_function(cls, function: Any, file: str) -> Any:
            return cls(function, file)

        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.name

    class Storage(caching.CompileResultCacheImpl):
        _locator_classes = (Locator,)

    class Cache(caching.FunctionCache):
        _impl_class = Storage

    return Cache(function)
