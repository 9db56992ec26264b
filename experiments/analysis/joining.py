"""Joined runs: a variant or an agent is known by its content, whatever it is called."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables
from durbar.experiments.storage import loaded_runs as identity


def by_content(rows: pd.DataFrame, doubt: Callable[[str], None]) -> pd.DataFrame:
    """Two things of one name get a name each, and two spellings of one variant get the first."""
    if "run_id" not in rows or not tables.varies(rows["run_id"]):
        return rows
    kinds, examples = tables.number_by(rows, "agent", "variant", "run_id")
    found = rows.iloc[examples].reindex(columns=["run_id", "variant", "agent"]).astype(object).fillna("").astype(str)
    stored = [identity.look_up(run, label) for run, label in found[["run_id", "variant"]].to_numpy()]
    found["content"] = [identity.variant_id(variant) if variant else None for variant in stored]
    # Two variants of one run are apart because its config wants them so. So are those with names of a user's own.
    apart = found.groupby(["run_id", "content"])["variant"].transform("nunique") > 1
    spelt = [
        bool(variant and _is_spelling(label, variant.game))
        for label, variant in zip(found["variant"], stored, strict=True)
    ]
    pooled = found[np.array(spelt) & ~found["content"].isin(found["content"][apart])]
    spellings = pooled.groupby("content")["variant"].transform("first").reindex(found.index).fillna(found["variant"])
    labels = _told_apart(found.assign(name=spellings, scope=""), "variants", doubt)
    found["content"] = [
        identity.agent_id(v, name) if v else None for v, name in zip(stored, found["agent"], strict=True)
    ]
    names = _told_apart(found.assign(name=found["agent"], scope=labels), "agents", doubt) if "agent" in rows else []

    changed = (
        {"variant": _relabelled(rows.get("variant"), kinds, examples, labels)}
        if "variant" in rows or len({*labels}) > 1
        else {}
    )
    if names and names != found["agent"].tolist():
        changed["agent"] = _relabelled(rows["agent"], kinds, examples, names)
        if "lineup" in rows:
            changed["lineup"] = _lineups(rows, kinds, found.assign(name=names))
    return rows.assign(**changed)


def _is_spelling(label: str, game: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(game.partition('(')[0])}(\(.*\))?( \S+=.+)?", label))


def _told_apart(found: pd.DataFrame, kind: str, doubt: Callable[[str], None]) -> list[str]:
    """The `name` in each row, with the start of its `content` if it means several things within its `scope`."""
    namesakes = found.groupby(["scope", "name"])
    unknown = found["content"].isna()
    if (unknown & (namesakes["run_id"].transform("nunique") > 1)).any():
        doubt(
            "Several runs are pooled by name alone. Load each with load_results, and it is checked that their variants "
            "and agents are the same."
        )
    clashes = (namesakes["content"].transform("nunique") > 1) & ~unknown
    for name in found["name"][clashes].unique():
        doubt(f"Different {kind} are called {name!r}. They are kept apart, each with an id after the name.")
    return [
        f"{n} #{c[:6]}" if clash else n for n, c, clash in zip(found["name"], found["content"], clashes, strict=True)
    ]


def _lineups(rows: pd.DataFrame, kinds: np.ndarray, found: pd.DataFrame) -> "pd.Categorical[str]":
    renamed = {
        (run, label, agent): name
        for run, label, agent, name in found[["run_id", "variant", "agent", "name"]].to_numpy()
    }
    lineups, examples = tables.number_by(rows, "lineup", "variant", "run_id")
    places = found[["run_id", "variant"]].to_numpy()[kinds[examples]]
    labels = [
        " | ".join(renamed.get((*place, name), name) for name in lineup.split(" | "))
        for place, lineup in zip(places, rows["lineup"].iloc[examples], strict=True)
    ]
    return pd.Categorical(labels).take(lineups)


def _relabelled(
    column: pd.Series | None, kinds: np.ndarray, examples: np.ndarray, labels: list[str]
) -> "pd.Categorical[str]":
    """`column` with a label for each kind of row, in the order of the old ones."""
    order = np.argsort(examples if column is None else column.cat.codes.to_numpy()[examples], kind="stable")
    return pd.Categorical(labels, list(dict.fromkeys(labels[kind] for kind in order))).take(kinds)
