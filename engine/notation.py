"""How a game writes down the position at the start of a turn, and reads one back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from durbar.engine.compiled import Record, copy
from durbar.engine.components import INLINE, ComponentSource
from durbar.engine.inputs import InputError, Schema, find, naming, require, validate
from durbar.engine.kernel import TERMINAL
from durbar.engine.position import Position
from durbar.engine.ruleset import Ruleset

State = TypeVar("State", bound=Record)

Derived = Annotated[Any, "derived"]  # a word of the view that follows from the rest: it may be given, but must agree


class AssumptionWarning(UserWarning):
    """A position left out something that cannot be worked out from the rest."""


class Notation(ABC, Generic[State]):
    """Kernels check nothing, so `read` must refuse every position that they could not play on from."""

    schema: ClassVar[type[Schema]]

    @abstractmethod
    def read(self, written: Any, state: State) -> None:
        """Turn a newly set-up `state` into the one that `written`, an instance of the schema, describes."""

    @abstractmethod
    def write(self, state: State) -> dict[str, Any]:
        """What `read` needs, for the start of a turn."""

    @abstractmethod
    def begins_turn(self, before: State, after: State) -> bool:
        """Whether a turn began during the action that led from one to the other."""

    def turn_start(self, before: State, action: int, after: State) -> State:
        """The moment at which it began. It is `after`, unless the game plays on by itself from there."""
        return after

    def resume(self, state: State) -> None:
        """Play on from the start of a turn to its first decision or chance event."""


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


def check_derived(written: Schema, view: Mapping[str, Any]) -> None:
    """Hold what was written, though it need not have been, against the view of the position that was read."""
    for name in (name for name in type(written).model_fields if name in written.model_fields_set):
        given, seen = getattr(written, name), view.get(name)
        with naming(name):
            if "derived" in type(written).model_fields[name].metadata:
                require(given == seen, f"is {given!r:.80}, but the rest makes it {seen!r:.80}; mend it or leave it out")
            elif name == "seats":
                for seat, (part, own) in enumerate(zip(given, view[name], strict=True)):
                    with naming(f"seat {seat}"):
                        check_derived(part, own)
            elif isinstance(given, dict):
                for key, part in ((key, part) for key, part in given.items() if isinstance(part, Schema)):
                    with naming(key):
                        check_derived(part, view[name][find(name, key, view[name])])


def written_down(value: Any) -> Any:
    """Without what is empty, which reads the same when it is left out."""
    if isinstance(value, dict):
        kept = {key: written_down(inner) for key, inner in value.items()}
        return {key: inner for key, inner in kept.items() if inner not in (None, {}, []) and inner is not False}
    return [written_down(inner) for inner in value] if isinstance(value, list) else value
