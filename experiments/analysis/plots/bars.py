"""Bar charts and histograms."""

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
    MAX_ROWS,
    colour_for,
    label_for,
    labels_for,
    new_figure,
)


def _bars(table: pd.DataFrame, series: dict[str, str], caption: str) -> tuple[Figure, Axes]:
    """Horizontal bars for each row: one for each column in `series`, which gives its colour."""
    table = table.iloc[:MAX_ROWS]
    figure, (axes,) = new_figure(0.95 + (0.2 + 0.08 * len(series)) * len(table))
    y, thickness = np.arange(len(table)), 0.76 / len(series)
    for place, (name, colour) in enumerate(series.items()):
        middle = y + (place - (len(series) - 1) / 2) * thickness
        axes.barh(middle, table[name], thickness, color=colour, label=name.capitalize())
        if f"{name}_low" in table:
            bounded = np.isfinite(table[f"{name}_low"].to_numpy())
            low, high = table[f"{name}_low"][bounded], table[f"{name}_high"][bounded]
            axes.hlines(middle[bounded], low, high, "#222222", linewidth=1)
    names = [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in table.index]
    axes.set_yticks(y, labels_for(names))
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel=caption)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=FAINT)
    return figure, axes


def fortunes(table: pd.DataFrame) -> Figure:
    """The first figure of each thing, beside any that was published."""
    name = str(table.columns[0])
    series = {name: COLOURS[0]} | ({"published": "#b9b4a9"} if "published" in table else {})
    figure, axes = _bars(table, series, f"Mean {name} in a game, with 95% intervals")
    figure.legend(
        [axes.patches[0], axes.patches[-1]][: len(series)],
        ["These games", "Published"][: len(series)],
        loc="outside upper right",
        ncols=2,
        frameon=False,
    )
    return figure


def seats_by_variant(table: pd.DataFrame) -> Figure:
    """A bar for each variant, split between the seats as they split the wins."""
    parts, names = list(tables.parts(table)), table.index.unique("seat")
    figure, (axes,) = new_figure(1.0 + 0.3 * len(parts))
    rates = np.array([part["win_rate"].reindex(names, fill_value=0) for _, part in parts])
    for place, (name, widths, ends) in enumerate(zip(names, rates.T, rates.cumsum(axis=1).T, strict=True)):
        bars = axes.barh(
            range(len(parts)), widths, left=ends - widths, color=colour_for(name, place), label=label_for(name)
        )
        axes.bar_label(
            bars, [f"{w:.0%}" if w > 0.06 else "" for w in widths], label_type="center", color="white", size=8
        )
    axes.set_yticks(range(len(parts)), [label_for(label) for label, _ in parts])
    axes.set(xlim=(0, 1), ylim=(len(parts) - 0.4, -0.6), xlabel="Share of the wins")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    figure.legend(loc="outside upper right", ncols=len(names), frameon=False)
    return figure


def winners_and_losers(table: pd.DataFrame, caption: str = "Mean per seat") -> Figure:
    table = table.rename(index=tables.spoken, level=table.index.nlevels - 1)
    figure, _ = _bars(table, {"winners": COLOURS[0], "losers": "#b9b4a9"}, f"{caption}, with 95% intervals")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def point_sources(table: pd.DataFrame) -> Figure:
    return winners_and_losers(table, "Points per seat")


def action_use(table: pd.DataFrame) -> Figure:
    return winners_and_losers(table, "Times chosen in a game")


def _shares(table: pd.DataFrame, column: str, caption: str) -> Figure:
    figure, axes = _bars(table, {column: COLOURS[0]}, caption)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    return figure


def alpha_rank(table: pd.DataFrame) -> Figure:
    return _shares(table, "mass", "Alpha-rank mass")


def forfeits(table: pd.DataFrame) -> Figure:
    return _shares(table, "share", "Games forfeited")


def times(table: pd.DataFrame) -> Figure:
    figure, axes = _bars(table, {"cpu_seconds": COLOURS[0]}, "CPU seconds for a move")
    axes.set_xscale("log")
    return figure


def per_game(games: pd.DataFrame | Mapping[str, pd.Series]) -> Figure:
    """Histograms of the length, the winning score and the margin: from a row for each game, or from `value_counts`."""
    captions = {"length": "Length (actions)", "winning_score": "Winning score", "margin": "Winning margin"}
    is_table = isinstance(games, pd.DataFrame)
    tallies = {name: games[name].value_counts() if is_table else games[name] for name in captions if name in games}
    shown = [name for name, tally in tallies.items() if len(tally) > 1] or list(tallies)[:1]
    figure, panels = new_figure(2.2, len(shown))
    for axes, name in zip(panels, shown, strict=True):
        values = tallies[name].index.to_numpy(float)
        bins: Any = 30
        if (values == values.round()).all():  # bins of whole numbers, or some would hold more of them than others
            step = np.ceil((np.ptp(values) + 1) / 40)
            bins = np.arange(values.min() - 0.5, values.max() + step, step)
        counts, edges = np.histogram(values, bins, weights=tallies[name])
        axes.stairs(counts / counts.sum(), edges, fill=True, color=COLOURS[0])
        axes.set_xlabel(captions[name])
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    panels[0].set_ylabel("Share of games")
    return figure
