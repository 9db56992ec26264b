"""Who beats whom: results pair by pair, and alpha-rank, which need not assume that strength is one number."""

import itertools

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.intervals import Units
from durbar.experiments.analysis.tables import By

MAX_PROFILES = 1_300  # OpenSpiel takes the eigenvectors of a dense matrix with a row for each seating


def head_to_head(results: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """For each agent and opponent, over the games that both played in, with 95% intervals. Even is 50%.

    `win_share` is the agent's part of the wins that went to either, seat for seat. `ahead` is how often it finished
    above the opponent, with ties as halves. They differ when one of the two gambles for the win.
    """
    split = tables.factors(results, by)
    return tables.each_group(tables.finished(results, "game_id", "agent", "rank", *split), _pairs, split)


def _pairs(rows: pd.DataFrame) -> pd.DataFrame:
    grid, (agent, names) = tables.by_game(rows), tables.agents(rows, "head-to-head results")
    wins, ranks = rows["win"].to_numpy()[grid], rows["rank"].to_numpy()[grid]
    units = Units(rows.iloc[grid[:, 0]])
    lines: dict[tuple[int, int], tuple[float, ...]] = {}
    holds = [agent[grid] == code for code in range(len(names))]
    plays = [seats.any(axis=1) for seats in holds]
    for one, other in itertools.combinations(range(len(names)), 2):
        if not (met := plays[one] & plays[other]).any():
            continue
        mine, theirs, rank = holds[one][met], holds[other][met], ranks[met]
        pairs = mine[:, :, None] & theirs[:, None, :]
        order = np.sign(rank[:, None, :].astype(np.int8) - rank[:, :, None].astype(np.int8))
        won, lost, above = np.zeros((3, len(grid)))
        won[met], lost[met] = wins[met].mean(axis=1, where=mine), wins[met].mean(axis=1, where=theirs)
        above[met] = (1 + order.mean(axis=(1, 2), where=pairs)) / 2
        share = units.ratio(units.totals(won), units.totals(won + lost)).clipped()
        ahead = units.mean(above, met).clipped()
        lines[one, other] = (int(met.sum()), *share, *ahead)
        lines[other, one] = (int(met.sum()), *(1 - x for v, low, high in (share, ahead) for x in (v, high, low)))
    if not lines:
        raise InputError("no two agents met in these games; use the round_robin or gauntlet schedule")
    index = pd.MultiIndex.from_tuples([(names[a], names[b]) for a, b in sorted(lines)], names=["agent", "opponent"])
    columns = ["games", "win_share", "ci_low", "ci_high", "ahead", "ahead_low", "ahead_high"]
    return pd.DataFrame([lines[pair] for pair in sorted(lines)], index, columns)


def alpha_rank(results: pd.DataFrame, by: By = None, *, alpha: float | None = None) -> pd.DataFrame:
    """OpenSpiel's alpha-rank: the share of time (`mass`) that each agent holds a seat as better ones invade.

    The `model` is "tables", the real many-player game, if every mix of agents was played and there are few enough.
    Otherwise it is "pairs", the two-player game of head-to-head win shares. `alpha` is the selection pressure, and is
    infinite by default. Alpha-rank takes the win rates as exact, so read it beside `head_to_head`.
    """
    if alpha is not None and not 0 < alpha < np.inf:
        raise InputError(f"alpha must be a number above zero, not {alpha}; leave it out for infinite pressure")
    split = tables.factors(results, by)
    rows = tables.finished(results, "game_id", "agent", "rank", *split)
    return tables.each_group(rows, lambda group: _alpha_rank(group, alpha), split)


def _alpha_rank(rows: pd.DataFrame, alpha: float | None) -> pd.DataFrame:
    from open_spiel.python.egt import alpharank

    grid, (agent, names) = tables.by_game(rows), tables.agents(rows, "alpha-rank results")
    payoffs = _table_payoffs(agent[grid], rows["win"].to_numpy()[grid], len(names)) or [_pair_payoffs(rows, names)]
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


def _table_payoffs(seated: np.ndarray, wins: np.ndarray, agents: int) -> list[np.ndarray] | None:
    """Each seat's win rate in each seating, averaged over the orders of one mix of agents."""
    players = seated.shape[1]
    shape = (agents,) * players
    if players == 2 or agents**players > MAX_PROFILES:
        return None

    def cells(seatings: np.ndarray) -> np.ndarray:
        """For each seat, a number for its agent and the mix at its table."""
        return np.ravel_multi_index(tuple(np.sort(seatings, axis=1).T), shape)[:, None] * agents + seatings

    profiles = np.array(list(np.ndindex(shape)))
    played, wanted, size = cells(seated).ravel(), cells(profiles), len(profiles) * agents
    counts, won = np.bincount(played, minlength=size)[wanted], np.bincount(played, wins.ravel(), size)[wanted]
    mirror = np.ptp(profiles, axis=1) == 0
    if not counts[~mirror].all():
        return None
    rates = np.where(mirror[:, None], 1 / players, won / np.maximum(counts, 1))
    return [seat.reshape(shape) for seat in rates.T]


def _pair_payoffs(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    shares = _pairs(rows)["win_share"].unstack().reindex(index=names, columns=names).to_numpy(copy=True)
    np.fill_diagonal(shares, 0.5)
    for one, other in np.argwhere(np.isnan(shares)):
        raise InputError(f"alpha-rank needs every pair, but {names[one]!r} never met {names[other]!r}; use round_robin")
    return shares
