"""Finding the change that evens a game's seats, then confirming it on fresh seeds.

A sweep is searched by sequential halving: all settings play a few games on common random numbers, the fairer half plays
twice as many, and so on. Head starts are fitted to rounds of games with different ones. Either way the choice is
flattered by luck, so every figure in the verdict comes from new games.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.engine.inputs import InputError, naming, parse_spec
from durbar.engine.ruleset import HEAD_START
from durbar.experiments.analysis.seats import fairness
from durbar.experiments.report.result import BALANCE, Result
from durbar.experiments.statistics.estimates import ALARM
from durbar.experiments.statistics.gaps import Pair
from durbar.experiments.storage.files import digest
from durbar.experiments.studies import players
from durbar.experiments.studies.confirming import Confirmation
from durbar.experiments.studies.head_starts import Fit, Round
from durbar.experiments.studies.measuring import pooled
from durbar.experiments.studies.seating import Seating, Settings, changed, label_of
from durbar.experiments.studies.study import Say, Study, game_of, later_seed, open_study
from durbar.experiments.tournament.config import Source
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.wording import display, words

MIN_GAMES = 500  # no setting is judged on fewer, unless the config's own `games` is smaller
CHECK_GAMES = 1000
APPROACH, MAX_APPROACHES = 8, 10  # the config's `games` is divided by the one, for at most so many first rounds
FITS = 4, 2, 2  # and by these for the last rounds
FIRST_STEP = 2  # points, where the game's scores do not suggest more
SEARCH_TABLE = "search.csv"
OWNED = SEARCH_TABLE, "search", "fit", "confirm", "check", players.HOME
NO_SLOPE = (
    "More points did not clearly help a seat in these games, so none are given. More --games may show that they do."
)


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
    members: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Result:
    """Find the setting of `config`'s sweep, or else the `head_start`s, with the smallest gap between the seats.

    If the config names no agents, each setting gets the best players that it allows, with `members` networks. The
    confirmation plays the config's `games` for the baseline and for the choice, and the agent `check` `check_games`.
    `overrides` replace keys of the config. Every setting's games are an ordinary run under `out`, so the same call
    resumes.
    """
    source = replace(Settings.of(config, overrides or {}, Path(out)), members=members)
    players.check_members(members, source.has_agents)
    experiment = source.plan()
    _refuse_mistakes(experiment, head_start)
    if check is None and check_games is not None:
        raise InputError("the check's games need an agent to play them; add --check AGENT")
    if check_games is None:
        check_games = min(experiment.config.games, CHECK_GAMES)
    if check is not None:
        with naming("check"):
            source.alone(experiment.variants[0].settings, agents=[check], games=check_games)
    with open_study(out, BALANCE, {"head_start": head_start or None}, workers, address, *OWNED) as study:
        balancing = _Balancing(source, experiment, study, say, head_start)
        return balancing.confirm(balancing.fit() if head_start else balancing.search(), check, check_games)


@dataclass(frozen=True)
class _Choice:
    baseline: Experiment  # of one variant, as is the next
    best: Experiment
    index: int  # the best's place among the settings, which is 0 if it is the baseline
    search: pd.DataFrame
    extremes: Pair  # the baseline's best and worst seats
    notices: Sequence[str] = ()


class _Balancing:
    def __init__(self, source: Settings, experiment: Experiment, study: Study, say: Say, is_fitted: bool) -> None:
        self.source, self.experiment, self.study, self.say = source, experiment, study, say
        self.is_fitted, self.seating = is_fitted, Seating(source, experiment, study, say, is_fitted)
        self.games, self.seed = experiment.config.games, experiment.config.seed
        self.game = game_of(experiment)
        self.objective = experiment.variants[0].objective

    def search(self) -> _Choice:
        settings = [
            changed(
                replace(self.experiment, variants=[one]), sweep={k: [v] for k, v in one.settings.items()}, variants={}
            )
            for one in self.experiment.variants
        ]
        alive = list(range(len(settings)))
        lines, means = {}, {}
        for halvings in reversed(range(math.ceil(math.log2(len(settings))))):
            games = max(self.games >> halvings, min(self.games, MIN_GAMES))
            self.say(f"Searching: {len(alive)} settings, {words.count(games, 'game')} each.")
            for index in alive:
                rows = self.seating.try_out(settings[index], "search", index, games, self.seed)
                lines[index] = fairness(rows)
                means[index] = self.seating.rung(settings[index], rows).means
            alive = sorted(alive, key=lambda index: np.ptp(means[index]))[: math.ceil(len(alive) / 2)]
        search = pd.concat(lines.values()).sort_values(["games", "gap"], ascending=[False, True], kind="stable")
        return _Choice(settings[0], settings[alive[0]], alive[0], search, _extremes(means[0]))

    def fit(self) -> _Choice:
        """Small rounds approach the answer, and larger ones are played near it. The fit goes by them all."""
        setting, points = self.experiment, self.game.head_starts
        rounds: list[Round] = []
        lines: list[pd.DataFrame] = []
        divisors, divisor = iter(FITS), APPROACH
        while divisor:
            number, games = len(rounds), max(self.games // divisor, min(self.games, MIN_GAMES))
            self.say(f"Fitting: {label_of(setting)}, {words.count(games, 'game')}.")
            seed = later_seed(self.seed, number + 1 if number else 0)  # the next seed is the confirmation's
            rows = self.seating.try_out(setting, "fit", number, games, seed)
            lines.append(fairness(rows))
            rung = self.seating.rung(setting, rows)
            rounds.append(Round.of(points, rung))
            if number == 0:
                extremes, first_step = _extremes(rung.means), self._first_step(rows)
            fit = Fit(rounds)
            points, last = fit.next_round(first_step), points
            is_known = any(points == one.given.tolist() for one in rounds)
            if is_known and (rung.solution or "repeated" in lines[-1]):
                break
            is_far = lines[-1]["p_value"].iloc[0] < ALARM and np.ptp(np.subtract(points, last)) > 1
            is_approaching = divisor == APPROACH and number < MAX_APPROACHES and (is_far or not fit.shows_slope)
            if not (is_approaching or fit.shows_slope):
                break
            divisor = APPROACH if is_approaching or (rung.solution and number < MAX_APPROACHES) else next(divisors, 0)
            setting = self._with_head_starts(points)
        points = min(rounds, key=Round.gap).given.tolist() if rung.solution else fit.head_starts()
        is_changed = np.ptp(np.subtract(points, self.game.head_starts)) > 0
        best = self._with_head_starts(points) if is_changed else self.experiment
        notices = [] if fit.shows_slope or rung.solution else [NO_SLOPE]
        search = pd.concat([line.assign(round=number) for number, line in enumerate(lines, 1)][::-1])
        return _Choice(self.experiment, best, int(is_changed), search, extremes, notices)

    def _first_step(self, rows: pd.DataFrame) -> int:
        """A third of the spread of the scores within a game."""
        spread = rows.groupby("game_id")["score"].std().mean() if self.game.has_points else 0
        return max(FIRST_STEP, round(spread / 3))

    def _with_head_starts(self, points: Sequence[int]) -> Experiment:
        return self.source.alone({f"game.{HEAD_START}{seat}": value for seat, value in enumerate(points)})

    def confirm(self, choice: _Choice, check: str | None, check_games: int) -> Result:
        pair = {0: choice.baseline, choice.index: choice.best}
        label, seed = label_of(choice.best), later_seed(self.seed, 1)
        self.say(f"Confirming {label} on fresh seeds.")
        sets = {index: self.seating.seated(one, is_final=True) for index, one in pair.items()}
        count = max(map(len, sets.values()))  # one setting may be solved, and the other not
        fresh = [
            self.seating.play((one * count)[:count], "confirm", index, self.games, seed) for index, one in sets.items()
        ]
        game, agents = game_of(choice.best), ", ".join(fresh[-1][0]["agent"].unique())
        confirmed = Confirmation(fresh, self.objective, choice.extremes)
        falls = {agents: confirmed.fall}
        conclusions = [f"The search chose {label}. In {confirmed.state()}", confirmed.verdict()]
        if self.is_fitted and choice.index:
            starts = [f"{points} for {name}" for name, points in zip(game.seat_names, game.head_starts, strict=True)]
            conclusions.insert(0, f"The head starts, in points, are {words.listed(starts)}.")
        conclusions += self._exactly(pair.values(), list(map(pooled, fresh)))
        notices = [*choice.notices, *self.seating.notices.get(label, ()), *self.study.notices[-1:]]
        if self.source.has_agents and [parse_spec(one.spec).name for one in choice.best.variants[0].agents] == ["net"]:
            notices.append(players.ONE_NETWORK)
        checked = None
        if check is not None:
            self.say(f"Checking it with {check}.")
            rerun = [[self._check(one, check, games=check_games, seed=seed)] for one in pair.values()]
            checked = Confirmation(rerun, self.objective)
            falls[f"{check} (check)"] = checked.fall
            conclusions.append(
                f"As {check} plays it, in {checked.state()} {checked.verdict() if choice.index else ''}".strip()
            )
        search = choice.search.drop(columns="p_adjusted")
        self.study.folder.write(SEARCH_TABLE, display.csv_text(search).encode("utf-8-sig"))
        known = {agent: fall for agent, fall in falls.items() if fall}
        values = {
            "best": label,
            "settings": choice.best.variants[0].settings,
            "objective": self.objective,
            "search": search,
            "confirmation": confirmed.gaps,
            "seats": confirmed.seats,
            "fall": pd.DataFrame(list(known.values()), pd.Index(list(known), name="agent")) if known else None,
            "members": confirmed.members,
            "check": checked.seats if checked else None,
        }
        return self.study.conclude(game, f"{label} · {agents}", list(filter(None, conclusions)), values, notices)

    def _exactly(self, settings: Iterable[Experiment], runs: list[pd.DataFrame]) -> list[str]:
        """What the solutions say, if each setting has one."""
        rungs = list(map(self.seating.rung, settings, runs))
        if not all(rung.solution for rung in rungs):
            return []
        gaps = [words.difference(self.objective, float(np.ptp(rung.means))) for rung in rungs]
        against = f", against {gaps[0]} in the baseline" if len(gaps) > 1 else ""
        return [f"The game is solved, and with perfect play its gap is {gaps[-1]}{against}."]

    def _check(self, setting: Experiment, agent: str, **keys: Any) -> pd.DataFrame:
        """Each agent's checks have runs of their own, so that one folder can be checked by several."""
        label = label_of(setting)
        planned = self.source.alone(setting.variants[0].settings, agents=[agent], **keys)
        return self.study.play(planned, f"check/{digest([label, [agent]])[:8]}").assign(variant=label)


def _extremes(means: np.ndarray) -> Pair:
    return int(means.argmax()), int(means.argmin())


def _refuse_mistakes(experiment: Experiment, head_start: bool) -> None:
    config = experiment.config
    if head_start and (config.sweep or config.variants):
        raise InputError("head starts are fitted, not chosen from a list; leave out --vary, [sweep] and [variants]")
    if head_start and not game_of(experiment).head_starts:
        raise InputError(f"{label_of(experiment)} takes no head_start_N; list values to try with --vary")
    if not head_start and len(experiment.variants) < 2:
        raise InputError("balance needs settings to choose from; add --head-start, --vary, or a [sweep] to the config")
    if config.stop:
        raise InputError("stop: balance decides by itself how far to play each setting; remove [stop] and set games")
    if config.schedule == "fixed" and len(experiment.variants[0].agents) > 1:
        raise InputError("schedule: fixed confounds seats with agents, so fairness cannot be judged; use round_robin")
