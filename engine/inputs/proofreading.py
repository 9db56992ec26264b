"""Finding all the mistakes of a file at once, where reading it stops at the first."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from pydantic import ValidationError

from durbar.engine.inputs.mistakes import InputError, UnknownNameError, fold
from durbar.engine.inputs.schema import S, worded

MOST_ROUNDS = 30
_noted: ContextVar[list[str] | None] = ContextVar("noted", default=None)


@contextmanager
def proofreading() -> Iterator[list[str]]:
    """Gives the mistakes that are passed over within it, and the one that ends it, if one does."""
    noted: list[str] = []
    token = _noted.set(noted)
    try:
        yield noted
    except InputError as error:
        noted.append(str(error))
    except Exception:
        if not noted:  # or else it follows from an entry that was passed over
            raise
    finally:
        _noted.reset(token)


def is_proofreading() -> bool:
    return _noted.get() is not None


@contextmanager
def going_on(place: str = "") -> Iterator[None]:
    """Around the check of one entry. A proofreader notes its mistake, under this place, and goes on to the next."""
    try:
        yield
    except InputError as error:
        if (noted := _noted.get()) is None:
            raise
        noted.append(f"{place}: {error}" if place else str(error))


def mended(schema: type[S], table: Mapping[str, Any], sound: Mapping[str, Any]) -> S:
    """Note each mistake, and put a value from the `sound` table in its place, so that the later checks can be made."""
    noted, table = _noted.get(), copy.deepcopy(dict(table))
    assert noted is not None
    for _ in range(MOST_ROUNDS):
        try:
            return schema.model_validate(table)
        except ValidationError as found:
            errors = found.errors()
        noted += [worded(error, table, "") for error in errors]
        before = copy.deepcopy(table)
        for error in reversed(errors):  # so that dropping an entry moves none that is still to be mended
            with suppress(LookupError, TypeError, AttributeError):
                _mend(table, sound, list(error["loc"]), error.get("ctx", {}).get("error"))
        if table == before:
            break
    raise InputError(noted[-1])


def _mend(table: Any, sound: Any, path: list[Any], cause: object) -> None:
    holder = step = None
    for step in path:
        holder, sound = table, _counterpart(sound, table, step)
        if isinstance(holder, dict):
            step = next((key for key in holder if fold(str(key)) == fold(str(step))), step)
        table = holder.get(step) if isinstance(holder, dict) else holder[step]
    if isinstance(cause, UnknownNameError) and isinstance(table, dict) and cause.name in table:
        value = table.pop(cause.name)
        if cause.close:
            table.setdefault(cause.close, value)
    elif holder is not None and (sound is None or sound == table):
        del holder[step]
    elif holder is not None:
        holder[step] = copy.deepcopy(sound)


def _counterpart(sound: Any, table: Any, step: Any) -> Any:
    """An entry of a list goes by its name, and else by its place."""
    if isinstance(sound, dict):
        return sound.get(step)
    if not (isinstance(sound, list) and sound and isinstance(step, int)):
        return None
    if not isinstance(own := table[step], dict):
        return None if isinstance(own, str) else sound[min(step, len(sound) - 1)]
    alike = (one for one in sound if any(key in one and one[key] == own.get(key) for key in ("name", "id")))
    return next(alike, sound[min(step, len(sound) - 1)])
