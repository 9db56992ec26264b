"""Whole games of a script, on its bare generators. A `Play` and an OpenSpiel state cost several times what rules do."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from durbar.engine.kernel import CHANCE, TERMINAL
from durbar.engine.script.numbering import OptionsError
from durbar.engine.script.openspiel import ScriptedGame, ScriptedState
from durbar.engine.script.results import Standings, returns, standings
from durbar.engine.script.rules import Script
from durbar.engine.script.survey import draw
from durbar.engine.script.values import text_of

SPAN, _WORD = 2**48, 2**64 - 1


def stream(seed: int) -> Iterator[int]:
    """Numbers below `SPAN`: the top bits of Knuth's 64-bit generator. A `Random` is too slow to seed."""
    state = seed * 0x9E3779B97F4A7C15 & _WORD
    state = (state ^ state >> 31) * 0xBF58476D1CE4E5B9 & _WORD
    state ^= state >> 29
    while True:
        state = state * 6364136223846793005 + 1442695040888963407 & _WORD
        yield state >> 16


def _forgetful(game: ScriptedGame) -> Script:
    script = game.variant.new_script()
    script._steps = deque(maxlen=0)  # type: ignore[assignment]
    return script


def play_at_random(
    game: ScriptedGame, chance_seed: int, seat_seeds: Sequence[int]
) -> tuple[Standings, int, list[int]] | None:
    """The standings, the turns and the actions of the game that `random` in every seat would play.

    None if the script makes a mistake, which a `Play` can then explain.
    """
    script, rules, most = _forgetful(game), game.variant.script, game.variant.max_length
    choices, outcomes = game.survey.choices, game.survey.outcomes
    menus, numbers = choices.menus, outcomes.numbers
    luck, whims = stream(chance_seed), list(map(stream, seat_seeds))
    actions: list[int] = []
    note, part = actions.append, rules.set_up(script)
    for turns in range(most):
        option = None
        try:
            for _ in range(most - len(actions)) if part else ():
                mover, options, weights, _ = part.send(option)
                if mover == CHANCE:
                    option = draw(options, weights, next(luck) / SPAN)
                    note(numbers[option] if option in numbers else outcomes.number(options, option))
                    continue
                legal, places = menus.get(options) or choices.menu(options)
                action = legal[next(whims[mover]) * count // SPAN] if (count := len(legal)) > 1 else legal[0]
                note(action)
                option = options[places[action]]
            if part:
                return None
        except StopIteration:
            pass
        except (TypeError, ValueError, OptionsError):
            return None
        if rules.is_over(script):
            return standings(game.variant, script, is_over=True), max(turns, 1), actions
        part = rules.turn(script)
    return None


def play_out(state: ScriptedState, random: Random) -> list[float]:
    """The returns after random moves to the end. The state stays as it is."""
    game, play = state.game, state.play.copy()
    while (mover := play.request[0]) != TERMINAL:
        _, options, weights, _ = play.request
        if mover == CHANCE:
            play.pick(draw(options, weights, random.random()))
        else:
            legal, places = game.menu(play)
            play.pick(options[places[random.choice(legal)]])
    return returns(game.variant, play.script)


def trace(game: ScriptedGame, actions: Sequence[int]) -> tuple[list[Standings], list[dict[str, int]]]:
    """See `AnyGame.trace`. The actions are those of a whole game, or none."""
    script, rules, choices, outcomes = _forgetful(game), game.variant.script, game.survey.choices, game.survey.outcomes
    found: list[Standings] = []
    kinds: list[dict[str, int]] = [Counter() for _ in range(game.variant.players)]
    waiting, part = iter(actions), rules.set_up(script)
    while actions:
        option = None
        try:
            while part:
                mover, options, _, _ = part.send(option)
                if (action := next(waiting, None)) is None:
                    return found, kinds
                option = (outcomes if mover == CHANCE else choices).option(options, action)
                if mover != CHANCE and options.count(option) < len(options):
                    kinds[mover][_kind(option)] += 1
        except StopIteration:
            pass
        found.append(standings(game.variant, script, is_over=(is_over := rules.is_over(script))))
        if is_over:
            break
        part = rules.turn(script)
    return found[1:] or found, kinds  # the first are those of the set-up


@lru_cache(4096)
def _kind(option: Any) -> str:
    word = re.match(r"[A-Za-z_]{2,}\b", text_of(option))
    return word[0].lower() if word else "move"
