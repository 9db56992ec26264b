"""Reading what users write: TOML files, and strings such as `ra(players=4)`. Each mistake is one `InputError`."""

import difflib
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

MAX_FILE_BYTES = 1_000_000


class InputError(ValueError):
    """A mistake in a config, flag, string or data file. The message names the place, the cause and the mend."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(text: str) -> str:
    """Text with the characters that a terminal would obey, or that would reorder a line, spelt out."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put the place before any mistake found there."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def require(condition: object, mistake: str) -> None:
    if not condition:
        raise InputError(mistake)


def fold(name: str) -> str:
    """A name with the differences removed that users do not mean: case, outer spaces, and how accents are encoded."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    by_folded = {fold(option): option for option in known}
    shuffled = [option for option in by_folded if sorted(option) == sorted(fold(name))]  # as "glod" is of "gold"
    if close := shuffled or difflib.get_close_matches(fold(name), by_folded, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {by_folded[close[0]]!r}?")
    options = ", ".join(by_folded.values())
    return InputError(f"unknown {kind} {name!r}; " + (f"choose from {options}" if options else "there are none here"))


def find(kind: str, name: str, known: Iterable[str]) -> str:
    """The member of `known` that the user means by `name`."""
    if name in (options := list(known)):
        return name
    if len(alike := list(dict.fromkeys(option for option in options if fold(option) == fold(name)))) > 1:
        raise InputError(f"the {kind} {name!r} could be {' or '.join(map(repr, alike))}; spell it exactly")
    if not alike:
        raise unknown(kind, name, options)
    return alike[0]


def one_of(kind: str, known: Iterable[str]) -> BeforeValidator:
    """For a field of a `Schema` that holds one of these names."""
    return BeforeValidator(lambda given: find(kind, str(given), known))


def match_keys(kind: str, table: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """`table` with each key spelt as in `known`."""
    matched, options = {}, list(known)
    for key, value in table.items():
        if (name := find(kind, str(key), options)) in matched:
            raise InputError(f"{name!r} is given twice; keep one")
        matched[name] = value
    return matched


class Schema(BaseModel):
    """A table that a user writes. Keys match in any letter case, and an unknown one is an error with a suggestion."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        table = match_keys("key", table, (field.alias or name for name, field in cls.model_fields.items()))
        table = cls._prepare(table)
        for name, field in cls.model_fields.items():
            if field.annotation in (int, float) and isinstance(table.get(name), bool):
                raise InputError(f"{name} should be a number, not {str(table[name]).lower()}")
        return table

    @classmethod
    def _prepare(cls, table: dict[str, Any]) -> dict[str, Any]:
        """Rewrite a table's shorthands, once its keys have been matched."""
        return table


S = TypeVar("S", bound=Schema)


def validate(schema: type[S], table: Any, place: str) -> S:
    """Check `table`, and name its first mistake. An entry of a list goes by its `name` or `id`, or its place from 1."""
    try:
        return schema.model_validate(table)
    except ValidationError as errors:
        error = errors.errors()[0]
    steps, inner = [], table
    for step in error["loc"]:
        if isinstance(step, int) and isinstance(inner, list | tuple) and step < len(inner):
            inner = inner[step]
            label = inner.get("name", inner.get("id")) if isinstance(inner, Mapping) else None
            steps.append(f"entry {step + 1}" if label is None else repr(label))
        else:
            inner = (
                {fold(str(k)): v for k, v in inner.items()}.get(fold(str(step))) if isinstance(inner, Mapping) else None
            )
            steps.append(str(step))
    if error["type"] == "missing":
        cause = "is missing; add it"
    elif error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    else:
        cause = f"{error['msg'].removeprefix('Input ')}, not {error['input']!r:.60}"
    raise InputError(": ".join(part for part in (place, ", ".join(steps), cause) if part))


def read_text(path: Path) -> str:
    """A file as editors really save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ending."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None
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
        return tomllib.loads(text)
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


_SPEC = re.compile(r"\s*([^\s()=,]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
# A value runs to the comma before the next `name=`, so a path may hold spaces, commas and brackets.
_PARAMETER = re.compile(r"""\s*(\w+)\s*=\s*("[^"]*"|'[^']*'|[^=]*?)\s*(?:,\s*$|,(?=\s*\w+\s*=)|$)""")


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split `mcts(simulations=200)` into its name and parameters. Unquoted numbers and booleans are converted."""
    if not (whole := _SPEC.fullmatch(spec)):
        raise InputError(f"cannot read {spec!r}; write it as name or name(key=value,key=value)")
    parameters: dict[str, Any] = {}
    rest = (whole[2] or "").strip()
    while rest:
        if not (found := _nested(rest) or _PARAMETER.match(rest)):
            raise InputError(f"cannot read {rest!r} in {spec!r}; write key=value, with commas between")
        if found[1] in parameters:
            raise InputError(f"{found[1]!r} is given twice in {spec!r}; keep one")
        parameters[found[1]], rest = _parse_value(found[2]), rest[found.end() :]
    return whole[1], parameters


def _nested(text: str) -> re.Match[str] | None:
    """A first parameter whose value has parameters of its own, as in `game=ra(players=2)`."""
    if not re.match(r"\s*\w+\s*=\s*[\w.:]+\(\s*\w+\s*=", text):
        return None
    depth = 0
    for token in re.finditer(r'"[^"]*"|[()]', text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return re.match(rf"\s*(\w+)\s*=\s*(.*(?<=^.{{{token.end()}}}))\s*(?:,|$)", text, re.DOTALL)
    return None


def _parse_value(text: str) -> Any:
    if len(text) >= 2 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    if fold(text) in ("true", "false"):
        return fold(text) == "true"
    if re.fullmatch(r"[+-]?\d+", text):
        return int(text)
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) else text


def format_spec(name: str, parameters: Mapping[str, Any]) -> str:
    """The inverse of `parse_spec`."""

    def show(value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str) and (inner := _nested(f"key={value}")) and inner[2] == value:
            return value
        if isinstance(value, str) and (re.search(r"[,=]|^\s|\s$", value) or _parse_value(value) != value):
            return f"'{value}'" if '"' in value else f'"{value}"'
        return str(value)

    listed = ",".join(f"{key}={show(value)}" for key, value in parameters.items())
    return f"{name}({listed})" if listed else name
