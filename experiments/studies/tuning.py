"""Tuning a heuristic's weights by tournament, with CMA-ES."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
import pyspiel
from pydantic import Field

from durbar.agents.agent import compiled
from durbar.agents.playbook import MAX_WEIGHT
from durbar.agents.playing.environment import compiled_game
from durbar.agents.registry import load_agent
from durbar.engine.inputs import InputError, Schema, find, format_spec, validate
from durbar.experiments.cluster.workers import Workers, check_workers, start_workers
from durbar.experiments.progress import show_progress
from durbar.experiments.tournament.duels import Duel, duel

Weights = Mapping[str, float]
PROBE, SEARCH, CONFIRM = range(3)  # streams of seeds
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
    workers: int | None = None,
    address: str | None = None,
) -> Tuned:
    """Tune the named `weights` of the heuristic `start`, or else all that change its play.

    In each generation, every candidate plays `games` games against the generation's mean, all with the same luck.
    `step` is the first standard deviation of each weight, as a share of its size.
    """
    check_workers(workers, address)
    given = {"generations": generations, "population": population, "games": games, "confirm": confirm}
    settings, loaded = validate(TuningSettings, {**given, "step": step, "seed": seed}, "tune"), compiled_game(game)
    if (agent := load_agent(start, loaded)).name != "heuristic":
        raise InputError(f"only a heuristic has weights to tune, not {start}")
    if not find_spec("cma"):
        raise InputError("tuning needs cma; install the extra: pip install '.[train]' in Durbar's clone")
    first = agent.parameters
    known = [name for name in first if name != "version"]
    names = list(dict.fromkeys(find("weight", name, known) for name in weights))
    with start_workers(workers, address) as pool:
        if not (names := names or _influential(pool, loaded, first, known, settings)):
            raise InputError(f"no weight changed a move in {settings.games} games; name some, or raise games")
        found = _evolve(pool, loaded, first, names, settings)
        (result,) = _play(pool, loaded, [first | found], first, settings.confirm, [settings.seed, CONFIRM])
    defaults = load_agent(format_spec("heuristic", {"version": first["version"]}), loaded).parameters
    changed = {name: value for name, value in (first | found).items() if name == "version" or value != defaults[name]}
    return Tuned(
        format_spec("heuristic", changed), found, result.wins.size, *result.win_rate(), 1 / loaded.num_players()
    )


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
    pool: Workers, game: pyspiel.Game, first: Weights, names: list[str], settings: TuningSettings
) -> dict[str, float]:
    import cma

    def weights_at(point: np.ndarray) -> dict[str, float]:
        values = (first[name] + _scale(first[name]) * offset for name, offset in zip(names, point, strict=False))
        return {
            name: float(f"{np.clip(v, -MAX_WEIGHT, MAX_WEIGHT):.4g}") for name, v in zip(names, values, strict=True)
        }

    random, means = np.random.default_rng(settings.seed), []
    options: dict[str, object] = {"popsize": settings.population, "CMA_diagonal": True, "verbose": -9, "seed": np.nan}
    options["randn"] = lambda *shape: random.standard_normal(shape)
    strategy = cma.CMAEvolutionStrategy(np.zeros(max(len(names), 2)), settings.step, options)  # it needs two dimensions
    with show_progress("generations") as show:
        for generation in range(settings.generations):
            show(generation, settings.generations)
            points, rival = strategy.ask(), {**first, **weights_at(strategy.mean)}
            candidates = [{**first, **weights_at(point)} for point in points]
            results = _play(pool, game, candidates, rival, settings.games, [settings.seed, SEARCH, generation])
            strategy.tell(points, (-_soft_wins(results)).tolist())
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
    return index, duel(game.ruleset, compiled(challenger), compiled(opponent), games, seed)
