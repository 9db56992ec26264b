"""A page that steps through one game. It holds every position, and fetches nothing."""

import base64
import gzip
import json
import re
from pathlib import Path
from typing import Any

import jinja2
import pyspiel
from markupsafe import Markup

from durbar.engine.games import AnyGame, any_game
from durbar.engine.version import VERSION
from durbar.experiments.replay.file import Replay
from durbar.experiments.replay.log import GameLog
from durbar.experiments.replay.marks import marks_of
from durbar.experiments.replay.pictures import picture_of


def replay_page(replay: Replay, title: str, loaded: pyspiel.Game | None = None, review: Any = None) -> str:
    """`loaded` is the replay's game, where a run has its own copy of the code. A `review` adds its graph and marks."""
    game = any_game(loaded or replay.load_game())
    period = game.period_name if game.has_points else ""
    shown = _frames(game, replay.actions) | {"seats": game.seat_names, "period": period}
    shown["review"] = None if review is None else marks_of(review, game, replay.actions)
    data = json.dumps(shown, separators=(",", ":")).encode()
    template = jinja2.Environment(autoescape=True).from_string(_source("replay.html"))
    return template.render(
        title=title,
        replay=replay,
        version=VERSION,
        seats=list(zip(game.seat_names, replay.agents, strict=True)),
        period=period,
        caveat=game.caveat,
        is_reviewed=review is not None,
        data=base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(),
        style=Markup(_source("log.css")),
        script=Markup(_source("log.js") + re.sub(r"(?m)^import .*", "", _source("replay.js"))),
    )


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _frames(game: AnyGame, actions: list[int]) -> dict[str, Any]:
    """Successive pictures are much alike, so each is a list of numbered pieces of markup."""
    log, frames = GameLog(game), []
    pieces: dict[str, int] = {}
    for action in [None, *actions]:
        if action is not None:
            log.play(action)
        parts = re.split(r"(?<=\n)|(?=<g|<dl)", picture_of(game, log.state))
        numbers = [pieces.setdefault(piece, len(pieces)) for piece in parts]
        frames.append({"scores": game.scores(log.state), "picture": numbers})
    return {"pieces": list(pieces), "frames": frames, "log": [line.shown for line in log.lines]}
