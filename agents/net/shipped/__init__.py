"""The networks that come with Durbar, named GAME-PLAYERS-vVERSION.safetensors. A released one never changes."""

from pathlib import Path
from typing import Any

from durbar.engine.ruleset import Ruleset


def shipped_networks(ruleset: Ruleset[Any, Any]) -> dict[int, Path]:
    """By version."""
    paths = Path(__file__).parent.glob(f"{ruleset.name}-{ruleset.players}-v*.safetensors")
    return {int(path.stem.rpartition("-v")[2]): path for path in paths}
