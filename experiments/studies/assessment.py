"""Is a game fair, and at what skill? Each agent of a ladder plays itself, and duels measure how far apart they are."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from durbar.agents.agent import Agent
from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame, playable
from durbar.engine.inputs import InputError, Schema, naming, one_of, validate
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.analysis.tables import FIGURES
from durbar.experiments.report.result import ASSESSMENT, Result
from durbar.experiments.storage.folder import MANIFEST
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.trainings import NETWORK
from durbar.experiments.studies import ladder as ladders
from durbar.experiments.studies import measuring, players
from durbar.experiments.studies.judging import Played, judge
from durbar.experiments.studies.ladder import Allowance, Costs, Ladder
from durbar.experiments.studies.players import Players
from durbar.experiments.studies.study import PLAN, Say, Study, later_seed, open_study
from durbar.experiments.tournament.config import MAX_AGENTS, MAX_GAMES
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.wording import words

RUNGS, DUELS = "rungs", "duels"  # subfolders
SKILL, PROBE, STREAMS = 254, 255, 256  # of seeds: those of two more duels, and how many each member has
MAX_ACTIONS = 100_000  # that are replayed in Python, for the measures

_SHIPPED = Players(players.SHIPPED)


class _Request(Schema):
    game: str
    agents: list[str] | None = Field(max_length=MAX_AGENTS)
    games: list[int] | None
    seed: int = Field(ge=0, lt=2**63)
    minutes: float | None = Field(gt=0, le=10**6)
    objective: Annotated[str, one_of("objective", tuple(FIGURES))] | None
    margin: float | None = Field(gt=0, le=10**9)
    members: int | None = Field(ge=1, le=players.MAX_MEMBERS)


@dataclass(frozen=True)
class _Plan:
    """What time or the game decided, kept so that the same call goes on with it."""

    ladder: Ladder
    minutes: float | None  # as they were asked for
    best: Players = field(default_factory=Players)
    seconds: float = 0  # for making each network
    objective: str | None = None  # that the players were made for, if Durbar made them


def assess(
    game: str,
    out: str | PathLike[str],
    agents: Sequence[str] | None = None,
    games: int | Sequence[int] | None = None,
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
    *,
    minutes: float | None = None,
    say: Say = lambda message: None,
    objective: str | None = None,
    margin: float | None = None,
    members: int | None = None,
) -> Result:
    """Say which seat of `game` good players favour, and whether that holds across skill. It writes `out/report.html`.

    `agents` are the rungs, and `games` is how many each plays against itself: one count for all, or one for each. What
    is left out is chosen to fill `minutes`, and kept in `out`, so that the same call resumes and more `games` go on.
    A game is fair if every seat is within `margin` of even. `members` is how many networks make the strongest.
    """
    started = time.monotonic()
    counts = games if games is None or hasattr(games, "__len__") else [games]
    given = {"game": game, "agents": agents, "games": counts, "seed": seed, "minutes": minutes}
    request = validate(_Request, given | {"objective": objective, "margin": margin, "members": members}, "")
    with naming("game"):
        about = playable(request.game, folders=[Path.cwd()])
    rungs = _check(request, about)
    identity = {
        "the game": game_identity(about.game),
        "the agents": list(map(agent_identity, rungs)) or None,
        "seed": request.seed,
    }
    released = identity | {"the game": game_identity(about.game).spec, "the agents": request.agents}
    owned = PLAN, RUNGS, DUELS, *players.HOMES
    with open_study(out, ASSESSMENT, identity, workers, address, *owned, released=released) as study:
        return _Assessment(request, about, study, say, started).carry_out()


def _check(request: _Request, game: AnyGame) -> list[Agent]:
    """Gives the rungs that were asked for."""
    if request.games and request.minutes:
        raise InputError("games and minutes each decide how long it plays; give only one")
    if not all(1 <= games <= MAX_GAMES for games in request.games or ()) or request.games == []:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}")
    if request.agents and request.members and not any(map(_SHIPPED.stands_for, request.agents)):
        raise InputError("members counts networks, and none of these agents is a plain net; leave one of the two out")
    if (request.objective or game.objective) == "wins" and (request.margin or 0) >= 50:
        raise InputError("margin: every game is within 50 points of even; give a few points, such as 2 or 0.02")
    with naming("agents"):
        rungs = [load_agent(spec, game.game, search_folders()) for spec in request.agents or ()]
    if request.agents is not None and len(rungs) < 2:
        raise InputError("a ladder needs two agents or more, and three to show a trend; or give none at all")
    specs = [rung.spec for rung in rungs]
    for typed, spec in zip(request.agents or (), specs, strict=True):
        if specs.count(spec) > 1:
            raise InputError(f"{typed} is on the ladder twice; keep one")
    if request.games and len(request.games) not in (1, len(rungs) or 3):
        raise InputError(f"give games once, or once for each of the {len(rungs) or 3} agents")
    return rungs


class _Assessment:
    def __init__(self, request: _Request, game: AnyGame, study: Study, say: Say, started: float) -> None:
        self.request, self.game, self.study, self.say = request, game, study, say
        self.started = started
        self.objective = request.objective or game.objective
        self.costs = Costs(lambda rung: self.experiment([rung]), in_process=study.workers == 0)
        self.best = Players()

    def carry_out(self) -> Result:
        request = self.request
        planned = self.stored_plan() or self.new_plan()
        self.study.store_plan(planned)
        is_a_set = planned.best.name not in ("", players.SOLVED)
        if request.members and (len(planned.best.members) != request.members if is_a_set else request.agents):
            planned = replace(planned, best=self.good_players(planned.seconds, may_solve=False))
        if request.games:
            planned = replace(planned, ladder=planned.ladder.with_at_least(request.games))
        self.best = planned.best
        played = self.play(planned.ladder)
        self.study.store_plan(planned)  # only now, so that a count that was mistyped and given up does not stick
        conclusions, values, notices = judge(played, self.game, self.objective, request.margin)
        measured = self.measure(planned.ladder, list(values["ratings"].index), played)
        conclusions += filter(None, [measured.description()])
        notices += self.best.notices + self.study.notices[-1:]
        (label,) = self.study.played
        command = self.command(planned.ladder)
        return self.study.conclude(self.game, label, conclusions, values | measured.values_of_one(), notices, command)

    def entries(self, rung: str) -> list[dict[str, str | None]]:
        return self.best.entries(rung, self.study.folder.path)

    def experiment(self, rungs: Sequence[str], games: int = 1, stream: int = 0, member: int = 0) -> Experiment:
        """One rung against itself, or the first against a table of the second. Each `stream` has seeds of its own."""
        config = {
            "game": self.request.game,
            "agents": [self.entries(rung)[: member + 1][-1] for rung in rungs],
            "games": games,
            "objective": self.objective,
            "seed": later_seed(self.request.seed, (stream + STREAMS * member) << 32),
            "schedule": "gauntlet" if len(rungs) > 1 else "round_robin",
        }
        return plan(config)

    def stored_plan(self) -> _Plan | None:
        folder, planned = self.study.folder.path, self.study.stored_plan(_Plan)
        if planned is None:
            return None
        if planned.objective not in (None, self.objective):
            raise InputError(f"the players in {folder} were made for the objective {planned.objective}; use another")
        if not (self.request.games or any(planned.ladder.games)):  # its first games were asked for, and given up
            return None
        if self.request.minutes not in (None, planned.minutes):
            raise InputError(f"{folder} was planned for another time; give games to go on, or another folder")
        if planned.ladder.agents[-1].startswith(players.ADAPTED) and not planned.best.name:  # as version 1 had it
            return replace(planned, best=Players(players.ADAPTED, [{"path": f"{players.HOME}/{NETWORK}"}], [], True))
        return planned

    def good_players(self, seconds: float, may_solve: bool = True) -> Players:
        request = self.request
        effort = players.Effort(seconds, request.members, request.seed, self.objective, may_solve)
        (best,) = players.good_players([self.game], self.study, [players.HOME], effort, self.say)
        return replace(best, name=players.SHIPPED) if request.agents else best

    def new_plan(self) -> _Plan:
        """Solving counts towards the time. Training takes as long again."""
        request = self.request
        seconds = 60 * (request.minutes or Allowance.for_game(self.game).minutes)
        training = min(seconds, request.games[-1] / players.GAMES_FOR_A_SECOND) if request.games else seconds
        training /= players.MEMBERS
        if request.agents:
            ladder = self.timed(lambda _: request.agents or [], seconds, self.started)
            return _Plan(ladder, request.minutes, seconds=training)
        before = time.monotonic()
        self.best = self.good_players(training)
        if self.best.name == players.SOLVED and not request.minutes:  # the answer is known, and the rest is context
            seconds /= 2
        started = self.started + (time.monotonic() - before if self.best.are_stored else 0)
        ladder = self.timed(ladders.default_agents(self.game, self.best), seconds, started)
        if self.best.can_search or not self.best.name:
            ladder = ladder.with_probe()
        if ladder.probe and not request.games:
            ladder = ladders.timed_probe(ladder, self.costs, self.game.players, self.study.cores * seconds)
        return _Plan(ladder, request.minutes, self.best, training, self.objective)

    def timed(self, rungs: ladders.Rungs, seconds: float, started: float) -> Ladder:
        """The ladder that fills what is left of the `seconds`. If the games are given, it has none of its own."""
        begun = self.begun()

        def agents(simulations: int) -> list[str]:
            return list(dict.fromkeys([*begun, *rungs(simulations)[len(begun) :]]))

        if self.request.games:
            return Ladder.empty(agents(ladders.FIXED_SIMULATIONS))
        self.say("Measuring what each agent costs.")
        for agent in agents(0):
            self.costs.of(agent)  # so that compiling is over before the time left is shared out
        left = self.study.cores * max(started + seconds - time.monotonic(), seconds / 4)
        wanted = Allowance.for_game(self.game).games(self.game.players)
        chosen = ladders.strongest(agents, self.costs, wanted, left)
        return ladders.timed_ladder(chosen, self.costs, self.game.players, wanted, left)

    def begun(self) -> list[str]:
        """The rungs that were chosen by a plan that is lost, and have games already."""
        runs = (self.study.folder.path / RUNGS / str(step) for step in count())
        begun = [] if self.request.agents else takewhile(lambda run: (run / MANIFEST).exists(), runs)
        return [Run(run).variants[0].agents[0].name for run in begun]

    def play(self, ladder: Ladder) -> Played:
        self.announce(ladder)
        mirrors, duels, solutions = [], [], {}
        for step, (rung, games) in enumerate(zip(ladder.agents, ladder.games, strict=True)):
            self.say(f"{rung} plays itself: {words.count(games, 'game')}.")
            mirrors.append(self.play_members([rung], games, 2 * step, f"{RUNGS}/{step}"))
            if step:
                pair = [rung, ladder.agents[step - 1]]
                duels.append(self.duel(pair, ladder.duels[step - 1], 2 * step - 1, str(step)))
            if solution := players.solution_of(str(self.entries(rung)[0]["spec"]), self.game, self.objective):
                solutions[mirrors[-1][0]["agent"].iloc[0]] = solution
        probe: pd.DataFrame | None = None
        if ladder.probe:
            self.say(f"{ladder.probe} plays a table of {ladder.agents[-1]}, to see what more search gains.")
            probe = self.duel([ladder.probe, ladder.agents[-1]], ladder.probe_games, PROBE, "probe")
        return Played(mirrors, duels, probe, solutions, not self.request.agents, self.best)

    def duel(self, pair: Sequence[str], games: int, stream: int, name: str) -> pd.DataFrame:
        return measuring.pooled(self.play_members(pair, games, stream, f"{DUELS}/{name}"))

    def play_members(self, rungs: Sequence[str], games: int, stream: int, home: str) -> list[pd.DataFrame]:
        """The first rung's members share the games, each in a run of its own."""
        homes = self.homes(rungs[0], home)
        each = -(-games // len(homes))
        return [self.study.play(self.experiment(rungs, each, stream, member), own) for member, own in enumerate(homes)]

    def homes(self, rung: str, home: str) -> list[str]:
        return [players.member_home(home, member) for member in range(len(self.entries(rung)))]

    def measure(self, ladder: Ladder, ranked: list[str], played: Played) -> measuring.Measures:
        """Of the strongest rung's games, and of a duel with the weakest."""
        strong, weak = ranked[-1], ranked[0]
        names = [mirror[0]["agent"].iloc[0] for mirror in played.mirrors]  # a run tidies the spelling of a rung
        top, bottom = map(names.index, (strong, weak))
        rungs = [ladder.agents[top], ladder.agents[bottom]]
        duels = self.play_members(rungs, ladder.duels[-1], SKILL, f"{DUELS}/{top}-with-{bottom}")
        homes = self.homes(rungs[0], f"{RUNGS}/{top}")
        observed = [
            measuring.observe(self.study, home, mirror, duel, strong, self.game, MAX_ACTIONS // len(homes))
            for home, mirror, duel in zip(homes, played.mirrors[top], duels, strict=True)
        ]
        return measuring.Measures({strong: observed}, [played.solutions.get(strong)], weak)

    def announce(self, ladder: Ladder) -> None:
        def played(home: str) -> list[int]:
            homes = (self.homes(rung, f"{home}/{step}") for step, rung in enumerate(ladder.agents))
            return [sum(map(self.study.games_in, own)) for own in homes]

        if rest := ladder.less(played(RUNGS), played(DUELS)[1:]):
            duration = words.duration(self.costs.of_ladder(rest, self.game.players) / self.study.cores)
            cores = words.count(self.study.cores, "core")
            self.say(f"The ladder is {words.listed(ladder.agents)}. It will take about {duration} on {cores}.")

    def command(self, ladder: Ladder) -> list[Any]:
        """Networks that were made on the spot are made again."""
        request, best = self.request, self.best
        command: list[Any] = ["assess", request.game]
        for rung, games in zip(ladder.agents, ladder.games, strict=True):
            if request.agents or not best.are_stored:
                command += ["--agent", self.entries(rung)[0]["spec"] if best.name == players.SOLVED else rung]
            command += ["--games", games]
        if best.name != players.SOLVED and best.members != [{}]:
            command += ["--members", len(best.members)]
        for flag in "objective", "margin":
            if getattr(request, flag):
                command += [f"--{flag}", getattr(request, flag)]
        return [*command, "--seed", request.seed]
