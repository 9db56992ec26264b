"""Single files: finding one that a config names, and writing one whole."""

import errno
import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from durbar.engine.inputs import InputError, printable
from durbar.engine.loading.trusting import is_known, remember
from durbar.engine.version import VERSION

TEMPORARY = f".{'[0-9a-f]' * 16}.tmp"  # as a pattern, which no file of a user's fits
# How a page or a replay that Durbar wrote, in any release, is told from a user's own.
_OUR_MARKS = (
    rb'<!-- Written by Durbar |: Durbar (report|replay)</title>|\A\{\s*"format_version".*"rules_version".*"actions":'
)
_WRITTEN = b"written by Durbar: "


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
    if any((folder / Path(typed).expanduser()).is_dir() for folder in (*folders, Path.cwd())):
        raise InputError(f"{typed!r} is a folder; name the file in it")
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


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.tmp")


@contextmanager
def writing_whole(path: Path, beside: Path | None = None) -> Iterator[BinaryIO]:
    """Readers see all of the file or none of it, whenever this process is killed. Until then it is `beside`."""
    _make_folder(path.parent)
    temporary = temporary_beside(beside or path)
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
        _sync(path.parent)
    finally:
        temporary.unlink(missing_ok=True)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    """A new name outlasts a power cut only once its folder is synced, which Windows and some network disks refuse."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
            raise


def write_whole(path: Path, data: bytes) -> None:
    with writing_whole(path) as file:
        file.write(data)


def write_for_user(path: Path, content: str | bytes) -> None:
    """Write a page, a replay, a table or a chart. It may replace an earlier one of Durbar's, and no other file."""
    data = content.encode() if isinstance(content, str) else content
    if path.suffix == ".html":
        data += f"<!-- Written by Durbar {VERSION} -->\n".encode()
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(data)
        elif not (path.is_file() and path.read_bytes() == data):
            check_replaceable(path)
            write_whole(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); name another file") from None
    if not re.search(_OUR_MARKS, data, re.DOTALL):  # a CSV file has no place for a mark
        remember([_WRITTEN + data])


def save_for_user(path: Path, data: bytes) -> None:
    """`write_for_user`, into a folder that is there already."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: cannot be written, as there is no such folder; check the path")
    write_for_user(path, data)


def check_replaceable(*paths: Path | None) -> None:
    """Commands ask this before their work, so that none of it is lost."""
    for path in paths:
        with suppress(OSError):  # the write will name it
            old = path.read_bytes() if path and path.is_file() else b""
            if old and not re.search(_OUR_MARKS, old, re.DOTALL) and not is_known(_WRITTEN + old):
                raise InputError(f"{path} was not written by Durbar, or was edited since; move it, or name another")
