"""Searching a config's sweep for the setting with the most even seats, then confirming it on fresh seeds.

The search is successive halving: all settings play a few games on common seeds, the fairer half plays twice as many,
and so on. Its winner is flattered by luck, so every figure in the verdict comes from new games.
"""

import json
import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import display, tables, words
from durbar.experiments.analysis.intervals import LEVEL
from durbar.experiments.analysis.seats import fairness, seat_advantage
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.launcher import launch
from durbar.experiments.storage.folder import Folder
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span
from durbar.experiments.tournament.config import Source
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.tournament.runner import play

FORMAT_VERSION = 1
MIN_GAMES = 500  # no setting is dropped on fewer, unless the config's own `games` is smaller


@dataclass(frozen=True)
class Balance:
    best: str  # the label of the variant that the search chose
    settings: dict[str, Any]  # its values for the sweep's keys
    search: pd.DataFrame  # `fairness` of every setting when it was last played, finalists first
    confirmation: pd.DataFrame  # `fairness` of the baseline and the best, on fresh seeds
    seats: pd.DataFrame  # their seat tables, from the same games
    findings: list[str]


def balance(
    config: Source,
    out: str | PathLike[str],
    workers: int | None = None,
    address: str | None = None,
    *,
    say: Callable[[str], None] = lambda message: None,
) -> Balance:
    """Find the setting of `config`'s sweep with the smallest gap between its best and worst seats.

    The last round of the search, and the confirmation, play the config's `games` for each setting. Every setting's
    games are an ordinary run under `out`, so the same call resumes. `say` is told of each stage.
    """
    check_workers(workers, address)
    experiment, folder = plan(config), Path(out)
    _check(experiment)
    seed, games, variants = experiment.config.seed, experiment.config.games, experiment.variants

    def results(stage: str, index: int, games: int, seed: int) -> pd.DataFrame:
        sweep = {key: [value] for key, value in variants[index].settings.items()}
        alone = experiment.config.model_copy(update={"sweep": sweep, "games": games, "seed": seed})
        single, home = Experiment(alone, [variants[index]], experiment.files), folder / stage / f"{index:03}"
        play(single, home, workers, address)
        return Run(home).results(tables.COLUMNS, Span(0, 0, single.schedule(0).whole_cycles(games)))

    stored = Folder(folder, "balance", {})  # each of its runs checks its own identity
    with stored.claim(), nullcontext() if workers == 0 else launch(workers, address):
        alive = list(range(len(variants)))
        lines: dict[int, pd.DataFrame] = {}
        for halvings in reversed(range(math.ceil(math.log2(len(variants))))):
            size = max(games >> halvings, min(games, MIN_GAMES))
            say(f"Searching: {len(alive)} settings, {words.count(size, 'game')} each.")
            lines |= {index: fairness(results("search", index, size, seed)) for index in alive}
            alive = sorted(alive, key=lambda index: lines[index]["gap"].iloc[0])[: math.ceil(len(alive) / 2)]
        best = variants[alive[0]]
        say(f"Confirming {best.label} on fresh seeds.")
        fresh = pd.concat(results("confirm", index, games, (seed + 1) % 2**63) for index in sorted({0, alive[0]}))

        search = pd.concat(lines.values()).sort_values(["games", "gap"], ascending=[False, True], kind="stable")
        confirmation = fairness(fresh).drop(columns="p_adjusted")
        caveat = Run(folder / "confirm" / f"{alive[0]:03}").game(best.label).caveat
        findings = _findings(confirmation, best.label) + ([caveat] if caveat else [])
        seats = seat_advantage(fresh.drop(columns=["score", "rank"]))
        found = Balance(best.label, best.settings, search.drop(columns="p_adjusted"), confirmation, seats, findings)
        _save(found, stored)
    return found


def _check(experiment: Experiment) -> None:
    if len(experiment.variants) < 2:
        raise InputError('balance needs settings to choose from; add [sweep] with "game.PARAMETER" = [...], or --vary')
    if experiment.config.stop:
        raise InputError("stop: balance decides by itself how far to play each setting; remove [stop] and set games")
    if experiment.config.schedule == "fixed" and len(experiment.variants[0].agents) > 1:
        raise InputError("schedule: fixed confounds seats with agents, so fairness cannot be judged; use round_robin")


def _findings(confirmation: pd.DataFrame, best: str) -> list[str]:
    lines = confirmation.to_dict("index")
    baseline, chosen = next(iter(lines)), lines[best]
    gaps = {
        name: words.amount(*(100 * line[key] for key in ("gap", "ci_low", "ci_high"))) for name, line in lines.items()
    }
    state = "they are still not equal" if chosen["p_value"] < 1 - LEVEL else "no seat advantage shows"
    findings = [
        f"The search chose {best}. In {words.count(chosen['games'], 'fresh game')} its best and worst seats are "
        f"{gaps[best]} points apart, and {state} ({words.p_value(chosen['p_value'])})."
    ]
    if best == baseline:
        return [*findings, "That is the baseline: no other setting looked fairer."]
    if chosen["ci_high"] < lines[baseline]["ci_low"]:
        return [*findings, f"It is confirmed as fairer than the baseline, whose gap is {gaps[baseline]} points."]
    return [
        *findings,
        f"It is not confirmed as fairer than the baseline, whose gap is {gaps[baseline]} points: the intervals "
        "overlap. More games may tell them apart.",
    ]


def _save(found: Balance, folder: Folder) -> None:
    def plain(value: Any) -> Any:
        return json.loads(value.reset_index().to_json(orient="records", double_precision=15))

    content = {key: plain(value) if isinstance(value, pd.DataFrame) else value for key, value in vars(found).items()}
    folder.write_json("balance.json", content, FORMAT_VERSION)
    folder.write("search.csv", display.csv_text(found.search).encode("utf-8-sig"))
