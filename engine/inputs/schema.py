"""Checking the tables that users write."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from durbar.engine.inputs.mistakes import InputError, find, fold, match_keys


def one_of(kind: str, known: Iterable[str]) -> BeforeValidator:
    """For a field of a `Schema` that holds one of these names."""
    return BeforeValidator(lambda given: find(kind, str(given), known))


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
        raise InputError(worded(errors.errors()[0], table, place)) from None


def worded(error: Mapping[str, Any], table: Any, place: str) -> str:
    """One of pydantic's errors."""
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
    return ": ".join(part for part in (place, ", ".join(steps), cause) if part)
