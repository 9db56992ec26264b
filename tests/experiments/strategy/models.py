"""Evaluators whose answers are known, for any compiled game."""

import numpy as np


def leaning(game, power=1, mover=0.0):
    """Its odds for an action go with a `power` of the action's number plus one. It gives the mover that much more."""
    values = np.eye(game.num_players())[0] * mover + (1 - mover) / game.num_players()

    def evaluate(observations, legal):
        logits = power * np.log(1 + np.arange(legal.shape[1]))
        return np.broadcast_to(logits, legal.shape), np.tile(values, (len(legal), 1))

    return evaluate


def nonsense(game):
    weights = np.random.default_rng(0).normal(size=(game.observation_tensor_size(), game.num_players()))

    def evaluate(observations, legal):
        odds = np.exp(np.sin(observations @ weights) * 3)
        return np.zeros(legal.shape), odds / odds.sum(axis=1, keepdims=True)

    return evaluate


def model(factory, parameters=""):
    return f"model(evaluator={__name__}:{factory},{parameters})".replace(",)", ")")
