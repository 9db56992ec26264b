"""What the trainer asks of a learner: an `actor` that plays, to `learn`, and for a `checkpoint`."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from durbar.agents.networks.checkpoint import (
    Checkpoint,
    Description,
    Named,
    Shapes,
    carried,
    hidden_widths,
    read_checkpoint,
)
from durbar.agents.playing.selfplay import Style
from durbar.engine.inputs import InputError
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.training.buffer import Ring
from durbar.experiments.training.config import DERIVED, TrainingConfig, features_in
from durbar.experiments.training.descent import Descent, Losses
from durbar.experiments.training.plan import Plan
from durbar.experiments.training.tasks import Actor, Job, Played

LOSSES = "policy_loss", "win_loss", "lead_loss"
TRUST_RATE = 0.1  # how fast returns come to rely on a new network's own values, for each round


class Learner(ABC):
    losses: Losses
    model: Sequence[Named] = ()  # the weights that a user's model starts with

    def __init__(self, plan: Plan) -> None:
        """Check all that the user gave, and start nothing of JAX."""
        self.plan, self.config, self.game = plan, plan.config, plan.game
        self.parcel = Parcel(plan.game.game, plan.league, [plan.folder])
        self.earlier = self.inherit(carried(read_checkpoint(plan.start_from), plan.game)) if plan.start_from else None
        own = self.config.self_play
        is_best_response = bool(own.opponents) and own.opponent_share == 1
        self.description = self.describe(
            search=self.config.search,
            is_best_response=is_best_response,
            objective=self.config.objective,
            lowest_wins=plan.game.lowest_wins,
        )

    @property
    @abstractmethod
    def actor(self) -> Actor:
        """It plays a task, on a worker."""

    @property
    @abstractmethod
    def row_bytes(self) -> int:
        """Of a position in the replay buffer, about."""

    @abstractmethod
    def describe(self, **details: Any) -> Description:
        """As all of the run's networks will be."""

    @abstractmethod
    def refit(self, earlier: Checkpoint) -> Checkpoint:
        """A network of this game and kind, for any player count, as one for this count."""

    @abstractmethod
    def shapes(self, hidden: Sequence[int], policy: Sequence[int]) -> list[Shapes]:
        """Of each tower that learns."""

    @abstractmethod
    def network_of(self, towers: list[Any]) -> Checkpoint: ...

    @abstractmethod
    def probe(self, job: Job) -> list[list[np.ndarray]]:
        """For each tower, examples of the parts of its inputs."""

    @abstractmethod
    def add(self, played: Played) -> None:
        """Put what a task kept in the replay buffer."""

    @abstractmethod
    def sample(self, count: int, random: np.random.Generator) -> Any:
        """A batch for `losses`."""

    def inherit(self, earlier: Checkpoint) -> Checkpoint:
        path, network, description = self.plan.start_from, self.config.network, earlier.description
        if description.game != self.plan.game.name:
            raise InputError(f"{path}: is for {description.game}; give another")
        features = features_in(description)
        if (description.reading or features == DERIVED) and description.parameters["players"] != self.game.players:
            raise InputError(f"{path}: is for {description.parameters['players']} players; give another")
        if description.advice:
            raise InputError(f"{path}: takes the heuristic's advice, so it plays but cannot be trained; give another")
        if bool(description.model) != bool(self.plan.model):
            raise InputError(f"{path}: has no model of yours to start from; leave one of the two out")
        if network.features != features:
            raise InputError(f"{path}: needs network.features = {json.dumps(features)}; set that")
        for key, widths in zip(
            ("hidden", "policy"), map(hidden_widths, filter(None, (earlier.layers, earlier.policy))), strict=False
        ):
            wanted = getattr(network, key)
            if len(wanted) != len(widths) or any(np.less(wanted, widths)):
                raise InputError(f"{path}: needs network.{key} = {widths}, or as many layers that are wider; set that")
        return self.refit(earlier)

    def start(self, config: TrainingConfig) -> None:
        """`config` is the plan's, with the counts that its minutes come to."""
        self.config, network, self._length = config, config.network, self.plan.survey.decisions
        self.rings = [Ring(math.ceil(config.learner.buffer / 2)) for _ in range(2)]  # for each half of a batch
        self.descent = Descent(config.learner, self.losses)
        blank = [[(np.zeros(shape), np.zeros(shape[1])) for shape in tower] for tower in self.shapes([1], [1])]
        inputs = self.probe(self._job([*blank, *self.model], 0, 0))
        earlier = self.earlier.towers if self.earlier else []
        self.descent.start(self.shapes(network.hidden, network.policy), inputs, self.config.seed, earlier, self.model)

    def job(self, number: int, done: float) -> Job:
        """What the tasks of a round are to play, when that share of the run is done.

        Where seats bluff, play that lags behind learning goes round in circles, so there the latest weights play.
        """
        job = self._job(self.descent.playing_towers(), number, done)
        if not self.game.hidden_information:
            return job
        return self._job(self.descent.playing_towers(averaged=False), number, done)._replace(average=job.network)

    def learn(self, results: Sequence[Played], rates: Mapping[int, float], random: np.random.Generator) -> np.ndarray:
        """Take each of the steps, by its number, at its share of the learning rate. Returns the `LOSSES` of each."""
        for played in results:
            self.add(played)
        kept = sum(played.positions for played in results) / sum(played.games for played in results)
        self._length = max(kept / self.config.self_play.keep, 1)
        batch = self.config.learner.batch
        return np.array([self.descent.step(self.sample(batch, random), *step) for step in rates.items()])

    def boldness(self, games: int) -> float:
        """The share of the learning rate that so many games justify."""
        return 1.0

    def forget(self) -> None:
        """Free the replay buffer."""
        self.rings = []

    def checkpoint(self, done: float) -> Checkpoint:
        return self.network_of(self.descent.playing_towers()).searching(lead_weight=self.lead_weight(done))

    def lead_weight(self, done: float) -> float:
        """Points guide a new network, but to play for them is not to play for the win."""
        return self.config.search.lead_weight / self.config.self_play.sharpening**done

    def style(self, number: int, done: float) -> Style:
        """As play sharpens, it blunders less and trusts its values more. A new network's values are noise, so the first
        rounds learn from outcomes alone."""
        own = self.config.self_play
        growth = own.sharpening**done
        trace = own.trace ** (growth**0.7)
        return replace(
            Style(noise=1.0, **own.model_dump(exclude={"tasks", "positions", "opponents", "sharpening"})),
            # The policy's temperature is (1 - memory) / sharpness. All of it by sharpness would swamp the values' loss.
            sharpness=own.sharpness * math.sqrt(growth),
            memory=1 - (1 - own.memory) / math.sqrt(growth),
            blunders=own.blunders / growth,
            trace=trace if self.earlier else trace + (1 - trace) * (1 - TRUST_RATE) ** number,
        )

    def _job(self, towers: list[Any], number: int, done: float) -> Job:
        return Job(
            parcel=self.parcel,
            network=self.network_of(towers).searching(lead_weight=self.lead_weight(done)),
            style=self.style(number, done),
            positions=self.config.self_play.positions,
            length=self._length,
            is_taught=number < self.config.warm_start,
        )
