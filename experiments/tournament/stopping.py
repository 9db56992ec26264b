"""Stop when you know: the `[stop]` table of a config.

A run looks at its results only at game counts fixed in advance, so where it stops depends on the games alone, and
never on workers, batches or interruptions.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from durbar.engine.inputs import fold
from durbar.experiments.analysis import words
from durbar.experiments.tournament.config import Stop

if TYPE_CHECKING:
    import pandas as pd

FIRST_LOOK = 100
GROWTH = 1.15  # on average a run then plays 7% more games than it needed
MIN_BLOCKS = 30
COLUMNS = "lineup", "game_id", "block", "chance_seed", "status", "players", "seat", "agent", "win"


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["precise", "stronger", "not_stronger"]
    sentence: str
    figures: dict[str, float]


def looks(cap: int, cycle: int = 1) -> Iterator[int]:
    """The game counts at which to call `decide`: multiples of `cycle`, rising, the last at `cap` or just above."""
    games = 0
    while games < cap:
        games = math.ceil(min(max(FIRST_LOOK, games * GROWTH), cap) / cycle) * cycle
        yield games


def decide(stop: Stop, results: "pd.DataFrame") -> Verdict | None:
    """The verdict on one variant's games so far, or None to play on."""
    from durbar.experiments.analysis import tables

    if tables.forfeited(results).all():
        return None
    return _test(stop, results) if stop.precision is None else _measure(stop, results, stop.precision)


def _measure(stop: Stop, results: "pd.DataFrame", precision: float) -> Verdict | None:
    from durbar.experiments.analysis.seats import seat_advantage
    from durbar.experiments.analysis.win_rates import win_rates

    wins = results.drop(columns=["score", "rank"], errors="ignore")
    table = seat_advantage(wins, warn=False) if stop.of == "seats" else win_rates(wins)
    reach = 100 * max((table["ci_high"] - table["win_rate"]).max(), (table["win_rate"] - table["ci_low"]).max())
    if reach > precision or table["blocks"].min() < MIN_BLOCKS:
        return None
    sentence = f"Each {stop.of[:-1]}'s win rate is known to within {precision:g} points."
    return Verdict("precise", sentence, {"precision": precision, "reached": float(reach)})


def _test(stop: Stop, results: "pd.DataFrame") -> Verdict | None:
    """A generalised sequential probability ratio test on blocks, in its normal approximation."""
    from durbar.experiments.analysis import tables
    from durbar.experiments.analysis.intervals import Units

    rows = tables.finished(results, "agent")
    playing = {fold(name): name for name in rows["agent"].unique()}
    first, second = (playing.get(fold(str(name))) for name in (stop.agent, stop.against))
    if first is None or second is None:
        return None
    units, wins = Units(rows), rows["win"].to_numpy()
    lead = units.mean(wins, (rows["agent"] == first).to_numpy())
    lead -= units.mean(wins, (rows["agent"] == second).to_numpy())
    low, high = stop.bounds
    ratio = (high - low) * (100 * lead.value - (low + high) / 2) / (100 * lead.error) ** 2
    # Wald's exact limits. His better-known approximate ones can exceed the stated error rates.
    lower, upper = math.log(stop.beta), -math.log(stop.alpha)
    if lower < ratio < upper or lead.units < MIN_BLOCKS:
        return None
    figures = {"lead": 100 * lead.value, "log_likelihood_ratio": ratio, "lower": lower, "upper": upper}
    seen = f"It led by {100 * lead.value:+z.1f} points over {words.count(units.count, 'block')}."
    if ratio >= upper:
        claim = f"{first} passes: its lead over {second} in win rate is more than {low:g} points"
        return Verdict("stronger", f"{claim} (error rate {100 * stop.alpha:g}%). {seen}", figures)
    claim = f"{first} fails: its lead over {second} in win rate is less than {high:g} points"
    return Verdict("not_stronger", f"{claim} (error rate {100 * stop.beta:g}%). {seen}", figures)
