"""The networks that come with Durbar. A released one never changes.

They are named GAME-PLAYERS-vVERSION.safetensors, which is member 0, and GAME-PLAYERS-vVERSION-MEMBER.safetensors.
A file holds the settings of its search too, so a version may have the weights of the one before.
"""

import shlex
from pathlib import Path

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError


def shipped_networks(game: AnyGame) -> dict[int, list[Path]]:
    """By version, and then by member."""
    name = game.ruleset and (game.ruleset.copy_of or game.name)
    paths = Path(__file__).parent.glob(f"{name}-{game.players}-v[0-9].safetensors") if name else ()
    return {int(path.stem[-1]): [path, *sorted(path.parent.glob(f"{path.stem}-[0-9].*"))] for path in paths}


def shipped_network(game: AnyGame, version: int | None = None, member: int = 0) -> tuple[dict[str, int], Path]:
    """Of the newest version, unless that is given. Also the parameters that name it for ever."""
    if not (networks := shipped_networks(game)):
        command = shlex.join(["durbar", "train", "--game", game.spec, "--out", "DIR"])
        raise InputError(
            f"no network is shipped for {game.name}; make one with `{command}`, and give the agent net(path=FILE)"
        )
    if version is not None and version not in networks:
        raise InputError(f"net: there is no version {version}; the newest is {max(networks)}")
    members = networks[version := version or max(networks)]
    if member >= len(members):
        raise InputError(f"net: version {version} has no member {member}; its last is {len(members) - 1}")
    return {"version": version} | ({"member": member} if member else {}), members[member]
