"""Which seats learn what an action was. OpenSpiel's games do not say, so it is read off what each seat sees."""

import re
from difflib import SequenceMatcher

import pyspiel

from durbar.engine.games import AnyGame


def witnesses(game: AnyGame, before: pyspiel.State, action: int, after: pyspiel.State) -> frozenset[int]:
    if (stated := game.witnesses(before)) is not None:
        return stated
    seats, mover = range(game.players), before.current_player()
    return frozenset(seat for seat in seats if seat == mover or _learns(game, seat, before, action, after))


def _learns(game: AnyGame, seat: int, before: pyspiel.State, action: int, after: pyspiel.State) -> bool:
    """Its view must spell out the action, and must have done so, differently, for each of the others.

    Where there are no others to try, a number in the view could be a coincidence, so only a word counts.
    """
    view, legal = game.seen_by(before, seat), before.legal_actions()
    if len(legal) == 1 or game.draws_for_itself:  # there, trying an action would disturb the next draw
        word = _last_word(before, action)
        return not word.lstrip("-").isdecimal() and word in _new_words(view, game.seen_by(after, seat))
    views = {view}
    for other in legal:
        later = game.seen_by(before.child(other), seat)
        word = _last_word(before, other)
        if later in views or not {word, word[:1], str(other)} & _new_words(view, later):
            return False
        views.add(later)
    return True


def _words(text: str) -> list[str]:
    return re.findall(r"(?<!\w)-?\w+", text.lower())


def _last_word(state: pyspiel.State, action: int) -> str:
    return "".join(_words(state.action_to_string(action))[-1:])


def _new_words(earlier: str, later: str) -> set[str]:
    if later.startswith(earlier):
        return set(_words(later.removeprefix(earlier)))
    words = _words(later)
    changes = SequenceMatcher(None, _words(earlier), words, autojunk=False).get_opcodes()
    return {word for kind, _, _, start, stop in changes if kind != "equal" for word in words[start:stop]}
