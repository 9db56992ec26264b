"""Does it matter where you sit?"""

import itertools
import math
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from durbar.experiments.analysis import tables, words
from durbar.experiments.analysis.intervals import LEVEL, Units, count_players, holm, outcomes
from durbar.experiments.analysis.tables import By

CONFOUNDED = (
    "Seat and strength are confounded: the agents did not take turns in every seat, so these figures cannot tell a "
    "good seat from a good player. Use the round_robin or gauntlet schedule, or one agent in all seats."
)


class ConfoundedWarning(UserWarning):
    """A seat table was made from games in which the agents did not rotate."""


def seat_advantage(results: pd.DataFrame, by: By = None, *, warn: bool = True) -> pd.DataFrame:
    """Win rate, mean score and mean rank by seat, with 95% intervals.

    The index is `seat`, led by the columns of `by`, and by `variant` if the results hold several. `p_value` tests a
    whole table against "every seat wins equally often", and is the only basis for calling a game unfair. Where
    `confounded` is true the agents did not rotate, which also raises a warning unless `warn` is off.
    """
    split = [name for name in tables.factors(results, by) if name != "seat"]
    table = tables.each_group(seat_rows(results, *split), _seat_table, split)
    if warn and table["confounded"].any():
        warnings.warn(CONFOUNDED, ConfoundedWarning, stacklevel=2)
    return table


def fairness(results: pd.DataFrame) -> pd.DataFrame:
    """A line for each variant: the `gap` in win rate between its best and worst seats, and the test against fairness.

    Chance alone opens a gap, so its interval allows for the two seats having been picked by their results, and errs on
    the wide side. `p_adjusted` allows for the number of variants.
    """
    rows = seat_rows(results, "variant")
    lines = {variant: _gap(group) for (variant,), group in tables.groups(rows, ["variant"])}
    table = pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="variant"))
    table.insert(len(table.columns) - 1, "p_adjusted", holm(table["p_value"].to_numpy()))
    return table


def _gap(rows: pd.DataFrame) -> dict[str, float]:
    units, wins = Units(rows), rows["win"].to_numpy()
    masks = [rows["seat"].to_numpy() == seat for seat in range(count_players(rows))]
    rates = [units.mean(wins, mask) for mask in masks]
    level = 1 - (1 - LEVEL) / math.comb(len(rates), 2)
    ordered = sorted(rates, key=lambda rate: -rate.value)
    gaps, lows, highs = zip(*((a - b).clipped(level) for a, b in itertools.combinations(ordered, 2)), strict=True)
    return {
        "games": int(masks[0].sum()),
        "best_seat": int(np.argmax([rate.value for rate in rates])),
        "gap": max(gaps),
        "ci_low": max(0.0, *lows),
        "ci_high": max(highs),
        "p_value": units.p_equal(wins, rows["seat"].to_numpy(), range(len(masks))),
        "confounded": confounded(rows),
    }


def seat_rows(results: pd.DataFrame, *needed: str) -> pd.DataFrame:
    """The rows that seats are judged on. A forfeit takes its block with it, or the agents would be seated unevenly."""
    if "block" in results and (forfeit := tables.forfeited(results)).any():
        blocks, _ = tables.number_by(results, "block", "variant", "run_id")
        if (whole := ~np.isin(blocks, blocks[forfeit])).any():
            results = results[whole]
    rows = tables.finished(results, *needed)
    if "players" not in rows:  # count them before a split can leave a group without its last seat
        variants = [rows[key] for key in tables.split_keys(rows)]
        last = rows["seat"].groupby(variants, observed=True).transform("max") if variants else rows["seat"].max()
        rows = rows.assign(players=last + 1)
    return rows


def _seat_table(rows: pd.DataFrame) -> pd.DataFrame:
    units, seat = Units(rows), rows["seat"].to_numpy()
    present = [index for index in range(count_players(rows)) if (seat == index).any()]
    table = pd.DataFrame([outcomes(rows, units, seat == index) for index in present], pd.Index(present, name="seat"))
    table.insert(0, "games", table.pop("seats"))
    table["p_value"] = units.p_equal(rows["win"].to_numpy(), seat, present)
    table["confounded"] = confounded(rows)
    return table


def confounded(rows: pd.DataFrame) -> bool:
    """Whether some seats went to some agents more often than a fair draw would have it."""
    if "agent" not in rows or not tables.varies(rows["agent"]):
        return False
    (agent, names), seat = tables.levels(rows["agent"]), rows["seat"].to_numpy()
    copies, masks = rows.get(tables.COPIES), (seat == index for index in range(seat.max() + 1))
    counts = np.array([np.bincount(agent[m], None if copies is None else copies[m], len(names)) for m in masks])
    whole_games = np.ptp(counts.sum(axis=1)) == 0
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if len(counts) < 2:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    p = special.chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), ((counts - expected) ** 2 / expected).sum())
    return bool(p < 0.001 or (whole_games and not counts.all()))


def seat_findings(table: pd.DataFrame, names: Sequence[str] = ()) -> list[str]:
    """The verdict on each table within a `seat_advantage` table, in plain words. `names` are the seats' names."""
    parts = list(tables.parts(table))
    return [(f"{label}: " if label else "") + seat_verdict(part, names) for label, part in parts]


def seat_verdict(table: pd.DataFrame, names: Sequence[str] = ()) -> str:
    """The verdict on one table that is indexed by seat alone."""
    if table["confounded"].any():
        return CONFOUNDED
    if len(table) < 2:
        return "Only one seat is in this group, so there is nothing to compare."
    even = float(np.average(table["win_rate"], weights=table["games"]))
    p, games = float(table["p_value"].iloc[0]), words.count(int(table["games"].max()), "game")
    if p >= 1 - LEVEL:
        room = 100 * max(table["ci_high"].max() - even, even - table["ci_low"].min())
        size = f"{room:.{words.decimals(room)}f} points from an even {even:.1%}"
        if room > 10:
            return f"Too few games to say whether the seat matters ({games}, {words.p_value(p)}): one could be {size}."
        return f"No seat advantage shows in {games} ({words.p_value(p)}). The intervals put no seat more than {size}."

    def describe(row: int) -> str:
        seat, (rate, low, high) = table.index[row], table[["win_rate", "ci_low", "ci_high"]].to_numpy()[row]
        name, edge = names[seat] if names else f"Seat {seat}", 100 * abs(rate - even)
        side = "above" if rate > even else "below"
        return f"{name} wins {words.percent(rate, low, high)}, {edge:.{words.decimals(edge)}f} points {side}"

    rates = table["win_rate"].to_numpy()
    farther, nearer = sorted(
        (int(rates.argmax()), int(rates.argmin())), key=lambda row: -round(float(abs(rates[row] - even)), 9)
    )
    ratio = rates.max() / max(rates.min(), 1e-9)
    size = "slight" if ratio < 1.1 else "moderate" if ratio < 1.3 else "large"
    return (
        f"The seats are not equal ({games}, {words.p_value(p)}), and the edge is {size}. "
        f"{describe(farther)} an even {even:.1%}. At the other end, {describe(nearer)}."
    )
