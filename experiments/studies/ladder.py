"""Choosing the agents of an assessment, and how many games each plays, from what they are measured to cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice

from durbar.agents.playbook import playbook_for
from durbar.agents.registry import searcher
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, parse_spec
from durbar.experiments.storage.shards import Span
from durbar.experiments.studies.players import SOLVED, Players
from durbar.experiments.tournament.batch import play_batch, unpack
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.wording.words import round_up

SIMULATIONS = 0, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 150, 200, 400, 800  # the settings of the top rung
FIXED_SIMULATIONS = 16  # where the user fixes the games, and so time decides nothing
TRIAL_SECONDS = 0.3
# Shares of the time. The rest is for starting workers, for the report, and for a trial that flattered an agent.
MIRROR_SHARE, EXTRA_SHARE, DUEL_SHARE, PROBE_SHARE = 0.5, 0.14, 0.08, 0.06
PROBE_TIMES, PROBE_LEAST = 4, 16  # the probe's simulations: so many times the top rung's, and at least so many
Rungs = Callable[[int], list[str]]  # for a number of simulations at the top
MIN_GAMES, MAX_GAMES, MAX_DUEL_GAMES = 100, 100_000, 4000


@dataclass(frozen=True)
class Allowance:
    minutes: float
    precision: float  # of the top rung's win rates, at 95%

    @classmethod
    def for_game(cls, game: AnyGame) -> "Allowance":
        """A game that cannot run long is answered sooner and more closely. Other games' stated lengths say little."""
        longest = game.game.max_game_length() if playbook_for(game.ruleset) else 0
        return cls(2, 0.015) if longest < 5000 else cls(10, 0.025) if longest < 100_000 else cls(10, 0.04)

    def games(self, players: int) -> int:
        """Enough for a seat that wins twice its share, with a little to spare for the interval's skew."""
        rate = min(0.5, 2 / players)
        return round_up(1.08 * rate * (1 - rate) * (1.96 / self.precision) ** 2)


@dataclass(frozen=True)
class Ladder:
    agents: list[str]  # as listed, which should be weakest first
    games: list[int]  # of each against itself
    duels: list[int]  # of each but the first, in one seat, against a table of the one before
    probe: str = ""  # the last with more search, which plays a table of it
    probe_games: int = 0

    @classmethod
    def empty(cls, agents: list[str]) -> "Ladder":
        return cls(agents, [0] * len(agents), [0] * len(agents[1:]))

    def with_probe(self) -> "Ladder":
        """The last rung must be able to search."""
        name, _, parameters = self.agents[-1].partition("(")
        simulations = parse_spec(f"rung({parameters}")[1]["simulations"]
        return replace(self, probe=f"{name}(simulations={max(PROBE_TIMES * simulations, PROBE_LEAST)})")

    def with_at_least(self, games: Sequence[int]) -> "Ladder":
        """`games` is one count for all, or one for each."""
        asked = list(islice(cycle(games), len(self.agents)))
        duels = [max(planned, min(count, MAX_DUEL_GAMES)) for planned, count in zip(self.duels, asked[1:], strict=True)]
        probe_games = max(self.probe_games, min(duels[-1], MIN_GAMES), min(asked[-1], MAX_DUEL_GAMES) // PROBE_TIMES)
        return replace(self, games=list(map(max, self.games, asked)), duels=duels, probe_games=probe_games)

    def less(self, games: Sequence[int], duels: Sequence[int]) -> "Ladder | None":
        """What is left after so many have been played, if anything is."""
        left = replace(self, games=_less(self.games, games), duels=_less(self.duels, duels))
        return left if any(left.games + left.duels) else None


def _less(planned: Sequence[int], played: Sequence[int]) -> list[int]:
    return [max(0, count - done) for count, done in zip(planned, played, strict=True)]


def weak_agents(game: AnyGame) -> list[str]:
    """Those that need neither search nor training, weakest first."""
    return ["baseline", "heuristic"] if playbook_for(game.ruleset) else ["random"]


def default_agents(game: AnyGame, best: Players) -> Rungs:
    """From the weakest play that makes sense, up to the `best`, or to plain search if the game has none."""
    below = weak_agents(game)
    search = searcher(game)
    if not (best.name or search):
        raise InputError(f"{' '.join(best.notices)} No search can play it either; name two agents of your own")

    def agents(simulations: int) -> list[str]:
        if best.name == SOLVED:
            above = [f"{search}(simulations={2 * max(simulations, 1)})", SOLVED] if search else [SOLVED]
        elif best.name:
            above = list(dict.fromkeys(map(best.searching, (0, simulations))))
        else:
            above = [f"{search}(simulations={times * max(simulations, 1)})" for times in (2, 16)[len(below) - 1 :]]
        return [*below, *above][-3:]

    return agents


class Costs:
    """Seconds on one core for a game of an agent against itself, measured when first asked for."""

    def __init__(self, mirror: Callable[[str], Experiment], in_process: bool) -> None:
        """Unless `in_process`, a user's bot runs apart from this process, as it will in the workers."""
        self.of = cache(lambda agent: trial(mirror(agent), in_process))

    def of_duel(self, challenger: str, table: str, players: int) -> float:
        return (self.of(challenger) + (players - 1) * self.of(table)) / players

    def of_ladder(self, ladder: Ladder, players: int) -> float:
        duels = zip(ladder.agents[1:], ladder.agents, ladder.duels, strict=False)
        mirrors = sum(games * self.of(agent) for agent, games in zip(ladder.agents, ladder.games, strict=True))
        return mirrors + sum(games * self.of_duel(challenger, table, players) for challenger, table, games in duels)


def trial(experiment: Experiment, in_process: bool) -> float:
    """Seconds on one core for one of its games."""
    root = unpack(experiment) if in_process else None

    def seconds_for(games: int) -> float:
        batch = play_batch(experiment, Span(0, 0, games), root)
        if batch.fault:
            raise batch.fault
        return batch.seconds

    seconds_for(games := 1)  # not counted, since it may load or compile something
    while (seconds := seconds_for(games)) < TRIAL_SECONDS:
        games = max(games + 1, min(20 * games, int(1.3 * TRIAL_SECONDS * games / seconds)))
    return seconds / games


def strongest(agents: Rungs, costs: Costs, games: int, seconds: float) -> list[str]:
    """The ladder with the most simulations on which each rung can play `games` within the cores' `seconds`."""

    def fits(simulations: int) -> bool:
        return games * sum(map(costs.of, agents(simulations))) <= MIRROR_SHARE * seconds

    chosen = SIMULATIONS[0]
    for stride in 4, 2, 1:  # up from below, so that no trial is of an agent far too dear
        while (further := SIMULATIONS[SIMULATIONS.index(chosen) + stride :]) and fits(further[0]):
            chosen = further[0]
    return agents(chosen)


def timed_ladder(agents: Sequence[str], costs: Costs, players: int, wanted: int, seconds: float) -> Ladder:
    """Every rung plays the games `wanted` if time allows. The cheaper ones share what that leaves."""
    least = max(MIN_GAMES, min(wanted, round_up(MIRROR_SHARE * seconds / sum(map(costs.of, agents)))))
    dearest = max(agents, key=costs.of)
    spare = EXTRA_SHARE * seconds + max(MIRROR_SHARE * seconds - least * costs.of(dearest), 0)
    cheap = [agent for agent in agents if agent != dearest]
    rate = spare / sum(costs.of(agent) ** 0.5 for agent in cheap)  # Neyman's shares, for the least variance
    more = {agent: min(MAX_GAMES, round_up(rate / costs.of(agent) ** 0.5)) for agent in cheap}
    games = [max(least, more.get(agent, 0)) for agent in agents]
    each = DUEL_SHARE * seconds / (len(agents) - 1)
    duels = [round_up(each / costs.of_duel(*pair, players)) for pair in zip(agents[1:], agents, strict=False)]
    return Ladder(list(agents), games, list(map(_for_a_duel, duels)))


def timed_probe(ladder: Ladder, costs: Costs, players: int, seconds: float) -> Ladder:
    games = round_up(PROBE_SHARE * seconds / costs.of_duel(ladder.probe, ladder.agents[-1], players))
    return replace(ladder, probe_games=_for_a_duel(games))


def _for_a_duel(games: int) -> int:
    return max(MIN_GAMES, min(MAX_DUEL_GAMES, games))
