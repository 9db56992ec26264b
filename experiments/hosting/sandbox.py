"""Plays users' bots in a child process of the worker, so that one that hangs or crashes can be named.

The child notes whose code it is entering in shared memory, and sets an alarm that the system kills it for. A library's
process pool, such as pebble's, can time only a whole task, and takes several times as long to hand one over.
"""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from durbar.agents.playing.referee import NOBODY, Fault
from durbar.engine.loading import opened
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.hosting.timing import set_alarm, too_slow

_SPAWN = multiprocessing.get_context("spawn")  # a fork would inherit the locks of Ray's threads


class Sandbox:
    def __init__(self, load: Callable[[], Any], move_seconds: float) -> None:
        """The child calls `load()` once, for something with `play(*arguments, watch)`."""
        self._load, self._seconds = load, move_seconds
        self._whereabouts = _SPAWN.RawArray("q", 2)  # seat and move
        self._child: Any = None

    def play(self, *arguments: Any) -> Any:
        """The child's answer. A death is a `Fault` only if it comes twice: one may be a kill from outside."""
        for _ in range(2):
            with suppress(EOFError, OSError):
                pipe = self._pipe if self._child else self._start()
                pipe.send(arguments)
                reply, news = pipe.recv()
                opened.hear(news)
                if isinstance(reply, Exception) and not isinstance(reply, Fault):
                    self.close()
                    raise reply
                return reply
            status, (seat, move) = self.close(), self._whereabouts
            if status == -getattr(signal, "SIGALRM", 0) and seat != NOBODY:
                return Fault(seat, move, too_slow(self._seconds))
        how = f"signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
        if seat == NOBODY:
            raise InterruptedRunError(f"the process that plays the bots died twice outside their moves ({how})")
        return Fault(seat, move, f"crashed its process ({how})")

    def _start(self) -> Connection:
        self._pipe, theirs = _SPAWN.Pipe()
        self._whereabouts[0] = NOBODY
        arguments = theirs, self._whereabouts, self._load, self._seconds
        self._child = _SPAWN.Process(target=_serve, args=arguments)
        self._child.start()
        theirs.close()
        return self._pipe

    def close(self) -> int:
        """End the child, and give its exit status."""
        child, self._child = self._child, None
        if child is None:
            return 0
        self._pipe.close()
        child.join(5)
        child.kill()
        child.join()
        return child.exitcode


def _serve(pipe: Connection, whereabouts: Any, load: Callable[[], Any], seconds: float) -> None:
    """Runs until the worker closes the pipe or dies."""
    loaded = load()

    def watch(seat: int, move: int) -> None:
        set_alarm(0 if seat == NOBODY else seconds)
        whereabouts[0], whereabouts[1] = seat, move

    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            arguments = pipe.recv()
            try:
                reply = loaded.play(*arguments, watch)
            except Exception as error:
                reply = error
            pipe.send((reply, opened.take_news()))
