"""The verdict on a table of seats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.seats import CONFOUNDED
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.wording import words

REPEATED = "No verdict on the seats: each seating played one game over and over, so those games are all the evidence."


def seat_findings(table: pd.DataFrame, names: Sequence[str] = ()) -> list[str]:
    """The verdict on each table within a `seat_advantage` table, in plain words. `names` are the seats' names."""
    parts = list(tables.parts(table))
    return [(f"{label}: " if label else "") + seat_verdict(part, names) for label, part in parts]


def seat_verdict(table: pd.DataFrame, names: Sequence[str] = ()) -> str:
    """The verdict on one table that is indexed by seat alone."""
    if table["confounded"].any():
        return CONFOUNDED
    if "repeated" in table and table["repeated"].any():
        return REPEATED
    if len(table) < 2:
        return "Only one seat is in this group, so there is nothing to compare."
    even = float(np.average(table["win_rate"], weights=table["games"]))
    p, games = float(table["p_value"].iloc[0]), words.count(int(table["games"].max()), "game")
    if p >= ALARM:
        room = 100 * max(table["ci_high"].max() - even, even - table["ci_low"].min())
        size = f"{room:.{words.decimals(room)}f} points from an even {even:.1%}"
        if room > 10:
            return f"Too few games to say whether the seat matters ({games}, {words.p_value(p)}): one could be {size}."
        return f"No seat advantage shows in {games} ({words.p_value(p)}). The intervals put no seat more than {size}."

    def describe(row: int) -> str:
        seat, (rate, low, high) = table.index[row], table[["win_rate", "ci_low", "ci_high"]].to_numpy()[row]
        name, edge = names[seat] if names else f"Seat {seat}", 100 * abs(rate - even)
        side = "above" if rate > even else "below"
        return f"{name} wins {words.percent(rate, low, high)}, {edge:.{words.decimals(edge)}f} points {side}"

    rates = table["win_rate"].to_numpy()
    farther, nearer = sorted(
        (int(rates.argmax()), int(rates.argmin())), key=lambda row: -round(float(abs(rates[row] - even)), 9)
    )
    ratio = rates.max() / max(rates.min(), 1e-9)
    size = "slight" if ratio < 1.1 else "moderate" if ratio < 1.3 else "large"
    return (
        f"The seats are not equal ({games}, {words.p_value(p)}), and the edge is {size}. "
        f"{describe(farther)} an even {even:.1%}. At the other end, {describe(nearer)}."
    )
