"""Charts with a cell for each pair of agents."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from durbar.experiments.analysis.plots.canvas import FAINT, WIDTH, by_returns, labels_for, new_figure
from durbar.experiments.analysis.plots.intervals import dot_plot

MAX_GRID = 20  # agents, for a grid that has figures in it


def head_to_head(table: pd.DataFrame, order: Sequence[str] = ()) -> Figure:
    """A grid of win shares. A figure is bold where its interval excludes 50%. Several groups are drawn as a list."""
    if table.index.nlevels > 2:
        return dot_plot(table, "win_share", "Share of the pair's wins", [0.5] * len(table), percent=True)
    names = list(order or table["win_share"].groupby(level="agent").mean().sort_values(ascending=False).index)
    caption = "Row's share of the wins against column"
    return _grid(table.rename(columns={"win_share": "value"}), names, 0.5, 0.5, "{:.0%}", caption)


def cross_play(table: pd.DataFrame, even: float) -> Figure:
    """One seat of each network against a table of each other, in the order of the table."""
    names = list(table.index.unique("agent"))
    if not by_returns(table):
        return _grid(table, names, even, 0.5, "{:.0%}", "Row's win rate at a table of column")
    reach = float(table["value"].abs().max()) or 1
    return _grid(table, names, even, reach, "{:+.2f}", "Row's lead in returns at a table of column")


def _grid(table: pd.DataFrame, names: list[str], even: float, reach: float, form: str, caption: str) -> Figure:
    """The colours run from `reach` below `even` to as far above."""
    if len(names) > MAX_GRID:
        return _large_grid(table["value"], names, (even - reach, even + reach), form, caption)
    figure, (axes,) = new_figure(0.9 + 0.45 * len(names))
    values = table["value"].unstack().reindex(index=names, columns=names).to_numpy()
    pale = 1.7 * reach  # so that the figures can be read
    axes.pcolormesh(values, cmap="RdBu", vmin=even - pale, vmax=even + pale, edgecolors="white", linewidth=2)
    for (agent, opponent), (value, low, high) in zip(
        table.index, table[["value", "ci_low", "ci_high"]].to_numpy(), strict=True
    ):
        weight = "normal" if low <= even <= high else "bold"
        x, y = names.index(opponent) + 0.5, names.index(agent) + 0.5
        axes.text(x, y, form.format(value), ha="center", va="center", weight=weight, size=10 if len(names) < 10 else 6)
    middles = np.arange(len(names)) + 0.5
    axes.set_yticks(middles, [f"{name} [{place}]" for place, name in enumerate(labels_for(names, 52), 1)])
    axes.set_xticks(middles, [f"[{place}]" for place in range(1, len(names) + 1)])
    axes.set(ylim=(len(names), 0), xlabel=f"{caption} (bold: clearly not {form.format(even)})")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def _large_grid(
    values: "pd.Series[float]", names: list[str], ends: tuple[float, float], form: str, caption: str
) -> Figure:
    """Colours alone, for the pairs that have met."""
    figure, (axes,) = new_figure(WIDTH - 1)
    rows, columns = (pd.Index(names).get_indexer(values.index.get_level_values(level)) + 1 for level in (0, 1))
    area = (380 / len(names)) ** 2
    cells = axes.scatter(columns, rows, area, values, marker="s", cmap="RdBu", vmin=ends[0], vmax=ends[1], linewidths=0)
    figure.colorbar(cells, format=ticker.FuncFormatter(lambda value, _: form.format(value)), label=caption)
    axes.set(xlim=(0, len(names) + 1), ylim=(len(names) + 1, 0), xlabel="Opponent's place", ylabel="Agent's place")
    axes.set(aspect="equal", facecolor=FAINT)
    return figure
