import numpy as np
import pytest

from durbar.agents.networks.memo import key_of, make_memo
from durbar.agents.playing.appraiser import appraiser_for
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import VALUES, mean_values
from durbar.engine import load_game
from durbar.engine.compiled import Array, Record, UInt8, address_of, array
from tests.playing import decision_near


def played_out(judge, position, action):
    values = np.zeros(VALUES)
    mean_values(judge.search.evaluator, address_of(position.state), action, 2, 1, values)
    return values.tolist()


class Logged(Record):
    before: Array[UInt8] = array(21)  # two words, and five bytes more
    log: Array[UInt8] = array(4)
    after: Array[UInt8] = array(21)


@pytest.mark.parametrize(("log", "counted"), [("", 46), ("log", 42)])
def test_every_bit_of_a_position_counts_towards_its_key_but_for_the_log(log, counted):
    memo, states = make_memo(Logged, log), np.packbits(np.eye(8 * 46, dtype=np.uint8), axis=1)
    blank, *keys = (key_of(memo, address_of(state)) for state in [np.zeros(46, np.uint8), *states])
    assert len({blank, *keys}) == 1 + 8 * counted
    assert set(keys[8 * 21 : 8 * 25]) == {blank} or not log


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
