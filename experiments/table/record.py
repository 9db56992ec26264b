"""All that is kept of a game at a table."""

import secrets
from typing import Any, Literal

from pydantic import Field

from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.engine.inputs import Schema
from durbar.engine.kernel import CHANCE
from durbar.experiments.replay.file import PERSON, Replay


class Note(Schema):
    move: int
    kind: Literal["blunder", "doubt", "luck", "fortune"]
    note: str
    better: int | None = None  # an action


class Review(Schema):
    judge: str
    rollouts: int
    is_finished: bool = True  # and not stopped before its rollouts
    objective: str = "wins"
    wins: list[list[float]]  # or returns, if those are the objective
    notes: list[Note]
    findings: list[str]
    given_away: list[float]
    luck: list[float]


class Origin(Schema):
    table: str
    at: int


class Undone(Schema):
    """What an undo took back."""

    actions: list[int]
    review: Review | None = None


class Record(Schema):
    """A table's file."""

    format_version: Literal[1] = 1
    title: str
    replay: Replay  # its agents play on
    seed: int = Field(ge=0, lt=2**63)
    is_kept: bool = False  # a finished game from elsewhere, which is looked at and never changed
    person_deals: bool = False  # and picks each draw and roll
    is_revealed: bool = False  # a finished game's hidden information has been shown
    origin: Origin | None = None  # where another move was tried
    notices: list[str] = Field(default_factory=list)
    version: int = 0  # counts the changes, so that a click on an outdated page is known
    status: str = ""
    undone: list[Undone] = Field(default_factory=list)  # the latest last
    review: Review | None = None
    hints: dict[str, dict[str, Any]] = Field(default_factory=dict)  # those with rollouts, by position and agent

    @property
    def people(self) -> set[int]:
        """The seats, and chance, for which a person chooses."""
        if self.is_kept:
            return set()
        seats = {seat for seat, agent in enumerate(self.replay.agents) if agent == PERSON}
        return seats | {CHANCE} if self.person_deals else seats

    def changed(self, **changes: Any) -> "Record":
        return self.model_copy(update=changes)


def new_seed() -> int:
    return secrets.randbelow(10**9)


def new_record(game: AnyGame, agents: list[str], seed: int, title: str = "") -> Record:
    return Record(title=title, replay=Replay.of(game.seeded(scramble(seed, -1)), [], agents), seed=seed)
