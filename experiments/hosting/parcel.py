"""A game and its agents as one value that a worker can open, though it cannot see the user's files."""

import secrets
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyspiel
import tomli_w

from durbar.agents.agent import Agent
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError
from durbar.experiments.hosting.shipping import Shipment, is_in_script, load_entrant, unpack
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.identity import agent_identity, components_name, game_identity
from durbar.experiments.storage.manifest import Variant


class Parcel:
    """Pickled, it holds users' code with its files, as they were when it was first pickled."""

    def __init__(self, game: pyspiel.Game, agents: Sequence[Agent] = (), folders: Sequence[Path] = ()) -> None:
        """The files that parameters name are also looked for in `folders`."""
        self.game, self.agents, self._folders = game, list(agents), folders
        self._packed: _Packed | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        if not any_game(self.game).code and not any(agent.runs_users_code for agent in self.agents):
            return Parcel, (self.game, self.agents)
        self._packed = self._packed or self._pack()
        return _open, (self._packed,)

    def _pack(self) -> "_Packed":
        shipment, about, identity = Shipment(), any_game(self.game), game_identity(self.game, self._folders)
        if about.ruleset and (components := about.ruleset.source):
            shipment.files[components_name(components.table)] = tomli_w.dumps(components.table).encode()
        code = [shipment.code(about.name, source.reference, source) for source in identity.sources]
        agents = [shipment.agent(agent.spec, agent, agent_identity(agent, self._folders)) for agent in self.agents]
        if local := [entrant.spec for entrant in (*code, *agents) if is_in_script(entrant)]:
            raise InputError(
                f"workers cannot import {local[0]} from the calling script; give it a file, or use workers = 0"
            )
        variant = Variant(identity.spec, identity.spec, identity.rules_version, about.players, agents, [], {}, code)
        return _Packed(secrets.token_hex(), variant, shipment.files)


class _Packed(NamedTuple):
    token: str
    variant: Variant
    files: dict[str, bytes]

    def __hash__(self) -> int:
        return hash(self.token)


@lru_cache(maxsize=1)  # the next task will most likely want it too
def _open(packed: _Packed) -> Parcel:
    root = unpack(digest({name: digest(data) for name, data in packed.files.items()}), packed.files)
    game = packed.variant.load_game(root)
    return Parcel(game, [load_entrant(entrant, game, root) for entrant in packed.variant.agents])
