"""Self-play data as Parquet, for learners of your own."""

import json
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspiel

from durbar.agents.net.agent import NetAgent
from durbar.agents.net.examples import ILLEGAL, make_examples
from durbar.agents.playing.environment import check_seed, compiled_game
from durbar.agents.playing.selfplay import Style
from durbar.agents.registry import load_agent
from durbar.agents.tree.leaf import LEADS
from durbar.engine.inputs import InputError
from durbar.engine.ruleset import Ruleset
from durbar.experiments.cluster.workers import check_workers, start_workers
from durbar.experiments.progress import show_progress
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
    """Write a row for each decision in `games` games of a `net` against itself, and return the number of rows."""
    check_workers(workers, address)
    loaded, path, random = compiled_game(game), Path(out), np.random.default_rng(check_seed(seed))
    if not isinstance(net := load_agent(agent, loaded), NetAgent) or not net.parameters["simulations"]:
        raise InputError(f"self-play needs a net that searches, such as net(simulations=32), not {agent}")
    if games < 1:
        raise InputError(f"games must be at least 1, not {games}")
    if path.exists():
        raise InputError(f"{path} exists already; remove it, or give another name")
    ruleset, network = loaded.ruleset, net.network
    about = {"game": ruleset.spec, "rules_version": ruleset.version, "agent": net.spec, "seed": seed}
    schema = _schema(ruleset).with_metadata({"durbar": json.dumps({"format_version": FORMAT_VERSION, **about})})
    style = Style(simulations=net.parameters["simulations"], noise=1.0, search_always=True)
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = temporary.open("wb")
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}); give another name") from None
    rows = submitted = written = 0
    try:
        with (
            file,
            pq.ParquetWriter(file, schema, compression="zstd") as writer,
            start_workers(workers, address) as pool,
            show_progress() as show,
        ):
            shared = pool.share(network)
            while written < games:
                seeds = []
                while pool.has_room and submitted < games:
                    seeds.append(int(random.integers(2**62)))
                    count = min(GAMES_PER_TASK, games - submitted)
                    pool.submit(tasks.play, loaded, shared, style, False, 0, seeds[-1], count)
                    submitted += count
                for played in sorted(pool.collect_all(), key=lambda played: seeds.index(played.seed)):
                    columns = _columns(ruleset, played, written, network.description.lead_scale)
                    writer.write_table(pa.table(columns, schema=schema))
                    written, rows = written + played.games, rows + len(played.positions.samples)
                show(written, games)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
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


def _columns(
    ruleset: Ruleset[Any, Any], played: tasks.PlayedPositions, first_game: int, lead_scale: float
) -> dict[str, Any]:
    samples = played.positions.samples
    batch = make_examples(ruleset, played.positions, np.arange(len(samples)))
    seats = (samples["mover"][:, None] + np.arange(ruleset.players)) % ruleset.players
    columns = {
        "game_id": samples["game"].astype(np.int64) + first_game,
        "move": samples["move"],
        "seat": samples["mover"],
        "observation": batch.inputs[:, : ruleset.observation_size],
        "legal": batch.hints != ILLEGAL,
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
