"""The variants of a comparison: loading them, and naming them by what changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from durbar.engine.games import AnyGame, playable
from durbar.engine.inputs import InputError, fold, naming
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.inputs.variants import differences
from durbar.experiments.report.variants import shown
from durbar.experiments.tournament.config import component_path, read_vary
from durbar.experiments.tournament.planning import changed_components

Vary = str | Sequence[str] | Mapping[str, Sequence[Any]] | None
Sweep = dict[str, list[Any]]  # by the game's parameters, and by `components.PATH`
MAX_VARIANTS = 12
MAX_NAMED = 3  # settings, beyond which a variant goes by how it was typed


@dataclass(frozen=True)
class Variant:
    typed: str
    game: AnyGame
    components: dict[str, Any] | None  # if some were varied, and so no file holds them


def load_variants(games: Sequence[str], sweep: Sweep) -> list[Variant]:
    """Each game with each combination of the values to vary, the baseline first."""
    grid = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    if len(games) * len(grid) < 2:
        raise InputError("compare needs two variants; give another game, or --vary PARAMETER=BEFORE,AFTER")
    if len(games) * len(grid) > MAX_VARIANTS:
        raise InputError(f"compare takes up to {MAX_VARIANTS} variants; durbar balance searches among more")
    return [_variant(spec, settings) for spec in games for settings in grid]


def read_sweep(vary: Vary) -> Sweep:
    if isinstance(vary, Mapping):
        given: Mapping[str, Any] = vary
    else:
        given = read_vary([vary] if isinstance(vary, str) else vary or ())
    sweep = {}
    for key, values in given.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"vary: give {key} a list of values, with the baseline first")
        name = re.sub(r"(?i)^game\.", "", key.strip())
        if "." in name and not component_path(f"game.{name}"):
            raise InputError(f"vary: {key} is no parameter; a value in the component file is components.PATH")
        sweep[name] = [value.item() if hasattr(value, "item") else value for value in values]
    return sweep


def _variant(spec: str, settings: Mapping[str, Any]) -> Variant:
    values = {component_path(f"game.{key}"): value for key, value in settings.items() if "." in key}
    parameters = {key: value for key, value in settings.items() if "." not in key}
    with naming("game"):
        game = playable(spec, parameters, [Path.cwd()])
        table = changed_components(game, values) if values else None
        if table:
            game = playable(spec, parameters | {"components": ComponentSource("components", table)}, [Path.cwd()])
    return Variant(" ".join([spec, *(f"{key}={value}" for key, value in settings.items())]), game, table)


class Changes:
    def __init__(self, variants: Sequence[Variant]) -> None:
        self.variants = variants
        before = _settings(variants[0].game)
        found = [list(differences(before, _settings(variant.game))) for variant in variants]
        self.baseline = {path: old for own in found for path, old, _ in own}  # all that any variant changes
        self.settings = [{path: new for path, _, new in own} for own in found]

    def names(self) -> list[str]:
        names = [variant.typed for variant in self.variants]
        if len({variant.game.reference for variant in self.variants}) == 1 and 0 < len(self.baseline) <= MAX_NAMED:
            whole = (self.baseline | own for own in self.settings)
            names = [", ".join(f"{path} = {shown(value)}" for path, value in own.items()) for own in whole]
        return [f"{name} ({place + 1})" if names.count(name) > 1 else name for place, name in enumerate(names)]

    def table(self) -> pd.DataFrame | None:
        lines = [
            (name, path, shown(self.baseline[path]), shown(value))
            for name, own in zip(self.names(), self.settings, strict=True)
            for path, value in own.items()
        ]
        return pd.DataFrame(lines, columns=["variant", "setting", "from", "to"]).set_index("variant") if lines else None

    def concern(self, measure: str) -> bool:
        """Whether a measure or an option is named after what changed, as `points_gold` is after `scoring.gold`."""
        thing = fold(measure.rpartition(": ")[2].replace(" ", "_")).removeprefix("points_").removeprefix("chose_")
        steps = [step for path in self.baseline for step in fold(path.replace(" ", "_")).split(".")]
        return any(re.search(rf"(^|_){re.escape(thing)}s?(_|$)", step) for step in steps)


def _settings(game: AnyGame) -> dict[str, Any]:
    """The parameters beside the components."""
    ruleset = game.ruleset
    has_components = ruleset and (ruleset.source or ruleset.builtin_components().is_file())
    parameters = {key: value for key, value in game.parameters.items() if key != "components"}
    return {**(ruleset.component_table if ruleset and has_components else {}), **parameters}
