"""Helpers for playing through the OpenSpiel interface."""

import random


def random_action(state, rng):
    if state.is_chance_node():
        return rng.choices(*zip(*state.chance_outcomes(), strict=True))[0]
    return rng.choice(state.legal_actions())


def random_game(game, seed):
    """Yields the one state, at every position of a random game from its start to its end."""
    rng, state = random.Random(seed), game.new_initial_state()
    yield state
    while not state.is_terminal():
        state.apply_action(random_action(state, rng))
        yield state


def random_history(game, seed):
    *_, state = random_game(game, seed)
    return state.history()


def replayed(game, actions):
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def decision_near(game, share, seed=1):
    """A position with a real choice, about `share` of the way through a random game."""
    history = random_history(game, seed)
    state = game.new_initial_state()
    for index, action in enumerate(history):
        if state.current_player() >= 0 and len(state.legal_actions()) > 1:
            found = index
            if index >= share * len(history):
                break
        state.apply_action(action)
    return replayed(game, history[:found])
