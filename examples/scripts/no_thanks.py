from durbar.engine import Script


class NoThanks(Script):
    """Take the card, or pay a chip to pass it on. A run counts only its lowest card."""

    players: int = 4  # annotated attributes are the game's parameters
    chips: int = 11
    lowest_wins = True

    def set_up(self):  # may be a generator too, to deal
        self.deck, self.seat = set(range(3, 36)), 0
        self.purses = [self.chips] * self.players
        self.cards = [set() for _ in range(self.players)]

    def turn(self):
        self.card = yield self.chance(sorted(self.deck))
        self.deck.remove(self.card)
        self.pot = 0
        while self.purses[self.seat] and (yield self.choose(self.seat, ["take", "pay"])) == "pay":
            self.purses[self.seat] -= 1
            self.points[self.seat] += 1
            self.pot += 1
            self.seat = (self.seat + 1) % self.players
        mine = self.cards[self.seat]
        cost = (0 if self.card - 1 in mine else self.card) - (self.card + 1 if self.card + 1 in mine else 0)
        mine.add(self.card)
        self.purses[self.seat] += self.pot
        self.points[self.seat] += cost - self.pot

    def is_over(self):  # asked between turns
        return len(self.deck) == 9

    def view(self, seat):  # all that this seat can see now
        return {"card": self.card, "pot": self.pot, "chips": self.purses[seat], "cards": self.cards}
