"""A user's game in Python, with a hidden card, and the edits that turn it into each mistake of a prototype.

Chance hides one of four cards, which seat 1 sees. Seat 0 names a card and wins if it is right: one time in four.
"""

from pathlib import Path

SOURCE = """
import random

import numpy as np
import pyspiel

T = pyspiel.GameType
TYPE = T(
    short_name="guess", long_name="Guess", dynamics=T.Dynamics.SEQUENTIAL, chance_mode=T.ChanceMode.EXPLICIT_STOCHASTIC,
    information=T.Information.IMPERFECT_INFORMATION, utility=T.Utility.ZERO_SUM, reward_model=T.RewardModel.TERMINAL,
    max_num_players=2, min_num_players=2, provides_information_state_string=True,
    provides_information_state_tensor=False, provides_observation_string=False, provides_observation_tensor=True,
    parameter_specification={"rng_seed": 0, "cards": 4},
)


class Guess(pyspiel.Game):
    def __init__(self, params=None):
        params = TYPE.parameter_specification | (params or {})
        self.cards = params["cards"]
        info = pyspiel.GameInfo(
            num_distinct_actions=self.cards, max_chance_outcomes=self.cards, num_players=2, min_utility=-1,
            max_utility=1, utility_sum=0, max_game_length=1,
        )
        super().__init__(TYPE, info, params)

    def new_initial_state(self):
        return State(self)

    def make_py_observer(self, iig_obs_type=None, params=None):
        return Observer()


class Observer:
    def __init__(self):
        self.tensor = np.zeros(2, np.float32)
        self.dict = {"seen": self.tensor}

    def set_from(self, state, player):
        self.tensor[:] = player, sum(state.seen(player))

    def string_from(self, state, player):
        return state.information_state_string(player)


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.past, self.cards = [], game.cards

    def seen(self, player):
        return self.past if player else self.past[1:]

    def current_player(self):
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else 0 if self.past else pyspiel.PlayerId.CHANCE

    def is_terminal(self):
        return len(self.past) >= 2

    def chance_outcomes(self):
        return [(card, 1 / self.cards) for card in range(self.cards)]

    def _legal_actions(self, player):
        return list(range(self.cards))

    def _apply_action(self, action):
        self.past.append(action)

    def returns(self):
        won = self.is_terminal() * (1.0 if self.past[:1] == self.past[1:2] else -1.0)
        return [won, -won]

    def information_state_string(self, player):
        return f"seat {player} step {len(self.past)} sees {self.seen(player)}"

    def _action_to_string(self, player, action):
        return f"card {action}"

    def __str__(self):
        return str(self.past)
"""
OPEN = ("IMPERFECT_INFORMATION", "PERFECT_INFORMATION"), ("if player else self.past[1:]", "")


def resampling(card):
    """A resampler in which the hidden card is this expression."""
    method = f"def resample_from_infostate(self, player, sampler):\n        return State(self.get_game()).child({card})"
    return "def __str__", f"{method}\n\n    def __str__"


def write_game(*edits):
    """Into the current folder. Gives its name."""
    source = SOURCE
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    Path("guess.py").write_text(source)
    return "guess:Guess"
