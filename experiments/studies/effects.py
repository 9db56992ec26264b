"""From the pairs of games of `worth` to its tables and findings."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from durbar.engine.levers import Levers
from durbar.experiments.statistics.clusters import Clusters, mean_of
from durbar.experiments.statistics.controls import explained
from durbar.experiments.statistics.estimates import Estimate, seen_range, t_quantile
from durbar.experiments.statistics.members import across
from durbar.experiments.statistics.multiple import bonferroni
from durbar.experiments.wording import words

MIN_PAIRS = 20  # for a row
KEYS, FIGURES = ["kind", "thing", "period"], ["win", "points"]
NEGLIGIBLE, CRIPPLING = 0.06, 0.5  # as shares of an even chance to win


def _change(pairs: pd.DataFrame, figure: str) -> np.ndarray:
    """A change soon makes a game another game, and then its plain twin adds only noise. The control variate puts the
    other plain games in the twin's place, as far as that lessens the variance.
    """
    change = pairs[figure].to_numpy()
    return change - explained(change, -pairs[f"{figure}_control"].to_numpy())


def by_period(pairs: pd.DataFrame, players: int) -> pd.DataFrame:
    lines, groups = [], [group for group in pairs.groupby(KEYS, sort=False) if len(group[1]) >= MIN_PAIRS]
    for key, rows in groups:
        wins, points = (_change(rows, figure) for figure in FIGURES)
        by_member = [wins[places] for places in rows.groupby("member").indices.values()]
        win = across([mean_of(own, (-1, 1)) for own in by_member if len(own) > 1])
        lines.append([*key, *win.clipped(), points.mean(), len(rows), *_for_all(win, len(groups))])
    table = pd.DataFrame(lines, columns=[*KEYS, "win", "ci_low", "ci_high", "points", "games", "least", "most"])
    table = table.sort_values(["kind", "period", "win"], ascending=[False, True, False], ignore_index=True)
    return table.assign(flag=_flags(table, 1 / players)).drop(columns=["least", "most"])


def overall(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each gift over all periods, which shows what is too small to see in one. A game's pairs are one cluster."""
    gifts = pairs[(pairs["kind"] == "gift") & pairs["game"].notna()]
    lines, groups = [], [group for group in gifts.groupby("thing") if len(group[1]) >= MIN_PAIRS]
    for thing, rows in groups:
        win, points = (_by_game(rows, figure) for figure in FIGURES)
        lines.append([thing, *win.clipped(), *points.unclipped(), len(rows), _for_all(win, len(groups))[1]])
    columns = ["thing", "win", "ci_low", "ci_high", "points", "points_low", "points_high", "games", "most"]
    return pd.DataFrame(lines, columns=columns).set_index("thing").sort_values("win", ascending=False)


def _by_game(rows: pd.DataFrame, figure: str) -> Estimate:
    changes, games = _change(rows, figure), rows["game"].to_numpy()
    bounds = (-1, 1) if figure == "win" else seen_range(changes)
    members = rows.groupby("member").indices.values()
    return across([Clusters(pd.factorize(games[own])[0]).mean(changes[own], None, bounds) for own in members])


def _for_all(win: Estimate, rows: int) -> tuple[float, float]:
    """Bounds that hold for so many rows at once. The doubt about the members grows as much as that about the games."""
    level = bonferroni(rows)
    stretch = t_quantile(math.inf, level) / t_quantile(math.inf)
    return replace(win, least_reach=stretch * win.least_reach).interval(level)


def _flags(table: pd.DataFrame, even: float) -> np.ndarray:
    """Among hundreds of rows some stand out by luck, so those that do go by bounds that hold for all rows at once."""
    is_gift, low, high = table["kind"] == "gift", table["least"], table["most"]
    usual = table["win"].abs().groupby([table["kind"], table["period"]]).transform("median")
    flags = {
        "dominant": np.where(is_gift, low > np.maximum(2 * usual, NEGLIGIBLE * even), high < -CRIPPLING * even),
        "useless": np.maximum(-table["ci_low"], table["ci_high"]) < NEGLIGIBLE * even,
        "harmful": np.where(is_gift, high < 0, low > 0),
    }
    return np.select(list(flags.values()), list(flags), "")


def findings(table: pd.DataFrame, overall: pd.DataFrame, levers: Levers, period_name: str) -> list[str]:
    sentences = {
        ("gift", "dominant"): "Worth over twice the period's usual gift",
        ("gift", "useless"): "Worth next to nothing",
        ("gift", "harmful"): "Harmful to receive",
        ("ban", "dominant"): "A seat loses over half its wins without",
        ("ban", "useless"): "A seat loses next to nothing without",
        ("ban", "harmful"): "This agent does better without",
    }
    told = []
    for (kind, flag), sentence in sentences.items():
        rows = table[(table["kind"] == kind) & (table["flag"] == flag)]
        named = [
            f"{thing} ({period_name} {', '.join(map(str, periods))})" if kind == "gift" else levers.bans[str(thing)]
            for thing, periods in rows.groupby("thing", sort=False)["period"]
        ]
        if named:
            told.append(f"{sentence}: {words.listed(named)}.")
    told = told or ["These games show nothing to be dominant or useless; more games would narrow the intervals."]
    return told + _in_all(overall, period_name)


def _in_all(overall: pd.DataFrame, period_name: str) -> list[str]:
    if overall.empty:
        return []
    if overall["most"].max() < 0:
        return [f"Over every {period_name} in which it can be given, each gift does harm."]
    best = overall.iloc[int(overall["ci_low"].argmax())]
    gain = words.difference("wins", *best[["win", "ci_low", "ci_high"]])
    most = words.difference("wins", overall["most"].max())
    return [
        f"Over every {period_name} in which it can be given, the gift with the surest gain is {best.name}: "
        f"it adds {gain}. Allowing for the choice among {len(overall)}, none adds more than {most}."
    ]
