"""Bots for Durbar's games and OpenSpiel's, and the tools to train your own."""

from durbar.agents.catalogue import make_agent
from durbar.agents.environment import BatchedEnvironment
from durbar.agents.net.evaluator import search

__all__ = ["BatchedEnvironment", "make_agent", "search"]
