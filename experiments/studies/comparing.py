"""What does this change do? Like players play each variant on common random numbers, and are measured alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import tomli_w
from pydantic import Field

from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame, playable
from durbar.engine.inputs import InputError, Schema, fold, naming, one_of, parse_spec, validate
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.analysis import measures
from durbar.experiments.analysis.measures import Observed
from durbar.experiments.analysis.tables import FIGURES
from durbar.experiments.report.result import COMPARISON, Result
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.studies import ladder, measuring, players
from durbar.experiments.studies.changes import Changes, Sweep, Variant, Vary, load_variants, read_sweep
from durbar.experiments.studies.contrasting import Contrast
from durbar.experiments.studies.players import Players
from durbar.experiments.studies.study import PLAN, Say, Study, later_seed, open_study
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.wording import words

VARIANTS, GAMES, DUELS = "variants", "games", "duels"  # subfolders
FEWEST_GAMES, FEWEST_TIMED, MOST_TIMED = 10, 300, 200_000
MINUTES = 1.75  # for two variants, as a multiple of an assessment's
TRAINING_SHARE, PLAYING_SHARE = 0.25, 0.2  # of the minutes, for each variant
RECORDED, MAX_ACTIONS = 20_000, 300_000  # games of each run; and actions of each variant that are replayed in Python


class _Request(Schema):
    variants: list[str] = Field(min_length=1)
    agent: str | None
    games: int | None = Field(ge=FEWEST_GAMES, le=10_000_000)
    seed: int = Field(ge=0, lt=2**63)
    minutes: float | None = Field(gt=0, le=10**6)
    objective: Annotated[str, one_of("objective", tuple(FIGURES))] | None
    members: int | None = Field(ge=1, le=players.MAX_MEMBERS)


@dataclass(frozen=True)
class _Plan:
    """What time decided, kept so that the same call goes on with it."""

    best: list[Players]  # by variant
    games: int
    seconds: float  # for making each network
    minutes: float | None  # as they were asked for


def compare(
    variants: str | Sequence[str],
    out: str | PathLike[str],
    vary: Vary = None,
    agent: str | None = None,
    games: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    *,
    seed: int = 0,
    minutes: float | None = None,
    objective: str | None = None,
    members: int | None = None,
    say: Say = lambda message: None,
) -> Result:
    """Say what changes from the first of some variants to each of the others. It writes `out/report.html`.

    `vary` makes more of them, as in `"components.scoring.gold=3,4"` or `{"players": [3, 4]}`. Each plays `games`, or
    two fill about `minutes`, with `agent` or else the best players that they allow. The same call resumes.
    """
    given = {"variants": [variants] if isinstance(variants, str) else variants, "agent": agent, "games": games}
    request = validate(
        _Request, given | {"seed": seed, "minutes": minutes, "objective": objective, "members": members}, ""
    )
    if request.games and request.minutes:
        raise InputError("games and minutes each decide how long it plays; give only one")
    players.check_members(request.members, bool(request.agent))
    loaded = load_variants(request.variants, sweep := read_sweep(vary))
    with naming("agent"):
        agents = [load_agent(request.agent, one.game.game, search_folders()) for one in loaded if request.agent]
    objective = request.objective or loaded[0].game.objective
    identity = {
        "the variants": [game_identity(one.game.game) for one in loaded],
        "the agent": list(map(agent_identity, agents)),
        "the objective": objective,
        "seed": request.seed,
    }
    with open_study(out, COMPARISON, identity, workers, address, PLAN, VARIANTS, GAMES, DUELS, players.HOME) as study:
        return _Comparison(request, loaded, objective, study, say).carry_out(sweep)


class _Comparison:
    def __init__(self, request: _Request, variants: list[Variant], objective: str, study: Study, say: Say) -> None:
        self.request, self.objective, self.study, self.say = request, objective, study, say
        self.changes = Changes(variants)
        self.names = self.changes.names()
        self.games = [self.from_a_file(variant, index) for index, variant in enumerate(variants)]
        self.weak = _weaker(self.games, request.agent)

    def from_a_file(self, variant: Variant, index: int) -> AnyGame:
        """Components that were varied get one, so that any process can load them, and so can the user."""
        if not variant.components:
            return variant.game
        self.study.folder.write(name := f"{VARIANTS}/{index}.toml", tomli_w.dumps(variant.components).encode())
        spec = parse_spec(variant.game.spec).changed(components=str((self.study.folder.path / name).absolute()))
        return playable(str(spec), folders=[Path.cwd()])

    def carry_out(self, sweep: Sweep) -> Result:
        request, planned = self.request, self.stored_plan() or self.new_plan()
        self.study.store_plan(planned)
        if request.members not in (None, len(planned.best[0].members)) and planned.best[0].name not in (
            "",
            players.SOLVED,
        ):
            planned = replace(planned, best=self.good_players(planned.seconds))
        planned = replace(planned, games=max(planned.games, request.games or 0))
        observed = {name: self.play(index, planned) for index, name in enumerate(self.names)}
        self.study.store_plan(planned)  # only now, so that a mistyped count does not stick
        specs = [str(self.entries(index, planned.best)[0]["spec"]) for index in range(len(self.games))]
        solutions = [players.solution_of(*both, self.objective) for both in zip(specs, self.games, strict=True)]
        return self.conclude(measuring.Measures(observed, solutions, self.weak), planned, sweep)

    def stored_plan(self) -> _Plan | None:
        """None also if its first games were asked for, and given up."""
        folder, planned = self.study.folder.path, self.study.stored_plan(_Plan)
        if planned and planned.games and self.request.minutes not in (None, planned.minutes):
            raise InputError(f"{folder} was planned for another time; give games to go on, or another folder")
        return planned if planned and (planned.games or self.request.games) else None

    def new_plan(self) -> _Plan:
        request = self.request
        seconds = 60 * (request.minutes or MINUTES * ladder.Allowance.for_game(self.games[0]).minutes)
        training = (
            min(TRAINING_SHARE * seconds, (request.games or 10**9) / players.GAMES_FOR_A_SECOND) / players.MEMBERS
        )
        best = [Players()] * len(self.games) if request.agent else self.good_players(training)
        if request.games:
            return _Plan(best, 0, training, None)
        self.say("Measuring what the players cost.")
        indices, in_process = range(len(self.games)), self.study.workers == 0
        cost = sum(
            ladder.trial(self.experiment(index, best, is_duel), in_process)
            for index in indices
            for is_duel in (False, True)
        )
        games = words.round_up(PLAYING_SHARE * seconds * len(indices) * self.study.cores / cost)
        return _Plan(best, max(FEWEST_TIMED, min(MOST_TIMED, games)), training, request.minutes)

    def good_players(self, seconds: float) -> list[Players]:
        effort = players.Effort(seconds, self.request.members, self.request.seed, self.objective)
        homes = [f"{players.HOME}/{index}" for index in range(len(self.games))]
        return players.good_players(self.games, self.study, homes, effort, self.say)

    def entries(self, index: int, best: list[Players]) -> list[dict[str, str | None]]:
        return best[index].entries(
            self.request.agent or best[index].quickest(self.games[index]), self.study.folder.path
        )

    def experiment(self, index: int, best: list[Players], is_duel: bool, member: int = 0, games: int = 1) -> Experiment:
        """A member against itself, or against a table of weaker players. Its seeds are the same in every variant."""
        config: dict[str, Any] = {
            "game": self.games[index].spec,
            "agents": [self.entries(index, best)[member]],
            "games": games,
            "objective": self.objective,
            "seed": later_seed(self.request.seed, (2 * member + is_duel + 1) << 32),
            "record_actions": RECORDED,
        }
        duel = {"agents": [*config["agents"], {"spec": self.weak, "name": "weaker"}], "schedule": "gauntlet"}
        return plan(config | duel | {"record_actions": 0} if is_duel else config)

    def play(self, index: int, planned: _Plan) -> list[Observed]:
        self.say(f"{self.names[index]}: {words.count(planned.games, 'game')}, and as many with weaker players.")
        members = len(planned.best[index].members)
        observed, each = [], -(-planned.games // members)
        for member in range(members):
            home = players.member_home(str(index), member)
            mirror = self.study.play(self.experiment(index, planned.best, False, member, each), f"{GAMES}/{home}")
            duel = self.study.play(self.experiment(index, planned.best, True, member, each), f"{DUELS}/{home}")
            strong, game = str(mirror["agent"].iloc[0]), self.games[index]
            observed.append(
                measuring.observe(self.study, f"{GAMES}/{home}", mirror, duel, strong, game, MAX_ACTIONS // members)
            )
        return observed

    def conclude(self, measured: measuring.Measures, planned: _Plan, sweep: Sweep) -> Result:
        contrasts = [Contrast(measured, name, self.changes.concern) for name in self.names[1:]]
        conclusions = [sentence for contrast in contrasts for sentence in contrast.sentences(self.request.agent)]
        conclusions.append(self.who_played(measured, planned))
        if not measured.repeating and (growths := [one.growth_needed() for one in contrasts if one.doubtful]):
            more = f"--games {words.round_up(max(growths) * planned.games)}"
            members = len(planned.best[0].members)
            conclusions.append(
                f"To settle what is in doubt, go on with {more}"
                + (f" or --members {2 * members}." if members > 1 else ".")
            )
        notices = [*(notice for best in planned.best for notice in best.notices), *self.study.notices[-1:]]
        notices += [game.caveat for game in self.games]
        if len({game.players for game in self.games}) > 1:
            notices.append(
                "These variants seat different numbers of players, so an even win rate differs between them."
            )
        seats = pd.concat(measured.seats, names=["variant"])
        values = {
            "objective": self.objective,
            "measures": measures.table(measured.lines, "measure"),
            "comebacks": measures.table(measured.comebacks, "stage", "deficit") if measured.comebacks else None,
            "choices": measures.table(measured.choices, "measure") if measured.choices else None,
            "seats": seats.drop(columns=["confounded", "blocks", "repeated", "drawn"], errors="ignore"),
            "changes": self.changes.table(),
            "labels": measured.labels(measured.lines | measured.choices),
            "headline": list(dict.fromkeys(measure for one in contrasts for measure in (*one.core, *one.subjects))),
        }
        widest = max(self.games, key=lambda game: game.players)
        subject = f"{words.listed(self.names[1:])} against {self.names[0]}"
        command = self.command(planned, sweep)
        return self.study.conclude(widest, subject, list(filter(None, conclusions)), values, notices, command)

    def who_played(self, measured: measuring.Measures, planned: _Plan) -> str:
        best, name = planned.best[0], next(iter(measured.variants.values()))[0].results["agent"].iloc[0]
        who = "perfect players" if best.name == players.SOLVED else str(name)
        sentence = f"Each variant was played {words.count(planned.games, 'time')} on the same luck, by {who}"
        if len(best.members) > 1:
            sentence += f": {len(best.members)} networks, whose differences the intervals cover"
        sentence += f". {measured.weaker_ones()}"
        if best.are_stored:
            sentence += " Every variant's networks had as much training, so that is not the difference."
        is_one_network = len(best.members) == 1 and who.partition("(")[0].endswith(players.SHIPPED)
        return f"{sentence} {players.ONE_NETWORK}" if is_one_network else sentence

    def command(self, planned: _Plan, sweep: Sweep) -> list[Any]:
        command: list[Any] = ["compare", *self.request.variants]
        for key, values in sweep.items():
            command += ["--vary", f"{key}={','.join(map(str, values))}"]
        for name in "agent", "objective", "members":
            if getattr(self.request, name):
                command += [f"--{name}", getattr(self.request, name)]
        return [*command, "--games", planned.games, "--seed", self.request.seed]


def _weaker(games: Sequence[AnyGame], agent: str | None) -> str:
    """The best player that needs no search or training, and is below `agent`."""
    if not all(len(ladder.weak_agents(game)) > 1 for game in games):
        return "random"
    below = {"heuristic": "baseline", "baseline": "random", "random": "random"}
    return below.get(fold(parse_spec(agent).name) if agent else "", "heuristic")
