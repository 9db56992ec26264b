"""Is a seat's edge the game's or the bot's? One verdict from a ladder of rungs, by the rules in `Verdict.kind`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Literal

import numpy as np
from scipy import special

from durbar.experiments.statistics.estimates import ALARM, Estimate
from durbar.experiments.statistics.gaps import Interval, Pair, for_all_pairs
from durbar.experiments.statistics.members import agreement
from durbar.experiments.statistics.multiple import bonferroni
from durbar.experiments.studies.rungs import Rung
from durbar.experiments.wording.words import round_up

Kind = Literal["fair", "holds", "grows", "fades", "changes sides", "one bot", "some bots", "undecided"]
LOOKS = 2.5  # how many fresh chances of a false alarm it comes to, to go on for as long as the verdict advises
SLIGHT_TREND = 0.2  # as a share of the mean edge
ROOM = 2.1  # standard errors, which the games that are advised leave between a fair game's interval and the margin


@dataclass(frozen=True)
class Verdict:
    rungs: Sequence[Rung]  # from weakest to strongest, each on seeds of its own
    margin: float  # how far from even a seat of a fair game may be
    skills_differ: bool = True  # or else nothing can be said of skill

    @property
    def top(self) -> Rung:
        return self.rungs[-1]

    @cached_property
    def level(self) -> float:
        """Of the seats' intervals, so that they hold all at once, at every rung and every look."""
        sides = len(set(self.top.scale.sides))
        return bonferroni(LOOKS * len(self.rungs) * (sides if sides > 2 else 1))

    @cached_property
    def excesses(self) -> np.ndarray:
        """Over an even share: (rungs, seats, value and the two ends of its interval)."""
        return np.array([[rung.excess(seat).clipped(self.level) for seat in rung.scale.seats] for rung in self.rungs])

    @cached_property
    def is_even(self) -> np.ndarray:
        """By rung: every seat's whole interval is within the margin."""
        return np.asarray(np.abs(self.excesses).max(axis=(1, 2)) <= self.margin)

    @cached_property
    def is_uneven(self) -> np.ndarray:
        """By rung: some seat's interval leaves out an even share. A slight edge can be even as well."""
        return np.asarray(((self.excesses[..., 1] > 0) | (self.excesses[..., 2] < 0)).any(axis=1))

    @cached_property
    def matters(self) -> np.ndarray:
        """By rung: it is uneven, and some seat seems to be further from even than the margin."""
        return np.asarray(self.is_uneven & (np.abs(self.excesses[..., 0]).max(axis=1) > self.margin))

    @property
    def favoured(self) -> int | None:
        """The seat that the strongest rung shows to be ahead of its share, and most so."""
        values, lows, _ = self.excesses[-1].T
        return int(np.where(lows > 0, values, -np.inf).argmax()) if (lows > 0).any() else None

    @cached_property
    def members_disagree(self) -> bool:
        seats = self.top.scale.seats
        return min(agreement(self.top.by_member(seat)) for seat in seats) < ALARM / len(seats)

    @cached_property
    def reference(self) -> int:
        """The rung whose edge is followed: the strongest, or if that is near level the most surely uneven."""
        if self.matters[-1] or not self.is_uneven.any():
            return len(self.rungs) - 1
        _, lows, highs = self.excesses.T
        return int(np.maximum(lows, -highs).max(axis=0).argmax())

    @cached_property
    def seats(self) -> Pair:
        """The reference's best and worst. Where its games leave those in doubt, the whole ladder breaks the tie."""
        values, lows, highs = self.excesses[self.reference].T
        overall = self.excesses[..., 0].sum(axis=0)
        could_lead = (highs >= values.max()) & (lows > 0) | (values == values.max())
        ahead = int(np.where(could_lead, overall, -np.inf).argmax())
        could_trail = (lows <= values.min()) & (highs < 0) | (values == values.min())
        could_trail[ahead] = False
        return ahead, int(np.where(could_trail, overall, np.inf).argmin())

    @cached_property
    def edges(self) -> list[Interval]:
        """By rung: the one seat's outcome less the other's."""
        return [self._interval(rung.edge(*self.seats)) for rung in self.rungs]

    def _interval(self, edge: Estimate) -> Interval:
        return Interval(*edge.clipped(for_all_pairs(len(self.top.scale.seats))))

    def change(self, weaker: int, stronger: int) -> Interval:
        """In the edge. Each end of the interval combines the ends that face it, by Newcombe's method."""
        level = bonferroni(len(self.rungs) - 1, for_all_pairs(len(self.top.scale.seats)))
        before, after = (Interval(*self.rungs[rung].edge(*self.seats).clipped(level)) for rung in (weaker, stronger))
        change = after.value - before.value
        below = np.hypot(after.value - after.low, before.high - before.value)
        above = np.hypot(after.high - after.value, before.value - before.low)
        return Interval(change, float(change - below), float(change + above))

    @cached_property
    def steps(self) -> list[int]:
        """From each rung to the next: 1 for a clear rise in the edge, -1 for a clear fall, and otherwise 0."""
        return [_sign(self.change(*step)) for step in pairwise(range(len(self.rungs)))]

    @cached_property
    def trend(self) -> int:
        """1 or -1 if the edge clearly changes from the weakest rung's, keeps half of that, and never turns back."""
        changes = [self.change(0, rung) for rung in range(1, len(self.rungs))]
        first = self.edges[0]
        for change in changes:
            sign = _sign(change)
            size = max(change.value, -first.value) if first.low > 0 else change.value  # an edge can fade only to none
            if sign and changes[-1].value / size >= 1 / 2 and -sign not in self.steps:
                return sign
        return 0

    @cached_property
    def reversal(self) -> tuple[Pair, Rung, Rung] | None:
        """Two seats, a rung at which the first is clearly behind, and a stronger one at which it is ahead.

        The lead is clear, or else that seat rises alone. Any rungs above must lean at least half as far. A lean within
        the margin, which shows or not as the luck falls, is an edge that has faded.
        """
        for strong, weak in combinations(np.flatnonzero(self.is_uneven)[::-1], 2):
            now, then = self.rungs[strong], self.rungs[weak]
            best, worst = int(now.means.argmax()), int(now.means.argmin())
            for pair in (best, int(then.means.argmax())), (int(then.means.argmin()), worst):
                edge = self._interval(now.edge(*pair))
                lasts = all(above.edge(*pair).value >= edge.value / 2 for above in self.rungs[strong + 1 :])
                is_clear = edge.low > 0 or self._rises_alone(pair[0], weak, strong)
                if lasts and is_clear and self.matters[strong] and self._interval(then.edge(*pair)).high < 0:
                    return pair, then, now
        return None

    def _rises_alone(self, seat: int, weak: int, strong: int) -> bool:
        """From clearly under its share, to being the one seat that is clearly over it."""
        ahead = np.flatnonzero(self.excesses[strong, :, 1] > 0).tolist()
        return bool(self.excesses[weak, seat, 2] < 0 and ahead == [seat] == [self.rungs[strong].means.argmax()])

    @cached_property
    def kind(self) -> Kind:
        """The first rule that fits."""
        if self.is_even.all():
            return "fair"
        if not self.is_uneven.any():
            return "undecided"
        if self.reversal:
            return "changes sides"
        size = self.edges[self.reference].value
        shows = [edge.low > 0 for edge in self.edges]
        lacks = [-size / 2 < edge.low <= 0 and edge.high < size / 2 for edge in self.edges]
        is_the_games = self.reference == len(self.rungs) - 1 and (self.top.solution or len(self.top.members) > 1)
        if sum(lacks) == len(self.rungs) - 1 and not is_the_games:
            return "one bot"
        if 1 in self.steps and -1 in self.steps and any(lacks):
            return "some bots"
        if not self.skills_differ:
            return "undecided"
        values = [edge.value for edge in self.edges]
        is_slight = all(shows) and abs(values[-1] - values[0]) < SLIGHT_TREND * np.mean(values)
        if self.trend and not is_slight:
            return "grows" if self.trend > 0 else "fades"
        if all(shows):
            return "holds"
        return "some bots" if sum(shows) + sum(lacks) == len(self.rungs) else "undecided"

    @cached_property
    def needs_members(self) -> bool:
        """Whether the strongest players' differences, which no number of games can lessen, leave them no answer."""
        return self.members_disagree and not (self.is_even[-1] or self.is_uneven[-1])

    @cached_property
    def games_needed(self) -> int:
        """For each rung, to settle an undecided verdict most of the time. It is 0 if more games would not help."""
        if self.kind != "undecided" or self.needs_members:
            return 0
        z = float(special.ndtri((1 + self.level) / 2))
        if self.is_uneven.any():  # an interval within a third of the edge will most likely leave out zero or half of it
            wanted = self.edges[self.reference].value / 3
            reaches = [0 if edge.low > 0 else (edge.high - edge.low) / 2 for edge in self.edges]
        else:
            wanted = self.margin * z / (z + ROOM)
            reaches = (np.ptp(self.excesses, axis=2).max(axis=1) / 2 * ~self.is_even).tolist()
        needs = [
            rung.games * max(2, (reach / wanted) ** 2)
            for rung, reach in zip(self.rungs, reaches, strict=True)
            if reach and not rung.solution
        ]
        return round_up(max(needs)) if needs else 0


def _sign(interval: Interval) -> int:
    return (interval.low > 0) - (interval.high < 0)
