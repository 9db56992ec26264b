"""The one recipe that serves any game: the settings that a config leaves out, from what kind of game it is."""

import math
from collections.abc import Mapping
from typing import Any

from durbar.agents.registry import loads, searcher
from durbar.engine.games import AnyGame
from durbar.experiments.training.config import DERIVED, PAST
from durbar.experiments.training.survey import Survey

MINUTES = 5
FEW_INPUTS = 100  # with fewer, a network soon needs better targets more than it needs more games
# A search with random playouts takes about its simulations times the square of a game's length. These make it quick.
SEARCH_BUDGETS = {"compiled": 2e7, "native": 4e6, "python": 1e4}
ISMCTS_BUDGET = 5e4  # which runs in Python
FEWEST_SIMULATIONS, MOST_SIMULATIONS = 16, 256


_LEARNER = {"batch": 512, "reuse": 2.0, "averaging": 0.98, "policy_weight": 1.5}
_WITH_FEATURES = {
    "self_play": {"simulations": 6, "turns": 0.25, "trace": 0.6, "memory": 0.85},
    "search": {"simulations": 32, "horizon": 2, "sharpness": 150},
    "learner": {"batch": 1024, "learning_rate": 0.002, "averaging": 0.99},
}


def for_game(game: AnyGame, survey: Survey, given: Mapping[str, Any], has_model: bool = False) -> dict[str, Any]:
    """A compiled game that is given its `rounds` has the config's plain defaults."""
    opponents = [PAST, *filter(None, (search_for(game, survey), "heuristic" if loads("heuristic", game) else ""))]
    found: dict[str, Any] = {"objective": game.objective, "evaluation": {"opponents": opponents}}
    if "rounds" not in given:
        found["minutes"] = MINUTES
    elif game.ruleset and not has_model:
        return found
    # Amid luck, values cannot rank moves unless play goes on from each, which only compiled rules can afford.
    derives = game.ruleset and survey.has_chance and not has_model
    if features := given.get("network", {}).get("features", derives and DERIVED):
        return found | _WITH_FEATURES | {"network": {"features": features, "hidden": [128, 64]}}
    if game.hidden_information or game.draws_for_itself:
        found["evaluation"]["simulations"] = 0
    if game.hidden_information:
        return found | _for_hidden_hands(game, survey)
    return found | (_for_model(game, survey) if has_model else _for_open_play(game, survey))


def _for_open_play(game: AnyGame, survey: Survey) -> dict[str, Any]:
    play, search = _loosely(survey), {"sharpness": 30.0}
    if game.ruleset and game.ruleset.observation_size < FEW_INPUTS:
        play |= {"simulations": 24, "trace": 0.5}
    elif game.ruleset and survey.has_chance:  # moves differ by little there, so loose play would be near random
        play |= {"sharpness": 30.0, "sharpening": 1.0, "blunders": 0.01}
    elif not game.ruleset:
        play |= _batched(survey) | {"simulations": 12 if game.is_native else 2}
        search = {"sharpness": 100.0 if survey.has_chance else 30.0, "lead_weight": 1.0 if game.has_points else 0.1}
        search["simulations"] = 0 if game.draws_for_itself else 200 if game.is_native else 16
        if game.players > 2:
            # A seat's move is a small part of what happens, so values err by more than moves differ, and a player that
            # trusts them puts off whatever costs at once. These learn from how games end, and keep to their policy.
            play |= {"trace": round(max(1 - 0.15 / survey.decisions, 0.7), 4), "blunders": 0.1}
            search["sharpness"] = 15.0
    # A game without luck is all tactics, and those take many patterns.
    network = {} if survey.has_chance else {"hidden": [256, 64, 64]}
    return {"self_play": play, "search": search, "learner": _LEARNER, "network": network}


def _for_model(game: AnyGame, survey: Survey) -> dict[str, Any]:
    """As for a game in Python, since here too each position is dear."""
    play = _loosely(survey) | _batched(survey) | {"simulations": 2}
    search = {"sharpness": 100.0 if survey.has_chance else 30.0, "simulations": 0 if game.draws_for_itself else 16}
    return {"self_play": play, "search": search, "learner": _LEARNER}


def _for_hidden_hands(game: AnyGame, survey: Survey) -> dict[str, Any]:
    """Small steps from fresh games, under a steady pull towards even odds. What plays is a long average."""
    play = {"simulations": 1, "sharpness": 4.0, "memory": 0.975, "blunders": round(min(0.4 / survey.decisions, 0.1), 4)}
    learner = _LEARNER | {"averaging": 0.9999, "policy_weight": 20.0, "weight_decay": 0.03, "reuse": 1.5, "batch": 1024}
    if game.players > 2 and not game.is_native:
        # Python gives too few rounds for small steps. Two seats keep them, since larger ones leave holes to exploit.
        play["sharpness"] = 8.0
        learner |= {"batch": 256, "reuse": 3.0}
    return {"self_play": _batched(survey) | play, "search": {"simulations": 0}, "learner": learner}


def _loosely(survey: Survey) -> dict[str, Any]:
    """Play starts loose, so that values are learnt widely before the policy settles, and ends sharp. But without luck,
    sharp play is the same few games again and again, and the network forgets how to meet any other."""
    if survey.has_chance:
        return {"sharpness": 10.0, "sharpening": 20.0, "blunders": 0.03}
    return {"sharpness": 10.0, "sharpening": 2.0, "blunders": round(min(3 / survey.decisions, 0.15), 4)}


def _batched(survey: Survey) -> dict[str, Any]:
    """News of a game's end must reach its start in a few steps of learning, however long it is."""
    return {"keep": 1.0, "candidates": 8, "trace": round(max(1 - 2 / survey.decisions, 0.7), 3)}


def speed_of(game: AnyGame) -> str:
    return "compiled" if game.ruleset else "native" if game.is_native else "python"


def search_for(game: AnyGame, survey: Survey) -> str:
    """The search that a training is measured against; empty if none plays the game."""
    budget = SEARCH_BUDGETS[speed_of(game)]
    if game.hidden_information:
        budget = min(budget, ISMCTS_BUDGET)
    affordable = 2 ** round(math.log2(budget / survey.actions**2))
    simulations = max(FEWEST_SIMULATIONS, min(affordable, MOST_SIMULATIONS))
    return f"{kind}(simulations={simulations})" if (kind := searcher(game)) else ""
