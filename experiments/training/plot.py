"""The picture of a learning curve."""

import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from durbar.experiments.analysis.plots.canvas import COLOURS, FAINT, GREY, label_for, new_figure
from durbar.experiments.training.evaluation import TELLING_GAMES

NUDGE = 0.012  # of the width, between opponents, so that their intervals do not hide each other


def learning_curve(curve: pd.DataFrame, players: int, warm_start: int, objective: str) -> Figure:
    figure, (wins, losses) = new_figure(3.2, columns=2)
    value, low, high = ("win_rate", "ci_low", "ci_high") if objective == "wins" else ("lead", "lead_low", "lead_high")
    for index, (opponent, points) in enumerate(curve.groupby("opponent", sort=False)):
        rows = points[points["games"] >= min(TELLING_GAMES, points["games"].iloc[-1])]
        colour = COLOURS[index % len(COLOURS)]
        places = rows["round"] + NUDGE * index * curve["round"].max()
        wins.plot(places, rows[value], ".-", color=colour, label=f"against {label_for(opponent, 30)}")
        ends = rows[low].astype(float), rows[high].astype(float)
        wins.fill_between(places, *ends, color=colour, alpha=0.15, linewidth=0 if len(rows) > 1 else 5)
    wins.axhline(1 / players if objective == "wins" else 0, color=GREY, linestyle="dashed", linewidth=1)
    wins.set_title(
        f"{'Wins' if objective == 'wins' else 'Lead in returns'}, with 95% intervals (dashed: even)", size=10
    )
    if objective == "wins":
        wins.set_ylim(bottom=0)
        wins.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    rounds = curve.drop_duplicates("round")
    for colour, name in zip(COLOURS[2:], ("policy", "win", "lead"), strict=False):
        losses.plot(rounds["round"], rounds[f"{name}_loss"], ".-", color=colour, label=name)
    losses.set_title("Losses", size=10)
    for axes in wins, losses:
        if warm_start:
            axes.axvspan(0, warm_start, color=FAINT, alpha=0.6, linewidth=0, zorder=0)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
        axes.set_xlabel("Round (shaded: warm start)" if warm_start else "Round")
        axes.legend(frameon=False, fontsize=8)
    return figure
