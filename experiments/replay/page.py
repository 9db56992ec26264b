"""A page that steps through one game. It holds every position, and fetches nothing."""

import base64
import gzip
import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import pyspiel

from durbar.engine.games import AnyGame, any_game
from durbar.engine.inputs import InputError
from durbar.experiments.replay.file import Replay

NOTEWORTHY = 0.02  # a loss


def replay_page(replay: Replay, title: str, loaded: pyspiel.Game | None = None, review: Any = None) -> str:
    """`loaded` is the replay's game, where a run has its own copy of the code. A `review` adds its graph and marks."""
    game = any_game(loaded or replay.load_game())
    film = _film(game, replay.actions)
    if review is not None:
        _mark(film["frames"], review, game.seat_names)
    data = json.dumps(film, separators=(",", ":")).encode()
    template = jinja2.Environment(autoescape=True).from_string(
        Path(__file__).with_name("replay.html").read_text("utf-8")
    )
    return template.render(
        title=title,
        replay=replay,
        seats=list(zip(game.seat_names, replay.agents, strict=True)),
        period=game.period_name if game.ruleset else "",
        caveat=game.caveat,
        is_reviewed=review is not None,
        data=base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(),
    )


def _film(game: AnyGame, actions: list[int]) -> dict[str, Any]:
    """Successive pictures are much alike, so each is a list of numbered pieces of markup."""
    state, frames = game.game.new_initial_state(), []
    pieces: dict[str, int] = {}

    def add_frame(said: str, told: Sequence[str] = ()) -> None:
        picture = game.picture(state) or f"<pre>{escape(str(state))}</pre>"
        frames.append(
            {
                "said": said,
                "told": told,
                "period": game.period(state),
                "scores": game.scores(state),
                "picture": [pieces.setdefault(piece, len(pieces)) for piece in re.split(r"(?<=\n)|(?=<g)", picture)],
            }
        )

    add_frame("Start")
    for number, action in enumerate(actions, 1):
        if action not in state.legal_actions():
            raise InputError(f"action {number} of this replay, {action}, is illegal; the file has been altered")
        add_frame(*game.play_aloud(state, action))
    return {"pieces": list(pieces), "frames": frames}


def _mark(frames: list[dict[str, Any]], review: Any, names: list[str]) -> None:
    wins, lucky = review.filter(regex=r"^win_\d").to_numpy(float).round(3), review.attrs["luckiest"]
    frames[0]["wins"] = wins[0].tolist() if len(wins) else []
    for frame, chances, (move, row) in zip(frames[1:], wins, review.iterrows(), strict=True):
        frame["wins"] = chances.tolist()
        if row["blunder"]:
            frame |= {"mark": "blunder", "note": f"Blunder: in rollouts, {row['best']} won {row['checked']:.0%} more."}
        elif row["loss"] >= NOTEWORTHY:
            frame |= {"note": f"{row['best']} looks {row['loss']:.0%} better."}
        elif move in lucky or row["luck"] >= 3 * NOTEWORTHY:
            frame |= {
                "mark": "luck" * (move in lucky),
                "note": f"Lucky for {names[row['lucky_seat']]}: +{row['luck']:.0%}.",
            }
