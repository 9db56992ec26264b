"""Where a variant's components come from: a file, a table in memory, or the text of a game string."""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from durbar.engine.inputs import MAX_FILE_BYTES, InputError, read_toml

INLINE = "inline:"  # in a game string, this starts the table itself, packed into characters that OpenSpiel allows


class ComponentSource(NamedTuple):
    name: str  # the file's path, or INLINE and a digest of the table
    table: dict[str, Any]

    @classmethod
    def of(cls, given: "ComponentSource | Mapping[str, Any] | str | Path") -> "ComponentSource":
        if isinstance(given, ComponentSource):
            return given
        if not isinstance(given, Mapping) and not str(given).startswith(INLINE):
            return cls(str(given).strip(), read_toml(Path(str(given).strip())))
        try:
            text = json.dumps(given if isinstance(given, Mapping) else _unpack(str(given)), default=_plain)
        except (TypeError, ValueError, zlib.error) as error:
            raise InputError(f"components: give a file, or a table of what TOML can hold ({error})") from None
        return cls(INLINE + hashlib.sha256(text.encode()).hexdigest()[:8], json.loads(text))

    @property
    def parameter(self) -> str:
        """The value of `components` in a game string that loads again."""
        if not self.name.startswith(INLINE):
            return self.name
        return INLINE + base64.urlsafe_b64encode(zlib.compress(json.dumps(self.table).encode())).decode().rstrip("=")


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise TypeError(f"not {value!r:.60}")
    return value.tolist()


def _unpack(parameter: str) -> Any:
    packed = base64.urlsafe_b64decode(parameter.removeprefix(INLINE) + "==")
    return json.loads(zlib.decompressobj().decompress(packed, 4 * MAX_FILE_BYTES))  # any more is cut off, and fails
