"""From the games of an assessment to its findings and tables."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.games import AnyGame
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.analysis.tables import FIGURES
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.studies.measuring import pooled
from durbar.experiments.studies.players import ONE_NETWORK, SHIPPED, TRAINED, Players
from durbar.experiments.studies.rungs import Rung, Scale, Solution
from durbar.experiments.studies.telling import Telling
from durbar.experiments.studies.verdict import Verdict
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import RETURNS, WINS, other_story, partners

MARGIN = 0.02  # of win rate, or of the standard deviation of a seat's return
INTERVAL = ["value", "ci_low", "ci_high"]


@dataclass(frozen=True)
class Played:
    mirrors: list[list[pd.DataFrame]]  # by rung, as listed, and by member
    duels: list[pd.DataFrame]  # of each rung but the first, against a table of the one before
    probe: pd.DataFrame | None  # of the last rung with more search, against a table of it
    solutions: dict[str, Solution]  # by the rungs that play one
    is_in_order: bool  # the last rung is known to be the best, unless the duels clearly deny it
    best: Players


def judge(
    played: Played, game: AnyGame, objective: str, margin: float | None
) -> tuple[list[str], dict[str, Any], list[str]]:
    """The conclusions, the values and the notices of a result."""
    with warnings.catch_warnings(action="ignore", category=DoubtWarning):  # they join the notices
        judged = _Judgement(played, game, objective, margin)
        return judged.conclusions(), judged.values(), judged.notices()


class _Judgement:
    def __init__(self, played: Played, game: AnyGame, objective: str, margin: float | None) -> None:
        self.played, self.game, self.objective = played, game, objective
        self.mirrors = {str(members[0]["agent"].iloc[0]): members for members in played.mirrors}
        self.listed = list(self.mirrors)
        self.seats = {name: seat_advantage(pooled(self.mirrors[name]), objective=objective) for name in self.ranked}
        scale = Scale.of([rows for members in played.mirrors for rows in members], game, objective)
        rungs = [self._rung(name, scale) for name in self.ranked]
        skills_differ = bool(self.played.solutions or self.leads.any() or _is_clear(self.ratings).any())
        self.verdict = Verdict(rungs, _margin(margin, rungs), skills_differ)
        self.telling = Telling(self.verdict, game.seat_names)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        duels = pd.concat(self.played.duels, ignore_index=True)
        return ratings(duels, anchor=self.listed[0], objective=self.objective).reindex(self.listed)

    @cached_property
    def leads(self) -> np.ndarray:
        """For each duel: 1 if the later rung clearly beats the table's mean, -1 if it clearly trails it, or else 0."""
        means = [rows[FIGURES[self.objective]].mean() for rows in self.played.duels]
        _, lows, highs = self.duels[WINS if self.objective == "wins" else RETURNS].to_numpy().T
        return np.asarray((lows > means).astype(int) - (highs < means))

    @cached_property
    def ranked(self) -> list[str]:
        """Weakest first."""
        by_rating = list(self.ratings.sort_values("rating", kind="stable").index)
        if self.played.solutions:
            return sorted(by_rating, key=self.played.solutions.__contains__)
        if self.played.is_in_order and -1 not in self.leads:
            return self.listed
        return by_rating

    def _rung(self, name: str, scale: Scale) -> Rung:
        rung = Rung.of(name, scale, self.mirrors[name])
        if name in self.played.solutions:
            return replace(rung, solution=self.played.solutions[name].by_side(scale))
        if "repeated" in self.seats[name]:  # each member's one game is all its evidence
            return replace(rung, members=[games[:1] for games in rung.members])
        return rung

    @property
    def repeating(self) -> list[str]:
        return [rung.agent for rung in self.verdict.rungs if "repeated" in self.seats[rung.agent] and not rung.solution]

    @property
    def games_needed(self) -> int:
        return 0 if self.repeating else self.verdict.games_needed

    @property
    def more_games(self) -> int:
        fewest = min((rung.games for rung in self.verdict.rungs if not rung.solution), default=0)
        return max(0, self.games_needed - fewest)

    def conclusions(self) -> list[str]:
        headline = [self._answer(), self._players(), self.telling.skill(), self._advice()]
        sentences = [" ".join(filter(None, headline)), self._other_story(), self.telling.course()]
        return list(filter(None, [*sentences, self._strength(), self._distances()]))

    def _answer(self) -> str:
        top = self.verdict.top
        if top.agent in self.repeating:
            return f"The strongest, {top.agent}, played one game over and over, so it gives no verdict on the seats."
        if "drawn" not in self.seats[top.agent]:
            return self.telling.answer()
        if top.solution:
            return "With perfect play the game is a draw, and so no seat is favoured."
        return f"Every game of the strongest, {top.agent}, was a draw. {self.telling.answer()}"

    def _players(self) -> str:
        top = self.verdict.top
        is_one_network = len(top.members) == 1 and top.agent.partition("(")[0].endswith(SHIPPED)
        return ONE_NETWORK if is_one_network else self.telling.members()

    def _advice(self) -> str:
        if self.verdict.kind != "undecided" and not self.verdict.needs_members:
            return ""
        if self.repeating:
            return f"More games would add nothing, since {words.listed(self.repeating)} repeated one game."
        if self.verdict.needs_members:
            members = 2 * len(self.verdict.top.members)
            return f"More games would not settle that, but more networks may: add --members {members}."
        if not self.more_games:
            return ""
        more = words.count(self.more_games, "more game")
        return f"That needs about {more}: go on with --games {self.games_needed} in place of any --games or --minutes."

    def _other_story(self) -> str:
        """Where the game has stakes, the seat that wins most often need not be the one that gains most."""
        table = self.seats[self.verdict.top.agent].rename(index=dict(enumerate(self.game.seat_names)))
        return other_story(table) if "returns" in (self.objective, self.game.objective) else ""

    def _strength(self) -> str:
        """How good the strongest players are."""
        top, played = self.verdict.top, self.played
        if top.solution:
            return self._how_solved(top.solution)
        if played.is_in_order and top.agent != self.listed[-1]:
            return f"{self.listed[-1]} is weaker than {top.agent}, so both may be too weak: stronger play may differ."
        if played.probe is None:
            return "How far these players are from the best was not measured, and stronger play may differ."
        (challenger,) = set(played.probe["agent"]) - {top.agent}
        line = win_rates(played.probe, objective=self.objective).loc[challenger]
        result = f"With more search, {challenger} {self._outcome(line)} against a table of {top.agent}"
        gain = ratings(played.probe, anchor=top.agent, objective=self.objective).loc[challenger]
        if gain["ci_high"] < 0:
            return f"{result}. So more search makes these players worse, and stronger play may differ."
        if gain["ci_low"] > 0:
            remedy = " More --minutes, in a new folder, train better ones." if played.best.name == TRAINED else ""
            return f"{result}. So these players can be beaten, and may be too weak: stronger play may differ.{remedy}"
        return f"{result}, which is no clear gain. The game is not solved, so stronger play may differ."

    def _how_solved(self, solution: Solution) -> str:
        most = (
            f"more than {words.difference(self.objective, max(solution.error, 0.001))}"
            if solution.error
            else "anything"
        )
        sentence = f"The game is solved: no seat gains {most} by playing otherwise."
        if len(set(self.verdict.top.scale.sides)) > 2:
            sentence += " With more than two sides, other choices between equally good moves may give other figures."
        return sentence

    def _outcome(self, line: Any) -> str:
        return words.outcome(self.objective, *line[WINS if self.objective == "wins" else RETURNS])

    @cached_property
    def duels(self) -> pd.DataFrame:
        pairs = list(zip(self.listed[1:], self.listed, strict=False))
        lines = [
            win_rates(rows, objective=self.objective).loc[agent]
            for (agent, _), rows in zip(pairs, self.played.duels, strict=True)
        ]
        table = pd.DataFrame(lines, pd.MultiIndex.from_tuples(pairs, names=["agent", "against"]))
        return table[["games", *WINS, *(RETURNS if self.objective == "returns" else ())]].astype({"games": int})

    def _distances(self) -> str:
        pairs: list[Any] = list(self.duels.index)
        steps = [f"{a} {self._outcome(self.duels.loc[a, b])} against a table of {b}" for a, b in pairs]
        even = f"Where even is {1 / self.game.players:.1%}" if self.objective == "wins" else "In the duels"
        sentence = f"{even}, {words.listed(steps)}."
        alike = [f"{a} from {b}" for (a, b), lead in zip(pairs, self.leads, strict=True) if not lead]
        if alike:
            sentence += (
                f" These games do not tell {words.listed(alike)}, so the ladder may span less skill than it seems to."
            )
        return sentence

    def notices(self) -> list[str]:
        rungs, names, sides = self.verdict.rungs, self.game.seat_names, self.verdict.top.scale.sides
        measured = [rung.agent for rung in rungs if not rung.solution]
        doubts = [f"With {name}: {doubt}" for name in measured for doubt in self.seats[name].attrs["doubts"]]
        teams = [[name for name, side in zip(names, sides, strict=True) if side == one] for one in sorted(set(sides))]
        return [partners(teams), *doubts]

    def values(self) -> dict[str, Any]:
        verdict, top = self.verdict, self.verdict.top
        seats = pd.Index(top.scale.seats, name="seat")
        by_member = zip(*map(top.by_member, seats), strict=True)
        members = [pd.DataFrame([one.clipped() for one in own], seats, INTERVAL) for own in by_member]
        edges = pd.DataFrame(verdict.edges, pd.Index(self.ranked, name="agent"), ["edge", "ci_low", "ci_high"])
        edges.insert(0, "games", [rung.games for rung in verdict.rungs])
        tables = pd.concat(self.seats, names=["agent"])
        return {
            "verdict": verdict.kind,
            "objective": self.objective,
            "margin": verdict.margin,
            "even": top.even,
            "favoured": verdict.favoured,
            "answer": pd.DataFrame([top.value(seat).clipped(verdict.level) for seat in seats], seats, INTERVAL),
            "members": pd.concat(dict(enumerate(members)), names=["member"]),
            "seats": tables.drop(columns=["confounded", "blocks", "repeated", "drawn"], errors="ignore"),
            "edges": edges,
            "edge_seats": verdict.seats,
            "ratings": self.ratings.reindex(self.ranked),
            "duels": self.duels,
            "more_games": self.more_games,
        }


def _is_clear(rated: pd.DataFrame) -> np.ndarray:
    return ((rated["ci_low"] > 0) | (rated["ci_high"] < 0)).to_numpy()


def _margin(given: float | None, rungs: list[Rung]) -> float:
    if rungs[-1].scale.objective == "wins":
        return MARGIN if given is None else given / 100 if given >= 0.5 else given  # no share of a half is a margin
    spreads = (float(np.vstack(rung.members).std(axis=0).mean()) for rung in reversed(rungs))
    return given or float(f"{MARGIN * next(filter(None, spreads), 1):.2g}")
