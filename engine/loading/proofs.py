"""Proofreading a component file."""

from pathlib import Path
from typing import Any, NamedTuple

from durbar.engine.inputs import InputError
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.inputs.proofreading import proofreading
from durbar.engine.ruleset import Ruleset


class Proofread(NamedTuple):
    errors: list[str]
    warnings: list[str]
    ruleset: Ruleset[Any, Any] | None  # if there are no errors


def proofread(original: Ruleset[Any, Any], file: Path) -> Proofread:
    """For the original's parameters. What the file lacks only for others is a warning."""
    kind, source = type(original), ComponentSource.of(file)
    given = original.parameters.model_dump(exclude_defaults=True) | {"components": source}
    with proofreading() as errors:
        ruleset = kind(given)
    if errors:
        return Proofread(list(dict.fromkeys(_unplaced(error, source) for error in errors)), [], None)
    warnings = [f"it has {total}" for total in ruleset.proof().totals if total.found != total.printed]
    settings: list[tuple[str, Any]] = [("players", players) for players in kind.player_counts]
    settings += ((name, True) for name, field in kind.parameter_type.model_fields.items() if field.default is False)
    for name, value in settings:
        try:
            kind({"components": source, name: value})
        except InputError as error:
            warnings.append(f"it cannot be played with {name}={str(value).lower()}: {_unplaced(str(error), source)}")
    return Proofread([], warnings, ruleset)


def _unplaced(error: str, source: ComponentSource) -> str:
    return error.removeprefix(f"{source.name}: ")
