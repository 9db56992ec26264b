"""Whether a change narrowed the gap between the best and the worst seat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.statistics import gaps
from durbar.experiments.statistics.estimates import SHARE, Estimate, seen_range
from durbar.experiments.statistics.members import across


def fall_in_gap(means: Sequence[Sequence[Estimate]], extremes: gaps.Pair | None = None) -> dict[str, float]:
    """How much smaller the gap between best and worst seat is in the second of two `seat_means`, with a 95% interval.

    `extremes` are the best and worst seats in the first, if other games have shown which they are.
    """
    old, new = map(gaps.leads_of, means)
    before, after, fall = gaps.gap(old), gaps.gap(new), gaps.fall(old, new, extremes)
    return {
        "before": before.value,
        "after": after.value,
        "fall": fall.value,
        "ci_low": max(fall.low, -after.high),  # since no gap is below zero
        "ci_high": min(fall.high, before.high),
    }


def seat_means(settings: Sequence[Sequence[pd.DataFrame]], objective: str) -> list[list[Estimate]]:
    """By setting and seat, over the members. Each member has played every setting on the same seeds."""
    members = [_paired(list(map(_seat_rows, own)), objective) for own in zip(*settings, strict=True)]
    return [[across(seat) for seat in zip(*setting, strict=True)] for setting in zip(*members, strict=True)]


def _paired(settings: list[pd.DataFrame], objective: str) -> list[list[Estimate]]:
    rows = pd.concat(settings, ignore_index=True)
    clusters, seats, values = tables.clusters(rows), rows["seat"].to_numpy(), rows[tables.FIGURES[objective]].to_numpy()
    bounds = SHARE if objective == "wins" else seen_range(values)
    places = np.arange(len(settings)).repeat(list(map(len, settings)))
    return [
        [
            clusters.mean(values, (places == place) & (seats == seat), bounds)
            for seat in range(tables.count_players(own))
        ]
        for place, own in enumerate(settings)
    ]


def _seat_rows(results: pd.DataFrame) -> pd.DataFrame:
    chunk = Chunk(results).whole_blocks()
    if chunk.rows.empty:
        chunk = Chunk(results).finished()
    return chunk.by_side(chunk.sides()).rows
