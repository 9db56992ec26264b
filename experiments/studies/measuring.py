"""The measures of one variant or of several, as a study stores them and speaks of them."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.games import AnyGame
from durbar.engine.terms import Terms
from durbar.experiments.analysis import measures, tables
from durbar.experiments.analysis.checks import DoubtWarning, objective_of
from durbar.experiments.analysis.games import POINTS
from durbar.experiments.analysis.measures import CORE, ENDED, GAP, Line, Lines, Observed, Variants
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.statistics.gaps import Interval
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import ACTIONS, Span
from durbar.experiments.studies.rungs import Scale, Solution
from durbar.experiments.studies.study import Study
from durbar.experiments.wording import words


def observe(
    study: Study, home: str, mirror: pd.DataFrame, duel: pd.DataFrame, strong: str, game: AnyGame, max_actions: int
) -> Observed:
    """`mirror` is what the study played in the subfolder `home`, and `duel` has `strong` among weaker players."""
    run, asked = Run(study.folder.path / home), Span(0, 0, len(mirror) // game.players)
    recorded = run.frame(run.shards(ACTIONS, None, asked))
    if "trace" in recorded and not game.draws_for_itself:  # the game is at hand, to play those through that lack one
        recorded["trace"] = recorded["trace"].astype(object).fillna(0)
    own = duel[duel["agent"] == strong]
    return Observed(game, objective_of(mirror), run.results(None, asked), recorded, own, max_actions)


class Measures:
    def __init__(self, variants: Variants, solutions: Sequence[Solution | None], weak: str) -> None:
        """`solutions` are by variant. `weak` is the agent that fills the table of weaker players."""
        first = next(iter(variants.values()))[0]
        self.game, self.objective, self.weak = first.game, first.objective, weak
        self.solutions = dict(zip(variants, solutions, strict=True))
        with warnings.catch_warnings(action="ignore", category=DoubtWarning):
            self.seats = {name: seat_advantage(pooled([one.results for one in own])) for name, own in variants.items()}
        self.repeating = [name for name in variants if "repeated" in self.seats[name] and not self.solutions[name]]
        self.variants = {
            name: [one.first_game() for one in own] if name in self.repeating else own for name, own in variants.items()
        }
        self.lines = measures.measures(self.variants)
        self.has_weaker = first.results["agent"].iloc[0] != weak
        if not self.has_weaker:  # a player among its like shows nothing of skill
            self.lines = {key: line for key, line in self.lines.items() if key[1] != "skill"}
        if all(solutions):
            self.lines |= self._exact_gaps()

    @cached_property
    def choices(self) -> Lines:
        return measures.choices(self.variants)

    @cached_property
    def comebacks(self) -> Lines:
        return measures.comebacks(self.variants)

    def _exact_gaps(self) -> Lines:
        gaps: dict[str, tuple[float, float]] = {}
        for name, solution in self.solutions.items():
            assert solution
            (one,) = self.variants[name]
            values, error = solution.by_side(Scale.of([one.results], one.game, self.objective))
            gaps[name] = float(np.ptp(values)), 2 * error
        before, doubt = next(iter(gaps.values()))
        lines: Lines = {}
        for name, (gap, error) in gaps.items():
            change = _around(gap - before, error + doubt) if lines else measures.NO_CHANGE
            lines[name, GAP] = Line(_around(gap, error), change, change.is_clear, self.objective == "wins")
        return lines

    def phrase(self, measure: str) -> str:
        """A measure within a sentence."""
        figure = "win rate" if self.objective == "wins" else "mean return"
        terms = self.game.ruleset.terms if self.game.ruleset else Terms()
        own = terms.measures.get(measure, tables.spoken(measure.removeprefix(POINTS)))
        topic, is_option, option = measure.partition(": ")
        phrases = {
            GAP: f"the gap between the best and the worst seat's {figure}",
            "decisions": "the number of decisions for each player",
            "margin": "the winning margin" + ("" if self.game.has_points else " in returns"),
            "draws": "the share of draws",
            "skill": f"a strong player's {figure} at a table of weaker ones",
            "comeback": "the share of wins from behind at halfway",
            "periods": f"the length in {self.game.period_name}s",
            "winning_score": "the winning score",
        }
        if measure in phrases:
            return phrases[measure]
        if measure.startswith(ENDED):
            return f"the share of games {measure}"
        if is_option:
            return f"the take rate of {option} among {topic.lower()}"
        if measure.startswith("chose_"):
            return f"a player's use of {measure.removeprefix('chose_')!r} in a game"
        return f"a player's score from {own}" if measure.startswith(POINTS) else f"a player's {own}"

    def labels(self, lines: Lines) -> dict[str, str]:
        """Headings, with units. Those of shares end in `(%)`."""
        return {
            measure: words.capital(self.phrase(measure).removeprefix("the ")) + (" (%)" if line.is_share else "")
            for (_, measure), line in lines.items()
        }

    def is_telling(self, measure: str) -> bool:
        """Where a game only says who won, its margin says nothing. Nor does a length that is always the same."""
        if measure == "periods":
            return len({end for (_, one), line in self.lines.items() if one == measure for end in line.value}) > 1
        return measure != "margin" or self.game.has_points or self.objective == "returns"

    def description(self) -> str:
        """Of the first variant."""
        name = next(iter(self.variants))
        if name in self.repeating:
            return ""
        known = (measure for measure in CORE[1:] if (name, measure) in self.lines and self.is_telling(measure))
        parts = [f"{self.phrase(measure)} is {shown(self.lines[name, measure])}" for measure in known]
        return f"As {name} plays it, {words.listed(parts)}. {self.weaker_ones()}"

    def weaker_ones(self) -> str:
        if self.has_weaker:
            return f"The weaker players are the agent {self.weak}."
        return f"No agent is weaker than {self.weak}, so the reward for skill is not measured."

    def values_of_one(self) -> dict[str, Any]:
        def alone(table: pd.DataFrame) -> pd.DataFrame:
            return table.droplevel("variant")[measures.COLUMNS[:3]]

        return {
            "measures": alone(measures.table(self.lines, "measure")),
            "comebacks": alone(measures.table(self.comebacks, "stage", "deficit")) if self.comebacks else None,
            "labels": self.labels(self.lines),
        }


def shown(line: Line) -> str:
    """Its value and interval."""
    return words.percent(*line.value) if line.is_share else words.amount(*line.value)


def pooled(members: list[pd.DataFrame]) -> pd.DataFrame:
    """As one agent's games."""
    return pd.concat(members, ignore_index=True).assign(agent_id="the set") if members[1:] else members[0]


def _around(value: float, error: float) -> Interval:
    error = max(error, 1e-6)  # for rounding
    return Interval(value, value - error, value + error)
