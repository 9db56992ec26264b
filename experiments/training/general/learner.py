"""One tower learns a policy from search, and values from TD(lambda) returns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint, Description, Shapes, check_fit, describe, shapes_of
from durbar.engine.ruleset import Ruleset
from durbar.experiments.training.buffer import Ring
from durbar.experiments.training.config import Plan
from durbar.experiments.training.general import actors
from durbar.experiments.training.general.losses import losses
from durbar.experiments.training.learner import Learner
from durbar.experiments.training.scale import typical_lead
from durbar.experiments.training.tasks import Job, Played

PROBE_POSITIONS = 2048


class GeneralLearner(Learner):
    play, losses = actors.play, losses

    def __init__(self, plan: Plan) -> None:
        self.ruleset = plan.game.compiled()
        super().__init__(plan)
        self._ring = Ring(self.config.learner.buffer)

    def describe(self, **details: Any) -> Description:
        return describe(self.ruleset, lead_scale=typical_lead(self.plan), **details)

    def refit(self, earlier: Checkpoint) -> Checkpoint:
        reseated = _reseated(earlier, self.ruleset)
        check_fit(reseated, self.ruleset, self.plan.start_from)
        return reseated

    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        return shapes_of(self.ruleset, hidden)

    def probe(self, job: Job) -> list[list[np.ndarray]]:
        return [[actors.play(job._replace(positions=PROBE_POSITIONS), self.config.seed).rows.inputs]]

    def add(self, played: Played) -> None:
        self._ring.add(played.rows, np.arange(len(played.rows.inputs)))

    def sample(self, count: int, random: np.random.Generator) -> actors.Lessons:
        places = self._ring.draw(count, random)
        return actors.Lessons(*(column.take(places, axis=0) for column in self._ring.columns))


def _reseated(earlier: Checkpoint, ruleset: Ruleset[Any, Any]) -> Checkpoint:
    """A dense network has weights for each seat, which are cut off or added as zeros."""
    (first, *hidden, head), had, seats = earlier.layers, earlier.description.parameters["players"], ruleset.players
    inputs = _resized(first[0].T, [len(first[0]) - had], [ruleset.observation_size, seats]).T
    parts = [had, 2 * had, 2 * had + 1], [seats, seats, 1, ruleset.action_count]
    layers = [(inputs, first[1]), *hidden, (_resized(head[0], *parts), _resized(head[1], *parts))]
    return Checkpoint(earlier.description, layers)


def _resized(values: np.ndarray, cuts: list[int], sizes: list[int]) -> np.ndarray:
    """`values`, cut along the last axis, with each part trimmed or padded to its size."""
    parts = []
    for part, size in zip(np.split(values, cuts, axis=-1), sizes, strict=True):
        parts += [part[..., :size], np.zeros((*part.shape[:-1], max(size - part.shape[-1], 0)))]
    return np.concatenate(parts, axis=-1)
