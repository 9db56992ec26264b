"""The one kind of stored folder. It holds one piece of work, has one writer at a time, and is written file by file."""

import json
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from durbar.engine.inputs import InputError
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.storage.files import TEMPORARY, DamageError, digest, inside, write_whole

MANIFEST, SUMMARY = "manifest.json", "summary.json"
_STRAY_BYTES = 4  # fewer than the checksums of any two manifests differ in


class Folder:
    def __init__(self, path: Path, kind: str, identity: Mapping[str, Any], owns: Sequence[str] = ()) -> None:
        """`identity` is all that must stay the same for the work to resume, under names fit for a message. `owns` are
        the files that the work would overwrite, which a folder that holds no such work must not have."""
        self.path, self.kind, self.identity, self.owns = path, kind, identity, owns

    @contextmanager
    def claim(self) -> Iterator[Self]:
        """Be the only writer. A folder that is in use, or that holds other work, is refused untouched."""
        self._check()
        with locked(self.path / ".lock", self.path):
            self._check()  # again, as another writer may have come and gone
            self.open()
            for leftover in self.path.glob(TEMPORARY):
                leftover.unlink()
            yield self

    def stored_identity(self) -> Mapping[str, Any] | None:
        """That of the work in the folder; None if there is none yet."""
        try:
            manifest = read_json(self.path / MANIFEST, newest=2)  # a run's
        except DamageError as error:
            found, ours = error.path.read_bytes(), _as_json({"kind": self.kind, "identity": self.identity}, 1)
            if len(found) == len(ours) and sum(a != b for a, b in zip(found, ours, strict=True)) <= _STRAY_BYTES:
                return self.identity  # it is this work's manifest, with a few bytes spoilt
            raise DamageError(error.path, error.state, "restore it, or use another folder") from None
        if manifest is None:
            return None
        if manifest.get("kind") != self.kind:
            raise InputError(f"{self.path} holds no {self.kind}, but other work; use another folder")
        return manifest["identity"]

    def open(self) -> None:
        """Called once the folder is claimed."""
        self.write_json(MANIFEST, {"kind": self.kind, "identity": self.identity})

    def write(self, name: str | Path, data: bytes) -> None:
        try:
            write_whole(inside(self.path, Path(name).parent) / Path(name).name, data)
        except OSError as error:
            raise InterruptedRunError(f"cannot write {self.path / name} ({error.strerror})") from None

    def write_json(self, name: str, content: Mapping[str, Any], version: int = 1) -> None:
        self.write(name, _as_json(content, version))

    def discard(self) -> None:
        """Remove a folder that only kept work in progress, once that work is done."""
        shutil.rmtree(self.path, ignore_errors=True)

    def _check(self) -> None:
        if (stored := self.stored_identity()) is None:
            for name in (name for name in self.owns if (self.path / name).exists()):
                raise InputError(f"{self.path} holds no {self.kind}, but has a {name!r}; use another folder")
            return
        for part in (part for part, value in self.identity.items() if digest(value) != digest(stored.get(part))):
            raise InputError(f"{self.path} holds a different experiment, with a change in {part}; use another folder")


def _as_json(content: Mapping[str, Any], version: int) -> bytes:
    plain = json.loads(json.dumps({"format_version": version, **content}))
    return (
        json.dumps(plain | {"checksum": digest(plain)}, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"
    )


def read_json(path: Path, newest: int = 1) -> dict[str, Any] | None:
    """What `write_json` wrote, in a format up to version `newest`; None if there is no such file."""
    if not inside(path.parent, path.name).is_file():
        return None
    try:
        content = json.loads(path.read_bytes())
        version, sealed = int(content["format_version"]), content.pop("checksum", None)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise DamageError(path, "is damaged, or is not Durbar's") from None
    if version > newest:
        raise InputError(f"{path} has format version {version}, which needs a newer Durbar; upgrade it")
    # The checksum is of the content and not the bytes, since version control may change line endings.
    if sealed != digest(content) and (sealed or version > 1):
        raise DamageError(path, "is damaged, or was edited")
    return content


@contextmanager
def locked(lock_file: Path, target: Path) -> Iterator[None]:
    """Keep other writers from `target`. Meanwhile SIGTERM ends this one as cleanly as Ctrl-C does."""
    lock = FileLock(lock_file, timeout=0)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing to {target}; wait for it, or write elsewhere") from None
    except OSError as error:
        raise InputError(f"cannot write to {target} ({error.strerror}); write elsewhere") from None
    is_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler) if is_main else None
    try:
        yield
    finally:
        if is_main:
            signal.signal(signal.SIGTERM, signal.SIG_DFL if handler is None else handler)
        lock.release()
