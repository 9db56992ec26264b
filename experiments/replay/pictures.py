"""A position as markup: the game's own picture, or else its labelled view, or else its text."""

from collections.abc import Mapping, Set
from html import escape
from typing import Any

import pyspiel

from durbar.engine.games import AnyGame


def picture_of(game: AnyGame, state: pyspiel.State, seat: int | None = None) -> str:
    """Of all that there is to see, or of what a seat may know."""
    if seat is None and (drawn := game.picture(state)):
        return drawn
    if view := game.view(state, seat):
        heading = "" if seat is None else f"<h2>What {escape(game.seat_names[seat])} sees</h2>"
        return f'<div class="view">{heading}{_markup(view, game.seat_names)}</div>'
    if game.hidden_information and seat is None:
        views = "".join(picture_of(game, state, one) for one in range(game.players))
        return f"<div>{views}<pre>{escape(str(state))}</pre></div>"
    return f"<pre>{escape(str(state))}</pre>"


def _markup(value: Any, seats: list[str]) -> str:
    if isinstance(value, Mapping) and value:
        entries = (_entry(str(key), inner, seats) for key, inner in value.items())
        return f"<dl>{''.join(entries)}</dl>"
    if isinstance(value, Set):
        value = sorted(value, key=lambda inner: (type(inner).__name__, inner))
    if isinstance(value, list | tuple) and value:
        return f"<ul>{''.join(f'<li>{_markup(inner, seats)}</li>' for inner in value)}</ul>"
    return escape(_in_words(value))


def _entry(key: str, value: Any, seats: list[str]) -> str:
    if key == "seats" and isinstance(value, list) and len(value) == len(seats):
        value = dict(zip(seats, value, strict=True))
    return f"<dt>{escape(key.replace('_', ' '))}</dt><dd>{_markup(value, seats)}</dd>"


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value in (None, "", [], (), {}) else str(value)
