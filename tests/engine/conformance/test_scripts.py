"""`check` explains each mistake in a script, with its line."""

import pytest

from durbar.engine import InputError
from durbar.engine.conformance import scripts
from durbar.engine.script import survey
from durbar.experiments import check, run
from tests.engine.scripting import CUSTOMS, DUEL, EXAMPLES, NO_THANKS, TRICKS, write, written

MOVE = 'move = yield self.choose(0, ["pass", "bet"])'
DEAL = 'yield self.chance([card for card in "JQK" if card not in self.cards], seen_by=[seat])'
IMPORT = "from durbar", "import random\nimport numpy as np\nfrom random import choice\nSEEN = []\nfrom durbar"
MISTAKES = {
    "a view of every hand": ("never saw: 'all'", ('"card":', '"all": self.cards,  # HERE\n"card":')),
    "a view of the rival's card": ("never saw", ("self.cards[seat],", 'self.cards[1 - seat] == "K",  # HERE')),
    "a view that writes": (
        "changes the game",
        ("def view(self, seat):", "def view(self, seat):  # HERE\n        self.cards.append(0)"),
    ),
    "a view of an object": (
        "holds a object",
        ("seat):\n        return {", "seat):  # HERE\n        return {0: object(),"),
    ),
    "a view too early": ("AttributeError", ("self.cards[seat],", "self.pot,  # HERE")),
    "random": ("uses random", (DEAL, 'random.choice("JQK")  # HERE')),
    "random by another name": ("uses random", (DEAL, 'choice("JQK")  # HERE')),
    "numpy's random": ("uses random", (DEAL, '"JQK"[np.random.randint(3)]  # HERE')),
    "a global that changes": (
        "differ between two runs",
        (MOVE, 'SEEN.append(0)\n        move = yield self.choose(0, ["bet", len(SEEN)])  # HERE'),
    ),
    "the order of a set": (
        "differ between runs",
        (MOVE, 'move = yield self.choose(0, list({"a", "b", "c", "d", "e", "f", "g", "h"})[:4])  # HERE'),
    ),
    "no end": ("never ends", ("self.is_done = True", "pass"), ("def is_over(self):", "def is_over(self):  # HERE")),
    "no end of a turn": ("never ends", (MOVE, 'while True:\n            yield self.choose(0, "ab")  # HERE')),
    "a loop that asks nothing": ("never ends", (MOVE, "while self.cards: move = 0  # HERE")),
    "no yield": ("without `yield`", (MOVE, 'move = self.choose(0, ["pass", "bet"])  # HERE')),
    "no yield from": (
        "without `yield from`",
        (MOVE, "move = self.ask()  # HERE"),
        ("    def is_over", '    def ask(self):\n        return (yield self.choose(0, "ab"))\n\n    def is_over'),
    ),
    "a view without return": ("no answer", ("seat):\n        return {", "seat):  # HERE\n        {")),
    "an end without return": ("no answer", ("is_over(self):\n        return ", "is_over(self):  # HERE\n        ")),
    "setup": ("name it set_up", ("def set_up(self):", "def setup(self):  # HERE")),
    "a yield of something else": ("this yields 3", (MOVE, "move = yield 3  # HERE")),
    "no such seat": ("the seats are 0 to 1", (MOVE, 'move = yield self.choose(2, "ab")  # HERE')),
    "no options": ("has no options", (MOVE, "move = yield self.choose(0, [])  # HERE")),
    "a list as an option": ("is no number", (MOVE, "move = yield self.choose(0, [[1], [2]])  # HERE")),
    "options that read alike": ("read alike", (MOVE, 'move = yield self.choose(0, [1, "1"])  # HERE')),
    "too few weights": ("2 weights", (DEAL, 'yield self.chance("JQK", [1, 2])  # HERE')),
    "a weight of NaN": ("must be finite", (DEAL, 'yield self.chance("JQ", [1, np.nan])  # HERE')),
    "an onlooker": ("seen_by is", (DEAL, 'yield self.chance("JQK", seen_by=[5])  # HERE')),
    "points of NaN": (
        "finite number",
        ("self.is_done = True", "self.is_done, self.points = True, [0, np.nan]  # HERE"),
    ),
    "winners that are no seats": (
        "must list seats",
        ("    def is_over", "    def winners(self):  # HERE\n        return [True, False]\n\n    def is_over"),
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_with_its_line(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(survey, "MOST_LINES", 10_000)
    if name != "the order of a set":
        monkeypatch.setattr(scripts, "HASH_SEEDS", ())
    cause, *edits = MISTAKES[name]
    game, line = write(tmp_path, DUEL, IMPORT, *edits)
    failures = " ".join(check(game, games=3)["failure"])
    assert cause in failures and f".py, line {line})" in failures


@pytest.mark.parametrize("game", [NO_THANKS, TRICKS, pytest.param(CUSTOMS, marks=pytest.mark.long)])
def test_the_examples_pass_and_chips_are_said_to_be_countable(game, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(scripts, "HASH_SEEDS", ("1",) if game == TRICKS else ())
    found = check(game, games=2)
    assert found["passed"].all() and ("can simply be counted" in " ".join(found["note"])) == (game == NO_THANKS)


def test_a_syntax_error_is_placed_in_the_script_alone(tmp_path):
    with pytest.raises(InputError, match=r"SyntaxError: expected ':' \([^()]*\.py, line \d+\)$"):
        written(tmp_path, DUEL, ("def turn(self):", "def turn(self)"))


@pytest.mark.parametrize("typed", ["duel.py", "duel", "games/duel.py"])
def test_a_file_given_as_a_game_is_told_how_to_name_its_class(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "duel.py").touch()
    with pytest.raises(InputError, match=r"write duel:Class$"):
        check(typed)


def test_head_starts_that_the_script_would_lose_are_refused(tmp_path):
    edit = "self.cards, self.is_done = [], False", "self.cards, self.is_done = [], False\n        self.points = [5, 5]"
    assert written(tmp_path, DUEL, edit).new_initial_state().scores() == [5, 5]
    with pytest.raises(InputError, match=r"head starts are lost.*line 8\)"):
        written(tmp_path, DUEL, edit, parameters="(head_start_1=2)")


def test_an_error_in_a_rare_line_stops_a_run_with_that_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rare = 'if (yield self.chance("ab", [1, 3000])) == "a":\n            self.cards + 1  # HERE\n        '
    game, line = write(tmp_path, DUEL, (MOVE, rare + MOVE))
    with pytest.raises(InputError, match=rf"TypeError.*line {line}\)"):
        run({"game": game, "agents": ["random"], "games": 30_000}, tmp_path / "run", workers=0)
