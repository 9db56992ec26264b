"""Whole runs, through the real command. These are wall times, so they need an otherwise idle machine with two cores.

python benchmarks/scale.py [--only PART]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from speed import match_loop, show

from durbar.experiments.storage.shards import spans_in

DURBAR = str(Path(sys.executable).with_name("durbar"))


class Timed:
    """One command, watched from outside: its seconds, its own peak memory, and the pace at which shards appear."""

    def __init__(self, folder: Path, *command: object) -> None:
        self.megabytes, self.stored = 0.0, []  # seconds, games, and the driver's CPU seconds
        started, process = time.monotonic(), psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                self.megabytes = max(self.megabytes, process.memory_info().rss / 1e6)
                games = sum(span.games for span in spans_in(folder))
                if games > (self.stored[-1][1] if self.stored else 0):
                    self.stored.append((time.monotonic() - started, games, sum(process.cpu_times()[:2])))
            time.sleep(0.1)
        self.seconds = time.monotonic() - started
        if process.returncode:
            raise SystemExit(f"{command} failed")


def durbar_run(folder: Path, agent: str, games: int, workers: int) -> Timed:
    flags = "--game", "ra", "--agent", agent, "--games", games, "--workers", workers, "--out", folder
    return Timed(folder, DURBAR, "run", *flags)


def start(folder: Path) -> None:
    durbar_run(folder / "warm", "heuristic", 1, 0)
    show(
        "First game stored, warm cache, --workers 0",
        f"{durbar_run(folder, 'heuristic', 1, 0).stored[0][0]:.1f} s",
        "",
        "5",
    )
    show("durbar --help", f"{Timed(folder, DURBAR, '--help').seconds:.1f} s", "", "1")


def storage(folder: Path) -> None:
    for agent in "random", "heuristic":
        bare = match_loop("ra", agent, 2000)[1]
        run = durbar_run(folder / agent, agent, int(20 * bare), 1)
        (early, few, _), (late, many, _) = run.stored[len(run.stored) // 4], run.stored[-1]
        steady = (many - few) / (late - early)
        figure = f"{steady:,.0f} of {bare:,.0f} games/s"
        show(f"One worker with storage over the bare loop, {agent}", figure, f"{steady / bare:.0%}", "85%")
        show("  the same, with starting Ray and the closing table", f"{run.seconds:.0f} s", f"{20 / run.seconds:.0%}")


def workers(folder: Path) -> None:
    games = int(60 * match_loop("ra", "mcts(simulations=30)", 2)[1])
    one, two = (durbar_run(folder / str(count), "mcts(simulations=30)", games, count) for count in (1, 2))
    playing = [run.stored[-1][0] - run.stored[0][0] for run in (one, two)]
    show(
        "Two workers over one, search-bound",
        "{:.1f} s and {:.1f} s".format(*playing),
        f"{playing[0] / playing[1]:.2f} times",
        "1.8",
    )
    figure = f"{one.seconds:.1f} s and {two.seconds:.1f} s"
    show("  the same, with starting Ray and the closing table", figure, f"{one.seconds / two.seconds:.2f} times")
    busy = two.stored[-1][2] - two.stored[0][2]
    show("  the driver's CPU time for each batch", f"{1000 * busy / len(spans_in(folder / '2')):.1f} ms")


def millions(folder: Path) -> None:
    one, ten = (durbar_run(folder / str(games), "random", games, 2) for games in (10**6, 10**7))
    size = sum(path.stat().st_size for path in (folder / str(10**7)).rglob("*.parquet"))
    show("Ten million random games, two workers", f"{ten.seconds:.0f} s, {size / 1e6:,.0f} MB stored", "", "180 s")
    figure = f"{ten.megabytes:,.0f} MB, and {one.megabytes:,.0f} MB at one million"
    show("  the driver's peak memory", figure, f"{ten.megabytes / one.megabytes:.2f} times", "1,000 MB and 1.2")
    show(
        "  the driver's share of a core",
        f"{(ten.stored[-1][2] - ten.stored[0][2]) / (ten.stored[-1][0] - ten.stored[0][0]):.1%}",
    )
    table = Timed(folder, DURBAR, "analyse", folder / str(10**7), "seats")
    show("  their seat table", f"{table.seconds:.0f} s, {table.megabytes:,.0f} MB", "", "20 s and 4,000 MB")
    code = "import sys; from durbar.experiments import load_results as load, seat_advantage as f; f(load(sys.argv[1]))"
    table = Timed(folder, sys.executable, "-c", code, folder / str(10**7))
    show("  the same from Python, with every column loaded", f"{table.seconds:.0f} s, {table.megabytes:,.0f} MB")
    report = Timed(folder, DURBAR, "report", folder / str(10**6))
    show(
        "The report on a million games", f"{report.seconds:.0f} s, {report.megabytes:,.0f} MB", "", "30 s and 2,000 MB"
    )


PARTS: dict[str, Callable[[Path], None]] = {part.__name__: part for part in (start, storage, workers, millions)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    only = parser.parse_args().only
    for name in [only] if only else PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))
