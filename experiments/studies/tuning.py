"""Tuning a heuristic's weights by tournament, with CMA-ES."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pyspiel
from pydantic import Field

from durbar.agents.playbook import MAX_WEIGHT
from durbar.agents.playing.environment import compiled_game
from durbar.agents.registry import load_agent
from durbar.engine.inputs import InputError, Schema, find, format_spec, validate
from durbar.experiments.cluster.workers import Workers, check_workers, start_workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.files import DamageError, digest
from durbar.experiments.storage.folder import SUMMARY, Folder, read_json
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.tournament.duels import Duel, duel

Weights = Mapping[str, float]
PROBE, SEARCH, CONFIRM = range(3)  # streams of seeds
STEPS = "steps"  # a folder of what each generation found
LEAST_SCALE = 0.1  # for a weight that starts at or near zero


class TuningSettings(Schema):
    generations: int = Field(ge=1, le=1_000_000)
    population: int = Field(ge=4, le=10_000)
    games: int = Field(ge=1, le=1_000_000)
    confirm: int = Field(ge=1, le=1_000_000)
    step: float = Field(gt=0, le=100)
    seed: int = Field(ge=0, lt=2**63)


@dataclass(frozen=True)
class Tuned:
    """The weights found, and how one such player did against a table of the starting ones, on fresh seeds."""

    spec: str
    weights: dict[str, float]  # those that were tuned
    games: int
    win_rate: float
    ci_low: float
    ci_high: float
    even: float

    @property
    def is_stronger(self) -> bool:
        return self.ci_low > self.even


def tune(
    game: str | pyspiel.Game,
    *,
    start: str = "heuristic",
    weights: Sequence[str] = (),
    generations: int = 30,
    population: int = 16,
    games: int = 2000,
    confirm: int = 20_000,
    step: float = 0.3,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> Tuned:
    """Tune the named `weights` of the heuristic `start`, or else all that change its play.

    In each generation, every candidate plays `games` games against the generation's mean, all with the same luck.
    `step` is the first standard deviation of each weight, as a share of its size. The same call resumes: from the
    folder `out`, which also gets the result, or else from one in the user's state folder, which is then removed.
    """
    check_workers(workers, address)
    given = {"generations": generations, "population": population, "games": games, "confirm": confirm}
    settings, loaded = validate(TuningSettings, {**given, "step": step, "seed": seed}, "tune"), compiled_game(game)
    if (agent := load_agent(start, loaded)).name != "heuristic":
        raise InputError(f"only a heuristic has weights to tune, not {start}")
    first = agent.parameters
    known = [name for name in first if name != "version"]
    names = list(dict.fromkeys(find("weight", name, known) for name in weights))
    search = {"the weights": [first, names], **settings.model_dump(exclude={"generations", "confirm"})}
    identity = {"the game": (played := game_identity(loaded)), "the agent": agent_identity(agent), **search}
    rules = loaded.ruleset
    released = {"the game": [rules.spec, rules.version, digest(bytes(rules.rules))], **search}
    sources = [source.hash for source in played.sources]
    path = Path(out) if out else _own_folder(digest([released, settings.model_dump(), *sources]))
    folder = Folder(path, "tuning", identity, (SUMMARY, STEPS), released)
    with folder.claim(), start_workers(workers, address) as pool:
        folder.remove(SUMMARY)  # it may be of fewer generations
        if not (names := names or _kept(folder, "weights", lambda: _influential(pool, loaded, first, known, settings))):
            raise InputError(f"no weight changed a move in {settings.games} games; name some, or raise games")
        found = _evolve(pool, loaded, first, names, settings, folder)
        (result,) = _play(pool, loaded, [first | found], first, settings.confirm, [settings.seed, CONFIRM])
        defaults = load_agent(format_spec("heuristic", {"version": first["version"]}), loaded).parameters
        changed = {name: v for name, v in (first | found).items() if name == "version" or v != defaults[name]}
        spec, even = format_spec("heuristic", changed), 1 / loaded.num_players()
        tuned = Tuned(spec, found, result.wins.size, *result.win_rate(), even)
        if out:
            folder.write_json(SUMMARY, {"settings": settings.model_dump(), **asdict(tuned)})
        else:
            folder.discard()
    return tuned


def _own_folder(name: str) -> Path:
    """Without a home to write to, the work goes on all the same, but cannot be resumed."""
    with suppress(OSError):
        if os.access(home := platformdirs.user_state_path("durbar", appauthor=False, ensure_exists=True), os.W_OK):
            return home / "tuning" / name
    return Path(tempfile.mkdtemp(prefix="durbar-"))


def _kept(folder: Folder, step: str, work: Callable[[], list[Any]]) -> list[Any]:
    """The outcome of a step's games, which are played only if it is not stored whole."""
    with suppress(DamageError):
        if stored := read_json(folder.path / STEPS / f"{step}.json"):
            return stored["outcome"]
    folder.write_json(f"{STEPS}/{step}.json", {"outcome": (outcome := work())})
    return outcome


def _scale(weight: float) -> float:
    return max(abs(weight), LEAST_SCALE)


def _influential(
    pool: Workers, game: pyspiel.Game, first: Weights, names: list[str], settings: TuningSettings
) -> list[str]:
    """Weights that only search uses would drift at random, so they are left alone."""
    nudged = [{**first, name: first[name] - np.copysign(_scale(first[name]) / 2, first[name])} for name in names]
    plain, *results = _play(pool, game, [first, *nudged], first, settings.games, [settings.seed, PROBE])
    return [name for name, result in zip(names, results, strict=True) if (result.margins != plain.margins).any()]


def _evolve(
    pool: Workers, game: pyspiel.Game, first: Weights, names: list[str], settings: TuningSettings, folder: Folder
) -> dict[str, float]:
    """The strategy follows from its seed and the candidates' scores, so those are all that resuming needs."""
    import cma

    def weights_at(point: np.ndarray) -> dict[str, float]:
        values = (first[name] + _scale(first[name]) * offset for name, offset in zip(names, point, strict=False))
        return {
            name: float(f"{np.clip(v, -MAX_WEIGHT, MAX_WEIGHT):.4g}") for name, v in zip(names, values, strict=True)
        }

    def losses(points: list[np.ndarray], generation: int) -> list[float]:
        *candidates, rival = ({**first, **weights_at(point)} for point in (*points, strategy.mean))
        results = _play(pool, game, candidates, rival, settings.games, [settings.seed, SEARCH, generation])
        return (-_soft_wins(results)).tolist()

    random, means = np.random.default_rng(settings.seed), []
    options: dict[str, object] = {"popsize": settings.population, "CMA_diagonal": True, "verbose": -9, "seed": np.nan}
    options["randn"] = lambda *shape: random.standard_normal(shape)
    strategy = cma.CMAEvolutionStrategy(np.zeros(max(len(names), 2)), settings.step, options)  # it needs two dimensions
    with show_progress("generations") as show:
        for generation in range(settings.generations):
            show(generation, settings.generations)
            points = strategy.ask()
            strategy.tell(points, _kept(folder, f"{generation:06}", partial(losses, points, generation)))
            means.append(strategy.mean.copy())
    return weights_at(np.mean(means[2 * len(means) // 3 :], axis=0))  # the last mean alone is noisier


def _soft_wins(results: list[Duel]) -> np.ndarray:
    """A narrow loss counts for nearly as much as a narrow win, which takes much of the noise out."""
    margins = np.array([result.margins.ravel() for result in results])
    return np.tanh(2 * margins / (margins.std() or 1)).mean(axis=1)


def _play(
    pool: Workers, game: pyspiel.Game, candidates: Sequence[Weights], rival: Weights, games: int, seed: list[int]
) -> list[Duel]:
    for index, candidate in enumerate(candidates):
        pool.submit(_duel, index, game, candidate, rival, games, seed)
    return [result for _, result in sorted(pool.collect_all(), key=lambda reply: reply[0])]


def _duel(
    index: int, game: pyspiel.Game, candidate: Weights, rival: Weights, games: int, seed: list[int]
) -> tuple[int, Duel]:
    challenger, opponent = (load_agent(format_spec("heuristic", weights), game) for weights in (candidate, rival))
    return index, duel(challenger, opponent, games, seed)
