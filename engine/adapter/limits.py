"""What compiled loops take for granted about a ruleset, checked once when its game is loaded."""

import inspect
from typing import Any, get_type_hints

from durbar.engine.compiled import Array, Entry, size_of
from durbar.engine.compiled.fingerprint import is_built_in
from durbar.engine.compiled.records import ctype_of
from durbar.engine.kernel import MAX_ACTIONS, MAX_SEATS, RulesError
from durbar.engine.randomness import Random
from durbar.engine.ruleset import Ruleset

# What each entry point takes after (state, rules), and then what it returns. `Any` is left to the game.
_SIGNATURES: dict[str, dict[str, Any]] = {
    "set_up": {"return": Any},
    "to_move": {"return": int},
    "legal_actions": {"actions": Array[int], "return": int},
    "chance_outcomes": {"outcomes": Array[int], "odds": Array[float], "return": int},
    "sample_chance": {"random": Random, "return": int},
    "apply": {"action": int, "return": int},
    "standings": {"scores": Array[float], "ranks": Array[int], "return": Any},
    "period": {"return": int},
    "turn": {"return": int},
    "observe": {"seat": int, "observation": Any, "return": Any},
}


def check_limits(ruleset: Ruleset[Any, Any]) -> None:
    for size in "rules", "action_count", "outcome_count", "max_decisions", "max_chance_events":
        if not hasattr(ruleset, size):
            raise RulesError(f"{ruleset.name}: its __init__ must set self.{size}")
    limits = {
        "players": (1, MAX_SEATS),
        "action_count": (1, MAX_ACTIONS),
        "outcome_count": (0, MAX_ACTIONS),
        "observation_size": (0, size_of(ruleset.observation_type) // 4),
    }
    for size, (least, most) in limits.items():
        if not least <= getattr(ruleset, size) <= most:
            raise RulesError(f"{ruleset.name}: {size} must be from {least} to {most:,}, not {getattr(ruleset, size):,}")
    if ruleset.turn is None and ruleset.notation is not None:
        raise RulesError(f"{ruleset.name}: its notation writes the starts of turns, so it needs the entry point turn")
    for name, rest in _SIGNATURES.items():
        point = getattr(ruleset, name, None)
        if not isinstance(point, Entry) and (point or name not in ("sample_chance", "turn")):
            raise RulesError(f"{ruleset.name}: {name} must be a function under @entry")
        if point and not is_built_in(point.uncompiled):
            _check_signature(point, f"{ruleset.name}: {name}", {"state": Any, "rules": Any} | rest)
            point.refresh()  # a module that it reads may have been reloaded


def _check_signature(point: Entry[..., Any], label: str, wanted: dict[str, Any]) -> None:
    """Calls by address pass bare machine words, so a wrong annotation would read the wrong memory."""
    given = [*inspect.signature(point.uncompiled).parameters, "return"]
    if len(given) != len(wanted):
        raise RulesError(f"{label} must take ({', '.join(list(wanted)[:-1])})")
    hints = get_type_hints(point.uncompiled, include_extras=True)
    for name, kind in zip(given, wanted.values(), strict=True):
        if kind is not Any and ctype_of(hints.get(name)) is not ctype_of(kind):
            shown = kind.__name__ if isinstance(kind, type) else str(kind).rpartition("records.")[2]
            raise RulesError(f"{label} must annotate its {name} as {shown}")
