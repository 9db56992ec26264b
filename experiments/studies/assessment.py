"""Is a game fair, and at what skill? Each agent of a ladder plays itself, and duels measure how far apart they are."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, Schema, validate
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.ratings import ratings
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.analysis.win_rates import win_rates
from durbar.experiments.report.result import ASSESSMENT, Result
from durbar.experiments.storage.folder import read_json
from durbar.experiments.storage.runs import Run
from durbar.experiments.studies import ladder as ladders
from durbar.experiments.studies.adapting import ADAPTED, network_for, spec_of
from durbar.experiments.studies.ladder import Allowance, Costs, Ladder
from durbar.experiments.studies.study import Say, Study, game_of, later_seed, open_study
from durbar.experiments.studies.verdict import Rung, judge
from durbar.experiments.tournament.config import MAX_AGENTS, MAX_GAMES
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.training.adapting import ROUNDS
from durbar.experiments.wording import words
from durbar.experiments.wording.seats import seat_verdict

PLAN = "plan.json"
GAMES_FOR_A_ROUND = 20  # where the games are given, a small study adapts its network only briefly


class _Request(Schema):
    game: str
    agents: list[str] | None = Field(max_length=MAX_AGENTS)
    games: list[int] | None
    seed: int = Field(ge=0, lt=2**63)
    minutes: float | None = Field(gt=0, le=10**6)
    out: Path

    def experiment(self, agents: Sequence[str], games: int = 1, step: int = 0) -> Experiment:
        """One agent against itself, or the first against a table of the second. Each `step` has seeds of its own."""
        schedule, seed = "gauntlet" if agents[1:] else "round_robin", later_seed(self.seed, step << 32)
        entries = [{"spec": spec_of(one, self.out), "name": one if one.startswith(ADAPTED) else None} for one in agents]
        return plan({"game": self.game, "agents": entries, "games": games, "seed": seed, "schedule": schedule})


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
) -> Result:
    """Judge whether a seat's edge in `game` holds across skill, and write `out/report.html`.

    `agents` are the rungs, and `games` is how many each plays against itself: one count for all, or one for each. What
    is left out is chosen to fill `minutes`, and kept in `out`, so that the same call resumes and more `games` go on.
    """
    started = time.monotonic()
    counts = games if games is None or hasattr(games, "__len__") else [games]
    given = {"game": game, "agents": agents, "games": counts, "seed": seed, "minutes": minutes, "out": out}
    request = validate(_Request, given, "")
    described = _check(request)
    identity = {"the game": described.variants[0].game, "the agents": request.agents, "seed": request.seed}
    about = game_of(described)
    with open_study(out, ASSESSMENT, identity, workers, address, PLAN) as study:
        ladder, notes = _ladder(request, about, study, started, say)
        mirrors, duels = [], []
        for step, (agent, count) in enumerate(zip(ladder.agents, ladder.games, strict=True)):
            say(f"{agent} plays itself: {words.count(count, 'game')}.")
            mirrors.append(study.play(request.experiment([agent], count, 2 * step), f"rungs/{step}"))
            if step:
                duel = request.experiment([agent, ladder.agents[step - 1]], ladder.duels[step - 1], 2 * step - 1)
                duels.append(study.play(duel, f"duels/{step}"))
        runs = [Run(study.folder.path / f"rungs/{step}") for step in range(len(mirrors))]
        notes += [notice for run in runs for notice in run.variants[0].notices(run.folder)][-1:]
        with warnings.catch_warnings(action="ignore", category=DoubtWarning):  # they join the findings
            conclusions, values = _conclude(mirrors, duels, about, notes)
        label = described.variants[0].label
        return study.conclude(about, label, conclusions, values, notes, _command(request, ladder))


def _check(request: _Request) -> Experiment:
    if request.games and request.minutes:
        raise InputError("games and minutes each decide how long it plays; give only one")
    if not all(1 <= count <= MAX_GAMES for count in request.games or ()) or request.games == []:
        raise InputError(f"games must be from 1 to {MAX_GAMES:,}")
    if request.agents is not None:
        names = [request.experiment([agent]).variants[0].agents[0].name for agent in request.agents]
        if len(names) < 2:
            raise InputError("a ladder needs two agents or more, and three to show a trend; or give none at all")
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"{repeated} is on the ladder twice; keep one")
    if request.games and len(request.games) not in (1, rungs := len(request.agents or ()) or 3):
        raise InputError(f"give games once, or once for each of the {rungs} agents")
    return request.experiment(["random"])


def _ladder(request: _Request, game: AnyGame, study: Study, started: float, say: Say) -> tuple[Ladder, list[str]]:
    """The rungs and their games, and what the reader must know of how they were chosen."""
    costs = Costs(lambda agent: request.experiment([agent]), in_process=study.workers == 0)
    stored = read_json(study.folder.path / PLAN)
    if stored and request.minutes not in (None, stored["minutes"]):
        raise InputError(f"{study.folder.path} was planned for another time; give games to go on, or another folder")
    if stored:
        ladder, notes = Ladder(**stored["ladder"]), stored["notes"]
        ladder = ladder.with_at_least(request.games) if request.games else ladder
    else:
        allowance, waited = Allowance.for_game(game), time.monotonic() - started
        seconds = 60 * (request.minutes or allowance.minutes)
        affordable = request.games[-1] / GAMES_FOR_A_ROUND if request.games else seconds / allowance.round_seconds
        rounds = max(2, min(ROUNDS, round(affordable)))
        net, notes = (None, []) if request.agents else network_for(game, study, rounds, request.seed, say)
        started = time.monotonic() - waited  # adapting comes on top of the time
        say("Measuring what each agent costs.")
        rungs, wanted = ladders.default_agents(game, net), allowance.games(game.players)
        if request.games:
            agents = request.agents or rungs(ladders.FIXED_SIMULATIONS)
            ladder = Ladder(agents, [0] * len(agents), [0] * len(agents[1:])).with_at_least(request.games)
        else:
            for agent in request.agents or rungs(ladders.SIMULATIONS[0]):
                costs.of(agent)  # so that compiling is over before the time left is shared out
            left = study.cores * max(seconds - (time.monotonic() - started), seconds / 4)
            agents = request.agents or ladders.strongest(rungs, costs, wanted, left)
            ladder = ladders.timed_ladder(agents, costs, game.players, wanted, left)
    minutes = stored["minutes"] if stored else request.minutes
    study.folder.write_json(PLAN, {"minutes": minutes, "ladder": asdict(ladder), "notes": notes})
    played = [[study.games_in(f"{stage}/{step}") for step in range(len(ladder.agents))] for stage in ("rungs", "duels")]
    if rest := ladder.less(played[0], played[1][1:]):
        cores = words.count(study.cores, "core")
        duration = words.duration(costs.of_ladder(rest, game.players) / study.cores)
        say(f"The ladder is {words.listed(ladder.agents)}. It will take about {duration} on {cores}.")
    return ladder, notes


def _conclude(
    mirrors: list[pd.DataFrame], duels: list[pd.DataFrame], game: AnyGame, notes: list[str]
) -> tuple[list[str], dict[str, Any]]:
    played = {str(rows["agent"].iloc[0]): rows for rows in mirrors}
    names, even = list(played), 1 / game.players
    rated = ratings(pd.concat(duels, ignore_index=True), anchor=names[0]).reindex(names)
    rated = rated.sort_values("rating", kind="stable")
    lines = {(b, a): win_rates(rows).loc[b] for a, b, rows in zip(names, names[1:], duels, strict=False)}
    duelled = pd.DataFrame(list(lines.values()), pd.MultiIndex.from_tuples(lines, names=["agent", "against"]))
    duelled = duelled[["games", "win_rate", "ci_low", "ci_high"]].astype({"games": int})
    is_apart = (duelled["ci_low"] > even) | (duelled["ci_high"] < even)
    skills_differ = bool(is_apart.any() or (rated["ci_low"] > 0).any() or (rated["ci_high"] < 0).any())

    seats = {name: seat_advantage(played[name]) for name in rated.index}
    notes += [f"With {name}: {doubt}" for name, table in seats.items() for doubt in table.attrs["doubts"]]
    rungs = [
        Rung(name, rating, played[name]["win"].to_numpy(float)[Chunk(played[name]).grid], seats[name]["p_value"][0])
        for name, rating in zip(rated.index, rated["rating"], strict=True)
    ]
    verdict, top = judge(rungs, game.seat_names, skills_differ), rungs[-1].agent
    findings = [verdict.sentence, f"With the strongest, {top}: {_lowered(seat_verdict(seats[top], game.seat_names))}"]
    if verdict.kind not in ("fair", "changes sides") and skills_differ:
        findings.append(verdict.course)
    findings += [_distances(duelled, is_apart, even)]
    table = pd.concat(seats, names=["agent"]).drop(columns=["confounded", "blocks"])
    values = {"verdict": verdict.kind, "seats": table, "edges": verdict.edges, "ratings": rated, "duels": duelled}
    return findings, values | {"more_games": verdict.more_games, "edge_seats": verdict.seats}


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _distances(duels: pd.DataFrame, is_apart: pd.Series, even: float) -> str:
    rates: Any = duels[["win_rate", "ci_low", "ci_high"]].itertuples()
    steps = [f"{agent} wins {words.percent(*rate)} against a table of {rival}" for (agent, rival), *rate in rates]
    alike = [f"{agent} from {rival}" for agent, rival in duels.index[~is_apart]]
    caution = f" These games do not tell {words.listed(alike)}, so the ladder spans less skill than it seems to."
    return f"Where even is {even:.1%}, {words.listed(steps)}.{caution * bool(alike)}"


def _command(request: _Request, ladder: Ladder) -> list[str]:
    rungs = zip(ladder.agents, ladder.games, strict=True)
    flags = [word for agent, games in rungs for word in ("--agent", spec_of(agent, request.out), "--games", str(games))]
    return ["assess", request.game, *flags, "--seed", str(request.seed)]
