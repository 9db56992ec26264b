"""Getting one game of a run back: from its stored actions, or by playing it again from its seeds."""

from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc
import pyspiel

from durbar.agents.playing.referee import Fault
from durbar.engine.catalogue import rules_version
from durbar.engine.inputs import InputError
from durbar.experiments.arena import Arena
from durbar.experiments.shards import ACTIONS, RESULTS, Span, spans_in
from durbar.experiments.store import Run

_CHECKED_GAMES = 8


@dataclass(frozen=True)
class StoredGame:
    game: pyspiel.Game
    variant: str
    agents: list[str]  # by seat
    actions: list[int]


def stored_game(run: Run, game_id: int) -> StoredGame:
    """One game of a run, checked against its stored scores."""
    index, variant = divmod(game_id, len(run.variants))
    span = next((s for s in spans_in(run.folder) if s.variant == variant and s.start <= index < s.stop), None)
    if span is None:
        raise InputError(f"{run.folder} has no game {game_id}; take a number from the results' game_id column")
    rows = _rows(run, span, game_id)
    if rows[0]["status"] != "finished":
        raise InputError(f"game {game_id} was forfeited, so it has no replay; the faults table says why")
    arena = Arena(run.experiment, variant, run.folder)
    if hasattr(arena.game, "ruleset") and rules_version(arena.game) != arena.variant.rules_version:
        raise InputError(
            f"game {game_id} was played by version {arena.variant.rules_version} of the rules, and this is version "
            f"{rules_version(arena.game)}; replay it with Durbar {run.manifest['versions']['durbar']}"
        )
    if index < run.experiment.recorded(variant):
        actions = run.shard(ACTIONS, span)["actions"][index - span.start].as_py()
    else:
        actions = _play_again(arena, index)
    if _scores(arena.game, actions) != [row["score"] for row in rows]:
        raise InputError(
            f"game {game_id} comes out differently when played again, so a bot has changed or does not follow its "
            "seed; set record_actions = true to keep such games"
        )
    return StoredGame(arena.game, arena.variant.label, [row["agent"] for row in rows], actions)


def check_reproducible(run: Run) -> None:
    """Before another build of Durbar adds to a run, it must get the run's first games right."""
    for variant in range(min(len(run.variants), _CHECKED_GAMES)):
        arena = Arena(run.experiment, variant, run.folder)
        span = next((span for span in spans_in(run.folder) if span.variant == variant), None)
        if span is None or arena.has_custom_bots:  # their sources are compared instead
            continue
        for index in range(span.start, span.stop)[: max(1, _CHECKED_GAMES // len(run.variants))]:
            try:
                rows = _rows(run, span, run.experiment.game_id(variant, index))
            except InputError:  # a damaged shard, which will be played again
                break
            if _scores(arena.game, _play_again(arena, index)) != [row["score"] for row in rows]:
                raise InputError(
                    f"{run.folder} was played with Durbar {run.manifest['versions']['durbar']}, and this one plays "
                    "its games differently; use another folder"
                )


def _rows(run: Run, span: Span, game_id: int) -> list[dict[str, Any]]:
    shard = run.shard(RESULTS, span, ["game_id", "status", "agent", "score"])
    return shard.filter(pc.equal(shard["game_id"], game_id)).to_pylist()


def _play_again(arena: Arena, index: int) -> list[int]:
    games = arena.schedule.games(index, index + 1)
    if arena.is_compiled:
        return arena.play_compiled(games, 1).actions[0].tolist()
    (outcome,) = arena.referee_here(games)
    if isinstance(outcome, Fault):
        raise InputError(f"when the game was played again, the bot in seat {outcome.seat} {outcome.cause}")
    return outcome.actions


def _scores(game: pyspiel.Game, actions: list[int]) -> list[float] | None:
    state = game.new_initial_state()
    for action in actions:
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return state.scores() if hasattr(state, "scores") else state.returns()
