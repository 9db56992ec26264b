"""What a game must provide. One `Ruleset` subclass describes a game; an instance is one variant of it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from durbar.engine import copies
from durbar.engine.aids import Aid, Editor, Proof
from durbar.engine.compiled import Entry, Record, address_of, size_of
from durbar.engine.compiled.fingerprint import is_built_in
from durbar.engine.inputs import InputError, Schema, fold, folded, format_spec, naming, parse_spec, read_toml, validate
from durbar.engine.inputs.components import ComponentSource
from durbar.engine.inputs.proofreading import is_proofreading, mended
from durbar.engine.inputs.variants import overlay
from durbar.engine.kernel import MAX_SEATS, ROOM, Kernel
from durbar.engine.levers import Levers
from durbar.engine.notation import Notation
from durbar.engine.terms import Terms

State = TypeVar("State", bound=Record)
Rules = TypeVar("Rules", bound=Record)
S = TypeVar("S", bound=Schema)
Columns = dict[str, Any]  # name to NumPy array, or to `Labelled`
HEAD_START, MAX_HEAD_START = "head_start_", 1000


class Labelled(NamedTuple):
    """A column of text: row `i` reads `labels[codes[i]]`, and is empty for a code of -1."""

    codes: np.ndarray
    labels: list[str]


class Parameters(Schema):
    """A game's parameters: each a bool, int, float or str, with a default and a description."""

    players: int
    components: str = Field("", description="A component file, in place of the built-in one")

    @model_validator(mode="after")
    def _check_head_starts(self) -> Self:
        for name in (f"{HEAD_START}{seat}" for seat in range(self.players, MAX_SEATS)):
            if getattr(self, name, 0):
                raise InputError(f"{name}: {self.players} players have seats 0 to {self.players - 1}; leave it out")
        return self

    @model_serializer(mode="wrap")
    def _without_unused_additions(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored runs are known by their game strings, and the first release's have no head starts or positions."""
        given = {key: value for key, value in dump(self).items() if (key, value) != ("position", "")}
        return {key: value for key, value in given.items() if value or not key.startswith(HEAD_START)}


def position() -> Any:
    """The field for the parameter `position`, which a game may take if its ruleset has a `notation`."""
    return Field("", description="Where play starts, as load_position sets it")


def head_start(seat: int) -> Any:
    """The field for the parameter `head_start_SEAT`. `Ruleset.add_points` gives the points."""
    return Field(0, ge=0, le=MAX_HEAD_START, description=f"Points that seat {seat} starts with, beyond the rules'")


class Ruleset(ABC, Generic[State, Rules]):
    """A game's entry points, its sizes, and how to show and measure a position."""

    name: ClassVar[str]
    title: ClassVar[str]
    copy_of: ClassVar[str] = ""  # the built-in game whose networks and component files a house rule starts from
    edits: ClassVar[str] = ""  # derived: a hash of the code in which such a copy differs
    version: ClassVar[int]  # raise it when results, action numbers or the observation could change
    player_counts: ClassVar[range]
    period_name: ClassVar[str]  # what the game calls a period: "epoch", "round", "turn"
    objective: ClassVar[str] = "wins"  # or "returns", if the players are after their mean score
    table_names: ClassVar[tuple[str, ...]] = ()  # what `table` can make
    levers: ClassVar[Levers | None] = None  # what `worth` experiments with
    parameter_type: ClassVar[type[Parameters]]
    state_type: type[State]
    observation_type: ClassVar[type[Record]]  # of Float32 fields only

    # Entry points. Each takes (state, rules) and then the arguments shown. None of them checks its input.
    set_up: Entry[..., None]  # fills in a zeroed state
    to_move: Entry[..., int]  # -> a seat, CHANCE or TERMINAL
    legal_actions: Entry[..., int]  # (actions) -> their count; ascending, at least one
    chance_outcomes: Entry[..., int]  # (outcomes, odds) -> their count; ascending, every chance above zero
    sample_chance: Entry[..., int] | None = None  # (random) -> an outcome; optional, for speed
    apply: Entry[..., int]  # (action or outcome) -> who moves next
    standings: Entry[..., None]  # (scores, ranks) by seat, at any time; rank 1 is best, ties share the better rank
    period: Entry[..., int]  # -> the epoch, round or turn, from 1
    # Optional: -> a mark. A turn begins where the mark is neither 0 nor that of the state before. With none, a turn
    # begins whenever a seat moves after chance or another seat.
    turn: Entry[..., int] | None = None
    observe: Entry[..., None]  # (seat, observation), onto zeros, as seen from that seat

    # Set by the subclass, which reads `parameters` in its `__init__`.
    rules: Rules  # components and rule parameters, read-only
    action_count: int
    outcome_count: int
    max_decisions: int
    max_chance_events: int

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if vars(cls).get("copy_of"):
            cls.edits = copies.note_edits(cls, copies.ENGINE / cls.copy_of, cls.name)

    def __init__(self, given: Mapping[str, Any]) -> None:
        """`components` may be given as a path or as a table."""
        key = next((key for key in given if fold(str(key)) == "components" and given[key] != ""), None)
        self.source = None if key is None else ComponentSource.of(given[key])  # None for the built-in components
        named = {key: self.source.name} if self.source else {}
        self.parameters: Any = validate(self.parameter_type, {**given, **named}, self.name)
        self.players: int = self.parameters.players
        self.observation_size = size_of(self.observation_type) // 4  # a game may cut off what absent seats would fill

    @abstractmethod
    def action_string(self, state: State, action: int) -> str:
        """A decision in words. The first word is its kind. The strings of one position all differ."""

    @abstractmethod
    def outcome_string(self, state: State, outcome: int) -> str:
        """A chance outcome in words."""

    @abstractmethod
    def describe(self, state: State) -> str:
        """The whole position as text."""

    @abstractmethod
    def view(self, state: State) -> dict[str, Any]:
        """The position as plain dicts, lists, strings and numbers."""

    def draw(self, state: State) -> str | None:
        """The position as an SVG element, if the game can draw itself. `svg.mark` makes a piece clickable."""
        return None

    def prompt(self, state: State) -> str:
        """What the table is waiting for, if there is more to say than whose move it is."""
        return ""

    def label(self, state: State, action: int) -> str:
        """A legal action or outcome in a player's words, where its string is a code."""
        return ""

    def explain(self, state: State, action: int) -> str:
        """What a legal action would do, where its string does not say it all."""
        return ""

    def aids(self, state: State) -> list[Aid]:
        """All that a player at the table could look up, beyond the picture."""
        return []

    def mover_name(self, state: State, mover: int) -> str:
        """Who acts, as a log names them."""
        return "Chance" if mover < 0 else self.seat_names[mover]

    def tell(self, before: State, action: int, after: State) -> list[str]:
        """Sentences on what came of an action or an outcome, and why."""
        return []

    def measures(self, states: np.ndarray) -> Columns:
        """Result columns, each of shape (games, players), from finished games. `points_*` split up the score."""
        return {}

    def table(self, name: str, states: np.ndarray) -> Columns:
        """One of `table_names`, from finished games: flat columns, among them `game`, the index into `states`."""
        raise KeyError(name)

    def add_points(self, state: State, seat: int, points: int) -> None:
        """Raise a seat's score, and change nothing else. A game whose `set_up` gives the head starts needs none."""

    @property
    def head_starts(self) -> list[int]:
        """By seat; empty if the game takes none."""
        names = [f"{HEAD_START}{seat}" for seat in range(self.players)]
        return [getattr(self.parameters, name) for name in names] if hasattr(self.parameters, names[-1]) else []

    @property
    def caveat(self) -> str:
        """What a report on this variant must tell its readers, such as that its components are a stand-in."""
        return ""

    def proof(self) -> Proof:
        """What `durbar components --check` counts and draws."""
        return Proof()

    @property
    def terms(self) -> Terms:
        """The game's own words, choices and things, for reports."""
        return Terms()

    @property
    def notation(self) -> Notation[State] | None:
        """How the game's positions are written down, if they can be."""
        return None

    @property
    def editor(self) -> Editor | None:
        """How a position is entered by clicking, if it can be."""
        return None

    @property
    def seat_names(self) -> list[str]:
        return [f"Seat {seat}" for seat in range(self.players)]

    @classmethod
    def builtin_components(cls) -> Path:
        return Path(inspect.getfile(cls)).with_name("components.toml")

    def read_components(self, schema: type[S]) -> S:
        table = self.component_table
        if is_proofreading():
            return mended(schema, table, read_toml(self.builtin_components()))
        try:
            return validate(schema, table, self.source.name if self.source else self.name)
        except InputError as error:
            is_partial = self.source and table == self.source.table and "is missing" in str(error)
            if is_partial and self.builtin_components().is_file():
                raise InputError(
                    f'{error}, or if the file holds only changes, begin it with extends = "{self.name}"'
                ) from None
            raise

    @cached_property
    def component_table(self) -> dict[str, Any]:
        """The components as they are written, with the built-in file filled in where a user's `extends` it."""
        if self.source is None:
            return read_toml(self.builtin_components())
        given = {key: value for key, value in self.source.table.items() if fold(key) != "extends"}
        with naming(self.source.name):
            keys = folded(self.source.table)
            if "extends" in keys:
                if fold(str(keys["extends"])) not in (fold(self.name), self.copy_of or None):
                    raise InputError(f'it extends {keys["extends"]!r}, not this game; write extends = "{self.name}"')
                return overlay(read_toml(self.builtin_components()), given)
        return given

    @property
    def given(self) -> dict[str, Any]:
        """What makes this variant again in any process, with no file to read."""
        return self.parameters.model_dump() | ({"components": self.source} if self.source else {})

    @property
    def variant(self) -> str:
        """`spec`, less any position that play starts from."""
        name, parameters = parse_spec(self.spec)
        return format_spec(name, {key: value for key, value in parameters.items() if key != "position"})

    @property
    def spec(self) -> str:
        """The variant's game string: its player count, and whatever differs from the defaults."""
        return format_spec(self.name, {"players": self.players, **self.parameters.model_dump(exclude_defaults=True)})

    @cached_property
    def initial_state(self) -> State:
        return self.new_state()

    def new_state(self) -> State:
        """The game as it is set up, with any head starts."""
        state = self.state_type()
        self.set_up(state, self.rules)
        for seat, points in enumerate(self.head_starts):
            if points:
                self.add_points(state, seat, points)
        return state

    @cached_property
    def kernel(self) -> Kernel:
        """This variant for compiled code, compiling it if need be. It is valid for as long as the ruleset lives."""
        names = "to_move legal_actions chance_outcomes sample_chance apply standings period turn observe"
        points = {name: getattr(self, name) for name in names.split() if getattr(self, name)}
        return Kernel(
            players=self.players,
            state_size=size_of(self.state_type),
            action_count=self.action_count,
            observation_size=self.observation_size,
            rules=address_of(self.rules),
            initial_state=address_of(self.initial_state),
            outcome_count=self.outcome_count,
            room=0 if all(is_built_in(point.uncompiled) for point in points.values()) else address_of(ROOM),
            longest=min(self.max_decisions + self.max_chance_events, 2**62),
            **{name: point.address for name, point in points.items()},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.given,)
