"""What the names in a results table stand for, so that joined runs pool like with like.

A `run_id` is a hash of its variants and agents, so it can be looked up among the runs that this process has loaded.
Columns of ids would go wherever a table goes, but would break programs that compare the tables of two runs.
"""

from functools import cache

from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.inputs import fold, parse_spec, read_toml
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.manifest import FILES, Variant

_LOADED: dict[str, dict[str, Variant]] = {}


def remember(run_id: str, variants: list[Variant]) -> None:
    _LOADED[run_id] = {variant.label: variant for variant in variants}


def look_up(run_id: str, label: str) -> Variant | None:
    """A run's only variant is found under whatever label its user has given it."""
    variants = _LOADED.get(run_id, {})
    return next(iter(variants.values())) if len(variants) == 1 else variants.get(label)


def agent_id(variant: Variant, name: str) -> str | None:
    return next((digest([a.spec, a.source_hash]) for a in variant.agents if a.name == name), None)


def variant_id(variant: Variant) -> str:
    """Defaults are left out, so that the id stays the same when a game gains a parameter."""
    name, parameters = parse_spec(variant.game)
    changed = {key: value for key, value in parameters.items() if value not in _defaults(name).get(key, ())}
    swept = {fold(key): value for key, value in variant.settings.items() if fold(key.partition(".")[0]) != "game"}
    return digest([name, changed, variant.rules_version, swept, *(code.source_hash for code in variant.code)])


@cache
def _defaults(name: str) -> dict[str, list[object]]:
    if name not in GAMES or not GAMES[name].ruleset_type.__module__.startswith("durbar."):  # plugins come and go
        return {}
    rules = GAMES[name].ruleset_type
    defaults = {key: [field.default] for key, field in rules.parameter_type.model_fields.items()}
    return defaults | {"components": ["", f"{FILES}/{digest(read_toml(rules.builtin_components()))}.toml"]}
