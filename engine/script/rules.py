"""What a designer writes: `Script`."""

import sys
from collections.abc import Hashable, Iterable
from typing import Any, ClassVar

from durbar.engine.kernel import CHANCE, RulesError
from durbar.engine.script.values import in_order, text_of

SHOWN = -2  # in place of a mover, for a fact that is shown
MAX_PLAYERS = 16
_ALL_SEATS = [frozenset(range(players)) for players in range(MAX_PLAYERS + 1)]
Seats = frozenset[int] | None  # None for all of them
Request = tuple[int, tuple[Any, ...], tuple[float, ...] | None, Seats]  # mover, options, weights, seen_by
Step = tuple[Request, Any]  # with the option that was picked, or the text that was shown


class ScriptError(RulesError):
    """A mistake in a script, with its line."""


class Script:
    """A game that reads like its rulebook. Annotated attributes are its parameters.

    Between turns the position must lie in the attributes alone, since a copy of a game is made from those.
    """

    __slots__ = "__dict__", "_steps"

    players: int = 2
    lowest_wins: ClassVar[bool] = False
    objective: ClassVar[str] = "wins"  # or "returns", if the players are after their mean points
    max_length: ClassVar[int] = 10_000  # choices and chance outcomes; a longer game is taken never to end
    spare_actions: ClassVar[int] = 64  # action numbers for the options that random play does not come upon
    points: list[Any]  # by seat, from the head starts on
    _steps: list[Step]

    def set_up(self) -> Any:
        """Lay out the game. It may yield, as a turn does."""

    def turn(self) -> Any:
        """Play one turn, yielding each `choose` and `chance`."""
        raise NotImplementedError

    def is_over(self) -> bool:
        """It is asked before each turn."""
        raise NotImplementedError

    def winners(self) -> Iterable[int]:
        """The seats that have won a finished game. By default, those with the best points."""
        best = min(self.points) if self.lowest_wins else max(self.points)
        return [seat for seat, points in enumerate(self.points) if points == best]

    def view(self, seat: int) -> Any:
        """All that this seat can see now. By default every attribute, which will do if nothing is hidden."""
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def choose(self, seat: int, options: Iterable[Hashable], seen_by: Iterable[int] | None = None) -> Request:
        """Yield it, to get the option that the seat picks. The others learn which only if they are in `seen_by`."""
        if not (0 <= seat < self.players if type(seat) is int else _is_seat(seat, self.players)):
            raise _mistake(f"seat {seat!r:.40} is to choose, but the seats are 0 to {self.players - 1}")
        if not (options := tuple(options)):
            raise _mistake(f"seat {seat} has no options; add a pass, or skip the choice")
        return seat, options, None, None if seen_by is None else _seats(seen_by, self.players) | {seat}

    def chance(
        self, options: Iterable[Hashable], weights: Iterable[float] | None = None, seen_by: Iterable[int] | None = None
    ) -> Request:
        """Yield it, to get an outcome. One that is listed twice is twice as likely, and so is one that a dict, such
        as a `Counter` of cards, counts twice."""
        if isinstance(options, dict) and weights is None:
            weights = options.values()
        if not (options := tuple(options)):
            raise _mistake("chance has no outcomes; end the game, or refill the deck, before it runs out")
        if weights is not None:
            options, weights = _weighted(options, tuple(weights))
        return CHANCE, options, weights, None if seen_by is None else _seats(seen_by, self.players)

    def show(self, fact: Any, seen_by: Iterable[int] | None = None) -> None:
        """Tell seats something, as when a card is turned up or peeked at."""
        seats = None if seen_by is None else _seats(seen_by, self.players)
        self._steps.append(((SHOWN, (), None, seats), text_of(fact)))

    def __reduce__(self) -> Any:
        """An attribute that leads back to the script, such as a bound method, must not get a script of its own."""
        raise TypeError("a script is copied through its game's state")


def _is_seat(seat: Any, players: int) -> bool:
    return hasattr(seat, "__index__") and 0 <= seat < players


def _seats(seen_by: Any, players: int) -> frozenset[int]:
    try:
        seats = frozenset(seen_by)
    except TypeError:
        seats = frozenset([None if type(seen_by) is bool else seen_by])
    if not seats <= _ALL_SEATS[players]:
        raise _mistake(f"seen_by is {seen_by!r:.60}, and must list seats from 0 to {players - 1}")
    return seats


def _weighted(options: tuple[Any, ...], weights: tuple[float, ...]) -> tuple[tuple[Any, ...], tuple[float, ...]]:
    """In order, each once, and without the impossible."""
    if len(weights) != len(options):
        raise _mistake(f"chance has {len(options)} outcomes and {len(weights)} weights; give one for each")
    if not (min(weights) >= 0 and 0 < sum(weights) < float("inf")):
        raise _mistake(f"the weights {list(weights)!r:.80} must be finite, none below 0, and not all 0")
    totals: dict[Any, float] = {}
    for option, weight in zip(options, weights, strict=True):
        if weight:
            totals[option] = totals.get(option, 0) + weight
    possible = in_order(totals)
    return tuple(possible), tuple(map(totals.__getitem__, possible))


def _mistake(cause: str) -> ScriptError:
    """At the script's line that is running."""
    frame = sys._getframe()
    while frame.f_globals is globals() and frame.f_back:
        frame = frame.f_back
    return ScriptError(f"{cause} ({place(frame.f_code.co_filename, frame.f_lineno)})")


def place(file: str, line: int) -> str:
    return f"{file}, line {line}"
