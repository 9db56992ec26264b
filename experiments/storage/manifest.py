"""What a run's manifest says of its variants and their agents."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyspiel

from durbar.engine import load_game
from durbar.engine.inputs import format_spec, parse_spec

FILES, BOTS = "files", "bots"  # folders for copies of component files and networks, and of bots' sources


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: str  # with every default, and with a path under FILES for any file
    source_hash: str = ""  # of a user's bot
    origin: str = ""  # the folder in which that was found, unless it is installed


@dataclass(frozen=True)
class Variant:
    label: str
    game: str  # with every default, and with a path under FILES for a component file
    rules_version: int | str
    players: int
    agents: list[Entrant]
    listed: list[int]  # the config's entries, as indices into `agents`
    settings: dict[str, Any]  # the values that the sweep gave it

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Variant":
        return cls(**{**stored, "agents": [Entrant(**agent) for agent in stored["agents"]]})

    def load_game(self, root: Path) -> pyspiel.Game:
        return load_game(under(root, self.game, "components"))


def under(root: Path, spec: str, key: str) -> str:
    name, parameters = parse_spec(spec)
    if str(parameters.get(key)).startswith(f"{FILES}/"):
        parameters[key] = str(root.resolve() / parameters[key])
    return format_spec(name, parameters)
