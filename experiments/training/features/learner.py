"""Half of the replay buffer, and of each batch, is the starts of turns, and half is decisions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from durbar.agents.networks.checkpoint import (
    Checkpoint,
    Description,
    Shapes,
    check_fit,
    describe,
    features_of,
    shapes_of,
)
from durbar.agents.networks.records import Memory, feature_network
from durbar.agents.playing.selfplay import Positions
from durbar.agents.playing.selfplay.examples import Choices, Turns, make_choices, make_turns
from durbar.experiments.training import tasks
from durbar.experiments.training.buffer import Ring
from durbar.experiments.training.config import Plan
from durbar.experiments.training.features.losses import losses
from durbar.experiments.training.learner import Learner
from durbar.experiments.training.scale import typical_lead

PROBE_POSITIONS = 4096


class FeatureLearner(Learner):
    play, losses = tasks.play, losses

    def __init__(self, plan: Plan) -> None:
        self.ruleset = plan.game.compiled()
        super().__init__(plan)
        self._memory = Memory()
        self._turns, self._decisions = (Ring(math.ceil(self.config.learner.buffer / 2)) for _ in range(2))

    def describe(self, **details: Any) -> Description:
        scale = self.earlier.description.lead_scale if self.earlier else typical_lead(self.plan)
        return describe(self.ruleset, features=features_of(self.ruleset).version, lead_scale=scale, **details)

    def refit(self, earlier: Checkpoint) -> Checkpoint:
        check_fit(earlier, self.ruleset, self.plan.start_from)
        return earlier

    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        return shapes_of(self.ruleset, hidden, policy)

    def probe(self, job: tasks.Job) -> list[list[np.ndarray]]:
        """A blank policy may always choose alike, and a teacher gives it no examples."""
        self._reader = feature_network(self.ruleset, job.network, self._memory.keep)
        style = replace(job.style, simulations=2, blunders=0.2, keep=0.2, turns=0.5)
        kept = tasks.play(job._replace(style=style, positions=PROBE_POSITIONS, is_taught=False), self.config.seed).rows
        turns = make_turns(self._reader, kept, np.flatnonzero(kept.samples["teaches_values"]))
        choices = self._choices(kept, np.flatnonzero(kept.samples["teaches_policy"]))
        return [[one.shared, one.rows[one.rows.any(axis=2)]] for one in (turns, choices)]

    def add(self, played: tasks.Played) -> None:
        self._turns.add(played.rows, np.flatnonzero(played.rows.samples["teaches_values"]))
        self._decisions.add(played.rows, np.flatnonzero(played.rows.samples["teaches_policy"]))

    def sample(self, count: int, random: np.random.Generator) -> tuple[Turns, Choices]:
        """In a warm start there are no decisions."""
        half = math.ceil(count / 2)
        turns = make_turns(self._reader, Positions(*self._turns.columns), self._turns.draw(half, random))
        return turns, self._choices(Positions(*self._decisions.columns), self._decisions.draw(half, random))

    def _choices(self, positions: Positions, places: np.ndarray) -> Choices:
        return make_choices(self._reader, positions, places, self.config.self_play.candidates)
