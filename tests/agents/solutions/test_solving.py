from pathlib import Path

import numpy as np
import pytest

from durbar.agents.registry import load_agent
from durbar.agents.solutions import solving
from durbar.agents.solutions.graph import TooLargeError
from durbar.agents.solutions.solving import best_response
from durbar.engine.games import playable
from durbar.engine.inputs import InputError
from durbar.experiments.tournament.duels import duel
from tests.guess import OPEN, write_game
from tests.solved import great_rolled_ones, pig

ROOT = Path(__file__).parents[3]
FOLDERS = [ROOT / "examples/hog", ROOT / "examples/tricks", ROOT / "tests/solved"]


@pytest.fixture(autouse=True)
def own_solutions(tmp_path, monkeypatch):
    monkeypatch.setattr(solving, "cache_root", lambda: tmp_path)


def optimal(spec, parameters=""):
    return load_agent(f"optimal({parameters})", playable(spec, folders=FOLDERS).game)


@pytest.mark.long
def test_the_independent_solvers_give_the_published_figures():
    assert pig.solve()[0][0, 0, 0, 0] == pytest.approx(0.53059, abs=1e-5)
    assert pig.solve()[0][0, 0, 4, 0] == pytest.approx(0.50159, abs=1e-5)
    assert great_rolled_ones.solve()[0][0, 0, 0] == pytest.approx(0.44955, abs=1e-5)
    assert great_rolled_ones.solve()[0][0, 3, 0] == pytest.approx(0.4955, abs=1e-4)


@pytest.mark.parametrize("spec", ["pig(winscore=20)", "hog:Hog(goal=20)"])
def test_a_dice_race_has_the_value_that_another_solver_finds(spec):
    assert optimal(spec).solution.facts.wins[0] == pytest.approx(pig.solve(20)[0][0, 0, 0, 0], abs=1e-6)


def test_so_has_a_game_in_python_that_counts_its_turns():
    facts = optimal("great_rolled_ones:GreatRolledOnes(goal=9)").solution.facts
    assert facts.wins[0] == pytest.approx(great_rolled_ones.solve(9)[0][0, 0, 0], abs=1e-6)


@pytest.mark.parametrize(("spec", "returns"), [("tic_tac_toe", 0), ("dots_and_boxes", 1), ("kuhn_poker", -1 / 18)])
def test_known_values(spec, returns):
    facts = optimal(spec).solution.facts
    assert facts.returns[0] == pytest.approx(returns, abs=1e-4) and facts.exploitability < 1e-3


def test_it_never_loses_a_drawn_game():
    player = optimal("tic_tac_toe")
    assert duel(player, load_agent("random", player.game), 200, [0]).wins.min() == 0.5


def test_its_compiled_player_moves_as_another_solver_would():
    player = optimal("hog:Hog(goal=20)")
    played = duel(player, load_agent("pig:Perfect(goal=20)", player.game, FOLDERS), 200, [0])
    assert np.array_equal(played.wins.sum(axis=1), np.ones(100))  # the same dice, from both seats


def test_a_best_response_to_a_rule_is_exact():
    game = playable("pig(winscore=20)")
    found = best_response(game, "wins", lambda state: [(pig.Holder(game, 0, 0, limit=5).step(state), 1.0)])
    assert np.mean(found.facts.wins) == pytest.approx(pig.best_response_to_holding(5, 20), abs=1e-6)


def test_a_best_response_does_not_see_hidden_cards():
    found = best_response(playable("kuhn_poker"), "returns", lambda state: [(0, 0.5), (1, 0.5)])
    assert np.mean(found.facts.returns) == pytest.approx(11 / 24)  # OpenSpiel's tests


@pytest.mark.parametrize("spec", ["connect_four", "chess", "ra"])
def test_a_large_game_is_refused_with_its_size(spec):
    with pytest.raises(TooLargeError, match=r"too large to solve: it has more than [\d,]+ positions.*durbar train"):
        optimal(spec)


def test_hidden_hands_need_two_seats():
    with pytest.raises(TooLargeError, match="only a zero-sum game for two"):
        optimal("tricks:Tricks")


def test_a_game_is_solved_once_and_again_if_the_file_is_damaged(capsys):
    path = Path(optimal("pig(winscore=5)").parameters["path"])
    optimal("pig(winscore=5)")
    assert capsys.readouterr().err.count("Solving") == 1
    path.write_bytes((whole := path.read_bytes())[:-9])
    optimal("pig(winscore=5)")
    assert path.read_bytes() == whole


def test_a_solution_of_another_game_is_refused():
    path = optimal("pig(winscore=5)").parameters["path"]
    with pytest.raises(InputError, match="plays differently"):
        optimal("pig(winscore=6)", f"path={path}")


def test_another_head_start_is_solved_from_the_positions_of_the_last(monkeypatch):
    optimal("great_rolled_ones:GreatRolledOnes(goal=9)")
    monkeypatch.setattr(solving, "check_size", lambda *_: None)
    built, build = [], solving.build_graph
    monkeypatch.setattr(solving, "build_graph", lambda *given, **more: built.append(more) or build(*given, **more))
    for first, second in (2, 0), (3, 0), (0, 1):
        facts = optimal(
            f"great_rolled_ones:GreatRolledOnes(goal=9,head_start_0={first},head_start_1={second})"
        ).solution.facts
        assert facts.wins[0] == pytest.approx(great_rolled_ones.solve(9)[0][0, first, second], abs=1e-6)
    assert len(built) == 3 and all(built)


@pytest.mark.parametrize(
    "edit",
    [("def make_py_observer", "def unused"), ("return state.information_state_string(player)", "return str(state)")],
    ids=["no observer", "an observer that tells all"],
)
def test_a_game_in_python_is_solved_by_its_information_state_strings(edit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loaded = "(card, 1 / self.cards)", "(card, (card + 1) / 10)"  # so it is best to name the last card
    facts = load_agent("optimal", playable(write_game(edit, loaded)).game).solution.facts
    assert facts.wins == pytest.approx([0.4, 0.6], abs=1e-3) and facts.exploitability < 1e-3


def test_an_edit_to_a_rare_payoff_in_a_data_file_is_solved_anew(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name = write_game(
        *OPEN,
        ("(card, 1 / self.cards) for card in range(self.cards)", "(0, 0.9999), (1, 0.0001)"),
        ("(1.0 if", "(prize(self.past) if"),
        (
            "class Guess",
            'def prize(past):\n    return float(open("pr" + "ize").read()) if 1 in past else 1.0\n\nclass Guess',
        ),
    )
    for prize in 1, 0.5, 1:
        Path("prize").write_text(str(prize))
        facts = load_agent("optimal(objective=returns)", playable(name).game).solution.facts
        assert facts.returns[0] == pytest.approx(0.9999 + 0.0001 * prize, abs=1e-9)
    assert capsys.readouterr().err.count("Solving") == 2


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("[won, -won]", "[won, 0.0]"), "add up to -1 in one game and 1 in another"),
        (("list(range(self.cards))", "list(range(self.past[0], self.cards))"), "have different legal actions"),
    ],
)
def test_a_mistake_that_cfr_cannot_take_is_named(edit, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        solving.solve(playable(write_game(edit)), "wins")
