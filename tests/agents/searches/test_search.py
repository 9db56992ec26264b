"""Whatever evaluates its leaves, a tree search reports each move at its root."""

import pytest

from durbar.agents.registry import load_agent
from durbar.engine.compiled import address_of
from tests.vault import GAMBLE, JAMMED, ODDS, dealt


@pytest.mark.parametrize(
    "spec", ["mcts(simulations=4000,exploration=20)", "net(path={},simulations=4000,exploration=20)"]
)
def test_every_root_move_has_its_visits_and_values(vault, network_for, saved, spec):
    agent = load_agent(spec.format(saved(network_for(vault, scale=0))), vault)
    state = dealt(vault, 1, JAMMED)
    action, _, moves = agent.search.root(address_of(state.position.state), 0)
    assert action == GAMBLE and moves["action"].tolist() == state.legal_actions() and moves["visits"].sum() == 4000
    assert moves["values"][GAMBLE, :3] == pytest.approx([0, ODDS, 1 - ODDS], abs=0.04)
    assert moves["values"][:GAMBLE, 1] == pytest.approx([0, 0, 0], abs=0.01)
