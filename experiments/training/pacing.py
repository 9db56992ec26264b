"""Turning minutes into counts. That is done once, and they are stored, so that they can train the same network."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

from durbar.experiments.training.defaults import speed_of
from durbar.experiments.training.plan import Plan

POSITIONS = {"compiled": (8192, 8192), "native": (2048, 16_384), "python": (1024, 4096)}  # in a task: least and most
GAMES_AT_ONCE, FEWEST_POSITIONS = 80, 64
FEWEST_STEPS = 3  # of learning, in a round
BUFFER_ROUNDS, HIDDEN_BUFFER_ROUNDS, BUFFER_BYTES = 8, 2, 2**30
# The learning rate is steady at first, so the rounds need not be known until their time has been measured.
STEADY, TIMED, MOST_TIMED = 0.2, 0.14, 120  # two shares of the run, and seconds
EVALUATING = 0.08  # the share of the time that the curve may take
LEAST_TRAINING = 0.6  # and that training gets, even after a slow start, such as one that compiles
MOST_POINTS = 20  # on the curve
Pace = dict[str, Any]  # changes to a config


def sizes(plan: Plan, workers: int, row_bytes: int) -> Pace:
    """Of a round, a batch and the replay buffer, where the config leaves them to be chosen."""
    config = plan.config
    if config.rounds and plan.is_compiled:
        return {}
    least, most = POSITIONS["python" if plan.model else speed_of(plan.game)]
    positions = min(max(GAMES_AT_ONCE * plan.survey.decisions, least), most)
    positions = max(round(positions * min(config.minutes or 1, 1)), FEWEST_POSITIONS)  # a short run needs rounds too
    wanted = {"tasks": workers if config.minutes else config.self_play.tasks, "positions": positions}
    own = wanted | {key: plan.given["self_play"][key] for key in wanted if plan.sets("self_play", key)}
    rounds = HIDDEN_BUFFER_ROUNDS if plan.game.hidden_information else BUFFER_ROUNDS
    buffer = min(2 * rounds * own["tasks"] * own["positions"], BUFFER_BYTES // row_bytes)
    batch = max(round(own["tasks"] * own["positions"] * config.learner.reuse / FEWEST_STEPS), FEWEST_POSITIONS)
    learner = {"buffer": buffer, "batch": min(batch, config.learner.batch)}
    return {"self_play": own, "learner": {key: size for key, size in learner.items() if not plan.sets("learner", key)}}


def is_timed(minutes: float, round_seconds: Sequence[float]) -> bool:
    """The first round is slow, and says nothing."""
    return len(round_seconds) > 1 and sum(round_seconds[1:]) >= min(60 * minutes * TIMED, MOST_TIMED)


def length(plan: Plan, done: int, spent: float, round_seconds: Sequence[float]) -> Pace:
    """After `done` rounds and `spent` seconds, of which the latest rounds took `round_seconds`."""
    seconds, each = 60 * plan.config.minutes, statistics.fmean(round_seconds[1:])
    left = max(seconds * (1 - EVALUATING) - spent, seconds * LEAST_TRAINING - each * done)
    begun = done + 1  # the next is under way
    rounds = max(done + round(left / each), math.ceil(begun / STEADY), plan.config.warm_start)
    every = math.ceil(rounds / min(rounds // begun, MOST_POINTS))
    return {"rounds": rounds, "evaluation": {} if plan.sets("evaluation", "every") else {"every": every}}


def decay(done: float, rounds: int) -> float:
    """From 0 to 1: how far the learning rate has fallen after so many rounds, of a number that may not be known yet."""
    return max(done / rounds - STEADY, 0) / (1 - STEADY) if rounds else 0.0
