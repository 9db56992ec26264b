"""One variant's game and agents, loaded in this process and ready to play."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from durbar.agents.agent import Agent
from durbar.agents.playing.match import Played, advance, play_games
from durbar.agents.playing.referee import NOBODY, Fault, Outcome, OutOfTime, Watch, referee
from durbar.engine.games import any_game
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.schedule import Games


def too_slow(seconds: float) -> str:
    return f"took more than {seconds:g} s; raise move_seconds if it needs longer"


def set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):  # not on Windows
        signal.setitimer(signal.ITIMER_REAL, seconds)


class LoadedVariant:
    def __init__(self, experiment: Experiment, variant: int, root: Path) -> None:
        """`root` holds the experiment's files."""
        self.experiment, self.index, self.root = experiment, variant, root
        self.variant, self.schedule = experiment.variants[variant], experiment.schedule(variant)
        self.game = self.variant.load_game(root)
        self.ruleset = any_game(self.game).ruleset
        self.has_custom_bots = any(agent.source_hash for agent in self.variant.agents)

    @cached_property
    def agents(self) -> list[Agent]:
        return self.experiment.load_agents(self.index, self.game, self.root)

    @property
    def is_compiled(self) -> bool:
        return not self.has_custom_bots and all(agent.player for agent in self.agents)

    def warm_up(self) -> None:
        """Compile all that games will need, so that workers on this machine find it in the cache."""
        if self.ruleset:
            _ = self.ruleset.kernel, advance.address, [agent.player for agent in self.agents]

    def play_compiled(self, games: Games, record: int) -> Played:
        players = [agent.player for agent in self.agents if agent.player]
        return play_games(
            self.game.ruleset, players, games.seatings, games.chance_seeds, games.seat_seeds, record=record
        )

    def referee(self, games: Games, watch: Watch) -> Iterator[Outcome | Fault]:
        for seating, chance_seed, seeds in zip(games.seatings, games.chance_seeds, games.seat_seeds, strict=True):
            try:
                yield referee(
                    self.game, [self.agents[index] for index in seating], int(chance_seed), seeds.tolist(), watch
                )
            except Fault as fault:
                yield fault

    def referee_here(self, games: Games) -> Iterator[Outcome | Fault]:
        """In this process, where a debugger can see the bots. A hang is caught only if it is in Python code."""
        with _timing(self.experiment.config.move_seconds) as watch:
            yield from self.referee(games, watch)


@contextmanager
def _timing(seconds: float) -> Iterator[Watch]:
    if not (seconds and hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()):
        yield lambda seat, move: None
        return

    def interrupt(*_: object) -> None:
        set_alarm(1)  # again, should the bot swallow it
        raise OutOfTime(too_slow(seconds))

    handler, (alarm, _) = signal.signal(signal.SIGALRM, interrupt), signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield lambda seat, move: set_alarm(0 if seat == NOBODY else seconds)
    finally:
        set_alarm(alarm)
        signal.signal(signal.SIGALRM, handler)
