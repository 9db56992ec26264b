"""Does a script's view show what its seat never saw?

A random game is played again with one hidden pick changed. For as long as a seat cannot tell the two apart by what it
saw, its view must be the same in both.
"""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script import source
from durbar.engine.script.play import Play, replayed
from durbar.engine.script.rules import ScriptError
from durbar.engine.script.survey import FEWEST_GAMES, MOST_GAMES, random_game
from durbar.engine.script.values import in_order, plain, text_of
from durbar.engine.script.variant import Variant

STEPS, TWINS = 8000, 6  # in all, and of each game


class Leaks(NamedTuple):
    view: str  # what it gives away, and where; empty if nothing
    points: bool  # whether they tell a seat of what it never saw


def view_of(play: Play, seat: int) -> Any:
    """As plain data of its own."""
    view = play.view(seat)
    try:
        return plain(view)
    except TypeError as error:
        where = source.place_of(play.variant.script, "view")
        kinds = "numbers, strings, and lists, sets and dicts of them"
        raise ScriptError(f"the view holds {error}, and may hold only {kinds} ({where})") from None


@lru_cache(64)
def leaks_of(variant: Variant, seed: int = 0, steps: int = STEPS) -> Leaks:
    points, chance = False, random.Random(seed)
    for number in count():
        hidden = [play.length for play in random_game(variant, seed + number) if _is_hidden(play)]
        *_, played = random_game(variant, seed + number)
        steps -= 1 + played.length // 10
        for length in chance.sample(hidden, min(len(hidden), TWINS)):
            play = replayed(variant, played.picks[:length])
            where = play.where()
            for twin, seat in _lookalikes(play, played.picks, chance):
                steps -= 1
                points = points or play.points() != twin.points()
                if (one := view_of(play, seat)) != (other := view_of(twin, seat)):
                    return Leaks(_told(variant, seat, one, other, where), True)
        if number >= MOST_GAMES or (steps < 0 and number >= FEWEST_GAMES):
            break
    return Leaks("", points)


def _is_hidden(play: Play) -> bool:
    _, options, _, seen_by = play.request
    return seen_by is not None and len(seen_by) < play.variant.players and len(set(options)) > 1


def _lookalikes(play: Play, picks: list[Any], chance: random.Random) -> Iterator[tuple[Play, int]]:
    """Play on, beside a twin that picks otherwise here. At each decision, the seats that cannot tell which is which."""
    twin, changed = play.copy(), picks[play.length]
    other = chance.choice(in_order(set(play.request[1]) - {changed}))
    seats = list(range(play.variant.players))
    while True:
        play.pick(picks[play.length])
        twin.pick(other)
        if (mover := play.request[0]) == TERMINAL or mover != twin.request[0]:
            return
        if mover != CHANCE:
            if not (seats := [seat for seat in seats if play.knowledge(seat) == twin.knowledge(seat)]):
                return
            yield from ((twin, seat) for seat in seats)
        if (other := picks[play.length]) not in (options := twin.request[1]):  # as when two cards have changed places
            other = changed if changed in options else chance.choice(in_order(options))


def _told(variant: Variant, seat: int, one: Any, other: Any, where: str) -> str:
    key = None
    if isinstance(one, dict) and isinstance(other, dict):
        key = next(key for key in one | other if key not in one or key not in other or one[key] != other[key])
        one, other = one.get(key), other.get(key)
    return (
        f"the view shows seat {seat} what it never saw: {'it' if key is None else repr(key)} is {text_of(one):.60} or "
        f"{text_of(other):.60} ({source.place_in_view(variant.script, key)}), depending on a pick that is hidden from "
        f"that seat ({where}). Leave it out of the view, or tell the seat with self.show(...)"
    )
