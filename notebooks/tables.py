"""Write the tables and pictures of the docs and the README from the studies that are stored.

    python notebooks/tables.py [RUNS]        `make tables`; RUNS is where the notebooks play, runs/studies-1 by default

A page marks each table with `<!-- table: NAME -->` and `<!-- end -->`. One whose studies are not stored stays as it is.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from study import MEMBERS, ROOT, RUNS, SCALE, config, pooled

from durbar.experiments import fairness, load_results, load_trainings, ratings, seat_advantage, win_rates
from durbar.experiments.analysis.tables import spoken
from durbar.experiments.report.result import Result, read_result
from durbar.experiments.statistics.estimates import SHARE
from durbar.experiments.statistics.multiple import bonferroni
from durbar.experiments.storage.trainings import CROSS_PLAY
from durbar.experiments.studies.players import member_home
from durbar.experiments.studies.rungs import Rung, Scale
from durbar.experiments.wording import words

PAGES = "README.md", "docs/studies.md", "docs/guide.md"
MARKED = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
PLAYERS = {"ra": (2, 3, 4, 5), "rajas": (2, 3, 4), "maharaja": (4,)}
MOST_PERIODS = 8  # that get a column each
SEEDS = 11, 12, 13
AT_ONCE = bonferroni(4)
INTERVAL = ["ci_low", "ci_high"]


class NotStoredError(Exception):
    pass


def study(folder: Path) -> Result:
    if found := read_result(folder):
        return found
    raise NotStoredError(folder)


def finished(folder: Path) -> Path:
    if not (folder / "summary.json").is_file():
        raise NotStoredError(folder)
    return folder


def games(folder: Path) -> pd.DataFrame:
    return load_results(finished(folder))


def shared_games(folder: Path) -> pd.DataFrame:
    return pooled(finished(folder / str(MEMBERS[-1])).parent)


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


def percent_of(line: pd.Series, value: str = "win_rate", count: int = 0) -> str:
    return f"{words.percent(*line[[value, *INTERVAL]])} of {int(count or line['games']):,}"


def favourite(found: Result) -> str:
    return "None shown" if found.favoured is None else found.seat_names[found.favoured]


def strongest(found: Result) -> str:
    top = found.edges.iloc[-1]
    return f"{len(found.members) // len(found.answer)} × `{top.name}`, {int(top['games']):,} games"  # noqa: RUF001


def by_seat(table: pd.DataFrame, value: str = "win_rate") -> str:
    return f"{percents(table[value])} (±{reach(table, value)})"


def assessed(runs: Path, game: str, players: int, seed: int = SEEDS[0]) -> Path:
    return runs / (f"fair-{game}-{players}" + f"-seed-{seed}" * (seed != SEEDS[0]))


def over_seeds(runs: Path, game: str) -> pd.DataFrame:
    """By seat, from the top rungs of all the seeds. The intervals hold at once, and cover the networks' differences."""
    homes = [[assessed(runs, game, 4, seed) / "rungs" / member_home("2", one) for seed in SEEDS] for one in MEMBERS]
    wins = [
        pd.concat(games(home).pivot(index="game_id", columns="seat", values="win") for home in own) for own in homes
    ]
    top = Rung(game, Scale("wins", SHARE, [0, 1, 2, 3]), [own.to_numpy(float) for own in wins])
    table = pd.DataFrame([top.value(seat).clipped(AT_ONCE) for seat in range(4)], columns=["win_rate", *INTERVAL])
    return table.assign(games=sum(map(len, wins)))


def ahead(table: pd.DataFrame, found: Result) -> str:
    best = int(table["ci_low"].idxmax())
    return found.seat_names[best] if table["ci_low"][best] > found.even else "None shown"


def seats(game: str, runs: Path) -> str:
    rows = []
    for players in PLAYERS[game]:
        for seed in SEEDS if players == 4 else SEEDS[:1]:
            found = study(assessed(runs, game, players, seed))
            rates = by_seat(found.answer, "value"), by_seat(found.seats.loc["heuristic"])
            differ = "Yes" if "depends on the player" in found.findings[0] else "Not shown"
            rows.append([players, seed, favourite(found), *rates, f"`{found.verdict}`", differ, strongest(found)])
        if players == 4:
            table = over_seeds(runs, game)
            counted = f"{table['games'].max():,} games"
            rows.append([players, "All", ahead(table, found), by_seat(table), "", "", "", counted])
    headings = ["Players", "Seed", "Favoured", "The networks", "`heuristic`", "Verdict", "Networks differ", "Top rung"]
    return markdown(headings, rows)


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
        unmet = win_rates(shared_games(runs / f"unmet-{game}")).loc["net"]
        rates = percent_of(found.measures.loc["skill"], "value", found.duels["games"].iloc[-1]), percent_of(unmet)
        rows.append([game.title(), f"`{found.edges.index[-1]}`", *rates, ahead(over_seeds(runs, game), found)])
    headings = ["Game", "Networks", "Against `heuristic`", "Without search, against `mcts`", "Favoured seat"]
    return markdown(headings, rows)


def unmet(runs: Path) -> str:
    rows = [
        [game.title(), *(percent_of(win_rates(games(runs / f"unmet-{game}" / str(one))).loc["net"]) for one in MEMBERS)]
        for game in PLAYERS
    ]
    return markdown(["Game", *(f"Member {member}" for member in MEMBERS)], rows)


def best_responses(runs: Path) -> str:
    rows = []
    for game in PLAYERS:
        tried = study(runs / f"exploit-{game}").challengers.iloc[:3]
        trained = json.loads((runs / f"exploit-{game}" / "training" / "summary.json").read_text("utf-8"))
        rates = (percent_of(line) for _, line in tried.iterrows())
        rows.append([game.title(), trained["round"], *rates])
    return markdown(["Game", "Rounds", "The response", "It, with search", "The network itself, with search"], rows)


def head_starts(runs: Path) -> str:
    rows = []
    for game, players in ((game, players) for game, counts in PLAYERS.items() for players in counts):
        found = study(runs / f"even-{game}-{players}")
        falls = ["", ""] if found.fall is None else [points(line, "fall") for _, line in found.fall.iterrows()]
        starts, fresh = ", ".join(map(str, found.settings.values())) or "None", found.confirmation
        gaps = ", then ".join(points(line, "gap") for _, line in fresh.iterrows())
        rows.append(
            [
                f"{game.title()} for {players}",
                starts,
                f"{fresh['games'].min():,}",
                gaps,
                *falls,
            ]
        )
    return markdown(
        ["Game", "Head starts", "Games", "The gap, and with them", "Its fall", "The fall with search"], rows
    )


def suns(runs: Path) -> str:
    def gap(table: pd.DataFrame) -> str:
        size = percents([table["win_rate"].max() - table["win_rate"].min()])
        return f"**{size}**" if table["p_value"].iloc[0] < 0.05 else size

    skills = "baseline", "heuristic", "net"
    results = [games(runs / "suns-baseline"), games(runs / "suns-heuristic"), shared_games(runs / "suns-net")]
    analyses = seat_advantage, partial(win_rates, of="starting_suns")
    rows = [
        [players, *(gap(analyse(own[own["players"] == players])) for analyse in analyses for own in results)]
        for players in PLAYERS["ra"]
    ]
    return markdown(["Players", *(f"{what}: `{skill}`" for what in ("Seats", "Suns") for skill in skills)], rows)


def money(runs: Path) -> str:
    rows = []
    for purses in "3-3-3-3", "3-4-5-6", "3-5-7-9":
        results = shared_games(runs / f"rajas-net-{purses}")
        first = results[results["seat"] == 0].groupby("member")["win"].mean()
        rates = (f"{rate:.1%}" for rate in seat_advantage(results)["win_rate"])
        rows.append([purses.replace("-", ", "), *rates, points(fairness(results).iloc[0], "gap"), percents(first)])
    seats = (f"Seat {seat}" for seat in range(4))
    return markdown(["Starting money", *seats, "Gap, in points", "Seat 0, by network"], rows)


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
    rows = []
    for name in guesses(game):
        home = runs / f"stand-in-{game}" / name
        rates = [percents(seat_advantage(games(home / agent))["win_rate"]) for agent in ("heuristic", "net")]
        rows.append([f"`{name}`", *rates, percents(pd.read_csv(home / "network" / "curve.csv")["win_rate"][-1:])])
    return markdown(["Guess", "`heuristic`", "The adapted network", "It, against the shipped"], rows)


def guesses(game: str) -> list[str]:
    return list(config(game, "reconstructions")["variants"])


def gifts(game: str, runs: Path) -> str:
    found = study(runs / f"worth-{game}")
    table = found.table["win"].xs("gift").unstack().reindex(found.overall.index)
    table = table.loc[:, table.count() == table.count().max()] if table.columns.size <= MOST_PERIODS else table[[]]
    rows = [
        [spoken(thing), *(f"{100 * win:+z.1f}" for win in table.loc[thing]), points(line, "win"), lead(line)]
        for thing, line in found.overall.iterrows()
    ]
    return markdown(["Gift", *(f"{found.period.title()} {one}" for one in table), "Over all", "Score"], rows)


def lead(line: pd.Series) -> str:
    return words.amount(*line[["points", "points_low", "points_high"]], places=1)


def bans(game: str, runs: Path) -> str:
    found = study(runs / f"worth-{game}")
    table = found.table.xs("ban").droplevel("period").sort_values("win")
    rows = [[found.bans[name], points(line, "win"), f"{line['points']:z.1f}"] for name, line in table.iterrows()]
    return markdown(["Without", "Chance to win", "Score"], rows)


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
    **{f"{table.__name__}-{game}": partial(table, game) for table in (seats, gifts, bans) for game in PLAYERS},
    **{f"stand-ins-{game}": partial(stand_ins, game) for game in ("rajas", "maharaja")},
    **{
        table.__name__.replace("_", "-"): table
        for table in (demo, strength, unmet, best_responses, head_starts, suns, money, strategies, widths)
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
    if SCALE < 1:
        sys.exit("The docs describe the studies at their full size; unset DURBAR_STUDY_SCALE.")
    stored = Path(sys.argv[1]) if sys.argv[1:] else RUNS
    for path in map(ROOT.joinpath, PAGES):
        path.write_text(rewritten(path.read_text("utf-8"), stored), "utf-8")
    for picture in stored.glob("figures/*.png"):
        shutil.copy(picture, ROOT / "docs" / "figures")
