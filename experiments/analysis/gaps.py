"""Whether a change narrowed the gap between the best and the worst seat."""

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.statistics import gaps
from durbar.experiments.statistics.clusters import Clusters


def _seat_rows(results: pd.DataFrame) -> pd.DataFrame:
    rows = Chunk(results).whole_blocks().rows
    return rows if len(rows) else Chunk(results).finished().rows


def extreme_seats(results: pd.DataFrame) -> tuple[int, int]:
    """The seats that win most and least, in results of one variant."""
    rates = _seat_rows(results).groupby("seat")["win"].mean().to_numpy()
    return int(rates.argmax()), int(rates.argmin())


def fall_in_gap(before: pd.DataFrame, after: pd.DataFrame, extremes: gaps.Pair | None = None) -> dict[str, float]:
    """How much smaller the gap between best and worst seat is `after`, with a 95% interval, paired by seed.

    `extremes` are the best and worst seats `before`, if other games have shown which they are.
    """
    before, after = _seat_rows(before), _seat_rows(after)
    both = pd.concat([before, after], ignore_index=True)
    clusters, is_after = tables.clusters(both), np.arange(len(both)) >= len(before)
    old = _leads(clusters, both, ~is_after, tables.count_players(before))
    new = _leads(clusters, both, is_after, tables.count_players(after))
    fall = gaps.fall(old, new, extremes)
    return {
        "before": gaps.gap(old).value,
        "after": gaps.gap(new).value,
        "fall": fall.value,
        "ci_low": max(fall.low, -1),
        "ci_high": min(fall.high, 1),
    }


def _leads(clusters: Clusters, rows: pd.DataFrame, where: np.ndarray, players: int) -> gaps.Leads:
    wins, seats = rows["win"].to_numpy(), rows["seat"].to_numpy()
    return gaps.leads_of([clusters.mean(wins, where & (seats == seat)) for seat in range(players)])
