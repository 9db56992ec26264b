"""Self-play data as Parquet, for learners of your own."""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspiel

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.playing.environment import check_seed, compiled_game
from durbar.agents.playing.selfplay import Style
from durbar.agents.playing.selfplay.examples import make_examples
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import LEADS
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset
from durbar.engine.version import VERSION
from durbar.experiments.cluster.filling import Part, fill
from durbar.experiments.cluster.workers import check_workers
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.storage.files import digest, writing_whole
from durbar.experiments.storage.folder import MANIFEST, Folder
from durbar.experiments.storage.identity import agent_identity, game_identity
from durbar.experiments.training import tasks

FORMAT_VERSION = 1
GAMES_PER_TASK = 8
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
    """Write a row for each decision in `games` games of a `net` against itself, and return the number of rows.

    Until they are all played, the games are kept in a folder beside `out`, so the same call resumes.
    """
    check_workers(workers, address)
    loaded, path = compiled_game(game), Path(out)
    net = load_agent(agent, loaded)
    if net.network is None or not net.simulations:
        raise InputError(f"self-play needs a net that searches, such as net(simulations=32), not {agent}")
    if games < 1:
        raise InputError(f"games must be at least 1, not {games}")
    ruleset, parts = loaded.ruleset, _parts(games, check_seed(seed))
    about = {"game": ruleset.spec, "rules_version": ruleset.version, "agent": net.spec, "seed": seed}
    about |= {"format_version": FORMAT_VERSION, "durbar_version": VERSION}
    identity = {"the game": game_identity(loaded), "the agent": agent_identity(net), "the seed": seed}
    released = {
        "the game": [ruleset.spec, ruleset.version, digest(bytes(ruleset.rules))],
        "the agent": [net.spec, digest(net.network.to_bytes())],
        "the seed": seed,
    }
    _check_free(path)
    style = Style(simulations=net.simulations, noise=1.0, search_always=True)
    folder = Folder(path.with_name(f"{path.name}.parts"), "self-play export", identity, [PARTS], released)
    with folder.claim():
        try:
            _check_free(path)  # again, as another writer may have finished it
            fill(folder, _play, [Parcel(loaded), net.network, style], parts, workers, address)
            rows = _join(folder, parts, _schema(ruleset).with_metadata({"durbar": json.dumps(about)}), path)
        except BaseException:
            if not any(folder.path.glob(PARTS)):
                folder.discard()
            raise
        folder.discard()
    return rows


def _parts(games: int, seed: int) -> dict[str, Part]:
    starts = range(0, games, GAMES_PER_TASK)
    seeds = np.random.default_rng(seed).integers(2**62, size=len(starts)).tolist()
    spans = [range(start, min(start + GAMES_PER_TASK, games)) for start in starts]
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
    return {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1]) if values.ndim > 1 else values
        for name, values in columns.items()
    }
