"""The source of a user's game or agent: its modules, the files that its parameters name, and one hash of them all."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from durbar.engine.loading.opened import hash_of
from durbar.engine.loading.sources import file_of, is_input
from durbar.engine.loading.usercode import UserCode
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.in_memory import describe_in_memory

MAX_FOLDER_FILES = 1000  # a folder with more is no checkpoint


class Input(NamedTuple):
    """The file, or the folder of files, that a parameter names."""

    text: str
    path: Path
    hash: str


@dataclass(frozen=True)
class Source:
    reference: str  # module:name
    hash: str
    home: Path | None  # the folder in which it was found, unless it is installed or only in memory
    files: dict[str, Path]  # by their paths from the folder that they are imported from
    inputs: dict[str, Input]  # by parameter

    @property
    def module(self) -> str:
        return self.reference.partition(":")[0]


def source_of(code: UserCode, parameters: Mapping[str, Any], folders: Sequence[Path]) -> Source:
    """`parameters` are those that the code is called with, defaults included."""
    texts = {key: str(value) for key, value in parameters.items() if isinstance(value, str | Path)}
    places = [Path.cwd(), *folders, *code.folders[:1]]
    paths = {key: path for key, text in texts.items() if (path := _find(text, places))}
    hashes = {key: digest([hash_of(file) for file in files_within(path)]) for key, path in paths.items()}
    file, files = file_of(code.module), {}
    if file is None or code.module == "__main__":
        code_hash = digest(describe_in_memory(code.value))
    else:
        files = code.files([*texts.values(), *map(str, paths.values())])
        is_one_installed_file = not code.folders and len(files) < 2
        code_hash = digest(file.read_bytes() if is_one_installed_file else {n: hash_of(p) for n, p in files.items()})
    return Source(
        reference=code.reference,
        hash=digest([code_hash, hashes]) if hashes else code_hash,
        home=code.folders[0] if code.folders else None,
        files=files,
        inputs={key: Input(texts[key], path, hashes[key]) for key, path in paths.items()},
    )


def _find(text: str, places: Sequence[Path]) -> Path | None:
    with suppress(OSError, ValueError, RuntimeError):  # most strings are no paths
        for path in (place / Path(text).expanduser() for place in places):
            if path.exists():
                is_home = any(place.resolve().is_relative_to(path.resolve()) for place in places)
                return path.resolve() if not is_home and files_within(path) else None
    return None


def files_within(path: Path) -> list[Path]:
    files: list[Path] = []
    for file in path.rglob("*") if path.is_dir() else [path]:
        if len(files) == MAX_FOLDER_FILES or (file != path and file.name == "__init__.py"):
            return []
        if file.is_file() and is_input(file) and file.suffix != ".pyc":
            files.append(file)
    return sorted(files)
