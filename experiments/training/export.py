"""Self-play data as Parquet, for learners of your own."""

import json
from collections import deque
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspiel

from durbar.agents.kinds.net import NetAgent
from durbar.agents.playing.environment import check_seed, compiled_game
from durbar.agents.playing.selfplay import Style
from durbar.agents.playing.selfplay.examples import make_examples
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import LEADS
from durbar.engine.inputs import InputError
from durbar.engine.inputs.checksums import BLANK, is_intact, seal
from durbar.engine.ruleset import Ruleset
from durbar.experiments.cluster.workers import Workers, check_workers, start_workers
from durbar.experiments.errors import InterruptedRunError
from durbar.experiments.progress import show_progress
from durbar.experiments.storage.files import digest, writing_whole
from durbar.experiments.storage.folder import Folder
from durbar.experiments.training import tasks

FORMAT_VERSION = 1
GAMES_PER_TASK = 8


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
    loaded, path, random = compiled_game(game), Path(out), np.random.default_rng(check_seed(seed))
    if not isinstance(net := load_agent(agent, loaded), NetAgent) or not net.simulations:
        raise InputError(f"self-play needs a net that searches, such as net(simulations=32), not {agent}")
    if games < 1:
        raise InputError(f"games must be at least 1, not {games}")
    ruleset, starts = loaded.ruleset, range(0, games, GAMES_PER_TASK)
    seeds = random.integers(2**62, size=len(starts)).tolist()
    parts = {seed: range(start, min(start + GAMES_PER_TASK, games)) for seed, start in zip(seeds, starts, strict=True)}
    about = {"game": ruleset.spec, "rules_version": ruleset.version, "agent": net.spec, "seed": seed}
    identity = {
        "the game": [ruleset.spec, ruleset.version, digest(bytes(ruleset.rules))],
        "the agent": [net.spec, digest(net.network.to_bytes())],
        "the seed": seed,
    }
    _check_free(path)
    schema = _schema(ruleset).with_metadata({"durbar": json.dumps({"format_version": FORMAT_VERSION, **about})})
    with Folder(path.with_name(f"{path.name}.parts"), "self-play export", identity).claim() as folder:
        try:
            _check_free(path)  # again, as another writer may have finished it
            if missing := {seed: part for seed, part in parts.items() if not _is_stored(folder.path / _name(part))}:
                with start_workers(workers, address) as pool:
                    _play(pool, loaded, net, missing, folder, games)
            rows = _join([folder.path / _name(part) for part in parts.values()], schema, path)
        except BaseException:
            if not any(folder.path.glob("*.parquet")):
                folder.discard()
            raise
        folder.discard()
    return rows


def _check_free(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already; remove it, or give another name")


def _name(part: range) -> str:
    return f"{part.start:09}-{part.stop:09}.parquet"


def _is_stored(path: Path) -> bool:
    return path.is_file() and bool(is_intact(path.read_bytes()))


def _play(
    pool: Workers, game: pyspiel.Game, net: NetAgent, missing: dict[int, range], folder: Folder, games: int
) -> None:
    """Play and store the parts, which are given by their seeds."""
    style = Style(simulations=net.parameters["simulations"], noise=1.0, search_always=True)
    waiting, done = deque(missing), games - sum(map(len, missing.values()))
    with show_progress() as show:
        while waiting or pool.pending:
            show(done, games)
            pool.expect(len(waiting) + pool.pending)
            while waiting and pool.has_room:
                seed = waiting.popleft()
                pool.submit(tasks.play, tasks.Job(game, net.network, style, games=len(missing[seed])), seed)
            for played in pool.collect():
                part, sink = missing[played.seed], pa.BufferOutputStream()
                columns = _columns(game.ruleset, played, part.start, net.network.description.lead_scale)
                with _writer(sink, _schema(game.ruleset)) as writer:
                    writer.write_table(pa.table(columns, schema=writer.schema))
                    writer.add_key_value_metadata({"durbar.checksum": BLANK})
                folder.write(_name(part), seal(sink.getvalue().to_pybytes()))
                done += len(part)


def _writer(sink: Any, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(sink, schema, compression="zstd", data_page_version="1.0", write_page_checksum=True)


def _join(parts: list[Path], schema: pa.Schema, path: Path) -> int:
    """Write the parts as one file, and count its rows."""
    rows = 0
    try:
        with writing_whole(path, beside=parts[0]) as file, _writer(file, schema) as writer:
            for part in parts:
                writer.write_table(table := pq.read_table(part).cast(schema))
                rows += len(table)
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
