import numpy as np

from durbar.agents.solutions.bare import BareRules, quickest
from durbar.agents.solutions.graph import build_graph
from durbar.agents.solutions.rules import OBSERVATION, rules_of
from durbar.engine.games import playable
from tests.solved import great_rolled_ones


def rules():
    return rules_of(playable(f"{great_rolled_ones.__name__}:GreatRolledOnes(goal=5)"), OBSERVATION)


def test_bare_states_give_the_graph_that_real_ones_do():
    bare = quickest(real := rules())
    assert isinstance(bare, BareRules)
    for one, other in zip(build_graph(bare, 10**6), build_graph(real, 10**6), strict=True):
        np.testing.assert_array_equal(one, other)


def test_a_state_that_reads_its_history_is_not_stepped_bare(monkeypatch):
    monkeypatch.setattr(great_rolled_ones.State, "__str__", lambda state: str(state.history()))
    assert quickest(real := rules()) is real
