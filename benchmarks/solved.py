"""Durbar's verdicts on games whose answer is known, each beside its truth: the table of docs/solved-games.md.

python benchmarks/solved.py [--seeds 3] [--quick] [ROW ...]      from the root of a clone
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from durbar.experiments import assess, balance
from durbar.experiments.report.result import Result

ROOT = Path(__file__).parents[1]
ROLLED, HOG = "great_rolled_ones:GreatRolledOnes", "hog:Hog"
QUICK_GAMES = 30


class Row(NamedTuple):
    game: str
    truth: str
    answer: Callable[[Result], str]
    is_right: Callable[[Result], bool]
    is_quick: bool = False  # it is solved in seconds


def favours(game: str, seat: int | None, value: float, figure: str = "{:.2%}", is_quick: bool = False) -> Row:
    """The truth is that seat's figure, or with no seat a draw."""

    def said(favoured: int | None, own: float) -> str:
        return "A draw" if favoured is None else f"Seat {favoured}, with {figure.format(own)}"

    def answer(found: Result) -> str:
        if found.favoured is None and "is a draw" not in found.findings[0]:
            return "No seat"
        return said(found.favoured, found.answer["value"][found.favoured or 0])

    def is_right(found: Result) -> bool:
        is_close = abs(found.answer["value"][seat or 0] - value) <= 0.01
        return found.favoured == seat and is_close and answer(found) != "No seat"

    return Row(game, said(seat, value), answer, is_right, is_quick)


def out_of_reach(game: str, seat: int) -> Row:
    def is_modest(found: Result) -> bool:
        return any("stronger play may differ" in finding for finding in found.findings)

    def answer(found: Result) -> str:
        value, low, high = found.answer.loc[seat]
        return f"Seat {seat} wins {value:.0%} ({low:.0%} to {high:.0%})" + (
            "; stronger play may differ" if is_modest(found) else ""
        )

    return Row(game, f"Seat {seat}, with 100%", answer, lambda found: found.favoured == seat or is_modest(found))


def evened_by(game: str, seat: int, points: int) -> Row:
    def given(found: Result) -> list[int]:
        return [found.settings.get(f"game.head_start_{one}", 0) for one in range(2)]

    def answer(found: Result) -> str:
        return f"{max(given(found))} points for seat {given(found).index(max(given(found)))}"

    def is_right(found: Result) -> bool:
        return given(found)[1 - seat] == 0 and abs(given(found)[seat] - points) <= 1

    return Row(game, f"{points} points for seat {seat}", answer, is_right)


ASSESSED = {
    "pig": favours("pig", 0, 0.53059),
    "rolled": favours(ROLLED, 1, 1 - 0.44955),
    "kuhn": favours("kuhn_poker", 1, 1 / 18, "{:+.4f}", is_quick=True),
    "leduc": favours("leduc_poker", 1, 0.0856, "{:+.4f}"),
    "tic-tac-toe": favours("tic_tac_toe", None, 0.5, is_quick=True),
    "dots-2x2": favours("dots_and_boxes(num_rows=2,num_cols=2)", 0, 1, is_quick=True),
    "dots-2x3": favours("dots_and_boxes(num_rows=2,num_cols=3)", 1, 1),
    "connect-four": out_of_reach("connect_four(rows=4,columns=6)", 1),
}
BALANCED = {"hog-head-start": evened_by(HOG, 1, 4), "rolled-head-start": evened_by(ROLLED, 0, 3)}
ROWS = ASSESSED | BALANCED


def study(name: str, out: Path, seed: int = 0, **options: Any) -> Result:
    """With default settings, unless `options` give `games` or `workers`."""
    if name in ASSESSED:
        return assess(ROWS[name].game, out, seed=seed, **options)
    config = {"game": ROWS[name].game, "games": options.pop("games", 10_000), "seed": seed}
    return balance(config, out, head_start=True, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="Only the small games, briefly")
    parser.add_argument("--out", type=Path, help="Keep the studies here")
    asked = parser.parse_args()
    sys.path += [str(ROOT / "examples/hog"), str(ROOT / "tests/solved")]
    options = {"games": QUICK_GAMES, "workers": 0} if asked.quick else {}
    print("| Game | Truth | Durbar | Right | Wall time | The driver's CPU |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DURBAR_CACHE"] = f"{scratch}/cache"  # so that the times include solving and compiling
        for name in asked.rows or [name for name, row in ROWS.items() if row.is_quick or not asked.quick]:
            row, found, seconds = ROWS[name], [], []
            for seed in range(asked.seeds):
                started, spent = time.monotonic(), time.process_time()
                found.append(study(name, (asked.out or Path(scratch)) / f"{name}-{seed}", seed, **options))
                seconds.append((time.monotonic() - started, time.process_time() - spent))
            longest = " | ".join(f"{max(own):.0f} s" for own in zip(*seconds, strict=True))
            answers, right = "; ".join(dict.fromkeys(map(row.answer, found))), sum(map(row.is_right, found))
            print(
                f"| `{row.game}` | {row.truth} | {answers} | {right} of {len(found)} | {longest} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
