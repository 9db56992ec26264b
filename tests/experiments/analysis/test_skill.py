import numpy as np
import pandas as pd
import pytest

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.skill import skill_ladder

TEN_TIMES = np.log(10)  # 400 Elo


def test_a_ladder_comes_from_one_tournament_or_from_a_sweep(round_robin, random):
    strengths = {"mcts(simulations=100)": TEN_TIMES / 2, "heuristic": 0, "mcts(simulations=10)": -TEN_TIMES / 4}
    ladder = skill_ladder(round_robin(random, strengths, 2, 1500))
    assert ladder.droplevel("agent")["rating"].to_dict() == pytest.approx(
        {("mcts", 10): -100, ("mcts", 100): 200}, abs=20
    )

    sweep = pd.concat(
        round_robin(random, {"strong": strength, "plain": 0}, 2, 1500).assign(variant=label, run_id=label)
        for label, strength in [("few", 0), ("many", TEN_TIMES / 2)]
    )
    specs = {("few", "strong"): "flat_mc(simulations=5)", ("many", "strong"): "flat_mc(simulations=50)"}
    assert skill_ladder(sweep, specs)["rating"].tolist() == pytest.approx([0, 200], abs=20)
    with pytest.raises(InputError, match="search agents"):
        skill_ladder(sweep)
