from pathlib import Path

import pytest

from durbar.engine import InputError, load_game
from durbar.experiments import run

HOG = (Path(__file__).parents[3] / "examples/hog/hog.py").read_text()


@pytest.mark.parametrize("spec", ["universal_poker(numPlayers=3)", "connect_four(rows=0)", "hanabi(colors=0)"])
def test_parameters_that_would_kill_the_interpreter_are_refused(spec):
    with pytest.raises(InputError, match="OpenSpiel crashes on"):
        load_game(spec)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MAX_TURNS * (self.parameters.goal + 1)", "2", "past its stated length"),
        ("state.scores[seat], 1", "state.scores[seat] * 1e308 * 1e308, 1", "NaN or infinity"),
        ("1 / 6", "1 / 7", "add up to 1"),
    ],
)
@pytest.mark.parametrize("agent", ["random", "mcts(simulations=4)", "openspiel_mcts(simulations=2)"])
def test_a_compiled_games_mistakes_are_named_as_it_is_played(tmp_path, monkeypatch, old, new, message, agent):
    monkeypatch.chdir(tmp_path)
    assert old in HOG
    Path("hog.py").write_text(HOG.replace(old, new))
    with pytest.raises(InputError, match=message):
        run({"game": "hog:Hog(goal=20)", "agents": [agent], "games": 2}, "out", workers=0)
