"""The sections on how one variant's games go, in the game's own terms."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.terms import Terms, Things
from durbar.experiments.analysis import games, moves, offers, plots, stored
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.report import findings
from durbar.experiments.report.page import Exhibit, Section
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.wording import words

CONTRAST = "Means for a seat that won and for one that did not. What winners did need not be why they won."
WITHIN_SEATS = " The seats differ, so each is compared with itself."
ENOUGH_GAMES = 30  # below this, what winners did is an anecdote
LONG_TABLE = 30  # rows, beyond which a chart shows only the two ends


def course_sections(rows: Stored, game: AnyGame, seats: pd.DataFrame) -> list[Section]:
    """`seats` is the variant's seat table."""
    sections = _sections(rows, game, seats)
    if seats["games"].max() < ENOUGH_GAMES:
        for section in sections:
            section.findings.clear()
    return sections


def _sections(rows: Stored, game: AnyGame, seats: pd.DataFrame) -> list[Section]:
    (label,), terms = rows.agents, game.ruleset.terms if game.ruleset else Terms()
    course, played = _outcomes(rows, game, terms), Section("Choices")
    _sources(course, rows, game, terms, _seats_differ(game, seats))
    try:
        trace = stored.trace(rows.run, label, by_words=False)
    except InputError:
        return [course]
    sample = f"From {words.count(trace.choices['game_id'].nunique(), 'replayed game')}."
    with suppress(InputError):
        _over_time(course, trace, game, sample)
    with suppress(InputError):
        played.exhibits += _choices(trace, terms, sample)
    owned = Section("The board")
    if trace.finals is not None:
        for things in terms.things(trace.finals):
            owned.exhibits.append(exhibit := _things(things, trace, game, sample))
            owned.findings += findings.published(exhibit.table, things.kind)
        for title, note, svg in terms.drawings(trace.finals):
            owned.exhibits.append(Exhibit(title, f"{note} {sample}", pd.DataFrame(), svg))
    return [owned, course, played]


def _seats_differ(game: AnyGame, seats: pd.DataFrame) -> bool:
    """They do if the game names them, or if one wins far more often than another."""
    rates = seats["win_rate"]
    is_uneven = seats["p_value"].iloc[0] < ALARM and rates.max() >= 1.3 * rates.min()
    return bool(is_uneven or game.seat_names[0] != "Seat 0")


def _outcomes(rows: Stored, game: AnyGame, terms: Terms) -> Section:
    (figures,) = games.checked_games(rows, "games").collect(games.Figures).values()
    for name in "periods", "winning_score", "margin":
        if len(figures.counts[name]) == 1 or not game.has_points:
            del figures.counts[name]
    summary = figures.table()
    section = Section("How games go", findings=[findings.course(summary, game.period_name)])
    names = {"length": "length in actions", "periods": f"length in {game.period_name}s", "margin": "winning margin"}
    shown = summary.rename(index=names, columns={"p5": "1 in 20 below", "p95": "1 in 20 above"})
    note = "An action is one decision, draw or roll."
    if "margin" in summary.index:
        note += f" {terms.score} The margin is the winner's lead over the runner-up."
    section.exhibits.append(Exhibit("Length and margin", note, shown, plots.per_game(figures.counts), hide=("games",)))
    return section


def _sources(section: Section, rows: Stored, game: AnyGame, terms: Terms, by_seat: bool) -> None:
    def contrast(is_points: bool) -> pd.DataFrame:
        columns = [name for name in games.declared_measures(rows) if name.startswith(games.POINTS) == is_points]
        table = games.winners_and_losers(rows, columns, "seat" if by_seat else None)
        table = table[(table["winners"] != 0) | (table["losers"] != 0)]
        if by_seat:  # a seat that never won, or never lost, has nothing to be compared with
            table = table[table["ci_low"] < np.inf].rename(index=dict(enumerate(game.seat_names)), level="seat")
        return table.rename(index=lambda n: terms.measures.get(n, n.removeprefix(games.POINTS)), level="measure")

    note = CONTRAST + WITHIN_SEATS if by_seat else CONTRAST
    with suppress(InputError):
        if len(points := contrast(True)):
            points = points if by_seat else points.sort_values("winners", ascending=False, kind="stable")
            section.findings += findings.sources(points)
            title, figure = "Where points come from", plots.point_sources(points)
            section.exhibits.append(Exhibit(title, f"{terms.sources} {note}".strip(), points, figure, True))
    with suppress(InputError):
        if len(others := contrast(False)):
            section.exhibits.append(Exhibit("The game's other measures", note, others, folded=len(others) > LONG_TABLE))


def _over_time(section: Section, trace: moves.Trace, game: AnyGame, sample: str) -> None:
    period = game.period_name
    scores = moves.score_over_time(trace.standings)
    changes = moves.lead_changes(trace.standings)
    names = {f"seat {seat}": name for seat, name in enumerate(game.seat_names)}
    shown = scores.rename(index=names, level="who").rename_axis(["who", period])
    note = f"The mean score as each {period} ends. A game that is over keeps its final scores. {sample}"
    figure = plots.score_over_time(scores, period, names if game.seat_names[0] != "Seat 0" else {})
    section.exhibits.append(Exhibit("Score over time", note, shown, figure, folded=True))
    note = (
        f"The lead is read at the end of each {period}. A comeback is a win after trailing at halfway, and one from "
        f"last is a win after lying last then. {sample}"
    )
    section.exhibits.append(Exhibit("Lead changes and comebacks", note, changes, hide=("games", "p5", "median", "p95")))
    section.findings += [findings.comebacks(changes, period)]


def _choices(trace: moves.Trace, terms: Terms, sample: str) -> Iterator[Exhibit]:
    if not terms.topics:
        use, note = moves.action_use(trace.choices), f"Times chosen in a game; forced moves are not counted. {sample}"
        yield Exhibit("Use of actions", note, use, plots.action_use(use), folded=True)
        return
    columns = "The table adds its offers in a game, and how often a winner and a loser in a like seat take it."
    table = offers.take_rates(trace.offers, trace.choices)
    parts = {topic: part.droplevel("topic") for topic, part in table.groupby("topic")}
    for topic, part in ((topic, parts[topic]) for topic in terms.topics if topic in parts):
        ranked = part.sort_values("taken", ascending=False, kind="stable")
        is_long = len(part) > LONG_TABLE
        figure = plots.take_rates(pd.concat([ranked[:10], ranked[-10:]]) if is_long else part)
        chart = "The chart has the ten most and least taken. " if is_long else ""
        note = f"{terms.topics[topic]} {chart}{columns} {sample}"
        yield Exhibit(topic, note, part, figure, folded=True)


def _things(things: Things, trace: moves.Trace, game: AnyGame, sample: str) -> Exhibit:
    table = offers.fortunes(things, trace.choices).rename(index=dict(enumerate(game.seat_names)), level="seat")
    main = next(iter(things.figures))
    note = f"Mean {main} in a game, and how many more when the owner wins than when it loses. {things.note} {sample}"
    return Exhibit(things.title, note, table, plots.fortunes(table))
