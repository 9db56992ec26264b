"""What `durbar train` reaches with its defaults, against players whose strength is known.

    python benchmarks/learner.py [ROW ...] [--seeds 3] [--out runs/learner]

Run it from the repository's root on a quiet machine, since its minutes are wall time. One seed of every row takes about
40 minutes on two cores. It resumes.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyspiel
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability as measures

from durbar.agents.registry import load_agent
from durbar.engine.games import playable
from durbar.experiments import exploit, load_table, run, train, win_rates
from durbar.experiments.training.folder import NETWORK
from durbar.experiments.wording import words

ROOT = Path(__file__).parents[1]
# `tests/solved` comes first, since `examples/scripts` has a `great_rolled_ones` too.
FOLDERS = "tests/solved", "examples/hog", "examples/tricks", "examples/scripts", "benchmarks"
SEED = 9009  # of the games that judge a network, which no training uses
Figure = tuple[float, str]  # and how to show it


class Row(NamedTuple):
    game: str
    minutes: float
    target: str
    judge: Callable[[str, Path], Figure]  # (game, training folder)


def against(opponent: str, games: int, game: str, folder: Path, search: str = "") -> Figure:
    agents = [{"name": "net", "spec": f"net(path={folder / NETWORK}{search})"}, {"name": "table", "spec": opponent}]
    config = {"game": game, "agents": agents, "games": games, "schedule": "gauntlet", "seed": SEED}
    found = win_rates(run(config, out := folder.with_name(f"{folder.name}-games"))).loc["net"]
    rate, low, high = found[["win_rate", "ci_low", "ci_high"]].tolist()
    score = words.amount(*found[["mean_score", "score_low", "score_high"]])
    seconds = load_table(out, "times").set_index("agent")["cpu_seconds"]
    cost = f"at {seconds['net'] / seconds['table']:.3g} times its cost for a move"
    return rate, f"{words.percent(rate, low, high)} of {games:,} against {opponent}, scoring {score}, {cost}"


def exploitability(game: str, folder: Path) -> Figure:
    value, solved = (_exploitability(game, agent) for agent in (f"net(path={folder / NETWORK})", "optimal"))
    return value, f"exploitable by {value:.3f}, and optimal by {solved:.4f}"


def _exploitability(spec: str, agent: str) -> float:
    """By OpenSpiel's own measure."""
    game = playable(spec).game
    bot = load_agent(agent, game).bot(0, 0)
    table = policy.tabular_policy_from_callable(game, lambda state: bot.step_with_policy(state)[0])
    return float(measures.exploitability(game, table))


class Thrifty:
    """A ten-line rule for No Thanks!: a chip is worth more the fewer it has, and the longer the game has to go."""

    def __init__(self, game: pyspiel.Game, seat: int, seed: int) -> None:
        self.seat = seat

    def step(self, state: pyspiel.State) -> int:
        table = state.script
        mine, chips, card = table.cards[self.seat], table.purses[self.seat], table.card
        cost = (0 if card - 1 in mine else card) - (card + 1 if card + 1 in mine else 0)
        worth = 1 + 2 * max(0, 1 - chips / 15) * (len(table.deck) - 9) / 24
        return state.string_to_action("take" if cost - table.pot * worth <= max(0, 12 - 0.6 * chips) else "pay")


policy_against = partial(against, search=",simulations=0")
ROWS = {
    "hog": Row("hog:Hog", 2, "48.5%", partial(policy_against, "pig:Perfect", 20_000)),
    "pig": Row("pig", 2, "48.5%", partial(policy_against, "pig:Perfect", 20_000)),
    "great_rolled_ones": Row(
        "great_rolled_ones:GreatRolledOnes", 2, "48.5%", partial(policy_against, "great_rolled_ones:Perfect", 20_000)
    ),
    "connect_four": Row("connect_four", 5, "70%", partial(against, "openspiel_mcts(simulations=1000)", 200)),
    "leduc_poker": Row("leduc_poker", 5, "0.15 at most", exploitability),
    "tricks": Row("tricks:Tricks", 2, "above 33.3%", partial(against, "ismcts(simulations=200)", 900)),
    "no_thanks": Row("no_thanks:NoThanks", 2, "50%", partial(against, "learner:Thrifty", 400)),
    "ra": Row("ra(players=4)", 8, "38%", partial(policy_against, "heuristic", 8000)),
}


def measure(name: str, seeds: int, out: Path) -> None:
    row, figures = ROWS[name], []
    for seed in range(seeds):
        curve = train({"game": row.game, "minutes": row.minutes, "seed": seed}, folder := out / f"{name}-{seed}")
        value, told = row.judge(row.game, folder)
        figures.append(value)
        seconds, cpu_seconds = curve[["seconds", "cpu_seconds"]].iloc[-1]
        print(f"* {name}, seed {seed}, {seconds:.0f} s, {cpu_seconds:.0f} CPU-s: {told}", flush=True)
    print(f"* {name}: the median is {statistics.median(figures):.3f}, and the target {row.target}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=[*ROWS, "exploit"], help=f"of {', '.join(ROWS)} and exploit")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("runs/learner"))
    arguments = parser.parse_args()
    sys.path[:0] = [str(ROOT / folder) for folder in FOLDERS]
    for name in arguments.rows:
        if name == "exploit":
            found = exploit("pig", "pig:Holder(limit=20)", arguments.out / name)
            print(f"* exploit: {found.findings[0]} The truth is 55.5%.", flush=True)
        else:
            measure(name, arguments.seeds, arguments.out)


if __name__ == "__main__":
    main()
