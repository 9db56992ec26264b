"""Learned agents: a network, the search that it guides, and the self-play that it learns from."""
