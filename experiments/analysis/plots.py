"""A chart for each analysis. Each function takes the analysis's table and returns a matplotlib `Figure`."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from durbar.engine.inputs import printable
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.variants import WIN_RATE
from durbar.experiments.storage.files import save_for_user

COLOURS = ("#0b6e99", "#d1701c", "#2e8b6a", "#b0467e", "#6b5bb5", "#8a7a1e", "#c0392b", "#555555")
NAMED_COLOURS = {"Yellow": "#c99700", "Blue": "#2f6fbf", "Green": "#2f8f56", "Purple": "#8548b0", "Red": "#c0392b"}
GREY, FAINT = "#6b6b6b", "#e6e3dd"
WIDTH = 7.6
MAX_ROWS = 60
MAX_GRID = 20  # agents, for a grid that has figures in it
MAX_NAMED = 12  # points of a scatter


def _label(name: Any, longest: int = 44) -> str:
    """A user's name as a label: cut in the middle if long, and never read as mathematics."""
    text = printable(str(name))
    if len(text) > longest:
        text = text[: longest // 3] + "…" + text[-(2 * longest // 3) :]
    return text.replace("$", r"\$")


def _labels(names: Iterable[Any], longest: int = 44) -> list[str]:
    """`_label` for names shown together. Those that a cut would make alike keep the part in which they differ."""
    texts = [printable(str(name)) for name in names]
    labels = [_label(text, longest) for text in texts]
    for place, label in enumerate(labels[:]):
        if len(alike := sorted({text for text in texts if _label(text, longest) == label})) > 1:
            shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False)))
            start = max(longest // 4, shared - longest // 4)
            middle = texts[place][start : start + longest // 2]
            is_enough = sum(text[start:].startswith(middle) for text in alike) == 1
            number = "" if is_enough else f" ({alike.index(texts[place]) + 1})"
            labels[place] = _label(f"{texts[place][: longest // 4]}…{middle}…{number}", longest)
    return labels


def _colour(name: str, place: int) -> str:
    """A seat that is named after a colour is drawn in it."""
    return NAMED_COLOURS.get(name, COLOURS[place % len(COLOURS)])


class _Chart(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain `Figure` only once pyplot has drawn something."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def _figure(height: float, columns: int = 1, rows: int = 1) -> tuple[Figure, list[Axes]]:
    figure = _Chart((WIDTH, rows * height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.set_axisbelow(True)
    return figure, panels


def _intervals(table: pd.DataFrame, value: str, caption: str, even: Sequence[float], percent: bool = False) -> Figure:
    """A dot and an interval for each row, under a heading for each group. `even` is each group's reference value."""
    groups = list(tables.parts(table.iloc[:MAX_ROWS]))
    rows = sum(len(part) + bool(label) for label, part in groups)
    figure, (axes,) = _figure(0.75 + 0.3 * rows)
    ends = table.iloc[:MAX_ROWS][[value, "ci_low", "ci_high"]].to_numpy(float)
    seen = np.append(ends[np.isfinite(ends)], even[: len(groups)])
    margin = 0.08 * (np.ptp(seen) or 1)
    left, right = seen.min() - margin, seen.max() + margin
    ticks: dict[int, str] = {}
    top, headings = 0, _labels((label for label, _ in groups), 76)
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
        ticks |= dict(zip(y.tolist(), _labels(part.index), strict=True))
        top += len(part)
    axes.set_yticks(list(ticks), list(ticks.values()))
    more = f"; the first {MAX_ROWS} rows of {len(table)}" if len(table) > MAX_ROWS else ""
    axes.set(xlim=(left, right), ylim=(rows - 0.4, -0.6), xlabel=f"{caption}, with 95% intervals{more}")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=FAINT)
    if percent:
        axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    return figure


def _by_returns(table: pd.DataFrame) -> bool:
    return table.attrs.get("objective") == "returns"


def _even_shares(table: pd.DataFrame, weight: str, value: str = "win_rate") -> list[float]:
    """Partners have one win rate between them."""
    parts = (part.drop_duplicates("side") if "side" in part else part for _, part in tables.parts(table))
    return [float(np.average(part[value], weights=part[weight])) for part in parts]


def _outcomes(table: pd.DataFrame, weight: str, scope: str = "") -> Figure:
    if not _by_returns(table):
        caption = f"Win rate{scope} (dashed: even)"
        return _intervals(table, "win_rate", caption, _even_shares(table, weight), percent=True)
    returns = table.assign(ci_low=table["score_low"], ci_high=table["score_high"])
    caption = f"Mean return{scope} (dashed: even)"
    return _intervals(returns, "mean_score", caption, _even_shares(table, weight, "mean_score"))


def seat_advantage(table: pd.DataFrame, names: Sequence[str] = ()) -> Figure:
    named = table.rename(index=lambda seat: names[seat] if seat < len(names) else f"Seat {seat}", level="seat")
    return _outcomes(named, "games")


def answer(table: pd.DataFrame, even: float, names: Sequence[str] = ()) -> Figure:
    """`assess`'s answer."""
    named = table.rename(index=lambda seat: names[seat] if names else f"Seat {seat}")
    caption = "Mean return" if _by_returns(table) else "Win rate"
    return _intervals(named, "value", f"{caption} (dashed: even)", [even], percent=not _by_returns(table))


def win_rates(table: pd.DataFrame) -> Figure:
    return _outcomes(table, "seats", " per seat")


def _differences(table: pd.DataFrame, value: str, caption: str) -> Figure:
    figure = "mean return" if _by_returns(table) else "win rate"
    return _intervals(table, value, caption.format(figure), [0] * len(table), percent=not _by_returns(table))


def fairness(table: pd.DataFrame) -> Figure:
    return _differences(table, "gap", "Best seat's {} less the worst's")


def edges(table: pd.DataFrame) -> Figure:
    return _differences(table, "edge", "One seat's {} less the other's")


def take_rates(table: pd.DataFrame) -> Figure:
    shown = table[["taken"]].assign(ci_low=table["taken_low"], ci_high=table["taken_high"])
    return _intervals(shown, "taken", "Taken when offered", [0] * len(table), percent=True)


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
    figure, (axes,) = _figure(1.0 + 0.3 * len(parts))
    rates = np.array([part["win_rate"].reindex(names, fill_value=0) for _, part in parts])
    for place, (name, widths, ends) in enumerate(zip(names, rates.T, rates.cumsum(axis=1).T, strict=True)):
        bars = axes.barh(range(len(parts)), widths, left=ends - widths, color=_colour(name, place), label=_label(name))
        axes.bar_label(
            bars, [f"{w:.0%}" if w > 0.06 else "" for w in widths], label_type="center", color="white", size=8
        )
    axes.set_yticks(range(len(parts)), [_label(label) for label, _ in parts])
    axes.set(xlim=(0, 1), ylim=(len(parts) - 0.4, -0.6), xlabel="Share of the wins")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    figure.legend(loc="outside upper right", ncols=len(names), frameon=False)
    return figure


def luck(table: pd.DataFrame) -> Figure:
    adjusted = table.assign(win_rate=table["adjusted"], ci_low=table["adjusted_low"], ci_high=table["adjusted_high"])
    both = pd.concat({"As played": table, "With the luck taken out": adjusted}, names=["variant"])
    return _intervals(both, "win_rate", "Win rate (dashed: the mean)", _even_shares(both, "games"), percent=True)


def worth(table: pd.DataFrame) -> Figure:
    return _intervals(table, "win", "Change in the chance to win", [0], percent=True)


def _scale(table: pd.DataFrame) -> str:
    return "Mean return" if _by_returns(table) else "Elo"


def ratings(table: pd.DataFrame) -> Figure:
    return _intervals(table, "rating", f"Rating ({_scale(table)})", [0] * len(table))


def compare_variants(table: pd.DataFrame) -> Figure:
    """The changes in win rates, or in the other figures if there are none."""
    rates = table[table.index.get_level_values("measure").str.endswith(WIN_RATE)]
    if rates.empty:
        return _intervals(table, "difference", "Change from the baseline", [0] * len(table))
    rates = rates.rename(index=lambda name: name.removesuffix(WIN_RATE), level="measure")
    return _intervals(rates, "difference", "Change in win rate from the baseline (points)", [0] * len(table))


def _bars(table: pd.DataFrame, series: dict[str, str], caption: str) -> tuple[Figure, Axes]:
    """Horizontal bars for each row: one for each column in `series`, which gives its colour."""
    table = table.iloc[:MAX_ROWS]
    figure, (axes,) = _figure(0.95 + (0.2 + 0.08 * len(series)) * len(table))
    y, thickness = np.arange(len(table)), 0.76 / len(series)
    for place, (name, colour) in enumerate(series.items()):
        middle = y + (place - (len(series) - 1) / 2) * thickness
        axes.barh(middle, table[name], thickness, color=colour, label=name.capitalize())
        if f"{name}_low" in table:
            bounded = np.isfinite(table[f"{name}_low"].to_numpy())
            low, high = table[f"{name}_low"][bounded], table[f"{name}_high"][bounded]
            axes.hlines(middle[bounded], low, high, "#222222", linewidth=1)
    names = [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in table.index]
    axes.set_yticks(y, _labels(names))
    axes.set(ylim=(len(table) - 0.4, -0.6), xlabel=caption)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=FAINT)
    return figure, axes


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


def head_to_head(table: pd.DataFrame, order: Sequence[str] = ()) -> Figure:
    """A grid of win shares. A figure is bold where its interval excludes 50%. Several groups are drawn as a list."""
    if table.index.nlevels > 2:
        return _intervals(table, "win_share", "Share of the pair's wins", [0.5] * len(table), percent=True)
    names = list(order or table["win_share"].groupby(level="agent").mean().sort_values(ascending=False).index)
    if len(names) > MAX_GRID:
        return _large_grid(table["win_share"], names)
    figure, (axes,) = _figure(0.9 + 0.45 * len(names))
    shares = table["win_share"].unstack().reindex(index=names, columns=names).to_numpy()
    axes.pcolormesh(shares, cmap="RdBu", vmin=-0.35, vmax=1.35, edgecolors="white", linewidth=2)
    for (agent, opponent), (share, low, high) in zip(
        table.index, table[["win_share", "ci_low", "ci_high"]].to_numpy(), strict=True
    ):
        weight = "normal" if low <= 0.5 <= high else "bold"
        x, y = names.index(opponent) + 0.5, names.index(agent) + 0.5
        axes.text(x, y, f"{share:.0%}", ha="center", va="center", weight=weight, size=10 if len(names) < 10 else 6)
    middles = np.arange(len(names)) + 0.5
    axes.set_yticks(middles, [f"{name}  {place}" for place, name in enumerate(_labels(names, 36), 1)])
    axes.set_xticks(middles, [str(place) for place in range(1, len(names) + 1)])
    axes.set(ylim=(len(names), 0), xlabel="Row's share of the wins against column (bold: clearly not 50%)")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def _large_grid(shares: "pd.Series[float]", names: list[str]) -> Figure:
    """Colours alone, for the pairs that have met."""
    figure, (axes,) = _figure(WIDTH - 1)
    rows, columns = (pd.Index(names).get_indexer(shares.index.get_level_values(level)) + 1 for level in (0, 1))
    area = (380 / len(names)) ** 2
    cells = axes.scatter(columns, rows, area, shares, marker="s", cmap="RdBu", vmin=0, vmax=1, linewidths=0)
    figure.colorbar(cells, format=ticker.PercentFormatter(1), label="Row's share of the wins against column")
    axes.set(xlim=(0, len(names) + 1), ylim=(len(names) + 1, 0), xlabel="Opponent's place", ylabel="Agent's place")
    axes.set(aspect="equal", facecolor=FAINT)
    return figure


def _lines(series: dict[str, tuple[Any, pd.DataFrame]], value: str, *, joined: bool = True) -> tuple[Figure, Axes]:
    figure, (axes,) = _figure(3.2)
    handles = []
    for place, (name, (x, part)) in enumerate(series.items()):
        colour, bounded = _colour(name, place), np.isfinite((part["ci_high"] - part["ci_low"]).to_numpy())
        handles += axes.plot(x, part[value], "o-" if joined else "o", color=colour, markersize=4)
        axes.vlines(x[bounded], part["ci_low"][bounded], part["ci_high"][bounded], colour, linewidth=2.5, alpha=0.55)
    axes.legend(handles, [" " + name for name in _labels(series, 70)], frameon=False, fontsize=9)
    axes.grid(color=FAINT)
    return figure, axes


def skill_ladder(table: pd.DataFrame) -> Figure:
    series = {str(name): (part.index.get_level_values("simulations"), part) for name, part in table.groupby("family")}
    figure, axes = _lines(series, "rating", joined=all(x.is_unique for x, _ in series.values()))
    budgets = sorted(set(table.index.get_level_values("simulations")))
    zero = _label(table["zero"].iloc[0], 24)
    axes.set(xscale="log", xlabel="Simulations a move", ylabel=f"{_scale(table)} above {zero}")
    axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
    axes.minorticks_off()
    axes.axhline(0, color=GREY, linestyle="dashed", linewidth=1)
    return figure


def times(table: pd.DataFrame) -> Figure:
    figure, axes = _bars(table, {"cpu_seconds": COLOURS[0]}, "CPU seconds for a move")
    axes.set_xscale("log")
    return figure


def strength_by_time(table: pd.DataFrame) -> Figure:
    """Ratings, best first, with `cpu_seconds`. The line joins those that no quicker agent beats."""
    table = table.dropna(subset="cpu_seconds")
    figure, axes = _lines({"": (table["cpu_seconds"], table)}, "rating", joined=False)
    best = table[table["cpu_seconds"] <= table["cpu_seconds"].cummin()]
    axes.plot(best["cpu_seconds"], best["rating"], color=GREY, linewidth=1, linestyle="dashed")
    named = table if len(table) <= MAX_NAMED else best[:MAX_NAMED]
    for label, x, y in zip(_labels(named.index, 30), named["cpu_seconds"], named["rating"], strict=True):
        axes.annotate(label, (x, y), xytext=(5, 4), textcoords="offset points", size=8)
    axes.legend([], frameon=False)
    axes.set(xscale="log", xlabel="CPU seconds for a move", ylabel=f"Rating ({_scale(table)})")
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


def game_summary(table: pd.DataFrame) -> Figure:
    """A panel for each figure of `game_summary` or `lead_changes`, with a row for each group."""
    measures = list(table.groupby(level="measure", sort=False))
    groups = [label for label, _ in tables.parts(table)][:MAX_ROWS]
    figure, panels = _figure(1.0 + 0.3 * len(groups), len(measures))
    for axes, (name, part) in zip(panels, measures, strict=True):
        part = part.iloc[:MAX_ROWS].replace([-np.inf, np.inf], np.nan)
        axes.hlines(range(len(part)), part["ci_low"], part["ci_high"], COLOURS[0], linewidth=2.5, alpha=0.55)
        axes.plot(part["mean"], range(len(part)), "o", color=COLOURS[0])
        axes.set_yticks(range(len(groups)), _labels(groups, 30) if axes is panels[0] else [""] * len(groups))
        axes.set(ylim=(len(groups) - 0.4, -0.6), xlabel=tables.spoken(str(name)))
        axes.xaxis.set_major_locator(ticker.MaxNLocator(2))
        axes.tick_params(labelsize=8)
    return figure


def before_and_after(table: pd.DataFrame) -> Figure:
    """A panel for each measure of `compare`, which is named by its heading. A small change is kept looking small."""
    measures, variants = list(table.groupby(level="measure", sort=False)), list(table.index.unique("variant"))
    figure, panels = _figure(0.85 + 0.25 * len(variants), 3, -(-len(measures) // 3))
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
        axes.set_yticks(range(len(variants)), _labels(variants, 26) if is_first else [""] * len(variants))
        axes.set_ylim(len(variants) - 0.4, -0.6)
        axes.set_title(textwrap.fill(_label(heading, 90), 29), loc="left", size=8.5)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(4))
        axes.tick_params(labelsize=8, length=0)
        axes.grid(axis="x", color=FAINT)
    for axes in panels[len(measures) :]:
        axes.set_axis_off()
    return figure


def per_game(games: pd.DataFrame | Mapping[str, pd.Series]) -> Figure:
    """Histograms of the length, the winning score and the margin: from a row for each game, or from `value_counts`."""
    captions = {"length": "Length (actions)", "winning_score": "Winning score", "margin": "Winning margin"}
    is_table = isinstance(games, pd.DataFrame)
    tallies = {name: games[name].value_counts() if is_table else games[name] for name in captions if name in games}
    shown = [name for name, tally in tallies.items() if len(tally) > 1] or list(tallies)[:1]
    figure, panels = _figure(2.2, len(shown))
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


def svg(figure: Figure) -> str:
    """The figure as an `<svg>` element whose text is left to the browser, which has fonts for every script."""
    out = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "durbar"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(out, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = out.getvalue()
    return text[text.index("<svg") :]


def save(figure: Figure, path: Path) -> None:
    figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower() or "png", dpi=150)
    save_for_user(path, picture.getvalue())
