"""The networks that come with Durbar, named GAME-PLAYERS-vVERSION.safetensors. A released one never changes."""

from pathlib import Path
from typing import Any

from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset


def shipped_networks(ruleset: Ruleset[Any, Any]) -> dict[int, Path]:
    """By version."""
    paths = Path(__file__).parent.glob(f"{ruleset.name}-{ruleset.players}-v*.safetensors")
    return {int(path.stem.rpartition("-v")[2]): path for path in paths}


def shipped_network(ruleset: Ruleset[Any, Any], version: int | None = None) -> tuple[int, Path]:
    """The newest, unless `version` says otherwise."""
    if not (networks := shipped_networks(ruleset)):
        raise InputError(f"no network is shipped for {ruleset.spec}; make one with `durbar train`, and give its path")
    if version is not None and version not in networks:
        raise InputError(f"net: there is no version {version}; the newest is {max(networks)}")
    return version or max(networks), networks[version or max(networks)]
