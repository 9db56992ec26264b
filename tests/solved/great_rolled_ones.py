"""Great Rolled Ones as a designer would write it for OpenSpiel, with no tensor, and solved with no code of Durbar's.

Roll the dice that are not set aside. Each that is not a 1 adds a point, and 1s are set aside: with three, the turn is
lost. Once the first seat has the goal, the second has one last turn, and must pass that score.
"""

from functools import cache
from math import comb

import numpy as np
import pyspiel

DICE, BUST, MAX_TURNS = 5, 3, 400
ROLL, HOLD = range(2)

TYPE = pyspiel.GameType(
    short_name="great_rolled_ones",
    long_name="Great Rolled Ones",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
    parameter_specification={"goal": 50, "head_start_0": 0, "head_start_1": 0},
)


@cache
def odds_of_ones(dice):
    return [(ones, comb(dice, ones) * 5 ** (dice - ones) / 6**dice) for ones in range(dice + 1)]


class GreatRolledOnes(pyspiel.Game):
    def __init__(self, params=None):
        params = TYPE.parameter_specification | (params or {})
        self.goal, self.starts = params["goal"], [params["head_start_0"], params["head_start_1"]]
        info = pyspiel.GameInfo(
            num_distinct_actions=2,
            max_chance_outcomes=DICE + 1,
            num_players=2,
            min_utility=-1,
            max_utility=1,
            utility_sum=0,
            max_game_length=MAX_TURNS * self.goal,
        )
        super().__init__(TYPE, info, params)

    def new_initial_state(self):
        return State(self)


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.goal, self.scores = game.goal, list(game.starts)
        self.turns = self.total = self.ones = 0
        self.rolling = True

    def current_player(self):
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.rolling else self.turns % 2

    def is_terminal(self):
        return self.turns % 2 == 0 and (max(self.scores) >= self.goal or self.turns == MAX_TURNS)

    def chance_outcomes(self):
        return odds_of_ones(DICE - self.ones)

    def _legal_actions(self, player):
        """Nobody rolls on past twice the goal, or once the game is won."""
        enough = max(self.goal, self.scores[0] + 1) if player == 1 else 2 * self.goal
        return [HOLD] if self.scores[player] + self.total >= enough else [ROLL, HOLD]

    def _apply_action(self, action):
        if self.rolling:
            self.total += DICE - self.ones - action
            self.ones += action
            self.rolling = False
            if self.ones >= BUST:
                self.end_turn(0)
        elif action == HOLD:
            self.end_turn(self.total)
        else:
            self.rolling = True

    def end_turn(self, banked):
        self.scores[self.turns % 2] += banked
        self.turns, self.total, self.ones, self.rolling = self.turns + 1, 0, 0, True

    def _action_to_string(self, player, action):
        return f"{action} ones" if player == pyspiel.PlayerId.CHANCE else ("roll", "hold")[action]

    def returns(self):
        if not self.is_terminal():
            return [0.0, 0.0]
        return [-1.0, 1.0] if self.scores[1] > self.scores[0] else [1.0, -1.0]

    def __str__(self):
        return (
            f"seat {self.turns % 2}, scores {self.scores[0]} to {self.scores[1]}, turn {self.total}, ones {self.ones}"
        )


@cache
def solve(goal=50):
    """Seat 0's chance to win as a turn starts, by (mover, seat 0's score, seat 1's), and whether to roll, by those, the
    mover's score with the turn's total, and the ones."""
    top = 2 * goal + DICE
    starts, rolls = np.full((2, top + DICE, top + DICE), 0.5), np.zeros((2, top, goal, top + DICE, BUST), bool)
    scores = np.indices(starts.shape[1:])
    is_over = scores.max(axis=0) >= goal
    starts[0][is_over] = (scores[1] <= scores[0])[is_over]
    before = None
    while before is None or np.abs(starts - before).max() > 1e-9:
        before = starts.copy()
        for mover in range(2):
            first, second = np.indices((top if mover else goal, goal))
            own, lost = (second if mover else first), starts[1 - mover, first, second]
            enough = np.maximum(goal, first + 1) if mover else 2 * goal
            values = np.zeros((top + 2 * DICE, BUST, *own.shape))
            for reached, ones in np.ndindex(top + DICE, BUST):
                reached = top + DICE - 1 - reached
                hold = starts[0, first, reached] if mover else starts[1, reached, second]
                roll = sum(
                    odds * (lost if ones + more >= BUST else values[reached + DICE - ones - more, ones + more])
                    for more, odds in odds_of_ones(DICE - ones)
                )
                go = (reached < enough) & (roll < hold if mover else roll > hold)
                values[reached, ones], rolls[mover, : len(own), :, reached, ones] = np.where(go, roll, hold), go
                if ones == 0:
                    starts[mover, first[own == reached], second[own == reached]] = roll[own == reached]
    return starts, rolls


class Perfect:
    def __init__(self, game, seat, seed):
        self.seat, self.rolls = seat, solve(game.get_parameters()["goal"])[1]

    def step(self, state):
        reached = state.scores[self.seat] + state.total
        return ROLL if self.rolls[self.seat, *state.scores, reached, state.ones] else HOLD
