"""Charts of one figure against another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.plots.canvas import (
    COLOURS,
    FAINT,
    GREY,
    by_returns,
    colour_for,
    label_for,
    labels_for,
    new_figure,
    rating_scale,
)

_EFFORTS = {"self_play_games": "Games of self-play", "cpu_time": "CPU seconds"}
MAX_NAMED = 12  # points of a scatter


def _lines(series: dict[str, tuple[Any, pd.DataFrame]], value: str, *, joined: bool = True) -> tuple[Figure, Axes]:
    figure, (axes,) = new_figure(3.2)
    handles = []
    for place, (name, (x, part)) in enumerate(series.items()):
        colour, bounded = colour_for(name, place), np.isfinite((part["ci_high"] - part["ci_low"]).to_numpy())
        handles += axes.plot(x, part[value], "o-" if joined else "o", color=colour, markersize=4)
        axes.vlines(x[bounded], part["ci_low"][bounded], part["ci_high"][bounded], colour, linewidth=2.5, alpha=0.55)
    axes.legend(handles, [" " + name for name in labels_for(series, 70)], frameon=False, fontsize=9)
    axes.grid(color=FAINT)
    return figure, axes


def skill_ladder(table: pd.DataFrame) -> Figure:
    series = {str(name): (part.index.get_level_values("simulations"), part) for name, part in table.groupby("family")}
    figure, axes = _lines(series, "rating", joined=all(x.is_unique for x, _ in series.values()))
    budgets = sorted(set(table.index.get_level_values("simulations")))
    zero = label_for(table["zero"].iloc[0], 24)
    axes.set(xscale="log", xlabel="Simulations a move", ylabel=f"{rating_scale(table)} above {zero}")
    axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
    axes.minorticks_off()
    axes.axhline(0, color=GREY, linestyle="dashed", linewidth=1)
    return figure


def strength_by_time(table: pd.DataFrame) -> Figure:
    """Ratings, best first, with `cpu_seconds`. The line joins those that no quicker agent beats."""
    table = table.dropna(subset="cpu_seconds")
    figure, axes = _lines({"": (table["cpu_seconds"], table)}, "rating", joined=False)
    best = table[table["cpu_seconds"] <= table["cpu_seconds"].cummin()]
    axes.plot(best["cpu_seconds"], best["rating"], color=GREY, linewidth=1, linestyle="dashed")
    named = table if len(table) <= MAX_NAMED else best[:MAX_NAMED]
    for label, x, y in zip(labels_for(named.index, 30), named["cpu_seconds"], named["rating"], strict=True):
        axes.annotate(label, (x, y), xytext=(5, 4), textcoords="offset points", size=8)
    axes.legend([], frameon=False)
    axes.set(xscale="log", xlabel="CPU seconds for a move", ylabel=f"Rating ({rating_scale(table)})")
    axes.margins(x=0.25)
    return figure


def score_over_time(table: pd.DataFrame, period_name: str = "period", seats: Mapping[str, str] | None = None) -> Figure:
    """The eventual winners against the rest; or else `seats`, which gives a name to each of the table's."""
    names = seats or {"winners": "eventual winners", "losers": "eventual losers"}
    series = {
        label.replace(f"who {who}", name): (part.index.get_level_values("period"), part)
        for label, part in tables.parts(table)
        for who, name in names.items()
        if label.endswith(f"who {who}")
    }
    figure, axes = _lines(series, "mean_score")
    axes.set(xlabel=f"End of {period_name}", ylabel="Mean score")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    return figure


def learning_curves(table: pd.DataFrame) -> Figure:
    """Each setting against one opponent, by the games and by the time that its trainings had had."""
    figure, panels = new_figure(3.4, columns=2)
    variants = list(table.groupby(level="variant", sort=False))
    for axes, (column, caption) in zip(panels, _EFFORTS.items(), strict=True):
        for place, (_, part) in enumerate(variants):
            colour, bounded = COLOURS[place % len(COLOURS)], part[np.isfinite(part["ci_low"])]
            axes.plot(part[column], part["value"], ".-", color=colour)
            axes.fill_between(
                bounded[column], bounded["ci_low"], bounded["ci_high"], color=colour, alpha=0.15, linewidth=0
            )
        axes.axhline(table["even"].iloc[0], color=GREY, linestyle="dashed", linewidth=1)
        axes.set(xlim=(0, None), xlabel=caption)
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep="") if table[column].max() > 2000 else "{x:g}")
        axes.grid(color=FAINT)
        if not by_returns(table):
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    panels[0].set_ylabel("Lead in returns" if by_returns(table) else "Win rate")
    if len(variants) > 1:
        names = labels_for((name for name, _ in variants), 44)
        figure.legend(panels[0].lines[: len(names)], names, loc="outside upper center", ncols=2, frameon=False)
    return figure
