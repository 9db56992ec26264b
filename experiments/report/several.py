"""The page about several runs together. A variant's seats and agents are pooled over all the runs that have it."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from durbar.experiments.analysis import by_name, several
from durbar.experiments.analysis.checks import DoubtWarning, NoGamesError
from durbar.experiments.analysis.seats import seat_advantage
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.report.sections import (
    MAX_VARIANTS,
    agents_section,
    damage_notice,
    is_finished,
    seats_section,
    time_section,
)
from durbar.experiments.storage.runs import Run
from durbar.experiments.wording import words


def joined_page(runs: Sequence[Run]) -> Page:
    notices = [f"{run.folder}: {damage_notice(run, damage)}" for run in runs if (damage := run.survey())]
    notices += [
        f"{run.folder} has not finished. Its games so far are included." for run in runs if not is_finished(run)
    ]
    played, _ = several.with_variant(runs, None)
    rows, doubts = several.joined(played)
    variants = dict(list(rows.groupby("variant", observed=True)))
    by_id = {run.run_id: run for run in played}
    sections, titles = [], []
    for label, own in list(variants.items())[:MAX_VARIANTS]:
        run = by_id[own["run_id"].iloc[0]]
        game = run.names(run.variants[own["game_id"].iloc[0] % len(run.variants)].label)
        titles.append(game.title)
        notices += filter(None, [game.caveat])
        for section in _of_one_variant(own.dropna(axis=1, how="all"), game.seat_names):
            section.variant = str(label) if len(variants) > 1 else ""
            sections.append(section)
    if len(variants) > MAX_VARIANTS:
        notices.append(f"Only the first {MAX_VARIANTS} variants have sections of their own; durbar analyse covers all.")
    sections += [time_section(by_name.of_runs(played, "times")), _runs(runs)]
    notices += doubts + [doubt for s in sections for one in s.exhibits for doubt in one.table.attrs.get("doubts", ())]
    notices += [notice for run in runs for one in run.variants for notice in one.notices(run.folder)][:MAX_VARIANTS]
    games = int((rows["seat"] == 0).sum())
    return Page(
        title=words.listed(list(dict.fromkeys(titles))),
        subtitle=" · ".join(map(words.count, (games, len(runs), len(variants)), ("game", "run", "variant"))),
        notices=list(dict.fromkeys(notices)),
        findings=[],
        sections=[section for section in sections if section.exhibits],
        variants=[variant for run in runs for variant in run.manifest["variants"]],
        versions=runs[0].manifest["versions"],
    )


def _of_one_variant(rows: pd.DataFrame, seat_names: list[str]) -> list[Section]:
    with warnings.catch_warnings(action="ignore", category=DoubtWarning):  # they become notices
        sections = [agents_section(rows, len(seat_names))]
        with suppress(NoGamesError):  # all were forfeited
            sections.insert(0, seats_section(rows, seat_advantage(rows, warn=False), seat_names))
    return sections


def _runs(runs: Sequence[Run]) -> Section:
    table = pd.DataFrame(
        {
            "run": str(run.folder),
            "games": run.games.total(),
            "seed": str(run.manifest["config"]["seed"]),
            "schedule": run.manifest["config"]["schedule"],
            "Durbar": run.manifest["versions"].get("durbar", ""),
        }
        for run in runs
    )
    note = "Games on one seed share their luck, and count as one cluster in whichever run they were played."
    return Section("Runs", exhibits=[Exhibit("The runs that are joined here", note, table.set_index("run"))])
