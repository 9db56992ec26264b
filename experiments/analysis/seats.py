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
from durbar.experiments.statistics.estimates import SHARE, seen_range
from durbar.experiments.statistics.multiple import holm

CONFOUNDED = (
    "Seat and strength are confounded: the agents did not take turns in every seat, so these figures cannot tell a "
    "good seat from a good player. Use the round_robin or gauntlet schedule, or one agent in all seats."
)


class ConfoundedWarning(DoubtWarning):
    """A seat table was made from games in which the agents did not rotate."""


def seat_advantage(results: Results, by: By = None, *, warn: bool = True, objective: str | None = None) -> pd.DataFrame:
    """Win rate, mean score and mean rank by seat, with 95% intervals.

    The index is `seat`, led by the columns of `by`, and by `variant` if the results hold several. `p_value` tests a
    whole table against "every seat does equally well" by the `objective`, and is the only basis for calling a game
    unfair. Where `confounded` is true the agents did not rotate, which also raises a warning unless `warn` is off.

    Three columns are there only if they have something to say: `repeated`, where bots played the same games over and
    over; `drawn`, where every game was a draw; and `side`, where partners win together and so have one win rate.
    """
    split = [name for name in tables.factors(results, by) if name != "seat"]
    checked = Checked(results, "seats", by=split, objective=objective)
    parts = {}
    for key, tally in checked.collect(lambda: Outcomes("seat", checked.figure)).items():
        part = tally.table().drop(columns=["seats", "forfeits"])
        seatings, sides = checked.seatings_of(key), checked.sides_of(key)
        parts[key] = part.assign(
            confounded=tally.seats.confounded,
            repeated=seatings.deterministic,
            drawn=seatings.all_drawn,
            side=[sides[seat] if sides else seat for seat in part.index],
        )
    table = checked.table(parts)
    if warn and table["confounded"].any():
        warnings.warn(CONFOUNDED, ConfoundedWarning, stacklevel=2)
    unused = [name for name in ("repeated", "drawn") if not table[name].any()]
    if (table["side"] == table.index.get_level_values("seat")).all():
        unused.append("side")
    return checked.finish(table.drop(columns=unused))


def fairness(results: Results, *, objective: str | None = None) -> pd.DataFrame:
    """A line for each variant: the `gap` between its best and worst seats by the `objective`, and the test.

    Chance alone opens a gap, so its interval allows for the two seats having been picked by their results, and errs on
    the wide side. `p_adjusted` allows for the number of variants.
    """
    checked = Checked(results, "seats", "variant", whole_games=True, objective=objective)
    tallies = checked.collect(lambda: _Gap(checked.figure))
    table = pd.DataFrame(
        [gap.line() for gap in tallies.values()], pd.Index([key[0] for key in tallies], name="variant")
    )
    table.insert(len(table.columns) - 1, "p_adjusted", holm(table["p_value"].to_numpy()))
    if any(repeated := [checked.seatings_of(key).deterministic for key in tallies]):
        table["repeated"] = repeated
    return checked.finish(table)


class _Gap:
    def __init__(self, figure: str) -> None:
        self.figure = figure
        self.running = Running()
        self.test = EqualMeans()
        self.seats = SeatCounts()
        self.games = 0
        self.totals = np.zeros(1)  # by seat

    def add(self, chunk: Chunk) -> None:
        values = chunk[self.figure]
        bounds = SHARE if self.figure == "win" else seen_range(values)
        rates = [chunk.clusters.average(values, chunk["seat"] == seat, bounds) for seat in range(chunk.players)]
        sums, sizes = np.array([rate.sums for rate in rates]), np.array([rate.sizes for rate in rates])
        self.running.begin(chunk.clusters)
        for one, other in itertools.combinations(range(chunk.players), 2):
            self.running.put((one, other), rates[one], rates[other])
        self.test.add(range(chunk.players), sums, sizes)
        self.seats.add(chunk)
        self.games += int(sizes[0].sum())
        self.totals = self.totals + sums.sum(axis=1)

    def line(self) -> dict[str, float]:
        leads = {}
        for one, other in itertools.combinations(range(len(self.totals)), 2):
            leads[one, other] = self.running.estimate((one, other), 1, -1)
            leads[other, one] = self.running.estimate((one, other), -1, 1)
        gap = gaps.gap(leads)
        return {
            "games": self.games,
            "best_seat": int(self.totals.argmax()),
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
