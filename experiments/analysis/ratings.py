"""Ratings from a Luce choice model: a seat wins with odds in proportion to its agent's strength times its own."""

import math
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy import optimize, special
from scipy.sparse import csgraph

from durbar.engine.inputs import find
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
    results: Results,
    by: By = None,
    *,
    fit: Literal["winners", "places"] = "winners",
    anchor: str | None = None,
    objective: str | None = None,
) -> pd.DataFrame:
    """Each agent's rating on the Elo scale, with a 95% interval, best first. The order of the games plays no part.

    An agent 400 points above another wins ten times as often from a like seat. Zero is the agent `anchor`, or else the
    mean of the agents with ten wins or more. `fit="places"` fits the whole finishing order instead of the winners: it
    is more precise, but marks down an agent that gambles for the win. Agents that no chain of games connects
    are rated in pools, each with a zero of its own, and the index gains a level for them.

    Where the `objective` is returns, so is the scale: an agent 1 above another returns 1 more a game at the same table.
    """
    places = find("fit", fit, ("winners", "places")) == "places"
    needed = ["game_id", "agent", "rank"] if places else ["game_id", "agent"]
    split = tables.factors(results, by)
    checked = Checked(results, "agents", *needed, by=split, whole_games=True, objective="wins" if places else objective)
    table = checked.table({key: model.table(anchor) for key, model in fit_models(checked, places).items()})
    if table["pool"].max() == 1:
        return checked.finish(table.drop(columns="pool"))
    checked.doubt("Some agents never met the others, even by way of a third. Ratings compare only within a pool.")
    return checked.finish(table.set_index("pool", append=True).swaplevel())


def fit_models(checked: Checked, places: bool) -> dict[Key, "Model"]:
    """The first reading fits each model, and the second finds how far the clusters stray from it."""
    kind = Model if checked.objective == "wins" else LinearModel
    models = checked.collect(lambda: kind(places))
    if any(len(model.playing) > 1 for model in models.values()):
        for key, chunk in checked.groups():
            models[key].add_surprises(chunk)
    return models


class Model:
    scale = ELO

    def __init__(self, places: bool) -> None:
        self.places = places
        self.clusters = 0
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
        """The strengths of the agents and then the seats, and the curvature there."""
        seated = self._among_playing(np.array(list(self.counts)))
        return self._fit(seated, np.array(list(self.counts.values())))

    def _fit(self, seated: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _fit_luce(seated, counts, len(self.playing))

    def _expected(self, strengths: np.ndarray) -> np.ndarray:
        """Each seat's share, from its strength. Both are (players, choices)."""
        return np.asarray(special.softmax(strengths, axis=0))

    def add_surprises(self, chunk: Chunk) -> None:
        clusters, field, chosen = self._fields(chunk)
        field = self._among_playing(field).T
        weights, agents, count = self.fitted[0], len(self.playing), chunk.clusters.count
        surprise = chosen.T - self._expected(np.where(field < 0, -np.inf, weights[field] + weights[agents:, None]))
        by_agent = np.bincount((np.maximum(field, 0) * count + clusters).ravel(), surprise.ravel(), agents * count)
        by_seat = [np.bincount(clusters, seat, count) for seat in surprise]
        influence = np.vstack([by_agent.reshape(agents, count), *by_seat])
        self.surprises = self.surprises + influence @ influence.T

    def table(self, anchor: str | None) -> pd.DataFrame:
        names = two_or_more([self.names[code] for code in self.playing], "ratings")
        weights, curvature = self.fitted
        agents = len(names)
        # A sandwich estimate over clusters. A made-up upset for each agent keeps it honest when all come out alike.
        inverse = np.linalg.inv(curvature)
        covariance = (inverse @ (self.surprises + np.eye(len(weights))) @ inverse)[:agents, :agents]
        pools = csgraph.connected_components(self._meetings()[0], directed=False)[1]
        anchored = np.array(names) == (None if anchor is None else find("agent", anchor, names))
        zeros = np.array([_zero(pools == pool, anchored, self.won[self.playing]) for pool in pools])
        contrast = self.scale * (np.eye(agents) - zeros / zeros.sum(axis=1, keepdims=True))
        rating = contrast @ weights[:agents]
        reach = t_quantile(self.clusters) * np.sqrt(np.diag(contrast @ covariance @ contrast.T))
        below, above = self._reaches(reach, zeros)
        columns = {
            "pool": pools + 1,
            "games": self.games[self.playing].astype(int),
            "rating": rating,
            "ci_low": rating - below,
            "ci_high": rating + above,
        }
        table = pd.DataFrame(columns, pd.Index(names, name="agent"))
        return table.sort_values(["pool", "rating"], ascending=[True, False], kind="stable")

    def _reaches(self, reach: np.ndarray, zeros: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each interval goes down and up."""
        # This is the shape of Wilson's interval in log odds. A plain one is far too wide for an agent with few wins.
        reach = np.where(reach > _UNBOUNDED, np.inf, 2 * ELO * np.arcsinh(reach / ELO / 2))
        # Only a chain of wins from an agent to another puts a floor under the one, and a ceiling on the other.
        chain = np.isfinite(csgraph.shortest_path(self._meetings()[1], unweighted=True))
        has_floor, has_ceiling = ~(zeros & ~chain).any(axis=1), ~(zeros & ~chain.T).any(axis=1)
        return np.where(has_floor, reach, np.inf), np.where(has_ceiling, reach, np.inf)

    def _meetings(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether each agent (row) was ever in a field with each other, and whether it was ever chosen from one."""
        holds = self._among_playing(np.array(list(self.counts)))[..., None] == np.arange(len(self.playing))
        present, chosen = holds.any(axis=1), (holds & (np.array(list(self.counts.values())) > 0)[..., None]).any(axis=1)
        return present.T @ present, chosen.T @ present


class LinearModel(Model):
    """Least squares: a seat's return over the table's mean is its strength over the table's mean."""

    scale = 1.0

    def _fields(self, chunk: Chunk) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        clusters, field, _ = super()._fields(chunk)
        returns = np.nan_to_num(chunk["score"][chunk.grid])  # an agent that forfeits to itself is left level
        return clusters, field, self._expected(returns.T).T

    def _expected(self, strengths: np.ndarray) -> np.ndarray:
        """As shares do, these add up to 1, and so their sums count the games."""
        return np.asarray(strengths - strengths.mean(axis=0) + 1 / len(strengths))

    def _fit(self, seated: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        design = _design(seated, len(self.playing))
        design -= design.mean(axis=1, keepdims=True)
        games = counts.sum(axis=1)[:, None, None]
        curvature = _PRIOR * np.eye(design.shape[2]) + np.tensordot(design * games, design, ((0, 1), (0, 1)))
        return np.linalg.solve(curvature, np.tensordot(counts, design)), curvature

    def _reaches(self, reach: np.ndarray, zeros: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return reach, reach


def _design(seated: np.ndarray, agents: int) -> np.ndarray:
    """Which strengths add up to each seat's: (fields, players, agents and then seats)."""
    columns = np.eye(agents + seated.shape[1])
    return np.asarray(columns[np.maximum(seated, 0)] + columns[agents:])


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


def _fit_luce(seated: np.ndarray, counts: np.ndarray, agents: int) -> tuple[np.ndarray, np.ndarray]:
    """Log strengths of the agents and then the seats, and the curvature there. Both arrays are (fields, players)."""
    size = agents + seated.shape[1]
    totals = counts.sum(axis=1, keepdims=True)
    design = _design(seated, agents)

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
