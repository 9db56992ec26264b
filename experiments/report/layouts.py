"""Which tables and charts each kind of study shows, and what is said beside them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from durbar.experiments.analysis import plots, tables
from durbar.experiments.report.page import Exhibit, Section
from durbar.experiments.report.result import ASSESSMENT, BALANCE, BEST_RESPONSE, WORTH, Result
from durbar.experiments.report.sections import FIGURES, RATINGS
from durbar.experiments.wording.display import with_seat_names
from durbar.experiments.wording.seats import RETURNS, WINS

_GAP = "The gap is the best seat's result less the worst's. Chance alone opens one; the intervals allow for that."


class Layout(NamedTuple):
    question: str
    sections: Callable[[Result], Iterator[Section]]


def _seats(title: str, note: str, table: pd.DataFrame, found: Result) -> Exhibit:
    returns = RETURNS if found.objective == "returns" else []
    table = table.filter(["games", "side", *returns, *WINS])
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


def _balance(found: Result) -> Iterator[Section]:
    names = found.seat_names
    fresh = [
        _seats("by seat on fresh seeds", "These games had no part in the choice.", found.seats, found),
        Exhibit("Gap between the seats", _GAP, with_seat_names(found.confirmation, names)),
    ]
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
    table = pd.DataFrame(figures, pd.Index([found.against], name="against"))
    note = f"One seat against a table of the agent, on fresh seeds. Even is {found.even:.1%}."
    yield Section("The best response", exhibits=[Exhibit("Win rate", note, table)])


LAYOUTS = {
    ASSESSMENT: Layout("Is it fair, and at what skill?", _assessment),
    BALANCE: Layout("What evens the seats?", _balance),
    WORTH: Layout("What is each thing worth?", _worth),
    BEST_RESPONSE: Layout("How beatable is it?", _best_response),
}
