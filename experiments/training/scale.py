"""The typical lead in points, which is the unit of a network's leads."""

import numpy as np

from durbar.agents.playbook import playbook_for
from durbar.agents.playing.tables import play_tables
from durbar.agents.registry import load_agent
from durbar.experiments.training.config import Plan

GAMES = 100


def typical_lead(plan: Plan) -> float:
    game = plan.game
    is_skilled = (plan.config.warm_start or plan.start_from) and playbook_for(game.ruleset)
    agent = load_agent("heuristic" if is_skilled else "random", game.game)
    seatings = np.zeros((GAMES, game.players), int)
    seeds = np.arange(seatings.size).reshape(seatings.shape)
    scores, _ = play_tables([agent], seatings, -1 - seeds[:, 0], seeds)
    return float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1.0
