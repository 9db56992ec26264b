"""Charts with a panel for each measure."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from durbar.experiments.analysis import tables
from durbar.experiments.analysis.plots.canvas import COLOURS, FAINT, GREY, MAX_ROWS, label_for, labels_for, new_figure


def game_summary(table: pd.DataFrame) -> Figure:
    """A panel for each figure of `game_summary` or `lead_changes`, with a row for each group."""
    measures = list(table.groupby(level="measure", sort=False))
    groups = [label for label, _ in tables.parts(table)][:MAX_ROWS]
    figure, panels = new_figure(1.0 + 0.3 * len(groups), len(measures))
    for axes, (name, part) in zip(panels, measures, strict=True):
        part = part.iloc[:MAX_ROWS].replace([-np.inf, np.inf], np.nan)
        axes.hlines(range(len(part)), part["ci_low"], part["ci_high"], COLOURS[0], linewidth=2.5, alpha=0.55)
        axes.plot(part["mean"], range(len(part)), "o", color=COLOURS[0])
        axes.set_yticks(range(len(groups)), labels_for(groups, 30) if axes is panels[0] else [""] * len(groups))
        axes.set(ylim=(len(groups) - 0.4, -0.6), xlabel=tables.spoken(str(name)))
        axes.xaxis.set_major_locator(ticker.MaxNLocator(2))
        axes.tick_params(labelsize=8)
    return figure


def before_and_after(table: pd.DataFrame) -> Figure:
    """A panel for each measure of `compare`, which is named by its heading. A small change is kept looking small."""
    measures, variants = list(table.groupby(level="measure", sort=False)), list(table.index.unique("variant"))
    figure, panels = new_figure(0.85 + 0.25 * len(variants), 3, -(-len(measures) // 3))
    for axes, (heading, part) in zip(panels, measures, strict=False):
        part = part.droplevel("measure").reindex(variants).replace([-np.inf, np.inf], np.nan)
        colours = [GREY, *(COLOURS[place % len(COLOURS)] for place in range(len(variants) - 1))]
        axes.hlines(range(len(part)), part["ci_low"], part["ci_high"], colours, linewidth=2.5, alpha=0.55)
        axes.scatter(part["value"], range(len(part)), color=colours, zorder=3, clip_on=False)
        middle, is_share = part["value"].mean(), str(heading).endswith("(%)")
        reach = 5 if is_share else abs(middle) / 10 or 1
        axes.update_datalim([(middle - reach, 0), (middle + reach, 0)])
        axes.autoscale_view()
        if is_share:
            axes.set_xlim(*np.clip(axes.get_xlim(), 0, 100))
        is_first = panels.index(axes) % 3 == 0
        axes.set_yticks(range(len(variants)), labels_for(variants, 26) if is_first else [""] * len(variants))
        axes.set_ylim(len(variants) - 0.4, -0.6)
        axes.set_title(textwrap.fill(label_for(heading, 90), 29), loc="left", size=8.5)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(4))
        axes.tick_params(labelsize=8, length=0)
        axes.grid(axis="x", color=FAINT)
    for axes in panels[len(measures) :]:
        axes.set_axis_off()
    return figure
