import numpy as np
import pytest

from durbar.agents.networks.lines import first_line
from durbar.agents.playing.appraiser import appraiser_for
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import VALUES, mean_values
from durbar.engine import load_game
from durbar.engine.compiled import address_of
from tests.playing import decision_near


def played_out(judge, position, action):
    values = np.zeros(VALUES)
    mean_values(judge.search.evaluator, address_of(position.state), action, 2, 1, values)
    return values.tolist()


def test_every_bit_of_a_position_counts_towards_its_line():
    bits = np.eye(8 * 21, dtype=np.uint8)  # two words, and five bytes more
    states = [np.zeros(21, np.uint8), *np.packbits(bits, axis=1)]
    assert len({first_line(address_of(state), len(state)) for state in states}) == len(states)


@pytest.mark.parametrize("spec", ["ra", "rajas", "maharaja"])
def test_what_a_network_remembers_changes_no_playout(spec):
    """Each fresh judge plays one move out once, and so has nothing to remember."""
    game = load_game(spec)
    used = appraiser_for(load_agent("net", game))
    for share in 0.2, 0.4, 0.6:
        position = decision_near(game, share).position
        used.moves(position, seed=1)
        for action in position.choices()[:3]:
            fresh = appraiser_for(load_agent("net", game))
            assert played_out(used, position, action) == played_out(fresh, position, action)
