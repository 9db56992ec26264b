"""An agent with no `version` is the newest one, except in a folder that began with an older one."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from durbar.agents.registry import load_agent, loads
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, fold, format_spec, parse_spec
from durbar.experiments.storage.folder import FORMAT_VERSION, MANIFEST, read_json
from durbar.experiments.storage.manifest import Entrant, Variant
from durbar.experiments.storage.runs import Run
from durbar.experiments.tournament.batch import unpack
from durbar.experiments.tournament.experiment import Experiment


def with_stored_version(agent: str, game: AnyGame, folder: Path) -> str:
    """For work that has one agent, such as a study. Whatever is wrong with either is for others to say."""
    with suppress(InputError):
        stored = (read_json(folder / MANIFEST, FORMAT_VERSION) or {}).get("identity", {}).get("the agent")
        spec, began = parse_spec(agent), re.search(r"(\w+)\(version=(\d+)", str(stored))
        if began and fold(spec.name) == began[1] and "version" not in map(fold, spec.parameters):
            newest, version = loads(agent, game), int(began[2])
            if newest and newest.parameters.get("version", 0) > version:
                return str(spec.changed(version=version))
    return agent


def with_stored_versions(experiment: Experiment, folder: Path) -> Experiment:
    """So that the command that began a run still goes on with it after an upgrade."""
    stored: list[Variant] = []
    with suppress(InputError):  # the writer says what is wrong with the folder
        stored = Run(folder).variants if (folder / MANIFEST).is_file() else []
    if [len(variant.agents) for variant in stored] != [len(variant.agents) for variant in experiment.variants]:
        return experiment
    variants = [
        replace(new, agents=[_as_stored(experiment, new, *pair) for pair in zip(new.agents, old.agents, strict=True)])
        for new, old in zip(experiment.variants, stored, strict=True)
    ]
    return experiment if variants == experiment.variants else replace(experiment, variants=variants)


def _as_stored(experiment: Experiment, variant: Variant, entrant: Entrant, stored: Entrant) -> Entrant:
    if not entrant.unversioned or entrant.spec == stored.spec:
        return entrant
    (kind, given), version = parse_spec(entrant.unversioned), parse_spec(stored.spec)[1].get("version")
    with suppress(InputError):  # there is no such version, so the writer refuses the folder
        older = load_agent(format_spec(kind, given | {"version": version}), variant.load_game(unpack(experiment)))
        return replace(entrant, spec=older.spec)
    return entrant
