"""Customs House, a game that was made up to try every part of `Script`.

Each seat has two crates face down, and knows what it was dealt. A crate is worth 1 to 4, or is contraband and worth -3.
Every round opens with a sealed bribe of up to 2 points, and the highest bribe moves first. Each seat then draws a
favour and plays one of its two:

    spy       look into a rival's crate
    switch    exchange one of your crates with a rival's, without looking
    search    turn a rival's crate face up; contraband is fined 2 points, which go to you
    restock   send one of your crates back, and draw another
    seal      until your next turn nobody may touch your crates

After the last round all crates are opened and scored. With `teams`, the even seats play against the odd ones.
"""

from collections import Counter
from dataclasses import dataclass

from durbar.engine import Script

CONTRABAND, FINE, PLACES = -3, 2, ("left", "right")
GOODS = {CONTRABAND: 4, 1: 4, 2: 4, 3: 4, 4: 4}
FAVOURS = {"spy": 3, "switch": 3, "search": 2, "restock": 2, "seal": 1}  # for each seat


@dataclass
class Crate:
    value: int
    known_to: set[int]


class CustomsHouse(Script):
    players: int = 4
    rounds: int = 3
    teams: bool = False

    def set_up(self):
        self.seats, self.round, self.waiting, self.sealed = range(self.players), 0, [], set()
        self.goods = Counter(GOODS)
        self.favours = Counter({favour: count * self.players for favour, count in FAVOURS.items()})
        self.crates = [{} for _ in self.seats]
        self.hands = [[] for _ in self.seats]
        for seat in self.seats:
            for place in PLACES:
                yield from self.stock(seat, place)
            yield from self.draw(seat)

    def turn(self):
        if not self.waiting:
            yield from self.bribe()
        seat = self.waiting.pop(0)
        self.sealed.discard(seat)
        yield from self.draw(seat)
        favour = yield self.choose(seat, self.hands[seat])
        self.hands[seat].remove(favour)
        yield from getattr(self, favour)(seat) or ()
        if self.is_over():
            self.open_crates()

    def is_over(self):
        return self.round == self.rounds and not self.waiting

    def winners(self):
        sides = [self.seats[::2], self.seats[1::2]] if self.teams else [[seat] for seat in self.seats]
        totals = [sum(self.points[seat] for seat in side) for side in sides]
        return [seat for side, total in zip(sides, totals, strict=True) if total == max(totals) for seat in side]

    def view(self, seat):
        crates = [
            {place: crate.value if seat in crate.known_to else "unknown" for place, crate in own.items()}
            for own in self.crates
        ]
        return {
            "round": self.round,
            "favours": sorted(self.hands[seat]),
            "crates": crates,
            "sealed": [other in self.sealed for other in self.seats],
            "still to play": [other in self.waiting for other in self.seats],
        }

    # The parts of a round

    def stock(self, seat, place):
        value = yield self.chance(self.goods, seen_by=[seat])
        self.goods[value] -= 1
        self.crates[seat][place] = Crate(value, {seat})

    def draw(self, seat):
        favour = yield self.chance(self.favours, seen_by=[seat])
        self.favours[favour] -= 1
        self.hands[seat].append(favour)

    def bribe(self):
        """All choose at once. A tie goes to whoever sits nearest after the round's dealer."""
        self.round += 1
        bribes = []
        for seat in self.seats:
            _, amount = yield self.choose(seat, [("bribe", amount) for amount in range(3)], seen_by=[])
            bribes.append(amount)
        self.show(f"The bribes are {', '.join(map(str, bribes))}.")
        for seat in self.seats:
            self.points[seat] -= bribes[seat]
        self.waiting = sorted(self.seats, key=lambda seat: (-bribes[seat], (seat - self.round) % self.players))

    def open_crates(self):
        for seat in self.seats:
            values = [crate.value for crate in self.crates[seat].values()]
            self.show(f"The crates of seat {seat} hold {values[0]} and {values[1]}.")
            self.points[seat] += sum(values)
            for crate in self.crates[seat].values():
                crate.known_to.update(self.seats)

    # The favours

    def target(self, seat):
        """A rival's seat and crate, or None if all are sealed."""
        rivals = [other for other in self.seats if other != seat and other not in self.sealed]
        if not rivals:
            return None, None
        _, other, place = yield self.choose(seat, [("seat", other, place) for other in rivals for place in PLACES])
        return other, place

    def spy(self, seat):
        other, place = yield from self.target(seat)
        if place:
            self.crates[other][place].known_to.add(seat)
            self.show(f"That crate holds {self.crates[other][place].value}.", seen_by=[seat])

    def switch(self, seat):
        other, place = yield from self.target(seat)
        if place:
            _, own = yield self.choose(seat, [("give", own) for own in PLACES])
            self.crates[seat][own], self.crates[other][place] = self.crates[other][place], self.crates[seat][own]

    def search(self, seat):
        other, place = yield from self.target(seat)
        if place:
            crate = self.crates[other][place]
            crate.known_to.update(self.seats)
            self.show(f"That crate holds {crate.value}.")
            if crate.value == CONTRABAND:
                self.points[other] -= FINE
                self.points[seat] += FINE

    def restock(self, seat):
        _, place = yield self.choose(seat, [("return", place) for place in PLACES])
        returned = self.crates[seat][place].value
        yield from self.stock(seat, place)
        self.goods[returned] += 1

    def seal(self, seat):
        self.sealed.add(seat)
