"""The columns that say what the names in a results table stand for, so that joined runs pool like with like.

They follow from the manifest, and are added as a shard is read, so that runs of every release have them.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.inputs import fold, parse_spec, read_toml
from durbar.engine.loading.opened import ABSENT, WRITTEN
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.manifest import FILES, Entrant, Variant

COLUMNS = "variant_id", "agent_id", "objective"
Data = Mapping[str, Mapping[str, str]]  # a ledger's: for each spec, the hashes of its data files


def with_ids(rows: pa.Table, variant: Variant, data: Data, columns: Sequence[str]) -> pa.Table:
    """`rows` need their `agent` for its id."""
    for name in (name for name in COLUMNS if name in columns):
        if name == "agent_id":
            agents = rows["agent"].combine_chunks()
            known = {agent.name: agent_id(agent, data) for agent in variant.agents}
            listed = [known.get(label, "") for label in agents.dictionary.to_pylist()]
            labels, codes = np.unique(listed, return_inverse=True)
            column = _labelled(codes.take(agents.indices), labels.tolist())
        else:
            label = variant_id(variant, data) if name == "variant_id" else variant.objective
            column = _labelled(np.zeros(len(rows), np.int16), [label])
        rows = rows.append_column(name, column)
    return rows


def _labelled(codes: np.ndarray, labels: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int16, copy=False), pa.array(labels, pa.string()), safe=False)


def agent_id(agent: Entrant, data: Data) -> str:
    """An id begins with a letter, so that no reader of CSV takes it for a number."""
    return "a" + digest([agent.spec, agent.source_hash, _read(data, agent.spec)])[:11]


def variant_id(variant: Variant, data: Data) -> str:
    """Defaults are left out, so that the id stays the same when a game gains a parameter."""
    name, parameters = parse_spec(variant.game)
    changed = {key: value for key, value in parameters.items() if value not in _defaults(name).get(key, ())}
    swept = {fold(key): value for key, value in variant.settings.items() if fold(key.partition(".")[0]) != "game"}
    sources = [code.source_hash for code in variant.code]
    return "v" + digest([name, changed, variant.rules_version, swept, sources, _read(data, variant.game)])[:11]


def _read(data: Data, spec: str) -> list[str]:
    """What the files held, wherever they lay."""
    return sorted(set(data.get(spec, {}).values()) - {ABSENT, WRITTEN})


@cache
def _defaults(name: str) -> dict[str, list[object]]:
    if name not in GAMES or not GAMES[name].ruleset_type.__module__.startswith("durbar."):  # plugins come and go
        return {}
    rules = GAMES[name].ruleset_type
    defaults = {key: [field.default] for key, field in rules.parameter_type.model_fields.items()}
    return defaults | {"components": ["", f"{FILES}/{digest(read_toml(rules.builtin_components()))}.toml"]}
