"""Does it matter where you sit?"""

import itertools
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables, words
from durbar.experiments.analysis.checks import Checked, DoubtWarning
from durbar.experiments.analysis.intervals import LEVEL, EqualMeans, Running, holm
from durbar.experiments.analysis.outcomes import Outcomes
from durbar.experiments.analysis.pieces import Piece, Results
from durbar.experiments.analysis.seatings import SeatCounts
from durbar.experiments.analysis.tables import By

CONFOUNDED = (
    "Seat and strength are confounded: the agents did not take turns in every seat, so these figures cannot tell a "
    "good seat from a good player. Use the round_robin or gauntlet schedule, or one agent in all seats."
)
REPEATED = "No verdict on the seats: each seating played one game over and over, so those games are all the evidence."


class ConfoundedWarning(DoubtWarning):
    """A seat table was made from games in which the agents did not rotate."""


def seat_advantage(results: Results, by: By = None, *, warn: bool = True) -> pd.DataFrame:
    """Win rate, mean score and mean rank by seat, with 95% intervals.

    The index is `seat`, led by the columns of `by`, and by `variant` if the results hold several. `p_value` tests a
    whole table against "every seat wins equally often", and is the only basis for calling a game unfair. Where
    `confounded` is true the agents did not rotate, which also raises a warning unless `warn` is off. If deterministic
    bots played the same games over and over, a column `repeated` says where.
    """
    checked = Checked(results, "seats", by=[name for name in tables.factors(results, by) if name != "seat"])
    parts = {
        key: tally.table()
        .drop(columns=["seats", "forfeits"])
        .assign(confounded=tally.seats.confounded, repeated=checked.seatings_of(key).deterministic)
        for key, tally in checked.collect(lambda: Outcomes("seat")).items()
    }
    table = checked.table(parts)
    if warn and table["confounded"].any():
        warnings.warn(CONFOUNDED, ConfoundedWarning, stacklevel=2)
    return checked.finish(table if table["repeated"].any() else table.drop(columns="repeated"))


def fairness(results: Results) -> pd.DataFrame:
    """A line for each variant: the `gap` in win rate between its best and worst seats, and the test against fairness.

    Chance alone opens a gap, so its interval allows for the two seats having been picked by their results, and errs on
    the wide side. `p_adjusted` allows for the number of variants.
    """
    checked = Checked(results, "seats", "variant", whole_games=True)
    gaps = checked.collect(_Gap)
    table = pd.DataFrame([gap.line() for gap in gaps.values()], pd.Index([key[0] for key in gaps], name="variant"))
    table.insert(len(table.columns) - 1, "p_adjusted", holm(table["p_value"].to_numpy()))
    return checked.finish(table)


class _Gap:
    def __init__(self) -> None:
        self.running, self.test, self.seats = Running(), EqualMeans(), SeatCounts()
        self.games, self.wins = 0, np.zeros(1)

    def add(self, piece: Piece) -> None:
        rates = [piece.units.average(piece["win"], piece["seat"] == seat) for seat in range(piece.players)]
        sums, sizes = np.array([rate.sums for rate in rates]), np.array([rate.sizes for rate in rates])
        self.running.begin(piece.units)
        for one, other in itertools.combinations(range(piece.players), 2):
            self.running.put((one, other), rates[one], rates[other])
        self.test.add(range(piece.players), sums, sizes)
        self.seats.add(piece)
        self.games, self.wins = self.games + int(sizes[0].sum()), self.wins + sums.sum(axis=1)

    def line(self) -> dict[str, float]:
        pairs = list(itertools.combinations(range(len(self.wins)), 2))
        signs = [(1, -1) if self.wins[one] >= self.wins[other] else (-1, 1) for one, other in pairs]
        leads = (self.running.estimate(pair, *sign) for pair, sign in zip(pairs, signs, strict=True))
        gaps, lows, highs = zip(*(lead.clipped(1 - (1 - LEVEL) / len(pairs)) for lead in leads), strict=True)
        return {
            "games": self.games,
            "best_seat": int(self.wins.argmax()),
            "gap": max(gaps),
            "ci_low": max(0.0, *lows),
            "ci_high": max(highs),
            "p_value": self.test.p_value,
            "confounded": self.seats.confounded,
        }


def confounded(rows: pd.DataFrame) -> bool:
    """Whether some seats went to some agents more often than a fair draw would have it."""
    counts = SeatCounts()
    counts.add(Piece(rows))
    return counts.confounded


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
    if p >= 1 - LEVEL:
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
