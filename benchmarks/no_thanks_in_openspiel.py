"""No Thanks! as a plain `pyspiel.Game`, with the rules of examples/scripts/no_thanks.py: the yardstick for scripts."""

import pyspiel

TAKE, PAY = range(2)
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
TYPE = pyspiel.GameType(
    short_name="no_thanks_in_openspiel",
    long_name="No Thanks!",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.GENERAL_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=4,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)


class NoThanks(pyspiel.Game):
    def __init__(self, params=None):
        info = pyspiel.GameInfo(
            num_distinct_actions=2,
            max_chance_outcomes=36,
            num_players=4,
            min_utility=-627,
            max_utility=33,
            max_game_length=24 * 45,
        )
        super().__init__(TYPE, info, {})

    def new_initial_state(self):
        return State(self)


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.deck, self.cards = list(range(3, 36)), [set() for _ in range(4)]
        self.purses, self.mover, self.seat, self.card, self.pot = [11] * 4, CHANCE, 0, 0, 0

    def current_player(self):
        return self.mover

    def is_terminal(self):
        return self.mover == TERMINAL

    def chance_outcomes(self):
        odds = 1 / len(self.deck)
        return [(card, odds) for card in self.deck]

    def _legal_actions(self, player):
        return [TAKE, PAY] if self.purses[player] else [TAKE]

    def _apply_action(self, action):
        if self.mover == CHANCE:
            self.deck.remove(action)
            self.card, self.pot, self.mover = action, 0, self.seat
        elif action == PAY:
            self.purses[self.seat] -= 1
            self.pot += 1
            self.mover = self.seat = (self.seat + 1) % 4
        else:
            self.cards[self.seat].add(self.card)
            self.purses[self.seat] += self.pot
            self.mover = TERMINAL if len(self.deck) == 9 else CHANCE

    def _action_to_string(self, player, action):
        return str(action) if player == CHANCE else ("take", "pay")[action]

    def returns(self):
        if self.mover != TERMINAL:
            return [0.0] * 4
        runs = [sum(card for card in own if card - 1 not in own) for own in self.cards]
        return [float(purse - 11 - points) for purse, points in zip(self.purses, runs, strict=True)]
