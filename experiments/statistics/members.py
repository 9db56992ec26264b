"""The mean over a set of independently trained players, whose differences are a doubt beside the luck of the games."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from durbar.experiments.statistics.estimates import LEVEL, Estimate, t_quantile, widest


@dataclass(frozen=True)
class _OfMembers(Estimate):
    members: Sequence[Estimate] = ()

    def __sub__(self, other: Estimate) -> Estimate:
        """Member by member."""
        assert isinstance(other, _OfMembers)
        return across([one - another for one, another in zip(self.members, other.members, strict=True)])


def across(members: Sequence[Estimate], least_spread: float = 0, level: float = LEVEL) -> Estimate:
    """Each member is measured on games of its own. The interval is at least Student's over the members' values.

    A few values give a poor standard deviation, so other figures of the same members may set a `least_spread` for it.
    """
    count = len(members)
    if count == 1:
        return members[0]
    values = np.array([member.value for member in members])
    spread = max(float(values.std(ddof=1)), least_spread)
    return _OfMembers(
        value=float(values.mean()),
        variance=sum(member.variance for member in members) / count**2,
        skew=sum(member.skew for member in members) / count**3,
        clusters=count**2 / sum(1 / max(member.clusters, 1) for member in members),
        bounds=widest(*(member.bounds for member in members)),
        least_reach=t_quantile(count, level) * spread / math.sqrt(count),
        members=members,
    )


def agreement(members: Sequence[Estimate]) -> float:
    """The p-value of Cochran's Q test of "these all measure one thing"."""
    if len(members) < 2:
        return 1.0
    values = np.array([member.value for member in members])
    weights = np.array([max(member.error, 1e-9) for member in members]) ** -2
    return float(special.chdtrc(len(members) - 1, weights @ (values - np.average(values, weights=weights)) ** 2))
