"""What a change does: each variant against the baseline, paired on the seeds that they share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.games import per_game
from durbar.experiments.analysis.intervals import Estimate, Units, count_players, holm, seen_range
from durbar.experiments.analysis.seats import confounded, seat_rows

WIN_RATE = " win rate (%)"


def compare_variants(results: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """Each variant's win rates by seat and by agent, length, winning score and margin, less the baseline's.

    The baseline is the first variant unless named. Intervals are at 95% one by one; `p_adjusted` allows for the whole
    table, and is the basis for saying that something changed. Seats are compared only at equal player counts, and
    where the agents rotated.
    """
    rows = seat_rows(results, "variant", "game_id", "score", "rank", *({"length", "periods"} & set(results.columns)))
    if "game" in rows and tables.varies(rows["game"]):
        raise InputError("these results mix games, and only variants of one game compare; pick one game's rows")
    variants = {label: group for (label,), group in tables.groups(rows, ["variant"])}
    if len(variants) < 2:
        raise InputError("there is only one variant, so nothing to compare; add a [sweep] to the config")
    base = variants.pop(find("variant", baseline, variants) if baseline else next(iter(variants)))
    base_games, lines = per_game(base), {}
    for label, group in variants.items():
        for name, before, after in _win_rates(base, group):
            lines[label, name + WIN_RATE] = _line(before, after, 100, (after - before).clipped())
        for name, before, after in _game_figures(base_games, per_game(group)):
            lines[label, name] = _line(before, after, 1, (after - before).unclipped())
    table = pd.DataFrame(list(lines.values()), pd.MultiIndex.from_tuples(lines, names=["variant", "measure"]))
    return table.assign(p_adjusted=holm(table["p_value"].to_numpy()))


def _pair(base: pd.DataFrame, other: pd.DataFrame) -> tuple[pd.DataFrame, Units, np.ndarray]:
    both = pd.concat([base, other], ignore_index=True)
    return both, Units(both), np.arange(len(both)) < len(base)


def _win_rates(base: pd.DataFrame, other: pd.DataFrame) -> Iterator[tuple[str, Estimate, Estimate]]:
    if count_players(base) != count_players(other):
        return
    both, units, first = _pair(base, other)
    masks: dict[str, Any] = {}
    if not confounded(base) and not confounded(other):
        masks |= {f"seat {seat}": both["seat"] == seat for seat in range(count_players(base))}
    if "agent" in both and tables.varies(base["agent"]):
        before, after = set(base["agent"].unique()), set(other["agent"].unique())
        masks |= {f"agent {name}": both["agent"] == name for name in sorted(before & after)}
        if len(before - after) == len(after - before) == 1:  # sweeping an unnamed agent's parameter renames it
            masks[f"agent {min(after - before)}"] = both["agent"].isin(before ^ after)
    wins = both["win"].to_numpy()
    for name, mask in masks.items():
        yield name, units.mean(wins, mask.to_numpy() & first), units.mean(wins, mask.to_numpy() & ~first)


def _game_figures(base: pd.DataFrame, other: pd.DataFrame) -> Iterator[tuple[str, Estimate, Estimate]]:
    both, units, first = _pair(base, other)
    for name in ("length", "periods", "winning_score", "margin"):
        if name in both and np.ptp(values := both[name].to_numpy(float)) > 0:
            yield name, units.mean(values, first, seen_range(values)), units.mean(values, ~first, seen_range(values))


def _line(before: Estimate, after: Estimate, scale: int, change: tuple[float, float, float]) -> dict[str, float]:
    difference, low, high = (scale * value for value in change)
    # Judged by the end of the interval that faces zero, so that the test and the interval always agree.
    reach = difference - low if difference > 0 else high - difference
    p = 2 * special.ndtr(-abs(difference) / reach * special.ndtri(0.975)) if reach else 1.0
    return {
        "baseline": scale * before.value,
        "value": scale * after.value,
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "p_value": float(p),
    }
