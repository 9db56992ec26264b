"""Every question is put to good players: the best that the game allows, with no choice asked of the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from durbar.agents.kinds.optimal import OptimalAgent
from durbar.agents.registry import loads, searcher
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, Spec, fold, format_spec, parse_spec
from durbar.experiments.storage.folder import SUMMARY, read_json
from durbar.experiments.storage.trainings import NETWORK
from durbar.experiments.studies.rungs import Solution
from durbar.experiments.studies.study import Say, Study, later_seed
from durbar.experiments.training import carry_out
from durbar.experiments.training.adapting import ROUNDS, adapt
from durbar.experiments.training.plan import read_plan
from durbar.experiments.wording import words

SOLVED, SHIPPED, ADAPTED, TRAINED = "optimal", "net", "adapted net", "trained net"
HOME, HOMES = "network", ("network", "network-[0-9]*")  # a study's subfolders, one for each network
MEMBERS, MAX_MEMBERS = 3, 100
GAMES_FOR_A_SECOND = 20  # of training: where the games are given, a small study trains only briefly
PLAIN_SEARCH = 200  # simulations, where there is nothing better
ONE_NETWORK = (
    "All this rests on one network: the intervals cover the luck of the games, and not how another may differ."
)
Parameters = dict[str, Any]


@dataclass(frozen=True)
class Effort:
    """What may be spent on players that have to be made."""

    seconds: float  # for each network
    members: int | None  # by default all that are shipped, and at least `MEMBERS`
    seed: int
    objective: str
    may_solve: bool = True


@dataclass(frozen=True)
class Players:
    """A set of players of one kind, which take the name of a rung together."""

    name: str = ""  # one of the four above, or empty if the game allows none of them
    members: list[Parameters] = field(default_factory=lambda: [{}])  # a `path` is within the study's folder
    notices: list[str] = field(default_factory=list)
    can_search: bool = False

    def searching(self, simulations: int) -> str:
        """Their name as a rung."""
        return self.name if self.name == SOLVED else f"{self.name}(simulations={simulations * self.can_search})"

    def quickest(self, game: AnyGame) -> str:
        """The rung for a study that needs many games."""
        if self.name:
            return self.searching(0)
        if not (search := searcher(game)):
            raise InputError(f"{' '.join(self.notices)} No search can play it either; name an agent of your own")
        return f"{search}(simulations={PLAIN_SEARCH})"

    def entries(self, rung: str, folder: Path) -> list[dict[str, str | None]]:
        """Each member of any rung, as a run's config names an agent. `folder` is the study's."""
        if not self.stands_for(rung):
            return [{"spec": rung, "name": None}]
        kind, given = self._parsed(rung)
        return [{"spec": format_spec(kind, _within(folder, own) | given), "name": rung} for own in self.members]

    def stands_for(self, rung: str) -> bool:
        is_named = bool(self.name) and rung.partition("(")[0] == self.name
        return is_named and self._parsed(rung).parameters.keys() <= {"simulations"}

    def _parsed(self, rung: str) -> Spec:
        return parse_spec(self.name.split()[-1] + rung.removeprefix(self.name))

    @property
    def are_stored(self) -> bool:
        """Whether any of them is a file of the study's."""
        return any("path" in member for member in self.members)


def _within(folder: Path, member: Parameters) -> Parameters:
    return member | {"path": str(folder / member["path"])} if "path" in member else member


def good_players(
    games: Sequence[AnyGame], study: Study, homes: Sequence[str], effort: Effort, say: Say
) -> list[Players]:
    """For each game: solved, shipped, or trained on the spot in the study's subfolders that start with its home.

    Games that are asked for together get players of one kind, with as much training each, so that they compare.
    """
    nets = [loads(SHIPPED, game) for game in games]
    solver = {} if all(game.objective == effort.objective for game in games) else {"objective": effort.objective}
    if effort.may_solve and not all(nets) and all(loads(format_spec(SOLVED, solver), game) for game in games):
        return [Players(SOLVED, [solver])] * len(games)
    maker = _Maker(study, effort, say, _adapting_rounds(games[0], effort.seconds))
    if all(nets):
        is_known = all(net and net.knows_variant for net in nets)
        return [maker.shipped(game, home, is_known) for game, home in zip(games, homes, strict=True)]
    trained = [maker.trained(game, home) for game, home in zip(games, homes, strict=True)]
    return next(([players] * len(games) for players in trained if not players.name), trained)


@dataclass(frozen=True)
class _Maker:
    study: Study
    effort: Effort
    say: Say
    rounds: int  # of adapting

    def shipped(self, game: AnyGame, home: str, is_known: bool) -> Players:
        """Where too few are shipped, copies of them train on apart."""
        shipped = shipped_members(game)
        wanted = self.effort.members or full_set(game)
        members = shipped[:wanted] if is_known else []
        if len(members) == wanted:
            return Players(SHIPPED, members, [], True)
        for member in range(len(members), wanted):
            if not self._is_trained(folder := self._folder(home, member)):
                self.say(f"Training network {member + 1} of {wanted} on from a shipped one: {self.rounds} rounds.")
                start = format_spec(SHIPPED, shipped[member % len(shipped)])
                adapt(game.game, folder, agent=start, rounds=self.rounds, seed=self._seed(member), **self._cluster)
            members.append(self._member(folder))
        notices = [] if is_known else [f"Each network was adapted to its variant, for {self._rounds_of(home, wanted)}."]
        if wanted > len(shipped):
            notices.append(
                f"The {wanted} networks descend from {len(shipped)} that Durbar ships, and were then trained apart. "
                "They may share blind spots, which the intervals cannot cover."
            )
        return Players(SHIPPED if is_known else ADAPTED, members, notices, True)

    def _rounds_of(self, home: str, members: int) -> str:
        """An earlier call may have spent another effort."""
        summaries = (read_json(self._folder(home, member) / SUMMARY) or {} for member in range(members))
        rounds = [summary["round"] for summary in summaries]
        least, most = min(rounds), max(rounds)
        return f"{least} rounds" if least == most else f"{least} to {most} rounds"

    def trained(self, game: AnyGame, home: str) -> Players:
        members, wanted, seconds = [], self.effort.members or MEMBERS, self.effort.seconds
        for member in range(wanted):
            if not self._is_trained(folder := self._folder(home, member)):
                self.say(f"Training network {member + 1} of {wanted} from nothing: about {words.duration(seconds)}.")
                config = {"game": game.spec, "minutes": seconds / 60, "objective": self.effort.objective}
                try:
                    carry_out(read_plan(config | {"seed": self._seed(member)}), folder, **self._cluster)
                except InputError as error:
                    if folder.exists():  # so it is not the game that was refused
                        raise
                    return Players(notices=[f"{game.name} could be neither solved nor learned: {error}."])
            members.append(self._member(folder))
        searching = format_spec(SHIPPED, {"path": str(folder / NETWORK), "simulations": 2})
        return Players(TRAINED, members, [], loads(searching, game) is not None)

    @property
    def _cluster(self) -> dict[str, Any]:
        return {"workers": self.study.workers, "address": self.study.address}

    def _seed(self, member: int) -> int:
        """Studies with neighbouring seeds share no network."""
        return later_seed(self.effort.seed, member << 40)

    def _folder(self, home: str, member: int) -> Path:
        return self.study.folder.path / member_home(home, member)

    def _member(self, folder: Path) -> Parameters:
        return {"path": (folder / NETWORK).relative_to(self.study.folder.path).as_posix()}

    @staticmethod
    def _is_trained(folder: Path) -> bool:
        """A network that has played its games must stay as it is, whatever effort a later call would spend."""
        return (folder / SUMMARY).is_file() and (folder / NETWORK).is_file()


def check_members(members: int | None, has_agent: bool) -> None:
    if members is not None and not 1 <= members <= MAX_MEMBERS:
        raise InputError(f"members must be from 1 to {MAX_MEMBERS}, not {members}")
    if members and has_agent:
        raise InputError("members counts Durbar's own networks, which an agent replaces; give only one")


def member_home(home: str, member: int) -> str:
    return f"{home}-{member}" if member else home


def full_set(game: AnyGame) -> int:
    return max(MEMBERS, len(shipped_members(game)))


def ready_members(game: AnyGame) -> int:
    """How many need no training, or 1."""
    return len(shipped_members(game)) if (net := loads(SHIPPED, game)) and net.knows_variant else 1


def shipped_members(game: AnyGame) -> list[Parameters]:
    members = list(takewhile(lambda one: loads(format_spec(SHIPPED, one), game), ({"member": n} for n in count())))
    return members if len(members) > 1 else [{}]


def how_many(count: int) -> str:
    return (
        ONE_NETWORK if count == 1 else f"{count} networks shared the games, and the intervals cover their differences."
    )


def solution_of(agent: str, game: AnyGame, objective: str) -> Solution | None:
    """If the agent plays the game's solution for that objective."""
    name, parameters = parse_spec(agent)
    if fold(name) != SOLVED:
        return None
    facts = OptimalAgent(game.game, parameters).solution.facts
    if facts.objective != objective or facts.exploitability is None:
        return None
    # Exploitability is the mean of what the two seats could gain.
    return Solution(np.array(facts.wins if objective == "wins" else facts.returns), 2 * max(facts.exploitability, 0))


def _adapting_rounds(game: AnyGame, seconds: float) -> int:
    longest = game.game.max_game_length()
    round_seconds = 1 if longest < 5000 else 1.5 if longest < 100_000 else 4  # about, on two cores
    return max(2, min(ROUNDS, round(seconds / round_seconds)))
