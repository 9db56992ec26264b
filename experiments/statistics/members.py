"""The mean over a set of independently trained players, whose differences are a doubt beside the luck of the games."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from durbar.experiments.statistics.estimates import Estimate, t_quantile, widest

# More games draw no new members, so this needs no allowance for looking again. It leaves 2% for other false alarms.
MEMBERS_LEVEL = 0.97


def across(members: Sequence[Estimate]) -> Estimate:
    """Each member is measured on games of its own. The interval is at least Student's over the members' values."""
    count = len(members)
    if count == 1:
        return members[0]
    values = np.array([member.value for member in members])
    return Estimate(
        value=float(values.mean()),
        variance=sum(member.variance for member in members) / count**2,
        skew=sum(member.skew for member in members) / count**3,
        clusters=count**2 / sum(1 / member.clusters for member in members),
        bounds=widest(*(member.bounds for member in members)),
        least_reach=t_quantile(count, MEMBERS_LEVEL) * float(values.std(ddof=1)) / math.sqrt(count),
    )


def agreement(members: Sequence[Estimate]) -> float:
    """The p-value of Cochran's Q test of "these all measure one thing"."""
    if len(members) < 2:
        return 1.0
    values = np.array([member.value for member in members])
    weights = np.array([max(member.error, 1e-9) for member in members]) ** -2
    return float(special.chdtrc(len(members) - 1, weights @ (values - np.average(values, weights=weights)) ** 2))
