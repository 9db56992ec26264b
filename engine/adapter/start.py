"""Starting a game at the position in its parameter `position`."""

from collections.abc import Mapping
from typing import Any

from durbar.engine.adapter.position import Position
from durbar.engine.compiled import copy
from durbar.engine.inputs import InputError, naming, require, validate
from durbar.engine.inputs.components import INLINE, ComponentSource
from durbar.engine.kernel import TERMINAL
from durbar.engine.notation import Notation, check_derived
from durbar.engine.ruleset import Ruleset


def position_table(ruleset: Ruleset[Any, Any]) -> dict[str, Any]:
    """Where play starts, as a position file has it; empty for the start of the game."""
    if not (packed := getattr(ruleset.parameters, "position", "")) or ruleset.notation is None:
        return {}
    require(
        packed.startswith(INLINE), "position: takes no file's name; use load_position, or give the file as the game"
    )
    return ComponentSource.of(packed).table


def notation_of(ruleset: Ruleset[Any, Any]) -> Notation[Any]:
    if (notation := ruleset.notation) is None:
        raise InputError(f"{ruleset.name} has no position files; keep a state's history() instead")
    return notation


def read_turn(ruleset: Ruleset[Any, Any], table: Mapping[str, Any]) -> Any:
    """The state at the start of a turn, from its table in a position file."""
    written, state = validate(notation_of(ruleset).schema, table, ""), ruleset.new_state()
    notation_of(ruleset).read(written, state)
    check_derived(written, ruleset.view(state))
    return state


def start_at_position(ruleset: Ruleset[Any, Any]) -> None:
    """Make the parameter `position`, if there is one, the initial state of a ruleset that has just been made."""
    if not (table := position_table(ruleset)):
        return
    then, state = table.pop("then", []), ruleset.new_state()
    require(isinstance(then, list) and all(isinstance(one, str) for one in then), "then: should list action strings")
    if table:
        notation_of(ruleset).resume(state := read_turn(ruleset, table))
    played = Position(ruleset, state)
    with naming("then"):
        played.play(*then)
    require(played.mover != TERMINAL, "the game is over by then; give a position that has a move to come")
    copy(ruleset.initial_state, played.state)  # in place, since the kernel points to it
