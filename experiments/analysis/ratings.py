"""Ratings from a Luce choice model: a seat wins with odds in proportion to its agent's strength times its own."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from durbar.engine.inputs import InputError, find, format_spec, parse_spec
from durbar.experiments.analysis import tables
from durbar.experiments.analysis.intervals import Units, t_quantile
from durbar.experiments.analysis.tables import By

ELO = 400 / math.log(10)
_PRIOR = 1 / 4.0**2  # a normal prior of about 700 Elo, which only keeps the rating of a winless agent finite
_ESTABLISHED = 10  # wins that an agent needs to count towards the zero of the scale
_UNBOUNDED = 2000  # Elo; an interval that reaches farther says nothing


def ratings(
    results: pd.DataFrame, by: By = None, *, fit: Literal["winners", "places"] = "winners", anchor: str | None = None
) -> pd.DataFrame:
    """Each agent's rating on the Elo scale, with a 95% interval, best first. The order of the games plays no part.

    An agent 400 points above another wins ten times as often from a like seat. Zero is the agent `anchor`, or else the
    mean of the agents with ten wins or more. `fit="places"` fits the whole finishing order instead of the winners: it
    is more precise, but marks down an agent that gambles for the win.
    """
    split, places = tables.factors(results, by), find("fit", fit, ("winners", "places")) == "places"
    rows = tables.finished(results, "game_id", "agent", *(["rank"] if places else []), *split)
    return tables.each_group(rows, lambda group: _rate(group, places, anchor), split)


def _rate(rows: pd.DataFrame, places: bool, anchor: str | None) -> pd.DataFrame:
    grid, (agent, names) = tables.by_game(rows), tables.agents(rows, "ratings")
    seated, wins, units = agent[grid], rows["win"].to_numpy()[grid], Units(rows)
    games, left, chosen = _choices(rows["rank"].to_numpy()[grid] if places else None, wins)
    field = np.where(left, seated[games], -1)
    strength, covariance = _fit(field, chosen, units.codes[grid[games, 0]], len(names))

    won = np.bincount(seated.ravel(), wins.ravel(), len(names))
    if anchor is not None:
        zero = np.array(names) == find("agent", anchor, names)
    elif (zero := won >= _ESTABLISHED).sum() < 2:
        zero = np.ones(len(names), bool)
    contrast = ELO * (np.eye(len(names)) - zero / zero.sum())
    rating = contrast @ strength
    reach = t_quantile(units.count) * np.sqrt(np.diag(contrast @ covariance @ contrast.T))
    # This is the shape of Wilson's interval in log odds. A plain one is far too wide for an agent with few wins.
    reach = np.where(reach > _UNBOUNDED, np.inf, 2 * ELO * np.arcsinh(reach / ELO / 2))
    # Data put no floor under an agent that was never preferred to another, and no ceiling on one that always was.
    picked = np.array([(chosen * (field == code)).sum(axis=1) for code in range(len(names))])
    contested = np.array(
        [(field == code).any(axis=1) & (left & (field != code)).any(axis=1) for code in range(len(names))]
    )
    never = ~(contested & (picked > 0)).any(axis=1) & (reach > 0)
    always = ~(contested & (picked < 1 - 1e-6)).any(axis=1) & (reach > 0)
    table = pd.DataFrame(
        {
            "games": [int((seated == code).any(axis=1).sum()) for code in range(len(names))],
            "rating": rating,
            "ci_low": np.where(never, -np.inf, rating - reach),
            "ci_high": np.where(always, np.inf, rating + reach),
        },
        pd.Index(names, name="agent"),
    )
    return table.sort_values("rating", ascending=False, kind="stable")


def _choices(ranks: np.ndarray | None, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each time that a place was awarded: the game, the seats still in the running, and each seat's share of it."""
    if ranks is None:
        return np.arange(len(wins)), np.ones(wins.shape, bool), wins.astype(float)
    games, places = np.nonzero(np.stack([(ranks == place).any(axis=1) for place in range(1, ranks.shape[1])], axis=1))
    takers = ranks[games] == places[:, None] + 1
    return games, ranks[games] > places[:, None], takers / takers.sum(axis=1, keepdims=True)


def _fit(field: np.ndarray, chosen: np.ndarray, unit: np.ndarray, agents: int) -> tuple[np.ndarray, np.ndarray]:
    """Log strengths and their covariance. `field` (choices, players) holds agents, or -1 for a seat now out."""
    players = field.shape[1]
    size = agents + players
    pattern, examples = tables.number(*field.T)
    seated = field[examples]
    counts = np.stack([np.bincount(pattern, share) for share in chosen.T], axis=1)
    totals = counts.sum(axis=1, keepdims=True)
    design = np.eye(size)[np.maximum(seated, 0)] + np.eye(size)[agents:]  # (patterns, players, agents then seats)

    def log_odds(weights: np.ndarray) -> np.ndarray:
        return np.asarray(special.log_softmax(np.where(seated < 0, -1e9, design @ weights), axis=1))

    def loss(weights: np.ndarray) -> float:
        return float(_PRIOR * weights @ weights / 2 - (counts * log_odds(weights)).sum())

    def slope(weights: np.ndarray) -> np.ndarray:
        return _PRIOR * weights - np.tensordot(counts - totals * np.exp(log_odds(weights)), design)

    def curvature(weights: np.ndarray) -> np.ndarray:
        odds = np.exp(log_odds(weights))[..., None]
        spread = (design - (odds * design).sum(axis=1, keepdims=True)) * np.sqrt(odds * totals[..., None])
        return _PRIOR * np.eye(size) + np.tensordot(spread, spread, ((0, 1), (0, 1)))

    weights = optimize.minimize(loss, np.zeros(size), jac=slope, hess=curvature, method="trust-exact").x

    # A sandwich estimate over units. One made-up upset for each agent keeps it honest when all units come out alike.
    surprise = (chosen - np.exp(log_odds(weights))[pattern]).ravel()
    owners, shape = np.repeat(unit, players), (unit.max() + 1, size)
    pulls = sparse.csr_array((surprise, (owners, np.maximum(field, 0).ravel())), shape)
    pulls = pulls + sparse.csr_array((surprise, (owners, np.tile(np.arange(agents, size), len(unit)))), shape)
    inverse = np.linalg.inv(curvature(weights))
    covariance = inverse @ ((pulls.T @ pulls).toarray() + np.eye(size)) @ inverse
    return weights[:agents], covariance[:agents, :agents]


def skill_ladder(results: pd.DataFrame, specs: Mapping[tuple[str, str], str] | None = None) -> pd.DataFrame:
    """Rating against search budget, for every agent whose spec sets `simulations`.

    The rungs may meet in one tournament, or come from a sweep. Zero is the strongest agent without a budget, so that
    variants compare; without one it is as in `ratings`. `specs` maps (variant, agent) to the spec behind a name.
    """
    rows, rungs = tables.finished(results, "game_id", "agent", "variant"), []
    playing = rows[["variant", "agent"]].drop_duplicates().itertuples(index=False, name=None)
    known = _searches({key: (specs or {}).get(key, key[1]) for key in playing})
    anchors: list[str] = []
    for (variant,), group in tables.groups(rows, ["variant"]):
        names = list(group["agent"].unique())
        searches = {name: known[variant, name] for name in names if (variant, name) in known}
        if not searches or len(names) < 2:
            continue
        anchors = anchors or [name for name in _rate(group, False, None).index if name not in searches]
        anchor = next((name for name in anchors if name in names), None)
        rated = _rate(group, False, anchor).to_dict("index")
        for name, (family, budget) in searches.items():
            line = {"variant": variant, "family": family, "simulations": budget, "agent": name}
            rungs.append(line | {"zero": anchor or "the mean"} | {str(k): v for k, v in rated[name].items()})
    if not rungs:
        raise InputError(
            "a skill ladder needs search agents and their rivals, as in mcts(simulations=50) and heuristic"
        )
    ladder = pd.DataFrame(rungs).sort_values(["family", "simulations"], kind="stable")
    return ladder.set_index(["family", "simulations", "agent"]).drop(
        columns=[] if tables.varies(rows["variant"]) else ["variant"]
    )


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
