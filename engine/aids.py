"""What a game gives a person at the table, in the browser and the terminal alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple


class Aid(NamedTuple):
    """Something that a player could look up: a card, a track, a scoring table."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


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
