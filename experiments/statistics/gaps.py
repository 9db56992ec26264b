"""Gaps between the best and the worst of several means, such as the seats' win rates.

Which two are compared is picked by their results, so every interval here allows for all the pairs.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from durbar.experiments.statistics.clusters import mean_of
from durbar.experiments.statistics.estimates import LEVEL, SHARE, Bounds, Estimate
from durbar.experiments.statistics.multiple import bonferroni

Pair = tuple[int, int]  # the one taken to be ahead, and the one behind
Leads = Mapping[Pair, Estimate]  # for every pair, both ways round


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


def leads_of(means: Sequence[Estimate]) -> Leads:
    """The means must come from the same clusters."""
    return {(one, other): means[one] - means[other] for one, other in permutations(range(len(means)), 2)}


def for_all_pairs(count: int, level: float = LEVEL) -> float:
    """The level at which the differences of all pairs among so many hold at once."""
    return bonferroni(math.comb(count, 2), level)


def gap(leads: Leads) -> Interval:
    """The best less the worst."""
    level = bonferroni(len(leads) / 2)
    values, lows, highs = zip(*(lead.clipped(level) for lead in leads.values()), strict=True)
    return Interval(max(values), max(0.0, *lows), max(highs))


def behind(results: np.ndarray, best: int, bounds: Bounds = SHARE) -> list[Interval]:
    """How far each row's mean is behind that of the row that did best. Each column is on common random numbers."""
    level, span = for_all_pairs(len(results)), bounds[1] - bounds[0]
    gaps = [Interval(*mean_of(results[best] - own, (-span, span)).clipped(level)) for own in results]
    gaps[best] = Interval(0, 0, 0)
    return gaps


def fall(before: Leads, after: Leads, known: Pair | None = None, level: float = LEVEL) -> Interval:
    """How much smaller the gap is `after`. Both must come from the same clusters.

    The fall is at least the least by which one lead before exceeds each lead after. `known` names that one, if other
    games have shown which it is; otherwise every pair is tried, at a stricter level. The upper end is found likewise.
    """
    candidates = [before[known]] if known and known in before else list(before.values())
    low = _exceeds_by(candidates, after.values(), level)
    high = -_exceeds_by(list(after.values()), before.values(), level)
    return Interval(gap(before).value - gap(after).value, low, high)


def rise(before: Leads, after: Leads, level: float = LEVEL) -> Interval:
    """The opposite of `fall`, with a second bound that is closer where little changes.

    A gap changes by no more than the lead of the pair that makes it, before or after.
    """
    level = bonferroni(2, level)
    fallen, least, most = fall(before, after, level=level)
    if before.keys() != after.keys():
        return Interval(-fallen, -most, -least)
    reach = max((after[pair] - before[pair]).interval(level)[1] for pair in before)
    return Interval(0 - fallen, max(-most, -reach), min(-least, reach))


def _exceeds_by(larger: Sequence[Estimate], smaller: Iterable[Estimate], level: float) -> float:
    level = bonferroni(len(larger), level)
    return max(min((one - other).interval(level)[0] for other in smaller) for one in larger)
