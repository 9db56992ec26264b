"""Strength against search budget."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from durbar.engine.inputs import InputError, format_spec, parse_spec
from durbar.experiments.analysis.checks import Checked
from durbar.experiments.analysis.chunks import Results
from durbar.experiments.analysis.ratings import fit_models


def skill_ladder(results: Results, specs: Mapping[tuple[str, str], str] | None = None) -> pd.DataFrame:
    """Rating against search budget, for every agent whose spec sets `simulations`.

    The rungs may meet in one tournament, or come from a sweep. Zero is the strongest agent without a budget, so that
    variants compare; without one it is as in `ratings`. `specs` maps (variant, agent) to the spec behind a name.
    """
    checked, rungs = Checked(results, "agents", "game_id", "agent", "variant", whole_games=True), []
    playing = checked.agents
    known = _searches({(v, name): (specs or {}).get((v, name), name) for v in playing for name in playing[v]})
    anchors: list[str] = []
    for (variant, *_), model in (fit_models(checked, False) if known else {}).items():
        names = [model.names[code] for code in model.playing]
        searches = {name: known[variant, name] for name in names if (variant, name) in known}
        if not searches or len(names) < 2:
            continue
        anchors = anchors or [name for name in model.table(None).index if name not in searches]
        anchor = next((name for name in anchors if name in names), None)
        if (table := model.table(anchor)).pop("pool").max() > 1:
            raise InputError(
                f"in {variant}, some agents never met the others, so they make no ladder; add a common rival"
            )
        rated = table.to_dict("index")
        for name, (family, budget) in searches.items():
            line = {"variant": variant, "family": family, "simulations": budget, "agent": name}
            rungs.append(line | {"zero": anchor or "the mean"} | {str(k): v for k, v in rated[name].items()})
    if not rungs:
        raise InputError(
            "a skill ladder needs search agents and their rivals, as in mcts(simulations=50) and heuristic"
        )
    ladder = pd.DataFrame(rungs).sort_values(["family", "simulations"], kind="stable")
    ladder = ladder.set_index(["family", "simulations", "agent"])
    return checked.finish(ladder if len(playing) > 1 else ladder.drop(columns="variant"))


def _searches(specs: Mapping[Any, str]) -> dict[Any, tuple[str, int]]:
    """The family and budget of each spec that has a budget. A family is named by what sets it apart from its kind."""
    parsed = {}
    for key, spec in specs.items():
        with suppress(InputError):  # a name that is no spec
            kind, parameters = parse_spec(spec)
            if isinstance(budget := parameters.pop("simulations", None), int) and budget > 0:
                parsed[key] = kind, parameters, budget

    def family(kind: str, parameters: dict[str, Any]) -> str:
        kin = [others for other_kind, others, _ in parsed.values() if other_kind == kind]
        return format_spec(kind, {k: v for k, v in parameters.items() if any(others.get(k) != v for others in kin)})

    return {key: (family(kind, parameters), budget) for key, (kind, parameters, budget) in parsed.items()}
