"""Which files users' code really opens, as Python's audit hook reports them, and what each held at the time.

A file goes by a key that means the same on another machine: its path from the code's own folder, or `./` and the path
as it was typed, or else its whole path.
"""

import hashlib
import os
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

from durbar.engine.compiled.cache import cache_root
from durbar.engine.loading.sources import is_library, top

# In place of a hash. A file that the code itself writes is its output or its notes, and no input.
ABSENT, CHANGED, WRITTEN = "absent", "changed", "written"
MAX_OUTPUTS = 100  # that are passed on, for code that writes a file for each game
Hashes = dict[str, str]  # by key

_EVENTS = frozenset({"open", "os.rename", "os.system", "subprocess.Popen", "ctypes.dlopen"})
_DURBAR = [Path(__file__).resolve().parents[2] / package for package in ("engine", "agents", "experiments")]
_SYSTEM = [Path(name) for name in ("/bin", "/dev", "/etc", "/proc", "/run", "/sys", "/usr/bin")]
_OWN_READERS = "durbar.experiments", "durbar.engine.loading.opened", "importlib.metadata", "linecache"


@dataclass
class _Record:
    home: Path | None
    hashes: Hashes = field(default_factory=dict)
    outputs: set[str] = field(default_factory=set)


_records: dict[str, _Record] = {}  # by the module that a game's or an agent's string names
_owners: dict[str, set[str]] = {}  # for each of a user's modules, those that it is a part of
_news: dict[str, Hashes] = {}


def watch(owner: str, home: Path | None, modules: Iterable[str]) -> None:
    """From now on, note under `owner` whatever these modules open."""
    _listen()
    if owner not in _records or _records[owner].home != home:
        _records[owner] = _Record(home)
    for module in owner, *modules:
        _owners.setdefault(module, set()).add(owner)


def watch_import(module: str, importer: str) -> None:
    _owners.setdefault(module, set()).update(_owners.get(importer, ()))


def opened_by(owner: str) -> Hashes:
    return dict(_records[owner].hashes) if owner in _records else {}


def forget_if_stale(owner: str) -> bool:
    """Whether a file has changed since the code read it. The code may remember it, and must then be imported anew."""
    record = _records.get(owner)
    if record is None or not changed_files(record.hashes, record.home):
        return False
    _records[owner] = _Record(record.home)
    _news.pop(owner, None)
    return True


def take_news() -> dict[str, Hashes]:
    """What has been noted since the last call, for a process to send back with its results."""
    return {owner: _news.pop(owner) for owner in list(_news)}


def hear(news: Mapping[str, Hashes]) -> None:
    for owner, hashes in news.items():
        known = _records.setdefault(owner, _Record(None)).hashes
        fresh = {key: state for key, state in hashes.items() if known.get(key) != state}
        combine(known, fresh)
        combine(_news.setdefault(owner, {}), fresh)


def combine(known: Hashes, more: Mapping[str, str]) -> None:
    for key, state in more.items():
        states = {state, known.get(key, state)}
        if WRITTEN in states:
            known[key] = WRITTEN
        else:
            known[key] = state if len(states) == 1 else CHANGED


def changed_files(hashes: Mapping[str, str], home: Path | None) -> list[Path]:
    inputs = {path_of(key, home): state for key, state in hashes.items() if state != WRITTEN}
    return [path for path, state in inputs.items() if hash_of(path) != state]


def key_of(path: Path, home: Path | None) -> str:
    whole = Path(os.path.abspath(path))  # noqa: PTH100, since a link is to be followed anew each time
    if home and whole.is_relative_to(home):
        return whole.relative_to(home).as_posix()
    return whole.as_posix() if path.is_absolute() else f"./{path.as_posix()}"


def path_of(key: str, home: Path | None) -> Path:
    return Path(key) if key.startswith("./") or home is None else home / key


def hash_of(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            found = path.stat()
            return _hash(path, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    return ABSENT


@lru_cache(maxsize=4096)
def _hash(path: Path, *stamp: int) -> str:
    """Version control may change the line endings of a source."""
    with path.open("rb") as file:
        if path.suffix == ".py":
            return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()[:16]
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def _listen() -> None:
    """A hook cannot be removed, so there is none until a user's code is loaded."""
    cache_root()
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    with suppress(OSError, TypeError, ValueError):  # an error here would be raised by the user's own call
        for owner in _owners_of(sys._getframe(1)):
            for name, is_written in _files_in(event, arguments):
                _note(owner, Path(os.fsdecode(name)), is_written)


def _owners_of(frame: FrameType | None) -> set[str]:
    """The users' code on whose behalf this frame runs. What a script does between its calls of Durbar is not that."""
    owners: set[str] = set()
    while frame:
        module = str(frame.f_globals.get("__name__"))
        is_importing = frame.f_code.co_name == "<module>" and module != "__main__"
        if owners and top(module) == "durbar":
            return owners
        if module.startswith(_OWN_READERS):
            return set()
        owners = owners or _owners.get(module, set())
        if is_importing:  # a library that is being imported reads for itself, and has no owner
            return owners
        frame = frame.f_back
    return set() if threading.current_thread() is threading.main_thread() else owners


def _files_in(event: str, arguments: tuple[Any, ...]) -> list[tuple[Any, bool]]:
    """Each with whether it is written. Of a command it is the first of the user's files: a program or a script."""
    if event == "open":
        return [(arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_CREAT)))]
    if event == "os.rename":
        return [(arguments[1], True)]
    command = arguments[1] if event == "subprocess.Popen" else arguments[0]
    parts = map(os.fsdecode, command if isinstance(command, list | tuple) else [command])
    words = [word for part in parts for word in ([part] if Path(part).is_file() else part.split())]
    return [(word, False) for word in words if Path(word).is_file() and not _is_shared(Path(word))][:1]


def _note(owner: str, path: Path, is_written: bool) -> None:
    record = _records[owner]
    key = key_of(path, record.home)
    if key in record.outputs or ".pyc" in path.suffixes or (path.exists() and not path.is_file()):
        return
    is_own = record.home is not None and path.absolute().is_relative_to(record.home)
    is_installed = is_library(path.absolute()) or any(map(path.absolute().is_relative_to, _DURBAR))
    if is_installed or (_is_shared(path) and not is_own):
        return
    if is_written:
        record.outputs.add(key)
    if not is_written or key in record.hashes or len(record.outputs) <= MAX_OUTPUTS:
        hear({owner: {key: WRITTEN if is_written else hash_of(path)}})


def _is_shared(path: Path) -> bool:
    """Whether a file belongs to the system, to Python or to Durbar's cache."""
    return any(map(path.absolute().is_relative_to, (*_SYSTEM, cache_root(), Path(sys.executable).parent)))
