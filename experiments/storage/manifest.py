"""What a run's manifest says of its variants and their agents."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyspiel

from durbar.engine import load_game
from durbar.engine.inputs import format_spec, parse_spec
from durbar.experiments.storage.files import inside

FILES, BOTS = "files", "bots"  # folders for copies of component files and networks, and of bots' sources


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: str  # with every default, and with a path under FILES for any file
    source_hash: str = ""  # of a user's bot
    origin: str = ""  # the folder in which that was found, unless it is installed
    # For each parameter that names a file or a folder: the text, the path that it meant, and the run's copy.
    files: dict[str, tuple[str, str, str]] = field(default_factory=dict, hash=False)
    knows_variant: bool = True  # not so for a network that learned other rules or components
    unversioned: str = ""  # the spec as it was given, if that left its version to be the newest
    copies: str = BOTS  # the folder that holds the copies of its modules

    @property
    def is_model(self) -> bool:
        return self.spec.startswith("model(")

    def folders(self, root: Path) -> list[Path]:
        """Code runs from its own folder, where it may keep data, if this machine has that and it has not changed."""
        if not self.origin:
            return []
        copies = inside(root, self.copies)
        pairs = [(copy, Path(self.origin, copy.relative_to(copies))) for copy in _files_in(copies)]
        same = [copy.read_bytes() == path.read_bytes() for copy, path in pairs if path.is_file()]
        return [Path(self.origin), copies] if same and all(same) else [copies]

    def moved(self, root: Path) -> dict[str, str]:
        """New paths for the parameters whose text no longer leads to what the run began with."""
        moved = {}
        for key, (text, origin, copy) in self.files.items():
            if copy.startswith(f"{FILES}/") and not _still_holds(Path(origin), root / copy):
                moved[key] = str((root / copy).resolve())
            elif Path(text).expanduser().resolve() != Path(origin):
                moved[key] = origin
        return moved


def _files_in(path: Path) -> list[Path]:
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file() and file.suffix != ".pyc"]


def _still_holds(origin: Path, copy: Path) -> bool:
    try:
        pairs = [(origin / file.relative_to(copy), file) for file in _files_in(copy)]
        return all(_begins_with(path, file, path.stat().st_mtime_ns, path.stat().st_size) for path, file in pairs)
    except OSError:
        return False


@lru_cache(maxsize=4096)
def _begins_with(path: Path, copy: Path, *stamp: int) -> bool:
    """A file that has only grown is the bot's log, and it should go on writing there."""
    data = copy.read_bytes()
    with path.open("rb") as file:
        return file.read(len(data)) == data


@dataclass(frozen=True)
class Variant:
    label: str
    game: str  # with every default, and with a path under FILES for a component file
    rules_version: int | str
    players: int
    agents: list[Entrant]
    listed: list[int]  # the config's entries, as indices into `agents`
    settings: dict[str, Any]  # the values that the sweep gave it
    code: list[Entrant] = field(default_factory=list)  # a user's game, or one that this game wraps
    about: dict[str, Any] = field(default_factory=dict)  # `AnyGame.facts`, for a game that may not be here later
    objective: str = "wins"  # or "returns": what its players are judged by

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Variant":
        entrants = {key: [Entrant(**one) for one in stored[key]] for key in ("agents", "code") if key in stored}
        return cls(**{**stored, **entrants})

    def notices(self, root: Path) -> list[str]:
        """What must be said wherever this variant's results are shown."""
        game = under(root, self.game, "components") if self.settings or FILES in self.game else self.label
        told = []
        for agent in (agent for agent in self.agents if not agent.knows_variant):
            command = ["durbar", "adapt", game, "--out", "DIR"]
            given = parse_spec(under(root, agent.spec, "path")).parameters
            if source := {key: given[key] for key in ("path", "member") if given.get(key)}:
                command += ["--agent", format_spec("net", source)]
            doubt = f"{agent.name} was not trained on {self.label}, and may misjudge it."
            told.append(f"{doubt} To adapt it: {shlex.join(command)}")
        return told

    def load_game(self, root: Path) -> pyspiel.Game:
        """This runs the user's code, if it is their game."""
        folders = [folder for code in self.code for folder in code.folders(root)]
        moved = {key: path for code in self.code for key, path in code.moved(root).items()}
        return load_game(under(root, self.game, "components"), moved, folders=folders)


def under(root: Path, spec: str, key: str) -> str:
    name, parameters = parse_spec(spec)
    if str(parameters.get(key)).startswith(f"{FILES}/"):
        parameters[key] = str(root.resolve() / parameters[key])
    return format_spec(name, parameters)
