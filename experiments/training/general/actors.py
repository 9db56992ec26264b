"""The general learner's two actors. Both give `Lessons`."""

import gc

import numpy as np

from durbar.agents.networks.judge import CriticJudge, NetworkJudge
from durbar.agents.playing.selfplay.batched import BatchedSelfPlay
from durbar.agents.playing.selfplay.examples import make_examples
from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.engine.games import any_game
from durbar.experiments.training.tasks import Job, Rows, compiled_self_play


def compiled_lessons(job: Job, seed: int) -> Rows:
    """Search asks for values from every seat, so each position is also seen by one that is not to move."""
    played, ruleset = compiled_self_play(job, seed), job.parcel.game.ruleset
    places, scale = np.arange(played.positions), job.network.description.lead_scale
    others = np.random.default_rng(seed).integers(1, ruleset.players, size=len(places))
    own, theirs = (make_examples(ruleset, played.arrays, places, offsets, scale) for offsets in (0, others))
    with np.errstate(divide="ignore"):
        decisions = own.inputs, own.hints, np.log(own.policies), own.values
    return played._replace(arrays=Lessons.of([decisions], [(theirs.inputs, theirs.values)]))


def batched_lessons(job: Job, seed: int) -> Rows:
    game = any_game(job.parcel.game)
    network, average = job.network, job.average or job.network
    judge = CriticJudge(game, network, average) if game.hidden_information else NetworkJudge(game, network)
    table = BatchedSelfPlay(judge, job.style, seed, [one.agent for one in job.opponents()])
    gc.freeze()  # or each of its many small objects brings a walk through all that libraries have loaded nearer
    try:
        lessons = table.play(job.positions, job.length)
    finally:
        gc.unfreeze()
    return Rows(lessons, len(lessons.inputs), len(table.ends))
