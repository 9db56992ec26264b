"""The verdict on a table of seats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.seats import CONFOUNDED
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.wording import words

WINS, RETURNS = ["win_rate", "ci_low", "ci_high"], ["mean_score", "score_low", "score_high"]
REPEATED = "No verdict on the seats: each seating played one game over and over, so those games are all the evidence."


def seat_findings(table: pd.DataFrame, names: Sequence[str] = ()) -> list[str]:
    """The verdict on each table within a `seat_advantage` table, in plain words. `names` are the seats' names."""
    parts = list(tables.parts(table))
    return [(f"{label}: " if label else "") + seat_verdict(part, names) for label, part in parts]


def seat_verdict(table: pd.DataFrame, names: Sequence[str] = ()) -> str:
    """The verdict on one table that is indexed by seat alone."""
    games = words.count(int(table["games"].max()), "game")
    if table["confounded"].any():
        return CONFOUNDED
    if "repeated" in table and table["repeated"].any():
        return REPEATED
    if "drawn" in table and table["drawn"].all():
        return f"Every game was a draw ({games}), so they show no seat ahead. Other play may decide some."
    if len(table) < 2:
        return "Only one seat is in this group, so there is nothing to compare."
    named = table.rename(index=lambda seat: names[seat] if names else f"Seat {seat}")
    if table.attrs.get("objective") == "returns":
        return f"{_by_returns(named, games)} {other_story(named)}".strip()
    if "side" not in table:
        return _by_wins(named, games)
    sides = [list(seats.index) for _, seats in named.groupby("side")]
    return f"{_by_wins(named.drop_duplicates('side'), games)} {partners(sides)}".strip()


def partners(sides: Sequence[Sequence[str]]) -> str:
    teams = [words.listed(seats) for seats in sides if len(seats) > 1]
    if not teams:
        return ""
    return f"{'; '.join(teams)} win together as partners, so each is credited with all the wins of its side."


def best_earner(agents: pd.DataFrame) -> str:
    """Of a `win_rates` table, where returns are what counts."""
    p = float(agents["p_value"].iloc[0])
    if p >= ALARM:
        return f"These games do not tell the agents' mean returns apart ({words.p_value(p)})."
    best = agents.nlargest(1, "mean_score")
    earned = words.outcome("returns", *best[RETURNS].to_numpy()[0])
    return (
        f"Returns are what counts here, and {best.index[0]} has the highest: it {earned}. {other_story(agents)}".strip()
    )


def other_story(table: pd.DataFrame) -> str:
    """A sentence if one seat or agent clearly wins most often and another clearly returns more."""
    winner, earner = table["win_rate"].idxmax(), table["mean_score"].idxmax()
    lines = table.to_dict("index")
    won, earned = lines[winner], lines[earner]
    if won["ci_low"] <= earned["ci_high"] or earned["score_low"] <= won["score_high"]:
        return ""
    return (
        f"Wins and returns tell different stories: {winner} {words.outcome('wins', *(won[x] for x in WINS))}, "
        f"but {words.outcome('returns', *(won[x] for x in RETURNS))}."
    )


def _by_returns(table: pd.DataFrame, games: str) -> str:
    p = float(table["p_value"].iloc[0])
    if p >= ALARM:
        even = table["mean_score"].mean()
        room = max(table["score_high"].max() - even, even - table["score_low"].min())
        if np.isinf(room):
            return f"Too few games to say whether the seat matters ({games})."
        return (
            f"No seat advantage shows in {games} ({words.p_value(p)}). The intervals put no seat more than "
            f"{words.difference('returns', room)} from the table's."
        )
    ranked = table.sort_values("mean_score")
    worst, best = (words.outcome("returns", *line) for line in ranked[RETURNS].to_numpy()[[0, -1]])
    return (
        f"The seats are not equal ({games}, {words.p_value(p)}). {ranked.index[-1]} {best}. "
        f"At the other end, {ranked.index[0]} {worst}."
    )


def _by_wins(table: pd.DataFrame, games: str) -> str:
    even = float(np.average(table["win_rate"], weights=table["games"]))
    p = float(table["p_value"].iloc[0])
    if p >= ALARM:
        room = 100 * max(table["ci_high"].max() - even, even - table["ci_low"].min())
        size = f"{room:.{words.decimals(room)}f} points from an even {even:.1%}"
        if room > 10:
            return f"Too few games to say whether the seat matters ({games}, {words.p_value(p)}): one could be {size}."
        return f"No seat advantage shows in {games} ({words.p_value(p)}). The intervals put no seat more than {size}."

    def describe(row: int) -> str:
        rate, low, high = table[WINS].to_numpy()[row]
        edge = 100 * abs(rate - even)
        side = "above" if rate > even else "below"
        return (
            f"{table.index[row]} wins {words.percent(rate, low, high)}, {edge:.{words.decimals(edge)}f} points {side}"
        )

    rates = table["win_rate"].to_numpy()
    farther, nearer = int(rates.argmax()), int(rates.argmin())
    if round(even - rates[nearer], 9) > round(rates[farther] - even, 9):
        farther, nearer = nearer, farther
    ratio = rates.max() / max(rates.min(), 1e-9)
    size = "slight" if ratio < 1.1 else "moderate" if ratio < 1.3 else "large"
    return (
        f"The seats are not equal ({games}, {words.p_value(p)}), and the edge is {size}. "
        f"{describe(farther)} an even {even:.1%}. At the other end, {describe(nearer)}."
    )
