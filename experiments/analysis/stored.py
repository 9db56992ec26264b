"""The analyses that need more of a stored run than its results table."""

from collections.abc import Callable

import pandas as pd

from durbar.experiments.analysis import moves, ratings, tables
from durbar.experiments.storage.runs import Run


def skill_ladder(run: Run, results: pd.DataFrame) -> pd.DataFrame:
    specs = {(variant.label, agent.name): agent.spec for variant in run.variants for agent in variant.agents}
    return ratings.skill_ladder(results, specs)


def from_replays(run: Run, results: pd.DataFrame, analyse: Callable[[moves.Trace], pd.DataFrame]) -> pd.DataFrame:
    """Apply `analyse` to the stored games of each variant that has some."""
    recorded = run.recorded()
    stored = results[results["game_id"].isin(recorded["game_id"])]

    def replay(rows: pd.DataFrame) -> pd.DataFrame:
        return analyse(moves.trace(run.game(rows["variant"].iloc[0]), rows, recorded))

    rows = tables.finished(results if stored.empty else stored)
    if not tables.varies(results["variant"]):
        return replay(rows)
    return pd.concat({key: replay(group) for key, group in tables.groups(rows, ["variant"])}, names=["variant"])
