from durbar.engine import Script

DECK = [f"{rank}{suit}" for rank in range(1, 7) for suit in "CHS"]


class Tricks(Script):
    """Follow suit if you can. The highest card of the suit led takes the trick, and leads next. Most tricks win."""

    players: int = 3
    cards: int = 4

    def set_up(self):
        deck = list(DECK)
        self.hands = [set() for _ in range(self.players)]
        self.played, self.leader = set(), 0
        for seat in list(range(self.players)) * self.cards:
            card = yield self.chance(deck, seen_by=[seat])
            deck.remove(card)
            self.hands[seat].add(card)

    def turn(self):
        self.trick = []
        for step in range(self.players):
            seat = (self.leader + step) % self.players
            card = yield self.choose(seat, self.following(self.hands[seat]) or self.hands[seat])
            self.hands[seat].remove(card)
            self.trick.append(card)
        self.played.update(self.trick)
        self.leader = (self.leader + self.trick.index(max(self.following(self.trick)))) % self.players
        self.points[self.leader] += 1

    def following(self, cards):
        return [card for card in cards if self.trick and card[1] == self.trick[0][1]]

    def is_over(self):
        return not any(self.hands)

    def view(self, seat):
        return {"hand": self.hands[seat], "trick": self.trick, "played": self.played}
