"""Filling a folder with tables that can each be made alone, in any order and on any worker."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from durbar.experiments.cluster.workers import start_workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.tables import encode


class Part(NamedTuple):
    games: int  # for the progress bar
    arguments: tuple[Any, ...]


def fill(
    folder: Folder,
    make: Callable[..., pa.Table],
    shared: Sequence[Any],
    parts: Mapping[str, Part],
    workers: int | None,
    address: str | None,
) -> None:
    """Store `make(*shared, *part.arguments)` under the name of each part that the claimed folder lacks, or has
    damaged. `make` is a pure function at the top of a module, and `folder.read_table(name)` gives its result."""
    missing = [name for name in parts if not folder.has_table(name)]
    if not missing:
        return
    total = sum(part.games for part in parts.values())
    done = total - sum(parts[name].games for name in missing)
    with start_workers(workers, address) as pool, show_progress() as show:
        common = list(map(pool.share, shared))
        tasks = ((make, name, folder.label(name), *common, *parts[name].arguments) for name in missing)
        show(done, total)
        pool.expect(left := len(missing))
        for name, data, seconds in pool.results(_make_part, tasks):
            folder.write(name, data)
            done += parts[name].games
            left -= 1
            show(done, total)
            pool.expect(left, left * seconds)


def _make_part(make: Callable[..., pa.Table], name: str, label: str, *arguments: Any) -> tuple[str, bytes, float]:
    started = time.perf_counter()
    data = encode(make(*arguments), label)
    return name, data, time.perf_counter() - started
