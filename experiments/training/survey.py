"""What a few seeded games say of a game, before any training."""

from typing import NamedTuple

import numpy as np

from durbar.agents.agent import Agent
from durbar.agents.playing.tables import play_tables
from durbar.engine.games import AnyGame
from durbar.engine.loading.registry import running

STEPS, FEWEST_GAMES, MOST_GAMES = 5000, 3, 100


class Survey(NamedTuple):
    actions: float  # in a game of random moves, with chance's
    decisions: float  # of those, the ones with a choice
    has_chance: bool
    lead_scale: float  # the typical lead in points, which is the unit of a network's leads


def make_survey(game: AnyGame, player: Agent, objective: str) -> Survey:
    """Leads are measured between copies of `player`."""
    with running(game.name):
        actions, decisions, chances = _counts(game)
        games = MOST_GAMES if game.ruleset else int(np.clip(10 * STEPS / actions, FEWEST_GAMES, MOST_GAMES))
        seeds = np.arange(games * game.players).reshape(games, -1)
        scores, _ = play_tables([player], 0 * seeds, -1 - seeds[:, 0], seeds)
    leads = scores - scores.mean(axis=None if objective == "returns" else 1, keepdims=True)
    return Survey(actions, max(decisions, 1), chances > 0 or game.draws_for_itself, float(leads.std()) or 1.0)


def _counts(game: AnyGame) -> list[float]:
    """The actions, decisions and chance events of a mean game."""
    games = actions = decisions = chances = 0
    for state in game.random_play(STEPS, FEWEST_GAMES, MOST_GAMES):
        games += state.is_terminal()
        actions += not state.is_terminal()
        chances += state.is_chance_node()
        decisions += state.current_player() >= 0 and len(state.legal_actions()) > 1
    return [count / max(games, 1) for count in (max(actions, 1), decisions, chances)]
