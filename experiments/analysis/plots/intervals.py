"""Charts with a dot and an interval for each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.plots.canvas import (
    COLOURS,
    FAINT,
    GREY,
    MAX_ROWS,
    by_returns,
    labels_for,
    new_figure,
    rating_scale,
)
from durbar.experiments.analysis.variants import WIN_RATE


def dot_plot(table: pd.DataFrame, value: str, caption: str, even: Sequence[float], percent: bool = False) -> Figure:
    """A dot and an interval for each row, under a heading for each group. `even` is each group's reference value."""
    groups = list(tables.parts(table.iloc[:MAX_ROWS]))
    rows = sum(len(part) + bool(label) for label, part in groups)
    figure, (axes,) = new_figure(0.75 + 0.3 * rows)
    ends = table.iloc[:MAX_ROWS][[value, "ci_low", "ci_high"]].to_numpy(float)
    seen = np.append(ends[np.isfinite(ends)], even[: len(groups)])
    margin = 0.08 * (np.ptp(seen) or 1)
    left, right = seen.min() - margin, seen.max() + margin
    ticks: dict[int, str] = {}
    top, headings = 0, labels_for((label for label, _ in groups), 76)
    for colour, ((label, part), reference) in enumerate(zip(groups, even, strict=False)):
        if label:
            place = axes.get_yaxis_transform()
            axes.text(0.01, top, headings[colour], transform=place, va="center", weight="bold", size=9)
            top += 1
        y, shade = top + np.arange(len(part)), COLOURS[colour % len(COLOURS)]
        axes.vlines(reference, top - 0.5, y[-1] + 0.5, GREY, "dashed", linewidth=1)
        axes.hlines(
            y, part["ci_low"].clip(lower=left), part["ci_high"].clip(upper=right), shade, linewidth=2.5, alpha=0.55
        )
        axes.plot(part[value], y, "o", color=shade, markersize=6)
        ticks |= dict(zip(y.tolist(), labels_for(part.index), strict=True))
        top += len(part)
    axes.set_yticks(list(ticks), list(ticks.values()))
    more = f"; the first {MAX_ROWS} rows of {len(table)}" if len(table) > MAX_ROWS else ""
    axes.set(xlim=(left, right), ylim=(rows - 0.4, -0.6), xlabel=f"{caption}, with 95% intervals{more}")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=FAINT)
    if percent:
        axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    return figure


def _even_shares(table: pd.DataFrame, weight: str, value: str = "win_rate") -> list[float]:
    """Partners have one win rate between them."""
    parts = (part.drop_duplicates("side") if "side" in part else part for _, part in tables.parts(table))
    return [float(np.average(part[value], weights=part[weight])) for part in parts]


def _outcomes(table: pd.DataFrame, weight: str, scope: str = "") -> Figure:
    if not by_returns(table):
        caption = f"Win rate{scope} (dashed: even)"
        return dot_plot(table, "win_rate", caption, _even_shares(table, weight), percent=True)
    returns = table.assign(ci_low=table["score_low"], ci_high=table["score_high"])
    caption = f"Mean return{scope} (dashed: even)"
    return dot_plot(returns, "mean_score", caption, _even_shares(table, weight, "mean_score"))


def seat_advantage(table: pd.DataFrame, names: Sequence[str] = ()) -> Figure:
    named = table.rename(index=lambda seat: names[seat] if seat < len(names) else f"Seat {seat}", level="seat")
    return _outcomes(named, "games")


def answer(table: pd.DataFrame, even: float, names: Sequence[str] = ()) -> Figure:
    """`assess`'s answer."""
    named = table.rename(index=lambda seat: names[seat] if names else f"Seat {seat}")
    caption = "Mean return" if by_returns(table) else "Win rate"
    return dot_plot(named, "value", f"{caption} (dashed: even)", [even], percent=not by_returns(table))


def win_rates(table: pd.DataFrame) -> Figure:
    return _outcomes(table, "seats", " per seat")


def _differences(table: pd.DataFrame, value: str, caption: str) -> Figure:
    figure = "mean return" if by_returns(table) else "win rate"
    return dot_plot(table, value, caption.format(figure), [0] * len(table), percent=not by_returns(table))


def fairness(table: pd.DataFrame) -> Figure:
    return _differences(table, "gap", "Best seat's {} less the worst's")


def edges(table: pd.DataFrame) -> Figure:
    return _differences(table, "edge", "One seat's {} less the other's")


def take_rates(table: pd.DataFrame) -> Figure:
    shown = table[["taken"]].assign(ci_low=table["taken_low"], ci_high=table["taken_high"])
    return dot_plot(shown, "taken", "Taken when offered", [0] * len(table), percent=True)


def luck(table: pd.DataFrame) -> Figure:
    adjusted = table.assign(win_rate=table["adjusted"], ci_low=table["adjusted_low"], ci_high=table["adjusted_high"])
    both = pd.concat({"As played": table, "With the luck taken out": adjusted}, names=["variant"])
    return dot_plot(both, "win_rate", "Win rate (dashed: the mean)", _even_shares(both, "games"), percent=True)


def worth(table: pd.DataFrame) -> Figure:
    return dot_plot(table, "win", "Change in the chance to win", [0], percent=True)


def ratings(table: pd.DataFrame) -> Figure:
    return dot_plot(table, "rating", f"Rating ({rating_scale(table)})", [0] * len(table))


def compare_variants(table: pd.DataFrame) -> Figure:
    """The changes in win rates, or in the other figures if there are none."""
    rates = table[table.index.get_level_values("measure").str.endswith(WIN_RATE)]
    if rates.empty:
        return dot_plot(table, "difference", "Change from the baseline", [0] * len(table))
    rates = rates.rename(index=lambda name: name.removesuffix(WIN_RATE), level="measure")
    return dot_plot(rates, "difference", "Change in win rate from the baseline (points)", [0] * len(table))


def strength(table: pd.DataFrame) -> Figure:
    """Of a sweep's settings, by opponent."""
    evens = [part["even"].iloc[0] for _, part in tables.parts(table)]
    caption = "Lead in returns" if by_returns(table) else "Win rate"
    return dot_plot(table, "value", f"{caption} (dashed: even)", evens, percent=not by_returns(table))
