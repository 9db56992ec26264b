"""A user's own game, from a file beside the config, through every command."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from durbar.engine import InputError, load_game
from durbar.experiments import load_results, run
from durbar.experiments.cli.main import app

EXAMPLES = Path(__file__).parents[3] / "examples"
TRICKS = {"game": "tricks:Tricks(players=2)", "agents": ["ismcts(simulations=4)", "random"], "games": 6}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    for name in "tricks", "hog":
        shutil.copy(EXAMPLES / name / f"{name}.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def durbar(*words, typed=None):
    result = CliRunner().invoke(app, list(words), input=typed)
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(("game", "vary"), [("tricks:Tricks", "cards"), ("hog:Hog", "goal")])
def test_a_sweep_is_reported_without_the_code_and_replayed_from_its_copy(
    desk, tmp_path_factory, monkeypatch, game, vary
):
    (desk / "c.toml").write_text(f'game = "{game}"\nagents = ["random"]\ngames = 12\n[sweep]\n"game.{vary}" = [2, 3]')
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    results = run(desk / "c.toml", "out", workers=0)
    assert results["variant"].nunique() == 2 and results["game_id"].nunique() == 24
    module = game.partition(":")[0]
    (desk / f"{module}.py").unlink()
    durbar("replay", "out", "3")
    assert "replay-3.html" in {path.name for path in Path("out").iterdir()}
    code = f"""
import sys
from durbar.experiments.cli.main import app
for words in ["report", "out"], ["analyse", "out", "seats"], ["analyse", "out", "actions"]:
    app(words, standalone_mode=False)
assert "{module}" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    assert module.title() in Path("out/report.html").read_text()


@pytest.mark.parametrize("edited", ["tricks.py", "ranks.txt", "suits.py"])
def test_an_edited_game_does_not_extend_its_old_run(desk, edited):
    (desk / "ranks.txt").write_text("6")
    (desk / "suits.py").write_text("SUITS = 'CHS'  # 6")
    reading = "from suits import SUITS\nRANKS = int(open('ranks.txt').read())  # 6"
    edit(desk / "tricks.py", 'SUITS, RANKS = "CHS", 6', reading)
    first = run(TRICKS, "out", workers=0)
    assert run(TRICKS | {"games": 8}, "out", workers=0)[: len(first)].equals(first)
    assert {path.name for path in Path("out/bots").iterdir()} == {"tricks.py", "ranks.txt", "suits.py"}
    edit(desk / edited, "6", "5")
    with pytest.raises(InputError, match="the game's source"):
        run(TRICKS | {"games": 10}, "out", workers=0)
    assert load_game("tricks:Tricks").num_distinct_actions() == (15 if edited == "ranks.txt" else 18)


def test_a_person_sees_only_their_own_hand_and_can_save_the_game(desk):
    said = durbar("play", "tricks:Tricks(players=2,cards=2)", "--seed", "1", "--save", "g.json", typed="hint\n1\n1\n")
    assert "seat 0 holds" in said and "seat 1 holds" not in said and "The game is over" in said
    assert sorted(re.findall(r"deal (\w+)", said)) == sorted(re.search(r"seat 0 holds (.*?);", said)[1].split())
    durbar("replay", "g.json")
    edit(desk / "tricks.py", "max(card for", "min(card for")
    assert "has changed since" in str(CliRunner().invoke(app, ["replay", "g.json"]).exception)


@pytest.mark.parametrize(
    ("game", "edits", "message"),
    [
        ("tricks:Trick", {}, "did you mean 'Tricks'"),
        ("tricks:State", {}, "is not a game"),
        ("tricks.py:Tricks", {}, "not a module's name"),
        ("tricks:Tricks(card=2)", {}, "did you mean 'cards'"),
        ("tricks:Tricks(cards=9)", {}, r"cannot deal 3 hands of 9 .*tricks.py, line \d+"),
        ("tricks:Tricks", {"+= 1": "+= one"}, r"NameError.*tricks.py, line \d+"),
        ("hog:Hog", {'"hog"': '"ra"'}, "has the name of another game"),
        ("hog:Hog", {"1 + state.turns // rules.players": "7 // (rules.goal - 100)"}, r"hog.py, line \d+: division by"),
    ],
)
def test_mistakes_are_named(desk, game, edits, message):
    for old, new in edits.items():
        edit(desk / f"{game.partition(':')[0]}.py", old, new)
    with pytest.raises(InputError, match=message):
        run({"game": game, "agents": ["random"], "games": 2}, "out", workers=0)


@pytest.mark.parametrize(
    ("game", "agent"),
    [
        ("misere(game=tic_tac_toe())", "mcts(simulations=5)"),
        ("misere(game=ra(players=2,ra_limit=2))", "openspiel_mcts(simulations=3)"),
        ("misere(game=misere(game=python_tic_tac_toe))", "mcts(simulations=5)"),
        ("misere(game=tricks:Tricks(players=2,cards=2))", "random"),
        ("python_tic_tac_toe", "mcts(simulations=5)"),
        ("turn_based_simultaneous_game(game=goofspiel(num_cards=4))", "ismcts(simulations=5)"),
        ("goofspiel(num_cards=4)", "random"),
        ("restricted_nash_response(game=kuhn_poker)", "random"),
        ("normal_form_extensive_game(game=kuhn_poker)", "random"),
        ("liars_dice_ir", "random"),
        ("negotiation", "random"),
        ("tarok", "random"),
    ],
)
def test_openspiels_games_play_and_replay(desk, game, agent):
    config = {"game": game, "agents": [agent], "games": 4, "record_actions": 2}
    assert run(config, "out", workers=0).equals(run(config, "again", workers=0))
    assert load_results("out")["game_id"].nunique() == 4
    durbar("replay", "out", "3", "--save", "g.json")
    durbar("replay", "g.json")
    durbar("report", "out")


def test_a_game_that_the_script_registered(desk):
    code = """
import pyspiel, tricks
from durbar.experiments import run
from durbar.experiments.tournament.planning import plan
config = {"game": "tricks(players=2)", "agents": ["random"], "games": 2}
pyspiel.register_game(tricks.TYPE, tricks.Tricks)
print(plan(config).variants[0].game, *plan(config).files)

class Mine(tricks.Tricks): pass
def altered(params):
    (game := tricks.Tricks(params)).cards = 2
    return game
for make in Mine, altered:
    pyspiel.register_game(tricks.TYPE, make)
    print(run(config, make.__name__, workers=0)["length"].max())
    try: run(config, "out", workers=1)
    except ValueError as error: print("from the calling script" in str(error))
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    expected = ["tricks:Tricks(players=2,cards=4)", "bots/tricks.py", "16", "True", "8", "True"]
    assert printed.stdout.replace("cards=4,players=2", "players=2,cards=4").split() == expected, printed.stderr
