import sys

import pytest

from durbar.agents.playing.selfplay import Opponent, Style, self_play
from durbar.agents.registry import load_agent
from durbar.engine import load_game

BOT = """
steps = []

class Follower:
    '''It keeps its own copy of the game, from what it is told.'''

    def __init__(self, game, seat, seed):
        self.state = game.new_initial_state()

    def inform_action(self, state, player, action):
        self.state.apply_action(action)

    def step(self, state):
        steps.append(str(state) == str(self.state) and state.history() == self.state.history())
        self.state.apply_action(action := state.legal_actions()[-1])
        return action
"""


@pytest.fixture
def follower(tmp_path):
    (tmp_path / "following.py").write_text(BOT)
    return lambda game: load_agent("following:Follower", game, [tmp_path])


def test_a_python_bot_in_compiled_self_play_is_told_every_action_once(network_for, follower):
    game = load_game("ra(players=3)")
    guest, style = follower(game), Style(simulations=2, opponent_share=1)
    kept, _ = self_play(game.ruleset, network_for(game), style, 0, games=2, opponents=[Opponent(guest)])
    steps = sys.modules[guest.code.value.__module__].steps
    assert len(steps) > 20 and all(steps)
    assert all(len(set(kept.samples["mover"][kept.samples["game"] == number])) == 1 for number in range(2))
