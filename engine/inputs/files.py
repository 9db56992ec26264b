"""Reading text and TOML files."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from durbar.engine.inputs.mistakes import InputError

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 30


def read_text(path: Path) -> str:
    """A file as editors really save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None
    except ValueError:
        raise InputError(f"{path}: is no file's name; check the path") from None
    return decode(data, path)


def decode(data: bytes, path: Path | str) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        return re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8 or UTF-16 text; save the file as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path | str) -> dict[str, Any]:
    try:
        return _within_limits(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.rstrip("\n").split("\n")[int(found[1]) - 1 if found else -1 :][:1] or [""]
        hint = "mend that line"
        if re.search("[\u2018\u2019\u201c\u201d]", line[0]):
            hint = "use straight quotes, not curly ones"
        elif "\u00a0" in line[0]:
            hint = "replace the no-break space with a plain one"
        elif "\\" in line[0]:
            hint = "write paths with / or in 'single quotes'"
        raise InputError(f"{path}: not valid TOML: {error}: {line[0].strip()[:80]!r}; {hint}") from None
    except RecursionError:
        raise InputError(f"{path}: its lists or tables are nested more than {MAX_DEPTH} deep; flatten them") from None
    except ValueError:
        raise InputError(f"{path}: has a whole number that is too large for TOML's 64 bits; mend it") from None


def _within_limits(value: Any, depth: int = 0) -> Any:
    """`tomllib` has none, and what reads the table next would fail."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, int) and abs(value) >= 2**64:
        raise ValueError
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _within_limits(part, depth + 1)
    return value
