"""The copies that a run keeps, and sends to its workers, of users' code and of the files that it names."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pyspiel
from filelock import FileLock

from durbar.agents.agent import Agent
from durbar.agents.kinds.custom import UsersAgent
from durbar.agents.networks.code import vouched_for
from durbar.agents.registry import load_agent
from durbar.engine.compiled.cache import cache_root
from durbar.engine.inputs import InputError
from durbar.experiments.storage.files import write_whole
from durbar.experiments.storage.identity import Identity, network_name
from durbar.experiments.storage.manifest import BOTS, FILES, Entrant, under
from durbar.experiments.storage.source import Input, Source, files_within

MAX_SHIPPED_BYTES = 500 * 2**20


class Shipment:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # by their paths in the run's folder
        self._origins: dict[str, Path] = {}

    def copy(self, path: Path, name: str) -> None:
        """A component file or a network."""
        if path.stat().st_size > MAX_SHIPPED_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_SHIPPED_BYTES // 2**20} MB")
        self.files[name] = path.read_bytes()

    def agent(self, name: str, agent: Agent, identity: Identity) -> Entrant:
        if identity.sources:
            return self.code(name, identity.spec, *identity.sources)
        if given := agent.parameters.get("path"):
            path = Path(given).expanduser()
            self.copy(path, network_name(path))
        return Entrant(name, identity.spec, knows_variant=agent.knows_variant)

    def code(self, name: str, spec: str, source: Source) -> Entrant:
        """Installed code is not sent."""
        if source.home:
            self._copy_modules(source)
        files = {key: (one.text, str(one.path), self._copy_input(one)) for key, one in source.inputs.items()}
        return Entrant(name, spec, source.hash, str(source.home or ""), files)

    def _copy_modules(self, source: Source) -> None:
        for relative, path in source.files.items():
            if path.stat().st_size > MAX_SHIPPED_BYTES:
                continue
            name, data = f"{BOTS}/{relative}", path.read_bytes()
            if self.files.setdefault(name, data) != data:
                raise InputError(f"{self._origins[name]} and {path} differ but share a name; rename one of them")
            self._origins[name] = path

    def _copy_input(self, given: Input) -> str:
        """Where the copy lies. What is too large to send is only hashed, and every node must have it."""
        files, name = files_within(given.path), f"{FILES}/{given.hash}/{given.path.name}"
        if sum(file.stat().st_size for file in files) > MAX_SHIPPED_BYTES:
            return ""
        self.files |= {Path(name, file.relative_to(given.path)).as_posix(): file.read_bytes() for file in files}
        return name


def is_in_script(entrant: Entrant) -> bool:
    """Whether its code is the calling script's or notebook's, which no other process can import."""
    return bool(re.search(r"(^|=)__main__:", entrant.spec))


def unpack(name: str, files: Mapping[str, bytes]) -> Path:
    """A folder on this machine with these files, each written once: Windows cannot replace one that is open."""
    root = cache_root() / "runs" / name
    if files:
        root.parent.mkdir(exist_ok=True)
        with FileLock(root.with_suffix(".lock")):
            for relative, data in files.items():
                if not (path := root / relative).is_file() or path.read_bytes() != data:
                    write_whole(path, data)
    return root


def load_entrant(entrant: Entrant, game: pyspiel.Game, root: Path) -> Agent:
    """`root` holds the copies. Those of someone else's folder must have passed `trust.vouch`."""
    spec = entrant.spec if entrant.source_hash else under(root, entrant.spec, "path")
    with vouched_for():
        agent = load_agent(spec, game, entrant.folders(root))
    if isinstance(agent, UsersAgent):
        agent.moved = partial(entrant.moved, root)
    return agent
