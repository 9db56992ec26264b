"""Whole games of a script with no OpenSpiel state, which would cost several times as much as the rules do."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script.openspiel import ScriptedGame
from durbar.engine.script.play import Play
from durbar.engine.script.survey import draw
from durbar.engine.script.values import text_of

Standings = tuple[list[float], list[int]]


def outcome_number(game: ScriptedGame, play: Play, outcome: Any) -> int:
    if (action := game.survey.outcomes.numbers.get(outcome)) is not None:
        return action
    options = play.request[1]
    return next(action for action, place in game.menu(play).places.items() if options[place] == outcome)


def play_at_random(game: ScriptedGame, play: Play, chance: random.Random, seats: Sequence[random.Random]) -> list[int]:
    """To the end, drawing as the agent `random` and a `ScriptGame`'s dealer do. Returns the actions."""
    actions, menu, pick, point = [], game.survey.choices.menu, play.pick, chance.random
    choosers = [seat.choice for seat in seats]
    while (mover := play.request[0]) != TERMINAL:
        if mover == CHANCE:
            option = draw(play, point())
            action = outcome_number(game, play, option)
        else:
            legal, places = menu(play)
            action = choosers[mover](legal) if len(legal) > 1 else legal[0]
            option = play.request[1][places[action]]
        actions.append(action)
        pick(option)
    return actions


def trace(game: ScriptedGame, actions: Sequence[int]) -> tuple[list[Standings], list[dict[str, int]]]:
    """See `AnyGame.trace`."""
    play, standings, known = Play(game.variant), [], game.survey.outcomes.options
    kinds: list[dict[str, int]] = [Counter() for _ in range(game.variant.players)]
    turn = max(play.turn, 1)
    for action in actions:
        mover, options, _, _ = play.request
        if mover == CHANCE and action in known and known[action] in options:
            option = options[options.index(known[action])]
        else:
            legal, places = game.menu(play)
            option = options[places[action]]
            if mover != CHANCE and len(legal) > 1:
                kinds[mover][_kind(option)] += 1
        play.pick(option)
        if play.turn > turn or play.request[0] == TERMINAL:
            standings += [play.standings()] * (play.turn - turn + (play.request[0] == TERMINAL))
            turn = play.turn
    return standings, kinds


@lru_cache(4096)
def _kind(option: Any) -> str:
    word = re.match(r"[A-Za-z_]{2,}\b", text_of(option))
    return word[0].lower() if word else "move"
