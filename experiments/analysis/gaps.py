"""Whether a change narrowed the gap between the best and the worst seat."""

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.statistics import gaps
from durbar.experiments.statistics.estimates import SHARE, seen_range


def fall_in_gap(
    before: pd.DataFrame, after: pd.DataFrame, extremes: gaps.Pair | None = None, objective: str = "wins"
) -> dict[str, float]:
    """How much smaller the gap between best and worst seat is `after`, with a 95% interval, paired by seed.

    `extremes` are the best and worst seats `before`, if other games have shown which they are.
    """
    before, after = _seat_rows(before), _seat_rows(after)
    both = pd.concat([before, after], ignore_index=True)
    clusters, seats = tables.clusters(both), both["seat"].to_numpy()
    values = both[tables.FIGURES[objective]].to_numpy()
    bounds = SHARE if objective == "wins" else seen_range(values)

    def leads(where: np.ndarray, players: int) -> gaps.Leads:
        return gaps.leads_of([clusters.mean(values, where & (seats == seat), bounds) for seat in range(players)])

    is_after = np.arange(len(both)) >= len(before)
    old = leads(~is_after, tables.count_players(before))
    new = leads(is_after, tables.count_players(after))
    fall, most = gaps.fall(old, new, extremes), bounds[1] - bounds[0]
    return {
        "before": gaps.gap(old).value,
        "after": gaps.gap(new).value,
        "fall": fall.value,
        "ci_low": max(fall.low, -most),
        "ci_high": min(fall.high, most),
    }


def _seat_rows(results: pd.DataFrame) -> pd.DataFrame:
    chunk = Chunk(results).whole_blocks()
    if chunk.rows.empty:
        chunk = Chunk(results).finished()
    return chunk.by_side(chunk.sides()).rows
