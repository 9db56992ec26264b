"""Who won, for a run of any size, in bounded memory.

Blocks can come out in only so many ways. The seat and agent tables need one example of each, with its `copies`.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from durbar.experiments.analysis.tables import COPIES
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import Span
from durbar.experiments.storage.stacking import stack

_COLUMNS = "lineup", "game_id", "block", "chance_seed", "status", "players", "seat", "agent", "win"


def tally(run: Run, variant: int, cycle: int) -> pd.DataFrame:
    examples, kinds_kept = [], []
    copies: Counter[int] = Counter()
    for rows in _whole_blocks(run, variant):
        place = rows["game_id"].to_numpy() // len(run.variants) % cycle  # which fixes the line-up and the seating
        forfeit = np.concatenate([_is_forfeit(chunk) for chunk in rows["status"].chunks])
        outcome = pd.DataFrame({"place": place, "seat": rows["seat"], "win": rows["win"], "forfeit": forfeit})
        starts = np.flatnonzero(np.diff(rows["block"].to_numpy(), prepend=-1))
        hashes = np.add.reduceat(pd.util.hash_pandas_object(outcome, index=False).to_numpy(), starts)
        kinds, firsts, counts = (part.tolist() for part in np.unique(hashes, return_index=True, return_counts=True))
        ends = np.append(starts[1:], len(rows))
        new_rows: list[int] = []
        for kind, first, count in zip(kinds, firsts, counts, strict=True):
            if kind not in copies:
                new_rows += range(starts[first], ends[first])
                kinds_kept += [kind] * (ends[first] - starts[first])
            copies[kind] += count
        if new_rows:
            examples.append(rows.take(new_rows))
    table = stack(examples).assign(**{COPIES: [copies[kind] for kind in kinds_kept]})
    names = [agent.name for agent in run.variants[variant].agents]
    return table.assign(agent=table["agent"].cat.set_categories(names))


def _is_forfeit(status: pa.DictionaryArray) -> np.ndarray:
    return np.array([label != "finished" for label in status.dictionary.to_pylist()], bool)[status.indices.to_numpy()]


def _whole_blocks(run: Run, variant: int) -> Iterator[pa.Table]:
    """A fault can end a shard in the middle of a block, so each shard's last block waits for the next shard."""
    held = None
    for shard in run.shards(columns=_COLUMNS, within=Span(variant, 0, 2**62)):
        rows = shard if held is None else pa.concat_tables([held, shard])
        blocks = rows["block"].to_numpy()
        if cut := int(np.searchsorted(blocks, blocks[-1])):
            yield rows[:cut]
        held = rows[cut:]
    if held is not None:
        yield held
