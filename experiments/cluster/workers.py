"""Running pure tasks, in this process or on Ray, with a bounded number in flight."""

import hashlib
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.launcher import launch

MAX_WORKERS = 100_000
RETRIES = 10  # of a task whose worker or node is lost


@cache
def build() -> str:
    """The package version, and a hash of the code that plays games, since two checkouts can share a version."""
    digest = hashlib.sha256()
    for package in "durbar.engine", "durbar.agents":
        folder = Path(import_module(package).__file__ or "").parent
        for path in sorted(path for pattern in ("*.py", "*.toml") for path in folder.rglob(pattern)):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{metadata.version('durbar')}+{digest.hexdigest()[:8]}"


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


class RayWorkers(Workers):
    def __init__(self, ray: Any, limit: int | None, patience: float) -> None:
        self._ray, self._limit, self._patience = ray, limit, patience
        self._tasks: list[Any] = []
        self._cpus, self._counted = 0, -1.0
        self._deserted: float | None = None  # since when there has been no CPU
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES)(_version_checked(build()))

    @property
    def count(self) -> int:
        if time.monotonic() > self._counted + 1:  # nodes come and go
            self._cpus, self._counted = int(self._ray.cluster_resources().get("CPU", 0)), time.monotonic()
        return max(1, min(self._cpus, self._limit or self._cpus))

    @property
    def pending(self) -> int:
        return len(self._tasks)

    @property
    def has_room(self) -> bool:
        """A second task waits for each CPU, to keep it busy and an autoscaler adding nodes, unless a limit binds."""
        count = self.count
        return self.pending < (count if count < self._cpus else 2 * count)

    def share(self, value: Any) -> Any:
        return self._ray.put(pickle.dumps(value))

    def submit(self, function: Callable[..., Any], *args: Any) -> None:
        """Arguments travel sealed, so that a node opens none of them before its version has been checked."""
        sealed = [arg if isinstance(arg, self._ray.ObjectRef) else pickle.dumps(arg) for arg in (function, *args)]
        self._tasks.append(self._task.remote(*sealed))

    def collect(self) -> list[Any]:
        ray = self._ray
        if not self._tasks or not ray.wait(self._tasks, timeout=1)[0]:
            self._watch_for_desertion()
            return []
        self._deserted = None
        finished, self._tasks = ray.wait(self._tasks, num_returns=len(self._tasks), timeout=0)
        try:
            replies = ray.get(finished)
        except ray.exceptions.RayTaskError as error:
            raise error.cause if isinstance(error.cause, InputError) else error from None
        except ray.exceptions.RayError as error:
            raise InterruptedRunError(f"Ray gave up on a task: {str(error).strip().splitlines()[0]}") from None
        for refusal, _ in replies:
            if refusal:
                raise InputError(refusal)
        return [result for _, result in replies]

    def cancel(self) -> None:
        for task in self._tasks:
            self._ray.cancel(task)

    def _watch_for_desertion(self) -> None:
        """Ray keeps tasks waiting for ever, in silence, when no CPU is left."""
        if self.count and self._cpus:
            self._deserted = None
        elif self._deserted is None:
            self._deserted = time.monotonic()
            print(f"The cluster has no workers left; waiting {self._patience:g} s for one to join.", file=sys.stderr)
        elif time.monotonic() > self._deserted + self._patience:
            raise InterruptedRunError("the cluster has no workers left")


def _version_checked(expected: str) -> Callable[..., tuple[str, Any]]:
    """A task's wrapper. Being nested, it travels as code, so it runs on a node with any version of Durbar, or none."""

    def task(*sealed: bytes) -> tuple[str, Any]:
        import importlib

        import ray

        try:
            found = "Durbar " + importlib.import_module("durbar.experiments.cluster.workers").build()
        except ImportError:
            found = "no working Durbar"
        if found == f"Durbar {expected}":
            function, *args = map(pickle.loads, sealed)
            return "", function(*args)
        node = next(node for node in ray.nodes() if node["NodeID"] == ray.get_runtime_context().get_node_id())
        name = f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']}, id {node['NodeID'][:8]})"
        return f"node {name} has {found}, but this run needs Durbar {expected}; install that there", None

    return task


def check_workers(workers: int | None, address: str | None) -> None:
    if workers is not None and not 0 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 0 (this process) to {MAX_WORKERS:,}, not {workers}")
    if workers == 0 and address:
        raise InputError("workers = 0 plays in this process, and an address on a cluster; give only one")


@contextmanager
def start_workers(workers: int | None = None, address: str | None = None, patience: float = 300) -> Iterator[Workers]:
    """With `workers=0`, this process. Otherwise Ray, using at most `workers` CPUs; if a cluster is left with none for
    `patience` seconds, `collect` gives up."""
    check_workers(workers, address)
    if workers == 0:
        yield Workers()
        return
    with launch(workers, address) as ray:
        pool = RayWorkers(ray, workers, patience)
        try:
            yield pool
        finally:
            pool.cancel()
