"""Tricks, a small trick-taking game with hidden hands.

Each seat is dealt `cards` cards from three suits, and some stay in the box. Seat 0 leads. You must follow suit if you
can. The highest card of the suit led takes the trick, and its seat leads next. Most tricks wins.
"""

import pyspiel

SUITS, RANKS = "CHS", 6

TYPE = pyspiel.GameType(
    short_name="tricks",
    long_name="Tricks",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.CONSTANT_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
    parameter_specification={"players": 3, "cards": 4},
)


def name(card):
    return f"{card % RANKS + 1}{SUITS[card // RANKS]}"


class Tricks(pyspiel.Game):
    def __init__(self, params=None):
        params = TYPE.parameter_specification | (params or {})
        self.players, self.cards, deck = params["players"], params["cards"], len(SUITS) * RANKS
        if not 0 < self.players * self.cards <= deck:
            raise ValueError(f"cannot deal {self.players} hands of {self.cards} from {deck} cards")
        info = pyspiel.GameInfo(
            num_distinct_actions=deck,
            max_chance_outcomes=deck,
            num_players=self.players,
            min_utility=0,
            max_utility=self.cards,
            utility_sum=self.cards,
            max_game_length=self.players * self.cards,
        )
        super().__init__(TYPE, info, params)

    def new_initial_state(self):
        return State(self)


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.players, self.size = game.players, game.players * game.cards
        self.dealt, self.played = [], []  # cards, in order; seat s holds dealt[s::players]
        self.tricks, self.leader = [0] * game.players, 0

    def hand(self, seat):
        return sorted(card for card in self.dealt[seat :: self.players] if card not in self.played)

    def trick(self):
        return self.played[len(self.played) - len(self.played) % self.players :]

    def current_player(self):
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        if len(self.dealt) < self.size:
            return pyspiel.PlayerId.CHANCE
        return (self.leader + len(self.played)) % self.players

    def is_terminal(self):
        return len(self.played) == self.size

    def chance_outcomes(self):
        deck = [card for card in range(len(SUITS) * RANKS) if card not in self.dealt]
        return [(card, 1 / len(deck)) for card in deck]

    def _legal_actions(self, player):
        hand, trick = self.hand(player), self.trick()
        return [card for card in hand if trick and card // RANKS == trick[0] // RANKS] or hand

    def _apply_action(self, card):
        if len(self.dealt) < self.size:
            self.dealt.append(card)
            return
        trick = [*self.trick(), card]
        self.played.append(card)
        if len(trick) == self.players:
            best = max(card for card in trick if card // RANKS == trick[0] // RANKS)
            self.leader = (self.leader + trick.index(best)) % self.players
            self.tricks[self.leader] += 1

    def _action_to_string(self, player, card):
        return f"{'deal' if player == pyspiel.PlayerId.CHANCE else 'play'} {name(card)}"

    def returns(self):
        return [float(count) * self.is_terminal() for count in self.tricks]

    def information_state_string(self, player):
        """All that this seat knows, and nothing else. `ismcts` needs no more than this."""
        hand, played = (" ".join(map(name, cards)) for cards in (self.hand(player), self.played))
        return f"seat {player} holds {hand}; played {played}; tricks {self.tricks}"

    def __str__(self):
        return "\n".join(self.information_state_string(seat) for seat in range(self.players))
