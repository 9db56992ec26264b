import pytest

from durbar.engine.inputs import InputError
from durbar.experiments.analysis.matchups import alpha_rank


@pytest.mark.filterwarnings("ignore:Seat and strength")
def test_alpha_rank_spreads_over_a_cycle_and_drops_what_it_dominates(table):
    beats = [("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")]
    beats += [(name, "dud") for name in ("rock", "paper", "scissors")]
    ranked = alpha_rank(table([[1, 0]] * 6, beats))
    assert ranked.loc[["rock", "paper", "scissors", "dud"], "mass"].tolist() == pytest.approx(
        [1 / 3] * 3 + [0], abs=0.01
    )
    with pytest.raises(InputError, match="never met"):
        alpha_rank(table([[1, 0]] * 5, beats[:5]))


def test_alpha_rank_uses_whole_tables_where_it_has_them(round_robin, random):
    ranked = alpha_rank(round_robin(random, {"a": 0, "b": 2, "c": 1}, 3, 100))
    assert ranked.index[0] == "b" and ranked["mass"].iloc[0] > 0.9
    assert ranked["mass"].sum() == pytest.approx(1)
    assert set(ranked["model"]) == {"tables"}
