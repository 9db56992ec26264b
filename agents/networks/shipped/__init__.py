"""The networks that come with Durbar, named GAME-PLAYERS-vVERSION.safetensors. A released one never changes."""

import shlex
from pathlib import Path

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError


def shipped_networks(game: AnyGame) -> dict[int, Path]:
    """By version."""
    name = game.ruleset and (game.ruleset.copy_of or game.name)
    paths = Path(__file__).parent.glob(f"{name}-{game.players}-v*.safetensors") if name else ()
    return {int(path.stem.rpartition("-v")[2]): path for path in paths}


def shipped_network(game: AnyGame, version: int | None = None) -> tuple[int, Path]:
    """The newest, unless `version` says otherwise."""
    if not (networks := shipped_networks(game)):
        command = shlex.join(["durbar", "train", "--game", game.spec, "--out", "DIR"])
        raise InputError(f"no network is shipped for {game.name}; make one with `{command}`, and give its path")
    if version is not None and version not in networks:
        raise InputError(f"net: there is no version {version}; the newest is {max(networks)}")
    return version or max(networks), networks[version or max(networks)]
