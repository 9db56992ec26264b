"""The training loop. In each round, workers play while the learner learns from what they played the round before."""

import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from durbar.agents.agent import compiled
from durbar.agents.networks.checkpoint import Checkpoint, load_checkpoint, shapes_of
from durbar.agents.networks.records import Memory, net_player
from durbar.agents.playing.selfplay import Style
from durbar.engine.inputs import InputError, fold, format_spec
from durbar.experiments.cluster.workers import RayWorkers, Workers
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.folder import SUMMARY
from durbar.experiments.tournament.duels import duel
from durbar.experiments.training import learner, start, tasks
from durbar.experiments.training.buffer import Batch, FeatureBuffer, ReplayBuffer
from durbar.experiments.training.config import PAST, Plan
from durbar.experiments.training.folder import NETWORK, STATE, TrainingFolder

SECONDS_BETWEEN_SAVES, SECONDS_BETWEEN_PLOTS = 20, 120
PROBE_POSITIONS = 4096
TRUST_RATE = 0.1  # how fast returns come to rely on the network's own values, for each round
PLAY, LEARN, EVALUATE, PROBE = range(4)  # streams of randomness


class Trainer:
    def __init__(self, plan: Plan, out: Path) -> None:
        """Check all that the user gave, and write nothing."""
        self.config, self.game, self.opponents, league, earlier = plan
        config, self.ruleset, self.league = self.config, self.game.ruleset, [tasks.Entrant.of(one) for one in league]
        self.inherited = start.inherited(earlier, self.ruleset, config) if earlier else None
        self.blank = start.blank_network(self.game, config, self.inherited)
        self.buffer = self.new_buffer(config.learner.buffer)
        identity = config.model_dump(exclude={"rounds", "evaluation"})
        identity["rules"] = self.ruleset.version, self.blank.description.variant
        self.folder = TrainingFolder(out, identity)
        self._clocks = time.monotonic(), time.process_time()
        self._saved = self._plotted = time.monotonic()
        self._losses: list[Any] = []

    def new_buffer(self, capacity: int) -> ReplayBuffer:
        if self.config.network.features:
            return FeatureBuffer(self.ruleset, capacity, self.blank, self.config.self_play.candidates)
        return ReplayBuffer(self.ruleset, capacity, self.config.network.advice)

    def probe(self) -> Batch:
        """Examples to standardise the inputs by."""
        config, buffer = self.config, self.new_buffer(2 * PROBE_POSITIONS)
        style, taught = self.style(0), config.warm_start > 0
        if config.network.features:  # a blank policy may always choose alike, and a teacher gives it no examples
            style, taught = replace(style, simulations=2, blunders=0.2, keep=0.2, turns=0.5), False
        buffer.add(tasks.play(self.game, self.blank, style, taught, PROBE_POSITIONS, config.seed).positions)
        return buffer.sample(PROBE_POSITIONS, self.random(PROBE, 0))

    def prepare(self) -> None:
        config, network = self.config, self.config.network
        optimiser = learner.make_optimiser(config.learner, config.rounds * config.steps_per_round)
        shapes = shapes_of(self.ruleset, network.hidden, network.policy if network.features else ())
        towers = self.inherited.towers if self.inherited else []
        self.learner = learner.new_learner(shapes, self.probe(), optimiser, config.seed, towers)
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
        is_new = not (self.inherited and self.inherited.description.features)
        trace = play.trace + is_new * (1 - play.trace) * (1 - TRUST_RATE) ** number
        return Style(noise=1.0, trace=trace, **play.model_dump(exclude={"tasks", "positions", "trace", "opponents"}))

    def submit(self, pool: Workers, number: int) -> None:
        config, network = self.config, pool.share(self.network())
        style, taught, random = self.style(number), number < config.warm_start, self.random(PLAY, number)
        seeds = random.integers(2**62, size=config.self_play.tasks).tolist()
        league = pool.share(self.league + self.past_selves(random))
        for seed in seeds:
            pool.submit(tasks.play, self.game, network, style, taught, config.self_play.positions, seed, 0, league)

    def past_selves(self, random: np.random.Generator) -> list[tasks.Entrant]:
        """A snapshot from the later half of the run for each `past` in the league. They play without search."""
        snapshots = self.folder.snapshots(self.progress.round)
        count = sum(fold(spec) == PAST for spec in self.config.self_play.opponents) if snapshots else 0
        chosen = random.integers(len(snapshots) // 2, len(snapshots), size=count)
        return [tasks.Entrant(load_checkpoint(snapshots[index], self.ruleset), 0, False) for index in chosen]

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
        known = self.last_evaluation() or [dict.fromkeys(learner.LOSSES)]
        means = np.mean(self._losses, axis=0).tolist() if self._losses else [known[0][name] for name in learner.LOSSES]
        losses = dict(zip(learner.LOSSES, means, strict=True))
        progress.curve = [row for row in progress.curve if row["round"] < progress.round]
        self._losses, results, progress.evaluation = [], [], config.evaluation.model_dump()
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
            self.folder.save_snapshot(self.progress.round, network)
            self.folder.save_events(self.last_evaluation())
            self.folder.save_curve(curve := self.curve())
            if time.monotonic() > self._plotted + SECONDS_BETWEEN_PLOTS:
                self.folder.save_plot(curve, self.ruleset.players, self.config.warm_start)
                self._plotted = time.monotonic()

    def finish(self) -> None:
        """Also mends a run that was killed between saving its last state and the files that follow from it."""
        if self.is_evaluation_stale():
            self.evaluate()
            self.save(snapshot=True)
        curve = self.curve()
        self.folder.write(NETWORK, self.network().to_bytes())
        self.folder.save_curve(curve)
        self.folder.save_plot(curve, self.ruleset.players, self.config.warm_start)
        summary = {
            "agent": format_spec("net", {"path": str(self.folder.path / NETWORK)}),
            **self.network().description.training,
            "evaluation": self.last_evaluation(),
        }
        self.folder.write_json(SUMMARY, summary)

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
        progress, before = self.progress, self._clocks
        self._clocks = time.monotonic(), time.process_time()
        progress.seconds += self._clocks[0] - before[0]
        progress.cpu_seconds += self._clocks[1] - before[1]
        return progress.totals()

    def network(self) -> Checkpoint:
        config = self.config.model_dump() | {"rounds": max(self.config.rounds, self.progress.round)}
        training = {"config": config, **self.progress.totals()}
        description = self.blank.description.model_copy(update={"training": training})
        return Checkpoint(description, *learner.playing_towers(self.learner))

    def random(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, stream, number])
