"""Running a tournament: deal out batches, store each as it comes back, and stop when enough is known."""

import math
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durbar.engine.inputs import InputError, parse_spec, printable
from durbar.experiments.cluster.code import plugins
from durbar.experiments.cluster.workers import Workers, check_workers, start_workers
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.hosting import trust
from durbar.experiments.hosting.shipping import is_in_script
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.manifest import Variant
from durbar.experiments.storage.runs import Run, load_results
from durbar.experiments.storage.shards import Span, gaps
from durbar.experiments.tournament import stopping
from durbar.experiments.tournament.batch import PlayedBatch, play_batch
from durbar.experiments.tournament.config import Source
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.planning import plan
from durbar.experiments.tournament.versions import with_stored_versions
from durbar.experiments.tournament.writer import Writer

if TYPE_CHECKING:
    import pandas as pd

    from durbar.experiments.tournament.summary import Summary

MAX_BATCH_GAMES = 50_000  # which bounds a worker's memory
WORKERS_PER_SECOND = 25  # batches last a second, and longer on a large cluster, so that the driver sees this many
_MOST_NAMED = 20  # damaged files


def run(
    config: Source, out: str | PathLike[str], workers: int | None = None, address: str | None = None
) -> "pd.DataFrame":
    """Play the tournament that `config` (a path or a dict) describes, or what is left of it, into the folder `out`.

    Returns one row per game and seat. `workers` defaults to every core, and 0 plays in this process, without Ray.
    """
    play(config, out, workers, address)
    return load_results(out)


def play(
    config: Source | Experiment,
    out: str | PathLike[str],
    workers: int | None = None,
    address: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> "Summary":
    """`run`, without loading the results. `overrides` replace keys of the config."""
    check_workers(workers, address)
    experiment = config if isinstance(config, Experiment) else plan(config, overrides)
    experiment = with_stored_versions(experiment, Path(out))
    if workers != 0 and (local := _bot_in_main(experiment)):
        raise InputError(f"workers cannot import {local} from the calling script; give it a file, or use workers = 0")
    started = time.monotonic()
    trust.remember_run(experiment.variants, experiment.files)
    with Writer(Path(out), experiment).claim() as writer:
        before = writer.games
        for damage in writer.mended[:_MOST_NAMED]:
            print(printable(f"Mending: {damage.path} {damage.state}."), file=sys.stderr)
        for notice in [notice for one in experiment.variants for notice in one.notices(Path(out))][:_MOST_NAMED]:
            print(printable(notice), file=sys.stderr)

        def record(status: str, **details: Any) -> None:
            seconds = round(time.monotonic() - started, 2)
            writer.summarise(status, {"played": writer.games - before, "seconds": seconds, **details})

        try:
            record("running")
            with ExitStack() as stack:
                verdicts = _Tournament(writer, stack, workers, address).play()
        except BaseException as error:
            resumable = isinstance(error, KeyboardInterrupt | InterruptedRunError)
            with suppress(InterruptedRunError):
                record("interrupted" if resumable else "failed", message=str(error))
            raise
        from durbar.experiments.tournament.summary import summarise  # pandas loads only now, so that games start sooner

        summary = summarise(
            Run(out), writer.games - before, time.monotonic() - started, verdicts, experiment.config.stop is not None
        )
        record("finished", **summary.for_scripts())
    return summary


def _bot_in_main(experiment: Experiment) -> str | None:
    agents = (agent for variant in experiment.variants for agent in (*variant.code, *variant.agents))
    return next((agent.spec for agent in agents if is_in_script(agent)), None)


def _installed_code(experiment: Experiment) -> set[str]:
    """The packages of plugin games, and of bots that are installed and so are not sent."""
    agents = (agent for variant in experiment.variants for agent in variant.agents)
    bots = {
        re.split("[.:]", agent.spec)[0]
        for agent in agents
        if agent.source_hash and not agent.origin and ":" in agent.spec.partition("(")[0]
    }
    return bots - {"__main__"} | plugins(parse_spec(variant.game)[0] for variant in experiment.variants)


def _fewest_games(variant: Variant) -> int:
    """A call of a model costs as much for one game as for a whole batch of rows."""
    models = [parse_spec(agent.spec)[1] for agent in variant.agents if agent.is_model]
    return max((8 * model["batch_rows"] // (1 + min(model["simulations"], 7)) for model in models), default=0)


class _Tournament:
    def __init__(self, writer: Writer, stack: ExitStack, workers: int | None, address: str | None) -> None:
        self.writer, self.experiment, self.config = writer, writer.experiment, writer.experiment.config
        self._stack, self._workers, self._address = stack, workers, address
        self.schedules = [self.experiment.schedule(variant) for variant in range(len(self.experiment.variants))]
        self.fewest = list(map(_fewest_games, self.experiment.variants))
        self.speeds: dict[int, tuple[int, float]] = {}  # for each variant, a batch's games and seconds

    @cached_property
    def crew(self) -> tuple[Workers, Any, Callable[[int, int], None]]:
        """The workers, the experiment as they get it, and the progress bar: not needed if nothing is left to play."""
        if self._address is None:
            LoadedVariant(self.experiment, 0, self.writer.path).warm_up()
        workers = self._stack.enter_context(
            start_workers(self._workers, self._address, self.config.wait_seconds, self.config.gpus)
        )
        workers.require(_installed_code(self.experiment))
        return workers, workers.share(self.experiment), self._stack.enter_context(show_progress())

    def play(self) -> dict[str, dict[str, Any]]:
        """Returns the stopping rule's verdicts, by variant."""
        stop, games, verdicts, asked = self.config.stop, self.config.games, {}, dict[int, Span]()
        looks = {
            variant: stopping.looks(games, schedule.cycle) if stop else iter([schedule.whole_cycles(games)])
            for variant, schedule in enumerate(self.schedules)
        }
        while wanted := [Span(variant, 0, look) for variant in looks if (look := next(looks[variant], 0))]:
            self.fill(deque(gap for span in wanted for gap in gaps(span, self.writer.spans)))
            asked |= {span.variant: span for span in wanted}
            for span in wanted if stop else ():
                label = self.experiment.variants[span.variant].label
                if stop and (verdict := stopping.decide_on_run(stop, Run(self.writer.path), label, span.stop)):
                    verdicts[label] = {**asdict(verdict), "games": span.stop}
                    del looks[span.variant]
        self.writer.write_manifest(list(asked.values()))
        return verdicts

    def fill(self, missing: deque[Span]) -> None:
        if not missing:
            return
        workers, experiment, show = self.crew
        root = self.writer.path.resolve() if self._workers == 0 else None
        done = self.writer.games
        total = done + sum(span.games for span in missing)
        show(done, total)
        workers.expect(total - done, self.seconds_for(total - done))
        tasks = ((experiment, span, root) for span in self.batches(missing, workers))
        for batch in workers.results(play_batch, tasks):
            self.writer.add(batch)
            if batch.fault:
                raise batch.fault
            self.note_speed(batch)
            done += batch.span.games
            show(done, total)
            workers.expect(total - done, self.seconds_for(total - done))

    def batches(self, missing: deque[Span], workers: Workers) -> Iterator[Span]:
        """Each is sized when it is asked for, by the speed of those that have come back."""
        left = sum(span.games for span in missing)
        while missing:
            span = self.next_batch(missing, left, workers.count)
            left -= span.games
            yield span

    def seconds_for(self, games: int) -> float | None:
        """Of CPU time, once a batch has been long enough to tell."""
        timed = [seconds / played for played, seconds in self.speeds.values() if seconds > 0.2 and played]
        return games * sum(timed) / len(timed) if timed else None

    def note_speed(self, batch: PlayedBatch) -> None:
        """A small batch that came back quickly was mostly overhead, and says less than a larger one did, unless that
        was slower still, as after a stall."""
        games, seconds = self.speeds.get(batch.span.variant, (0, 0.0))
        if batch.seconds > 1 or batch.span.games >= games or batch.span.games * seconds > games * batch.seconds:
            self.speeds[batch.span.variant] = batch.span.games, batch.seconds

    def next_batch(self, missing: deque[Span], left: int, workers: int) -> Span:
        """Whole blocks that take about a second, and less at the end, so that the workers finish together."""
        variant, start, stop = missing.popleft()
        games, seconds = self.speeds.get(variant, (0, 1.0))
        rate = games / max(seconds, 1e-6)
        size = min(rate * max(1, workers / WORKERS_PER_SECOND), max(left / workers / 2, rate / 4), 50 * games)
        size = max(size, min(self.fewest[variant], math.ceil(left / workers) + games))
        end = min(stop, self.schedules[variant].end_of_block(start + max(1, min(int(size), MAX_BATCH_GAMES))))
        if end < stop:
            missing.appendleft(Span(variant, end, stop))
        return Span(variant, start, end)
