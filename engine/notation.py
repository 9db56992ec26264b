"""How a game writes down the position at the start of a turn, and reads one back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from durbar.engine.compiled import Record
from durbar.engine.inputs import Schema, find, fold, folded, naming, require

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

    def turn_start(self, before: State, action: int, after: State) -> State | None:
        """The moment at which a turn began during the action, or None if that cannot be written down.

        It is `after`, unless the game plays on by itself from there.
        """
        return after

    def is_turn_start(self, state: State) -> bool:
        """Whether a state that has a turn's mark can be written as it is."""
        return True

    def resume(self, state: State) -> None:
        """Play on from the start of a turn to its first decision or chance event."""


def check_derived(written: Schema, view: Mapping[str, Any]) -> None:
    """Hold what was written, though it need not have been, against the view of the position that was read."""
    for name in (name for name in type(written).model_fields if name in written.model_fields_set):
        given, seen = getattr(written, name), view.get(name)
        with naming(name):
            if "derived" in type(written).model_fields[name].metadata:
                mistake = f"is {given!r:.80}, but the rest makes it {seen!r:.80}; mend it or leave it out"
                require(_in_any_case(given) == _in_any_case(seen), mistake)
            elif name == "seats":
                for seat, (part, own) in enumerate(zip(given, view[name], strict=True)):
                    with naming(f"seat {seat}"):
                        check_derived(part, own)
            elif isinstance(given, dict):
                for key, part in ((key, part) for key, part in given.items() if isinstance(part, Schema)):
                    with naming(key):
                        check_derived(part, view[name][find(name, key, view[name])])


def _in_any_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_any_case(part) for key, part in folded({str(key): value[key] for key in value}).items()}
    if isinstance(value, list):
        return list(map(_in_any_case, value))
    return fold(value) if isinstance(value, str) else value


def written_down(value: Any) -> Any:
    """Without what is empty, which reads the same when it is left out."""
    if isinstance(value, dict):
        kept = {key: written_down(inner) for key, inner in value.items()}
        return {key: inner for key, inner in kept.items() if inner not in (None, {}, []) and inner is not False}
    return [written_down(inner) for inner in value] if isinstance(value, list) else value
