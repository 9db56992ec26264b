"""How a report should speak of a game: its words, its meaningful choices, and the things that its players own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

NOBODY = -1


class Offer(NamedTuple):
    """One option that was open at one decision."""

    topic: str  # a key of `Terms.topics`
    place: int  # in the topic's table
    option: str
    taker: int  # the seat that took it, or NOBODY


class Things(NamedTuple):
    """Things that each belong to one seat, such as nations, and how they fared."""

    title: str
    note: str
    kind: str
    names: list[str]
    seats: list[int]
    figures: dict[str, np.ndarray]  # each (games, things); the first is the main one, and true-or-false ones are shares
    published: list[float]  # what a source gives for the main figure, if any does


class Drawing(NamedTuple):
    title: str
    note: str
    svg: str


class Terms:
    """With these defaults, a report names columns as they are spelt and counts actions by their first words."""

    score: ClassVar[str] = ""  # a sentence on what a score is
    measures: ClassVar[Mapping[str, str]] = {}  # the rulebook's words for result columns
    sources: ClassVar[str] = ""  # a sentence on what the `points_*` columns count
    topics: ClassVar[Mapping[str, str]] = {}  # for each table of offers, its title and a sentence on what it counts

    def offers(self, state: Any, seat: int, legal: Sequence[int], action: int) -> Iterable[Offer]:
        """What was open to `seat` in `state`, where it chose `action`."""
        return ()

    def ending(self, state: Any, last_mover: int) -> str:
        """What ended a finished game, in words that follow "ended by"."""
        return ""

    def things(self, states: np.ndarray) -> list[Things]:
        """From finished games."""
        return []

    def drawings(self, states: np.ndarray) -> list[Drawing]:
        """From finished games."""
        return []


def choice(topic: str, options: Mapping[int, str], chosen: int, seat: int) -> list[Offer]:
    """The offers of a decision between `options`, which are keyed by their places in the table."""
    if len(options) < 2:
        return []
    return [Offer(topic, place, option, seat if place == chosen else NOBODY) for place, option in options.items()]
