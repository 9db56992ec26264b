"""Our search on a user's own evaluator. Many positions are searched side by side, so that it is called on batches."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyspiel

from durbar.agents.kinds.model import ModelParameters
from durbar.agents.kinds.net import NetAgent
from durbar.agents.playing.appraiser import STAY, Appraiser, appraise
from durbar.agents.playing.environment import BatchedEnvironment, check_seed, records_of
from durbar.agents.playing.match import addresses
from durbar.agents.registry import load_agent
from durbar.agents.searches.batched import BatchedSearch, Evaluator, Searches, SearchResult, ask, report
from durbar.agents.searches.chance import STRATA
from durbar.agents.searches.leaf import VALUES
from durbar.agents.searches.nodes import ROOT
from durbar.agents.searches.search import Search, grow, judge_leaf, plant
from durbar.engine.adapter.openspiel import position_of
from durbar.engine.compiled import entry, floats, ints, scramble, tail
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError, validate
from durbar.engine.kernel import MAX_CHOICES, legal_actions


def search(
    positions: Sequence[pyspiel.State] | BatchedEnvironment,
    evaluator: Evaluator | str,
    *,
    simulations: int = 200,
    seed: int = 0,
    exploration: float = ModelParameters().exploration,
    sharpness: float = ModelParameters().sharpness,
) -> SearchResult:
    """Search from each of `positions`: OpenSpiel states of one game, or all the games of an environment.

    `evaluator(observations, legal)` gets arrays of shape (batch, observation size) and (batch, actions), from the
    mover's seat. It returns policy logits (batch, actions) and chances to win (batch, players): the mover's first,
    then those of the seats after it. It is called at most `simulations + 1` times.

    `evaluator` may also be a `net`, such as "net" for the shipped one. It then searches with its own settings, apart
    from `simulations` and those given here that differ from the defaults.
    """
    given = {"simulations": simulations, "exploration": exploration, "sharpness": sharpness}
    settings = validate(ModelParameters, given, "search").model_dump(include=set(given))
    if isinstance(positions, BatchedEnvironment):
        ruleset, roots = any_game(positions.game).compiled(), positions.records()
    elif isinstance(positions, Sequence) and positions and all(map(position_of, positions)):
        ruleset = positions[0].position.ruleset
        roots = records_of(positions, ruleset, "search")
        if waiting := [index for index, state in enumerate(positions) if state.position.mover < 0]:
            raise InputError(f"search: state {waiting[0]} is a chance node or the game's end; no seat has a move there")
    else:
        raise InputError("search needs a list of states of one of Durbar's games, or a BatchedEnvironment")
    lucks = np.array([scramble(check_seed(seed), index) for index in range(len(roots))])
    if isinstance(evaluator, str):
        game = positions.game if isinstance(positions, BatchedEnvironment) else positions[0].get_game()
        changed = {name: value for name, value in settings.items() if value != getattr(ModelParameters(), name)}
        return _search_with_net(_net(evaluator, game, changed | {"simulations": simulations}), addresses(roots), lucks)
    return BatchedSearch(ruleset, len(roots), **settings).run(
        addresses(roots), lucks, partial(ask, evaluator, seats=ruleset.players)
    )


def _net(spec: str, game: pyspiel.Game, settings: dict[str, Any]) -> NetAgent:
    if not isinstance(agent := load_agent(spec, game), NetAgent):
        raise InputError(f"search takes a function or a net as its evaluator, not {spec}")
    return NetAgent(game, agent.parameters | settings | {"certainty": 1})


def _search_with_net(agent: NetAgent, roots: np.ndarray, lucks: np.ndarray) -> SearchResult:
    result, net = SearchResult.zeros(agent.about.compiled(), len(roots)), Appraiser(agent).search
    searches = Searches(roots=roots, lucks=lucks, **result._asdict())
    for index in range(len(roots)):
        search_one(net, searches, index)
    return result


@entry
def search_one(net: Search, searches: Searches, index: int) -> None:
    tree, root, actions = net.tree, searches.roots[index], ints(MAX_CHOICES)
    plant(tree, root, actions, legal_actions(tree.game, root, actions), searches.lucks[index])
    judge_leaf(net)
    grow(net)
    if tree.is_sampled and tree.nodes[ROOT].visits == 1:  # there was no race, and so there are no values yet
        values = floats(VALUES)
        appraise(net, root, STAY, searches.lucks[index], STRATA, tail(values, 0))
        for seat in range(tree.game.players):
            tree.nodes[ROOT].values[seat] = values[seat]
    report(searches, index, tree)
