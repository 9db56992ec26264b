"""Getting one game of a run back: from its stored actions, or by playing it again from its seeds."""

from dataclasses import dataclass

import pyspiel

from durbar.engine.inputs import InputError
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import ACTIONS
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.reproducing import final_scores, game_rows, play_again


@dataclass(frozen=True)
class StoredGame:
    game: pyspiel.Game
    variant: str
    agents: list[str]  # by seat
    actions: list[int]


def stored_game(run: Run, game_id: int) -> StoredGame:
    """One game of a run, checked against its stored scores."""
    index, variant = divmod(game_id, len(run.variants))
    span = next((s for s in run.spans if s.variant == variant and s.start <= index < s.stop), None)
    if span is None:
        raise InputError(f"{run.folder} has no game {game_id}; take a number from the results' game_id column")
    rows = game_rows(run, span, game_id)
    if rows[0]["status"] != "finished":
        raise InputError(f"game {game_id} was forfeited, so it has no replay; the faults table says why")
    loaded = LoadedVariant(Experiment.of(run), variant, run.folder)
    if loaded.ruleset and loaded.ruleset.version != loaded.variant.rules_version:
        raise InputError(
            f"game {game_id} was played by version {loaded.variant.rules_version} of the rules, and this is version "
            f"{loaded.ruleset.version}; replay it with Durbar {run.manifest['versions']['durbar']}"
        )
    if index < loaded.experiment.recorded(variant):
        actions = run.shard(ACTIONS, span)["actions"][index - span.start].as_py()
    else:
        actions = play_again(loaded, index)
    if final_scores(loaded.game_at(index), actions) != [row["score"] for row in rows]:
        raise InputError(
            f"game {game_id} comes out differently when played again, so a bot has changed or does not follow its "
            "seed; set record_actions = true to keep such games"
        )
    return StoredGame(loaded.game_at(index), loaded.variant.label, [row["agent"] for row in rows], actions)
