"""The training loop. In each round, workers play while the learner learns from what they played the round before."""

import sys
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.networks.checkpoint import Checkpoint, read_checkpoint
from durbar.engine.inputs import InputError, fold, printable
from durbar.engine.loading.opened import changed_files
from durbar.experiments.cluster.workers import RayWorkers, Workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.folder import SUMMARY
from durbar.experiments.storage.identity import Identity, agent_identity
from durbar.experiments.storage.trainings import NETWORK
from durbar.experiments.training import cross_play, evaluation, pacing, tasks
from durbar.experiments.training.config import PAST, TrainingConfig
from durbar.experiments.training.curve import Examiner
from durbar.experiments.training.features.learner import FeatureLearner
from durbar.experiments.training.folder import STATE, Progress, TrainingFolder, agent_in, save_curve
from durbar.experiments.training.general.learner import GeneralLearner
from durbar.experiments.training.general.model import ModelLearner
from durbar.experiments.training.learner import LOSSES, Learner
from durbar.experiments.training.plan import Plan, merged

SECONDS_BETWEEN_SAVES, SECONDS_BETWEEN_PLOTS = 20, 120
LAST_RATE = 0.05  # of the learning rate
PLAY, LEARN = range(2)  # streams of randomness


class Trainer:
    def __init__(self, plan: Plan, out: Path, name: str = "") -> None:
        """Check all that the user gave, and write nothing. One of a sweep has a `name`."""
        self.plan, self.progress, self._heading = plan, Progress(), f"{name}: " if name else ""
        self._clocks = plan.clocks
        self._saved = self._plotted = time.monotonic()
        self.learner: Learner = (
            ModelLearner if plan.model else FeatureLearner if plan.config.network.features else GeneralLearner
        )(plan)
        self.folder, self.examiner = (
            TrainingFolder(out, plan, self.learner.description),
            Examiner(plan, is_regular=bool(name)),
        )
        self._losses: list[np.ndarray] = []
        self._round_seconds: list[float] = []

    @property
    def config(self) -> TrainingConfig:
        """With the counts that its minutes came to. Its `rounds` are 0 until those are known."""
        return self.plan.config.changed(self.progress.pace)

    @property
    def is_over(self) -> bool:
        return 0 < self.config.rounds <= self.progress.round

    def load(self) -> None:
        self.progress, self._arrays = self.folder.load()
        progress, minutes = self.progress, self.plan.config.minutes
        if (rounds := progress.pace.pop("rounds", 0)) and minutes:
            progress.pace["rounds"] = max(round(rounds * minutes / progress.minutes), 1)
        progress.minutes = minutes

    def prepare(self, pool: Workers, pace: pacing.Pace | None = None) -> None:
        """A new run takes the `pace` of another, if it is to be like that in all but its seed."""
        if not self._arrays:
            self.progress.pace = dict(pace or ()) or pacing.sizes(self.plan, pool.count, self.learner.row_bytes)
        self.learner.start(self.config)
        if not self._arrays:
            return
        if not self.learner.descent.restore(self._arrays):
            raise InputError(
                f"{self.folder.path / STATE}: does not fit this version of optax or of the game; start a new run "
                f"with network.start_from set to {self.folder.path / NETWORK}"
            )
        state = "It is done, unless you give it longer," if self.is_over else "Resuming"
        print(f"{self._heading}{state} after round {self.progress.round:,}.", file=sys.stderr)

    def rehearse(self, pool: Workers) -> None:
        """Play and learn a round that `load` forgets, so that no clock counts the imports and the compiling."""
        self.prepare(pool)
        self.submit(pool, 0)
        self.learn(pool.collect_all(), is_remote=False)
        self._losses.clear()

    def run(self, pool: Workers) -> None:
        with show_progress("rounds") as show:
            for _ in self.rounds(pool):
                if self.config.rounds:
                    show(self.progress.round, self.config.rounds)

    def rounds(self, pool: Workers) -> Iterator[None]:
        """It pauses after each, while the workers play the next."""
        progress, results = self.progress, list[tasks.Played]()
        if not self.is_over:
            self.submit(pool, progress.round)
        while not self.is_over:
            started = time.monotonic()
            results = sorted(results or pool.collect_all(), key=lambda played: played.seed)  # whichever came first
            if progress.round + 1 != self.config.rounds:
                self.submit(pool, progress.round + 1)
            self.learn(results, is_remote=isinstance(pool, RayWorkers))
            self.keep_time(time.monotonic() - started)
            results = []
            if self.is_milestone():
                results = pool.collect_all()  # to free the workers
                self.evaluate(pool)
            elif time.monotonic() > self._saved + SECONDS_BETWEEN_SAVES:
                self.save()
            yield

    def keep_time(self, seconds: float) -> None:
        self._round_seconds.append(seconds)
        if not self.config.rounds and pacing.is_timed(self.config.minutes, self._round_seconds):
            counts = pacing.length(self.plan, self.progress.round, self.totals()["seconds"], self._round_seconds)
            self.progress.pace = merged(self.progress.pace, counts)

    def is_milestone(self) -> bool:
        config, done = self.config, self.progress.round
        is_regular = config.rounds or self.plan.sets("evaluation", "every")
        return bool(is_regular and done % config.evaluation.every == 0) or done in (config.warm_start, config.rounds)

    def submit(self, pool: Workers, number: int) -> None:
        config, random = self.config, self.random(PLAY, number)
        seeds = random.integers(2**62, size=config.self_play.tasks).tolist()
        job = self.learner.job(number, pacing.decay(number, config.rounds))
        shared = pool.share(job._replace(past=self.past_selves(random)))
        for seed in seeds:
            pool.submit(tasks.play, self.learner.actor, shared, seed)

    def past_selves(self, random: np.random.Generator) -> list[Checkpoint]:
        """A snapshot from the later half of the run for each `past` in the league."""
        count = sum(fold(spec) == PAST for spec in self.config.self_play.opponents)
        if not count or not (snapshots := self.folder.snapshots(self.progress.round)):
            return []
        return [
            read_checkpoint(snapshots[index])
            for index in random.integers(len(snapshots) // 2, len(snapshots), size=count)
        ]

    def learn(self, results: list[tasks.Played], is_remote: bool) -> None:
        progress, config = self.progress, self.config
        for played in results:
            progress.games += played.games
            progress.positions += played.positions
            if is_remote:
                progress.cpu_seconds += played.cpu_seconds
        each = config.steps_per_round
        steps = range(progress.round * each, (progress.round + 1) * each)
        bold = self.learner.boldness(progress.games)
        rates = {step: bold * (1 - (1 - LAST_RATE) * pacing.decay(step / each, config.rounds)) for step in steps}
        losses = self.learner.learn(results, rates, self.random(LEARN, progress.round))
        if not np.isfinite(losses).all():
            suspect = f", or look in {config.network.model} for a division by 0" if self.plan.model else ""
            raise InputError(
                f"learning diverged in round {progress.round + 1}; lower learner.learning_rate{suspect}, and train "
                "into a new folder"
            )
        self._losses.append(losses)
        progress.round += 1

    def evaluate(self, pool: Workers) -> None:
        """Add a point to the curve, and keep a snapshot."""
        progress, losses, config = self.progress, self.mean_losses(), self.plan.config
        if self.is_over and config.minutes and config.network.features and not self.plan.sets("search", "sharpness"):
            progress.pace["search"] = {"sharpness": self.examiner.sound_sharpness(pool, self.network())}
        earlier = self.folder.snapshots(progress.round // 2) or self.folder.snapshots(progress.round - 1)[:1]
        past = read_checkpoint(earlier[-1]) if earlier else self.learner.earlier
        rows = self.examiner.examine(pool, self.network(), past, sum(self._round_seconds), self.is_over)
        before = [row for row in progress.curve if row["round"] < progress.round]
        totals = self.totals()
        progress.curve, progress.evaluation = before + [totals | losses | row for row in rows], self.examination()
        progress.opponents_data = [identity.data() for identity in self.opponents()]
        shown = rows if self.is_over else self.examiner.telling(rows)
        results = ", ".join(evaluation.in_words(row, self.config.objective) for row in shown)
        clock = timedelta(seconds=round(progress.seconds))
        point = f"Round {progress.round:,}, {clock}, {progress.games:,} games"
        print(printable(f"{self._heading}{point}{results and ': '}{results}"), flush=True)
        self.folder.save_snapshot(progress.round, self.save())
        self.folder.save_events(self.last_evaluation())
        save_curve(self.folder, self.curve())
        if time.monotonic() > self._plotted + SECONDS_BETWEEN_PLOTS:
            self.folder.save_plot(self.curve(), self.plan)
            self._plotted = time.monotonic()

    def opponents(self) -> list[Identity]:
        return [agent_identity(agent, [self.plan.folder]) for agent in self.plan.opponents.values()]

    def is_evaluated(self) -> bool:
        """Whether the last evaluation is of this network, with these settings and the opponents as they are now."""
        if not self.last_evaluation() or self.progress.evaluation != self.examination():
            return False
        read = zip(self.progress.opponents_data, self.opponents(), strict=False)  # older states do not say
        return not any(changed_files(data, identity.home) for data, identity in read)

    def examination(self) -> dict[str, Any]:
        """All that an evaluation depends on, but for the network."""
        known = digest([[one.describe(), one.named] for one in self.opponents()])
        return self.plan.config.evaluation.model_dump() | {"identity": known}

    def mean_losses(self) -> dict[str, float | None]:
        """Since the last evaluation, or else as that gave them."""
        if not self._losses:
            known = next(iter(self.last_evaluation()), {})
            return {name: known.get(name) for name in LOSSES}
        means, self._losses = np.concatenate(self._losses).mean(axis=0), []
        return dict(zip(LOSSES, means.tolist(), strict=True))

    def save(self) -> bytes:
        """Returns the network."""
        self.totals()
        self.folder.save_state(self.progress, self.learner.descent.arrays())
        self._saved = time.monotonic()
        self.folder.write(NETWORK, network := self.network().to_bytes())
        return network

    def finish(self, pool: Workers) -> None:
        """Also mends a run that was killed between saving its last state and the files that follow from it."""
        if not self.is_evaluated():
            self.evaluate(pool)
        network = self.network()
        self.folder.write(NETWORK, network.to_bytes())
        save_curve(self.folder, self.curve())
        self.folder.save_plot(self.curve(), self.plan)
        summary = {"agent": agent_in(self.folder.path), **network.description.training}
        self.folder.write_json(SUMMARY, summary | {"evaluation": self.last_evaluation(), "findings": self.findings()})

    def cross_play(self, pool: Workers) -> None:
        cross_play.of_checkpoints(pool, self.folder, self.plan, self.progress.round, self.progress.games)

    def last_evaluation(self) -> list[dict[str, Any]]:
        return [row for row in self.progress.curve if row["round"] == self.progress.round]

    def findings(self) -> list[str]:
        return evaluation.findings(self.last_evaluation(), self.plan)

    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(self.progress.curve)

    def start_clocks(self) -> None:
        """The time since `totals` was another training's."""
        self._clocks = time.monotonic(), time.process_time()

    def totals(self) -> dict[str, Any]:
        """Bring the clocks up to date, and give the curve's running totals."""
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self.progress.seconds += self._clocks[0] - before[0]
        self.progress.cpu_seconds += self._clocks[1] - before[1]
        return self.progress.totals()

    def network(self) -> Checkpoint:
        """Its config has counts, and no minutes, so that it would train the same network again."""
        config = self.config.model_dump(exclude={"minutes"}) | {"rounds": max(self.config.rounds, self.progress.round)}
        network = self.learner.checkpoint(
            pacing.decay(self.progress.round, config["rounds"] if self.config.rounds else 0)
        ).searching(sharpness=self.config.search.sharpness)
        return network.described(training={"config": config, **self.progress.totals(), "caveat": self.plan.game.caveat})

    def random(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.plan.config.seed, stream, number])
