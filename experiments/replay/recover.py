"""Getting one game of a run back: from its stored actions, or by playing it again from its seeds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import pyspiel

from durbar.engine.inputs import InputError
from durbar.experiments.hosting import trust
from durbar.experiments.replay.file import Replay
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import ACTIONS, RESULTS
from durbar.experiments.tournament.batch import unpack
from durbar.experiments.tournament.experiment import Experiment
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.reproducing import GAME_COLUMNS, final_scores, game_rows, play_again


@dataclass(frozen=True)
class StoredGame:
    game: pyspiel.Game
    variant: str
    agents: list[str]  # by seat
    actions: list[int]
    specs: list[str] | None  # what those agents' names stand for

    @property
    def replay(self) -> Replay:
        return Replay.of(self.game, self.actions, self.agents, self.specs)


def open_game(source: Path, game_id: int | None, consent: trust.Consent = False) -> StoredGame:
    """A replay file, or one game of a run's folder."""
    if source.is_file() and game_id is None:
        replay = Replay.read(source, consent)
        return StoredGame(replay.load_game(), replay.game, replay.agents, replay.actions, replay.specs)
    if game_id is None:
        raise InputError(f"{source} is not a replay file; for a run's folder, also give a GAME_ID, such as 0")
    return stored_game(Run(source), game_id, consent)


def stored_game(run: Run, game_id: int, consent: trust.Consent = False) -> StoredGame:
    """One game of a run, checked against its stored scores. `consent` is to running stored code that is strange."""
    return next(stored_games(run, [game_id], consent))


def stored_games(run: Run, game_ids: Iterable[int], consent: trust.Consent = False) -> Iterator[StoredGame]:
    load = cache(lambda variant, with_agents: _loaded(run, variant, with_agents, consent))
    shard = lru_cache(2)(lambda table, span: run.shard(table, span, GAME_COLUMNS if table == RESULTS else None))
    for game_id in game_ids:
        index, variant = divmod(game_id, len(run.variants))
        span = next((s for s in run.spans if s.variant == variant and s.start <= index < s.stop), None)
        if span is None:
            raise InputError(f"{run.folder} has no game {game_id}; take a number from the results' game_id column")
        rows = game_rows(shard(RESULTS, span), game_id)
        if rows[0]["status"] != "finished":
            raise InputError(f"game {game_id} was forfeited, so it has no replay; the faults table says why")
        is_recorded = index < run.recorded_games(variant)
        loaded = load(variant, not is_recorded)
        _check_version(run, loaded, game_id)
        actions = (
            shard(ACTIONS, span)["actions"][index - span.start].as_py() if is_recorded else play_again(loaded, index)
        )
        if final_scores(loaded.game_at(index), actions) != [row["score"] for row in rows]:
            raise InputError(
                f"game {game_id} comes out differently when played again, so {_blame(loaded, is_recorded)}"
            )
        agents = [row["agent"] for row in rows]
        specs = {agent.name: agent.spec for agent in loaded.variant.agents}
        yield StoredGame(loaded.game_at(index), loaded.variant.label, agents, actions, [specs[name] for name in agents])


def _blame(loaded: LoadedVariant, is_recorded: bool) -> str:
    game = "the game has changed or draws on a generator of its own, which `durbar check` can show"
    bot = "a bot has changed or does not follow its seed; set record_actions = true to keep such games"
    if is_recorded or not loaded.has_custom_bots:
        return game
    return f"{game}, or {bot}" if loaded.variant.code else bot


def _check_version(run: Run, loaded: LoadedVariant, game_id: int) -> None:
    if loaded.ruleset and loaded.ruleset.version != loaded.variant.rules_version:
        raise InputError(
            f"game {game_id} was played by version {loaded.variant.rules_version} of the rules, and this is version "
            f"{loaded.ruleset.version}; replay it with Durbar {run.manifest.get('versions', {}).get('durbar')}"
        )


def _loaded(run: Run, index: int, with_agents: bool, consent: trust.Consent) -> LoadedVariant:
    """Users' code runs from a copy of the files that were vouched for, so that no other can come along."""
    variant = run.variants[index]
    specs = [variant.game, *(agent.spec for agent in variant.agents if with_agents)]
    has_code = any(map(trust.modules, specs))
    files = {name: run.file(name) for name in run.files if has_code or any(name in spec for spec in specs)}
    variants = list(run.variants)
    variants[index] = trust.vouch(variant, with_agents, files, run.folder, consent)
    experiment = replace(Experiment.of(run), variants=variants, files=files)
    experiment.run_id = digest({name: digest(data) for name, data in files.items()})  # which names the copy's folder
    return LoadedVariant(experiment, index, unpack(experiment) if has_code else run.folder)
