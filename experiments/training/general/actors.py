"""The general learner's tasks."""

import time
from typing import NamedTuple

import numpy as np

from durbar.agents.playing.selfplay.examples import make_examples
from durbar.experiments.training import tasks

HALF = np.float16


class Lessons(NamedTuple):
    """Seats count from the observer's. All but the values are 16-bit floats."""

    inputs: np.ndarray
    hints: np.ndarray  # (examples, actions)
    targets: np.ndarray  # logits of the improved policy; -inf for an illegal action, and where there is none to learn
    values: np.ndarray  # (examples, 2 * players): chances to win, then leads


def play(job: tasks.Job, seed: int) -> tasks.Played:
    """Search asks for values from every seat, so each position is also seen by one that is not to move."""
    started = time.process_time()
    played, ruleset = tasks.play(job, seed), job.game.ruleset
    places = np.arange(played.positions)
    others = np.random.default_rng(seed).integers(1, ruleset.players, size=len(places))
    offsets = np.concatenate([0 * others, others])
    found = make_examples(ruleset, played.rows, np.tile(places, 2), offsets, job.network.description.lead_scale)
    with np.errstate(divide="ignore"):
        targets = np.log(found.policies)
    rows = Lessons(found.inputs.astype(HALF), found.hints.astype(HALF), targets.astype(HALF), found.values)
    return played._replace(rows=rows, cpu_seconds=time.process_time() - started)
