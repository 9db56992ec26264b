"""Holding users' bots to `move_seconds` in the caller's own process, where they cannot be killed.

A bot is late if its call returns late, whatever it caught on the way. One that does not return is interrupted: by a
signal in the main thread, and otherwise by playing in a thread of its own, which can be left behind.
"""

import _thread
import ctypes
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from typing import TypeVar

from durbar.agents.playing.referee import NOBODY, Fault, OutOfTime, Watch

T = TypeVar("T")
PATIENCE = 0.2  # seconds between attempts to interrupt


def too_slow(seconds: float) -> str:
    return f"took more than {seconds:g} s; raise move_seconds if it needs longer"


def set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):  # not on Windows
        signal.setitimer(signal.ITIMER_REAL, seconds)


def timed(play: Callable[[Watch], T], seconds: float) -> T:
    """`play(watch)`, which raises a `Fault` for a bot that is late."""
    if not seconds:
        return play(lambda seat, move: None)
    if hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread():
        return _by_signal(play, _Clock(seconds))
    return _by_thread(play, _Clock(seconds))


class _Clock:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.is_abandoned = seconds, False
        self.call: tuple[int, int, float] | None = None  # the seat, the move and the deadline

    def watch(self, seat: int, move: int) -> None:
        was_late = self.is_abandoned or self.overdue() > 0
        self.call = None if seat == NOBODY else (seat, move, time.monotonic() + self.seconds)
        if was_late:
            raise OutOfTime(too_slow(self.seconds))

    def overdue(self) -> float:
        return time.monotonic() - call[2] if (call := self.call) else -self.seconds


def _by_signal(play: Callable[[Watch], T], clock: _Clock) -> T:
    class Insistent(OutOfTime):
        """Once caught and dropped it sounds the alarm again, which then lands outside that `except`."""

        __del__ = staticmethod(partial(_thread.interrupt_main, signal.SIGALRM))

    def interrupt(*_: object) -> None:
        set_alarm(PATIENCE if (late := clock.overdue()) >= 0 else -late)
        if late >= 0:
            raise (Insistent if late > PATIENCE / 2 else OutOfTime)(too_slow(clock.seconds))

    handler, (alarm, _) = signal.signal(signal.SIGALRM, interrupt), signal.setitimer(signal.ITIMER_REAL, clock.seconds)
    try:
        return play(clock.watch)
    finally:
        clock.call = None
        del Insistent.__del__
        set_alarm(alarm)
        signal.signal(signal.SIGALRM, handler)


def _by_thread(play: Callable[[Watch], T], clock: _Clock) -> T:
    result: Future[T] = Future()

    def serve() -> None:
        try:
            result.set_result(play(clock.watch))
        except BaseException as error:
            with suppress(InvalidStateError):
                result.set_exception(error)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(min(1, max(-clock.overdue(), 1e-3)))
            if (call := clock.call) and time.monotonic() > call[2]:
                raise Fault(call[0], call[1], too_slow(clock.seconds))
        return result.result()
    finally:
        clock.is_abandoned = True
        if thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(OutOfTime))
