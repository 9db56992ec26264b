"""What a script does not state is learnt from random games: its options, its range of points, and its mistakes.

They are seeded, and ignore the order of options, so every process learns the same. Stored games and networks rest on
that: a change to how they are played needs a new `VERSION`.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from types import FrameType
from typing import Any

from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script import source
from durbar.engine.script.numbering import OptionsError, check_options, numberings
from durbar.engine.script.play import Play, replayed
from durbar.engine.script.rules import ScriptError, place
from durbar.engine.script.values import in_order
from durbar.engine.script.variant import Variant

VERSION = 1
FEWEST_GAMES, MOST_GAMES, STEPS = 6, 500, 20_000
QUIET_STEPS = 5000  # with no new option, after which fewer will do
MOST_NUMBERED = 2000  # options with numbers of their own
MOST_LINES = 5_000_000  # that a script may run through in its first game without asking for anything
REPEATED_STEPS = 300


def draw(options: tuple[Any, ...], weights: tuple[float, ...] | None, point: float) -> Any:
    """The outcome of chance that a number from 0 up to 1 stands for."""
    if weights is None:
        return in_order(options)[int(point * len(options))]
    left = point * sum(weights)
    for option, weight in zip(options, weights, strict=True):
        if (left := left - weight) < 0:
            return option
    return options[-1]


def random_game(variant: Variant, number: int) -> Iterator[Play]:
    """The one `Play` at each of its steps, and at its end.

    In two games of three each seat has its likes, and so reaches what even play would not: a long run of rolls, a
    hoard of chips. Such a game may well not end, so likes last for a limited time.
    """
    play, chance = Play(variant), random.Random(number).random
    likes: dict[tuple[int, Any], float] = {}
    while (mover := play.request[0]) != TERMINAL:
        yield play
        if mover == CHANCE:
            play.pick(draw(play.request[1], play.request[2], chance()))
            continue
        options = in_order(set(play.request[1]))
        if number % 3 == 0 or play.length > variant.max_length // 20:
            play.pick(options[int(chance() * len(options))])
            continue
        for option in options:
            if (mover, option) not in likes:
                likes[mover, option] = chance() * (number % 3)
        play.pick(max(options, key=lambda option: likes[mover, option] + chance() * 2))
    yield play


def random_games(variant: Variant, steps: int) -> Iterator[Play]:
    """Those of whole games, up to about so many steps."""
    for number in count():
        for play in random_game(variant, number):
            yield play
        steps -= play.length + 1
        if number + 1 >= MOST_GAMES or (steps < 0 and number + 1 >= FEWEST_GAMES):
            return


class Survey:
    def __init__(self, variant: Variant) -> None:
        source.check_source(variant.script)
        with _watching_for_a_loop():
            for play in random_game(variant, 0):
                _check_request(play)
        choices, outcomes, menus = Counter[Any](), Counter[Any](), set[frozenset[Any]]()
        self.hides = source.may_hide(variant.script)
        self.finals: list[list[Any]] = []  # points
        widest = news = 0
        for step, play in enumerate(random_games(variant, STEPS)):
            mover, options, _, seen_by = play.request
            self.hides = self.hides or (seen_by is not None and len(seen_by) < variant.players)
            if mover == TERMINAL:
                self.finals.append(play.standings()[0])
                if step > QUIET_STEPS + 4 * news and len(self.finals) >= FEWEST_GAMES:
                    break
                continue
            met = outcomes if mover == CHANCE else choices
            if _is_new(options, met):
                news = step
                _check_request(play)
            if mover == CHANCE:
                met.update(options)
            elif (menu := frozenset(options)) not in menus:
                menus.add(menu)
                met.update(menu)
                widest = max(widest, len(menu))
        for number in range(2):
            _check_repeats(variant, number)
        if not choices:
            raise ScriptError(f"no seat ever has a choice to make ({source.place_of(variant.script)})")
        spare = max(variant.spare_actions, 2 * widest)
        self.choices, self.outcomes = numberings(_commonest(choices), _commonest(outcomes), spare)
        self.has_chance = bool(outcomes) or source.may_draw(variant.script)


@lru_cache(64)
def survey_of(variant: Variant) -> Survey:
    """Head starts leave it as it is, so that one network serves them all."""
    if not any(variant.head_starts):
        return Survey(variant)
    survey = survey_of(variant.changed())
    if lost := head_starts_lost(variant):
        raise ScriptError(lost)
    return survey


def head_starts_lost(variant: Variant) -> str:
    """Why the variant's head starts would count for nothing, if they would."""
    even = variant.changed()
    for number in range(FEWEST_GAMES):
        other = Play(even)
        for play in random_game(variant, number):
            if play.length > other.length:
                other.pick(play.picks[-1])
            if _asked(play) != _asked(other):
                return ""
        if play.points() != other.points():
            return ""
    where = source.place_of_store(variant.script, "points")
    return f"the head starts are lost, since points are assigned anew ({where}); add to self.points[seat] instead"


def _check_request(play: Play) -> None:
    try:
        check_options(play.request[1])
    except OptionsError as error:
        raise play.mistake(str(error)) from None


def _is_new(options: tuple[Any, ...], met: Counter[Any]) -> bool:
    try:
        return not all(map(met.__contains__, options))
    except TypeError:
        return True


def _commonest(met: Counter[Any]) -> list[Any]:
    return sorted(in_order(met), key=lambda option: -met[option])[:MOST_NUMBERED]


def _asked(play: Play) -> tuple[Any, ...]:
    mover, options, weights, seen_by = play.request
    return mover, Counter(options), weights, seen_by


def _check_repeats(variant: Variant, number: int) -> None:
    """The same picks must give the same game, and so must a copy that is made at any step."""
    course = [(_asked(play), list(play.points())) for play in random_game(variant, number)]
    *_, played = random_game(variant, number)
    causes = {
        False: "the options or points differ between two runs with the same moves. Keep all that changes in attributes "
        "that set_up makes, none in the class or a global, and draw luck only from self.chance",
        True: "a copy of the game plays on differently. Between turns keep only plain data in attributes, and do not "
        "rely on the order of a set: sort it",
    }
    for is_copied, cause in causes.items():
        play = replayed(variant, [])
        for expected, option in zip(course, [*played.picks, None], strict=False):
            if is_copied and play.length < REPEATED_STEPS:
                play = play.copy()
            if (_asked(play), play.points()) != expected or (play.request[1] and option not in play.request[1]):
                raise play.mistake(cause)
            if play.request[1]:
                play.pick(option)


@contextmanager
def _watching_for_a_loop() -> Iterator[None]:
    """A loop that never yields would hang every command. Under a debugger there is a person to see that."""
    lines = 0

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        if frame.f_code is Play.pick.__code__:
            lines = 0
        if frame.f_globals.get("__package__") == __package__:
            return None
        if (lines := lines + 1) > MOST_LINES:
            while frame.f_back and frame.f_back.f_globals.get("__package__") != __package__:
                frame = frame.f_back
            where = place(frame.f_code.co_filename, frame.f_lineno)
            raise ScriptError(f"a game never ends: a loop goes on without a choice or a chance outcome ({where})")
        return trace

    tracer = sys.gettrace()
    sys.settrace(tracer or trace)
    try:
        yield
    finally:
        sys.settrace(tracer)
