"""A game so far, and its log. The replay page, the table in the browser and the terminal all show one."""

from collections.abc import Collection, Iterable
from html import escape
from typing import Any, NamedTuple

import pyspiel

from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE

NOTEWORTHY = 0.02  # a loss


class Line(NamedTuple):
    """Of the log: one action, or the start."""

    said: str
    told: list[str]  # what came of it
    mover: int
    period: int  # after it
    is_choice: bool = False  # and not the only legal move
    ends_turn: bool = True


class Film:
    def __init__(self, game: AnyGame, actions: Iterable[int] = ()) -> None:
        self.game, self.actions = game, list[int]()
        self.state = game.after([])
        self.log = [Line("Start", [], CHANCE, game.period(self.state))]
        for action in actions:
            self.play(action)

    def play(self, action: int) -> None:
        if action not in (legal := self.state.legal_actions()):
            number = len(self.actions) + 1
            raise InputError(f"action {number} of this replay, {action}, is illegal; the file has been altered")
        before, game = self.state.clone(), self.game
        said, told = game.play_aloud(self.state, action)
        ends_turn = game.begins_turn(before, self.state)
        self.log.append(Line(said, told, before.current_player(), game.period(self.state), len(legal) > 1, ends_turn))
        self.actions.append(action)

    def cut(self, length: int) -> None:
        self.actions, self.log = self.actions[:length], self.log[: length + 1]
        self.state = self.game.after(self.actions)

    def undone(self, people: Collection[int], whole_turn: bool = False) -> int | None:
        """The actions that are left when the last choice of these movers is taken back, or all in the same turn."""
        found = None
        for length in reversed(range(len(self.actions))):
            if self.log[length + 1].is_choice and self.log[length + 1].mover in people:
                found = length
            if found is not None and (self.log[length].ends_turn or not whole_turn):
                break
        return found

    def picture(self, state: pyspiel.State, seat: int | None = None) -> str:
        """Markup for the whole position, or for what a seat may know of it."""
        if seat is None or not self.game.hidden_information:
            return self.game.picture(state) or f"<pre>{escape(str(state))}</pre>"
        return f"<pre>{escape(self.game.seen_by(state, seat))}</pre>"

    def heard_by(self, seat: int | None, line: Line) -> Line:
        """Of chance's hidden moves nothing is said."""
        if seat is None or not self.game.hidden_information or seat == line.mover:
            return line
        if line is self.log[0]:
            return line._replace(told=["What you may know of the others' moves is in the position."])
        said = f"{self.game.seat_names[line.mover]}: has moved" if line.mover >= 0 else ""
        return Line(said, [], line.mover, line.period)


def marks_of(review: Any, names: list[str]) -> dict[str, Any]:
    """What a page shows of a review: the chances to win at each line of the log, and notes on some."""
    wins, lucky, notes = review.filter(regex=r"^win_\d").to_numpy(float).round(3).tolist(), review.attrs["luckiest"], []
    for move, row in review.iterrows():
        if row["blunder"]:
            kind, note = "blunder", f"Blunder: in rollouts, {row['best']} won {row['checked']:.0%} more."
        elif row["loss"] >= NOTEWORTHY:
            kind, note = "doubt", f"{row['best']} looks {row['loss']:.0%} better."
        elif move in lucky or row["luck"] >= 3 * NOTEWORTHY:
            kind = "luck" if move in lucky else "fortune"
            note = f"Lucky for {names[row['lucky_seat']]}: +{row['luck']:.0%}."
        else:
            continue
        notes.append({"move": move, "kind": kind, "note": note})
    seats = {key: [round(value, 3) for value in review.attrs["seats"][key]] for key in ("given_away", "luck")}
    return {"wins": wins[:1] + wins, "notes": notes, "findings": review.attrs["findings"], **seats}
