"""The settings that a balance tries, and who plays each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.inputs import fold, read_toml
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.folder import MANIFEST
from durbar.experiments.storage.runs import Run
from durbar.experiments.studies import players
from durbar.experiments.studies.measuring import pooled
from durbar.experiments.studies.rungs import Rung, Scale, Solution
from durbar.experiments.studies.study import Say, Study, game_of, later_seed
from durbar.experiments.tournament.config import Source
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.planning import plan

TRAINING_SECONDS = 40  # for each setting


@dataclass(frozen=True)
class Settings:
    config: Source
    overrides: dict[str, Any]
    has_agents: bool  # or else `random` holds their place until a setting is played
    members: int | None = None  # of the confirmation's set of networks

    @classmethod
    def of(cls, config: Source, overrides: Mapping[str, Any], out: Path) -> "Settings":
        keys = [*(config if isinstance(config, Mapping) else read_toml(Path(config))), *overrides]
        if "agents" in (fold(str(key)) for key in keys):
            return cls(config, dict(overrides), True)
        begun = [Run(path.parent) for stage in ("search", "fit") for path in out.glob(f"{stage}/000/{MANIFEST}")]
        is_heuristics = any(run.variants[0].agents[0].name == "heuristic" for run in begun)  # once the default
        return cls(config, {**overrides, "agents": ["heuristic" if is_heuristics else "random"]}, is_heuristics)

    def plan(self, **keys: Any) -> Experiment:
        return plan(self.config, self.overrides | keys)

    def alone(self, settings: Mapping[str, Any], **keys: Any) -> Experiment:
        """The one variant with the game's part of these settings."""
        sweep = {key: [value] for key, value in settings.items() if fold(key).startswith("game.")}
        return self.plan(sweep=sweep, variants={}, **keys)


class Seating:
    def __init__(self, source: Settings, experiment: Experiment, study: Study, say: Say, is_fitted: bool) -> None:
        self.source, self.study, self.say, self.is_fitted = source, study, say, is_fitted
        self.games, self.seed = experiment.config.games, experiment.config.seed
        self.objective = experiment.variants[0].objective
        self.notices: dict[str, Sequence[str]] = {}  # by label, as is the next
        self._solutions: dict[str, Solution | None] = {}
        self._seated: dict[tuple[str, bool], list[Experiment]] = {}

    def seated(self, setting: Experiment, is_final: bool) -> list[Experiment]:
        """With each of the best players for it, unless the config names its own. The search trains only one."""
        key = label, _ = label_of(setting), is_final
        if self.source.has_agents or key in self._seated:
            return self._seated.get(key, [setting])
        game, home = game_of(setting), f"{players.HOME}/{digest(label)[:8]}"
        seconds = min(TRAINING_SECONDS, self.games / players.GAMES_FOR_A_SECOND)
        may_solve = not self.is_fitted or all(self._solutions.values())  # head starts make no game much smaller
        members = self.source.members
        if not is_final:
            members = min(ready := players.ready_members(game), members or ready)
        effort = players.Effort(seconds, members, self.seed, self.objective, may_solve)
        (best,) = players.good_players([game], self.study, [home], effort, self.say)
        entries = best.entries(best.quickest(game), self.study.folder.path)
        self._seated[key] = [self._with_agents(setting, agents=[entry]) for entry in entries]
        self._solutions[label] = players.solution_of(str(entries[0]["spec"]), game, self.objective)
        self.notices[label] = [*best.notices, players.how_many(len(entries)) if len(entries) > 1 else ""]
        return self._seated[key]

    def _with_agents(self, setting: Experiment, **keys: Any) -> Experiment:
        planned = self.source.alone(setting.variants[0].settings, **keys)
        return replace(planned, variants=[replace(planned.variants[0], label=label_of(setting))])

    def play(self, members: Sequence[Experiment], stage: str, index: int, games: int, seed: int) -> list[pd.DataFrame]:
        """The members share the games. More games may fit other head starts, which then need runs of their own."""
        home = f"{stage}/{index:03}"
        if self.is_fitted and index > 0:
            home += f"-{digest(label_of(members[0]))[:8]}"
        each = math.ceil(games / len(members))
        return [
            self.study.play(
                changed(one, games=each, seed=later_seed(seed, place << 32)), players.member_home(home, place)
            )
            for place, one in enumerate(members)
        ]

    def try_out(self, setting: Experiment, stage: str, index: int, games: int, seed: int) -> pd.DataFrame:
        return pooled(self.play(self.seated(setting, is_final=False), stage, index, games, seed))

    def rung(self, setting: Experiment, rows: pd.DataFrame) -> Rung:
        scale = Scale.of([rows], game_of(setting), self.objective)
        solution = self._solutions.get(label_of(setting))
        return replace(Rung.of("", scale, [rows]), solution=solution.by_side(scale) if solution else None)


def label_of(setting: Experiment) -> str:
    return setting.variants[0].label


def changed(experiment: Experiment, **keys: Any) -> Experiment:
    return replace(experiment, config=experiment.config.model_copy(update=keys))
