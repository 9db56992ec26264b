"""One tower learns a policy from looking ahead, and values from TD(lambda) returns. Where something is hidden, looking
ahead is a critic's job, and what the policy learns is then a regularised policy gradient."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from durbar.agents.networks.checkpoint import Checkpoint, Description, Shapes, check_fit, dense_shapes, describe
from durbar.agents.networks.reading import fit_reading
from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.engine.ruleset import Ruleset
from durbar.experiments.training.descent import Losses
from durbar.experiments.training.general import actors
from durbar.experiments.training.general.losses import losses
from durbar.experiments.training.learner import Learner
from durbar.experiments.training.tasks import Actor, Job, Played

PROBE_POSITIONS = 2048


class GeneralLearner(Learner):
    losses: Losses = staticmethod(losses)

    @property
    def actor(self) -> Actor:
        return actors.compiled_lessons if self.description.reading is None else actors.batched_lessons

    @property
    def row_bytes(self) -> int:
        towers = self.shapes([1], [])
        return 2 * (towers[-1][0][0] + towers[0][-1][1])

    def describe(self, **details: Any) -> Description:
        game, survey = self.game, self.plan.survey
        if self.earlier:
            reading, scale = self.earlier.description.reading, self.earlier.description.lead_scale
        else:
            reading, scale = None if game.ruleset else fit_reading(game), survey.lead_scale
        draws_moves = game.hidden_information or not survey.has_chance
        return describe(game, reading=reading, lead_scale=scale, draws_moves=draws_moves, **details)

    def refit(self, earlier: Checkpoint) -> Checkpoint:
        reseated = _reseated(earlier, self.game.ruleset) if self.game.ruleset else earlier
        check_fit(reseated, self.game, self.plan.start_from)
        return reseated

    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        return dense_shapes(self.game, self.description.reading, hidden)

    def network_of(self, towers: list[Any]) -> Checkpoint:
        return Checkpoint(self.description, towers[0], critic=towers[1] if self.game.hidden_information else [])

    def probe(self, job: Job) -> list[list[np.ndarray]]:
        style = replace(job.style, simulations=2, candidates=1)
        rows = self.actor(job._replace(style=style, positions=PROBE_POSITIONS), self.config.seed).arrays
        if not self.game.hidden_information:
            return [[np.vstack([rows.inputs, rows.views])]]
        return [[rows.inputs], [rows.views if len(rows.views) else np.tile(rows.inputs, self.game.players)]]

    def add(self, played: Played) -> None:
        for ring, columns in zip(self.rings, (played.rows[:4], played.rows[4:]), strict=True):
            ring.add(columns, np.arange(len(columns[0])))

    def sample(self, count: int, random: np.random.Generator) -> Any:
        return Lessons(*(column for ring in self.rings for column in ring.sample(math.ceil(count / 2), random)))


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
