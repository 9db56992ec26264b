"""One variant's game and agents, loaded in this process and ready to play."""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.model import ModelAgent
from durbar.agents.playing.match import Played, advance, play_games, player_or_chooser
from durbar.agents.playing.referee import Fault, Outcome, Watch, guard, plays_quickly, quick_game, referee
from durbar.agents.playing.stopwatch import Stopwatch
from durbar.engine.games import any_game
from durbar.engine.loading.registry import running
from durbar.experiments.hosting.timing import timed
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.schedule import Games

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
        self.stopwatch = Stopwatch(len(self.variant.agents))

    @cached_property
    def agents(self) -> list[Agent]:
        return self.experiment.load_agents(self.index, self.game, self.root)

    @property
    def is_compiled(self) -> bool:
        return not self.has_custom_bots and all(agent.player for agent in self.agents)

    @cached_property
    def is_batched(self) -> bool:
        """Whether its only users' code is models, which the compiled loop can wait for."""
        models = [agent.is_model for agent in self.variant.agents if agent.source_hash]
        if not (self.ruleset and models and all(models)):
            return False
        return all(agent.runs_compiled for agent in self.agents)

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

    def play_compiled(self, games: Games, record: int, watch: Watch = lambda seat, move: None) -> Played:
        """A model's fault is raised in the name of the first game in its batch."""

        def notify(seat: int, move: int) -> None:
            for agent in self.agents:
                if isinstance(agent, ModelAgent):
                    agent.guard = partial(guard, watch, seat, move)

        seeds = games.chance_seeds, games.seat_seeds
        with self._running():
            players = list(map(player_or_chooser, self.agents))
            options: dict[str, Any] = {"record": record, "notify": notify, "stopwatch": self.stopwatch}
            return play_games(self.game.ruleset, players, games.seatings, *seeds, **options)

    def play(self, games: Games, record: int | None, watch: Watch) -> Played | Outcome | Fault:
        """All of `games` together, which needs `is_batched`. With no `record`, the one game that it holds."""
        try:
            if record is not None:
                return self.play_compiled(games, record, watch)
            if self.is_batched:
                return _outcome(self.play_compiled(games, 1, watch))
            with self._running():
                return self._referee(games, watch)
        except Fault as fault:
            return fault

    def _referee(self, games: Games, watch: Watch) -> Outcome:
        seating, stopwatch = games.seatings[0].tolist(), self.stopwatch
        agents, seeds = [self.agents[index] for index in seating], games.seat_seeds[0].tolist()
        play = partial(referee, self.game, agents, int(games.chance_seeds[0]), seeds, watch)
        if not stopwatch.is_due(seating):
            return play()
        outcome = play(lambda seat, *timed: stopwatch.call(seating[seat], *timed))
        stopwatch.charge(seating, len(outcome.actions))
        return replace(outcome, times=stopwatch.take())

    def play_quickly(self, games: Games) -> list[Outcome | None]:
        """By game. None is for one that has to be played in the plain way, as the first is, to time its agents."""
        if self.has_custom_bots or self.stopwatch.untimed or not plays_quickly(self.agents):
            return [None] * len(games)
        with self._running():
            return list(map(partial(quick_game, self.game), games.chance_seeds.tolist(), games.seat_seeds.tolist()))

    def play_here(self, games: Games, record: int | None = None) -> Any:
        """`play` in this process, where a debugger can see the bots. A hang that holds the GIL is not caught."""
        try:
            return timed(partial(self.play, games, record), self.experiment.config.move_seconds * self.has_custom_bots)
        except Fault as fault:
            return fault

    def _running(self) -> AbstractContextManager[None]:
        return running(self.variant.label, Fault) if self.variant.about or not self.ruleset else nullcontext()


def _outcome(played: Played) -> Outcome:
    assert played.states is not None
    standings = played.scores[0].tolist(), played.ranks[0].tolist()
    return Outcome(
        *standings, int(played.periods[0]), played.states.tobytes(), played.actions[0].tolist(), played.times
    )
