"""Whether a change narrowed the gap between the best and the worst seat."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from durbar.experiments.analysis.intervals import LEVEL, Estimate, Units
from durbar.experiments.analysis.pieces import Piece
from durbar.experiments.analysis.tables import count_players


def _seat_rows(results: pd.DataFrame) -> pd.DataFrame:
    rows = Piece(results).whole_blocks().rows
    return rows if len(rows) else Piece(results).finished().rows


def extreme_seats(results: pd.DataFrame) -> tuple[int, int]:
    """The seats that win most and least, in results of one variant."""
    rates = _seat_rows(results).groupby("seat")["win"].mean().to_numpy()
    return int(rates.argmax()), int(rates.argmin())


def fall_in_gap(before: pd.DataFrame, after: pd.DataFrame, extremes: tuple[int, int] | None = None) -> dict[str, float]:
    """How much smaller the gap between best and worst seat is `after`, with a 95% interval, paired by seed.

    A gap is the largest difference between two seats. So the fall is at least the least by which one difference before
    exceeds each difference after. `extremes` names that one, if other games have shown which it is; otherwise every
    pair is tried, at a stricter level. The upper end is found likewise.
    """
    sides = _seat_rows(before), _seat_rows(after)
    both = pd.concat(sides, ignore_index=True)
    units, is_after = Units(both), np.arange(len(both)) >= len(sides[0])
    old, new = (
        _differences(units, both, is_after == bool(side), count_players(rows)) for side, rows in enumerate(sides)
    )

    def at_least(larger: Sequence[Estimate], smaller: Sequence[Estimate]) -> float:
        level = 1 - (1 - LEVEL) / len(larger)
        return max(min((one - other).interval(level)[0] for other in smaller) for one in larger)

    gaps = [max(difference.value for difference in side.values()) for side in (old, new)]
    low = at_least([old[extremes]] if extremes in old else list(old.values()), list(new.values()))
    high = -at_least(list(new.values()), list(old.values()))
    return {
        "before": gaps[0],
        "after": gaps[1],
        "fall": gaps[0] - gaps[1],
        "ci_low": max(low, -1),
        "ci_high": min(high, 1),
    }


def _differences(units: Units, rows: pd.DataFrame, where: np.ndarray, seats: int) -> dict[Any, Estimate]:
    rates = [units.mean(rows["win"].to_numpy(), where & (rows["seat"].to_numpy() == seat)) for seat in range(seats)]
    return {(a, b): rates[a] - rates[b] for a, b in itertools.permutations(range(seats), 2)}
