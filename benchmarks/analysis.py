"""Time and memory of a report on a million games of Ra, and of the seat table of ten million.

Usage: python benchmarks/analysis.py DIR. The million are played into DIR once. The ten million are ten copies of them
under new numbers and seeds, which cost the analysis what new games would.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from durbar.experiments.shards import RESULTS, Span, shard_path, spans_in

GAMES = 1_000_000
DURBAR = str(Path(sys.executable).with_name("durbar"))


def multiply(source: Path, target: Path, copies: int) -> None:
    (target / RESULTS).mkdir(parents=True)
    shutil.copy(source / "manifest.json", target)
    for span in spans_in(source):
        shard = parquet.read_table(shard_path(source, RESULTS, span))
        for shift in range(0, copies * GAMES, GAMES):
            moved = shard
            for name in "game_id", "block", "chance_seed":
                column = pa.array(shard[name].to_numpy() + np.int64(shift))
                moved = moved.set_column(shard.column_names.index(name), name, column)
            path = shard_path(target, RESULTS, Span(0, span.start + shift, span.stop + shift))
            parquet.write_table(moved, path, compression="zstd")


def measure(what: str, *command: str | Path) -> None:
    started, child = time.monotonic(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(
        f"{what}: {usage.ru_utime + usage.ru_stime:.1f} s CPU, {time.monotonic() - started:.1f} s wall, {peak:.2f} GB"
    )


def main(folder: Path) -> None:
    million, many = folder / "million", folder / "ten-million"
    if not million.exists():
        flags = f"--game ra(players=4) --agent random --games {GAMES} --workers 0".split()
        subprocess.run([DURBAR, "run", *flags, "--out", million], check=True, stdout=subprocess.DEVNULL)
    if not many.exists():
        multiply(million, many, 10)
    measure("durbar report, 1 million games", DURBAR, "report", million)
    measure("durbar analyse seats, 10 million games", DURBAR, "analyse", many, "seats")
    code = "import sys; from durbar.experiments import load_results, seat_advantage as f; f(load_results(sys.argv[1]))"
    measure("seat_advantage(load_results(...)), 10 million games", sys.executable, "-c", code, many)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
