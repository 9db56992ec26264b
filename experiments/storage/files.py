"""Single files: finding one that a config names, and writing one whole."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from durbar.engine.inputs import InputError, printable

TEMPORARY = ".*.tmp"


class DamageError(InputError):
    """A stored file is not as it was written."""

    def __init__(self, path: Path, state: str, mend: str = "run the same command again to mend it") -> None:
        super().__init__(path, state, mend)
        self.path, self.state, self.mend = path, state, mend

    def __str__(self) -> str:
        return printable(f"{self.path} {self.state}; {self.mend}")


class DamageWarning(UserWarning):
    """Some of what was stored is gone, and the rest was read."""


def digest(data: Any) -> str:
    text = data if isinstance(data, bytes) else json.dumps(data, sort_keys=True, default=str).encode()
    return hashlib.sha256(text).hexdigest()[:16]


def locate(typed: str, folders: Sequence[Path]) -> Path:
    """A file, looked for in `folders` (beside the config) and then in the current folder."""
    for folder in *folders, Path.cwd():
        for candidate in folder / Path(typed).expanduser(), folder / typed.replace("\\", "/"):
            if candidate.is_file():
                return candidate.resolve()
    raise InputError(f"there is no file {typed!r} beside the config or in the current folder; check the path")


def inside(folder: Path, name: str | Path) -> Path:
    """A path in a folder that may be anybody's, where a name or a link might lead out to the reader's own files."""
    is_plain = "\0" not in str(name) and not Path(name).is_absolute() and ".." not in Path(name).parts
    if not is_plain or not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
        raise InputError(
            f"{folder}: {str(name)!r} leads outside the folder, and is not read; put the file itself there"
        )
    return folder / name


def read_inside(folder: Path, name: str) -> bytes:
    if not (path := inside(folder, name)).is_file():
        raise DamageError(path, "is missing")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from None


@contextmanager
def writing_whole(path: Path, beside: Path | None = None) -> Iterator[BinaryIO]:
    """Readers see all of the file or none of it, whenever this process is killed. Until then it is `beside`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = (beside or path).with_name(TEMPORARY.replace("*", secrets.token_hex(8)))
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    with writing_whole(path) as file:
        file.write(data)


def write_for_user(path: Path, text: str) -> None:
    """Write a page or a file that the user asked for by name."""
    try:
        write_whole(path, text.encode())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); name another file") from None
