"""One game at a table: who plays, who may see what, and what a person may do next."""

from collections.abc import Sequence
from typing import Any

import pyspiel

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, require
from durbar.engine.version import VERSION
from durbar.experiments.replay.log import GameLog, Line
from durbar.experiments.table.moves import unchosen
from durbar.experiments.table.record import Record, Undone

HIDDEN = "this game hides information, so that has to wait until it is over and all is shown"


class Table:
    def __init__(self, record: Record, game: AnyGame) -> None:
        self.record, self.game = record, game
        self.log = GameLog(game, record.replay.actions)
        self.touched = record.version  # at a person's last change; since then only bots have moved

    @property
    def state(self) -> pyspiel.State:
        return self.log.state

    @property
    def waits_for(self) -> str:
        if self.state.is_terminal():
            return "nobody"
        return "person" if self.state.current_player() in self.record.people else "bot"

    @property
    def is_secret(self) -> bool:
        return self.game.hidden_information and bool(self.record.people) and not self.record.is_revealed

    @property
    def shows_scores(self) -> bool:
        """Before the end."""
        return self.game.has_points and (not self.is_secret or self.game.points_are_public)

    @property
    def viewers(self) -> set[int]:
        """The seats at the screen, which may show only what they all know. With none, it shows everything."""
        people = self.record.people
        if not self.is_secret:
            return set()
        if self.state.is_terminal():
            return people
        movers = [self.state.current_player(), *(line.mover for line in reversed(self.log.lines)), min(people)]
        return {next(mover for mover in movers if mover in people)}

    @property
    def lines(self) -> list[Line]:
        """The log, as the viewers may read it. Clients know a position by its number here."""
        return self.log.seen_by(self.viewers) if self.is_secret else self.log.lines

    def length_at(self, at: int) -> int:
        require(0 <= at < len(lines := self.lines), f"this game has no position {at}")
        return lines[at].length

    def state_at(self, at: int) -> pyspiel.State:
        length = self.length_at(at)
        return self.state if length == len(self.log.actions) else self.game.after(self.log.actions[:length])

    def open_state(self, at: int) -> pyspiel.State:
        """For what would give hidden information away."""
        require(not self.is_secret, HIDDEN)
        return self.state_at(at)

    def decision_at(self, at: int) -> pyspiel.State:
        state = self.state_at(at)
        require(not self.is_secret or (state is self.state and self.waits_for == "person"), HIDDEN)
        return state

    def result(self, state: pyspiel.State) -> str:
        if not state.is_terminal():
            return ""
        ranks = self.game.standings(state)[1]
        winners = [name for name, rank in zip(self.game.seat_names, ranks, strict=True) if rank == 1]
        return f"{winners[0]} wins" if len(winners) == 1 else f"{' and '.join(winners)} share the win"

    # Changes

    def change(self, *, by_bots: bool = False, **changes: Any) -> None:
        """Play on to the next real decision, and bring the record up to date."""
        record, log, game = self.record.changed(**changes), self.log, self.game
        while (action := unchosen(game, log.state, record, len(log.actions))) is not None:
            log.play(action)
        if record.replay.actions != log.actions:
            record = record.changed(review=changes.get("review"), undone=changes.get("undone", []))
        period = f"{game.period_name} {game.period(log.state)}" if game.has_points else "under way"
        self.record = record.changed(
            replay=record.replay.model_copy(update={"actions": log.actions[:], "durbar_version": VERSION}),
            version=record.version + 1,
            status=self.result(log.state) or period,
        )
        if not by_bots:
            self.touched = self.record.version

    def play(self, actions: Sequence[int], *, by_bots: bool = False, **changes: Any) -> None:
        for action in actions:
            require(action in self.state.legal_actions(), "that move is not legal here")
            self.log.play(action)
        self.change(by_bots=by_bots, **changes)

    @property
    def is_final(self) -> bool:
        """Its result tells of the hidden cards, so a game that has any cannot be taken up again once it is over."""
        return self.game.hidden_information and self.state.is_terminal()

    @property
    def can_undo(self) -> bool:
        return not self.is_final and self.log.undone(self.record.people) is not None

    def undo(self, whole_turn: bool) -> Line:
        """Returns the line of the first move that was taken back."""
        require(not self.is_final, "this game is over, and its result tells of what was hidden")
        if (length := self.log.undone(self.record.people, whole_turn)) is None:
            raise InputError("you have made no move yet, so there is none to take back")
        first = self.log.lines[length + 1]
        undone = Undone(actions=self.log.actions[length:], review=self.record.review)
        self.log.cut(length)
        self.change(undone=[*self.record.undone, undone])
        return first

    def redo(self) -> None:
        require(self.record.undone, "nothing has been taken back since the last move")
        *earlier, latest = self.record.undone
        self.play(latest.actions, undone=earlier, review=latest.review)

    def seat(self, agents: list[str], person_deals: bool) -> None:
        require(not self.record.is_kept, "this game is over; try another move in it to play on")
        require(not self.is_secret, HIDDEN)
        require(not (person_deals and self.game.hidden_information), "whoever dealt would see every hand")
        require(len(agents) == self.game.players, f"this game has {self.game.players} seats")
        self.change(replay=self.record.replay.model_copy(update={"agents": agents}), person_deals=person_deals)

    def reveal(self) -> None:
        require(self.state.is_terminal(), HIDDEN)
        self.change(is_revealed=True)
