"""Played games as tables: the results, with one row per game and seat, and the side tables."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from durbar.agents.playing.match import Played
from durbar.agents.playing.referee import Fault
from durbar.engine.ruleset import Columns, Labelled
from durbar.experiments.storage import shards
from durbar.experiments.storage.shards import ACTIONS, FAULTS, RESULTS, Span
from durbar.experiments.storage.tables import encode as sealed
from durbar.experiments.tournament.loaded import LoadedVariant
from durbar.experiments.tournament.schedule import Games


def encode(loaded: LoadedVariant, games: Games, played: Played, faults: Mapping[int, Fault]) -> dict[str, bytes]:
    """A Parquet file for each table. `faults` are by the game's place in `games`."""
    experiment, game_ids = loaded.experiment, loaded.experiment.game_id(loaded.index, games.index)
    forfeit = np.zeros(len(games), bool)
    forfeit[list(faults)] = True
    results = _table(_results(loaded, games, played, forfeit) | _moves_ids(loaded, games, played), played.scores.shape)
    tables = {RESULTS: results}
    if recorded := played.actions[: max(0, experiment.recorded(loaded.index) - games.index[0])]:
        actions = pa.array(recorded).cast(pa.list_(pa.int32()))
        tables[ACTIONS] = pa.table({"game_id": game_ids[: len(actions)], "actions": actions})
        if loaded.variant.about:  # its readers may not have the game's code
            traces = list(map(loaded.trace, games.index, recorded))
            tables[ACTIONS] = tables[ACTIONS].append_column("trace", pa.array(traces, pa.string()))
    if faults:
        tables[FAULTS] = pa.Table.from_pylist(
            [
                {"game_id": game_ids[index], "agent": loaded.variant.agents[games.seatings[index, fault.seat]].name}
                | {"seat": fault.seat, "move": fault.move, "cause": fault.cause}
                for index, fault in faults.items()
            ]
        )
    for name in experiment.config.tables:
        assert played.states is not None  # only Durbar's games have tables
        table = loaded.game.ruleset.table(name, played.states[~forfeit])
        rows = game_ids[~forfeit][table.pop("game")]
        keys = {"run_id": experiment.run_id, "variant": loaded.variant.label, "game_id": rows}
        tables[name] = _table(keys | table, rows.shape)
    span = Span(loaded.index, int(games.index[0]), int(games.index[-1]) + 1)
    return {name: sealed(table, shards.label(experiment.run_id, name, span)) for name, table in tables.items()}


def _results(loaded: LoadedVariant, games: Games, played: Played, forfeit: np.ndarray) -> Columns:
    """Columns that broadcast to (games, players)."""
    experiment, variant, first = loaded.experiment, loaded.variant, played.ranks == 1
    names = [agent.name for agent in variant.agents]
    lineups = [" | ".join(names[agent] for agent in lineup) for lineup in loaded.schedule.lineups]
    return {
        "run_id": experiment.run_id,
        "game": loaded.game.get_type().short_name,
        "variant": variant.label,
        "schedule": experiment.config.schedule,
        "lineup": Labelled(games.lineup[:, None], lineups),
        "game_id": experiment.game_id(loaded.index, games.index)[:, None],
        "block": games.block[:, None],
        "chance_seed": games.chance_seeds[:, None],
        "status": Labelled(forfeit[:, None], ["finished", "forfeit"]),
        "players": np.int16(variant.players),
        "seat": np.arange(variant.players, dtype=np.int16),
        "agent": Labelled(games.seatings, names),
        "score": played.scores,
        "rank": played.ranks.astype(np.int16),
        "win": first / (first @ np.ones(variant.players))[:, None],
        "length": played.lengths[:, None],
        "periods": played.periods[:, None],
        **({} if played.states is None else loaded.game.ruleset.measures(played.states)),
    }


def has_moves_ids(loaded: LoadedVariant) -> bool:
    return not (loaded.ruleset and loaded.ruleset.max_chance_events)


def _moves_ids(loaded: LoadedVariant, games: Games, played: Played) -> Columns:
    """Equal for games that went alike, so that repeats can be noticed. Games on different chance seeds never count."""
    if not has_moves_ids(loaded):
        return {}
    courses = played.actions if played.states is None else played.states
    ids = np.array([zlib.crc32(course.tobytes()) for course in courses], np.int64)
    has_chance = not loaded.ruleset and loaded.game.max_chance_outcomes() > 0
    return {"moves_id": (ids ^ games.chance_seeds if has_chance else ids)[:, None]}


def _table(columns: Columns, shape: Sequence[int]) -> pa.Table:
    def flat(values: Any, dtype: Any) -> np.ndarray:
        if np.shape(values)[1:] == (1,):  # much faster than a broadcast copy
            return values.astype(dtype, copy=False).repeat(shape[1])
        return np.ascontiguousarray(np.broadcast_to(values, shape), dtype).ravel()

    def column(values: Any) -> pa.Array:
        if isinstance(values, str):
            values = Labelled(np.array(0), [values])
        if isinstance(values, Labelled):
            codes = flat(values.codes, np.int16)
            blank = codes < 0 if values.codes.size and values.codes.min() < 0 else None
            return pa.DictionaryArray.from_arrays(pa.array(codes, mask=blank), values.labels, safe=False)
        # A byte would overflow in users' own arithmetic.
        return pa.array(flat(values, np.int16 if values.dtype in (np.int8, np.uint8) else values.dtype))

    return pa.table({name: column(values) for name, values in columns.items()})
