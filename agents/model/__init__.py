"""A user's own network, called on batches of positions."""
