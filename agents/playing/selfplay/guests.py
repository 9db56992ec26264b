"""Python bots at a table of self-play. They are told of the game just as the referee would tell them."""

from collections.abc import Mapping, Sequence

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.referee import UsersBot, unwatched


class Guests:
    """Those of one game, by seat. They keep a copy of it, so that self-play need only hand over its actions."""

    def __init__(self, agents: Mapping[int, Agent], start: pyspiel.State, seed: int) -> None:
        self.state = start.clone()
        self._bots = {seat: UsersBot(agent, seat, seed + seat, start, unwatched) for seat, agent in agents.items()}
        self._listeners = [bot for seat, bot in self._bots.items() if agents[seat].runs_users_code]
        self._told, self._chooser = 0, -1

    def __contains__(self, seat: int) -> bool:
        return seat in self._bots

    def follow(self, history: Sequence[int]) -> None:
        """Catch up with all the game's actions so far."""
        for move in range(self._told, len(history)):
            for bot in self._listeners:
                if bot.seat != self._chooser:
                    bot.inform(self.state, history[move], move)
            self._chooser = -1
            self.state.apply_action(history[move])
        self._told = len(history)

    def step(self, state: pyspiel.State) -> int:
        self._chooser = state.current_player()
        return self._bots[self._chooser].step(state, self._told)

    def step_at(self, state: pyspiel.State) -> int:
        """In a game that is played through OpenSpiel's interface."""
        if any(hasattr(bot.bot, "inform_action") for bot in self._listeners):
            self.follow(state.history())
        return self.step(state)
