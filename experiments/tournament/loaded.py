"""One variant's game and agents, loaded in this process and ready to play."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.match import Played, advance, play_games
from durbar.agents.playing.referee import Fault, Outcome, Watch, referee
from durbar.engine.games import any_game
from durbar.engine.registry import running
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.schedule import Games
from durbar.experiments.tournament.timing import timed

MAX_TRACED = 2000  # games of a variant, since tracing is at the speed of Python


class LoadedVariant:
    def __init__(self, experiment: Experiment, variant: int, root: Path) -> None:
        """`root` holds the experiment's files."""
        self.experiment, self.index, self.root = experiment, variant, root
        self.variant, self.schedule = experiment.variants[variant], experiment.schedule(variant)
        self.game = self.variant.load_game(root)
        self.about = any_game(self.game)
        self.ruleset = self.about.ruleset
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

    def game_at(self, index: int) -> pyspiel.Game:
        """The game in which the actions of game `index` can be played through again."""
        return self.about.seeded(int(self.schedule.games(index, index + 1).chance_seeds[0]))

    def trace(self, index: int, actions: np.ndarray) -> str | None:
        """`AnyGame.trace` of game `index`, as JSON."""
        if index >= MAX_TRACED:
            return None
        game = any_game(self.game_at(index)) if self.about.draws_for_itself else self.about
        return json.dumps(game.trace(actions.tolist()))

    def play_compiled(self, games: Games, record: int) -> Played:
        players = [agent.player for agent in self.agents if agent.player]
        with self._running():
            return play_games(
                self.game.ruleset, players, games.seatings, games.chance_seeds, games.seat_seeds, record=record
            )

    def referee(self, game: Games, watch: Watch) -> Outcome | Fault:
        """Play the one game in `game`."""
        agents = [self.agents[index] for index in game.seatings[0]]
        try:
            with self._running():
                return referee(self.game, agents, int(game.chance_seeds[0]), game.seat_seeds[0].tolist(), watch)
        except Fault as fault:
            return fault

    def referee_here(self, games: Games) -> Iterator[Outcome | Fault]:
        """In this process, where a debugger can see the bots. A hang in C code that holds the GIL is not caught."""
        seconds = self.experiment.config.move_seconds * self.has_custom_bots
        for index in range(len(games)):
            try:
                yield timed(partial(self.referee, games[index : index + 1]), seconds)
            except Fault as fault:
                yield fault

    def _running(self) -> AbstractContextManager[None]:
        return running(self.variant.label, Fault) if self.variant.about else nullcontext()
