"""Who beats whom: results pair by pair, and alpha-rank, which need not assume that strength is one number."""

import itertools
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.checks import Checked
from durbar.experiments.analysis.chunks import Chunk, Results
from durbar.experiments.analysis.seatings import Seatings
from durbar.experiments.analysis.tables import By
from durbar.experiments.statistics.clusters import Ratio, Running

MAX_PROFILES = 1_300  # OpenSpiel takes the eigenvectors of a dense matrix with a row for each seating


def head_to_head(results: Results, by: By = None, *, objective: str | None = None) -> pd.DataFrame:
    """For each agent and opponent, over the games that both played in, with 95% intervals. Even is 50%.

    `win_share` is the agent's part of the wins that went to either, seat for seat. `ahead` is how often it finished
    above the opponent, with ties as halves. They differ when one of the two gambles for the win. Where
    returns are the `objective`, `lead` is the agent's mean return less the opponent's.
    """
    checked = _checked(results, by, objective)
    tallies = checked.collect(lambda: _Pairs(checked.objective))
    return checked.finish(checked.table({key: pairs.table() for key, pairs in tallies.items()}))


def _checked(results: Results, by: By, objective: str | None) -> Checked:
    split = tables.factors(results, by)
    return Checked(results, "pairs", "game_id", "agent", "rank", by=split, whole_games=True, objective=objective)


def two_or_more(names: list[str], purpose: str) -> list[str]:
    if len(names) < 2:
        raise InputError(f"{purpose} need two agents or more, and only {names[0]!r} played; add another to the run")
    return names


class _Pairs:
    def __init__(self, objective: str = "wins") -> None:
        self.objective = objective
        self.running = Running()
        self.games = Counter[tuple[int, int]]()
        self.playing: set[int] = set()

    def add(self, chunk: Chunk) -> None:
        grid, (agents, self.names) = chunk.grid, chunk.agents
        wins, ranks, clusters = chunk["win"][grid].T, chunk["rank"][grid].T, chunk.clusters.codes[grid[:, 0]]
        holds = {int(code): (agents[grid] == code).T.copy() for code in np.flatnonzero(np.bincount(agents))}
        held = {code: seats.sum(axis=0) for code, seats in holds.items()}
        self.playing |= set(holds)
        self.running.begin(chunk.clusters)
        for one, other in itertools.combinations(holds, 2):
            if not len(met := np.flatnonzero(held[one] * held[other])):
                continue
            mine, theirs, rank = holds[one][:, met], holds[other][:, met], ranks[:, met]
            won, lost = ((wins[:, met] * holds[code][:, met]).sum(axis=0) / held[code][met] for code in (one, other))
            order = sum(mine[seat] * (theirs * np.sign(rank - rank[seat])).sum(axis=0) for seat in range(len(rank)))
            above = (1 + order / (held[one][met] * held[other][met])) / 2
            by_cluster = [
                np.bincount(clusters[met], x, chunk.clusters.count) for x in (won, lost, above, np.ones(len(met)))
            ]
            self.running.put(("share", one, other), Ratio(by_cluster[0], by_cluster[0] + by_cluster[1]))
            self.running.put(("ahead", one, other), Ratio(by_cluster[2], by_cluster[3]))
            if self.objective == "returns":
                weights = mine / held[one][met] - theirs / held[other][met]
                leads = (chunk["score"][grid[met]].T * weights).sum(axis=0)
                sums = np.bincount(clusters[met], leads, chunk.clusters.count)
                most = float(np.abs(leads).max())
                self.running.put(("lead", one, other), Ratio(sums, by_cluster[3], (-most, most)))
            self.games[one, other] += len(met)

    def table(self) -> pd.DataFrame:
        two_or_more([self.names[code] for code in self.playing], "head-to-head results")
        if not self.games:
            raise InputError("no two agents met in these games; use the round_robin or gauntlet schedule")
        lines: dict[tuple[int, int], tuple[float, ...]] = {}
        for (one, other), games in self.games.items():
            share, ahead = (self.running.estimate((figure, one, other)).clipped() for figure in ("share", "ahead"))
            lines[one, other] = (games, *share, *ahead)
            lines[other, one] = (games, *(1 - x for v, low, high in (share, ahead) for x in (v, high, low)))
            if self.objective == "returns":
                lead, low, high = self.running.estimate(("lead", one, other)).unclipped()
                lines[one, other] += lead, low, high
                lines[other, one] += -lead, -high, -low
        pairs = [(self.names[one], self.names[other]) for one, other in sorted(lines)]
        columns = ["games", "win_share", "ci_low", "ci_high", "ahead", "ahead_low", "ahead_high"]
        if self.objective == "returns":
            columns += ["lead", "lead_low", "lead_high"]
        index = pd.MultiIndex.from_tuples(pairs, names=["agent", "opponent"])
        return pd.DataFrame([lines[pair] for pair in sorted(lines)], index, columns)


class _Tables(Seatings):
    def add(self, chunk: Chunk) -> None:
        _ = chunk.grid
        self.dtype = chunk.rows["agent"].dtype
        super().add(chunk)


def alpha_rank(results: Results, by: By = None, *, alpha: float | None = None) -> pd.DataFrame:
    """OpenSpiel's alpha-rank: the share of time (`mass`) that each agent holds a seat as better ones invade.

    The `model` is "tables", the real many-player game, if every mix of agents was played and there are few enough.
    Otherwise it is "pairs", the two-player game of head-to-head win shares. `alpha` is the selection pressure, and is
    infinite by default. Alpha-rank takes the win rates as exact, so read it beside `head_to_head`.
    """
    if alpha is not None and not 0 < alpha < np.inf:
        raise InputError(f"alpha must be a number above zero, not {alpha}; leave it out for infinite pressure")
    checked = _checked(results, by, "wins")
    pairs, parts = cache(lambda: checked.collect(_Pairs)), {}
    for key, played in checked.collect(_Tables).items():
        names = tables.in_order({name for seating in played.games for name in seating}, played.dtype)
        payoffs = _table_payoffs(played, two_or_more(names, "alpha-rank results"))
        parts[key] = _alpha_rank(payoffs or [_pair_payoffs(pairs()[key].table(), names)], names, alpha)
    return checked.finish(checked.table(parts))


def _alpha_rank(payoffs: list[np.ndarray], names: list[str], alpha: float | None) -> pd.DataFrame:
    from open_spiel.python.egt import alpharank

    try:
        masses = alpharank.compute(payoffs, alpha=alpha or 0, use_inf_alpha=alpha is None)[2]
    except ValueError:
        raise InputError(f"alpha-rank has no single answer at alpha={alpha}; lower it, or leave it out") from None
    # Seats are interchangeable in these payoffs, so the first seat's share stands for all.
    mass = np.maximum(masses.reshape(len(names), -1).sum(axis=1), 0)
    table = pd.DataFrame(
        {"mass": mass, "model": "tables" if len(payoffs) > 1 else "pairs"}, pd.Index(names, name="agent")
    )
    return table.sort_values("mass", ascending=False, kind="stable")


def _table_payoffs(played: Seatings, names: list[str]) -> list[np.ndarray] | None:
    """Each seat's win rate in each seating, averaged over the orders of one mix of agents."""
    seated = np.array([[names.index(name) for name in seating] for seating in played.games])
    agents, players = len(names), seated.shape[1]
    shape = (agents,) * players
    if players == 2 or agents**players > MAX_PROFILES:
        return None

    def cells(seatings: np.ndarray) -> np.ndarray:
        """For each seat, a number for its agent and the mix at its table."""
        return np.ravel_multi_index(tuple(np.sort(seatings, axis=1).T), shape)[:, None] * agents + seatings

    profiles = np.array(list(np.ndindex(shape)))
    seen, wanted, size = cells(seated).ravel(), cells(profiles), len(profiles) * agents
    counts = np.bincount(seen, np.repeat(list(played.games.values()), players), size)[wanted]
    won = np.bincount(seen, np.ravel([played.wins[seating] for seating in played.games]), size)[wanted]
    mirror = np.ptp(profiles, axis=1) == 0
    if not counts[~mirror].all():
        return None
    rates = np.where(mirror[:, None], 1 / players, won / np.maximum(counts, 1))
    return [seat.reshape(shape) for seat in rates.T]


def _pair_payoffs(pairs: pd.DataFrame, names: list[str]) -> np.ndarray:
    shares = pairs["win_share"].unstack().reindex(index=names, columns=names).to_numpy(copy=True)
    np.fill_diagonal(shares, 0.5)
    if np.isnan(shares).any():
        one, other = np.argwhere(np.isnan(shares))[0]
        raise InputError(f"alpha-rank needs every pair, but {names[one]!r} never met {names[other]!r}; use round_robin")
    return shares
