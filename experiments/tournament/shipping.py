"""What a run keeps of users' code and of the files that it names: copies to send to workers, and a hash of them all."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.engine.loading.sources import file_of, is_input
from durbar.engine.loading.usercode import UserCode
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.manifest import BOTS, FILES, Entrant
from durbar.experiments.tournament.in_memory import describe_in_memory

MAX_SHIPPED_BYTES = 500 * 2**20
MAX_FOLDER_FILES = 1000  # a folder with more is no checkpoint


class Shipment:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders
        self.files: dict[str, bytes] = {}  # by their paths in the run's folder
        self._origins: dict[str, Path] = {}

    def copy(self, path: Path, key: str | None = None) -> str:
        """A component file, known by `key`, or a network."""
        if path.stat().st_size > MAX_SHIPPED_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_SHIPPED_BYTES // 2**20} MB")
        data = path.read_bytes()
        name = f"{FILES}/{key or digest(data)}{'.toml' if key else '.safetensors'}"
        self.files[name] = data
        return name

    def entrant(self, name: str, spec: str, code: UserCode, parameters: Mapping[str, Any]) -> Entrant:
        """`parameters` are those that the code is called with, defaults included."""
        texts = {key: str(value) for key, value in parameters.items() if isinstance(value, str | Path)}
        named = {key: path for key, text in texts.items() if (path := self._input(text, code))}
        mentions = [*texts.values(), *map(str, named.values())]
        source_hash = self._sources(code, mentions) if file_of(code.module) and code.module != "__main__" else ""
        hashes = {key: digest([_hash(file) for file in _within(path)]) for key, path in named.items()}
        files = {key: (texts[key], str(path), self._data(path, hashes[key])) for key, path in named.items()}
        source_hash = source_hash or digest(describe_in_memory(code.value))
        origin = str(code.folders[0]) if code.folders else ""
        return Entrant(name, spec, digest([source_hash, hashes]) if hashes else source_hash, origin, files)

    def _sources(self, code: UserCode, mentions: list[str]) -> str:
        files = code.files(mentions)
        if not code.folders and len(files) < 2:  # installed, so nothing is sent
            return digest(Path(file_of(code.module) or "").read_bytes())
        for relative, path in files.items() if code.folders else ():
            if path.stat().st_size > MAX_SHIPPED_BYTES:
                continue
            name, data = f"{BOTS}/{relative}", path.read_bytes()
            if self.files.setdefault(name, data) != data:
                raise InputError(f"{self._origins[name]} and {path} differ but share a name; rename one of them")
            self._origins[name] = path
        return digest({relative: _hash(path) for relative, path in files.items()})

    def _input(self, text: str, code: UserCode) -> Path | None:
        """The file, or the folder of files, that a parameter names."""
        places = [Path.cwd(), *self.folders, *code.folders[:1]]
        with suppress(OSError, ValueError, RuntimeError):  # most strings are no paths
            for path in (place / Path(text).expanduser() for place in places):
                if path.exists():
                    is_home = any(place.resolve().is_relative_to(path.resolve()) for place in places)
                    return path.resolve() if not is_home and _within(path) else None
        return None

    def _data(self, path: Path, key: str) -> str:
        """Where the copy lies. What is too large to send is only hashed, and every node must have it."""
        files, name = _within(path), f"{FILES}/{key}/{path.name}"
        if sum(file.stat().st_size for file in files) > MAX_SHIPPED_BYTES:
            return ""
        self.files |= {Path(name, file.relative_to(path)).as_posix(): file.read_bytes() for file in files}
        return name


def _within(path: Path) -> list[Path]:
    files: list[Path] = []
    for file in path.rglob("*") if path.is_dir() else [path]:
        if len(files) == MAX_FOLDER_FILES or (file != path and file.name == "__init__.py"):
            return []
        if file.is_file() and is_input(file) and file.suffix != ".pyc":
            files.append(file)
    return sorted(files)


def _hash(path: Path) -> str:
    if path.suffix == ".py":
        return digest(path.read_bytes().replace(b"\r\n", b"\n"))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
