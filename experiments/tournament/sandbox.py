"""Plays users' bots in a child process of the worker, so that one that hangs or crashes can be named.

The child notes whose code it is entering in shared memory, and sets an alarm that the system kills it for.
"""

import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from durbar.agents.playing.referee import NOBODY, Fault
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.schedule import Games
from durbar.experiments.tournament.timing import set_alarm, too_slow

_SPAWN = multiprocessing.get_context("spawn")  # a fork would inherit the locks of Ray's threads


class Sandbox:
    def __init__(self, loaded: LoadedVariant) -> None:
        self._loaded = loaded
        self._whereabouts = _SPAWN.RawArray("q", 2)  # seat and move
        self._child: Any = None

    def play(self, games: Games, record: int | None = None) -> Any:
        """As `LoadedVariant.play`. A death is a fault only if it comes twice: one may be a kill from outside."""
        for _ in range(2):
            with suppress(EOFError, OSError):
                pipe = self._pipe if self._child else self._start()
                pipe.send((games, record))
                if isinstance(reply := pipe.recv(), Exception) and not isinstance(reply, Fault):
                    self.close()
                    raise reply
                return reply
            status, (seat, move) = self.close(), self._whereabouts
            if status == -getattr(signal, "SIGALRM", 0) and seat != NOBODY:
                return Fault(seat, move, too_slow(self._loaded.experiment.config.move_seconds))
        how = f"signal {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
        if seat == NOBODY:
            raise InterruptedRunError(f"the process that plays the bots died twice outside their moves ({how})")
        return Fault(seat, move, f"crashed its process ({how})")

    def _start(self) -> Connection:
        loaded, (self._pipe, theirs) = self._loaded, _SPAWN.Pipe()
        self._whereabouts[0] = NOBODY
        arguments = theirs, self._whereabouts, loaded.experiment, loaded.index, loaded.root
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


def _serve(pipe: Connection, whereabouts: Any, experiment: Experiment, variant: int, root: Path) -> None:
    """Runs until the worker closes the pipe or dies."""
    seconds, loaded = experiment.config.move_seconds, LoadedVariant(experiment, variant, root)

    def watch(seat: int, move: int) -> None:
        set_alarm(0 if seat == NOBODY else seconds)
        whereabouts[0], whereabouts[1] = seat, move

    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            games, record = pipe.recv()
            try:
                reply = loaded.play(games, record, watch)
            except Exception as error:
                pipe.send(error)
            else:
                pipe.send(reply)
