"""What fresh games say of a setting that was chosen to even the seats."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from durbar.experiments.analysis.gaps import fall_in_gap, seat_means
from durbar.experiments.analysis.seats import fairness, seat_advantage
from durbar.experiments.statistics.estimates import ALARM, Estimate
from durbar.experiments.statistics.gaps import Pair, gap, leads_of
from durbar.experiments.studies.measuring import pooled
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import REPEATED


class Confirmation:
    """Of the baseline's games and then the choice's, by member and on the same seeds; or of the baseline's alone."""

    def __init__(self, runs: list[list[pd.DataFrame]], objective: str, extremes: Pair | None = None) -> None:
        self.objective, self.is_set = objective, len(runs[0]) > 1
        both = pd.concat(map(pooled, runs))
        self.gaps = fairness(both).drop(columns="p_adjusted")
        self.seats = self._seats(both)
        self.members = pd.concat(dict(enumerate(map(self._seats, runs[-1]))), names=["member"]) if self.is_set else None
        self.repeats = "repeated" in self.gaps
        means = seat_means(runs, objective)
        self.fall = fall_in_gap(means, extremes) if runs[1:] and not self.repeats else None
        if self.is_set:
            self._cover_members(means)

    def _seats(self, rows: pd.DataFrame) -> pd.DataFrame:
        return seat_advantage(rows.drop(columns=["score", "rank"] if self.objective == "wins" else ["rank"]))

    def _cover_members(self, means: list[list[Estimate]]) -> None:
        """The tables' own intervals and tests know only the luck of the games."""
        self.gaps[["ci_low", "ci_high"]] = [gap(leads_of(seats))[1:] for seats in means]
        ends = ["ci_low", "ci_high"] if self.objective == "wins" else ["score_low", "score_high"]
        self.seats[ends] = [seat.clipped()[1:] for seats in means for seat in seats]

    def _size(self, line: Mapping[Any, float], value: str) -> str:
        return words.difference(self.objective, line[value], line["ci_low"], line["ci_high"])

    def state(self) -> str:
        line = self.gaps.to_dict("records")[-1]
        games = words.count(line["games"], "fresh game")
        if line.get("repeated"):
            return f"{games} it played one game over and over."
        if "drawn" in self.seats and self.seats["drawn"].iloc[-1]:
            return f"{games} every game was a draw."
        state = "they are still not equal" if line["p_value"] < ALARM else "no seat advantage shows"
        apart = f"its best and worst seats are {self._size(line, 'gap')} apart"
        if self.is_set and line["p_value"] < ALARM and line["ci_low"] <= 0:
            return f"{games} {apart}. These networks leave an edge, but differ too much to say that others would."
        return f"{games} {apart}, and {state} ({words.p_value(line['p_value'])})."

    def verdict(self) -> str:
        if self.repeats:
            return REPEATED
        if not self.fall:
            return "That is the baseline: no other setting looked fairer."
        before = self._size(self.gaps.to_dict("records")[0], "gap")
        fall, low, high = self.fall["fall"], self.fall["ci_low"], self.fall["ci_high"]
        verb, change = ("falls", (fall, low, high)) if fall >= 0 else ("rises", (-fall, -high, -low))
        size = words.difference(self.objective, *change)
        sizes = f"than the baseline, whose gap is {before}: on the same seeds the gap {verb} by {size}."
        if low > 0:
            return f"It is confirmed as fairer {sizes}"
        if high < 0:
            return f"It is less fair {sizes}"
        more = "More games or members may tell." if self.is_set else "More games may tell."
        return f"It is not confirmed as fairer {sizes} {more if fall > 0 else 'That is no reason to change the game.'}"
