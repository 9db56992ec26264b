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

from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError
from durbar.experiments.replay.file import Replay


def replay_page(replay: Replay, title: str, loaded: pyspiel.Game | None = None) -> str:
    """`loaded` is the replay's game, where a run has its own copy of the code."""
    game = any_game(loaded or replay.load_game())
    data = json.dumps(_film(game, replay.actions), separators=(",", ":")).encode()
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("replay.html").read_text("utf-8")
    )
    return template.render(
        title=title,
        replay=replay,
        seats=list(zip(game.seat_names, replay.agents, strict=True)),
        period=game.period_name if game.ruleset else "",
        caveat=game.caveat,
        data=base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(),
    )


def _film(game: AnyGame, actions: list[int]) -> dict[str, Any]:
    """Successive pictures are much alike, so each is a list of numbered pieces of markup."""
    state, names, frames = game.game.new_initial_state(), game.seat_names, []
    pieces: dict[str, int] = {}

    def add_frame(said: str) -> None:
        picture = game.picture(state) or f"<pre>{escape(str(state))}</pre>"
        frames.append(
            {
                "said": said,
                "period": game.period(state),
                "scores": game.scores(state),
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
