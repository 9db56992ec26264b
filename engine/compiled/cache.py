"""Where compiled code is kept: one checksummed file for each entry point, named by its fingerprint.

Numba's own cache looks at one source file, so it would go on playing old rules after an edit to another.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target


def _chosen_root() -> Path:
    return Path(os.environ.get("DURBAR_CACHE") or platformdirs.user_cache_dir("durbar"))


@cache
def cache_root() -> Path:
    """The cache folder, or a temporary one if that cannot be written."""
    root = _chosen_root()
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        print(f"Cannot keep compiled code in {root} ({error.strerror}): set DURBAR_CACHE to a folder.", file=sys.stderr)
        return Path(tempfile.mkdtemp(prefix="durbar-"))
    return root


def cached(name: str, build: Callable[[], Any]) -> Any:
    """The compiled code in the file `name`, built first if that is missing or damaged. Reading takes no lock."""
    if found := _load(_chosen_root() / name):
        return found
    path = cache_root() / name
    with ExitStack() as stack:
        with suppress(OSError):  # the cache only saves time, so a folder that refuses us is no failure
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock")))  # of workers that start cold, one compiles
        if found := _load(path):
            return found
        built = build()
        if not built.library.has_dynamic_globals:  # addresses that hold only in this process
            with suppress(OSError):
                _save(path, built)
        return built


def _load(path: Path) -> Any:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    if data[:32] != hashlib.sha256(path.name.encode() + data[32:]).digest():
        return None
    with global_compiler_lock, suppress(ImportError):  # Numba looks up the function's module by name
        cpu_target.target_context.refresh()
        return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data[32:]))
    return None


def _save(path: Path, built: Any) -> None:
    """A reader that meets a half-written file takes it for damaged, and waits for the lock."""
    with global_compiler_lock:
        data = serialize.dumps(built._reduce())
    path.write_bytes(hashlib.sha256(path.name.encode() + data).digest() + data)
