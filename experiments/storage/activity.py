"""A folder's note of the last command that wrote to it: how far that got, how it ended, and how to go on.

It is no part of the work, and a folder without one is as good.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.experiments import progress
from durbar.experiments.errors import BotError, InterruptedRunError, typed
from durbar.experiments.storage.files import temporary_beside
from durbar.experiments.storage.records import MANIFEST, as_json, read_json

ACTIVITY = ".durbar.status"
RUNNING, FINISHED, INTERRUPTED, FAILED, DAMAGED = "running", "finished", "interrupted", "failed", "damaged"
SECONDS_BETWEEN_NOTES = 3


@contextmanager
def noting_activity(folder: Path, pulse: Callable[[], None]) -> Iterator[None]:
    """`pulse` is called with each note of progress."""
    note: dict[str, Any] = {"arguments": typed.get(), "directory": str(Path.cwd()), "progress": None}
    earlier, noted = read_activity(folder), 0.0

    def store(content: dict[str, Any]) -> None:
        temporary = temporary_beside(folder / ACTIVITY)
        with suppress(OSError):  # unlike the work, it is not worth a wait for the disk, or a failure
            if (folder / MANIFEST).exists():  # work that is done with may have removed its folder
                temporary.write_bytes(as_json(content, 1))
                os.replace(temporary, folder / ACTIVITY)  # noqa: PTH105

    def write(status: str, cause: str = "") -> None:
        store(note | {"status": status, "cause": cause, "at": time.time()})

    def hear(news: progress.Reading) -> None:
        nonlocal noted
        note["progress"] = news._asdict()
        if time.monotonic() > noted + SECONDS_BETWEEN_NOTES and news.seconds_left is not None:
            noted = time.monotonic()
            write(RUNNING)
            pulse()

    write(RUNNING)
    try:
        with progress.listening(hear):
            yield
    except (KeyboardInterrupt, InterruptedRunError) as error:
        write(INTERRUPTED, str(error))
        raise
    except BaseException as error:
        if isinstance(error, InputError) and earlier and note["progress"] is None:  # a refusal changes nothing
            store(earlier)
        else:
            write(
                FAILED, str(error) if isinstance(error, InputError | BotError) else f"{type(error).__name__}: {error}"
            )
        raise
    write(FINISHED)


def read_activity(folder: Path) -> dict[str, Any]:
    """Empty if there is none that can be believed."""
    with suppress(InputError):
        return read_json(folder / ACTIVITY) or {}
    return {}
