"""An agent's policy as a function of the position, from which its best response can be worked out."""

import random
import time
from collections import Counter
from functools import partial

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.referee import UsersBot, guard, unwatched

PROBES, PROBE_SECONDS, TRIES = 60, 3.0, 4
SAMPLES = 100  # of a move that the agent draws without saying the odds


class Tabulator:
    """It asks one bot for each seat about positions from many games, so it cannot serve a bot with a memory."""

    def __init__(self, agent: Agent) -> None:
        self.agent, start = agent, agent.game.new_initial_state()
        self._bots = [UsersBot(agent, seat, seat, start, unwatched) for seat in range(agent.about.players)]
        self.has_memory = agent.runs_users_code and any(_listens(one.bot) for one in self._bots)
        self.is_exact, self.seconds = (False, 0.0) if self.has_memory else self._probe()

    def policy(self, state: pyspiel.State) -> list[tuple[int, float]]:
        if self.is_exact:
            return self._ask(self._bots[state.current_player()], state)
        start, seat = self.agent.game.new_initial_state(), state.current_player()
        moves = Counter(UsersBot(self.agent, seat, seed, start, unwatched).step(state, 0) for seed in range(SAMPLES))
        return [(action, count / SAMPLES) for action, count in moves.items()]

    def _ask(self, bot: UsersBot, state: pyspiel.State) -> list[tuple[int, float]]:
        """What a user's bot says of its odds need not be how it moves."""
        if self.agent.runs_users_code or self.agent.parameters.get("simulations"):
            return [(bot.step(state, 0), 1.0)]
        return guard(unwatched, bot.seat, 0, partial(bot.bot.step_with_policy, state))[0]

    def _probe(self) -> tuple[bool, float]:
        """Whether it always gives the same answer, and the seconds that a position's policy takes."""
        game, generator = self.agent.about, random.Random(0)
        deal, state = game.dealer(0), game.game.new_initial_state()
        is_exact, times = True, list[float]()
        for _ in range(100 * PROBES):
            if len(times) >= PROBES * TRIES or sum(times[1:]) > PROBE_SECONDS:
                break
            if state.is_terminal():
                state = game.game.new_initial_state()
            elif state.is_chance_node():
                state.apply_action(deal(state))
            else:
                answers = []
                for _ in range(TRIES if len(state.legal_actions()) > 1 else 0):
                    seed, started = generator.getrandbits(31), time.process_time()
                    bot = UsersBot(self.agent, state.current_player(), seed, game.game.new_initial_state(), unwatched)
                    made = time.process_time()
                    answers.append(self._ask(bot, state))
                    times.append(time.process_time() - (made if is_exact else started))
                is_exact = is_exact and all(answer == answers[0] for answer in answers)
                state.apply_action(generator.choice(state.legal_actions()))
        typical = sorted(times)[len(times) // 2] if times else 0.0
        return is_exact, typical * (1 if is_exact else SAMPLES)


def _listens(bot: object) -> bool:
    return getattr(type(bot), "inform_action", None) not in (None, pyspiel.Bot.inform_action)
