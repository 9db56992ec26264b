"""Loops that play whole games: matches, the referee, the batched environment and self-play."""
