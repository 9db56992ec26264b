"""Search, on a network that knows nothing and on a user's evaluator."""

import numpy as np
import pytest

from durbar.agents import BatchedEnvironment, make_agent, search
from durbar.engine import InputError, load_game
from tests.vault import GAMBLE, JAMMED, ODDS, dealt


def ignorant(seats):
    return lambda observations, legal: (np.zeros(legal.shape), np.full((len(legal), seats), 1 / seats))


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_search_finds_a_forced_win_across_consecutive_moves_from_every_seat(vault, network_for, saved, seats):
    """One line in 27 wins, and the gamble looks better until that line is found."""
    game = load_game(f"vault(players={seats})")
    spec = f"net(path={saved(network_for(game, scale=0))},simulations=1000,exploration=2)"
    for thief in range(seats):
        for number in range(JAMMED):
            state, bot = dealt(game, thief, number), make_agent(spec, game, thief, seed=number)
            for _ in range(3):
                state.apply_action(bot.step(state))
            assert state.is_terminal() and state.returns()[thief] == pytest.approx(1 - 1 / seats)
        assert make_agent(spec, game, thief).step(dealt(game, thief, JAMMED)) == GAMBLE


def test_values_follow_the_odds_and_count_from_the_mover(vault):
    states = [dealt(vault, thief, number) for thief in range(3) for number in (JAMMED, 1)]
    found = search(states, ignorant(3), simulations=1000, exploration=2)
    assert found.actions.tolist() == [GAMBLE, 1] * 3 == found.policies.argmax(axis=1).tolist()
    assert found.values == pytest.approx(np.array([[ODDS, 1 - ODDS, 0], [1, 0, 0]] * 3), abs=0.02)
    assert (found.visits.sum(axis=1) == 1000).all()


def test_the_evaluators_values_reach_the_seat_that_they_are_for():
    """The evaluator says that whoever holds the high bid wins, so bidding must look better than passing."""
    game = load_game("ra(players=4)")
    observer = game.make_py_observer()
    first_seat = game.observation_tensor_size() - len(observer.dict["seats"])
    high_bidder = first_seat + 3 + np.arange(4) * len(observer.dict["seats"]) // 4

    def evaluator(observations, legal):
        bids = observations[:, high_bidder]
        return np.zeros(legal.shape), np.where(bids.any(axis=1, keepdims=True), bids, 0.25)

    state = game.new_initial_state()
    state.position.play("deal 2,6,13 4,8,11 3,7,12 5,9,10", "invoke")
    found = search([state], evaluator, simulations=4, exploration=100)  # one look at each action, from the next seat
    passing, *bids = found.policies[0, state.legal_actions()]
    assert bids == pytest.approx([1 / 3] * 3, abs=0.01) and passing < 0.001
    assert found.values[0] == pytest.approx([0.85, 0.05, 0.05, 0.05], abs=0.01)  # four wins and the root's 0.25


def test_an_environment_is_searched_in_batches_and_left_alone():
    games, sizes = BatchedEnvironment("ra(players=3)", 16), []
    step, before = games.reset(), games.records()

    def evaluator(observations, legal):
        sizes.append(len(observations))
        return np.where(legal, 0, -np.inf), np.full((len(legal), 3), 1 / 3)

    found = search(games, evaluator, simulations=20, seed=3)
    assert sizes == [16] * 21 and games.records().tobytes() == before.tobytes()
    assert step.legal[np.arange(16), found.actions].all() and not found.policies[~step.legal].any()
    assert found.policies.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("evaluator", "message"),
    [
        (lambda observations, legal: np.zeros(legal.shape), "must return logits and values"),
        (ignorant(2), r"shapes \[\(1, 4\), \(1, 3\)\]"),
        (lambda observations, legal: (np.full(legal.shape, np.nan), np.zeros((1, 3))), "NaN"),
    ],
)
def test_a_faulty_evaluator_is_named(vault, evaluator, message):
    with pytest.raises(InputError, match=message):
        search([dealt(vault, 0, 0)], evaluator)


def test_positions_that_cannot_be_searched_are_refused(vault):
    other = dealt(load_game("vault(players=2)"), 0, 0)
    for states, message in (
        ([], "a list"),
        ([vault.new_initial_state()], "chance"),
        ([dealt(vault, 0, 0), other], "is of"),
    ):
        with pytest.raises(InputError, match=message):
            search(states, ignorant(3))
