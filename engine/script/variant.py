"""A script with values for its parameters."""

import inspect
import re
from collections.abc import Mapping
from typing import Any, ClassVar, get_origin

from pydantic import Field, create_model

from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.ruleset import HEAD_START, head_start
from durbar.engine.script import source
from durbar.engine.script.rules import MAX_PLAYERS, Script, ScriptError
from durbar.engine.script.values import per_class


class Variant:
    def __init__(self, script: type[Script], given: Mapping[str, Any]) -> None:
        self.script, self.name = script, name_of(script)
        values = validate(parameter_type(script), given, self.name).model_dump()
        head_starts = [values.pop(f"{HEAD_START}{seat}") for seat in range(MAX_PLAYERS)]
        self.parameters: dict[str, Any] = values  # all but the head starts
        self.players: int = self._setting("players")
        self.lowest_wins: bool = bool(self._setting("lowest_wins"))
        self.objective: str = self._setting("objective")
        self.max_length: int = self._setting("max_length")
        self.spare_actions: int = self._setting("spare_actions")
        self.head_starts: list[int] = head_starts[: self.players]
        if self.objective not in ("wins", "returns"):
            raise InputError(f'{self.name}: objective must be "wins" or "returns", not {self.objective!r}')
        for seat in range(self.players, MAX_PLAYERS):
            if head_starts[seat]:
                seats = f"{self.players} players have seats 0 to {self.players - 1}"
                raise InputError(f"{self.name}: {HEAD_START}{seat}: {seats}; leave it out")

    def _setting(self, name: str) -> Any:
        return self.parameters.get(name, getattr(self.script, name))

    @property
    def given(self) -> dict[str, Any]:
        """What makes it again."""
        seats = enumerate(self.head_starts)
        return self.parameters | {f"{HEAD_START}{seat}": points for seat, points in seats if points}

    def changed(self, **parameters: Any) -> "Variant":
        """And without head starts, unless those are among them."""
        return Variant(self.script, self.parameters | parameters)

    def new_script(self) -> Script:
        script = self.script.__new__(self.script)
        vars(script).update(self.parameters)
        script.points = [-points for points in self.head_starts] if self.lowest_wins else self.head_starts[:]
        self.script.__init__(script)
        return script

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and (self.script, self.given) == (other.script, other.given)

    def __hash__(self) -> int:
        return hash((self.script, *self.given.items()))


def name_of(script: type[Script]) -> str:
    """As in `no_thanks` for NoThanks."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", script.__name__).lower()


def title_of(script: type[Script]) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", script.__name__)


def player_counts(script: type[Script]) -> range:
    """A number of players that is not annotated is fixed, and may still be stated."""
    if not (type(script.players) is int and 1 <= script.players <= MAX_PLAYERS):
        raise ScriptError(f"players must be a number from 1 to {MAX_PLAYERS} ({source.place_of(script)})")
    is_free = any("players" in inspect.get_annotations(base) for base in script.__mro__ if base is not Script)
    return range(1, MAX_PLAYERS + 1) if is_free else range(script.players, script.players + 1)


@per_class
def parameter_type(script: type[Script]) -> type[Schema]:
    """The attributes that are annotated, and whose defaults a game string could hold."""
    fields: dict[str, Any] = {}
    for base in reversed(script.__mro__):
        annotations = {} if base is Script else inspect.get_annotations(base, eval_str=True)
        for name, annotation in annotations.items():
            default = getattr(script, name, None)
            is_settable = name != "players" and name[0] != "_" and get_origin(annotation) is not ClassVar
            if is_settable and type(default) in (bool, int, float, str):
                fields[name] = annotation, Field(float(default) if annotation is float else default)  # type: ignore[arg-type]
    counts = player_counts(script)
    fields = {"players": (int, Field(script.players, ge=counts[0], le=counts[-1]))} | fields
    fields |= {f"{HEAD_START}{seat}": (int, head_start(seat)) for seat in range(MAX_PLAYERS)}
    return create_model(script.__name__, __base__=Schema, **fields)
