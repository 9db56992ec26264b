from durbar.engine import Script

DECK = [(colour, value) for colour in ("blue", "green", "red") for value in range(1, 9)]


class Starter(Script):
    """Each round some cards are laid out, and every seat takes one. A card scores its value, and a bonus for each card
    of its colour that you already have. The most points win."""

    # Annotated attributes are the game's parameters, as in "starter:Starter(rounds=3)".
    players: int = 3
    rounds: int = 3
    bonus: int = 2
    rotate: bool = False  # whether the first pick passes to the left each round

    def set_up(self):
        self.deck, self.round = list(DECK), 0
        self.cards = [[] for _ in range(self.players)]

    def turn(self):
        self.offer = []
        for _ in range(self.players + 1):
            card = yield self.chance(self.deck)  # to deal a hidden card, add seen_by=[seat]
            self.deck.remove(card)
            self.offer.append(card)
        first = self.round if self.rotate else 0
        for step in range(self.players):
            seat = (first + step) % self.players
            colour, value = card = yield self.choose(seat, self.offer)
            self.points[seat] += value + self.bonus * sum(held == colour for held, _ in self.cards[seat])
            self.offer.remove(card)
            self.cards[seat].append(card)
        self.round += 1

    def is_over(self):  # asked between turns
        return self.round == self.rounds

    def view(self, seat):  # all that this seat can see now: it is drawn for people, and read by networks
        return {"round": self.round, "offer": set(self.offer), "cards": [set(cards) for cards in self.cards]}
