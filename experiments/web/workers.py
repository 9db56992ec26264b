"""Processes for the long work. Compiled code cannot be interrupted, so work is cancelled by ending its process."""

import asyncio
import multiprocessing
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from durbar.engine.inputs import InputError
from durbar.experiments.web import allowed

MOST_AT_ONCE = 3  # the bots, a hint and a review
GRACE = 1.5  # seconds in which cancelled work may still finish, which spares starting another process
News = dict[str, Any]
Tell = Callable[[News], None]


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=[theirs, allowed.own_games], daemon=True)
        self.process.start()
        theirs.close()

    def run(self, job: Callable[..., Any], arguments: tuple[Any, ...], tell: Tell) -> News:
        """Up to the job's result, or its error."""
        try:
            self.pipe.send((job, arguments))
            while not {"result", "error"} & (news := self.pipe.recv()).keys():
                tell(news)
        except (EOFError, OSError):
            self.stop()
            return {"error": "the process that was doing this has ended; nothing is lost, so try again"}
        return news

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def _work(pipe: Connection, own_games: list[str]) -> None:
    allowed.own_games[:] = own_games
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends it
    import_module("durbar.experiments.strategy.reviewing")  # while nobody waits
    with suppress(EOFError, ConnectionError):
        while True:
            job, arguments = pipe.recv()
            try:
                news = {"result": job(pipe.send, *arguments)}
            except ConnectionError:
                raise
            except Exception as error:
                news = {"error": explained(error)}
            pipe.send(news)


def explained(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error)
    return f"this failed with {type(error).__name__}: {error!s:.200}; the terminal has the details"


class Workers:
    def __init__(self) -> None:
        self.idle, self.busy, self.room = [_Worker()], set[_Worker](), asyncio.Semaphore(MOST_AT_ONCE)

    async def run(self, tell: Tell, job: Callable[..., Any], *arguments: Any) -> Any:
        """`job(tell, *arguments)`, in another process."""
        await self.room.acquire()
        self.busy.add(worker := self.idle.pop() if self.idle else _Worker())
        work = asyncio.ensure_future(asyncio.to_thread(worker.run, job, arguments, tell))
        work.add_done_callback(lambda _: self._release(worker))
        try:
            news = await asyncio.shield(work)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(GRACE, lambda: None if work.done() else worker.process.kill())
            raise
        if "error" in news:
            raise InputError(news["error"])
        return news["result"]

    def _release(self, worker: _Worker) -> None:
        self.room.release()
        self.busy.discard(worker)
        if worker.process.is_alive():
            self.idle.append(worker)

    def stop(self) -> None:
        for worker in *self.idle, *self.busy:
            worker.process.kill()
