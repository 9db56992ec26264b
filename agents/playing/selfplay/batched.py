"""Self-play through OpenSpiel's interface. Many games step together, with one call to the judge for all their decisions
and one for all that their candidate moves lead to. `steps` turns that into lessons."""

import math
import random
from collections.abc import Sequence

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.selfplay.games import HEAD_START_SHARE, Style
from durbar.agents.playing.selfplay.guests import Guests
from durbar.agents.playing.selfplay.lessons import Lessons
from durbar.agents.playing.selfplay.steps import Step, look_back, take_step
from durbar.agents.searches.branches import Judge, Luck, Node, play_on
from durbar.engine.inputs import InputError
from durbar.engine.kernel import TERMINAL

MOST_AT_ONCE = 256  # games
STRAGGLERS = 0.15  # the share of games that may be left unfinished, since a small batch costs as much as a large one
HEAD_STARTS = 12  # sets of them in a task, since each is a game to load
MOST_EMPTY = 1000  # games in a row in which the network has no choice


class _Table:
    """A game under way, at a decision of the network's."""

    __slots__ = "guests", "node", "number", "weights"

    def __init__(self, number: int, guests: Guests | None, weights: np.ndarray) -> None:
        self.number, self.guests, self.weights = number, guests, weights
        self.node: Node


class BatchedSelfPlay:
    def __init__(self, judge: Judge, style: Style, seed: int, opponents: Sequence[Agent] = ()) -> None:
        self.judge, self.game, self.style, self.opponents = judge, judge.payoffs.game, style, opponents
        self.random, self.generator = np.random.default_rng(seed), random.Random(seed)
        self.ends: list[pyspiel.State | None] = []  # by game
        self._handicapped = [self._with_head_starts() for _ in range(HEAD_STARTS if style.head_starts else 0)]
        self._ones = np.ones(self.game.players)

    def play(self, positions: int, length: float) -> Lessons:
        """Games of about `length` decisions each, until there are some `positions` to keep."""
        steps, tables = list[Step](), list[_Table]()
        left = positions / self.style.keep
        while left > 0 or len(tables) > STRAGGLERS * len(self.ends):
            wanted = min(math.ceil(left / length), MOST_AT_ONCE) - len(tables)
            tables += filter(None, (self._begin() for _ in range(wanted)))
            if not steps and not tables and len(self.ends) > MOST_EMPTY:
                raise InputError(f"no seat ever has a choice in {self.game.name}, so there is nothing to learn")
            if tables:
                left -= len(tables)
                steps.append(self._step(tables))
                tables = [table for table in tables if table.node.mover != TERMINAL]
        return look_back(steps, self.ends, self.judge.payoffs)

    def _step(self, tables: list[_Table]) -> Step:
        games, weights = np.array([one.number for one in tables]), np.array([one.weights for one in tables])
        nodes = [table.node for table in tables]
        step, reached = take_step(self.judge, self.style, games, nodes, weights, self.random, self.generator)
        for table, node, own in zip(tables, reached, weights, strict=True):
            table.weights = own
            self._go_on(table, node)
        return step

    def _with_head_starts(self) -> pyspiel.Game:
        extra = self.random.integers(self.style.head_starts + 1, size=self.game.players)
        return self.game.with_head_starts((self.game.head_starts + extra).tolist())

    def _begin(self) -> _Table | None:
        game = self.game.seeded(self.generator.getrandbits(31))
        if self._handicapped and self.generator.random() < HEAD_START_SHARE:
            game = self.generator.choice(self._handicapped)
        state = game.new_initial_state()
        table = _Table(len(self.ends), self._invite(state) if self.opponents else None, self._ones)
        self.ends.append(None)
        self._go_on(table, play_on(state, Luck(self.generator)))
        return None if table.node.mover == TERMINAL else table

    def _invite(self, start: pyspiel.State) -> Guests:
        generator, own = self.generator, self.generator.randrange(self.game.players)
        others = [seat for seat in range(self.game.players) if seat != own]
        taken = [seat for seat in others if generator.random() < self.style.opponent_share]
        return Guests({seat: generator.choice(self.opponents) for seat in taken}, start, generator.getrandbits(62))

    def _go_on(self, table: _Table, node: Node) -> None:
        """To the network's next decision, or the end."""
        while table.guests and node.mover in table.guests:
            node.state.apply_action(table.guests.step_at(node.state))
            node = play_on(node.state, Luck(self.generator))
        table.node = node
        if node.mover == TERMINAL:
            self.ends[table.number] = node.state
