"""What a change does, in a few sentences that a publisher understands."""

from collections.abc import Callable

import numpy as np

from durbar.experiments.analysis.measures import CORE, GAP, Line
from durbar.experiments.studies.measuring import Measures, shown
from durbar.experiments.wording import words

SLIGHT_SHARE, SLIGHT_AMOUNT = 0.05, 0.1  # a change that is almost nothing: in a share, and as a part of an amount
MAX_SUBJECTS, MAX_OTHERS = 4, 3
WHOLE = *CORE, "periods", "winning_score"  # the measures of the game as a whole, on which the answer rests


class Contrast:
    """Of one variant with the baseline."""

    def __init__(self, measured: Measures, name: str, concerns: Callable[[str], bool]) -> None:
        """`concerns` says whether a measure is about the thing that changed."""
        self.measured, self.name, self.baseline = measured, name, next(iter(measured.variants))
        lines = measured.lines | measured.choices
        self.before = {measure: line for (variant, measure), line in lines.items() if variant == self.baseline}
        self.after = {measure: line for (variant, measure), line in lines.items() if variant == name}
        self.core = [one for one in WHOLE if one in self.before and one in self.after and measured.is_telling(one)]
        own = [measure for measure in self.after if measure not in WHOLE]
        is_same_game = len(self.before.keys() & own) > len(own) / 2
        is_new = {measure: is_same_game and measure not in self.before and self._is_common(measure) for measure in own}
        self.subjects = [measure for measure in own if concerns(measure) or is_new[measure]][:MAX_SUBJECTS]
        self.others = [one for one in own if one not in self.subjects and self.after[one].is_clear]

    def _is_common(self, measure: str) -> bool:
        """Or else the baseline may only have missed it by luck."""
        value = self.after[measure].value
        return value.high - value.low < max(value.value, 0.5 * self.after[measure].is_share)

    def slight(self, measure: str) -> float:
        if self.after[measure].is_share:
            return SLIGHT_SHARE
        if measure in (GAP, "skill"):  # in returns; a share's standard deviation is up to a half
            return 2 * SLIGHT_SHARE * float(self.measured.variants[self.baseline][0].results["score"].std())
        scales = (measure, "margin") if measure == "winning_score" else (measure,)  # which may lie around zero
        return SLIGHT_AMOUNT * max(abs(self.before[one].value.value) for one in scales if one in self.before)

    def is_slight(self, measure: str) -> bool:
        """Its whole interval is; and if it is clear, it is well within that."""
        line, slight = self.after[measure], self.slight(measure)
        is_within = -slight <= line.change.low and line.change.high <= slight
        return is_within and not (line.is_clear and abs(line.change.value) > slight / 2)

    @property
    def doubtful(self) -> list[str]:
        return [measure for measure in self.core if not (self.is_slight(measure) or self.after[measure].is_clear)]

    def growth_needed(self) -> float:
        """How many times the games would most likely settle the doubtful measures."""
        widths = [(self.after[one].change.high - self.after[one].change.low, self.slight(one)) for one in self.doubtful]
        return float(np.clip(max((width / max(slight, 1e-9)) ** 2 for width, slight in widths), 2, 20))

    def sentences(self, agent: str | None) -> list[str]:
        """`agent` is the one that the user put in place of the best players."""
        if repeating := [name for name in (self.baseline, self.name) if name in self.measured.repeating]:
            return [f"In {words.listed(repeating)} the players repeated one game, so it cannot be said what changes."]
        clear = sorted((one for one in self.core if self.after[one].is_clear), key=self._size, reverse=True)
        great = [measure for measure in clear if not self.is_slight(measure)]
        others = sorted(self.others, key=self._size, reverse=True)[:MAX_OTHERS]
        return [
            " ".join([self._gist(great, agent), *map(self._change, great)]),
            " ".join(map(self._change, self.subjects)),
            self._rest(),
            " ".join(["Some of the game's other measures change too.", *map(self._change, others)]) if others else "",
        ]

    def _size(self, measure: str) -> float:
        return abs(self.after[measure].change.value) / max(self.slight(measure), 1e-9)

    def _gist(self, great: list[str], agent: str | None) -> str:
        change = (f"As {agent} plays it, going" if agent else "Going") + f" from {self.baseline} to {self.name}"
        if great:
            return f"{change} makes a difference."
        if self.doubtful:
            return f"{change}: these games cannot yet tell whether the game as a whole changes."
        return f"{change}: this changes almost nothing in the game as a whole."

    def _rest(self) -> str:
        """On the measures that did not change much, or that may have."""
        steady = [measure for measure in self.core if self.is_slight(measure)]
        openings = {"There is little or no change in": steady, "A change cannot be ruled out in": self.doubtful}
        sentences = [
            f"{opening} {words.listed(list(map(self.measured.phrase, measures)))}."
            for opening, measures in openings.items()
            if measures
        ]
        return " ".join(sentences)

    def _change(self, measure: str) -> str:
        phrase, line = words.capital(self.measured.phrase(measure)), self.after[measure]
        if measure not in self.before:
            return f"{phrase} is {shown(line)}."
        before, after = (_plain(one, line) for one in (self.before[measure], line))
        if not line.is_clear:
            return f"{phrase} is {after}, against {before}, which is no clear change."
        scale = (100 if line.is_share else 1) * np.sign(line.change.value)
        size, *ends = (scale * value for value in line.change)
        by = words.amount(size, *sorted(ends)) + (" percentage points" if line.is_share else "")
        return f"{phrase} {'rises' if scale > 0 else 'falls'} from {before} to {after}, by {by}."


def _plain(line: Line, like: Line) -> str:
    """Its value alone, to as many places as the change of `like` has."""
    scale = 100 if line.is_share else 1
    places = min(2, words.decimals(scale * (like.change.high - like.change.low)))
    return f"{scale * line.value.value:z,.{places}f}" + ("%" if line.is_share else "")
