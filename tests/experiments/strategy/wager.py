"""A game in which the move that wins most often is not the one that returns most."""

from durbar.engine import Script


class Wager(Script):
    """Seat 0 takes 1, or gambles on 10 at odds of one in four and otherwise loses 1. Seat 1 then takes 0 or 0.5.

    So the gamble returns 1.75, and wins a quarter of the games; the sure point wins them all.
    """

    objective = "returns"

    def set_up(self):
        self.turns = 0

    def turn(self):
        if self.turns:
            self.points[1] += (yield self.choose(1, ["nothing", "half"])) == "half" and 0.5
        elif (yield self.choose(0, ["sure", "gamble"])) == "sure":
            self.points[0] += 1
        else:
            self.points[0] += yield self.chance([10, -1, -1, -1])
        self.turns += 1

    def is_over(self):
        return self.turns == 2
