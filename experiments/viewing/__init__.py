"""Seeing a game: stored replays, the page that steps through one, and playing in the terminal."""
