"""One game at the table: who plays, what may be done next, and what a page is shown."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pyspiel
from pydantic import Field

from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, Schema, require
from durbar.engine.kernel import CHANCE
from durbar.experiments.replay.file import PERSON, Replay
from durbar.experiments.replay.film import Film
from durbar.experiments.web import allowed

TRYING = ": side game from action "
HIDDEN = "this game hides information, so that has to wait until it is over"


class Note(Schema):
    move: int
    kind: Literal["blunder", "doubt", "luck", "fortune"]
    note: str


class Review(Schema):
    judge: str
    rollouts: int
    wins: list[list[float]]
    notes: list[Note]
    findings: list[str]
    given_away: list[float]
    luck: list[float]


class Origin(Schema):
    table: str
    at: int


class Record(Schema):
    """A table's file."""

    format_version: Literal[1] = 1
    title: str
    replay: Replay  # its agents play on
    seed: int = Field(ge=0, lt=2**63)
    is_kept: bool = False  # a finished game from elsewhere, which is looked at and never changed
    person_deals: bool = False  # and picks each draw and roll
    origin: Origin | None = None  # where another move was tried
    notices: list[str] = Field(default_factory=list)
    version: int = 0  # counts the changes, so that a click on an outdated page is known
    status: str = ""
    review: Review | None = None


def deal(game: AnyGame, state: pyspiel.State, seed: int, length: int) -> int:
    """The same luck comes at the same point of a game, however often it is undone."""
    return game.dealer(scramble(seed, length))(state)


def people_at(record: Record) -> set[int]:
    seats = {seat for seat, agent in enumerate(record.replay.agents) if agent == PERSON}
    return seats | ({CHANCE} if record.person_deals else set())


def play_forced(film: Film, record: Record) -> None:
    """Up to the next real decision."""
    while not film.state.is_terminal():
        if len(legal := film.state.legal_actions()) == 1:
            film.play(legal[0])
        elif film.state.is_chance_node() and not record.person_deals:
            film.play(deal(film.game, film.state, record.seed, len(film.actions)))
        else:
            return


class Table:
    def __init__(self, name: str, record: Record, folder: Path) -> None:
        self.name, self.record, self.folder, self.game = name, record, folder, allowed.game_of(record.replay)
        self.film, self.unsaved = Film(self.game, record.replay.actions), ""
        self.touched = record.version  # at a person's last change; since then only bots have moved

    @cached_property
    def agents(self) -> list[str]:
        return allowed.offered(self.game, self.folder)

    @cached_property
    def aids(self) -> list[str]:
        return [aid.title for aid in self.game.aids(self.film.state)]

    @property
    def people(self) -> set[int]:
        return set() if self.record.is_kept else people_at(self.record)

    @property
    def is_secret(self) -> bool:
        return self.game.hidden_information and bool(self.people) and not self.film.state.is_terminal()

    @property
    def viewer(self) -> int | None:
        """The seat whose knowledge is shown: the person to move, or the last one who did. None sees everything."""
        movers = [self.film.state.current_player(), *(line.mover for line in reversed(self.film.log)), *self.people]
        return next(mover for mover in movers if mover in self.people) if self.is_secret else None

    @property
    def waits_for(self) -> str:
        state = self.film.state
        return "nobody" if state.is_terminal() else "person" if state.current_player() in self.people else "bot"

    def state_at(self, at: int) -> pyspiel.State:
        require(0 <= at <= len(self.film.actions), f"this game has no position {at}")
        return self.film.state if at == len(self.film.actions) else self.game.after(self.film.actions[:at])

    def open_state(self, at: int) -> pyspiel.State:
        """For what would give hidden information away."""
        require(not self.is_secret, HIDDEN)
        return self.state_at(at)

    def decision_at(self, at: int) -> pyspiel.State:
        state = self.state_at(at)
        require(not self.is_secret or (state is self.film.state and self.waits_for == "person"), HIDDEN)
        return state

    def change(self, *, by_bots: bool = False, **changes: Any) -> None:
        """Bring the record up to date with the film."""
        self.record = self.record.model_copy(update=changes)
        play_forced(self.film, self.record)
        replay, game, state = self.record.replay, self.game, self.film.state
        review = self.record.review if replay.actions == self.film.actions else None
        status = f"{game.period_name} {game.period(state)}" if game.has_points else "under way"
        update = {"version": self.record.version + 1, "status": self.result(state) or status, "review": review}
        replay = replay.model_copy(update={"actions": self.film.actions[:]})
        self.record = self.record.model_copy(update=update | {"replay": replay})
        self.touched = self.touched if by_bots else self.record.version

    def play(self, *actions: int, by_bots: bool = False) -> None:
        for action in actions:
            require(action in self.film.state.legal_actions(), "that move is not legal here")
            self.film.play(action)
        self.change(by_bots=by_bots)

    def undo(self, whole_turn: bool) -> None:
        if (length := self.film.undone(self.people, whole_turn)) is None:
            raise InputError("there is no move of yours to take back")
        self.film.cut(length)
        self.change()

    def seat(self, agents: list[str], person_deals: bool) -> None:
        require(not self.record.is_kept, "this game is over; try another move in it to play on")
        require(not self.is_secret, HIDDEN)
        require(not (person_deals and self.game.hidden_information), "whoever dealt would see every hand")
        require(len(agents) == self.game.players, f"this game has {self.game.players} seats")
        for agent in set(agents) - {PERSON, *self.record.replay.agents}:
            allowed.agent_of(agent, self.game.game, self.folder)
        self.change(replay=self.record.replay.model_copy(update={"agents": agents}), person_deals=person_deals)

    def branch(self, at: int, action: int) -> Record:
        """The game up to there, and then another move, by a person."""
        mover, record = self.open_state(at).current_player(), self.record
        require(mover >= 0, "no seat has a move there")
        agents = allowed.seated(record.replay.agents, self.game, self.folder)
        is_taken_over, agents[mover] = agents[mover] != PERSON, PERSON
        return Record(
            title=f"{record.title.partition(TRYING)[0]}{TRYING}{at + 1}",
            replay=record.replay.model_copy(update={"actions": [*self.film.actions[:at], action], "agents": agents}),
            seed=record.seed,
            person_deals=record.person_deals,
            notices=[f"You now play {self.game.seat_names[mover]}. The seats can be changed above."] * is_taken_over,
            origin=Origin(table=self.name, at=at),
        )

    def result(self, state: pyspiel.State) -> str:
        if not state.is_terminal():
            return ""
        winners = [
            name for name, rank in zip(self.game.seat_names, self.game.standings(state)[1], strict=True) if rank == 1
        ]
        return f"{winners[0]} wins" if len(winners) == 1 else f"{' and '.join(winners)} share the win"

    def view(self, since: int = 0) -> dict[str, Any]:
        """With the log from line `since` on, and the latest position."""
        record, film, game, viewer = self.record, self.film, self.game, self.viewer
        since = 0 if game.hidden_information else since  # the page may hold what another seat was shown
        return record.model_dump(include={"title", "is_kept", "person_deals", "origin", "version", "review"}) | {
            "table": self.name,
            "seats": game.seat_names,
            "agents": record.replay.agents,
            "offered": self.agents,
            "aids": self.aids,
            "period": game.period_name * game.has_points,
            "caveat": game.caveat,
            "notices": record.notices,
            "unsaved": self.unsaved,
            "waits_for": self.waits_for,
            "viewer": viewer,
            "can": {
                "undo": film.undone(self.people) is not None,
                "deal": not game.hidden_information,
                "roll_out": game.ruleset is not None,
                "save_position": bool(game.ruleset and game.ruleset.notation),
                "edit": bool(game.ruleset and game.ruleset.editor),
            },
            "since": since,
            "log": [film.heard_by(viewer, line)._asdict() for line in film.log[since:]],
            "position": self.position(len(film.actions)),
        }

    def position(self, at: int) -> dict[str, Any]:
        state, game = self.state_at(at), self.game
        is_live = state is self.film.state and self.waits_for == "person"
        may_try = state is not self.film.state and state.current_player() >= 0 and not self.is_secret
        return {
            "at": at,
            "picture": self.film.picture(state, self.viewer),
            "prompt": self.result(state) or game.prompt(state),
            "mover": state.current_player(),
            "scores": game.scores(state) if game.has_points or state.is_terminal() else [],
            "moves": [
                {"action": action, "label": state.action_to_string(action), "note": game.explain(state, action)}
                for action in (state.legal_actions() if is_live or may_try else ())
            ],
        }
