"""What trainings show, in sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from durbar.engine.inputs import fold
from durbar.experiments.analysis.trainings import INTERVAL, Trainings
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.wording import words

MOST_TOLD = 6  # of one kind of sentence


def findings(found: Trainings) -> list[str]:
    return [*_comparisons(found), *_strengths(found), *_standstills(found), *cycle_findings(found)]


def _rows(table: pd.DataFrame) -> list[tuple[Any, ...]]:
    return [(*key, table.loc[key]) for key in table.index]


def _figure(found: Trainings, row: Any) -> str:
    if found.objective == "wins":
        return f"wins {words.percent(*row[INTERVAL])}"
    return f"has a lead of {words.amount(*row[INTERVAL], signed=True)}"


def _comparisons(found: Trainings) -> Iterator[str]:
    table = found.comparisons()
    if len(table) and table["chance"].isna().all():
        yield "One training of each setting cannot tell a setting from a lucky seed. Give seeds = [1, 2, 3], or more."
        return
    for first, second, row in _rows(table.dropna(subset="chance").sort_values("p_value"))[:MOST_TOLD]:
        if row["value"] < row["even"]:
            first, second, row = second, first, row.copy()
            row[INTERVAL] = (2 * row["even"] - row[["value", "ci_high", "ci_low"]]).to_numpy()
            row[["chance", "chance_low", "chance_high"]] = (1 - row[["chance", "chance_high", "chance_low"]]).to_numpy()
        verdict = "is stronger than" if row["p_value"] < ALARM else "is not shown to be stronger than"
        low, high = row["chance_low"], row["chance_high"]
        yield (
            f"{first} {verdict} {second}: head to head it {_figure(found, row)}. The chance that a new training of it "
            f"beats a new one of the other is {row['chance']:.0%} ({low:.0%} to {high:.0%})."
        )
    if len(table) and (table["p_value"] >= ALARM).all():
        yield "More seeds would tell a smaller difference. The same command trains only those that you add."


def _strengths(found: Trainings) -> Iterator[str]:
    """Its past self is a different opponent for each training."""
    rows = [row for row in _rows(found.strength()) if fold(row[0]) != "past"]
    for opponent, variant, row in rows[:MOST_TOLD]:
        games, count = words.count(int(row["games"]), "game"), int(row["trainings"])
        result = f"{_figure(found, row)} against {opponent}, {words.searching(found.variants[variant][0].simulations)}"
        if len(found.runs) == 1:
            yield f"The network {result} in {games}. Another seed may do otherwise."
        elif count > 1:
            yield f"{variant} {result}, over {count} trainings and {games}."


def _standstills(found: Trainings) -> Iterator[str]:
    table = found.growth()
    for variant, row in list(table[table["ci_low"] <= table["even"]].iterrows())[:MOST_TOLD]:
        yield (
            f"{variant} is not shown to have learned since its first checkpoint: against that, neither searching, "
            f"it {_figure(found, row)}."
        )


def cycle_findings(found: Trainings) -> list[str]:
    plays = [
        (f"In {run.name}" if len(found.runs) > 1 else "Among its checkpoints", run.cross_play, run.players)
        for run in found.runs
    ]
    plays.append(("Among the last networks", found.finals, found.runs[0].players))
    told = [
        f"{where}, play goes round in a cycle: {' beats '.join([*ring, ring[0]])}."
        for where, played, players in plays
        for ring in found.cycles(played, players)
    ]
    if not told and any(len(played) > 2 for _, played, _ in plays):
        return ["The cross-play shows no cycle that is clear of luck."]
    return told[:MOST_TOLD]
