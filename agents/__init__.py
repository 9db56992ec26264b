"""Bots for Durbar's games and OpenSpiel's."""

from durbar.agents.catalogue import make_agent

__all__ = ["make_agent"]
