"""The one tree search, and the judges of its leaves that need no network."""
