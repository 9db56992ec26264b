"""Joined runs: a variant or an agent is known by its content, whatever it is called."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from durbar.experiments.analysis import tables


def by_content(rows: pd.DataFrame, doubt: Callable[[str], None]) -> pd.DataFrame:
    """Two things of one name get a name each, and two spellings of one variant get the first."""
    if "run_id" not in rows or not tables.varies(rows["run_id"]):
        return rows
    kinds, examples = tables.number_by(rows, "agent", "variant", "run_id")
    found = rows.iloc[examples].reindex(columns=["run_id", "game", "variant", "agent", *tables.IDS])
    found = found.astype(object).fillna("").astype(str)
    labels = _told_apart(found.assign(name=_spellings(found), content=found["variant_id"], scope=""), "variants", doubt)
    changed = {}
    if "variant" in rows or len(set(labels)) > 1:
        changed["variant"] = _relabelled(rows.get("variant"), kinds, examples, labels)
    if "agent" in rows:
        names = _told_apart(found.assign(name=found["agent"], content=found["agent_id"], scope=labels), "agents", doubt)
        if names != found["agent"].tolist():
            changed["agent"] = _relabelled(rows["agent"], kinds, examples, names)
            if "lineup" in rows:
                changed["lineup"] = _lineups(rows, kinds, found.assign(name=names))
    return rows.assign(**changed)


def _spellings(found: pd.DataFrame) -> "pd.Series[str]":
    """Each variant's first label.

    Two variants of one run are apart because its config wants them so. So are those with names of a user's own.
    """
    contents = found["variant_id"]
    is_apart = found.groupby(["run_id", "variant_id"])["variant"].transform("nunique") > 1
    is_spelt = np.array(list(map(_is_spelling, found["variant"], found["game"])))
    pooled = found[is_spelt & (contents != "") & ~contents.isin(contents[is_apart])]
    return pooled.groupby("variant_id")["variant"].transform("first").reindex(found.index).fillna(found["variant"])


def _is_spelling(label: str, game: str) -> bool:
    return bool(re.fullmatch(rf"({re.escape(game)}|[\w.]+:\w+)(\(.*\))?( \S+=.+)?", label))


def _told_apart(found: pd.DataFrame, kind: str, doubt: Callable[[str], None]) -> list[str]:
    """The `name` in each row, with the start of its `content` if it means several things within its `scope`."""
    unknown = found["content"] == ""
    namesakes = found.assign(content=found["content"].mask(unknown)).groupby(["scope", "name"])
    if (unknown & (namesakes["run_id"].transform("nunique") > 1)).any():
        doubt(
            "Several runs are pooled by name alone. Keep their columns 'variant_id' and 'agent_id', and it is checked "
            "that their variants and agents are the same."
        )
    clashes = (namesakes["content"].transform("nunique") > 1) & ~unknown
    for name in found["name"][clashes].unique():
        doubt(f"Different {kind} are called {name!r}. They are kept apart, each with an id after the name.")
    return [
        f"{n} #{c[1:7]}" if clash else n for n, c, clash in zip(found["name"], found["content"], clashes, strict=True)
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
