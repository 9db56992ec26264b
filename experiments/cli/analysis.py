"""The commands that read results: `report` and `analyse`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from durbar.experiments.cli.viewing import Trust, consent

Folders = Annotated[
    list[Path],
    typer.Argument(
        metavar="DIR...",
        help="A run's folder, or several; for report, also a study's or a training's",
        show_default=False,
    ),
]
NAMES = (
    "seats, fairness, wins, ratings, head-to-head, alpha-rank, ladder, variants, games, points, measures, actions, "
    "choices, scores, leads, times, forfeits or luck"
)


def report(
    folders: Folders, out: Annotated[Path | None, typer.Option(help="Where to write it, if not DIR/report.html")] = None
) -> None:
    """Write the findings, charts and tables of a run, or of several together, as one HTML page."""
    from durbar.experiments.report import write_report

    print(f"Wrote {write_report(folders, out)}")


def analyse(
    folders: Folders,
    what: Annotated[str, typer.Argument(help=NAMES, show_default=False)],
    by: Annotated[list[str] | None, typer.Option(help="Split by this column; may be repeated")] = None,
    variant: Annotated[str | None, typer.Option(help="Only the variant with this label")] = None,
    of: Annotated[str | None, typer.Option(help="wins, luck: the column whose values to compare, if not agent")] = None,
    fit: Annotated[str | None, typer.Option(help="ratings: fit the winners (the default) or all places")] = None,
    anchor: Annotated[str | None, typer.Option(help="ratings: the agent to put at zero")] = None,
    alpha: Annotated[float | None, typer.Option(help="alpha-rank: the selection pressure, if not infinite")] = None,
    baseline: Annotated[str | None, typer.Option(help="variants: the one to compare with, if not the first")] = None,
    agent: Annotated[str | None, typer.Option(help="luck: who judges, if not net")] = None,
    games: Annotated[int | None, typer.Option(help="luck: how many of the first games, if not 2,000")] = None,
    objective: Annotated[str | None, typer.Option(help="Go by wins or by returns, if not as the run did")] = None,
    trust: Trust = False,
    csv: Annotated[Path | None, typer.Option(help="Save the table to this file")] = None,
    plot: Annotated[Path | None, typer.Option(help="Save the chart to this .png, .svg or .pdf file")] = None,
) -> None:
    """Print one analysis of a run or of several together, and save its table or chart."""
    from durbar.engine.inputs import InputError, find
    from durbar.experiments.analysis import by_name, checks, several
    from durbar.experiments.storage.files import check_replaceable
    from durbar.experiments.strategy import analysing
    from durbar.experiments.wording import display, forfeits, seats

    what = find("analysis", what, analysing.NAMES)
    given = {"by": by or None, "of": of, "fit": fit, "anchor": anchor, "alpha": alpha, "baseline": baseline}
    given["objective"] = objective
    playing = {"agent": agent, "games": games, "consent": consent(trust) if what == analysing.LUCK else None}
    options = {name: value for name, value in {**given, **playing}.items() if value is not None}
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{plot}: a plot's name must end in .png, .svg or .pdf")

    check_replaceable(csv, plot)
    runs, console = several.open_runs(folders), display.console()
    with warnings.catch_warnings(action="ignore", category=checks.DoubtWarning):  # they are printed below
        table = analysing.analyse(folders, what, variant=variant, **options)
    runs, variant = several.with_variant(runs, variant)
    played = [run.names(variant or run.variants[0].label) for run in runs]
    names = played[0].seat_names if all(game.seat_names == played[0].seat_names for game in played) else []
    if table.empty:
        console.print("There are none.")
    else:
        shown = display.with_seat_names(table, names)
        console.print(display.terminal_table(shown, "Brackets hold 95% intervals", _HIDDEN.get(what, ())))
    names = names if variant or all(len(run.variants) == 1 for run in runs) else []
    if what == "seats":
        display.say(*seats.seat_findings(table, names))
    told = *table.attrs.get("doubts", ()), *table.attrs.get("findings", ()), *forfeits.forfeit_findings(table)
    display.say(*filter(None, (*told, *dict.fromkeys(game.caveat for game in played))))
    if csv:
        display.write_csv(table, csv)
    if plot and not table.empty:
        from durbar.experiments.analysis import plots

        plots.save(getattr(plots, what if what == analysing.LUCK else by_name.ANALYSES[what].plot)(table), plot)


_HIDDEN = {
    "seats": ("p_value",),
    "wins": ("seats",),
    "variants": ("p_value",),
}
