"""Strings that name a game or an agent, such as `ra(players=4)`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from durbar.engine.inputs.mistakes import InputError, fold, require

MAX_DIGITS, MAX_BRACKETS = 100, 30
_SPEC = re.compile(r"\s*([^\s()=,]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
# A value runs to the comma before the next `name=`, so a path may hold spaces, commas and brackets.
_PARAMETER = re.compile(r"""\s*(\w+)\s*=\s*("[^"]*"|'[^']*'|[^=]*?)\s*(?:,\s*$|,(?=\s*\w+\s*=)|$)""")


class Spec(NamedTuple):
    """A game or an agent as it is named, before it is loaded."""

    name: str
    parameters: dict[str, Any]

    def __str__(self) -> str:
        return format_spec(self.name, self.parameters)

    def changed(self, **parameters: Any) -> "Spec":
        """With these in place of any that differ from them only in letter case."""
        kept = {key: value for key, value in self.parameters.items() if fold(key) not in parameters}
        return Spec(self.name, kept | parameters)


def parse_spec(spec: str) -> Spec:
    """Split `mcts(simulations=200)` into its name and parameters. Unquoted numbers and booleans are converted."""
    if not (whole := _SPEC.fullmatch(spec)):
        raise InputError(f"cannot read {spec!r}; write it as name or name(key=value,key=value)")
    require(spec.count("(") <= MAX_BRACKETS, f"{spec[:40]!r}... has more than {MAX_BRACKETS} brackets; mend it")
    parameters: dict[str, Any] = {}
    rest = (whole[2] or "").strip()
    while rest:
        if not (found := _nested(rest) or _PARAMETER.match(rest)):
            raise InputError(f"cannot read {rest!r} in {spec!r}; write key=value, with commas between")
        if found[1] in parameters:
            raise InputError(f"{found[1]!r} is given twice in {spec!r}; keep one")
        parameters[found[1]], rest = _parse_value(found[2]), rest[found.end() :]
    return Spec(whole[1], parameters)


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
        require(len(text) <= MAX_DIGITS, f"the number {text[:20]}... has more than {MAX_DIGITS} digits; mend it")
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
