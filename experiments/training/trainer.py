"""The training loop. In each round, workers play while the learner learns from what they played the round before."""

import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint, read_checkpoint
from durbar.engine.inputs import InputError, fold
from durbar.experiments.cluster.workers import RayWorkers, Workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.folder import SUMMARY
from durbar.experiments.training import evaluation
from durbar.experiments.training.config import PAST, Plan
from durbar.experiments.training.features.learner import FeatureLearner
from durbar.experiments.training.folder import NETWORK, STATE, TrainingFolder, agent_in
from durbar.experiments.training.general.learner import GeneralLearner
from durbar.experiments.training.learner import LOSSES, Learner
from durbar.experiments.training.tasks import Entrant, Played

SECONDS_BETWEEN_SAVES, SECONDS_BETWEEN_PLOTS = 20, 120
LAST_RATE = 0.05  # of the learning rate, which falls in a straight line
PLAY, LEARN, EVALUATE = range(3)  # streams of randomness


class Trainer:
    def __init__(self, plan: Plan, out: Path) -> None:
        """Check all that the user gave, and write nothing."""
        self.plan, self.config = plan, plan.config
        self.learner: Learner = FeatureLearner(plan) if plan.config.network.features else GeneralLearner(plan)
        description = self.learner.description
        identity = self.config.model_dump(exclude={"rounds", "evaluation"})
        identity["rules"] = description.rules_version, description.variant
        self.folder = TrainingFolder(out, identity)
        self._clocks = time.monotonic(), time.process_time()
        self._saved = self._plotted = time.monotonic()
        self._losses: list[np.ndarray] = []

    def prepare(self) -> None:
        self.learner.start()
        self.progress, arrays = self.folder.load()
        if not arrays:
            return
        if not self.learner.descent.restore(arrays):
            raise InputError(
                f"{self.folder.path / STATE}: does not fit this version of optax or of the game; start a new run "
                f"with network.start_from set to {self.folder.path / NETWORK}"
            )
        print(f"Resuming after round {self.progress.round:,}.", file=sys.stderr)

    def run(self, pool: Workers) -> None:
        config, progress = self.config, self.progress
        self.submit(pool, progress.round)
        with show_progress("rounds") as show:
            while progress.round < config.rounds:
                show(progress.round, config.rounds)
                results = sorted(pool.collect_all(), key=lambda played: played.seed)  # whichever came first
                if progress.round + 1 < config.rounds:
                    self.submit(pool, progress.round + 1)
                self.learn(results, is_remote=isinstance(pool, RayWorkers))
                if self.is_milestone():
                    self.evaluate()
                    self.save(snapshot=True)
                elif time.monotonic() > self._saved + SECONDS_BETWEEN_SAVES:
                    self.save(snapshot=False)

    def is_milestone(self) -> bool:
        config, done = self.config, self.progress.round
        return done % config.evaluation.every == 0 or done in (config.warm_start, config.rounds)

    def submit(self, pool: Workers, number: int) -> None:
        random = self.random(PLAY, number)
        seeds = random.integers(2**62, size=self.config.self_play.tasks).tolist()
        league = [*map(Entrant, self.plan.league), *self.past_selves(random)]
        job = pool.share(self.learner.job(number, number / self.config.rounds)._replace(league=league))
        for seed in seeds:
            pool.submit(type(self.learner).play, job, seed)

    def past_selves(self, random: np.random.Generator) -> list[Entrant]:
        """A snapshot from the later half of the run for each `past` in the league. They play without search."""
        snapshots = self.folder.snapshots(self.progress.round)
        count = sum(fold(spec) == PAST for spec in self.config.self_play.opponents) if snapshots else 0
        chosen = random.integers(len(snapshots) // 2, len(snapshots), size=count)
        return [Entrant(self.agent(read_checkpoint(snapshots[index]), 0), is_fixed=False) for index in chosen]

    def learn(self, results: list[Played], is_remote: bool) -> None:
        progress, steps = self.progress, self.config.steps_per_round
        for played in results:
            progress.games += played.games
            progress.positions += played.positions
            if is_remote:
                progress.cpu_seconds += played.cpu_seconds
        done = (progress.round + np.arange(steps) / steps) / self.config.rounds
        losses = self.learner.learn(results, (1 - (1 - LAST_RATE) * done).tolist(), self.random(LEARN, progress.round))
        if not np.isfinite(losses).all():
            raise InputError(f"learning diverged in round {progress.round + 1}; lower learner.learning_rate")
        self._losses.append(losses)
        progress.round += 1

    def evaluate(self) -> None:
        """Each time on the same seeds, so that the curve shows learning and not luck."""
        settings, progress = self.config.evaluation, self.progress
        network, losses = self.agent(self.network(), settings.simulations), self.mean_losses()
        progress.curve = [row for row in progress.curve if row["round"] < progress.round]
        progress.evaluation = settings.model_dump()
        for name, opponent in self.plan.opponents.items():
            result = evaluation.measure(network, opponent, settings.games, [self.config.seed, EVALUATE])
            progress.curve.append(self.totals() | losses | {"opponent": name} | result)
        clock = timedelta(seconds=round(progress.seconds))
        results = ", ".join(map(evaluation.in_words, self.last_evaluation()))
        print(f"Round {progress.round:,}, {clock}, {progress.games:,} games: wins {results}", flush=True)

    def mean_losses(self) -> dict[str, float | None]:
        """Since the last evaluation, or else as that gave them."""
        if not self._losses:
            known = next(iter(self.last_evaluation()), {})
            return {name: known.get(name) for name in LOSSES}
        means, self._losses = np.concatenate(self._losses).mean(axis=0), []
        return dict(zip(LOSSES, means.tolist(), strict=True))

    def save(self, snapshot: bool) -> None:
        self.totals()
        self.folder.save_state(self.progress, self.learner.descent.arrays())
        self._saved = time.monotonic()
        network = self.network().to_bytes()
        self.folder.write(NETWORK, network)
        if snapshot:
            self.folder.save_snapshot(self.progress.round, network)
            self.folder.save_events(self.last_evaluation())
            self.folder.save_curve(self.curve())
            if time.monotonic() > self._plotted + SECONDS_BETWEEN_PLOTS:
                self.folder.save_plot(self.curve(), self.plan.game.players, self.config.warm_start)
                self._plotted = time.monotonic()

    def finish(self) -> None:
        """Also mends a run that was killed between saving its last state and the files that follow from it."""
        if self.is_evaluation_stale():
            self.evaluate()
            self.save(snapshot=True)
        network = self.network()
        self.folder.write(NETWORK, network.to_bytes())
        self.folder.save_curve(self.curve())
        self.folder.save_plot(self.curve(), self.plan.game.players, self.config.warm_start)
        summary = {"agent": agent_in(self.folder.path), **network.description.training}
        self.folder.write_json(SUMMARY, summary | {"evaluation": self.last_evaluation()})

    def last_evaluation(self) -> list[dict[str, Any]]:
        return [row for row in self.progress.curve if row["round"] == self.progress.round]

    def is_evaluation_stale(self) -> bool:
        """The config may ask for another than the one made, or for fewer rounds than a killed run had done."""
        wanted, opponents = self.config.evaluation, [row["opponent"] for row in self.last_evaluation()]
        return opponents != wanted.opponents or self.progress.evaluation not in (None, wanted.model_dump())

    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(self.progress.curve)

    def totals(self) -> dict[str, Any]:
        """Bring the clocks up to date, and give the curve's running totals."""
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self.progress.seconds += self._clocks[0] - before[0]
        self.progress.cpu_seconds += self._clocks[1] - before[1]
        return self.progress.totals()

    def network(self) -> Checkpoint:
        config = self.config.model_dump() | {"rounds": max(self.config.rounds, self.progress.round)}
        return self.learner.checkpoint().described(training={"config": config, **self.progress.totals()})

    def agent(self, network: Checkpoint, simulations: int) -> NetAgent:
        return NetAgent(self.plan.game.game, {}, network).changed(simulations=simulations)

    def random(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, stream, number])
