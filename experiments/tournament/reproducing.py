"""Playing a stored game again from its seeds."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyspiel

from durbar.agents.playing.referee import Fault
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError
from durbar.experiments.storage.files import inside, write_whole
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import RESULTS, Span
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant

_CHECKED_GAMES = 8
GAME_COLUMNS = ["game_id", "status", "agent", "score", "length"]


def check_reproducible(run: Run, experiment: Experiment, spans: list[Span], unrecorded: list[Path]) -> None:
    """The first games of these shards must come out as stored before another build of Durbar adds to a run, or users'
    code does that names `unrecorded` files: those of which the run does not say what they held."""
    with unpacked(experiment) as root:
        for variant in range(min(len(run.variants), _CHECKED_GAMES)):
            loaded = LoadedVariant(experiment, variant, root)
            span = next((span for span in spans if span.variant == variant), None)
            if span is None or (loaded.has_custom_bots and not unrecorded):  # their sources are compared instead
                continue
            for index in range(span.start, span.stop)[: max(1, _CHECKED_GAMES // len(run.variants))]:
                rows = game_rows(run.shard(RESULTS, span, GAME_COLUMNS), experiment.game_id(variant, index))
                if rows[0]["status"] == "finished" and not _comes_out_as(loaded, index, rows):
                    raise _refusal(run, unrecorded)


def _comes_out_as(loaded: LoadedVariant, index: int, rows: list[dict[str, Any]]) -> bool:
    actions = play_again(loaded, index)
    scores = final_scores(loaded.game_at(index), actions)
    return scores == [row["score"] for row in rows] and len(actions) == rows[0]["length"]


def _refusal(run: Run, unrecorded: list[Path]) -> InputError:
    if unrecorded:
        cause = f"holds games that come out differently now, perhaps by a change in {unrecorded[0]}"
    else:
        maker = run.manifest.get("versions", {}).get("durbar", "of another version")
        cause = f"was played with Durbar {maker}, and this one plays its games differently"
    return InputError(f"{run.folder} {cause}; use another folder")


@contextmanager
def unpacked(experiment: Experiment) -> Iterator[Path]:
    """A folder that holds the experiment's files and nothing else."""
    with tempfile.TemporaryDirectory() as root:
        for name, data in experiment.files.items():
            write_whole(inside(Path(root), name), data)
        yield Path(root)


def game_rows(shard: Any, game_id: int) -> list[dict[str, Any]]:
    return shard.filter(pc.equal(shard["game_id"], game_id)).to_pylist()


def play_again(loaded: LoadedVariant, index: int) -> list[int]:
    games = loaded.schedule.games(index, index + 1)
    if loaded.is_compiled:
        return loaded.play_compiled(games, 1).actions[0].tolist()
    outcome = loaded.play_here(games)
    if isinstance(outcome, Fault):
        raise InputError(f"when the game was played again, the bot in seat {outcome.seat} {outcome.cause}")
    return outcome.actions


def final_scores(game: pyspiel.Game, actions: list[int]) -> list[float] | None:
    state = game.new_initial_state()
    for action in actions:
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return any_game(game).scores(state)
