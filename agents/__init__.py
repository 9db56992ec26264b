"""Bots for Durbar's games and OpenSpiel's, and the tools to train your own."""

from durbar.agents.playing.environment import BatchedEnvironment
from durbar.agents.playing.evaluator import search
from durbar.agents.registry import make_agent

__all__ = ["BatchedEnvironment", "make_agent", "search"]
