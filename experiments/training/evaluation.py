"""The points of the learning curve: a network against a table of each opponent."""

from typing import Any

from durbar.agents.agent import Agent
from durbar.experiments.tournament.duels import duel


def measure(network: Agent, opponent: Agent, games: int, seed: list[int]) -> dict[str, Any]:
    played = duel(network, opponent, games, seed)
    rate, low, high = played.win_rate()
    margin = float(played.margins.mean())
    return {"games": played.wins.size, "win_rate": rate, "ci_low": low, "ci_high": high, "margin": margin}


def in_words(row: dict[str, Any]) -> str:
    return f"{row['win_rate']:.1%} ({row['ci_low']:.1%} to {row['ci_high']:.1%}) against {row['opponent']}"
