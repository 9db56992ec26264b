"""Does it matter where you sit?"""

import itertools
import warnings

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.checks import Checked, DoubtWarning
from durbar.experiments.analysis.chunks import Chunk, Results
from durbar.experiments.analysis.outcomes import Outcomes
from durbar.experiments.analysis.seatings import SeatCounts
from durbar.experiments.analysis.tables import By
from durbar.experiments.statistics import gaps
from durbar.experiments.statistics.clusters import Running
from durbar.experiments.statistics.equal_means import EqualMeans
from durbar.experiments.statistics.multiple import holm

CONFOUNDED = (
    "Seat and strength are confounded: the agents did not take turns in every seat, so these figures cannot tell a "
    "good seat from a good player. Use the round_robin or gauntlet schedule, or one agent in all seats."
)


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
    tallies = checked.collect(_Gap)
    table = pd.DataFrame(
        [gap.line() for gap in tallies.values()], pd.Index([key[0] for key in tallies], name="variant")
    )
    table.insert(len(table.columns) - 1, "p_adjusted", holm(table["p_value"].to_numpy()))
    return checked.finish(table)


class _Gap:
    def __init__(self) -> None:
        self.running, self.test, self.seats = Running(), EqualMeans(), SeatCounts()
        self.games, self.wins = 0, np.zeros(1)

    def add(self, chunk: Chunk) -> None:
        rates = [chunk.clusters.average(chunk["win"], chunk["seat"] == seat) for seat in range(chunk.players)]
        sums, sizes = np.array([rate.sums for rate in rates]), np.array([rate.sizes for rate in rates])
        self.running.begin(chunk.clusters)
        for one, other in itertools.combinations(range(chunk.players), 2):
            self.running.put((one, other), rates[one], rates[other])
        self.test.add(range(chunk.players), sums, sizes)
        self.seats.add(chunk)
        self.games, self.wins = self.games + int(sizes[0].sum()), self.wins + sums.sum(axis=1)

    def line(self) -> dict[str, float]:
        leads = {}
        for one, other in itertools.combinations(range(len(self.wins)), 2):
            leads[one, other] = self.running.estimate((one, other), 1, -1)
            leads[other, one] = self.running.estimate((one, other), -1, 1)
        gap = gaps.gap(leads)
        return {
            "games": self.games,
            "best_seat": int(self.wins.argmax()),
            "gap": gap.value,
            "ci_low": gap.low,
            "ci_high": gap.high,
            "p_value": self.test.p_value,
            "confounded": self.seats.confounded,
        }


def confounded(rows: pd.DataFrame) -> bool:
    """Whether some seats went to some agents more often than a fair draw would have it."""
    counts = SeatCounts()
    counts.add(Chunk(rows))
    return counts.confounded
