"""Every game is a full citizen of OpenSpiel."""

import copy
import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import mcts
from open_spiel.python.observation import make_observation

from durbar.engine import InputError, load_game
from tests.conformance.conftest import VARIANTS
from tests.playing import decision_near, random_game


def test_random_sim_test(game):
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_the_game_string_and_a_pickle_give_the_same_game(game):
    for again in (
        pyspiel.load_game(str(game)),
        load_game(str(game)),
        pickle.loads(pickle.dumps(game)),
        copy.deepcopy(game),
    ):
        assert str(again) == str(game)
        assert bytes(again.ruleset.rules) == bytes(game.ruleset.rules)


def test_copies_are_independent(game):
    state = decision_near(game, 0.5)
    before, action = str(state), state.legal_actions()[0]
    copies = [state.clone(), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
    copies.append(pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1])
    for other in copies:
        assert (str(other), other.history()) == (before, state.history())
        other.apply_action(action)
        assert bytes(other.position.state) == bytes(state.child(action).position.state) != bytes(state.position.state)
    assert str(state) == before


def test_an_illegal_action_is_refused_and_changes_nothing(game):
    for index, state in enumerate(random_game(game, 2)):
        if index % 50 == 0 or state.is_terminal():
            before = bytes(state.position.state), state.history()
            for action in min(set(range(300)) - set(state.legal_actions())), 10**9, -2:
                with pytest.raises(InputError, match="illegal action"):
                    state.apply_action(action)
            assert (bytes(state.position.state), state.history()) == before


def test_bad_parameters_are_refused(one_per_game):
    kind = one_per_game.get_type()
    for players in kind.min_num_players - 1, kind.max_num_players + 1:
        with pytest.raises(InputError, match="players"):
            pyspiel.load_game(kind.short_name, {"players": players})
    with pytest.raises(InputError, match="did you mean 'players'"):
        load_game(f"{kind.short_name}(player=4)")
    with pytest.raises(InputError, match=r"no such file\.toml: cannot be read"):
        load_game(f"{kind.short_name}(components=no such file.toml)")


def test_a_component_file_at_an_awkward_path_plays_as_the_built_in_one(one_per_game, tmp_path):
    ruleset, path = one_per_game.ruleset, tmp_path / "é (copy), a=b.toml"
    path.write_bytes(ruleset.builtin_components().read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    game = load_game(ruleset.spec, {"components": str(path)})
    for again in game, pyspiel.load_game(str(game)), load_game(game.ruleset.spec):
        assert bytes(again.ruleset.rules) == bytes(ruleset.rules)


def test_returns_are_shares_of_the_win(game):
    players = game.num_players()
    for state in random_game(game, 3):
        assert state.is_terminal() or state.returns() == [0] * players
    winners = [seat for seat, value in enumerate(state.returns()) if value > -1 / players + 1e-9]
    assert sum(state.returns()) == pytest.approx(0)
    assert {state.scores()[seat] for seat in winners} == {max(state.scores())}


def test_views_and_observations_are_plain_and_finite(game):
    observation = make_observation(game)
    for index, state in enumerate(random_game(game, 4)):
        if index % 25 == 0 or state.is_terminal():
            assert json.loads(json.dumps(state.view())) == state.view()
            for seat in range(game.num_players()):
                observation.set_from(state, seat)
                assert observation.tensor.tolist() == state.observation_tensor(seat)
                assert np.abs(observation.tensor).max() < 20
    assert observation.tensor.size == game.observation_tensor_size() == game.ruleset.observation_size


def test_rl_environment(one_per_game):
    rng, environment = random.Random(5), rl_environment.Environment(one_per_game)
    environment.seed(5)
    step = environment.reset()
    while not step.last():
        step = environment.step([rng.choice(step.observations["legal_actions"][step.observations["current_player"]])])
    assert step.rewards == environment.get_state.returns()


def test_stock_python_mcts(game):
    rng = np.random.RandomState(6)
    bot = mcts.MCTSBot(game, 1, 5, mcts.RandomRolloutEvaluator(1, rng), solve=False, random_state=rng)
    state = decision_near(game, 0.9)
    assert bot.step(state) in state.legal_actions()


FRESH_PROCESS = """
import pickle, random, sys, pyspiel
for state in pickle.loads(sys.stdin.buffer.read()):
    game, rng = state.get_game(), random.Random(7)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 7), 1, 3, 100, False, 7, False)
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state))
    print(game)
"""


def test_states_reach_a_fresh_process_where_cpp_mcts_finishes_them():
    games = [pyspiel.load_game(spec) for spec in VARIANTS]
    states = pickle.dumps([decision_near(game, 0.95) for game in games])
    finished = subprocess.run([sys.executable, "-c", FRESH_PROCESS], input=states, capture_output=True)
    assert finished.stdout.decode().splitlines() == [str(game) for game in games], finished.stderr.decode()
