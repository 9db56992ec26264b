from math import comb

from durbar.engine import Script

DICE, BUST = 5, 3
# By the number of dice that are rolled: the ways in which none of them, one of them, and so on can show a 1.
WAYS = [[comb(dice, ones) * 5 ** (dice - ones) for ones in range(dice + 1)] for dice in range(DICE + 1)]


class GreatRolledOnes(Script):
    """Roll on, or hold. Ones are set aside and every other die adds a point, but the third 1 loses the turn's total.

    The seats have equal turns: once the first has the goal, the second must pass that score.
    """

    goal: int = 50

    def set_up(self):
        self.seat = 0

    def turn(self):
        self.total = self.ones = 0
        while True:
            dice = DICE - self.ones
            _, ones = yield self.chance([("ones", count) for count in range(dice + 1)], WAYS[dice])
            self.ones += ones
            self.total += dice - ones
            if self.ones >= BUST:
                self.show("The turn is lost.")
                break
            if (yield self.choose(self.seat, ["roll", "hold"])) == "hold":
                self.points[self.seat] += self.total
                break
        self.seat = 1 - self.seat

    def is_over(self):
        return self.seat == 0 and max(self.points) >= self.goal

    def winners(self):
        return [1] if self.points[1] > self.points[0] else [0]

    def view(self, seat):
        return {"total": self.total, "ones": self.ones, "if held": self.points[self.seat] + self.total}
