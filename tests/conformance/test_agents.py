"""Every built-in agent plays every game."""

import numpy as np
import pytest

from durbar.agents import make_agent
from durbar.agents.playbook import playbook_for
from durbar.agents.playing.match import play_games
from durbar.agents.registry import load_agent
from tests.playing import decision_near, replayed

SPECS = ["random", "baseline", "heuristic", "flat_mc(simulations=4)", "mcts(simulations=8,expand_after=1)"]


@pytest.fixture(autouse=True)
def _needs_a_playbook(game):
    if playbook_for(game.ruleset) is None:
        pytest.skip("this game has no playbook")


def test_the_match_loop_plays_legal_moves_and_bots_choose_the_same(game):
    seats, agents = game.num_players(), [load_agent(spec, game) for spec in SPECS]
    seatings = (np.arange(seats) + np.array([[0], [3]])) % len(SPECS)
    seeds = np.arange(2 * seats).reshape(2, seats)
    played = play_games(game.ruleset, [agent.player for agent in agents], seatings, np.array([5, 6]), seeds, record=2)
    for index, actions in enumerate(played.actions):
        bots = [make_agent(SPECS[seatings[index, seat]], game, seat, seeds[index, seat]) for seat in range(seats)]
        state = game.new_initial_state()
        for action in actions.tolist():
            assert state.is_chance_node() or bots[state.current_player()].step(state) == action
            state.apply_action(action)
        assert state.is_terminal() and state.scores() == played.scores[index].tolist()


def test_agents_leave_the_state_alone(game):
    state = decision_near(game, 0.4)
    for spec in SPECS:
        assert make_agent(spec, game, state.current_player(), 1).step(state) in state.legal_actions()
    assert bytes(state.position.state) == bytes(replayed(game, state.history()).position.state)


def test_the_evaluation_gives_chances_of_winning(game):
    playbook, values = playbook_for(game.ruleset), np.zeros(game.num_players())
    knowledge = load_agent("heuristic", game)
    for share in 0, 0.3, 0.8:
        state = decision_near(game, share)
        playbook.evaluate(state.position.state, game.ruleset.rules, knowledge.player.knowledge, values)
        assert values.sum() == pytest.approx(1, abs=1e-5) and values.min() >= 0
