"""The moves that no person makes: chance's, forced ones and the bots'.

Each has a seed of its own, from the table's seed and its place in the game. So the same moves meet the same luck, at
the terminal and in the browser, however often they are undone.
"""

import time
from collections.abc import Callable

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.referee import Fault, UsersBot
from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.experiments.errors import BotError
from durbar.experiments.table.record import Record

MOMENT = 0.25  # seconds for which the bots play before their moves are shown


def unchosen(game: AnyGame, state: pyspiel.State, record: Record, length: int) -> int | None:
    """The action after so many, if nobody has to choose it."""
    if len(legal := state.legal_actions()) == 1:
        # If the screen were not handed over, the others at it would learn that this person had no choice.
        is_watched = game.hidden_information and len(record.people) > 1 and state.current_player() in record.people
        return None if is_watched else legal[0]
    if state.is_chance_node() and not record.person_deals:
        return game.dealer(scramble(record.seed, length))(state)
    return None


class Bots:
    def __init__(self, game: AnyGame, load: Callable[[str], Agent]) -> None:
        self.game, self.load = game, load
        self._followers: dict[int, _Follower] = {}

    def moves(self, record: Record) -> list[int]:
        """Up to a person's decision, or for a moment. In a secret game, pauses would count the hidden moves."""
        game, actions = self.game, record.replay.actions[:]
        state, until = game.after(actions), time.monotonic() + MOMENT
        is_secret = game.hidden_information and record.people
        while not state.is_terminal():
            if (action := unchosen(game, state, record, len(actions))) is None:
                if state.current_player() in record.people:
                    break
                action = self._choice(record, state, actions)
            actions.append(action)
            if game.draws_for_itself:  # the search has disturbed its generator
                state = game.after(actions)
            else:
                state.apply_action(action)
            if time.monotonic() > until and not is_secret:
                break
        return actions[len(record.replay.actions) :]

    def _choice(self, record: Record, state: pyspiel.State, actions: list[int]) -> int:
        seat = state.current_player()
        agent = self.load(record.replay.agents[seat])
        if not agent.runs_users_code:
            return agent.bot(seat, scramble(~record.seed, len(actions)) >> 32).step(state.clone())
        try:
            if seat not in self._followers or not self._followers[seat].is_behind(actions):
                self._followers[seat] = _Follower(self.game, agent, seat, scramble(~record.seed, ~seat) >> 32)
            return self._followers[seat].choice(actions)
        except Fault as fault:
            raise BotError(f"{agent.spec}, in seat {seat}, at move {fault.move}, {fault.cause}") from None


class _Follower:
    """A user's bot may remember the game, so it hears every action. After an undo, a new one hears them all again."""

    def __init__(self, game: AnyGame, agent: Agent, seat: int, seed: int) -> None:
        self.game, self.state = game, game.after([])
        self.heard: list[int] = []
        self.bot = UsersBot(agent, seat, seed, self.state, lambda seat, move: None)

    def is_behind(self, actions: list[int]) -> bool:
        return actions[: len(self.heard)] == self.heard

    def choice(self, actions: list[int]) -> int:
        for action in actions[len(self.heard) :]:
            self.bot.inform(self.state, action, len(self.heard))
            self._hear(action)
        action = self.bot.step(self.game.after(actions) if self.game.draws_for_itself else self.state, len(actions))
        self._hear(action)
        return action

    def _hear(self, action: int) -> None:
        self.state.apply_action(action)
        self.heard.append(action)
