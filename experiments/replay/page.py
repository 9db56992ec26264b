"""A page that steps through one game. It holds every position, and fetches nothing."""

import base64
import gzip
import json
import re
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import pyspiel

from durbar.engine.inputs import InputError
from durbar.experiments.replay.file import Replay


def replay_page(replay: Replay, title: str) -> str:
    game = replay.load_game()
    ruleset = getattr(game, "ruleset", None)
    names = seat_names(game)
    data = json.dumps(_film(game, replay.actions, names), separators=(",", ":")).encode()
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("replay.html").read_text("utf-8")
    )
    return template.render(
        title=title,
        replay=replay,
        seats=list(zip(names, replay.agents, strict=True)),
        period=ruleset.period_name if ruleset else "",
        caveat=ruleset.caveat if ruleset else "",
        data=base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(),
    )


def seat_names(game: pyspiel.Game) -> list[str]:
    return game.ruleset.seat_names if hasattr(game, "ruleset") else [f"Seat {n}" for n in range(game.num_players())]


def _film(game: pyspiel.Game, actions: list[int], names: list[str]) -> dict[str, Any]:
    """Successive pictures are much alike, so each is a list of numbered pieces of markup."""
    state, frames = game.new_initial_state(), []
    pieces: dict[str, int] = {}

    def add_frame(said: str) -> None:
        position = getattr(state, "position", None)
        picture = (position and state._repr_svg_()) or f"<pre>{escape(str(state))}</pre>"
        frames.append(
            {
                "said": said,
                "period": position.period() if position else 1,
                "scores": state.scores() if position else state.returns(),
                "picture": [pieces.setdefault(piece, len(pieces)) for piece in re.split(r"(?<=\n)|(?=<g)", picture)],
            }
        )

    add_frame("Start")
    for number, action in enumerate(actions, 1):
        if action not in state.legal_actions():
            raise InputError(f"action {number} of this replay, {action}, is illegal; the file has been altered")
        said = (
            f"{'Chance' if state.is_chance_node() else names[state.current_player()]}: {state.action_to_string(action)}"
        )
        state.apply_action(action)
        add_frame(said)
    return {"pieces": list(pieces), "frames": frames}
