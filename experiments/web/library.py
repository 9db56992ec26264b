"""The tables' files in the served folder."""

import json
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError, read_text, require, validate
from durbar.experiments.storage.files import inside, write_whole
from durbar.experiments.table.record import Record
from durbar.experiments.web.stored_table import StoredTable

TABLES = "tables"
MOST_OPEN = 20


class Tables:
    """Each change is written at once. The file is the truth, since another server may share the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open: dict[str, tuple[StoredTable, object]] = {}  # with the stamp of the file that each was read from

    def path(self, name: str) -> Path:
        require(re.fullmatch(r"[\w-]{1,64}", name), f"there is no game {name!r:.80}")
        return inside(self.folder, f"{TABLES}/{name}.json")

    def _stamp(self, name: str) -> object:
        with suppress(OSError):
            found = self.path(name).stat()
            return found.st_ino, found.st_mtime_ns, found.st_size
        return None

    def has(self, name: str) -> bool:
        return name in self._open or self._stamp(name) is not None

    def current(self, name: str) -> StoredTable | None:
        table, stamp = self._open.get(name, (None, None))
        return table if stamp == self._stamp(name) else None

    def read(self, name: str) -> Record:
        require((path := self.path(name)).is_file(), "that game is no longer here; it may have been deleted")
        try:
            return validate(Record, json.loads(read_text(path)), str(path))
        except (json.JSONDecodeError, RecursionError):
            raise InputError(f"{path} is damaged; restore it, or delete it") from None

    def load(self, name: str) -> StoredTable:
        stamp = self._stamp(name)
        return self._hold(StoredTable(name, self.read(name), self.folder), stamp)

    def add(self, record: Record, name: str = "") -> StoredTable:
        table = StoredTable(name or secrets.token_hex(6), record, self.folder)
        table.change()
        self.save(table)
        return table

    def save(self, table: StoredTable) -> None:
        """A game that cannot be written goes on in memory, and its page says so."""
        try:
            write_whole(self.path(table.name), table.record.model_dump_json(exclude_none=True).encode())
            table.unsaved = ""
        except (OSError, InputError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            table.unsaved = f"This game cannot be kept in {self.folder} ({cause}). Save a replay before you stop."
        self._hold(table, self._stamp(table.name))

    def _hold(self, table: StoredTable, stamp: object) -> StoredTable:
        self._open.pop(table.name, None)
        self._open[table.name] = table, stamp
        for name in [name for name, (held, _) in list(self._open.items()) if not held.unsaved][:-MOST_OPEN]:
            del self._open[name]
        return table

    def delete(self, name: str) -> None:
        try:
            self.path(name).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{self.path(name)} cannot be deleted ({error.strerror})") from None
        self._open.pop(name, None)

    def listing(self) -> list[dict[str, Any]]:
        """The latest first."""
        unsaved = {name: table.record for name, (table, _) in list(self._open.items()) if table.unsaved}
        changed = {path.stem: path.lstat().st_mtime for path in (self.folder / TABLES).glob("*.json")}
        rows = []
        for name in dict.fromkeys([*unsaved, *sorted(changed, key=changed.__getitem__, reverse=True)]):
            try:
                record = unsaved.get(name) or self.read(name)
                about = {"title": record.title, "status": record.status, "agents": record.replay.agents}
            except InputError as error:
                about = {"title": name, "status": str(error), "agents": []}
            rows.append({"table": name, "changed": changed.get(name), **about})
        return rows
