"""Reading what comes from outside: strings, tables and files. Each mistake is one `InputError`."""

from durbar.engine.inputs.files import MAX_FILE_BYTES, decode, parse_toml, read_text, read_toml
from durbar.engine.inputs.mistakes import (
    InputError,
    find,
    fold,
    folded,
    match_keys,
    naming,
    printable,
    require,
    unknown,
)
from durbar.engine.inputs.schema import Schema, one_of, validate
from durbar.engine.inputs.specs import Spec, format_spec, parse_spec

__all__ = [
    "MAX_FILE_BYTES",
    "InputError",
    "Schema",
    "Spec",
    "decode",
    "find",
    "fold",
    "folded",
    "format_spec",
    "match_keys",
    "naming",
    "one_of",
    "parse_spec",
    "parse_toml",
    "printable",
    "read_text",
    "read_toml",
    "require",
    "unknown",
    "validate",
]
