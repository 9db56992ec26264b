"""What a page shows of a review: the chances to win, or the returns, at each line of the log, and notes on some."""

from collections.abc import Sequence
from typing import Any

from durbar.engine.games import AnyGame
from durbar.experiments.wording import words


def marks_of(review: Any, game: AnyGame, actions: Sequence[int]) -> dict[str, Any]:
    """A note on a poor move has the `better` action, for the picture to mark."""
    wins, objective = review[review.attrs["results"]].to_numpy(float).round(3).tolist(), review.attrs["objective"]
    state, findings, notes = game.after([]), review.attrs["findings"], []
    for (move, row), action in zip(review.iterrows(), actions, strict=True):
        if kind := _kind(row, review.attrs["least"], move in review.attrs["luckiest"]):
            named = {state.action_to_string(legal): legal for legal in state.legal_actions()}
            labels = {name: game.label(state, legal) for name, legal in named.items()}
            note = {"move": move, "kind": kind, "note": _note(kind, row, labels.get(row["best"], ""), game, objective)}
            notes.append(note | {"better": named.get(row["best"])})
            findings = [_relabelled(finding, move, labels) for finding in findings]
        state.apply_action(action)
    seats = {key: [round(value, 3) for value in review.attrs["seats"][key]] for key in ("given_away", "luck")}
    return {"wins": wins[:1] + wins, "notes": notes, "findings": findings, "objective": objective, **seats}


def _kind(row: Any, least: float, is_luckiest: bool) -> str:
    if row["blunder"]:
        return "blunder"
    if row["loss"] >= least:
        return "doubt"
    if is_luckiest:
        return "luck"
    return "fortune" if row["luck"] >= 3 * least else ""


def _note(kind: str, row: Any, better: str, game: AnyGame, objective: str) -> str:
    if kind == "blunder":
        return f"Blunder: in rollouts, {better} {words.gained(objective, row['checked'])}."
    if kind == "doubt":
        return f"{better} looks {words.swing(objective, row['loss'])} better."
    return f"Lucky for {game.seat_names[row['lucky_seat']]}: +{words.swing(objective, row['luck'])}."


def _relabelled(finding: str, move: int, labels: dict[str, str]) -> str:
    """A finding on that move quotes action strings, where the log has a player's words."""
    if finding.startswith(f"Action {move},"):
        for name, label in labels.items():
            finding = finding.replace(repr(name), repr(label))
    return finding
