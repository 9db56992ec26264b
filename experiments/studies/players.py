"""Every question is put to good players: the best that the game allows, with no choice asked of the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from durbar.agents.agent import Agent
from durbar.agents.registry import load_agent
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, format_spec, parse_spec
from durbar.experiments.storage.folder import SUMMARY
from durbar.experiments.studies.rungs import Solution
from durbar.experiments.studies.study import Say, Study
from durbar.experiments.training import require_extra
from durbar.experiments.training.adapting import ROUNDS, adapt
from durbar.experiments.training.folder import NETWORK
from durbar.experiments.wording import words

SOLVED, SHIPPED, ADAPTED, TRAINED = "optimal", "net", "adapted net", "trained net"
MEMBERS = 3
GAMES_FOR_A_SECOND = 20  # of training: where the games are given, a small study trains only briefly
PLAIN_SEARCH = 200  # simulations, where there is nothing better
ONE_NETWORK = (
    "The strongest level is one network, so the intervals cover the luck of the games, and not how another network "
    "might differ."
)


@dataclass(frozen=True)
class Effort:
    """What may be spent on players that have to be made."""

    seconds: float  # for each network
    members: int
    seed: int
    objective: str


@dataclass(frozen=True)
class Players:
    name: str  # one of the four above, or empty if the game allows none of them
    notices: Sequence[str] = ()
    solution: Solution | None = None

    def searching(self, simulations: int) -> str:
        """Their name as a rung."""
        return self.name if self.name == SOLVED else f"{self.name}(simulations={simulations})"

    def quickest(self, game: AnyGame) -> str:
        """The rung for a study that needs many games."""
        if self.name:
            return self.searching(0)
        if not (search := searcher(game)):
            raise InputError(
                f"{' '.join(self.notices)} No search can play {game.name} either; name an agent of your own"
            )
        return f"{search}(simulations={PLAIN_SEARCH})"


def good_players(game: AnyGame, study: Study, home: str, effort: Effort, say: Say) -> Players:
    """Solved, shipped, or trained on the spot in the study's subfolder `home`."""
    if not (net := loads("net", game)):
        return Players("")
    if net.knows_variant:
        return Players(SHIPPED, [ONE_NETWORK])
    try:
        require_extra()
    except InputError as error:
        return Players(SHIPPED, [ONE_NETWORK, f"The network could not be adapted to this variant: {error}"])
    folder = study.folder.path / home
    if not _is_trained(folder):
        rounds = max(2, min(ROUNDS, round(effort.seconds / _round_seconds(game))))
        say(f"Adapting the network to this variant first: {words.count(rounds, 'round')}, of a few seconds each.")
        adapt(game.game, folder, rounds=rounds, seed=effort.seed, workers=study.workers, address=study.address)
    return Players(ADAPTED, [ONE_NETWORK, f"The network was adapted to this variant; {home}/ has its learning curve."])


def _is_trained(folder: Path) -> bool:
    """A network that has played its games must stay as it is, whatever effort a later call would spend."""
    return (folder / SUMMARY).is_file() and (folder / NETWORK).is_file()


def entries(rung: str, folder: Path, members: int) -> list[dict[str, str | None]]:
    """Each member of a rung, as a run's config names an agent. `folder` is the `home` that its players were made in."""
    if rung.startswith(f"{ADAPTED}("):
        paths = [folder / NETWORK]
    elif rung.startswith(f"{TRAINED}("):
        paths = [folder / str(member) / NETWORK for member in range(members)]
    else:
        return [{"spec": rung, "name": None}]
    parameters = parse_spec(rung.partition(" ")[2])[1]
    return [{"spec": format_spec("net", {"path": str(path), **parameters}), "name": rung} for path in paths]


def solution_of(agent: Agent, objective: str) -> Solution | None:
    return None


def loads(spec: str, game: AnyGame) -> Agent | None:
    """The agent, unless it refuses this game."""
    try:
        return load_agent(spec, game.game)
    except InputError:
        return None


def searcher(game: AnyGame) -> str:
    """The best search that needs no training and accepts this game; empty if there is none."""
    kinds = ("ismcts",) if game.hidden_information else ("mcts", "flat_mc")
    return next((kind for kind in kinds if loads(kind, game)), "")


def _round_seconds(game: AnyGame) -> float:
    """About what a round of adapting takes."""
    longest = game.game.max_game_length()
    return 1 if longest < 5000 else 1.5 if longest < 100_000 else 4
