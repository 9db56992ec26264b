"""JSON files that carry their format's version, Durbar's, and a checksum."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.engine.version import VERSION
from durbar.experiments.storage.files import DamageError, digest, inside

MANIFEST, SUMMARY = "manifest.json", "summary.json"


def as_json(content: Mapping[str, Any], version: int) -> bytes:
    plain = json.loads(json.dumps({"format_version": version, "durbar_version": VERSION, **content}))
    text = json.dumps(plain | {"checksum": digest(plain)}, indent=2, ensure_ascii=False, allow_nan=False)
    return text.encode() + b"\n"


def read_json(path: Path, newest: int = 1) -> dict[str, Any] | None:
    """What `as_json` made, in a format up to version `newest`; None if there is no such file."""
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
