"""Ratings from a Luce choice model: a seat wins with odds in proportion to its agent's strength times its own."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import optimize, special
from scipy.sparse import csgraph

from durbar.engine.inputs import InputError, find, format_spec, parse_spec
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.checks import Checked, Key
from durbar.experiments.analysis.chunks import Chunk, Results
from durbar.experiments.analysis.matchups import two_or_more
from durbar.experiments.analysis.tables import By
from durbar.experiments.statistics.estimates import t_quantile

ELO = 400 / math.log(10)
_PRIOR = 1 / 4.0**2  # a normal prior of about 700 Elo, which only keeps the rating of a winless agent finite
_ESTABLISHED = 10  # wins that an agent needs to count towards the zero of the scale
_UNBOUNDED = 2000  # Elo; an interval that reaches farther says nothing


def ratings(
    results: Results, by: By = None, *, fit: Literal["winners", "places"] = "winners", anchor: str | None = None
) -> pd.DataFrame:
    """Each agent's rating on the Elo scale, with a 95% interval, best first. The order of the games plays no part.

    An agent 400 points above another wins ten times as often from a like seat. Zero is the agent `anchor`, or else the
    mean of the agents with ten wins or more. `fit="places"` fits the whole finishing order instead of the winners: it
    is more precise, but marks down an agent that gambles for the win. Agents that no chain of games connects
    are rated in pools, each with a zero of its own, and the index gains a level for them.
    """
    split, places = tables.factors(results, by), find("fit", fit, ("winners", "places")) == "places"
    checked = Checked(results, "agents", "game_id", "agent", *["rank"] * places, by=split, whole_games=True)
    table = checked.table({key: model.table(anchor) for key, model in _models(checked, places).items()})
    if table["pool"].max() == 1:
        return checked.finish(table.drop(columns="pool"))
    checked.doubt("Some agents never met the others, even by way of a third. Ratings compare only within a pool.")
    return checked.finish(table.set_index("pool", append=True).swaplevel())


def _models(checked: Checked, places: bool) -> dict[Key, "_Model"]:
    """The first reading fits each model, and the second finds how far the clusters stray from it."""
    models = checked.collect(lambda: _Model(places))
    for key, chunk in checked.groups() if any(len(model.playing) > 1 for model in models.values()) else ():
        models[key].add_surprises(chunk)
    return models


class _Model:
    def __init__(self, places: bool) -> None:
        self.places, self.clusters = places, 0
        self.counts: dict[tuple[int, ...], np.ndarray] = {}  # of each seat being chosen, by the field of agents
        self.games, self.won, self.surprises = np.zeros(1), np.zeros(1), np.zeros(1)

    def _fields(self, chunk: Chunk) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each choice: its cluster; the agent in each seat, or -1 for one now out; and each seat's share."""
        grid = chunk.grid
        games, left, chosen = _choices(chunk["rank"][grid] if self.places else None, chunk["win"][grid])
        return chunk.clusters.codes[grid[games, 0]], np.where(left, chunk.agents[0][grid[games]], -1), chosen

    def add(self, chunk: Chunk) -> None:
        (agents, self.names), (_, field, chosen) = chunk.agents, self._fields(chunk)
        pattern, examples = tables.number(*field.T)
        counts = np.stack([np.bincount(pattern, share) for share in chosen.T], axis=1)
        for seated, count in zip(map(tuple, field[examples].tolist()), counts, strict=True):
            self.counts[seated] = self.counts.get(seated, 0) + count
        played = np.zeros((len(self.names), len(chunk.grid)), bool)
        played[agents, chunk.games] = True
        self.games = self.games + np.count_nonzero(played, axis=1)
        self.won = self.won + np.bincount(agents, chunk["win"], len(self.names))
        self.clusters += chunk.clusters.count

    @cached_property
    def playing(self) -> np.ndarray:
        return np.flatnonzero(self.games)

    def _among_playing(self, field: np.ndarray) -> np.ndarray:
        return np.append(np.cumsum(self.games > 0) - 1, -1)[field]

    @cached_property
    def fitted(self) -> tuple[np.ndarray, np.ndarray]:
        return _fit(
            self._among_playing(np.array(list(self.counts))), np.array(list(self.counts.values())), len(self.playing)
        )

    def add_surprises(self, chunk: Chunk) -> None:
        clusters, field, chosen = self._fields(chunk)
        field, weights, agents = self._among_playing(field).T, self.fitted[0], len(self.playing)
        odds = np.where(field < 0, 0, np.exp(weights[field] + weights[agents:, None]))
        surprise, count = chosen.T - odds / odds.sum(axis=0), chunk.clusters.count
        by_agent = np.bincount((np.maximum(field, 0) * count + clusters).ravel(), surprise.ravel(), agents * count)
        influence = np.vstack(
            [by_agent.reshape(agents, count), *(np.bincount(clusters, seat, count) for seat in surprise)]
        )
        self.surprises = self.surprises + influence @ influence.T

    def table(self, anchor: str | None) -> pd.DataFrame:
        names = two_or_more([self.names[code] for code in self.playing], "ratings")
        (weights, curvature), agents = self.fitted, len(names)
        # A sandwich estimate over clusters. A made-up upset for each agent keeps it honest when all come out alike.
        inverse = np.linalg.inv(curvature)
        covariance = (inverse @ (self.surprises + np.eye(len(weights))) @ inverse)[:agents, :agents]
        met, beat = self._meetings()
        pools = csgraph.connected_components(met, directed=False)[1]
        anchored = np.array(names) == (None if anchor is None else find("agent", anchor, names))
        zeros = np.array([_zero(pools == pool, anchored, self.won[self.playing]) for pool in pools])
        contrast = ELO * (np.eye(agents) - zeros / zeros.sum(axis=1, keepdims=True))
        rating = contrast @ weights[:agents]
        reach = t_quantile(self.clusters) * np.sqrt(np.diag(contrast @ covariance @ contrast.T))
        # This is the shape of Wilson's interval in log odds. A plain one is far too wide for an agent with few wins.
        reach = np.where(reach > _UNBOUNDED, np.inf, 2 * ELO * np.arcsinh(reach / ELO / 2))
        # Only a chain of wins from an agent to another puts a floor under the one, and a ceiling on the other.
        chain = np.isfinite(csgraph.shortest_path(beat, unweighted=True))
        columns = {
            "pool": pools + 1,
            "games": self.games[self.playing].astype(int),
            "rating": rating,
            "ci_low": np.where((zeros & ~chain).any(axis=1), -np.inf, rating - reach),
            "ci_high": np.where((zeros & ~chain.T).any(axis=1), np.inf, rating + reach),
        }
        table = pd.DataFrame(columns, pd.Index(names, name="agent"))
        return table.sort_values(["pool", "rating"], ascending=[True, False], kind="stable")

    def _meetings(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether each agent (row) was ever in a field with each other, and whether it was ever chosen from one."""
        holds = self._among_playing(np.array(list(self.counts)))[..., None] == np.arange(len(self.playing))
        present, chosen = holds.any(axis=1), (holds & (np.array(list(self.counts.values())) > 0)[..., None]).any(axis=1)
        return present.T @ present, chosen.T @ present


def _zero(pool: np.ndarray, anchored: np.ndarray, won: np.ndarray) -> np.ndarray:
    """The agents whose mean rating is zero in this pool."""
    established = pool & (won >= _ESTABLISHED)
    return anchored if (pool & anchored).any() else established if established.sum() > 1 else pool


def _choices(ranks: np.ndarray | None, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each time that a place was awarded: the game, the seats still in the running, and each seat's share of it."""
    if ranks is None:
        return np.arange(len(wins)), np.ones(wins.shape, bool), wins.astype(float)
    games, places = np.nonzero(np.stack([(ranks == place).any(axis=1) for place in range(1, ranks.shape[1])], axis=1))
    takers = ranks[games] == places[:, None] + 1
    return games, ranks[games] > places[:, None], takers / takers.sum(axis=1, keepdims=True)


def _fit(seated: np.ndarray, counts: np.ndarray, agents: int) -> tuple[np.ndarray, np.ndarray]:
    """Log strengths of the agents and then the seats, and the curvature there. Both arrays are (fields, players)."""
    size = agents + seated.shape[1]
    totals = counts.sum(axis=1, keepdims=True)
    design = np.eye(size)[np.maximum(seated, 0)] + np.eye(size)[agents:]  # (patterns, players, agents then seats)

    def log_odds(weights: np.ndarray) -> np.ndarray:
        return np.asarray(special.log_softmax(np.where(seated < 0, -1e9, design @ weights), axis=1))

    def loss(weights: np.ndarray) -> float:
        return float(_PRIOR * weights @ weights / 2 - (counts * log_odds(weights)).sum())

    def slope(weights: np.ndarray) -> np.ndarray:
        return _PRIOR * weights - np.tensordot(counts - totals * np.exp(log_odds(weights)), design)

    def curvature(weights: np.ndarray) -> np.ndarray:
        odds = np.exp(log_odds(weights))[..., None]
        spread = (design - (odds * design).sum(axis=1, keepdims=True)) * np.sqrt(odds * totals[..., None])
        return _PRIOR * np.eye(size) + np.tensordot(spread, spread, ((0, 1), (0, 1)))

    weights = optimize.minimize(loss, np.zeros(size), jac=slope, hess=curvature, method="trust-exact").x
    return weights, curvature(weights)


def skill_ladder(results: Results, specs: Mapping[tuple[str, str], str] | None = None) -> pd.DataFrame:
    """Rating against search budget, for every agent whose spec sets `simulations`.

    The rungs may meet in one tournament, or come from a sweep. Zero is the strongest agent without a budget, so that
    variants compare; without one it is as in `ratings`. `specs` maps (variant, agent) to the spec behind a name.
    """
    checked, rungs = Checked(results, "agents", "game_id", "agent", "variant", whole_games=True), []
    playing = checked.agents
    known = _searches({(v, name): (specs or {}).get((v, name), name) for v in playing for name in playing[v]})
    anchors: list[str] = []
    for (variant, *_), model in (_models(checked, False) if known else {}).items():
        names = [model.names[code] for code in model.playing]
        searches = {name: known[variant, name] for name in names if (variant, name) in known}
        if not searches or len(names) < 2:
            continue
        anchors = anchors or [name for name in model.table(None).index if name not in searches]
        anchor = next((name for name in anchors if name in names), None)
        if (table := model.table(anchor)).pop("pool").max() > 1:
            raise InputError(
                f"in {variant}, some agents never met the others, so they make no ladder; add a common rival"
            )
        rated = table.to_dict("index")
        for name, (family, budget) in searches.items():
            line = {"variant": variant, "family": family, "simulations": budget, "agent": name}
            rungs.append(line | {"zero": anchor or "the mean"} | {str(k): v for k, v in rated[name].items()})
    if not rungs:
        raise InputError(
            "a skill ladder needs search agents and their rivals, as in mcts(simulations=50) and heuristic"
        )
    ladder = pd.DataFrame(rungs).sort_values(["family", "simulations"], kind="stable")
    ladder = ladder.set_index(["family", "simulations", "agent"])
    return checked.finish(ladder if len(playing) > 1 else ladder.drop(columns="variant"))


def _searches(specs: Mapping[Any, str]) -> dict[Any, tuple[str, int]]:
    """The family and budget of each spec that has a budget. A family is named by what sets it apart from its kind."""
    parsed = {}
    for key, spec in specs.items():
        with suppress(InputError):  # a name that is no spec
            kind, parameters = parse_spec(spec)
            if isinstance(budget := parameters.pop("simulations", None), int) and budget > 0:
                parsed[key] = kind, parameters, budget

    def family(kind: str, parameters: dict[str, Any]) -> str:
        kin = [others for other_kind, others, _ in parsed.values() if other_kind == kind]
        return format_spec(kind, {k: v for k, v in parameters.items() if any(others.get(k) != v for others in kin)})

    return {key: (family(kind, parameters), budget) for key, (kind, parameters, budget) in parsed.items()}
