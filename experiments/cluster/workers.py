"""Running pure tasks, in this process or on Ray, with a bounded number in flight."""

import math
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from durbar.engine.adapter.openspiel import Game
from durbar.engine.inputs import InputError
from durbar.engine.loading import opened
from durbar.experiments.cluster import code
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.launcher import ends_with_the_work, is_private, launch

MAX_WORKERS = 100_000
RETRIES = 10  # of a task whose worker or node is lost, or is killed for memory
FIRST_REQUEST = 64  # CPUs to show an autoscaler work for, while nothing is known of what tasks cost
MAX_REQUEST = 1000  # CPUs beyond those that it has, at one time


class Workers:
    """Does each task at once, in this process. `RayWorkers` has the same methods."""

    def __init__(self) -> None:
        self._finished: list[Any] = []

    @property
    def count(self) -> int:
        """How many tasks can run at a time."""
        return 1

    @property
    def pending(self) -> int:
        """Tasks submitted and not yet collected."""
        return len(self._finished)

    @property
    def has_room(self) -> bool:
        return not self.pending

    def share(self, value: Any) -> Any:
        """A stand-in for an argument that many tasks take, so that it travels to each node once."""
        return value

    def expect(self, tasks: int, cpu_seconds: float | None = None) -> None:
        """Say how much work is left, and into how many tasks it could be split, so that a cluster can grow to suit."""

    def require(self, packages: Iterable[str]) -> None:
        """Refuse nodes whose copies of these installed packages differ from the driver's."""

    def submit(self, function: Callable[..., Any], *args: Any) -> None:
        """`function` is a module-level function, and may be run more than once."""
        self._finished.append(function(*args))

    def collect(self) -> list[Any]:
        """The results of finished tasks, in any order. It waits up to a second, and may return none."""
        finished, self._finished = self._finished, []
        return finished

    def collect_all(self) -> list[Any]:
        """Wait for every task that was submitted."""
        results = []
        while self.pending:
            results += self.collect()
        return results

    def results(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """`function(*task)` for each task, in the order that they finish. A task is taken only once there is room."""
        for task in tasks:
            self.submit(function, *task)
            while not self.has_room:
                yield from self.collect()
        while self.pending:
            yield from self.collect()


@dataclass
class _Task:
    sealed: list[Any]  # the function and its arguments
    retries: int = 0


class RayWorkers(Workers):
    def __init__(self, ray: Any, limit: int | None, patience: float, gpus: float | None = 0) -> None:
        gpus = _even_share(ray.cluster_resources()) if gpus is None else gpus
        self._ray, self._limit, self._patience, self._gpus = ray, limit, patience, gpus
        self._waiting: deque[_Task] = deque()  # held back by the limit
        self._running: dict[Any, _Task] = {}
        self._places, self._counted = 0, -math.inf
        self._wanted = 0  # CPUs
        self._deserted: float | None = None  # since when there has been no place for a task
        self._code = {package: code.describe(package) for package in ("durbar", "open_spiel")}
        # Ray would retry a task that is killed for memory without end, so retries are counted here.
        self._remote = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=0, max_calls=0)(_code_checked())
        if gpus and is_private() and not self._count_places():
            raise InputError(f"each worker needs {gpus:g} of a GPU, and Ray finds too few here; lower gpus")
        self.expect(limit or 0)

    def _count_places(self) -> int:
        if time.monotonic() > self._counted + 1:  # nodes come and go
            resources, self._counted = self._ray.cluster_resources(), time.monotonic()
            on_gpus = resources.get("GPU", 0) / self._gpus + 1e-6 if self._gpus else math.inf
            self._places = int(min(resources.get("CPU", 0), on_gpus))
        return self._places

    @property
    def count(self) -> int:
        return max(1, min(self._count_places(), self._limit or MAX_WORKERS))

    @property
    def _most_running(self) -> float:
        """A private Ray keeps to the limit by itself. A cluster could grow, and run all that it is given at once."""
        return math.inf if not self._limit or (is_private() and self._count_places() <= self._limit) else self._limit

    @property
    def pending(self) -> int:
        return len(self._waiting) + len(self._running)

    @property
    def has_room(self) -> bool:
        """A second task waits for each CPU, to keep it busy, and one for each that the cluster should gain."""
        return self.pending < min(max(2 * self.count, self._wanted), self._most_running)

    def expect(self, tasks: int, cpu_seconds: float | None = None) -> None:
        """Without a limit, it wants the CPUs that would finish in a minute, about a node's time to start.

        An autoscaler adds nodes for waiting tasks, and those end with the driver. `request_resources` would outlive it.
        """
        unlimited = FIRST_REQUEST if cpu_seconds is None else math.ceil(cpu_seconds / 60)
        self._wanted = 0 if is_private() else min(tasks, self._limit or unlimited, self.count + MAX_REQUEST)

    def require(self, packages: Iterable[str]) -> None:
        self._code |= {package: code.describe(package) for package in packages}

    def share(self, value: Any) -> Any:
        self._require_plugins([value])
        return self._ray.put(pickle.dumps(value))

    def submit(self, function: Callable[..., Any], *args: Any) -> None:
        """Arguments travel sealed, so that a node opens none of them before its code has been checked."""
        self._require_plugins(args)
        sealed = [
            arg if isinstance(arg, self._ray.ObjectRef) else pickle.dumps(arg) for arg in (_perform, function, *args)
        ]
        self._waiting.append(_Task(sealed))
        self._dispatch()

    def _require_plugins(self, values: Iterable[Any]) -> None:
        """Those of any games among these values, or held by them."""
        games = (getattr(value, "game", value) for value in values)
        self.require(code.plugins(game.ruleset.name for game in games if isinstance(game, Game)))

    def _dispatch(self) -> None:
        while self._waiting and len(self._running) < self._most_running:
            task = self._waiting.popleft()
            self._running[self._remote.remote(self._code, *task.sealed)] = task

    def collect(self) -> list[Any]:
        ray, results = self._ray, []
        if not self._running or not ray.wait(list(self._running), timeout=1)[0]:
            self._watch_for_desertion()
            return []
        self._deserted = None
        for finished in ray.wait(list(self._running), num_returns=len(self._running), timeout=0)[0]:
            task = self._running.pop(finished)
            try:
                refusal, reply = ray.get(finished)
            except ray.exceptions.RayTaskError as error:
                raise error.cause if isinstance(error.cause, InputError | InterruptedRunError) else error from None
            except ray.exceptions.RayError as error:
                self._retry(task, error)
                continue
            if refusal:
                raise InputError(refusal)
            result, news = reply
            opened.hear(news)
            results.append(result)
        self._dispatch()
        return results

    def _retry(self, task: _Task, error: Exception) -> None:
        if task.retries == RETRIES:
            is_memory = isinstance(error, self._ray.exceptions.OutOfMemoryError)
            cause = "its node ran out of memory; use fewer workers" if is_memory else str(error).strip().splitlines()[0]
            raise InterruptedRunError(f"a task was lost {RETRIES + 1} times ({cause})") from None
        task.retries += 1
        self._waiting.appendleft(task)

    def cancel(self) -> None:
        """Only on the caller's own Ray, since Ray may abort the driver if a task ends just as it is cancelled."""
        if not ends_with_the_work():
            for task in self._running:
                self._ray.cancel(task)

    def _watch_for_desertion(self) -> None:
        """Ray keeps tasks waiting for ever, in silence, when no CPU is left."""
        lack = f"no workers {'with a GPU' if self._gpus else 'left'}"
        if self._count_places():
            self._deserted = None
        elif self._deserted is None:
            self._deserted = time.monotonic()
            print(f"The cluster has {lack}; waiting {self._patience:g} s for one to join.", file=sys.stderr)
        elif time.monotonic() > self._deserted + self._patience:
            raise InterruptedRunError(f"the cluster has {lack}")


def _even_share(resources: dict[str, float]) -> float:
    """Of this machine's GPUs. On a cluster, asking for any would leave the nodes that have none idle."""
    if not (is_private() and resources.get("GPU")):
        return 0
    return math.floor(1e4 / math.ceil(resources["CPU"] / resources["GPU"])) / 1e4


def _perform(function: Callable[..., Any], *args: Any) -> tuple[Any, dict[str, opened.Hashes]]:
    """A task's result, and the files that users' code opened for it."""
    return function(*args), opened.take_news()


def _code_checked() -> Callable[..., tuple[str, Any]]:
    """A task's wrapper. Being nested, it travels as code, so it runs on a node with any version of Durbar, or none."""

    def task(expected: dict[str, str], *sealed: bytes) -> tuple[str, Any]:
        import importlib

        import ray

        # Or JAX takes three quarters of a GPU in each worker, whatever share Ray has given it.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        for package, needed in expected.items():
            try:
                found = importlib.import_module("durbar.experiments.cluster.code").describe(package)
            except ImportError:
                found = "an older Durbar, or none"
            if found != needed:
                node = next(node for node in ray.nodes() if node["NodeID"] == ray.get_runtime_context().get_node_id())
                name = f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']}, id {node['NodeID'][:8]})"
                return f"node {name} has {found}, but this run needs {needed}; install that there", None
        function, *args = map(pickle.loads, sealed)
        return "", function(*args)

    return task


def check_workers(workers: int | None, address: str | None) -> None:
    if workers is not None and not 0 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 0 (this process) to {MAX_WORKERS:,}, not {workers}")
    if workers == 0 and address:
        raise InputError("workers = 0 plays in this process, and an address on a cluster; give only one")


@contextmanager
def start_workers(
    workers: int | None = None, address: str | None = None, patience: float = 300, gpus: float | None = 0
) -> Iterator[Workers]:
    """With `workers=0`, this process. Otherwise Ray, using at most `workers` CPUs; if a cluster is left with none for
    `patience` seconds, `collect` gives up. `gpus` is each worker's share of a GPU; None shares out this machine's."""
    check_workers(workers, address)
    if workers == 0:
        yield Workers()
        return
    with launch(workers, address) as ray:
        pool = RayWorkers(ray, workers, patience, gpus)
        try:
            yield pool
        finally:
            pool.cancel()
