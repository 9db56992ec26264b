"""Write the tables of docs/studies.md and README.md from the studies that are stored.

    python notebooks/tables.py [RUNS]        `make tables`; RUNS is where the notebooks play, runs/studies-1 by default

A page marks each table with `<!-- table: NAME -->` and `<!-- end -->`. One whose studies are not stored stays as it is.
"""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from study import ROOT, RUNS

from durbar.experiments import fairness, load_results, load_trainings, ratings, seat_advantage, win_rates
from durbar.experiments.report.result import Result, read_result
from durbar.experiments.storage.trainings import CROSS_PLAY
from durbar.experiments.wording import words

PAGES = "README.md", "docs/studies.md"
MARKED = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
PLAYERS = {"ra": (2, 3, 4, 5), "rajas": (2, 3, 4), "maharaja": (4,)}
INTERVAL = ["ci_low", "ci_high"]


class NotStoredError(Exception):
    pass


def study(folder: Path) -> Result:
    if found := read_result(folder):
        return found
    raise NotStoredError(folder)


def games(folder: Path) -> pd.DataFrame:
    if not (folder / "summary.json").is_file():
        raise NotStoredError(folder)
    return load_results(folder)


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines).replace("| --- ", "|---")


def percents(shares: Iterable[float]) -> str:
    return ", ".join(f"{100 * share:.1f}" for share in shares)


def reach(table: pd.DataFrame, value: str = "win_rate") -> str:
    """How far the widest interval goes, in points."""
    return f"{100 * table[INTERVAL].sub(table[value], axis=0).abs().max(axis=None):.1f}"


def points(line: pd.Series, value: str) -> str:
    return words.amount(*100 * line[[value, *INTERVAL]].astype(float))


def favourite(found: Result) -> str:
    return "None shown" if found.favoured is None else found.seat_names[found.favoured]


def strongest(found: Result) -> str:
    top = found.edges.iloc[-1]
    return f"{len(found.members) // len(found.answer)} × `{top.name}`, {int(top['games']):,} games"  # noqa: RUF001


def seats(game: str, runs: Path) -> str:
    rows = []
    for players in PLAYERS[game]:
        found = study(runs / f"fair-{game}-{players}")
        weak = found.seats.loc["heuristic"]
        answer = f"{percents(found.answer['value'])} (±{reach(found.answer, 'value')})"
        by_heuristics = f"{percents(weak['win_rate'])} (±{reach(weak)})"
        agree = "No" if "depends on the player" in found.findings[0] else "Yes"
        rows.append([players, favourite(found), answer, by_heuristics, f"`{found.verdict}`", agree, strongest(found)])
    return markdown(
        ["Players", "Favoured", "The networks", "`heuristic`", "Verdict", "Networks agree", "Top rung"], rows
    )


def demo(runs: Path) -> str:
    found = study(runs / "fair-ra-4")
    weak = found.seats.loc["heuristic", 0]
    rows = [
        [f"`heuristic`, {int(weak['games']):,} games", words.percent(*weak[["win_rate", *INTERVAL]])],
        [strongest(found), words.percent(*found.answer.loc[0])],
    ]
    return markdown(["Four of", "Ra's first seat wins, where even is 25%"], rows)


def strength(runs: Path) -> str:
    rows = []
    for game in PLAYERS:
        found = study(runs / f"fair-{game}-4")
        rows.append([game.title(), f"`{found.edges.index[-1]}`", words.percent(*found.measures.loc["skill"])])
    return markdown(["Game", "Networks", "Win against three of the ladder's weakest"], rows)


def head_starts(runs: Path) -> str:
    rows = []
    for game, players in ((game, players) for game, counts in PLAYERS.items() for players in counts):
        found = study(runs / f"even-{game}-{players}")
        falls = ["", ""] if found.fall is None else [points(line, "fall") for _, line in found.fall.iterrows()]
        starts, fresh = ", ".join(map(str, found.settings.values())) or "None", found.confirmation
        rows.append(
            [f"{game.title()} for {players}", starts, f"{fresh['games'].min():,}", percents(fresh["gap"]), *falls]
        )
    return markdown(
        ["Game", "Head starts", "Games", "The gap, and with them", "Its fall", "The fall with search"], rows
    )


def suns(runs: Path) -> str:
    def gap(table: pd.DataFrame) -> str:
        size = percents([table["win_rate"].max() - table["win_rate"].min()])
        return f"**{size}**" if table["p_value"].iloc[0] < 0.05 else size

    skills = "baseline", "heuristic", "net"
    results = [games(runs / f"suns-{skill}") for skill in skills]
    analyses = seat_advantage, partial(win_rates, of="starting_suns")
    rows = [
        [players, *(gap(analyse(own[own["players"] == players])) for analyse in analyses for own in results)]
        for players in PLAYERS["ra"]
    ]
    return markdown(["Players", *(f"{what}: `{skill}`" for what in ("Seats", "Suns") for skill in skills)], rows)


def money(runs: Path) -> str:
    rows = []
    for purses in "3-3-3-3", "3-4-5-6", "3-5-7-9":
        results = games(runs / f"rajas-net-{purses}")
        rates = (f"{rate:.1%}" for rate in seat_advantage(results)["win_rate"])
        rows.append([purses.replace("-", ", "), *rates, points(fairness(results).iloc[0], "gap")])
    return markdown(["Starting money", *(f"Seat {seat}" for seat in range(4)), "Gap, in points"], rows)


def elo(line: pd.Series) -> str:
    return words.amount(*line[["rating", *INTERVAL]], signed=True, places=0) if line["rating"] else "0"


def strategies(runs: Path) -> str:
    results = games(runs / "rajas-strategies")
    habits = results.groupby("agent", observed=True)[["fame", "money", "buildings", "markets", "river_position"]].mean()
    rates = win_rates(results)[["win_rate", *INTERVAL]]
    rows = [
        [agent, words.percent(*rates.loc[agent]), elo(line), *habits.loc[agent].round(1)]
        for agent, line in ratings(results, anchor="balanced").iterrows()
    ]
    return markdown(
        ["Agent", "Wins per seat held", "Elo", "Fame", "Money", "Buildings", "Markets", "River space"], rows
    )


def stand_ins(game: str, runs: Path) -> str:
    tables = [seat_advantage(games(runs / f"stand-in-{game}-{agent}"))["win_rate"] for agent in ("heuristic", "net")]
    rows = [[f"`{name}`", *(percents(own[name]) for own in tables)] for name in tables[0].index.unique("variant")]
    return markdown([game.title(), "`heuristic`", "`net(simulations=0)`"], rows)


def widths(runs: Path) -> str:
    if not (runs / "widths" / CROSS_PLAY).is_file():
        raise NotStoredError(runs / "widths")
    found, figure = load_trainings(runs / "widths"), ["value", *INTERVAL]
    ((first, second), met), *_ = found.comparisons().iterrows()
    head_to_head = {first: met[figure], second: 1 - met[["value", "ci_high", "ci_low"]]}
    rows = [
        [f"`{setting}`", round(line["cpu_time"]), words.percent(*line[figure]), words.percent(*head_to_head[setting])]
        for setting, line in found.strength().loc["heuristic"].iterrows()
    ]
    return markdown(["Setting", "CPU-seconds", "Against `heuristic`", "Against the other setting"], rows)


TABLES: dict[str, Callable[[Path], str]] = {
    **{f"seats-{game}": partial(seats, game) for game in PLAYERS},
    **{f"stand-ins-{game}": partial(stand_ins, game) for game in ("rajas", "maharaja")},
    **{
        table.__name__.replace("_", "-"): table
        for table in (demo, strength, head_starts, suns, money, strategies, widths)
    },
}


def rewritten(page: str, runs: Path, say: Callable[[str], None] = print) -> str:
    def table(marked: re.Match[str]) -> str:
        try:
            text = TABLES[marked[2]](runs)
        except NotStoredError as lack:
            say(f"{marked[2]}: left as it is, since {lack} holds no finished study")
            return marked[0]
        say(f"{marked[2]}: written")
        return f"{marked[1]}{text}{marked[3]}"

    return MARKED.sub(table, page)


if __name__ == "__main__":
    for path in map(ROOT.joinpath, PAGES):
        path.write_text(rewritten(path.read_text("utf-8"), Path(sys.argv[1]) if sys.argv[1:] else RUNS), "utf-8")
