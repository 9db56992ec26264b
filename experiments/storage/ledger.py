"""A folder's record of the data files on which its work rests. It grows as games and agents are seen to open them."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.engine.loading.opened import ABSENT, CHANGED, WRITTEN, Hashes, changed_files, combine, hash_of, path_of
from durbar.experiments.storage.identity import Identity


class Ledger:
    def __init__(self, identities: Sequence[Identity]) -> None:
        self.identities = [identity for identity in identities if identity.sources or identity.named]
        self.data = {identity.spec: dict(identity.named) for identity in self.identities}
        self.unrecorded: list[Path] = []  # files that are named now, and that the stored record does not have
        self._remote: set[str] = set()  # the keys of files that only the workers' machines have

    def describe(self) -> dict[str, Any]:
        """The entries for a manifest."""
        return {"data": self.data, "remote_data": sorted(self._remote)}

    def resume(self, manifest: Mapping[str, Any]) -> list[Path]:
        """Take up the stored record, and give the files that have changed since."""
        self._remote, self.unrecorded, changed = set(manifest.get("remote_data", ())), [], []
        for identity in self.identities:
            stored = manifest.get("data", {}).get(identity.spec, {})
            changed += changed_files({key: stored[key] for key in stored.keys() - self._remote}, identity.home)
            self.unrecorded += [path_of(key, identity.home) for key in identity.named if key not in stored]
            self.data[identity.spec] = identity.named | stored
        return sorted(changed)

    def update(self) -> bool:
        """Add what has been opened since, and say whether there was any. Two versions of one file are an error."""
        data = deepcopy(self.data)
        for identity in self.identities:
            known = data[identity.spec]
            combine(known, identity.data())
            self._check(identity, {key: known[key] for key, _ in known.items() - self.data[identity.spec].items()})
        is_new, self.data = data != self.data, data
        return is_new

    def _check(self, identity: Identity, fresh: Hashes) -> None:
        for key, state in fresh.items():
            path = path_of(key, identity.home)
            if state == CHANGED:
                raise InputError(
                    f"{path}, which {identity.spec} reads, changed during the work or differs between machines; "
                    "restore it to go on, or use another folder"
                )
            if state not in (ABSENT, WRITTEN) and hash_of(path) == ABSENT:
                self._remote.add(key)
