"""A game so far, and its log. The replay page, the table in the browser and the terminal all show one."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from durbar.engine.events import Whisper
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE
from durbar.experiments.replay.witnesses import witnesses


class Line(NamedTuple):
    """One action, or the start."""

    said: str
    told: list[str]  # what came of it
    mover: int
    period: int  # after it
    length: int = 0  # of the game after it, in actions
    is_choice: bool = False  # and not the only legal move
    ends_turn: bool = True
    witnesses: frozenset[int] = frozenset()  # the seats that learn which action it was

    @property
    def shown(self) -> dict[str, Any]:
        """The rest would give hidden moves away."""
        return {"said": self.said, "told": self.told, "mover": self.mover, "period": self.period}


class GameLog:
    def __init__(self, game: AnyGame, actions: Iterable[int] = ()) -> None:
        self.game = game
        self.actions: list[int] = []
        self.state = game.after([])
        self.lines = [Line("Start", [], CHANCE, game.period(self.state))]
        for action in actions:
            self.play(action)

    def play(self, action: int) -> None:
        length = len(self.actions) + 1
        if action not in (legal := self.state.legal_actions()):
            raise InputError(f"action {length} of this replay, {action}, is illegal; the file has been altered")
        game, before = self.game, self.state.clone()
        said, told = game.play_aloud(self.state, action)
        self.actions.append(action)
        self.lines.append(
            Line(
                said,
                told,
                mover=before.current_player(),
                period=game.period(self.state),
                length=length,
                is_choice=len(legal) > 1,
                ends_turn=game.begins_turn(before, self.state),
                witnesses=witnesses(game, before, action, self.state),
            )
        )

    def cut(self, length: int) -> None:
        del self.actions[length:]
        del self.lines[length + 1 :]
        self.state = self.game.after(self.actions)

    def undone(self, people: Collection[int], whole_turn: bool = False) -> int | None:
        """The actions that are left when the last choice of these movers is taken back, or all in the same turn."""
        found = None
        for length in reversed(range(len(self.actions))):
            if self.lines[length + 1].is_choice and self.lines[length + 1].mover in people:
                found = length
            if found is not None and (self.lines[length].ends_turn or not whole_turn):
                break
        return found

    def seen_by(self, seats: Collection[int]) -> list[Line]:
        """What all these seats may read. The number of hidden actions is a secret too, so a run of them is one line."""
        seen, names = self.lines[:1], self.game.seat_names
        for line in self.lines[1:]:
            heard = [one for one in line.told if not isinstance(one, Whisper) or one.seats.issuperset(seats)]
            veiled = "Chance: a hidden outcome" if line.mover == CHANCE else f"{names[line.mover]}: has moved"
            if line.witnesses.issuperset(seats):
                seen.append(line._replace(told=heard))
            elif not heard and (line.mover == CHANCE or seen[-1].said == veiled):
                seen[-1] = seen[-1]._replace(length=line.length)
            else:
                seen.append(line._replace(said=veiled, told=heard))
        return seen
