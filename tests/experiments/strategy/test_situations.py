from pathlib import Path

import pytest

from durbar.engine import InputError
from durbar.experiments import advise
from durbar.experiments.strategy.situations import read_situation
from tests.guess import OPEN, write_game


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(game, then):
    Path("table.toml").write_text(f'game = "{game}"\nthen = {then}')
    return "table.toml"


def test_a_stock_game_is_advised_on_after_the_actions_so_far():
    table = advise(written("tic_tac_toe", ["x(0,0)", "O(1,1)", "x(0,1)"]), "optimal")
    assert table.index[0] == "o(0,2)" and table["win"].tolist() == [0.5, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("spec", ["{}", "misere(game={})"])
def test_a_module_that_came_with_the_file_needs_consent(spec):
    name = write_game(*OPEN, ("import random", f"open('RAN', 'w').close()  # {Path.cwd()}"))
    with pytest.raises(InputError, match="--trust"):
        read_situation(written(spec.format(name), ["card 2"]))
    assert not Path("RAN").exists()
    assert read_situation("table.toml", True).history() == [2]


@pytest.mark.parametrize(
    ("then", "cause"),
    [
        (["x(0,0)", "o(0,0)"], r"table.toml: then: .*o\(0,0\)"),
        ("[4]", "should list action strings"),
        (["x(0,0)", "o(1,0)", "x(0,1)", "o(1,1)", "x(0,2)", "o(1,2)"], "the game is over before"),
    ],
)
def test_impossible_actions_are_refused(then, cause):
    with pytest.raises(InputError, match=cause):
        read_situation(written("tic_tac_toe", then))
