"""Is a game fair, and at what skill? Each agent of a ladder plays itself, and duels measure how far apart they are."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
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
from durbar.experiments.storage.files import DamageError
from durbar.experiments.storage.folder import MANIFEST, read_json
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.storage.runs import Run
from durbar.experiments.studies import ladder as ladders
from durbar.experiments.studies import players
from durbar.experiments.studies.judging import Played, judge
from durbar.experiments.studies.ladder import Allowance, Costs, Ladder
from durbar.experiments.studies.study import Say, Study, later_seed, open_study
from durbar.experiments.tournament.config import MAX_AGENTS, MAX_GAMES
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.wording import words

PLAN, PLAN_VERSION = "plan.json", 2
RUNGS, DUELS, NETWORKS = "rungs", "duels", "network"  # subfolders
PROBE, STREAMS = 255, 256  # of seeds: the probe's, and how many each member has


class _Request(Schema):
    game: str
    agents: list[str] | None = Field(max_length=MAX_AGENTS)
    games: list[int] | None
    seed: int = Field(ge=0, lt=2**63)
    minutes: float | None = Field(gt=0, le=10**6)
    objective: Annotated[str, one_of("objective", tuple(FIGURES))] | None
    margin: float | None = Field(gt=0, le=10**9)
    members: int | None = Field(ge=1, le=100)


@dataclass(frozen=True)
class _Plan:
    """What time or the game decided, kept so that the same call goes on with it."""

    ladder: Ladder
    notes: list[str]
    minutes: float | None  # as they were asked for
    members: int = 1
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
    A game is fair if every seat is within `margin` of even. `members` is how many networks to train, if any must be.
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
    with open_study(
        out, ASSESSMENT, identity, workers, address, PLAN, RUNGS, DUELS, NETWORKS, released=released
    ) as study:
        return _Assessment(request, about, study, say, started).carry_out()


def _check(request: _Request, game: AnyGame) -> list[Agent]:
    """Gives the rungs that were asked for."""
    if request.games and request.minutes:
        raise InputError("games and minutes each decide how long it plays; give only one")
    if not all(1 <= count <= MAX_GAMES for count in request.games or ()) or request.games == []:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}")
    if request.agents and request.members:
        raise InputError(
            "members counts the networks that Durbar trains, and with agents it trains none; give only one"
        )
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

    def carry_out(self) -> Result:
        request = self.request
        planned = self.stored_plan() or self.new_plan()
        self.store(planned)
        if request.members and request.members != planned.members:
            self.good_players(planned.seconds, request.members)
            planned = replace(planned, members=request.members)
        if request.games:
            planned = replace(planned, ladder=planned.ladder.with_at_least(request.games))
        played = self.play(planned)
        self.store(planned)  # only now, so that a count that was mistyped and given up does not stick
        conclusions, values, notices = judge(played, self.game, self.objective, request.margin)
        notices += planned.notes + self.study.notices[-1:]
        (label,) = self.study.played
        return self.study.conclude(self.game, label, conclusions, values, notices, self.command(planned))

    def entries(self, rung: str, members: int = 1) -> list[dict[str, str | None]]:
        return players.entries(rung, self.study.folder.path / NETWORKS, members)

    def experiment(self, rungs: Sequence[str], games: int = 1, stream: int = 0, member: int = 0) -> Experiment:
        """One rung against itself, or the first against a table of the second. Each `stream` has seeds of its own."""
        config = {
            "game": self.request.game,
            "agents": [self.entries(rung, member + 1)[-1] for rung in rungs],
            "games": games,
            "objective": self.objective,
            "seed": later_seed(self.request.seed, (stream + STREAMS * member) << 32),
            "schedule": "gauntlet" if len(rungs) > 1 else "round_robin",
        }
        return plan(config)

    def store(self, planned: _Plan) -> None:
        self.study.folder.write_json(PLAN, asdict(planned), PLAN_VERSION)

    def stored_plan(self) -> _Plan | None:
        """A damaged one is made anew."""
        folder, stored = self.study.folder.path, None
        with suppress(DamageError):
            stored = read_json(folder / PLAN, PLAN_VERSION)
        if stored is None:
            return None
        stored = {key: value for key, value in stored.items() if not key.endswith("_version")}
        planned = _Plan(Ladder(**stored.pop("ladder")), **stored)
        if planned.objective not in (None, self.objective):
            raise InputError(f"the players in {folder} were made for the objective {planned.objective}; use another")
        if not (self.request.games or any(planned.ladder.games)):  # its first games were asked for, and given up
            return None
        if self.request.minutes not in (None, planned.minutes):
            raise InputError(f"{folder} was planned for another time; give games to go on, or another folder")
        return planned

    def good_players(self, seconds: float, members: int) -> players.Players:
        effort = players.Effort(seconds, members, self.request.seed, self.objective)
        return players.good_players(self.game, self.study, NETWORKS, effort, self.say)

    def new_plan(self) -> _Plan:
        request, allowance = self.request, Allowance.for_game(self.game)
        seconds = 60 * (request.minutes or allowance.minutes)
        waited = time.monotonic() - self.started
        if request.agents:
            ladder = self.timed(lambda _: request.agents or [], seconds - waited, seconds)
            return _Plan(ladder, [], request.minutes)
        members = request.members or players.MEMBERS
        training = min(seconds, request.games[-1] / players.GAMES_FOR_A_SECOND) if request.games else seconds
        best = self.good_players(training, members)  # which comes on top of the time
        ladder = self.timed(ladders.default_agents(self.game, best), seconds - waited, seconds)
        ladder = ladder.with_probe()
        return _Plan(ladder, list(best.notices), request.minutes, members, training, self.objective)

    def timed(self, rungs: ladders.Rungs, left: float, seconds: float) -> Ladder:
        """The ladder that fills the seconds `left`. If the games are given, it has none of its own."""
        begun = self.begun()

        def agents(simulations: int) -> list[str]:
            return list(dict.fromkeys([*begun, *rungs(simulations)[len(begun) :]]))

        if self.request.games:
            return Ladder.empty(agents(ladders.FIXED_SIMULATIONS))
        self.say("Measuring what each agent costs.")
        measuring = time.monotonic()
        for agent in agents(0):
            self.costs.of(agent)  # so that compiling is over before the time left is shared out
        left = self.study.cores * max(left - (time.monotonic() - measuring), seconds / 4)
        wanted = Allowance.for_game(self.game).games(self.game.players)
        chosen = ladders.strongest(agents, self.costs, wanted, left)
        return ladders.timed_ladder(chosen, self.costs, self.game.players, wanted, left)

    def begun(self) -> list[str]:
        """The rungs that were chosen by a plan that is lost, and have games already."""
        names: list[str] = []
        while (
            not self.request.agents and ((run := self.study.folder.path / RUNGS / str(len(names))) / MANIFEST).exists()
        ):
            names.append(Run(run).variants[0].agents[0].name)
        return names

    def play(self, planned: _Plan) -> Played:
        ladder = planned.ladder
        self.announce(ladder, planned.members)
        mirrors, duels = [], []
        for step, (rung, games) in enumerate(zip(ladder.agents, ladder.games, strict=True)):
            self.say(f"{rung} plays itself: {words.count(games, 'game')}.")
            homes = self.homes(ladder, step, planned.members)
            each = -(-games // len(homes))
            experiments = (self.experiment([rung], each, 2 * step, member) for member in range(len(homes)))
            mirrors.append(list(map(self.study.play, experiments, homes)))
            if step:
                duel = self.experiment([rung, ladder.agents[step - 1]], ladder.duels[step - 1], 2 * step - 1)
                duels.append(self.study.play(duel, f"{DUELS}/{step}"))
        probe: pd.DataFrame | None = None
        if ladder.probe:
            self.say(f"{ladder.probe} plays a table of {ladder.agents[-1]}, to see what more search gains.")
            duel = self.experiment([ladder.probe, ladder.agents[-1]], ladder.probe_games, PROBE)
            probe = self.study.play(duel, f"{DUELS}/probe")
        top = load_agent(str(self.entries(ladder.agents[-1])[0]["spec"]), self.game.game, search_folders())
        return Played(mirrors, duels, probe, players.solution_of(top, self.objective), not self.request.agents)

    def homes(self, ladder: Ladder, step: int, members: int) -> list[str]:
        """A run for each member of a rung."""
        others = range(1, len(self.entries(ladder.agents[step], members)))
        return [f"{RUNGS}/{step}", *(f"{RUNGS}/{step}-{member}" for member in others)]

    def announce(self, ladder: Ladder, members: int) -> None:
        steps, games_in = range(len(ladder.agents)), self.study.games_in
        games = [sum(map(games_in, self.homes(ladder, step, members))) for step in steps]
        if rest := ladder.less(games, [games_in(f"{DUELS}/{step}") for step in steps[1:]]):
            duration = words.duration(self.costs.of_ladder(rest, self.game.players) / self.study.cores)
            cores = words.count(self.study.cores, "core")
            self.say(f"The ladder is {words.listed(ladder.agents)}. It will take about {duration} on {cores}.")

    def command(self, planned: _Plan) -> list[Any]:
        """Networks that were trained on the spot are trained again, since one `--agent` cannot name a set."""
        request, ladder = self.request, planned.ladder
        command: list[Any] = ["assess", request.game]
        is_trained = ladder.agents[-1].startswith(players.TRAINED)
        for rung, games in zip(ladder.agents, ladder.games, strict=True):
            if not is_trained:
                command += ["--agent", self.entries(rung)[0]["spec"]]
            command += ["--games", games]
        for flag in "objective", "margin", "members":
            if getattr(request, flag) and (is_trained or flag != "members"):
                command += [f"--{flag}", getattr(request, flag)]
        return [*command, "--seed", request.seed]
