"""Which tables and charts each kind of study shows, and what is said beside them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from durbar.experiments.analysis import plots, tables
from durbar.experiments.report.page import Exhibit, Section
from durbar.experiments.report.result import ASSESSMENT, BALANCE, BEST_RESPONSE, COMPARISON, LEAGUE, WORTH, Result
from durbar.experiments.report.sections import FIGURES, RATINGS
from durbar.experiments.wording.display import with_seat_names
from durbar.experiments.wording.seats import RETURNS, WINS

_GAP = "The gap is the best seat's result less the worst's. Chance alone opens one; the intervals allow for that."
_COMEBACKS = "How often a seat goes on to win, by how far its score is behind the leader's at that stage."
INTERVAL = ["value", "ci_low", "ci_high"]


class Layout(NamedTuple):
    question: str
    sections: Callable[[Result], Iterator[Section]]


def _by_seat(table: pd.DataFrame, found: Result) -> pd.DataFrame:
    return table.filter(["games", "side", *(RETURNS if found.objective == "returns" else []), *WINS])


def _seats(title: str, note: str, table: pd.DataFrame, found: Result) -> Exhibit:
    table = _by_seat(table, found)
    chart = plots.seat_advantage(table, found.seat_names)
    named = with_seat_names(table, found.seat_names)
    return Exhibit(f"{FIGURES[found.objective]} {title}", note, named, chart, folded=True, is_main=True)


def _answer(found: Result) -> Section:
    figure = {"value": "win_rate" if found.objective == "wins" else "mean_return"}
    answer, members = (with_seat_names(table, found.seat_names) for table in (found.answer, found.members))
    note = "The intervals hold for all seats at once, and allow for going on with more games."
    chart = plots.answer(found.answer, found.even, found.seat_names)
    section = Section(
        "The answer", exhibits=[Exhibit("The strongest players", note, answer.rename(columns=figure), chart)]
    )
    if len(members) > len(answer):
        note = "Each was trained apart from the others. Their differences widen the intervals above."
        section.exhibits.append(Exhibit("Each network alone", note, members.rename(columns=figure), is_main=True))
    return section


def _assessment(found: Result) -> Iterator[Section]:
    if "answer" in found.values:
        yield _answer(found)
    ahead, behind = (found.seat_names[seat] for seat in found.edge_seats)
    note = (
        "Each agent plays itself in every seat, the weakest at the top. Shared wins count as shares. Each interval "
        "stands alone, and covers only the luck of these games."
    )
    seats = _seats("by seat and skill", note, found.seats, found)
    note = f"{ahead}'s result less {behind}'s. The intervals allow for these two having been picked."
    edges = Exhibit("The edge at each level", note, found.edges, plots.edges(found.edges), folded=True)
    yield Section("Seats", exhibits=[seats, edges])

    note = f"From the duels below. {RATINGS[found.objective]}"
    ratings = Exhibit("Ratings", note, found.ratings, plots.ratings(found.ratings), folded=True)
    note = "One seat against a table of the rung before, with seats rotated."
    yield Section("Skill", exhibits=[ratings, Exhibit("Duels", note, found.duels)])

    if "measures" in found.values:
        play = [Exhibit("Measures", "From the strongest players' games.", _headed(found.measures, found))]
        if found.comebacks is not None:
            play.append(Exhibit("The chance of a comeback (%)", _COMEBACKS, 100 * found.comebacks))
        yield Section("How it plays", exhibits=play)


def _headed(table: pd.DataFrame, found: Result) -> pd.DataFrame:
    """With each measure's heading, and shares in percent."""
    headed = table.rename(index=found.labels, level="measure")
    return headed.mul(np.where(headed.index.get_level_values("measure").str.endswith("(%)"), 100, 1), axis=0)


def _side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure, and for each variant if more than one is set against the baseline."""
    baseline, *others = table.index.unique("variant")
    before, after = (table.filter(INTERVAL).rename(columns=_renamed(name)) for name in ("baseline", "changed"))
    rows = table.index.get_level_values("variant") != baseline
    joined = before.loc[baseline].reindex(table.index[rows].droplevel("variant")).set_axis(table.index[rows])
    joined = pd.concat([joined, after[rows], table[rows].filter(like="change")], axis=1)
    return joined if len(others) > 1 else joined.droplevel("variant")


def _renamed(name: str) -> dict[str, str]:
    return dict(zip(INTERVAL, (name, f"{name}_low", f"{name}_high"), strict=True))


def _comparison(found: Result) -> Iterator[Section]:
    everything = pd.concat([found.measures, found.choices])
    is_headline = everything.index.isin(found.headline, "measure")
    headline = _headed(everything[is_headline], found)
    baseline = found.measures.index[0][0]
    note = f"The baseline is {baseline}. Changes are paired by luck, and those of shares are in percentage points."
    main = Exhibit("Before and after", note, _side_by_side(headline), plots.before_and_after(headline), is_main=True)
    yield Section("The change", exhibits=[main])

    details = [
        replace(
            _seats("by seat", "Each interval covers only the luck of the games.", found.seats, found),
            is_main=False,
            figure=None,
        )
    ]
    if found.comebacks is not None and found.comebacks.index.get_level_values("variant").nunique() > 1:
        details.append(
            Exhibit("The chance of a comeback (%)", _COMEBACKS, _side_by_side(100 * found.comebacks), folded=True)
        )
    if (rest := everything[~is_headline]).index.get_level_values("variant").nunique() > 1:
        note = "Each interval stands alone. Among so many, a few will miss zero by chance."
        details.append(Exhibit("The other measures", note, _side_by_side(_headed(rest, found)), folded=True))
    if found.changes is not None:
        details.append(Exhibit("What each variant changes", "", found.changes, folded=True))
    yield Section("Details", exhibits=details)


def _balance(found: Result) -> Iterator[Section]:
    names = found.seat_names
    fresh = [
        _seats("by seat on fresh seeds", "These games had no part in the choice.", found.seats, found),
        Exhibit("Gap between the seats", _GAP, with_seat_names(found.confirmation, names)),
    ]
    if (members := found.values.get("members")) is not None:
        note = "With the choice. Each was trained apart from the others, and their differences widen the intervals."
        fresh.append(Exhibit("Each network alone", note, with_seat_names(_by_seat(members, found), names), folded=True))
    if (check := found.values.get("check")) is not None:
        note = "The same two settings, with another agent in every seat."
        fresh.append(_seats("by seat in the check", note, check, found))
    if (fall := found.values.get("fall")) is not None:
        note = "The baseline's gap less the choice's, in games paired by seed. Above zero, the choice is fairer."
        fresh.append(Exhibit("Fall in the gap", note, fall))
    yield Section("On fresh seeds", exhibits=fresh)

    search = with_seat_names(found.search, names)
    note = "The best of several is flattered by luck, so do not quote these."
    tried = Exhibit("Settings tried", note, search, plots.fairness(search), True, ("p_value",), is_main=True)
    yield Section("The search", exhibits=[tried])


def _worth(found: Result) -> Iterator[Section]:
    gifts, bans = Section("Gifts"), Section("Bans")
    if len(found.values.get("overall", ())):
        named, title = found.overall.drop(columns="most").rename(index=tables.spoken), f"Over every {found.period}"
        note = "The mean of the tables below, which is known more closely than they are."
        gifts.exhibits.append(Exhibit(title, note, named, plots.worth(named), folded=True, is_main=True))
    note = f"One seat is handed this as the {found.period} starts. Points are what its lead over the others grows by."
    for (kind, period), rows in found.table.groupby(["kind", "period"], sort=False):
        rows = rows.droplevel(["kind", "period"])
        named = rows.rename(index=tables.spoken)
        if kind == "gift":
            title = f"{found.period.capitalize()} {period}: gifts"
            gifts.exhibits.append(Exhibit(title, note, named, plots.worth(named), folded=True, is_main=True))
            note = ""
        else:
            told = "One seat does without this all game, where it has another move. Below zero, the option is useful."
            meanings = named.assign(without=[found.bans[name] for name in rows.index])
            bans.exhibits.append(Exhibit("Doing without", told, meanings, plots.worth(named), is_main=True))
    yield from (gifts, bans)


def _best_response(found: Result) -> Iterator[Section]:
    figures = {name: found.values[name] for name in ("games", "win_rate", "ci_low", "ci_high")}
    table = found.values.get("challengers", pd.DataFrame(figures, pd.Index([found.agent], name="agent")))
    note = (
        f"Each takes one seat at a table of {found.against}, on fresh seeds. Even is {found.even:.1%}, and a lead "
        "of 0. The intervals hold for all rows at once."
    )
    yield Section("The best response", exhibits=[Exhibit("Challengers", note, table, is_main=True)])


def _league(found: Result) -> Iterator[Section]:
    if not len(found.matchups):
        return
    table = found.ratings.assign(cpu_seconds=found.ratings["cpu_seconds"].astype(float))
    rated = table.dropna(subset="rating")
    note = f"{RATINGS[found.objective]} Zero is the mean of the agents, so it moves as the league grows."
    yield Section("Ratings", exhibits=[Exhibit("Ratings", note, table, plots.ratings(rated), is_main=True)])
    note = "Win share: the agent's part of the wins that went to either, seat for seat. A blank pair has not met."
    matrix = plots.head_to_head(found.matchups, list(rated.index))
    yield Section("Head to head", exhibits=[Exhibit("Each pair that has met", note, found.matchups, matrix, True)])
    if rated["cpu_seconds"].notna().any():
        note = "The line joins the agents that no quicker one beats. Times are of the machines that played."
        chart = plots.strength_by_time(rated)
        yield Section("Time", exhibits=[Exhibit("Strength against CPU time", note, rated, chart, folded=True)])


LAYOUTS = {
    LEAGUE: Layout("Who is strongest?", _league),
    ASSESSMENT: Layout("Is it fair, and at what skill?", _assessment),
    BALANCE: Layout("What evens the seats?", _balance),
    COMPARISON: Layout("What does this change do?", _comparison),
    WORTH: Layout("What is each thing worth?", _worth),
    BEST_RESPONSE: Layout("How beatable is it?", _best_response),
}
