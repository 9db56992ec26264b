"""Whatever judges its leaves, the tree reports each move at its root."""

import pytest

from durbar.agents.registry import load_agent
from durbar.agents.searches.nodes import root_moves
from durbar.agents.searches.search import Search
from durbar.engine.compiled import at
from tests.vault import GAMBLE, JAMMED, ODDS, dealt


@pytest.mark.parametrize(
    "spec", ["mcts(simulations=4000,exploration=20)", "net(path={},simulations=4000,exploration=20)"]
)
def test_every_root_move_has_its_visits_and_values(vault, network_for, saved, spec):
    agent = load_agent(spec.format(saved(network_for(vault, scale=0))), vault)
    state = dealt(vault, 1, JAMMED)
    agent.bot(1, 0).step(state)
    moves = {move.action: move for move in root_moves(at(Search, agent.player.knowledge).tree)}
    assert list(moves) == state.legal_actions() and sum(move.visits for move in moves.values()) == 4000
    assert moves.pop(GAMBLE).values[:3] == pytest.approx([0, ODDS, 1 - ODDS], abs=0.04)
    assert [move.values[1] for move in moves.values()] == pytest.approx([0, 0, 0], abs=0.01)
