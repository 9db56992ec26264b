"""What this user has run or written before, so that a file from someone else cannot bring code with it unasked.

It is noted by hash in their own state folder, which no received file can reach.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from durbar.engine.inputs import InputError
from durbar.engine.loading.sources import holds, top
from durbar.engine.loading.usercode import UserCode, search_folders

Consent = bool | Callable[[str], bool]  # or a function that puts a question to the user
MOST_NAMED = 5


def remember(contents: Iterable[bytes | str]) -> None:
    """Note files' contents, paths or game strings as this user's own."""
    with suppress(OSError):  # without a home to write to, they will be asked
        _notes().mkdir(parents=True, exist_ok=True)
        for content in contents:
            (_notes() / token(content)).touch()


def is_known(content: bytes | str) -> bool:
    with suppress(OSError):
        return (_notes() / token(content)).exists()
    return False


def token(content: bytes | str) -> str:
    data = content.replace(b"\r\n", b"\n") if isinstance(content, bytes) else json.dumps(content).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def _notes() -> Path:
    return platformdirs.user_state_path("durbar", appauthor=False) / "trusted"


def check_modules(modules: Iterable[str], path: Path, consent: Consent) -> None:
    """A replay or a position holds no code, but can name a module that came with it.

    A game that the user has played from the same place is theirs, though they have edited it since.
    """
    strange = []
    for module in modules:
        folders = [folder for folder in search_folders() if holds(folder, top(module))][:1]
        files = UserCode(f"{module}:", None, tuple(folders), is_game=True).files().values() if folders else ()
        beside = [file for file in files if is_within(file, path.parent)]
        strange += [file.name for file in beside if not (is_known(file.read_bytes()) or is_known(place_of(file)))]
        if not folders and not is_installed(module, path.parent):
            strange.append(module)
    ask(strange, path, consent)


def place_of(file: Path) -> str:
    return f"the game at {file.resolve()}"


def is_within(path: Path | str, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def is_installed(module: str, folder: Path) -> bool:
    """Python's own modules are no bots, though some could be called like one."""
    with suppress(ImportError, ValueError):
        if top(module) not in sys.stdlib_module_names and (spec := find_spec(top(module))):
            places = spec.submodule_search_locations or [spec.origin or str(folder)]
            return not any(is_within(place, folder) for place in places)
    return False


def ask(strange: Sequence[str], place: Path, consent: Consent) -> None:
    if not strange:
        return
    names = list(dict.fromkeys(strange))
    listed = ", ".join(names[:MOST_NAMED])
    if len(names) > MOST_NAMED:
        listed += f" and {len(names) - MOST_NAMED:,} more"
    fact = f"{place} would run code that you have not run before ({listed})"
    if not (consent(f"{fact}. Run it?") if callable(consent) else consent):
        raise InputError(f"{fact}; read it, and if you trust it, give --trust")
