"""Replay files, the page that steps through one, and recovering a game from a run."""
