"""Scripts for the tests: the examples, and files that a test writes."""

import re
import textwrap
from pathlib import Path

from durbar.engine import load_game

EXAMPLES = Path(__file__).parents[2] / "examples/scripts"
NO_THANKS, ROLLED_ONES = "no_thanks:NoThanks", "great_rolled_ones:GreatRolledOnes"
TRICKS, CUSTOMS = "tricks:Tricks", "customs_house:CustomsHouse"
# Each seat holds a card. Seat 0 passes, or bets a point on having the higher one.
DUEL = """
from durbar.engine import Script


class Duel(Script):
    def set_up(self):
        self.cards, self.is_done = [], False
        for seat in range(2):
            card = yield self.chance([card for card in "JQK" if card not in self.cards], seen_by=[seat])
            self.cards.append(card)

    def turn(self):
        move = yield self.choose(0, ["pass", "bet"])
        answer = yield self.choose(1, ["fold", "call"])
        higher = max(range(2), key=lambda seat: "JQK".index(self.cards[seat]))
        self.points[higher if answer == "call" else 0] += 1 + (move == "bet")
        self.is_done = True

    def is_over(self):
        return self.is_done

    def view(self, seat):
        return {
            "card": self.cards[seat],
        }
"""


def example(spec):
    return load_game(spec, folders=[EXAMPLES])


def write(folder, text, *edits):
    """Returns the game's name, and the number of the line that is marked HERE, if one is."""
    text = textwrap.dedent(text)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    module = re.sub(r"\W", "_", folder.name)
    (folder / f"{module}.py").write_text(text)
    line = next((number for number, line in enumerate(text.splitlines(), 1) if "# HERE" in line), None)
    return f"{module}:{re.search(r'class (.+?)[(]Script', text)[1]}", line


def written(folder, text, *edits, parameters=""):
    return load_game(write(folder, text, *edits)[0] + parameters, folders=[folder])


def after(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(state.string_to_action(str(move)))
    return state
