"""A verdict in words that a publisher understands: the answer first, and then how it changes with skill."""

from collections.abc import Sequence

from durbar.experiments.studies.verdict import Verdict
from durbar.experiments.wording import words


class Telling:
    def __init__(self, verdict: Verdict, names: Sequence[str]) -> None:
        """`names` are the seats'."""
        self.verdict, self.names = verdict, names
        self.objective = verdict.top.scale.objective
        self.subject = "{}'s edge over {}".format(*(names[seat] for seat in verdict.seats))

    def answer(self) -> str:
        """What the strongest players show, for every seat."""
        top = self.verdict.top
        who = "With perfect play" if top.solution else f"With the strongest, {top.agent}"
        if len(top.members) > 1:
            who += f" ({len(top.members)} networks)"
        outcomes = [f"{self.names[seat]} {self._outcome(seat)}" for seat in top.scale.seats]
        even = f"{top.even:.1%}" if self.objective == "wins" else f"{top.even:z.3g}"
        return f"{who}, {self._gist()}: {words.listed(outcomes)}, where even is {even}."

    def _outcome(self, seat: int) -> str:
        value, low, high = self.verdict.top.value(seat).clipped(self.verdict.level)
        is_exact = self.verdict.top.solution and high - low < self.verdict.margin / 10
        return words.outcome(self.objective, value, *(value, value) if is_exact else (low, high))

    def _gist(self) -> str:
        verdict = self.verdict
        within = f"within {self._margin()} of even"
        if verdict.favoured is not None:
            favoured = f"{self.names[verdict.favoured]} is favoured"
            return f"{favoured}, though every seat is {within}" if verdict.is_even[-1] else favoured
        if verdict.is_even[-1]:
            return f"every seat is {within}"
        if verdict.is_uneven[-1]:
            return f"{self.names[int(verdict.excesses[-1, :, 2].argmin())]} is at a disadvantage"
        return "it cannot be told yet whether a seat is favoured"

    def _margin(self) -> str:
        return f"{100 * self.verdict.margin:g} points" if self.objective == "wins" else f"{self.verdict.margin:g}"

    def members(self) -> str:
        """A sentence if the strongest players clearly disagree, and by more than the margin."""
        top = self.verdict.top
        values = {seat: [member.value for member in top.by_member(seat)] for seat in top.scale.seats}
        seat = max(values, key=lambda seat: max(values[seat]) - min(values[seat]))
        if not self.verdict.members_disagree or max(values[seat]) - min(values[seat]) <= self.verdict.margin:
            return ""
        each = [f"{value:.1%}" if self.objective == "wins" else f"{value:+z.3g}" for value in values[seat]]
        return f"The answer depends on the player: the networks give {self.names[seat]} {words.listed(each)}."

    def skill(self) -> str:
        """How the answer changes from the weakest rung to the strongest."""
        verdict, subject = self.verdict, self.subject
        match verdict.kind:
            case "fair":
                return f"The game is fair: with each of these players, every seat is within {self._margin()} of even."
            case "changes sides":
                return self._reversal()
            case "one bot":
                return f"{subject} belongs to one bot: {self._sizes()}.{self._caution()}"
            case "some bots":
                return f"{subject} belongs to some bots: {self._sizes()}."
            case "holds":
                return f"{subject} holds at every level: {self._sizes()}."
            case "grows" | "fades":
                remains = ", though it shows at every level" if all(edge.low > 0 for edge in verdict.edges) else ""
                return f"{subject} {verdict.kind} with skill{remains}: {self._sizes()}."
        if not verdict.is_uneven.any():
            return "Whether the game is fair at every level cannot be told yet."
        if not verdict.skills_differ:
            return f"The duels tell no two players apart, so nothing is known of skill. {subject} is {self._sizes()}."
        return f"Whether {subject} holds across skill cannot be told yet: {self._sizes()}."

    def course(self) -> str:
        """A sentence on the size of the change, where the verdict follows one edge up the ladder."""
        verdict, rungs = self.verdict, self.verdict.rungs
        if verdict.kind in ("fair", "changes sides") or not (verdict.skills_differ and verdict.is_uneven.any()):
            return ""
        if 1 in verdict.steps and -1 in verdict.steps:
            moves = [
                f"{'rises' if step > 0 else 'falls'} from {weaker.agent} to {stronger.agent}"
                for step, weaker, stronger in zip(verdict.steps, rungs, rungs[1:], strict=False)
                if step
            ]
            return f"{self.subject} does not move one way with skill: it {words.listed(moves)}."
        top = len(rungs) - 1
        # A trend may rest on a cheaper rung, whose games are more.
        shown = next((rung for rung in range(top, 0, -1) if verdict.trend and verdict.change(0, rung).is_clear), top)
        stronger = "the strongest" if shown == top else rungs[shown].agent
        change = words.difference(self.objective, *verdict.change(0, shown))
        return f"From the weakest to {stronger}, {self.subject} changes by {change}."

    def _caution(self) -> str:
        if self.verdict.reference < len(self.verdict.rungs) - 1 or not self.verdict.skills_differ:
            return ""
        return " That bot is the strongest, so the edge may yet be the game's, at a skill that only this bot has."

    def _reversal(self) -> str:
        assert self.verdict.reversal
        (ahead, behind), weak, strong = self.verdict.reversal
        then = words.difference(self.objective, weak.edge(behind, ahead).value)
        now = words.difference(self.objective, strong.edge(ahead, behind).value)
        return (
            f"The edge changes sides: {self.names[ahead]} trails {self.names[behind]} by {then} with {weak.agent}, "
            f"but leads by {now} with {strong.agent}."
        )

    def _sizes(self) -> str:
        sizes = [words.difference(self.objective, edge.value) for edge in self.verdict.edges]
        sizes[1:] = [size.split()[0] for size in sizes[1:]]  # the unit is said once
        return words.listed([f"{size} with {rung.agent}" for size, rung in zip(sizes, self.verdict.rungs, strict=True)])
