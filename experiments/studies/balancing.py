"""Finding the change that evens a game's seats, then confirming it on fresh seeds.

A sweep is searched by successive halving: all settings play a few games on common seeds, the fairer half plays twice as
many, and so on. Head starts are fitted to the scores, and the games are played again, since bots that know of them play
differently. Either way the choice is flattered by luck, so every figure in the verdict comes from new games.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError, fold, naming
from durbar.engine.ruleset import HEAD_START
from durbar.experiments.analysis.chunks import Chunk
from durbar.experiments.analysis.gaps import extreme_seats, fall_in_gap
from durbar.experiments.analysis.seats import fairness, seat_advantage
from durbar.experiments.report.result import BALANCE, Result
from durbar.experiments.statistics.estimates import LEVEL
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.runs import Run
from durbar.experiments.studies.head_starts import Approach, fit_head_starts
from durbar.experiments.studies.study import Say, Study, game_of, later_seed, open_study
from durbar.experiments.tournament.config import Source
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan
from durbar.experiments.wording import display, words

MIN_GAMES = 500  # no setting is judged on fewer, unless the config's own `games` is smaller
CHECK_GAMES = 1000
FITS = 8, 4, 2  # the config's `games` is divided by these, for the last rounds in which head starts are fitted
MAX_APPROACHES = 10  # rounds before those, each as small as the first of them
RAN_AWAY = (
    "The fit was given up, since its head starts widened the gap: the agents' play overreacts to them. Fit them with "
    "another agent, such as heuristic, and --check them with this one."
)


@dataclass(frozen=True)
class _Choice:
    candidates: list[Experiment]  # of one variant each, the baseline first
    best: int
    search: pd.DataFrame
    extremes: tuple[int, int]  # the baseline's best and worst seats
    notes: Sequence[str] = ()


def balance(
    config: Source,
    out: str | PathLike[str],
    workers: int | None = None,
    address: str | None = None,
    *,
    say: Say = lambda message: None,
    head_start: bool = False,
    check: str | None = None,
    check_games: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Result:
    """Find the setting of `config`'s sweep, or else the `head_start`s, with the smallest gap between the seats.

    The confirmation plays the config's `games` for the baseline and for the choice. The agent `check` then plays
    `check_games` of each. `overrides` replace keys of the config. Every setting's games are an ordinary run under
    `out`, so the same call resumes.
    """
    source = _Source(config, dict(overrides or {}))
    experiment = source.plan()
    _refuse_mistakes(experiment, head_start)
    games, seed = experiment.config.games, later_seed(experiment.config.seed, 1)
    checking = {"agents": [check], "games": min(games, CHECK_GAMES) if check_games is None else check_games}
    if check is not None:
        with naming("check"):
            source.alone(experiment.variants[0].settings, **checking)
    elif check_games is not None:
        raise InputError("the check's games need an agent to play them; add --check AGENT")

    with open_study(out, BALANCE, {"head_start": head_start or None}, workers, address, "search.csv") as study:
        choice = _fit(study, source, say) if head_start else _search(study, experiment, say)
        pair = {index: choice.candidates[index] for index in sorted({0, choice.best})}
        best = pair[choice.best].variants[0]
        say(f"Confirming {best.label} on fresh seeds.")
        homes = {index: _home("confirm", index, one, head_start) for index, one in pair.items()}
        fresh = [study.play(_with(one, games=games, seed=seed), homes[index]) for index, one in pair.items()]
        confirmation = fairness(pd.concat(fresh)).drop(columns="p_adjusted")
        players = ", ".join(agent.name for agent in best.agents)
        falls = {players: fall_in_gap(fresh[0], fresh[1], choice.extremes)} if choice.best else {}
        findings, checked = [*choice.notes, *_findings(confirmation, falls.get(players))], None
        if check is not None:
            say(f"Checking it with {check}.")
            rerun = [_check(study, source, one.variants[0], **checking, seed=seed) for one in pair.values()]
            falls |= {f"{check} (check)": fall_in_gap(rerun[0], rerun[1])} if choice.best else {}
            findings.append(_check_finding(check, fairness(pd.concat(rerun)), falls.get(f"{check} (check)")))
            checked = _seats(rerun)
        game = Run(study.folder.path / homes[choice.best]).game(best.label)
        if head_start and choice.best:
            given = zip(game.seat_names, game.compiled().head_starts, strict=True)
            starts = words.listed([f"{points} for {name}" for name, points in given])
            findings.insert(0, f"The head starts, in points, are {starts}.")
        fall = pd.DataFrame(list(falls.values()), pd.Index(list(falls), name="agent")) if falls else None
        values = {"best": best.label, "settings": best.settings, "search": choice.search, "confirmation": confirmation}
        values |= {"seats": _seats(fresh), "fall": fall, "check": checked}
        study.folder.write("search.csv", display.csv_text(choice.search).encode("utf-8-sig"))
        notices = best.notices(study.folder.path / homes[choice.best])
        return study.conclude(game, f"{best.label} · {players}", findings, values, notices)


@dataclass(frozen=True)
class _Source:
    config: Source
    overrides: dict[str, Any]

    def plan(self, **keys: Any) -> Experiment:
        return plan(self.config, self.overrides | keys)

    def alone(self, settings: Mapping[str, Any], **keys: Any) -> Experiment:
        """The one variant with the game's part of these settings."""
        sweep = {key: [value] for key, value in settings.items() if fold(key).startswith("game.")}
        return self.plan(sweep=sweep, variants={}, **keys)


def _with(experiment: Experiment, **keys: Any) -> Experiment:
    return replace(experiment, config=experiment.config.model_copy(update=keys))


def _home(stage: str, index: int, experiment: Experiment, is_fitted: bool) -> str:
    """More games may fit other head starts, which then need runs of their own."""
    return f"{stage}/{index:03}" + f"-{digest(experiment.variants[0].label)[:8]}" * (is_fitted and index > 0)


def _check(study: Study, source: _Source, variant: Variant, **keys: Any) -> pd.DataFrame:
    """Each agent's checks have runs of their own, so that one folder can be checked by several."""
    home = f"check/{digest([variant.label, keys['agents']])[:8]}"
    return study.play(source.alone(variant.settings, **keys), home).assign(variant=variant.label)


def _refuse_mistakes(experiment: Experiment, head_start: bool) -> None:
    config = experiment.config
    if head_start and (config.sweep or config.variants):
        raise InputError("head starts are fitted, not chosen from a list; leave out --vary, [sweep] and [variants]")
    if head_start and not ((ruleset := game_of(experiment).ruleset) and ruleset.head_starts):
        raise InputError(f"{experiment.variants[0].label} takes no head_start_N; list values to try with --vary")
    if not head_start and len(experiment.variants) < 2:
        raise InputError("balance needs settings to choose from; add --head-start, --vary, or a [sweep] to the config")
    if config.stop:
        raise InputError("stop: balance decides by itself how far to play each setting; remove [stop] and set games")
    if config.schedule == "fixed" and len(experiment.variants[0].agents) > 1:
        raise InputError("schedule: fixed confounds seats with agents, so fairness cannot be judged; use round_robin")


def _search(study: Study, experiment: Experiment, say: Say) -> _Choice:
    candidates = [
        _with(replace(experiment, variants=[one]), sweep={k: [v] for k, v in one.settings.items()}, variants={})
        for one in experiment.variants
    ]
    games, alive, lines = experiment.config.games, list(range(len(candidates))), {}
    for halvings in reversed(range(math.ceil(math.log2(len(candidates))))):
        size = max(games >> halvings, min(games, MIN_GAMES))
        say(f"Searching: {len(alive)} settings, {words.count(size, 'game')} each.")
        for index in alive:
            lines[index] = fairness(rows := study.play(_with(candidates[index], games=size), f"search/{index:03}"))
            if index == 0:
                extremes = extreme_seats(rows)
        alive = sorted(alive, key=lambda index: lines[index]["gap"].iloc[0])[: math.ceil(len(alive) / 2)]
    search = pd.concat(lines.values()).sort_values(["games", "gap"], ascending=[False, True], kind="stable")
    return _Choice(candidates, alive[0], search.drop(columns="p_adjusted"), extremes)


def _fit(study: Study, source: _Source, say: Say) -> _Choice:
    """Small rounds approach the answer, each going by its own scores. The rounds that are played near it are pooled."""
    baseline = latest = source.plan()
    config, notes, approach = baseline.config, [], Approach()
    lines: list[pd.DataFrame] = []
    near: list[np.ndarray] = []
    while len(near) < len(FITS):
        number, size = len(lines), max(config.games // FITS[len(near)], min(config.games, MIN_GAMES))
        say(f"Fitting: {latest.variants[0].label}, {words.count(size, 'game')}.")
        seed = later_seed(config.seed, number + 1 if number else 0)  # the next seed is the confirmation's
        rows = study.play(_with(latest, games=size, seed=seed), _home("fit", number, latest, True))
        lines.append(fairness(rows))
        if lines[-1]["ci_low"].iloc[0] > lines[0]["ci_high"].iloc[0]:
            latest, notes = baseline, [RAN_AWAY]
            break
        if number == 0:
            extremes = extreme_seats(rows)
        played, given = Chunk(rows).finished(), game_of(latest).compiled().head_starts
        scores = played["score"][played.grid] - given
        points = fit_head_starts(np.concatenate([*near, scores]))
        is_far = lines[-1]["p_value"].iloc[0] < 1 - LEVEL and np.ptp(np.subtract(points, given)) > 1
        if number == 0 or (is_far and not near and number < MAX_APPROACHES):
            points = approach.after(given, points)
        else:
            near.append(scores)
        latest = source.alone({f"game.{HEAD_START}{seat}": value for seat, value in enumerate(points)})
    changed = latest.variants[0].label != baseline.variants[0].label
    search = pd.concat(lines[::-1]).drop(columns="p_adjusted")
    return _Choice([baseline, latest], int(changed), search, extremes, notes)


def _seats(runs: list[pd.DataFrame]) -> pd.DataFrame:
    return seat_advantage(pd.concat(runs).drop(columns=["score", "rank"]))


def _points(line: Mapping[Any, float], value: str) -> str:
    return words.amount(100 * line[value], 100 * line["ci_low"], 100 * line["ci_high"])


def _state(line: Mapping[Any, Any]) -> str:
    state = "they are still not equal" if line["p_value"] < 1 - LEVEL else "no seat advantage shows"
    return (
        f"{words.count(line['games'], 'fresh game')} its best and worst seats are {_points(line, 'gap')} points of win "
        f"rate apart, and {state} ({words.p_value(line['p_value'])})"
    )


def _comparison(baseline: Mapping[Any, float], fall: Mapping[str, float]) -> str:
    verdict = (
        "confirmed as fairer"
        if fall["ci_low"] > 0
        else "less fair"
        if fall["ci_high"] < 0
        else "not confirmed as fairer"
    )
    return (
        f"It is {verdict} than the baseline, whose gap is {_points(baseline, 'gap')} points: on the same seeds the gap "
        f"falls by {_points(fall, 'fall')}." + " More games may tell." * (fall["ci_low"] <= 0 <= fall["ci_high"])
    )


def _findings(confirmation: pd.DataFrame, fall: Mapping[str, float] | None) -> list[str]:
    lines = confirmation.to_dict("records")
    chosen = f"The search chose {confirmation.index[-1]}. In {_state(lines[-1])}."
    return [chosen, _comparison(lines[0], fall) if fall else "That is the baseline: no other setting looked fairer."]


def _check_finding(agent: str, gaps: pd.DataFrame, fall: Mapping[str, float] | None) -> str:
    lines = gaps.to_dict("records")
    return f"As {agent} plays it, in {_state(lines[-1])}." + (f" {_comparison(lines[0], fall)}" if fall else "")
