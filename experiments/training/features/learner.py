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
    feature_shapes,
    features_of,
)
from durbar.agents.networks.derived import find_seat_inputs
from durbar.agents.networks.records import Memory, feature_network
from durbar.agents.playing.selfplay import Positions
from durbar.agents.playing.selfplay.examples import Choices, Turns, make_choices, make_turns
from durbar.experiments.training import tasks
from durbar.experiments.training.config import DERIVED
from durbar.experiments.training.features.losses import losses
from durbar.experiments.training.learner import Learner

PROBE_POSITIONS = 4096
WARM_UP_GAMES = 4000


class FeatureLearner(Learner):
    losses = staticmethod(losses)

    @property
    def actor(self) -> tasks.Actor:
        return tasks.compiled_self_play

    @property
    def row_bytes(self) -> int:
        return sum(column.nbytes for column in Positions.blank(self.game.compiled(), 1))

    def describe(self, **details: Any) -> Description:
        if self.earlier:
            scale, seats = self.earlier.description.lead_scale, self.earlier.description.seat_inputs
        else:
            scale = self.plan.survey.lead_scale
            seats = find_seat_inputs(self.game) if self.config.network.features == DERIVED else None
        version = features_of(self.game.compiled(), seats).version
        return describe(self.game, features=version, seat_inputs=seats, lead_scale=scale, **details)

    def boldness(self, games: int) -> float:
        """A trained network that fits the luck of its first few games is worse than it was."""
        return min(games / WARM_UP_GAMES, 1.0) if self.earlier else 1.0

    def refit(self, earlier: Checkpoint) -> Checkpoint:
        check_fit(earlier, self.game, self.plan.start_from)
        return earlier

    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        return feature_shapes(features_of(self.game.compiled(), self.description.seat_inputs), hidden, policy)

    def network_of(self, towers: list[Any]) -> Checkpoint:
        return Checkpoint(self.description, *towers)

    def probe(self, job: tasks.Job) -> list[list[np.ndarray]]:
        """A blank policy may always choose alike, and a teacher gives it no examples."""
        self._memory = Memory()
        self._reader = feature_network(self.game.compiled(), job.network, self._memory.keep)
        style = replace(job.style, simulations=2, blunders=0.2, keep=0.2, turns=0.5)
        kept = self.actor(
            job._replace(style=style, positions=PROBE_POSITIONS, is_taught=False), self.config.seed
        ).arrays
        turns = make_turns(self._reader, kept, np.flatnonzero(kept.samples["teaches_values"]))
        choices = self._choices(kept, np.flatnonzero(kept.samples["teaches_policy"]))
        return [[one.shared, one.rows[one.rows.any(axis=2)]] for one in (turns, choices)]

    def add(self, played: tasks.Played) -> None:
        for ring, kind in zip(self.rings, ("teaches_values", "teaches_policy"), strict=True):
            ring.add(played.rows, np.flatnonzero(played.rows.samples[kind]))

    def sample(self, count: int, random: np.random.Generator) -> tuple[Turns, Choices]:
        """In a warm start there are no decisions."""
        turns, decisions = ((Positions(*ring.columns), ring.draw(math.ceil(count / 2), random)) for ring in self.rings)
        return make_turns(self._reader, *turns), self._choices(*decisions)

    def _choices(self, positions: Positions, places: np.ndarray) -> Choices:
        return make_choices(self._reader, positions, places, self.config.self_play.candidates)
