import numpy as np
import pytest

from durbar.engine.games import playable
from durbar.experiments import load_table, run
from durbar.experiments.analysis import moves, stages


@pytest.mark.parametrize("spec", ["ra(players=3)", "rajas(players=2)"])
def test_the_compiled_replay_agrees_with_the_plain_one(tmp_path, spec):
    results = run({"game": spec, "agents": ["heuristic"], "games": 5}, tmp_path, workers=0)
    game, recorded = playable(spec), load_table(tmp_path, "actions")
    quick = stages.from_actions(game.ruleset, results, recorded)
    plain = stages.from_trace(moves.trace(game, results, recorded), game.players)
    for field in "decisions", "scores", "ranks":
        np.testing.assert_array_equal(getattr(quick, field), getattr(plain, field))
    assert (quick.scores[:, 0] != quick.scores[:, 2]).any()
