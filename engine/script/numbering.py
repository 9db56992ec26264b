"""Action numbers for a script's options.

An option that the survey met has a number of its own, so that it means the same to a network in every position. Any
other takes a spare one, found from its text. The order in which a script lists its options makes no difference.
"""

import zlib
from collections.abc import Collection
from itertools import count
from typing import Any

from durbar.engine.script.values import in_order, is_option, text_of

MOST_MENUS = 20_000  # that are kept for the next time
Menu = tuple[list[int], dict[int, int]]  # the actions, ascending, and the place of each among the options


class OptionsError(Exception):
    """A mistake whose line the caller knows."""


class Numbering:
    def __init__(self, numbers: dict[Any, int], first_spare: int, spare: int) -> None:
        self.numbers, self.first_spare, self.count = numbers, first_spare, first_spare + spare
        self.names = [f"other {number}" for number in range(-first_spare, spare)]
        for option, number in numbers.items():
            self.names[number] = text_of(option)
        self.options = {number: option for option, number in numbers.items()}
        self.menus: dict[tuple[Any, ...], Menu] = {}

    def menu(self, options: tuple[Any, ...]) -> Menu:
        try:
            if menu := self.menus.get(options):
                return menu
            places = dict(zip(map(self.numbers.__getitem__, options), count()))
        except (KeyError, TypeError):
            places = self._with_strangers(options)
        if len(self.menus) >= MOST_MENUS:
            self.menus.clear()
        self.menus[options] = menu = sorted(places), places
        return menu

    def number(self, options: tuple[Any, ...], option: Any) -> int:
        if (action := self.numbers.get(option)) is not None:
            return action
        return next(action for action, place in self.menu(options)[1].items() if options[place] == option)

    def option(self, options: tuple[Any, ...], action: int) -> Any:
        """It is taken from among the options, since 1, 1.0 and True have one number. A `KeyError` if it is illegal."""
        if (known := self.options.get(action, self)) in options:
            return options[options.index(known)]
        return options[self.menu(options)[1][action]]

    def _with_strangers(self, options: tuple[Any, ...]) -> dict[int, int]:
        check_options(options)
        by_option = {option: place for place, option in enumerate(options)}
        if len(by_option) > self.count:
            many = f"there are {len(by_option):,} options here, far more than random play came upon"
            raise OptionsError(f"{many}; set spare_actions = {2 * len(by_option)} in the class")
        places = {self.numbers[option]: place for option, place in by_option.items() if option in self.numbers}
        for option in in_order(by_option.keys() - self.numbers.keys()):
            number = self.first_spare + zlib.crc32(text_of(option).encode()) % (self.count - self.first_spare)
            while number in places:
                number = (number + 1) % self.count
            places[number] = by_option[option]
        return places


def check_options(options: tuple[Any, ...]) -> None:
    texts: dict[str, Any] = {}
    for option in options:
        if not is_option(option):
            raise OptionsError(f"the option {option!r:.60} is no number, string or tuple of those; make it one")
        if (other := texts.setdefault(text_of(option), option)) != option:
            raise OptionsError(f"the options {other!r:.40} and {option!r:.40} read alike; name them differently")


def numberings(choices: Collection[Any], outcomes: Collection[Any], spare: int) -> tuple[Numbering, Numbering]:
    """Of choices, and of outcomes. A card is dealt by the number that it is played by, which helps `ismcts`."""
    chosen = {option: number for number, option in enumerate(in_order(choices))}
    drawn = {option: chosen[option] for option in outcomes if option in chosen}
    others = in_order([option for option in outcomes if option not in chosen])
    drawn |= {option: number for number, option in enumerate(others, len(chosen))}
    return Numbering(chosen, len(chosen), spare), Numbering(drawn, len(chosen) + len(others), 16 * spare)
