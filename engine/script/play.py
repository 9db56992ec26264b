"""One game of a script, under way.

A generator cannot be copied. So a copy starts from the attributes as they were when a turn began, and picks the same
options again.
"""

import copy
import pickle
from collections.abc import Generator, Iterator
from types import FrameType
from typing import Any, NamedTuple

from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script import results, source
from durbar.engine.script.rules import SHOWN, Request, Script, ScriptError, Step, place
from durbar.engine.script.values import in_order, text_of
from durbar.engine.script.variant import Variant

END: Request = TERMINAL, (), None, None


class Saved(NamedTuple):
    """A game before one of its turns."""

    turns: int  # that had been played
    steps: int
    length: int
    attributes: bytes | Script


class Play:
    """`request` is what the script waits for, and `steps` all that has been picked and shown."""

    request: Request = END
    steps: list[Step]
    turn: int  # from 1, once the game is set up
    length: int  # in picks

    def __init__(self, variant: Variant, like: "Play | None" = None) -> None:
        """At the start, or where `like` stands."""
        self.variant = variant
        self._saved: Saved | None = like._saved if like else None
        self._saves_at = like.turn if like else 0  # the turn whose start is saved for later copies
        self._known: dict[int, tuple[int, str]] = dict(like._known) if like else {}  # by seat: steps, and their text
        if like and (saved := like._saved):
            self.script = _restored(variant.script, saved.attributes)
            self.turn, self.length, self.steps = saved.turns, saved.length, like.steps[: saved.steps]
        else:
            self.script = variant.new_script()
            self.turn, self.length, self.steps = 0, 0, list[Step]()
        self.script._steps = self.steps
        since = like.steps[len(self.steps) :] if like else ()
        self._course: Any = self._run()
        self._take(next(self._course))
        for request, option in since:
            if request[0] != SHOWN:
                self.pick(option)
        if like:
            like._saved = self._saved

    def _run(self) -> Generator[Request, Any, None]:
        """Methods are taken from the class, so that an attribute may be called `turn` or `winners` too."""
        script, rules, most = self.script, self.variant.script, self.variant.max_length
        if self._saved is None:
            yield from rules.set_up(script) or ()
        elif self._saves_at == self.turn + 1:
            self._saves_at = 0  # as it is saved already
        while not rules.is_over(script):
            if self.turn + 1 == self._saves_at:
                self._saved = Saved(self.turn, len(self.steps), self.length, _stored(script))
            self.turn += 1
            if self.turn > most:
                raise self._endless("turns")
            yield from rules.turn(script) or ()
        yield END

    def pick(self, option: Any) -> None:
        """One of the request's options, which is not checked."""
        self.steps.append((self.request, option))
        self.length += 1
        self._take(self._course.send(option))

    def _take(self, request: Request) -> None:
        if type(request) is not tuple or len(request) != 4:
            mend = "write `yield from` for a helper" if isinstance(request, Iterator) else "yield only those"
            raise self.mistake(f"this yields {request!r:.60}, and not self.choose(...) or self.chance(...); {mend}")
        if self.length >= self.variant.max_length and request is not END:
            raise self._endless("choices and chance outcomes")
        self.request = request

    def _endless(self, unit: str) -> ScriptError:
        is_in_turn = unit != "turns" and self.turn < 0.01 * self.length
        where = self.where() if is_in_turn else source.place_of(self.variant.script, "is_over")
        return ScriptError(
            f"a game of {self.variant.name} never ends: it is in turn {self.turn:,} after {self.variant.max_length:,} "
            f"{unit} ({where}); add a rule that ends every game, or raise max_length"
        )

    def __deepcopy__(self, memo: object) -> "Play":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return replayed, (self.variant, self.picks)

    def copy(self) -> "Play":
        return self if self.request is END else Play(self.variant, self)

    @property
    def picks(self) -> list[Any]:
        return [option for request, option in self.steps if request[0] != SHOWN]

    def frames(self) -> list[FrameType]:
        """Of the script's methods that wait, the innermost last."""
        frames, waiting = [], self._course.gi_yieldfrom
        while frame := getattr(waiting, "gi_frame", None):
            frames.append(frame)
            waiting = waiting.gi_yieldfrom
        return frames

    def where(self) -> str:
        """The script's line that waits."""
        if frames := self.frames():
            return place(frames[-1].f_code.co_filename, frames[-1].f_lineno)
        return source.place_of(self.variant.script, "is_over" if self.request is END else "turn")

    def mistake(self, cause: str) -> ScriptError:
        return ScriptError(f"{cause} ({self.where()})")

    def points(self) -> list[Any]:
        return results.points_of(self.variant, self.script)

    def standings(self) -> results.Standings:
        return results.standings(self.variant, self.script, is_over=self.request is END)

    # What a seat knows

    def view(self, seat: int) -> Any:
        """Not for a chance node, where the script may not have made its attributes yet."""
        return self.variant.script.view(self.script, seat)

    def knowledge(self, seat: int) -> str:
        """Every step as the seat saw it, and who is to move. Of a hidden pick it knows only that one was made."""
        count, text = self._known.get(seat) or (0, f"seat {seat} has seen")
        if count < len(self.steps):
            text += "".join([_line(step, seat) for step in self.steps[count:]])
            self._known[seat] = len(self.steps), text
        mover = self.request[0]
        if mover == seat:
            return f"{text}\nto choose {_among(self.request)}"
        return text + ("\nthe end" if mover == TERMINAL else "" if mover == CHANCE else f"\nseat {mover} to choose")


def replayed(variant: Variant, picks: list[Any]) -> Play:
    play = Play(variant)
    for option in picks:
        play.pick(option)
    return play


def _line(step: Step, seat: int) -> str:
    (mover, _, _, seen_by), option = step
    is_seen = seen_by is None or seat in seen_by
    if mover == SHOWN:
        return f"\nshown: {option}" if is_seen else ""
    name = "chance" if mover == CHANCE else f"seat {mover}"
    if mover == seat:
        return f"\n{name}: {text_of(option)}, {_among(step[0])}"
    return f"\n{name}: {text_of(option)}" if is_seen else f"\n{name} unseen"


def _among(request: Request) -> str:
    return f"from {' | '.join(map(text_of, in_order(set(request[1]))))}"


def _stored(script: Script) -> bytes | Script:
    """Pickling is ten times as quick as a deep copy, but takes no lambda, as of a `defaultdict`."""
    try:
        return pickle.dumps(vars(script), pickle.HIGHEST_PROTOCOL)
    except (TypeError, AttributeError, pickle.PicklingError):
        return _restored(type(script), script)


def _restored(rules: type[Script], attributes: bytes | Script) -> Script:
    script = rules.__new__(rules)
    if isinstance(attributes, bytes):
        script.__dict__ = pickle.loads(attributes)  # made by `_stored`, in this process
        return script
    for name, value in vars(attributes).items():
        if isinstance(value, Generator):
            where = source.place_of_store(rules, name)
            raise ScriptError(
                f"self.{name} is a generator, which cannot be copied between turns; keep a list ({where})"
            )
    script.__dict__ = copy.deepcopy(vars(attributes), {id(attributes): script})
    return script
