"""What makes a game or an agent the same as before. Every folder knows its work by this."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.custom import UsersAgent
from durbar.engine.games import any_game
from durbar.engine.inputs import format_spec
from durbar.engine.loading import opened
from durbar.engine.loading.opened import Hashes, hash_of, key_of
from durbar.engine.loading.sources import files_named, is_library, reach, texts_in, top
from durbar.engine.loading.usercode import module_name
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.manifest import FILES
from durbar.experiments.storage.source import Source, source_of


@dataclass(frozen=True)
class Identity:
    """All but `data()` is known before a game is played."""

    spec: str  # with every default, and with a component file or a network named by its content
    rules_version: int | str = ""
    components: str = ""  # a hash of them
    sources: list[Source] = field(default_factory=list)
    named: Hashes = field(default_factory=dict)  # other files, which native code may read unseen

    @property
    def home(self) -> Path | None:
        return self.sources[0].home if self.sources else None

    def describe(self) -> dict[str, Any]:
        """Under names that are fit for a message."""
        source = [source.hash for source in self.sources]
        return {
            "source": source,
            "parameters": self.spec,
            "rules version": self.rules_version,
            "components": self.components,
        }

    def data(self) -> Hashes:
        """The other files that it names, and those that it has opened so far, here or on a worker."""
        found = dict(self.named)
        for source in self.sources:
            seen = opened.opened_by(source.module)
            opened.combine(found, {key: state for key, state in seen.items() if not _is_part_of(source, key)})
        return found


def game_identity(game: pyspiel.Game, folders: Sequence[Path] = ()) -> Identity:
    """The files that its parameters name are also looked for in `folders`."""
    about = any_game(game)
    parameters = {key: value for key, value in about.parameters.items() if key != "components"}
    sources = [source_of(code, parameters, folders) for code in about.code]
    named = _named(sources, parameters.values(), folders)
    if (ruleset := about.ruleset) is None:
        return Identity(format_spec(about.reference, about.parameters), about.rules_version, "", sources, named)
    stored = ruleset.parameters.model_dump()
    if ruleset.source:  # a file is known by what it says, so that saving it again in another way changes nothing
        stored["components"] = components_name(ruleset.source.table)
    module = type(ruleset).__module__
    if not sources and top(module) != "durbar":  # a plugin, which may be installed to be edited
        files = reach(module, (), all_data=True).values()
        named |= {key_of(path, None): hash_of(path) for path in files if not is_library(path)}
    has_components = ruleset.source or ruleset.builtin_components().is_file()
    components = digest(ruleset.component_table) if has_components else ""
    return Identity(format_spec(about.reference, stored), ruleset.version, components, sources, named)


def agent_identity(agent: Agent, folders: Sequence[Path] = ()) -> Identity:
    """The files that its parameters name are also looked for in `folders`."""
    if isinstance(agent, UsersAgent):
        parameters = agent.defaults | agent.given
        sources = [source_of(agent.code, parameters, folders)]
        return Identity(agent.spec, sources=sources, named=_named(sources, parameters.values(), folders))
    resolved = dict(agent.parameters)
    if resolved.get("path"):
        resolved["path"] = network_name(Path(resolved["path"]).expanduser())
    return Identity(format_spec(agent.name, resolved))


def components_name(table: Mapping[str, Any]) -> str:
    return f"{FILES}/{digest(table)}.toml"


def network_name(path: Path) -> str:
    return f"{FILES}/{hash_of(path)}.safetensors"


def _named(sources: Sequence[Source], parameters: Iterable[Any], folders: Sequence[Path]) -> Hashes:
    """The files that are named in the source, or by a word of a parameter, as in `command="python engine.py"`."""
    home = sources[0].home if sources else None
    texts = [str(value) for value in parameters if isinstance(value, str | Path)]
    words = [word for text in texts for word in (text, *re.split(r"""[\s=,;()"']+""", text)) if word]
    found = list(files_named(words, [Path(), *folders, *([home] if home else [])]))
    for source in sources:
        opened.watch(source.module, source.home, filter(None, map(module_name, source.files)))
        for file in (file for file in source.files.values() if file.suffix == ".py"):
            found += files_named(texts_in(file), [file.parent, home or Path(), Path()])
    paths = [path for _, path in found if not is_library(path.absolute())]
    paths += [part for path in paths if path.suffix == ".py" for part in reach(path.stem, [path.parent]).values()]
    keys = {key_of(path, home): path for path in paths}
    return {key: hash_of(path) for key, path in keys.items() if not any(_is_part_of(one, key) for one in sources)}


def _is_part_of(source: Source, key: str) -> bool:
    """Whether the source's hash covers this file, or it is a run's copy of one that it covers."""
    if key in source.files:
        return True
    path = opened.path_of(key, source.home).resolve()
    is_input = any(path.is_relative_to(one.path) or one.hash in path.parts for one in source.inputs.values())
    return is_input or path in source.files.values()
