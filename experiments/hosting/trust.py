"""Looking at someone else's folder or replay: which of the code and the paths that it names may be followed.

Code is trusted if this user has run the same bytes before, or has them at hand outside the folder.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from durbar.agents.networks.checkpoint import model_in
from durbar.engine.inputs import InputError, folded, parse_spec
from durbar.engine.loading.sources import top
from durbar.engine.loading.trusting import Consent, ask, is_installed, is_known, is_within, remember, token
from durbar.experiments.storage.files import read_inside
from durbar.experiments.storage.manifest import BOTS, FILES, Entrant, Variant
from durbar.experiments.storage.references import check_paths, modules, outside_paths, text_parameters

__all__ = ["Consent", "check_paths", "check_plain", "modules", "remember", "remember_run", "vouch"]

_IMPORTABLE = ".py", ".pyc", ".so", ".pyd"


def remember_run(variants: Sequence[Variant], files: Mapping[str, bytes]) -> None:
    named = [variant.game for variant in variants if any(outside_paths(variant.game, files))]
    contents: list[bytes | str] = [*named, *(data for name, data in files.items() if _may_run(name))]
    if contents:
        remember(contents)


def _may_run(name: str) -> bool:
    """Bots' sources, and their data too, which may be a pickle. Durbar's own two kinds of file are only data."""
    return not re.fullmatch(rf"{FILES}/\w+\.(toml|safetensors)", name)


def check_plain(spec: str, copies: Iterable[str], mend: str) -> None:
    """Refuse a game or an agent that names any code, or any file but these copies, however well the user knows it."""
    if named := modules(spec):
        raise InputError(f"{spec!r:.80} would run the module {named[0]!r}; {mend}")
    if path := next(outside_paths(spec, list(copies)), None):
        raise InputError(f"{spec!r:.80} would read the file {path!r}; {mend}")


def vouch(variant: Variant, with_agents: bool, files: Mapping[str, bytes], folder: Path, consent: Consent) -> Variant:
    """The variant, with no way left for it to reach into the folder's other files."""
    agents = variant.agents if with_agents else []
    for spec in (spec for spec in (variant.game, *(agent.spec for agent in agents)) if not modules(spec)):
        check_paths(spec, files, folder)
    ask([name for name in (_strange_model(agent, files, folder) for agent in agents) if name], folder, consent)
    entrants = [*variant.code, *(agent for agent in agents if modules(agent.spec))]
    if not (needed := [module for spec in (variant.game, *(e.spec for e in entrants)) for module in modules(spec)]):
        return variant

    homes = [Path.cwd(), *(Path(entrant.origin) for entrant in entrants if _is_ours(entrant.origin, folder))]
    folders = sorted({f"{entrant.copies}/" for entrant in entrants} | {f"{BOTS}/"})  # an inner one after its parent
    sources = {name: name.removeprefix(inner) for inner in folders for name in files if name.startswith(inner)}
    at_hand = {name: [home / sources.get(name, name) for home in homes] for name in files}
    for _, origin, copy in (named for entrant in entrants for named in entrant.files.values()):
        for name in (name for name in files if copy and name.startswith(copy) and _is_ours(origin, folder)):
            at_hand[name].append(Path(origin + name.removeprefix(copy)))
    strange = [
        n for n, data in files.items() if _may_run(n) and not is_known(data) and not _found(data, at_hand[n], folder)
    ]
    shipped = {top(source.replace("/", ".")) for source in sources.values()}
    strange += [module for module in needed if top(module) not in shipped and not is_installed(module, folder)]
    for spec in variant.game, *(entrant.spec for entrant in entrants):
        strange += [
            v for _, v, _ in text_parameters(spec) if v not in files and os.path.lexists(v) and is_within(v, folder)
        ]
    if is_within(Path.cwd(), folder):  # code is also looked for in the current folder
        code = (path for path in Path.cwd().rglob("*") if path.suffix in _IMPORTABLE and path.is_file())
        strange += [path.name for path in code if not is_known(path.read_bytes())]
    ask(strange, folder, consent)

    def cut_off(entrant: Entrant) -> Entrant:
        named = {
            key: (text, o if _is_ours(o, folder) else os.devnull, c) for key, (text, o, c) in entrant.files.items()
        }
        named = {key: paths for key, paths in named.items() if ".." not in Path(paths[2]).parts}
        origin = entrant.origin if _is_ours(entrant.origin, folder) or not entrant.origin else os.devnull
        return replace(entrant, origin=origin, files=named)

    return replace(variant, agents=list(map(cut_off, variant.agents)), code=list(map(cut_off, variant.code)))


def _strange_model(agent: Entrant, files: Mapping[str, bytes], folder: Path) -> str:
    """The code that its network carries, if this user has not run that before."""
    path = "" if modules(agent.spec) else str(folded(parse_spec(agent.spec).parameters).get("path") or "")
    code = path and model_in(files[path] if path in files else read_inside(folder, path), path)
    return f"{code.spec} in {path}" if code and not code.is_trusted else ""


def _is_ours(origin: str, folder: Path) -> bool:
    """A place on this machine that the folder's sender cannot have filled, as they could a relative path or a link."""
    return "\0" not in origin and os.path.realpath(origin) == origin and not is_within(origin, folder)


def _found(data: bytes, places: Iterable[Path], folder: Path) -> bool:
    with suppress(OSError):
        return any(p.is_file() and not is_within(p, folder) and token(p.read_bytes()) == token(data) for p in places)
    return False
