"""Is a seat's edge the game's or the bot's? One verdict from the seat tables of a ladder of agents.

An *edge* is one seat's win rate less another's. The two seats are picked from the data, so each test and interval
allows for the number of pairs that could have been picked.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from durbar.experiments.statistics.estimates import LEVEL
from durbar.experiments.statistics.multiple import holm
from durbar.experiments.wording import words

Kind = Literal["fair", "holds", "grows", "fades", "changes sides", "one bot", "some bots", "undecided"]
ALARM = 1 - LEVEL
FAIR_WITHIN = 0.025  # no rung shows an edge, and each win rate is known to within this
SLIGHT_TREND = 0.2  # as a share of the mean edge


@dataclass(frozen=True)
class Rung:
    agent: str
    rating: float
    wins: np.ndarray  # (games, seats): shares of the win in the agent's games against itself
    p_value: float  # of "every seat wins equally often"

    @property
    def extremes(self) -> tuple[int, int]:
        rates = self.wins.mean(axis=0)
        return int(rates.argmax()), int(rates.argmin())

    def edge(self, ahead: int, behind: int) -> tuple[float, float]:
        """With its standard error. A made-up game each way keeps that honest when all games come out alike."""
        leads = self.wins[:, ahead] - self.wins[:, behind]
        return float(leads.mean()), math.sqrt(np.append(leads, [-1, 1]).var(ddof=1) / len(leads))


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    sentence: str
    edges: pd.DataFrame  # by agent, for the two seats that the verdict is about
    seats: tuple[int, int]  # the one ahead, and the one behind
    course: str  # a sentence on how the edge changes from the weakest rung to the strongest
    more_games: int = 0  # for each rung that needs them, if undecided


def judge(rungs: Sequence[Rung], names: Sequence[str], skills_differ: bool = True) -> Verdict:
    """`rungs` go from weakest to strongest, and are played on unrelated seeds. `names` are the seats'."""
    return _Ladder(rungs, names, skills_differ).verdict()


class _Ladder:
    def __init__(self, rungs: Sequence[Rung], names: Sequence[str], skills_differ: bool) -> None:
        self.rungs, self.names, self.skills_differ = rungs, names, skills_differ
        self.pairs = math.comb(len(names), 2)
        self.z = float(special.ndtri(1 - ALARM / 2 / self.pairs))
        self.uneven = np.flatnonzero(holm(np.array([rung.p_value for rung in rungs])) < ALARM)
        # The verdict is about the strongest rung's edge. If that shows none, it is about the largest that another does.
        self.top, self.gaps = len(rungs) - 1, np.array([rung.edge(*rung.extremes)[0] for rung in rungs])
        largest = max(self.uneven.tolist(), key=self.gaps.__getitem__, default=self.top)
        self.reference: int = self.top if self.top in self.uneven else largest
        self.seats = self._seats()
        self.edges, self.errors = np.array([rung.edge(*self.seats) for rung in rungs]).T
        self.lows, self.highs = self.edges - self.z * self.errors, self.edges + self.z * self.errors
        self.trend = self._trend()
        self.steps = np.diff(self.edges) / np.hypot(self.errors[1:], self.errors[:-1])  # in standard errors
        self.subject = "{}'s edge over {}".format(*(names[seat] for seat in self.seats))

    def _seats(self) -> tuple[int, int]:
        """The reference's best and worst seat. The top rung has the fewest games, so the ladder breaks its ties."""
        reference = self.rungs[self.reference]
        pairs = [reference.extremes if np.ptp(reference.extremes) else (0, 1)]
        for ahead, behind in permutations(range(len(self.names)), 2) if self.top in self.uneven else ():
            edge, error = reference.edge(ahead, behind)
            if self.gaps[self.top] - edge < self.z * error < edge:
                pairs.append((ahead, behind))
        return max(pairs, key=lambda pair: sum(rung.edge(*pair)[0] for rung in self.rungs))

    def _trend(self) -> tuple[float, float, float, float]:
        """A weighted least-squares line through the edges against rating, read from one end to the other."""
        ratings, weights = np.array([rung.rating for rung in self.rungs]), self.errors**-2
        places = (ratings - ratings[0]) / np.ptp(ratings) if np.ptp(ratings) else np.linspace(0, 1, len(ratings))
        places -= np.average(places, weights=weights)
        error = float(weights @ places**2) ** -0.5
        change = float(weights @ (places * self.edges)) * error**2
        p = min(1.0, self.pairs * 2 * float(special.ndtr(-abs(change) / error)))
        return change, change - self.z * error, change + self.z * error, p

    def verdict(self) -> Verdict:
        kind, sentence, more = self._decide()
        games = [len(rung.wins) for rung in self.rungs]
        table = {"games": games, "edge": self.edges, "ci_low": self.lows.clip(-1), "ci_high": self.highs.clip(max=1)}
        edges = pd.DataFrame(table, pd.Index([rung.agent for rung in self.rungs], name="agent"))
        return Verdict(kind, sentence, edges, self.seats, self._course(), more)

    def _course(self) -> str:
        if self.steps.min() < -self.z and self.steps.max() > self.z:  # a line would describe neither part
            moves = [
                f"{'rises' if step > 0 else 'falls'} from {weaker.agent} to {stronger.agent}"
                for step, weaker, stronger in zip(self.steps, self.rungs, self.rungs[1:], strict=False)
                if abs(step) > self.z
            ]
            return f"{self.subject} does not move one way with skill: it {words.listed(moves)}."
        change = words.amount(*(100 * value for value in self.trend[:3]), signed=True)
        return (
            f"On a line fitted from weakest rung to strongest, {self.subject} changes by {change} "
            f"points of win rate ({words.p_value(self.trend[3])})."
        )

    def _decide(self) -> tuple[Kind, str, int]:
        if not len(self.uneven):
            return self._without_an_edge()
        if sentence := self._change_of_sides() if self.reference == self.top else self._reversal():
            return "changes sides", sentence, 0
        size = self.edges[self.reference]
        present = self.lows > 0
        present[self.reference] = True
        absent = ~present & (self.highs < size / 2)
        if absent.sum() == self.top and (self.gaps[self.uneven] >= size / 2).sum() == 1:
            caution = " That is the strongest, so it may yet be the game's, at a skill that only this bot has."
            is_top = self.reference == self.top and self.skills_differ
            where = self._sizes([self.reference]), self._sizes(np.flatnonzero(absent))
            return "one bot", f"{self.subject} belongs to one bot: {where[0]}, but {where[1]}.{caution * is_top}", 0
        sizes = self._sizes(range(len(self.rungs)))
        if self._has_a_trend(bool(present.all())):
            kind: Kind = "grows" if self.trend[0] > 0 else "fades"
            remains = ", though it shows at every level" * bool(present.all())
            return kind, f"{self.subject} {kind} with skill{remains}: {sizes}.", 0
        if present.all():
            return "holds", f"{self.subject} holds at every level: {sizes}.", 0
        if (present | absent).all():
            return "some bots", f"{self.subject} belongs to some bots, and does not follow skill: {sizes}.", 0
        # Within a third of the edge, a rung's interval will most likely leave out either zero or half of it.
        more = self._games_needed(np.where(present | absent, 0, self.z * self.errors), size / 3)
        return (
            "undecided",
            f"Whether {self.subject} holds across skill cannot be told yet: {sizes}. {_more(more)}",
            more,
        )

    def _without_an_edge(self) -> tuple[Kind, str, int]:
        seats = len(self.names)
        spread = float(special.ndtri(1 - ALARM / 2)) * math.sqrt(seats - 1) / seats
        reaches = spread / np.sqrt([len(rung.wins) for rung in self.rungs])
        if reaches.max() > FAIR_WITHIN:
            more = self._games_needed(reaches, FAIR_WITHIN)
            return "undecided", f"Whether any seat has an edge cannot be told yet. {_more(more)}", more
        room = max(
            np.abs(r.wins.mean(axis=0) - 1 / seats).max() + reach for r, reach in zip(self.rungs, reaches, strict=True)
        )
        size = f"{100 * room:.1f} points from an even {1 / seats:.1%}"
        return "fair", f"No seat has an edge at any level: the intervals put none more than {size}.", 0

    def _change_of_sides(self) -> str:
        """The strongest rung ranks two seats one way and a weaker one the other. Each is a best or a worst seat."""
        strong = self.rungs[self.top]
        for weak in self.rungs[: self.top]:
            for ahead, behind in (self.seats[0], weak.extremes[0]), self.seats, weak.extremes[::-1]:
                (now, error), (then, its_error) = strong.edge(ahead, behind), weak.edge(behind, ahead)
                if (now > self.z * error or (ahead, behind) == self.seats) and then > self.z * its_error:
                    return self._swap(ahead, behind, weak, strong)
        return ""

    def _reversal(self) -> str:
        """A stronger rung clearly has the edge the other way, and those above it lean at least half as far."""
        for index in reversed(range(self.reference + 1, len(self.rungs))):
            if self.highs[index] < 0 and self.edges[index:].max() <= self.edges[index] / 2:
                return self._swap(self.seats[1], self.seats[0], self.rungs[self.reference], self.rungs[index])
        return ""

    def _swap(self, ahead: int, behind: int, weak: Rung, strong: Rung) -> str:
        then, now = 100 * weak.edge(behind, ahead)[0], 100 * strong.edge(ahead, behind)[0]
        return (
            f"The edge changes sides: {self.names[ahead]} trails {self.names[behind]} by {then:.1f} points of win rate "
            f"with {weak.agent}, but leads by {now:.1f} with {strong.agent}."
        )

    def _has_a_trend(self, is_everywhere: bool) -> bool:
        """A significant slope, which no step clearly runs against, and which is not slight beside the edge itself."""
        change, *_, p = self.trend
        steps = np.sign(change) * self.steps
        is_slight = is_everywhere and abs(change) < SLIGHT_TREND * self.edges.mean()
        return bool(self.skills_differ and p < ALARM and steps.min() > -self.z and not is_slight)

    def _games_needed(self, reaches: np.ndarray, wanted: float) -> int:
        games = np.array([len(rung.wins) for rung in self.rungs])
        return words.round_up(max((games * ((reaches / wanted) ** 2 - 1)).max(), games[reaches.argmax()] / 2))

    def _sizes(self, indices: Sequence[int] | np.ndarray) -> str:
        parts = [f"{100 * self.edges[index]:z.1f} with {self.rungs[index].agent}" for index in indices]
        return words.listed([parts[0].replace(" with", " points of win rate with", 1), *parts[1:]])


def _more(games: int) -> str:
    return f"That needs about {words.count(games, 'more game')} on the least certain rung."
