"""What it costs to add one agent to a league of 10, and to a league of 100: `python benchmarks/league.py DIR`."""

import shutil
import sys
import time
from pathlib import Path

from durbar.experiments import league

GAME, GAMES, NEWCOMER = "ra(players=2)", 1000, "mcts(simulations=20)"


def quick_agents(count: int) -> list[str]:
    """Searches from very weak to weak, which are quick to rate."""
    return [f"mcts(simulations={1 + number % 10},exploration={0.2 + number // 10 / 10:.1f})" for number in range(count)]


def main(folder: Path) -> None:
    for size in 10, 100:
        league(folder / str(size), GAME, quick_agents(size), games=100, workers=0)
    for size in 10, 100:
        copy = shutil.copytree(folder / str(size), folder / f"{size}-and-one")
        started = time.process_time()
        found = league(copy, add=[NEWCOMER], games=GAMES, workers=0)
        print(f"A league of {size}: {found.played:,} games, and {time.process_time() - started:.1f} s of CPU time")
        shutil.rmtree(copy)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
