"""What a game gives a person at the table, in the browser and the terminal alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Aid(NamedTuple):
    """Something that a player could look up: a card, a track, a scoring table."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


class Total(NamedTuple):
    what: str
    found: int  # in a component file
    printed: int  # in the rulebook

    def __str__(self) -> str:
        return f"{self.found} {self.what}, where the rulebook has {self.printed}"


class Proof(NamedTuple):
    """What an owner needs to hold a component file against the box."""

    totals: Sequence[Total] = ()
    stand_ins: Mapping[str, list[str]] = {}  # the parts that are not yet real, each with its entries that are ours
    how: str = ""  # the file says that they are
    pictures: Mapping[str, str] = {}  # SVG, by heading
    tables: Sequence[Aid] = ()


class Editor(ABC):
    """Enters a position by clicking. A *draft* is a position file's table, and need not be possible yet."""

    @abstractmethod
    def blank(self) -> dict[str, Any]:
        """The draft to begin with."""

    @abstractmethod
    def draw(self, draft: dict[str, Any]) -> tuple[str, list[str]]:
        """A picture whose marks are the numbers of edits, and each edit in words.

        An edit keeps its number in every draft, since a quick click may be made on an earlier picture.
        """

    @abstractmethod
    def edit(self, draft: dict[str, Any], number: int) -> dict[str, Any]:
        """The draft after that edit."""
