"""Which code a node must have in common with the driver, and how it is known."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.version import VERSION


@cache
def build() -> str:
    """The package version, and a hash of its code, since two checkouts can share a version."""
    return f"{VERSION}+{_hash('durbar.engine', 'durbar.agents', 'durbar.experiments')}"


@cache
def describe(package: str) -> str:
    """This machine's copy of Durbar, of OpenSpiel, or of the package that holds a plugin or an installed bot."""
    if package == "durbar":
        return f"Durbar {build()}"
    if package == "open_spiel":
        return f"OpenSpiel {metadata.version(package)}"
    return f"{package} with the hash {_hash(package)}" if find_spec(package) else f"no {package}"


def plugins(games: Iterable[str]) -> set[str]:
    """The installed packages that add these games."""
    homes = {GAMES[name].ruleset_type.__module__.partition(".")[0] for name in games if name in GAMES} - {"durbar"}
    return homes and homes & {point.module.partition(".")[0] for point in metadata.entry_points(group="durbar.games")}


def _hash(*packages: str) -> str:
    digest = hashlib.sha256()
    for spec in filter(None, map(find_spec, packages)):
        folders = map(Path, spec.submodule_search_locations or ())
        paths = [path for folder in folders for pattern in ("*.py", "*.toml") for path in folder.rglob(pattern)]
        if not paths and spec.origin:  # a single module, whose game keeps its components beside it
            paths = [Path(spec.origin), Path(spec.origin).with_name("components.toml")]
        for path in filter(Path.is_file, sorted(paths)):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]
