"""Stop when you know: the `[stop]` table of a config.

A run looks at its results only at game counts fixed in advance, so where it stops depends on the games alone, and
never on workers, batches or interruptions.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis.matching import matched_seatings
from durbar.experiments.tournament.config import Stop
from durbar.experiments.wording import words

if TYPE_CHECKING:
    from durbar.experiments.analysis.checks import Checked
    from durbar.experiments.analysis.chunks import Results
    from durbar.experiments.storage.runs import Run

FIRST_LOOK = 100
GROWTH = 1.15  # on average a run then plays 7% more games than it needed
MIN_BLOCKS = 30
_FIGURES = {"wins": "win rate", "returns": "mean return"}


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["precise", "stronger", "not_stronger", "repeats"]
    sentence: str
    figures: dict[str, float]


def check(stop: Stop, agents: Sequence[str], seatings: Iterable[Sequence[int]]) -> None:
    """Refuse, before any game is played, a test of two agents that this schedule cannot compare."""
    if stop.precision is None:
        one, other = (find("agent", str(name), agents) for name in (stop.agent, stop.against))
        if one == other:
            raise InputError(f"tests {one!r} against itself; name two different agents")
        matched_seatings((tuple(agents[index] for index in seating) for seating in seatings), one, other)


def looks(cap: int, cycle: int = 1) -> Iterator[int]:
    """The game counts at which to call `decide`: multiples of `cycle`, rising, the last at `cap` or just above."""
    games = 0
    while games < cap:
        games = math.ceil(min(max(FIRST_LOOK, games * GROWTH), cap) / cycle) * cycle
        yield games


def decide_on_run(stop: Stop, run: "Run", variant: str, games: int) -> Verdict | None:
    from durbar.experiments.analysis.chunks import Stored

    return decide(stop, Stored(run, quiet=True, games=games).only(variant))


def decide(stop: Stop, results: "Results") -> Verdict | None:
    """The verdict on one variant's games so far, or None to play on."""
    from durbar.experiments.analysis.checks import Checked, NoGamesError, objective_of
    from durbar.experiments.analysis.seatings import Seatings

    unused = ["score", "rank"] if objective_of(results) == "wins" else ["rank"]
    wins = results.drop(columns=[name for name in unused if name in results.columns])
    checked = Checked(wins, "agents", "game_id", "agent", whole_games=True)
    try:
        verdict = _test(stop, checked) if stop.precision is None else _measure(stop, wins, stop.precision)
    except NoGamesError:  # all were forfeited
        return None
    if verdict and not checked.seatings:
        checked.collect(Seatings)
    if any(seatings.deterministic for seatings in checked.seatings.values()):
        return Verdict("repeats", "The stopping rule has no answer, since the same games are played over and over.", {})
    return verdict


def _size(points: float, objective: str) -> str:
    """A point is a hundredth: of the games, or of a return."""
    return f"{points:g} points" if objective == "wins" else f"{points / 100:g}"


def _measure(stop: Stop, wins: "Results", precision: float) -> Verdict | None:
    from durbar.experiments.analysis.seats import seat_advantage
    from durbar.experiments.analysis.win_rates import win_rates
    from durbar.experiments.wording.seats import RETURNS, WINS

    table = seat_advantage(wins, warn=False) if stop.of == "seats" else win_rates(wins)
    objective = table.attrs["objective"]
    value, low, high = table[WINS if objective == "wins" else RETURNS].to_numpy().T
    reach = 100 * max((high - value).max(), (value - low).max())
    if reach > precision or table["blocks"].min() < MIN_BLOCKS:
        return None
    sentence = f"Each {stop.of[:-1]}'s {_FIGURES[objective]} is known to within {_size(precision, objective)}."
    return Verdict("precise", sentence, {"precision": precision, "reached": float(reach)})


def _test(stop: Stop, checked: "Checked") -> Verdict | None:
    """A generalised sequential probability ratio test on blocks, in its normal approximation."""
    from durbar.experiments.analysis.leads import Lead
    from durbar.experiments.analysis.win_rates import whose

    (tally,) = checked.collect(lambda: Lead(str(stop.agent), str(stop.against), checked.figure)).values()
    lead, (first, second) = tally.estimate(), tally.names
    low, high = stop.bounds
    ratio = (high - low) * (100 * lead.value - (low + high) / 2) / (100 * lead.error) ** 2
    # Wald's exact limits. His better-known approximate ones can exceed the stated error rates.
    lower, upper = math.log(stop.beta), -math.log(stop.alpha)
    if lower < ratio < upper or lead.clusters < MIN_BLOCKS:
        return None
    figures = {"lead": 100 * lead.value, "log_likelihood_ratio": ratio, "lower": lower, "upper": upper}
    objective = checked.objective
    led = f"{100 * lead.value:+z.1f} points" if objective == "wins" else f"{lead.value:+z.3f}"
    seen = f"It led by {led} over {words.count(tally.blocks, 'block')}."
    if tally.forfeits:
        seen += f" Forfeits count as losses: {whose(tally.forfeits)}."
    if ratio >= upper:
        claim = f"{first} passes: its lead over {second} in {_FIGURES[objective]} is more than {_size(low, objective)}"
        return Verdict("stronger", f"{claim} (error rate {100 * stop.alpha:g}%). {seen}", figures)
    claim = f"{first} fails: its lead over {second} in {_FIGURES[objective]} is less than {_size(high, objective)}"
    return Verdict("not_stronger", f"{claim} (error rate {100 * stop.beta:g}%). {seen}", figures)
