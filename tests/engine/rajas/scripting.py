"""Positions set up field by field, and then played with action strings."""

from functools import cache

from durbar.engine.adapter.position import Position
from durbar.engine.kernel import CHANCE
from durbar.engine.rajas import state as s
from durbar.engine.rajas.game import Rajas
from durbar.engine.rajas.province import lay_tile, yields_reached


@cache
def variant(**parameters):
    return Rajas(parameters)


def roads_mask(sides):
    return sum(1 << "NESW".index(side) for side in sides)


class Table:
    """The first turn of a game in which nobody holds dice. The top tiles are the cheapest: B01, B07, B12, G01, ..."""

    def __init__(self, **parameters):
        self.ruleset = variant(**parameters)
        position = Position(self.ruleset)
        while not position.state.round:
            position.apply(position.choices()[0])
        self.state, self.rules = position.state, self.ruleset.rules
        for seat in range(self.rules.players):
            self.set(seat, dice="")

    def set(self, seat=0, *, dice=None, karma=None, **fields):
        """`dice` reads like "b2 b3 p5"."""
        player = self.state.players[seat]
        if dice is not None:
            for colour, faces in enumerate(player.hand.dice):
                self.state.supply[colour] += sum(faces)
            player.hand = s.Hand(karma=player.hand.karma, size=len(dice.split()))
            for initial, face in dice.split():
                player.hand.dice["bgop".index(initial)][int(face)] += 1
                self.state.supply["bgop".index(initial)] -= 1
        if karma is not None:
            player.hand.karma = karma
        for name, value in ({"most_money": fields.get("money", player.most_money)} | fields).items():
            setattr(player, name, value)
        return self

    def tile(self, name):
        return next((n, face) for n, face in enumerate(self.ruleset.components.tiles.faces, 1) if face.id == name)

    def show(self, name):
        number, face = self.tile(name)
        self.state.display[face.stack] = number
        self.state.hidden[face.stack] &= ~(1 << number - self.rules.first_tiles[face.stack])
        return self

    def lay(self, name, row, column, sides, seat=0):
        province, cell, roads = self.state.players[seat].province, row * s.WIDTH + column, roads_mask(sides)
        province.reached |= yields_reached(province, self.rules, cell, roads)
        lay_tile(province, self.rules, self.tile(name)[0], cell, roads)
        return self

    def position(self):
        return Position(self.ruleset, self.state)

    def play(self, *actions):
        """The tiles that purchases reveal need not be named."""
        position = self.position()
        for action in actions:
            position.play(action)
            if position.mover == CHANCE and position.state.phase == s.REVEALING:
                position.apply(position.choices()[0])
        self.state = position.state
        return self

    def idle(self, turns):
        """Turns that change nothing for their players, who hold no markets."""
        for _ in range(turns):
            self.state.used[s.OUTER_TERRACE], player = 0, self.state.players[self.state.seat]
            if not player.hand.size:
                player.money -= 2
            self.play("outer_terrace")
        return self

    def legal(self, kind=""):
        position = self.position()
        return [string for string in map(position.string, position.choices()) if string.startswith(kind)]

    def view(self):
        return self.ruleset.view(self.state)

    def seat(self, seat=0, *keys):
        seen = self.view()["seats"][seat]
        return tuple(seen[key] for key in keys) if keys else seen

    def waiting_for(self):
        return self.view()["turn"], self.view()["phase"]
