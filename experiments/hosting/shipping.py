"""The copies that a run keeps, and sends to its workers, of users' code and of the files that it names."""

from pathlib import Path

from durbar.engine.inputs import InputError
from durbar.experiments.storage.manifest import BOTS, FILES, Entrant
from durbar.experiments.storage.source import Input, Source, files_within

MAX_SHIPPED_BYTES = 500 * 2**20


class Shipment:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # by their paths in the run's folder
        self._origins: dict[str, Path] = {}

    def copy(self, path: Path, name: str) -> None:
        """A component file or a network."""
        if path.stat().st_size > MAX_SHIPPED_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_SHIPPED_BYTES // 2**20} MB")
        self.files[name] = path.read_bytes()

    def entrant(self, name: str, spec: str, source: Source) -> Entrant:
        """Installed code is not sent."""
        if source.home:
            self._copy_modules(source)
        files = {key: (one.text, str(one.path), self._copy_input(one)) for key, one in source.inputs.items()}
        return Entrant(name, spec, source.hash, str(source.home or ""), files)

    def _copy_modules(self, source: Source) -> None:
        for relative, path in source.files.items():
            if path.stat().st_size > MAX_SHIPPED_BYTES:
                continue
            name, data = f"{BOTS}/{relative}", path.read_bytes()
            if self.files.setdefault(name, data) != data:
                raise InputError(f"{self._origins[name]} and {path} differ but share a name; rename one of them")
            self._origins[name] = path

    def _copy_input(self, given: Input) -> str:
        """Where the copy lies. What is too large to send is only hashed, and every node must have it."""
        files, name = files_within(given.path), f"{FILES}/{given.hash}/{given.path.name}"
        if sum(file.stat().st_size for file in files) > MAX_SHIPPED_BYTES:
            return ""
        self.files |= {Path(name, file.relative_to(given.path)).as_posix(): file.read_bytes() for file in files}
        return name
