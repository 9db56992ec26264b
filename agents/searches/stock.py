"""Bots that work through OpenSpiel's interface alone, for games that have no compiled rules."""

import random
from collections.abc import Callable

import pyspiel

from durbar.engine.inputs import InputError
from durbar.engine.script import quick
from durbar.engine.script.openspiel import ScriptedState


def even_policy(actions: list[int]) -> list[tuple[int, float]]:
    return [(action, 1 / len(actions)) for action in actions]


class SeededBot(pyspiel.Bot):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self.random = random.Random(seed)

    def restart_at(self, state: pyspiel.State) -> None:
        """It remembers nothing between moves."""

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        action = self.step(state)
        return even_policy([action]), action


class RandomBot(SeededBot):
    def step(self, state: pyspiel.State) -> int:
        return self.random.choice(state.legal_actions())

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        return even_policy(state.legal_actions()), self.step(state)


class ScriptRandomBot(RandomBot):
    """It draws as `quick.play_at_random` does."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.whims = quick.stream(seed)

    def step(self, state: pyspiel.State) -> int:
        legal = state.legal_actions()
        return legal[next(self.whims) * len(legal) // quick.SPAN]


class PolicyBot(SeededBot):
    """Draws each move from a function of the state."""

    def __init__(self, policy: Callable[[pyspiel.State], list[tuple[int, float]]], seed: int) -> None:
        super().__init__(seed)
        self.policy = policy

    def step(self, state: pyspiel.State) -> int:
        return self.step_with_policy(state)[1]

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        if state.current_player() < 0:
            raise InputError("there is no move to make at a chance node or after the game's end")
        policy = self.policy(state)
        return policy, self.random.choices(*zip(*policy, strict=True))[0]


class FlatBot(SeededBot):
    def __init__(self, simulations: int, seed: int) -> None:
        super().__init__(seed)
        self.simulations = simulations

    def step(self, state: pyspiel.State) -> int:
        actions, seat = state.legal_actions(), state.current_player()
        self.random.shuffle(actions)  # to break ties
        trials = range(max(1, self.simulations // len(actions)))
        return max(actions, key=lambda action: sum(play_out(state.child(action), self.random)[seat] for _ in trials))


def play_out(state: pyspiel.State, rng: random.Random) -> list[float]:
    """The returns after random moves to the end, which may be made in `state` itself."""
    if isinstance(state, ScriptedState):
        return quick.play_out(state, rng)
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            state.apply_action(rng.choice(state.legal_actions()))
    return state.returns()


def pays_on_the_way(game: pyspiel.Game) -> bool:
    """OpenSpiel's own search refuses such a game."""
    return bool(game.get_type().reward_model != pyspiel.GameType.RewardModel.TERMINAL)


def stock_mcts(game: pyspiel.Game, simulations: int, seed: int) -> pyspiel.Bot:
    """OpenSpiel's C++ search. Its solver is off, as it prefers a certain share of a win to a likely whole one."""
    seed %= 2**31
    return pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(1, seed),
        uct_c=game.max_utility() - game.min_utility(),
        max_simulations=max(simulations, 2),  # its first simulation visits only the root
        max_memory_mb=1000,
        solve=False,
        seed=seed,
        verbose=False,
    )
