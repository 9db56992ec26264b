"""The modules and the files that a game's or an agent's string refers to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from durbar.engine.inputs import InputError, fold, parse_spec
from durbar.engine.inputs.components import INLINE
from durbar.engine.loading.trusting import is_known
from durbar.experiments.storage.manifest import FILES

_PATH_KEYS = re.compile("components|position|path|.*file.*|.*_root")


def text_parameters(spec: str, nested: bool = False) -> Iterator[tuple[str, str, bool]]:
    """Those with text for a value, including a wrapped game's."""
    for key, value in parse_spec(spec)[1].items():
        is_text = isinstance(value, str) or _PATH_KEYS.fullmatch(fold(key))  # a file may be called 7
        if is_text and (text := str(value)) and not text.startswith(INLINE):
            yield key, text, nested
            with suppress(InputError):  # most values are no specs
                yield from text_parameters(text, nested=True)


def outside_paths(spec: str, copies: Iterable[str]) -> Iterator[str]:
    for key, value, nested in text_parameters(spec):
        is_copy = not nested and key in ("components", "path") and value.startswith(f"{FILES}/") and value in copies
        if _PATH_KEYS.fullmatch(fold(key)) and not is_copy:
            yield value


def modules(spec: str) -> list[str]:
    """Those that loading this game or agent would import."""
    texts = [spec, *(value for key, value, _ in text_parameters(spec) if fold(key) in ("game", "evaluator"))]
    return [name.partition(":")[0].strip() for text in texts if ":" in (name := text.partition("(")[0])]


def check_paths(spec: str, copies: Iterable[str], place: Path | str) -> None:
    """Refuse a game or a built-in agent that would read a file other than these copies."""
    path = next(outside_paths(spec, list(copies)), None)
    if path and not is_known(spec):
        raise InputError(f"{place} names the file {path!r}, which is not one of its own, and is not read")
