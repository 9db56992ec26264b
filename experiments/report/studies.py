"""The reports on studies, made from the findings that they saved."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import plots, tables
from durbar.experiments.report.page import Exhibit, Page, Section
from durbar.experiments.storage.folder import MANIFEST, read_json
from durbar.experiments.storage.runs import Run

BALANCE, BALANCE_VERSION, ASSESSMENT, WORTH = "balance.json", 2, "assessment.json", "worth.json"
_GAP = "The gap is the best seat's win rate less the worst's. Chance alone opens one; the intervals allow for that."


def study_page(folder: Path) -> Page | None:
    """None if the folder holds no study."""
    if found := read_json(folder / ASSESSMENT):
        return _assessment(found)
    if found := read_json(folder / WORTH):
        return _worth(found)
    if found := read_json(folder / BALANCE, BALANCE_VERSION):
        return _balance(found, folder)
    if (kind := (read_json(folder / MANIFEST, sys.maxsize) or {}).get("kind")) == "best response":
        raise InputError(f"{folder} holds a best response; each folder in its trials is a run with a report")
    if kind in ("balance", "assessment", "study of worth"):
        raise InputError(f"the {kind} in {folder} has not finished; run the same command again to go on")
    return None


def _table(rows: list[dict[str, Any]], *index: str) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    if "rating" in table:  # JSON has no infinity
        table = table.astype({"ci_low": float, "ci_high": float}).fillna({"ci_low": -float("inf")}).fillna(float("inf"))
    return table.set_index([name for name in index if name in table])


def _seats(title: str, note: str, rows: list[dict[str, Any]], names: list[str]) -> Exhibit:
    table = _table(rows, "agent", "variant", "seat")[["games", "win_rate", "ci_low", "ci_high", "p_value"]]
    named = table.rename(index=lambda seat: names[seat], level="seat")
    return Exhibit(title, note, named, plots.seat_advantage(table, names), folded=True)


def _gaps(rows: list[dict[str, Any]], names: list[str]) -> pd.DataFrame:
    table = _table(rows, "variant")
    return table.assign(best_seat=[names[seat] for seat in table["best_seat"]])


def _balance(found: dict[str, Any], folder: Path) -> Page:
    runs = [Run(path) for path in sorted((folder / "confirm").iterdir()) if path.is_dir()]
    run = next((run for run in runs if run.variants[0].label == found["best"]), None) or Run(folder / "confirm/000")
    game = run.game(run.variants[0].label)
    names = max((run.game(run.variants[0].label).seat_names for run in runs), key=len)
    names += [f"Seat {seat}" for seat in range(len(names), 1 + max(line["best_seat"] for line in found["search"]))]
    fresh = Section("On fresh seeds", findings=[line for line in found["findings"] if line != game.caveat])
    fresh.exhibits.append(_seats("Win rate by seat", "These games had no part in the choice.", found["seats"], names))
    fresh.exhibits.append(Exhibit("Gap between the seats", _GAP, _gaps(found["confirmation"], names)))
    if found.get("check"):
        note = "The same two settings, with another agent in every seat."
        fresh.exhibits.append(_seats("Win rate by seat in the check", note, found["check"], names))
    if found.get("fall"):
        note = "The baseline's gap less the choice's, in games paired by seed. Above zero, the choice is fairer."
        fresh.exhibits.append(Exhibit("Fall in the gap", note, _table(found["fall"], "agent")))
    search, note = _gaps(found["search"], names), "The best of several is flattered by luck, so do not quote these."
    tried = Section("The search", exhibits=[Exhibit("Settings tried", note, search, plots.fairness(search), True)])
    players = ", ".join(agent.name for agent in run.variants[0].agents)
    subtitle = f"Balancing the seats · {found['best']} · {players}"
    return Page(game.title, subtitle, [game.caveat] * bool(game.caveat), [], [fresh, tried], run.manifest)


def _assessment(found: dict[str, Any]) -> Page:
    names, (ahead, behind) = found["seat_names"], found["edge_seats"]
    seats = Section("Seats", findings=[line for line in found["findings"] if line != found["caveat"]])
    note = "Each agent plays itself in every seat, the weakest at the top. Shared wins count as shares."
    seats.exhibits.append(_seats("Win rate by seat and skill", note, found["seats"], names))
    edges = _table(found["edges"], "agent")
    note = f"{names[ahead]}'s win rate less {names[behind]}'s. The intervals allow for these two having been picked."
    seats.exhibits.append(Exhibit("The edge at each level", note, edges, plots.edges(edges), folded=True))
    rated = _table(found["ratings"], "agent")
    note = "From the duels below. An agent 400 points above another wins ten times as often from a like seat."
    skill = Section("Skill", exhibits=[Exhibit("Ratings", note, rated, plots.ratings(rated), folded=True)])
    note = f"One seat against a table of the rung before, with seats rotated. Even is {1 / len(names):.1%}."
    skill.exhibits.append(Exhibit("Duels", note, _table(found["duels"], "agent", "against")))
    subtitle = f"Is it fair, and at what skill? · {found['game']}"
    notices = [found["caveat"]] * bool(found["caveat"])
    return Page(found["title"], subtitle, notices, [], [seats, skill], found["manifest"], found["command"])


def _worth(found: dict[str, Any]) -> Page:
    table, gifts, bans = _table(found["table"], "thing"), Section("Gifts"), Section("Bans", findings=found["findings"])
    note = "One seat is handed this as the {} starts. Points are what its lead over the others' mean grows by."
    for (kind, period), rows in table.groupby(["kind", "period"], sort=False):
        rows = rows.drop(columns=["kind", "period"]).rename(index=tables.spoken)
        if kind == "gift":
            title, told = f"{found['period'].capitalize()} {period}", note.format(found["period"])
            gifts.exhibits.append(Exhibit(title, told * (not gifts.exhibits), rows, plots.worth(rows), folded=True))
        else:
            told = (
                "One seat does without this all game, wherever it has another move. Below zero, the option is useful."
            )
            meanings = rows.assign(without=[found["bans"][name] for name in table.index[table["kind"] == kind]])
            bans.exhibits.append(Exhibit("Doing without", told, meanings, plots.worth(rows)))
    subtitle = f"What is each thing worth? · {found['game']} · {found['agent']}"
    return Page(
        found["title"],
        subtitle,
        found["notices"],
        [],
        [gifts, bans],
        found["manifest"],
        found["command"],
        has_runs=False,
    )
