"""A league's entries: each is one agent as it was when it was added, with copies of its files."""

import ast
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pyspiel

from durbar.agents.registry import load_agent
from durbar.engine.inputs import InputError, format_spec, naming
from durbar.engine.inputs.checksums import checksum
from durbar.engine.loading.opened import ABSENT, WRITTEN, Hashes, changed_files, hash_of
from durbar.engine.loading.usercode import search_folders
from durbar.experiments.analysis.trainings import name_of
from durbar.experiments.hosting.shipping import Shipment
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.identity import Identity, agent_identity
from durbar.experiments.storage.manifest import BOTS, Entrant
from durbar.experiments.storage.source import files_within
from durbar.experiments.storage.trainings import NETWORK, members_of

_FINDS_MODULES_LATE = re.compile(rb"import_module|__import__|pickle|joblib|torch\.load")


@dataclass
class Entry:
    entrant: Entrant
    typed: str
    checksums: dict[str, str]  # of its copies, by their paths in the league's folder
    data: Hashes = field(default_factory=dict)  # the files that it reads where they lie, and not from a copy
    wanted: int = 0  # games
    is_placed: bool = False  # whether it has had its first games, and may be an opponent

    @property
    def name(self) -> str:
        return self.entrant.name

    def changed_data(self) -> list[Path]:
        return changed_files(self.data, Path(self.entrant.origin) if self.entrant.origin else None)

    def is_same_as(self, other: "Entry") -> bool:
        ours, theirs = ((one.entrant.spec, one.entrant.source_hash) for one in (self, other))
        return ours == theirs and not self.changed_data()

    def prefer_copies(self, root: Path) -> None:
        """A run takes a file that has only grown for the bot's log. Here it may be the next version's."""
        for key, (text, origin, copy) in self.entrant.files.items():
            copies = {path: Path(origin + path.removeprefix(copy)) for path in self.checksums if path.startswith(copy)}
            is_same = all(hash_of(root / path) == hash_of(own) for path, own in copies.items())
            if copy and not (is_same and len(files_within(Path(origin))) == len(copies)):
                self.entrant.files[key] = text, os.devnull, copy

    def obstacle(self, root: Path) -> str:
        """Why it can no longer play as it did, if it cannot. `root` holds its copies."""
        if changed := self.changed_data():
            return f"{changed[0]} has changed"
        has_own_data = any(state not in (ABSENT, WRITTEN) for state in self.data.values())
        if has_own_data and len(self.entrant.folders(root)) == 1:
            return "its code has changed, and its data lies beside the new code"
        return ""


class Newcomer(NamedTuple):
    entry: Entry
    files: dict[str, bytes]
    identity: Identity


def newcomers(given: str, game: pyspiel.Game) -> Iterator[Newcomer]:
    """The agent that a string names, or each network of a training's folder."""
    for name, spec in _agents_in(given.strip()).items():
        with naming(name):
            agent, shipment = load_agent(spec, game, search_folders()), Shipment()
            identity = agent_identity(agent)
            entrant = shipment.agent(name, agent, identity)
        # Each has a folder of its own, since two versions of a bot have modules of one name.
        entrant = replace(entrant, copies=f"{BOTS}/{entrant.source_hash}") if entrant.origin else entrant
        files = {re.sub(f"^{BOTS}/", f"{entrant.copies}/", path): data for path, data in shipment.files.items()}
        parts = (part for source in identity.sources for part in source.files.items())
        data = identity.data() | {key: hash_of(path) for key, path in parts if path.suffix != ".py"}
        data |= {str(path): hash_of(path) for path in _too_large_to_copy(entrant)}
        checksums = {path: checksum(content) for path, content in files.items()}
        yield Newcomer(Entry(entrant, name, checksums, data), files, identity)


def _too_large_to_copy(entrant: Entrant) -> list[Path]:
    return [path for _, origin, copy in entrant.files.values() if not copy for path in files_within(Path(origin))]


def _agents_in(given: str) -> dict[str, str]:
    """By name. A folder that has an agent's name, such as `net`, is given as `./net`."""
    path = Path(given)
    if given.endswith(".safetensors"):
        return {given: _net(given)}
    if "(" in given and not path.is_dir():
        return {given: given}
    if members := members_of(path):
        files = {f"{path.as_posix()}: {name_of(variant, seed)}": own / NETWORK for variant, seed, own in members}
        if begun := {name: _net(file) for name, file in files.items() if file.is_file()}:
            return begun
    if (one := re.fullmatch(r"(.+)@(\d+)", given)) and not path.exists():
        return _of_round(Path(one[1]), int(one[2]))
    last = {file.parent.as_posix(): file for file in sorted(path.glob(f"**/{NETWORK}"))}
    distinct: dict[str, tuple[str, Path]] = {}
    for name, file in (_snapshots(path, "**/") | last).items():
        distinct.setdefault(_weights(file), (name, file))
    if not distinct and ("/" in given or "\\" in given):
        raise InputError(f"{given} holds no training's networks; check the path")
    return {name: _net(file) for name, file in distinct.values()} or {given: given}


def _of_round(folder: Path, number: int) -> dict[str, str]:
    snapshots, name = _snapshots(folder, ""), f"{folder.as_posix()}@{number}"
    if name not in snapshots:
        known = ", ".join(one.rpartition("@")[2] for one in snapshots) or "none"
        raise InputError(f"{folder} has no network of round {number}; its rounds are {known}")
    return {name: _net(snapshots[name])}


def _snapshots(folder: Path, depth: str) -> dict[str, Path]:
    files = sorted(folder.glob(f"{depth}networks/round-{'[0-9]' * 6}.safetensors"))
    return {f"{file.parents[1].as_posix()}@{int(file.stem.removeprefix('round-'))}": file for file in files}


def _net(file: Path | str) -> str:
    return format_spec("net", {"path": str(file)})


def _weights(file: Path) -> str:
    """A hash of all that follows a safetensors file's header, since a last network is also a snapshot."""
    data = file.read_bytes()
    return digest(data[8 + int.from_bytes(data[:8], "little") :])


def can_share_a_process(one: Mapping[str, bytes], other: Mapping[str, bytes]) -> bool:
    """Of two entries' copies. Modules of one name stay apart if each is imported as its bot loads, and never later."""
    ours, theirs = _modules(one), _modules(other)
    rivals = {Path(path).parts[0].removesuffix(".py") for path in ours.keys() & theirs if ours[path] != theirs[path]}
    sources = [*ours.values(), *theirs.values()]
    return not rivals or not any(_imports_late(source, rivals) for source in sources)


def _modules(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path.split("/", 2)[2]: data for path, data in files.items() if re.fullmatch(rf"{BOTS}/.*\.py", path)}


def _imports_late(source: bytes, modules: set[str]) -> bool:
    try:
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    except SyntaxError:  # an import that is never reached
        return False
    late = [ast.unparse(n) for one in functions for n in ast.walk(one) if isinstance(n, ast.Import | ast.ImportFrom)]
    is_named = any(line.startswith("from .") or modules & set(re.findall(r"\w+", line)) for line in late)
    return is_named or bool(_FINDS_MODULES_LATE.search(source))
