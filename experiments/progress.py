"""Showing how far a run has got: a bar on a terminal, and a line now and then in a log or a notebook."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 10
Show = Callable[[int, int], None]  # is told how much is done, and how much is wanted


class Reading(NamedTuple):
    done: int
    total: int
    unit: str
    seconds_left: float | None
    is_stage: bool  # whether it is of some work within the listener's, which more may follow


_listeners: ContextVar[tuple[Callable[[Reading], None], ...]] = ContextVar("listeners", default=())


@contextmanager
def listening(hear: Callable[[Reading], None]) -> Iterator[None]:
    """Be told of all the progress that is shown meanwhile."""
    token = _listeners.set((hear, *_listeners.get()))
    try:
        yield
    finally:
        _listeners.reset(token)


def silent(done: int, total: int) -> None:
    """For a caller that shows no progress."""


def part_of(show: Show, part: int, parts: int) -> Show:
    """For one of several equal parts of the work."""
    return lambda done, total: show(part * total + done, parts * total)


@contextmanager
def show_progress(unit: str = "games") -> Iterator[Show]:
    """Yields a function to call with the games done and the games wanted."""
    console = Console(stderr=True, force_jupyter=False)  # a live bar there would need ipywidgets
    count = TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + unit)
    columns = BarColumn(), count, TimeRemainingColumn(), TextColumn("left")
    is_live, last_line = console.file.isatty(), time.monotonic()
    with Progress(*columns, console=console, transient=True, disable=not is_live, speed_estimate_period=300) as bar:
        task = bar.add_task("", total=0, visible=False)

        def update(done: int, total: int) -> None:
            nonlocal last_line
            if not bar.tasks[task].visible:  # games from an earlier attempt say nothing about the speed
                bar.reset(task, completed=done, total=total, visible=True)
            bar.update(task, completed=done, total=total)
            left = bar.tasks[task].time_remaining
            for depth, hear in enumerate(_listeners.get()):
                hear(Reading(int(done), int(total), unit, left, is_stage=depth > 0))
            if not is_live and time.monotonic() > last_line + SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                console.out(f"{done:,} of {total:,} {unit}" + (f", {timedelta(seconds=left)} left" if left else ""))

        yield update
