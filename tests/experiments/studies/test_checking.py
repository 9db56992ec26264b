"""`durbar check` passes sound games, and explains each way of breaking one."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.experiments import check
from durbar.experiments.cli.main import app

EXAMPLES = Path(__file__).parents[3] / "examples"
SOURCES = {name: (EXAMPLES / name / f"{name}.py").read_text() for name in ("tricks", "hog")}
SEEN = 'return f"seat {player} holds {hand}; played {played}; tricks {self.tricks}"'
RESAMPLING = "    def resample_from_infostate(self, *_): return self.child(self.legal_actions()[0])\n    def __str__"
LOADED_DIE = """@entry
def sample_chance(state: State, rules: Rules, random: Random) -> int:
    return below(random, 5)

class Hog(ruleset.Ruleset[State, Rules]):
    sample_chance = sample_chance"""


@pytest.fixture
def altered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, old="", new=""):
        assert old in SOURCES[name]
        head = "import random\nfrom durbar.engine.randomness import Random, below\nSHARED = [0] * 4\n"
        Path(f"{name}.py").write_text(head + SOURCES[name].replace(old, new))
        return {"tricks": "tricks:Tricks", "hog": "hog:Hog(goal=20)"}[name]

    return write


@pytest.mark.parametrize("game", ["tricks", "hog", "ra(players=2,ra_limit=3)", "leduc_poker", "goofspiel(num_cards=4)"])
def test_sound_games_pass(altered, game):
    found = check(altered(game) if game in SOURCES else game, games=5)
    assert len(found) >= 7 and found["passed"].all(), found["failure"].sum()


@pytest.mark.parametrize(
    ("name", "old", "new", "claim", "explanation"),
    [
        ("tricks", "1 / len(deck)", "1 / 18", "Random games", "odds add up to 0.944"),
        ("tricks", " or hand\n", "\n", "Random games", "no legal actions"),
        ("tricks", "return sorted(", "return list(", "Random games", "ascending"),
        ("tricks", "max_game_length=self.players * self.cards", "max_game_length=5", "Random games", "length of 5"),
        ("tricks", "num_distinct_actions=deck", "num_distinct_actions=9", "Random games", "below 9"),
        (
            "tricks",
            "trick.index(best)",
            "trick.index(99)",
            "Random games",
            r"ValueError.*tricks.py, line \d+.*\nAfter 15",
        ),
        ("tricks", "utility_sum=self.cards", "utility_sum=0", "Returns", "do not add up to the stated 0"),
        ("tricks", "max_utility=self.cards", "max_utility=1", "Returns", "not within"),
        ("tricks", "self.tricks[self.leader] +=", "self.tricks[random.randrange(3)] +=", "The same", "chance node"),
        ("tricks", SEEN, SEEN + " + str(SHARED.append(0) or len(SHARED))", "A copy", "clone differs"),
        ("tricks", "} {name(card)}", "} {card // RANKS}", "The choices", "called 'deal 0'"),
        ("tricks", SEEN, 'return f"{played}"', "What a seat", "add what it knows"),
        ("tricks", SEEN, 'return f"{self.dealt} {played}"', "Something is hidden", "would see all the cards"),
        ("tricks", "    def __str__", RESAMPLING, "Search", "can tell from the true one"),
        (
            "hog",
            "    return to_move(state, rules)",
            "    return TERMINAL if state.turns > 3 else to_move(state, rules)",
            "Turns",
            "but to_move gives",
        ),
        ("hog", "1 + state.turns // rules.players", "1 + state.total", "Turns", "period fell"),
        ("hog", "state.scores[seat], 1", "state.scores[seat], 0", "Turns", "final ranks"),
        ("hog", "    seen.total =", "    state.turns += 1\n    seen.total =", "The rules", "other than apply"),
        ("hog", "class Hog(ruleset.Ruleset[State, Rules]):", LOADED_DIE, "Any sample_chance", "outcome 5 0.0% of the"),
        ("hog", '"scores": scores', '"scores": set(scores)', "Views", "plain dicts"),
    ],
)
def test_each_failure_is_explained(altered, name, old, new, claim, explanation):
    found = check(altered(name, old, new))["failure"]
    assert re.search(explanation, found[found.index.str.startswith(claim)].iloc[0]), found.to_dict()


def test_secrets_that_can_be_counted_are_noted(altered):
    counted = 'return f"{self.dealt} {played} {hand}, with {self.tricks[player]} tricks"'  # and not its rivals' tricks
    notes = {seen: check(altered("tricks", SEEN, seen), games=3) for seen in (SEEN, counted)}
    assert notes[SEEN]["note"].sum() == ""
    assert notes[counted]["passed"].all() and "can simply be counted" in notes[counted]["note"].sum()


def test_the_command(altered):
    passed = CliRunner().invoke(app, ["check", altered("tricks")])
    assert passed.exit_code == 0 and "passed all 11 checks" in passed.output
    failed = CliRunner().invoke(app, ["check", altered("tricks", "1 / len(deck)", "0.1")])
    assert isinstance(failed.exception, InputError) and "FAILED  Random games end" in failed.output
