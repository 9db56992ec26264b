"""Games in plain Python. A designer writes a `Script`, and all else is derived from playing it."""

from durbar.engine.script.rules import Script

__all__ = ["Script"]
