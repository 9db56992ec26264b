"""The batched environment, against the OpenSpiel states, and PettingZoo through Shimmy."""

import numpy as np
import pytest

from durbar.agents import BatchedEnvironment, make_agent
from durbar.engine import InputError, load_game
from tests.playing import decision_near
from tests.vault import GAMBLE, ODDS

GAMES = ["ra(players=3)", "rajas(players=2)", "maharaja"]


def any_legal(step, random):
    return (random.random(step.legal.shape) * step.legal).argmax(axis=1)


@pytest.mark.parametrize("spec", GAMES)
def test_steps_agree_with_openspiel(spec):
    games, random, compared = BatchedEnvironment(spec, 3), np.random.default_rng(0), 0
    step = games.reset()
    for _ in range(150):
        state, actions = games.state(2), any_legal(step, random)
        assert step.movers[2] == state.current_player()
        assert np.flatnonzero(step.legal[2]).tolist() == state.legal_actions()
        assert np.array_equal(step.observations[2], state.position.observe(state.current_player()))
        step = games.step(actions)
        state.apply_action(int(actions[2]))
        if state.current_player() >= 0:
            compared += 1
            assert state.view() == games.state(2).view()
    assert compared > 20


def test_chance_follows_the_odds_and_games_start_again(vault):
    games = BatchedEnvironment(vault, 4000, seed=1)
    thieves = games.reset().movers
    step = games.step(np.full(4000, GAMBLE))
    assert step.done.all() and step.legal[:, GAMBLE].all()
    assert set((step.scores.argmax(axis=1) - thieves) % 3) == {0, 1}
    assert step.rewards == pytest.approx(step.scores - 1 / 3)
    assert step.scores[np.arange(4000), thieves].mean() == pytest.approx(ODDS, abs=0.03)
    assert (step.movers == thieves).mean() == pytest.approx(1 / 3, abs=0.03)  # the new game has luck of its own
    step = games.step(np.zeros(4000, int))
    assert not (step.done.any() or step.rewards.any() or step.scores.any())


def test_a_game_without_the_caller_does_not_hide_its_reward(vault):
    games = BatchedEnvironment(vault, 2000, agents={0: "random", 2: "random"})
    assert not games.reset().done.any()
    step = games.step(np.full(2000, GAMBLE))
    assert step.scores[:, 1].mean() == pytest.approx(ODDS, abs=0.04) and not step.scores[:, 0].any()


def test_built_in_agents_play_their_seats():
    games, random = (
        BatchedEnvironment("ra(players=3)", 50, agents={0: "heuristic", 2: "random"}),
        np.random.default_rng(0),
    )
    step, rewards = games.reset(), []
    for _ in range(200):
        assert (step.movers == 1).all()
        step = games.step(any_legal(step, random))
        rewards.extend(step.rewards[step.done])
    assert len(rewards) > 50 and np.mean(rewards, axis=0)[0] > 0.5


def test_a_seed_decides_each_row_whatever_the_number_of_games():
    def first_row(games, seed):
        step = games.reset(seed)
        return [(step := games.step(step.legal.argmax(axis=1))).observations[0].tobytes() for _ in range(40)]

    few, many = BatchedEnvironment("ra", 1), BatchedEnvironment("ra", 9)
    assert first_row(few, 5) == first_row(many, 5) == first_row(few, 5) != first_row(few, 6)


def test_a_bad_step_moves_no_game():
    games = BatchedEnvironment("ra", 2)
    with pytest.raises(InputError, match="reset"):
        games.step([0, 0])
    games.reset().legal[:] = True  # the caller's copy
    before = games.records().tobytes()
    for actions, message in (
        ([0, 2], "game 1: action 2"),
        ([-1, 0], "game 0"),
        ([0, 999], "999"),
        ([0], "2 whole"),
        ([0.0, 0.0], "float"),
    ):
        with pytest.raises(InputError, match=message):
            games.step(actions)
    assert games.records().tobytes() == before


@pytest.mark.parametrize(
    ("game", "count", "agents", "message"),
    [
        ("pig", 1, {}, "no compiled rules"),
        ("ra", 0, {}, "from 1 up"),
        ("ra", 1, {4: "random"}, "no seat 4"),
        ("ra(players=2)", 1, {0: "random", 1: "random"}, "every seat"),
        ("ra", 1, {0: "openspiel_mcts"}, "runs in Python"),
    ],
)
def test_bad_arguments_are_refused(game, count, agents, message):
    with pytest.raises(InputError, match=message):
        BatchedEnvironment(game, count, agents=agents)


@pytest.mark.parametrize("spec", GAMES)
def test_pettingzoo_users_can_play_through_shimmy(spec):
    from shimmy import OpenSpielCompatibilityV0

    game = load_game(spec)
    name, random = game.get_type().short_name, np.random.default_rng(0)
    env = OpenSpielCompatibilityV0(game_name=name, config={"players": game.num_players()})
    env.reset(seed=1)
    for _ in env.agent_iter(max_iter=100 if name == "maharaja" else 10_000):  # a whole game of it is slow this way
        observation, _, terminated, _, info = env.last()
        assert observation.shape == (game.observation_tensor_size(),)
        if terminated:
            break
        assert np.flatnonzero(info["action_mask"]).tolist() == env.game_state.legal_actions()
        env.step(random.choice(np.flatnonzero(info["action_mask"])))
    assert terminated == (name != "maharaja")
    assert [env.rewards[agent] for agent in env.possible_agents] == env.game_state.returns()


def test_games_start_from_given_states():
    game = load_game("ra(players=3)")
    states = [decision_near(game, share) for share in (0.2, 0.5, 0.8)]
    env = BatchedEnvironment(game, 3)
    step = env.reset(states=states)
    assert [str(env.state(row)) for row in range(3)] == list(map(str, states))
    assert step.observations.tolist() == [state.observation_tensor() for state in states]
    assert env.reset(states=states[1]).movers.tolist() == [states[1].current_player()] * 3
    for given, message in (states[:2], "1 state or 3"), ([load_game("ra").new_initial_state()], r"is of ra\(players=4"):
        with pytest.raises(InputError, match=message):
            env.reset(states=given)


def test_a_copy_meets_the_same_luck_unless_it_gets_a_seed_and_leaves_the_original_alone():
    def after_draws(env):
        step = env.look()
        for _ in range(12):
            step = env.step(step.legal.argmax(axis=1))
        return [record.tobytes() for record in env.records()]

    env = BatchedEnvironment("ra(players=2)", 3, agents={1: "random"})
    env.reset()
    before = env.records().tobytes()
    same, fresh = after_draws(env.copy([2, 0, 0])), after_draws(env.copy([0] * 5, seed=1))
    assert env.records().tobytes() == before and len(set(fresh)) == 5
    original = after_draws(env)
    assert same == [original[2], original[0], original[0]]
    with pytest.raises(InputError, match="from 0 to 2"):
        env.copy([3])


def test_suggesting_and_playing_on_with_a_built_in_agent():
    game = load_game("ra(players=2)")
    state, env = decision_near(game, 0.5), BatchedEnvironment(game, 400)
    env.reset(states=[state])
    assert set(env.suggest("heuristic")) == {make_agent("heuristic", game).step(state)}
    assert set(env.suggest("random")) == set(state.legal_actions())
    ending, stepped = env.play_out("heuristic", seed=1), np.full((400, 2), np.nan)
    assert str(env.state(7)) == str(state) and not ending.rewards.sum(axis=1).any()
    assert np.array_equal(ending.scores, env.play_out("heuristic", seed=1).scores)
    while np.isnan(stepped).any():  # the same by hand, on other luck
        step = env.step(env.suggest("heuristic"))
        stepped = np.where(step.done[:, None] & np.isnan(stepped), step.scores, stepped)
    assert ending.scores.mean(axis=0) == pytest.approx(stepped.mean(axis=0), abs=4 * stepped.std() / 200**0.5)
