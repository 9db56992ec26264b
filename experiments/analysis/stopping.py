"""Stop when you know: the `[stop]` table of a config.

A run looks at its results only at game counts fixed in advance, so where it stops depends on the games alone, and
never on workers, batches or interruptions.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from durbar.engine.inputs import InputError, Schema, find, fold
from durbar.experiments.analysis import words

if TYPE_CHECKING:
    import pandas as pd

FIRST_LOOK = 100
GROWTH = 1.15  # on average a run then plays 7% more games than it needed
MIN_BLOCKS = 30


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["precise", "stronger", "not_stronger"]
    sentence: str
    figures: dict[str, float]


class Stop(Schema):
    """Either a `precision`, or a sequential test of `agent` `against` another. `decide` reads `COLUMNS`."""

    COLUMNS: ClassVar = ("lineup", "game_id", "block", "chance_seed", "status", "players", "seat", "agent", "win")

    precision: float | None = Field(None, le=50, description="Every 95% interval within this many points")
    of: Literal["seats", "agents"] = Field("seats", description="Whose win rates `precision` is about")
    agent: str | None = Field(None, description="The agent under test")
    against: str | None = Field(None, description="The agent that it is compared with")
    bounds: tuple[float, float] = Field((0.0, 5.0), description="Leads in win rate, in points: too small, and enough")
    alpha: float = Field(0.05, gt=0, lt=0.5, description="The risk of passing an agent at the lower bound")
    beta: float = Field(0.05, gt=0, lt=0.5, description="The risk of failing an agent at the upper bound")

    @field_validator("precision", mode="before")
    @classmethod
    def _points(cls, given: object) -> object:
        if isinstance(given, bool) or (isinstance(given, int | float) and given < 0.01):
            raise InputError("should be a number of percentage points from 0.01 up: 0.5 means 25% plus or minus 0.5%")
        return given

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        def changed(*names: str) -> bool:
            return any(getattr(self, name) != Stop.model_fields[name].default for name in names)

        if changed("precision", "of") and changed("agent", "against", "bounds", "alpha", "beta"):
            raise InputError("mixes two rules; keep precision and of, or agent, against, bounds, alpha and beta")
        if self.precision is None:
            if self.agent is None or self.against is None:
                raise InputError('needs a rule; give precision = 0.5, or agent = "NAME" and against = "NAME"')
            if fold(self.agent) == fold(self.against):
                raise InputError(f"tests {self.agent!r} against itself; name two different agents")
            if not -100 < self.bounds[0] < self.bounds[1] < 100:
                raise InputError("bounds are two leads in points between -100 and 100, the smaller first, as in [0, 5]")
        return self

    def check(self, agents: Sequence[str]) -> None:
        """Refuse a test of agents that are not among the run's."""
        for name in filter(None, (self.agent, self.against)):
            find("agent", name, agents)

    def looks(self, cap: int, cycle: int = 1) -> Iterator[int]:
        """The game counts at which to call `decide`: multiples of `cycle`, rising, the last at `cap` or just above."""
        games = 0
        while games < cap:
            games = math.ceil(min(max(FIRST_LOOK, games * GROWTH), cap) / cycle) * cycle
            yield games

    def decide(self, results: "pd.DataFrame") -> Verdict | None:
        """The verdict on one variant's games so far, or None to play on."""
        from durbar.experiments.analysis import tables

        if tables.forfeited(results).all():
            return None
        return self._test(results) if self.precision is None else self._measure(results, self.precision)

    def _measure(self, results: "pd.DataFrame", precision: float) -> Verdict | None:
        from durbar.experiments.analysis.seats import seat_advantage
        from durbar.experiments.analysis.win_rates import win_rates

        wins = results.drop(columns=["score", "rank"], errors="ignore")
        table = seat_advantage(wins, warn=False) if self.of == "seats" else win_rates(wins)
        reach = 100 * max((table["ci_high"] - table["win_rate"]).max(), (table["win_rate"] - table["ci_low"]).max())
        if reach > precision or table["blocks"].min() < MIN_BLOCKS:
            return None
        sentence = f"Each {self.of[:-1]}'s win rate is known to within {precision:g} points."
        return Verdict("precise", sentence, {"precision": precision, "reached": float(reach)})

    def _test(self, results: "pd.DataFrame") -> Verdict | None:
        """A generalised sequential probability ratio test on blocks, in its normal approximation."""
        from durbar.experiments.analysis import tables
        from durbar.experiments.analysis.intervals import Units

        rows = tables.finished(results, "agent")
        playing = {fold(name): name for name in rows["agent"].unique()}
        first, second = (playing.get(fold(str(name))) for name in (self.agent, self.against))
        if first is None or second is None:
            return None
        units, wins = Units(rows), rows["win"].to_numpy()
        lead = units.mean(wins, (rows["agent"] == first).to_numpy())
        lead -= units.mean(wins, (rows["agent"] == second).to_numpy())
        low, high = self.bounds
        ratio = (high - low) * (100 * lead.value - (low + high) / 2) / (100 * lead.error) ** 2
        # Wald's exact limits. His better-known approximate ones can exceed the stated error rates.
        lower, upper = math.log(self.beta), -math.log(self.alpha)
        if lower < ratio < upper or lead.units < MIN_BLOCKS:
            return None
        figures = {"lead": 100 * lead.value, "log_likelihood_ratio": ratio, "lower": lower, "upper": upper}
        seen = f"It led by {100 * lead.value:+z.1f} points over {words.count(units.count, 'block')}."
        if ratio >= upper:
            claim = f"{first} passes: its lead over {second} in win rate is more than {low:g} points"
            return Verdict("stronger", f"{claim} (error rate {100 * self.alpha:g}%). {seen}", figures)
        claim = f"{first} fails: its lead over {second} in win rate is less than {high:g} points"
        return Verdict("not_stronger", f"{claim} (error rate {100 * self.beta:g}%). {seen}", figures)
