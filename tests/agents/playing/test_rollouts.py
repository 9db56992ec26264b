import numpy as np
import pytest

from durbar.agents.playing.rollouts import Seat, copies, roll_out
from durbar.agents.registry import load_agent
from durbar.engine import load_game
from tests.experiments.strategy.models import model


@pytest.mark.parametrize("parameters", ["power=0,sample=true", "power=0,simulations=2,batch_rows=8"])
def test_a_model_does_without_what_is_banned(parameters):
    game = load_game("rajas(players=2)")
    agent, visits = load_agent(model("leaning", parameters), game), []
    for ban in "", "quarry":
        states = copies(game.ruleset, game.ruleset.initial_state, 8)
        roll_out(game.ruleset, states, np.arange(8), [Seat(agent, ban)], until=3)
        visits.append(game.ruleset.measures(states)["uses_quarry"].sum())
    assert visits[0] > 0 == visits[1]
