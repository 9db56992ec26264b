"""The one kind of stored folder. It holds one piece of work, has one writer at a time, and is written file by file."""

import re
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from durbar.engine.inputs import InputError
from durbar.engine.inputs.checksums import is_intact
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.storage.activity import ACTIVITY, noting_activity
from durbar.experiments.storage.files import TEMPORARY, DamageError, digest, inside, read_inside, write_whole
from durbar.experiments.storage.identity import Identity
from durbar.experiments.storage.ledger import Ledger
from durbar.experiments.storage.records import MANIFEST, SUMMARY, as_json, read_json
from durbar.experiments.storage.tables import label_of

__all__ = ["LOCK", "MANIFEST", "SUMMARY", "Folder", "is_in_use", "locked", "read_json"]

LOCK = ".durbar.lock"
PATIENCE = 0.2  # seconds, since `is_in_use` takes the lock for a moment
FORMAT_VERSION = 2  # format 1 knew a game or an agent by its parameters alone


class Folder:
    def __init__(
        self,
        path: Path,
        kind: str,
        identity: Mapping[str, Any],
        owns: Sequence[str] = (),
        released: Mapping[str, Any] | None = None,
    ) -> None:
        """`identity` is all that must stay the same for the work to resume, under names fit for a message: an
        `Identity` for each game and agent, alone or in a list, and plain values for the rest.

        `owns` are the names, or patterns, of what the work writes. A folder that has one of them and no manifest is
        refused. `released` is the identity as format 1 gave it, if that was not by the same keys and by `spec`.
        """
        self.path, self.kind, self.identity, self.owns = path, kind, identity, owns
        self._released = _spelt(identity, lambda one: one.spec) if released is None else released
        self.ledger = Ledger([one for value in identity.values() for one in _identities(value)])
        self.id = digest(_spelt(identity, Identity.describe))[:12]
        self._written: set[str] = set()  # the files at its top
        self._has_unlabelled_parts = False

    @contextmanager
    def claim(self) -> Iterator[Self]:
        """Be the only writer. A folder that is in use, or that holds other work, is refused untouched."""
        self.check()
        with locked(self.path / LOCK, self.path):
            self.check()  # again, as another writer may have come and gone
            self.open()
            for leftover in self.path.glob(TEMPORARY):
                leftover.unlink()
            try:
                with noting_activity(self.path, self.pulse):
                    yield self
            finally:
                with suppress(InputError, InterruptedRunError):
                    if (self.path / MANIFEST).exists():
                        self._note_data()

    def pulse(self) -> None:
        """Called every few seconds while the work goes forward."""

    def stored_manifest(self) -> Mapping[str, Any] | None:
        """None if the folder holds no work yet."""
        try:
            manifest = read_json(self.path / MANIFEST, FORMAT_VERSION)
        except DamageError as error:
            raise DamageError(error.path, error.state, "restore it, or use another folder") from None
        if manifest and manifest.get("kind") != self.kind:
            raise InputError(f"{self.path} holds no {self.kind}, but other work; use another folder")
        return manifest

    def holds_work(self) -> bool:
        return any(path.name not in (MANIFEST, LOCK, ACTIVITY) for path in self.path.iterdir())

    def open(self) -> None:
        """Called once the folder is claimed."""
        self.write_manifest()

    def write_manifest(self) -> None:
        manifest = {
            "kind": self.kind,
            "id": self.id,
            "identity": _spelt(self.identity, Identity.describe),
            "written": sorted(self._written),
            "has_unlabelled_parts": self._has_unlabelled_parts,
            **self.ledger.describe(),
        }
        self.put(MANIFEST, as_json(manifest, FORMAT_VERSION))

    def write(self, name: str | Path, data: bytes) -> None:
        """Nothing is stored that may rest on a file that has changed, or in the place of a user's file."""
        self._note_data()
        if str(name) == Path(name).name and str(name) not in self._written and not self._is_part(name):
            if (self.path / name).exists():
                raise InputError(f"{self.path / name} is not this {self.kind}'s, and would be overwritten; move it")
            self._written.add(str(name))
            self.write_manifest()
        self.put(name, data)

    def write_json(self, name: str, content: Mapping[str, Any], version: int = 1) -> None:
        self.write(name, as_json(content, version))

    def put(self, name: str | Path, data: bytes) -> None:
        """`write`, for the files that describe the folder."""
        try:
            write_whole(inside(self.path, Path(name).parent) / Path(name).name, data)
        except OSError as error:
            raise InterruptedRunError(f"cannot write {self.path / name} ({error.strerror})") from None

    def label(self, name: str) -> str:
        """What the table `name` says of itself, so that one from elsewhere is known."""
        return f"{self.id} {name}"

    def has_table(self, name: str) -> bool:
        """Whether it is stored whole."""
        try:
            self._open_table(name)
        except DamageError:
            return False
        return True

    def read_table(self, name: str) -> pa.Table:
        return self._open_table(name).read()

    def _open_table(self, name: str) -> parquet.ParquetFile:
        data = read_inside(self.path, name)
        if not is_intact(data):
            raise DamageError(self.path / name, "is cut off or damaged")
        file = parquet.ParquetFile(pa.BufferReader(data))
        if label_of(file) != self.label(name) and (label_of(file) or not self._has_unlabelled_parts):
            raise InputError(f"{self.path / name} belongs to other work; move it out of {self.path}")
        return file

    def remove(self, name: str) -> None:
        """A file at the top, if this work wrote it."""
        if name in self._written:
            (self.path / name).unlink(missing_ok=True)

    def discard(self) -> None:
        """Remove the tables and records of work that is done with, and the folder if nothing else is in it."""
        owned = [path for pattern in self.owns for top in self.path.glob(pattern) for path in (*top.glob("*"), top)]
        for path in *owned, self.path / ACTIVITY, self.path / MANIFEST, self.path / LOCK, self.path:
            with suppress(OSError, InputError):
                if path.is_dir():
                    path.rmdir()
                elif path.name == LOCK or self._is_own(path):
                    path.unlink()

    def _is_part(self, name: str | Path) -> bool:
        """There are too many tables to list in the manifest, and each says whose it is."""
        return Path(name).suffix == ".parquet" and any(map(Path(name).match, self.owns))

    def _is_own(self, path: Path) -> bool:
        if path.suffix == ".parquet":
            return self.has_table(path.relative_to(self.path).as_posix())
        return read_json(path, FORMAT_VERSION) is not None

    def _note_data(self) -> None:
        if self.ledger.update():
            self.write_manifest()

    def check(self) -> None:
        """Refuse the folder, or take up what it says. Nothing is written."""
        stored = self.stored_manifest()
        if stored is None:
            self.check_unused()
            return
        if stored["format_version"] == FORMAT_VERSION:
            self.compare(stored["identity"], _spelt(self.identity, Identity.describe))
            self.id, self._written = stored["id"], set(stored["written"])
            self._has_unlabelled_parts = stored["has_unlabelled_parts"]
            self.check_data(stored)
            if self.ledger.unrecorded:
                raise self._changed(str(self.ledger.unrecorded[0]))
        else:
            self._check_format_1(stored["identity"])
            ours = [path for pattern in (*self.owns, "*.json", "*.csv") for path in self.path.glob(pattern)]
            self._written = {path.name for path in ours if path.is_file()}
            self._has_unlabelled_parts = True

    def check_unused(self) -> None:
        if taken := [path.name for pattern in self.owns for path in self.path.glob(pattern)]:
            raise InputError(f"{self.path} holds no {self.kind}, but has a {taken[0]!r}; use another folder")

    def check_data(self, manifest: Mapping[str, Any]) -> None:
        if self.holds_work() and (changed := self.ledger.resume(manifest)):
            raise self._changed(str(changed[0]))

    def _check_format_1(self, stored: Mapping[str, Any]) -> None:
        """Its manifest says nothing of users' sources, though the runs and the findings within it may."""
        self.compare(stored, {key: self._released.get(key) for key in stored})
        sources = [source for identity in self.ledger.identities for source in identity.sources]
        records = [path.read_bytes() for path in self.path.rglob("*.json")] if sources else []
        hashes = {found.decode() for data in records for found in re.findall(rb'"source_hash": "(\w+)"', data)}
        for source in sources:
            if not hashes:
                doubt = f"{self.path} does not say which source of {source.reference} it began with; today's is assumed"
                warnings.warn(doubt, stacklevel=1)
            elif source.hash not in hashes:
                raise self._changed(f"the source of {source.reference}")

    def compare(self, stored: Mapping[str, Any], ours: Mapping[str, Any]) -> None:
        for part, value in ours.items():
            old = stored.get(part)
            if digest(value) == digest(old):
                continue
            if isinstance(self.identity.get(part), Identity) and isinstance(value, dict) and isinstance(old, dict):
                aspect = next((key for key in value if value[key] != old.get(key)), "identity")
                raise self._changed(f"{part}'s {aspect}")
            raise self._changed(part)

    def _changed(self, part: str) -> InputError:
        return InputError(f"{self.path} holds a different experiment, with a change in {part}; use another folder")


def _identities(value: Any) -> list[Identity]:
    return [one for one in (value if isinstance(value, list | tuple) else [value]) if isinstance(one, Identity)]


def _spelt(identity: Mapping[str, Any], spell: Callable[[Identity], Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return spell(value) if isinstance(value, Identity) else value

    return {part: plain(value) for part, value in identity.items()}


def is_in_use(path: Path) -> bool:
    """Whether a command is writing to the folder now. The system frees the lock of one that was killed."""
    try:
        if (path / LOCK).is_file() and not (path / LOCK).is_symlink():
            with FileLock(path / LOCK, timeout=0):
                pass
    except OSError as error:
        return isinstance(error, Timeout)
    return False


@contextmanager
def locked(lock_file: Path, target: Path) -> Iterator[None]:
    """Keep other writers from `target`. Meanwhile SIGTERM ends this one as cleanly as Ctrl-C does."""
    lock = FileLock(lock_file, timeout=PATIENCE)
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
