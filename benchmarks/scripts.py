"""Random play through `run`: scripts, beside the same games written for OpenSpiel. CPU time, on one core."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from durbar.experiments import run

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 2  # of which the best counts
PAIRS = {
    "No Thanks!": [("examples/scripts", "no_thanks:NoThanks"), ("benchmarks", "no_thanks_in_openspiel:NoThanks")],
    "Tricks": [("examples/scripts", "tricks:Tricks"), ("examples/tricks", "tricks:Tricks")],
}


def games_per_second(folder: str, game: str, games: int) -> float:
    """Of the whole call, with loading the game and storing the results."""
    os.chdir(ROOT / folder)
    with tempfile.TemporaryDirectory() as out:
        started = time.process_time()
        run({"game": game, "agents": ["random"], "games": games}, Path(out, "run"), workers=0)
        return games / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    games = parser.parse_args().games
    games_per_second(*PAIRS["Tricks"][1], 3)  # imports
    print("| Game | Script, games/s | pyspiel.Game, games/s | Ratio |\n|---|---|---|---|")
    for title, pair in PAIRS.items():
        rounds = [[games_per_second(*one, games) for one in pair] for _ in range(ROUNDS)]
        script, plain = map(max, zip(*rounds, strict=True))
        print(f"| {title} | {script:,.0f} | {plain:,.0f} | {script / plain:.1f} |")


if __name__ == "__main__":
    main()
