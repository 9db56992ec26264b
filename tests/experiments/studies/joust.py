"""A game whose truth is known. Each player names a level, and then a die picks the winner.

Seat 0 wins half of the time, 15 points more for each level that it is ahead, and `edge_N` more where both name level N.
Each point of a head start is worth `point` more.
"""

import pyspiel

KIND = pyspiel.GameType(
    short_name="joust",
    long_name="Joust",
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
    parameter_specification={f"edge_{level}": 0 for level in range(3)}
    | {"head_start_0": 0, "head_start_1": 0, "point": 3},
)


class Joust(pyspiel.Game):
    def __init__(self, params=None):
        super().__init__(KIND, pyspiel.GameInfo(3, 2, 2, -1.0, 1.0, 0.0, 2), KIND.parameter_specification | params)

    def new_initial_state(self):
        return Tilt(self)


class Tilt(pyspiel.State):
    def current_player(self):
        return (0, 1, pyspiel.PlayerId.CHANCE, pyspiel.PlayerId.TERMINAL)[self.move_number()]

    def is_terminal(self):
        return self.move_number() == 3

    def _legal_actions(self, player):
        return [0, 1, 2]

    def chance_outcomes(self):
        first, second = self.history()
        given = self.get_game().get_parameters()
        chance = 50 + 15 * (first - second) + (first == second) * given[f"edge_{first}"]
        chance = min(99, max(1, chance + given["point"] * (given["head_start_0"] - given["head_start_1"])))
        return [(0, chance / 100), (1, 1 - chance / 100)]

    def _apply_action(self, action):
        """The history is the whole state."""

    def _action_to_string(self, player, action):
        return str(action)

    def returns(self):
        return [0.0, 0.0] if not self.is_terminal() else [-1.0, 1.0] if self.history()[2] else [1.0, -1.0]


class Knight:
    def __init__(self, game, seat, seed, level):
        self.level = level

    def step(self, state):
        return self.level


class First:
    """It takes the first legal move of any game, whatever its seed."""

    def __init__(self, game, seat, seed, step=0):
        self.place = step

    def step(self, state):
        return state.legal_actions()[self.place]


pyspiel.register_game(KIND, Joust)
