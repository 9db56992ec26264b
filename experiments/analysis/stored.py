"""The analyses that need more of a stored run than its results table."""

from collections.abc import Callable

import pandas as pd

from durbar.engine.inputs import InputError
from durbar.experiments.analysis import moves, skill, tables
from durbar.experiments.analysis.chunks import Stored
from durbar.experiments.storage.runs import Run
from durbar.experiments.storage.shards import ACTIONS, RESULTS, Span


def skill_ladder(results: Stored) -> pd.DataFrame:
    specs = {(variant.label, agent.name): agent.spec for variant in results.run.variants for agent in variant.agents}
    return skill.skill_ladder(results, specs)


def from_replays(results: Stored, analyse: Callable[[moves.Trace], pd.DataFrame], by_words: bool) -> pd.DataFrame:
    """Apply `analyse` to the stored games of each variant that has some."""
    run, labels = results.run, list(results.agents)
    recorded = [v.label for index, v in enumerate(run.variants) if v.label in labels and run.recorded_games(index)]
    parts = {(label,): analyse(trace(run, label, by_words)) for label in recorded or labels[:1]}
    return tables.stack_groups(parts, ["variant"]) if len(labels) > 1 else parts[labels[0],]


def trace(run: Run, label: str, by_words: bool) -> moves.Trace:
    """Only the games that `moves.trace` will pick are held, however many were recorded."""
    variant = [variant.label for variant in run.variants].index(label)
    within, rows, recorded = Span(variant, 0, run.recorded_games(variant)), None, None
    for span, part in run.holding(ACTIONS, within):
        found = run.frame([run.shard(RESULTS, span, tables.COLUMNS, part)])
        rows = pd.concat([rows, found[~tables.forfeited(found)]], ignore_index=True)
        recorded = moves.pick(
            rows, pd.concat([recorded, run.frame([run.shard(ACTIONS, span, None, part)])]), moves.MAX_ACTIONS
        )
        rows = rows[rows["game_id"].isin(recorded["game_id"])]
    if rows is None or recorded is None:
        raise InputError(moves.NOT_RECORDED)
    return moves.trace(run.game(label), rows, recorded, by_words=by_words)


def times(results: Stored) -> pd.DataFrame:
    """Each agent's mean time for a move, on the machines that played."""
    table = results.run.times()
    table = table[table["variant"].isin(results.agents)]
    if len(results.agents) > 1:
        return table.set_index(["variant", "agent"])
    return table.drop(columns="variant").set_index("agent")
