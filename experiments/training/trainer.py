"""The training loop. In each round, workers play while the learner learns from what they played the round before."""

import hashlib
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.agent import compiled
from durbar.agents.net.agent import Memory, net_player
from durbar.agents.net.checkpoint import Checkpoint, head_size, input_size
from durbar.agents.playing.selfplay import Style, make_examples
from durbar.engine.inputs import InputError, format_spec
from durbar.experiments.cluster.workers import RayWorkers, Workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.folder import SUMMARY
from durbar.experiments.tournament.duels import duel
from durbar.experiments.training import learner, start, tasks
from durbar.experiments.training.buffer import ReplayBuffer
from durbar.experiments.training.config import read_config
from durbar.experiments.training.folder import NETWORK, SNAPSHOTS, STATE, TrainingFolder

SECONDS_BETWEEN_SAVES, SECONDS_BETWEEN_PLOTS = 20, 120
PROBE_POSITIONS = 4096
TRUST_RATE = 0.1  # how fast returns come to rely on the network's own values, for each round
PLAY, LEARN, EVALUATE = range(3)  # streams of randomness


class Trainer:
    def __init__(self, source: str | PathLike[str] | Mapping[str, Any], out: Path) -> None:
        """Check all that the user gave, and write nothing."""
        self.config, self.game, self.opponents, earlier = read_config(source)
        self.ruleset = self.game.ruleset
        self.inherited = start.inherited_layers(earlier, self.ruleset, self.config) if earlier else None
        self.buffer = ReplayBuffer(self.ruleset, self.config.learner.buffer, self.config.network.advice)
        identity = self.config.model_dump(exclude={"rounds", "evaluation"})
        identity["rules"] = self.ruleset.version, hashlib.sha256(bytes(self.ruleset.rules)).hexdigest()
        self.folder = TrainingFolder(out, identity)
        self._clocks = time.monotonic(), time.process_time()
        self._saved = self._plotted = time.monotonic()
        self._losses: list[Any] = []

    def prepare(self) -> None:
        config, ruleset = self.config, self.ruleset
        self.blank = start.blank_network(self.game, config)
        style, taught = self.style(0), config.warm_start > 0
        probe = tasks.play(self.game, self.blank, style, taught, PROBE_POSITIONS, config.seed).positions
        rows = np.arange(len(probe.samples))
        inputs = make_examples(ruleset, probe, rows, rows % ruleset.players).inputs
        optimiser = learner.make_optimiser(config.learner, config.rounds * config.steps_per_round)
        sizes = [input_size(ruleset), *config.network.hidden, head_size(ruleset)]
        self.learner = learner.new_learner(sizes, inputs, optimiser, config.seed, self.inherited)
        self.step = learner.make_step(config.learner, optimiser)
        self.progress, arrays = self.folder.load()
        if arrays:
            if (resumed := learner.from_arrays(self.learner, arrays)) is None:
                raise InputError(
                    f"{self.folder.path / STATE}: does not fit this version of optax or of the game; start a new run "
                    f"with network.start_from set to {self.folder.path / NETWORK}"
                )
            self.learner = resumed
            print(f"Resuming after round {self.progress.round:,}.", file=sys.stderr)

    def run(self, pool: Workers) -> None:
        config = self.config
        self.submit(pool, self.progress.round)
        with show_progress("rounds") as show:
            while (number := self.progress.round) < config.rounds:
                show(number, config.rounds)
                results = sorted(pool.collect_all(), key=lambda played: played.seed)  # whichever came first
                if number + 1 < config.rounds:
                    self.submit(pool, number + 1)
                self.learn(results, remote=isinstance(pool, RayWorkers))
                done = self.progress.round
                if is_milestone := done % config.evaluation.every == 0 or done in (config.warm_start, config.rounds):
                    self.evaluate()
                if is_milestone or time.monotonic() > self._saved + SECONDS_BETWEEN_SAVES:
                    self.save(snapshot=is_milestone)

    def style(self, number: int) -> Style:
        """A new network's values are noise, so the first rounds learn from outcomes alone."""
        play = self.config.self_play
        trace = play.trace + (1 - play.trace) * (1 - TRUST_RATE) ** number
        return Style(noise=1.0, trace=trace, **play.model_dump(exclude={"tasks", "positions", "trace"}))

    def submit(self, pool: Workers, number: int) -> None:
        config, network = self.config, pool.share(self.network())
        style, taught, random = self.style(number), number < config.warm_start, self.random(PLAY, number)
        for seed in random.integers(2**62, size=config.self_play.tasks).tolist():
            pool.submit(tasks.play, self.game, network, style, taught, config.self_play.positions, seed)

    def learn(self, results: list[tasks.PlayedPositions], remote: bool) -> None:
        progress, random = self.progress, self.random(LEARN, self.progress.round)
        for played in results:
            self.buffer.add(played.positions)
            progress.games += played.games
            progress.positions += len(played.positions.samples)
            progress.cpu_seconds += played.cpu_seconds * remote
        for _ in range(self.config.steps_per_round):
            self.learner, losses = self.step(self.learner, self.buffer.sample(self.config.learner.batch, random))
            self._losses.append(np.asarray(losses))
        if not np.isfinite(self._losses[-1]).all():
            raise InputError(f"learning diverged in round {progress.round + 1}; lower learner.learning_rate")
        progress.round += 1

    def evaluate(self) -> None:
        """Each time on the same seeds, so that the curve shows learning and not luck."""
        config, progress, memory = self.config, self.progress, Memory()
        player = net_player(self.ruleset, self.network(), config.evaluation.simulations, memory.keep)
        losses = dict(zip(learner.LOSSES, np.mean(self._losses, axis=0).tolist(), strict=True))
        self._losses, results = [], []
        for name, opponent in zip(config.evaluation.opponents, self.opponents, strict=True):
            played = duel(self.ruleset, player, compiled(opponent), config.evaluation.games, [config.seed, EVALUATE])
            rate, low, high = played.win_rate()
            result = {"opponent": name, "games": played.wins.size, "win_rate": rate, "ci_low": low, "ci_high": high}
            progress.curve.append(self.totals() | losses | result | {"margin": float(played.margins.mean())})
            results.append(f"{rate:.1%} ({low:.1%} to {high:.1%}) against {name}")
        clock = timedelta(seconds=round(progress.seconds))
        print(f"Round {progress.round:,}, {clock}, {progress.games:,} games: wins {', '.join(results)}", flush=True)

    def save(self, snapshot: bool) -> None:
        self.totals()
        self.folder.save_state(self.progress, learner.to_arrays(self.learner))
        network, self._saved = self.network().to_bytes(), time.monotonic()
        self.folder.write(NETWORK, network)
        if snapshot:
            self.folder.write(f"{SNAPSHOTS}/round-{self.progress.round:06}.safetensors", network)
            self.folder.save_curve(curve := self.curve())
            if time.monotonic() > self._plotted + SECONDS_BETWEEN_PLOTS:
                self.folder.save_plot(curve, self.ruleset.players, self.config.warm_start)
                self._plotted = time.monotonic()

    def finish(self) -> None:
        """Also mends a run that was killed between saving its last state and the files that follow from it."""
        curve = self.curve()
        self.folder.write(NETWORK, self.network().to_bytes())
        self.folder.save_curve(curve)
        self.folder.save_plot(curve, self.ruleset.players, self.config.warm_start)
        summary = {
            "agent": format_spec("net", {"path": str(self.folder.path / NETWORK)}),
            **self.network().description.training,
            "evaluation": self.progress.curve[-len(self.opponents) :],
        }
        self.folder.write_json(SUMMARY, summary)

    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(self.progress.curve)

    def totals(self) -> dict[str, Any]:
        """Bring the clocks up to date, and give the curve's running totals."""
        progress, before = self.progress, self._clocks
        self._clocks = time.monotonic(), time.process_time()
        progress.seconds += self._clocks[0] - before[0]
        progress.cpu_seconds += self._clocks[1] - before[1]
        return progress.totals()

    def network(self) -> Checkpoint:
        training = {"config": self.config.model_dump(), **self.progress.totals()}
        description = self.blank.description.model_copy(update={"training": training})
        return replace(self.blank, description=description, layers=learner.playing_layers(self.learner))

    def random(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, stream, number])
