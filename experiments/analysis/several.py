"""Several stored runs as one table, in which a variant or an agent is known by its content."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from durbar.engine.inputs import InputError, find
from durbar.experiments.analysis import joining
from durbar.experiments.storage.runs import Run

Folders = str | PathLike[str] | Sequence[str | PathLike[str]]


def open_runs(folders: Folders) -> list[Run]:
    """A folder that is named twice counts once."""
    given = [folders] if isinstance(folders, str | PathLike) else list(folders)
    if not given:
        raise InputError("give at least one run's folder")
    return [Run(folder) for folder in {Path(folder).resolve(): folder for folder in given}.values()]


def with_variant(runs: Sequence[Run], variant: str | None) -> tuple[list[Run], str | None]:
    """Those that have games of it, and its label as they spell it."""
    if variant is not None:
        variant = find("variant", variant, (one.label for run in runs for one in run.variants))
    labels = ({one.label for index, one in enumerate(run.variants) if run.games[index]} for run in runs)
    played = [run for run, own in zip(runs, labels, strict=True) if own and variant in (None, *own)]
    if not played:
        raise InputError(f"{runs[0].folder} holds no finished game yet; try again later")
    return played, variant


def joined(runs: Sequence[Run], variant: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Their results, in memory, and the doubts that joining them raised. Copies of one run count each game once."""
    parts = [run.results() for run in runs]
    rows = pd.concat([part[part["variant"] == variant] if variant else part for part in parts], ignore_index=True)
    rows = rows.drop_duplicates(["run_id", "variant_id", "game_id", "seat", "agent_id"], ignore_index=True)
    labels = {
        name: pd.CategoricalDtype(rows[name].dropna().unique().tolist())
        for name in rows.select_dtypes(exclude="number")
    }
    doubts: list[str] = []
    return joining.by_content(rows.astype(labels), doubts.append), list(dict.fromkeys(doubts))


def side_by_side(runs: Sequence[Run], analyse: Callable[[Run], pd.DataFrame]) -> pd.DataFrame:
    """For an analysis that needs more than the results. With several runs, its index gains their folders."""
    parts = {str(run.folder): analyse(run) for run in runs}
    if len(runs) == 1:
        return parts.popitem()[1]
    told = {
        key: [line for part in parts.values() for line in part.attrs.get(key, ())] for key in ("doubts", "findings")
    }
    if any("variant" in part.index.names for part in parts.values()):
        for run in (run for run in runs if "variant" not in parts[str(run.folder)].index.names):
            parts[str(run.folder)] = pd.concat({run.variants[0].label: parts[str(run.folder)]}, names=["variant"])
    table = pd.concat(parts, names=["run"])
    table.attrs = {key: list(dict.fromkeys(lines)) for key, lines in told.items()}
    return table
