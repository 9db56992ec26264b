"""Self-play data as Parquet, for learners of your own."""

import json
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspiel
import safetensors.numpy

from durbar.agents.kinds.model import ModelAgent
from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.environment import check_seed, compiled_game
from durbar.agents.playing.referee import Fault, guard
from durbar.agents.playing.selfplay import Style
from durbar.agents.playing.selfplay.examples import make_examples
from durbar.agents.playing.selfplay.models import Decision, model_self_play
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import LEADS
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError
from durbar.engine.inputs.checksums import BLANK, seal
from durbar.engine.loading.usercode import search_folders
from durbar.engine.ruleset import Ruleset
from durbar.engine.version import VERSION
from durbar.experiments.cluster.filling import Part, fill
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.errors import BotError, InterruptedRunError
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.storage.files import digest, writing_whole
from durbar.experiments.storage.folder import MANIFEST, Folder
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.tournament.versions import with_stored_version
from durbar.experiments.training import tasks

FORMAT_VERSION = 1
GAMES_PER_TASK, MOST_SIDE_BY_SIDE = 8, 128  # for a net, and for a model
PARTS = f"{'[0-9]' * 9}-{'[0-9]' * 9}.parquet"


def export_self_play(
    game: str | pyspiel.Game,
    out: str | PathLike[str],
    *,
    games: int,
    agent: str = "net(simulations=32)",
    seed: int = 0,
    workers: int | None = None,
    address: str | None = None,
) -> int:
    """Write a row for each decision in `games` games of a `net` or a `model` against itself, and count them.

    Until they are all played, the games are kept in a folder beside `out`, so the same call resumes.
    """
    check_workers(workers, address)
    loaded, path = compiled_game(game), Path(out)
    home = path.with_name(f"{path.name}.parts")
    net = load_agent(with_stored_version(agent, any_game(loaded), home), loaded, search_folders())
    if not net.simulations or not (net.network or isinstance(net, ModelAgent)):
        raise InputError(f"self-play needs a net or a model that searches, unlike {agent}; use net(simulations=32)")
    if net.network and not net.search:
        raise InputError(f"self-play needs a compiled search, which {agent} lacks; give its model as a `model` agent")
    if games < 1:
        raise InputError(f"games must be at least 1, not {games}")
    each = min(net.settings.batch_rows, MOST_SIDE_BY_SIDE) if isinstance(net, ModelAgent) else GAMES_PER_TASK
    ruleset, parts = loaded.ruleset, _parts(games, each, check_seed(seed))
    about = {"game": ruleset.spec, "rules_version": ruleset.version, "agent": net.spec, "seed": seed}
    about |= {"format_version": FORMAT_VERSION, "durbar_version": VERSION}
    identity = {"the game": game_identity(loaded), "the agent": agent_identity(net), "the seed": seed}
    released = {
        "the game": [ruleset.spec, ruleset.version, digest(bytes(ruleset.rules))],
        "the agent": [net.spec, net.network and _hash_in_format_2(net.network)],
        "the seed": seed,
    }
    _check_free(path)
    style = Style(simulations=net.simulations, noise=1.0, search_always=True)
    folder = Folder(home, "self-play export", identity, [PARTS], released)
    with folder.claim():
        try:
            _check_free(path)  # again, as another writer may have finished it
            if net.network:
                fill(folder, _play, [Parcel(loaded), net.network, style], parts, workers, address)
            else:
                fill(folder, _play_model, [Parcel(loaded, [net])], parts, workers, address)
            rows = _join(folder, parts, _schema(ruleset).with_metadata({"durbar": json.dumps(about)}), path)
        except BaseException:
            if not any(folder.path.glob(PARTS)):
                folder.discard()
            raise
        folder.discard()
    return rows


def _hash_in_format_2(network: Checkpoint) -> str:
    """An export that 0.1.0 left unfinished knows its network by this."""
    fields = "game parameters rules_version variant features is_best_response advice lead_scale search training"
    about = {"format_version": 2, **network.description.model_dump(mode="json", include={*fields.split()})}
    del about["search"]["thrift"]
    tensors = safetensors.numpy.load(network.to_bytes())
    return digest(seal(safetensors.numpy.save(tensors, {"durbar": json.dumps(about | {"checksum": BLANK})})))


def _parts(games: int, each: int, seed: int) -> dict[str, Part]:
    starts = range(0, games, each)
    seeds = np.random.default_rng(seed).integers(2**62, size=len(starts)).tolist()
    spans = [range(start, min(start + each, games)) for start in starts]
    return {
        f"{span.start:09}-{span.stop:09}.parquet": Part(len(span), (span, own))
        for span, own in zip(spans, seeds, strict=True)
    }


def _check_free(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already; remove it, or give another name")


def _play(parcel: Parcel, network: Checkpoint, style: Style, span: range, seed: int) -> pa.Table:
    played = tasks.play(tasks.compiled_self_play, tasks.Job(parcel, network, style, games=len(span)), seed)
    columns = _columns(parcel.game.ruleset, played, span.start, network.description.lead_scale)
    return pa.table(columns, schema=_schema(parcel.game.ruleset))


def _play_model(parcel: Parcel, span: range, seed: int) -> pa.Table:
    (agent,), ruleset = parcel.agents, parcel.game.ruleset
    assert isinstance(agent, ModelAgent)
    agent.guard = partial(guard, lambda seat, move: None, 0, 0)
    try:
        decisions, ends = model_self_play(agent, len(span), seed)
    except Fault as fault:
        raise BotError(f"in self-play, {agent.reference} {fault.cause}") from None
    if not decisions:
        return _schema(ruleset).empty_table()
    games, *fields = map(np.array, zip(*decisions, strict=True))
    columns = {"game_id": games + span.start, **dict(zip(Decision._fields[1:], fields, strict=True))}
    scores, ranks = map(np.array, zip(*(end.standings() for end in ends), strict=True))
    cells = games[:, None], (columns["seat"][:, None] + np.arange(ruleset.players)) % ruleset.players
    columns["win"] = ((ranks == 1) / (ranks == 1).sum(axis=1, keepdims=True))[cells].astype(np.float32)
    columns["lead"] = (scores - scores.mean(axis=1, keepdims=True))[cells].astype(np.float32)
    return pa.table(_as_lists(columns), schema=_schema(ruleset))


def _join(folder: Folder, parts: Iterable[str], schema: pa.Schema, path: Path) -> int:
    """Write the parts as one file, and count its rows."""
    rows, options = 0, {"compression": "zstd", "data_page_version": "1.0", "write_page_checksum": True}
    try:
        with (
            writing_whole(path, beside=folder.path / MANIFEST) as file,
            pq.ParquetWriter(file, schema, **options) as out,
        ):
            for name in parts:
                out.write_table(table := folder.read_table(name).cast(schema))
                rows += len(table)
            _check_free(path)  # once more, as the games may have taken hours
    except OSError as error:
        raise InterruptedRunError(f"cannot write {path} ({error.strerror or error})") from None
    return rows


def _schema(ruleset: Ruleset[Any, Any]) -> pa.Schema:
    by_seat = pa.list_(pa.float32(), ruleset.players)
    return pa.schema(
        {
            "game_id": pa.int64(),
            "move": pa.int32(),
            "seat": pa.int16(),
            "observation": pa.list_(pa.float32(), ruleset.observation_size),
            "legal": pa.list_(pa.bool_(), ruleset.action_count),
            "policy": pa.list_(pa.float32(), ruleset.action_count),
            "action": pa.int16(),
            "value": by_seat,
            "win": by_seat,
            "lead": by_seat,
        }
    )


def _columns(ruleset: Ruleset[Any, Any], played: tasks.Played, first_game: int, lead_scale: float) -> dict[str, Any]:
    samples = played.rows.samples
    batch = make_examples(ruleset, played.rows, np.arange(len(samples)))
    seats = (samples["mover"][:, None] + np.arange(ruleset.players)) % ruleset.players
    columns = {
        "game_id": samples["game"].astype(np.int64) + first_game,
        "move": samples["move"],
        "seat": samples["mover"],
        "observation": batch.inputs[:, : ruleset.observation_size],
        "legal": batch.legal,
        "policy": batch.policies,
        "action": samples["action"],
        "value": np.take_along_axis(samples["searched"], seats, axis=1),
        "win": np.take_along_axis(samples["outcome"], seats, axis=1),
        "lead": np.take_along_axis(samples["outcome"], LEADS + seats, axis=1) * lead_scale,
    }
    return _as_lists(columns)


def _as_lists(columns: dict[str, Any]) -> dict[str, Any]:
    return {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else values
        for name, values in columns.items()
    }
