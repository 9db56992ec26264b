"""Our search on a user's own evaluator. Many positions are searched side by side, so that it is called on batches."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.kinds.model import ModelParameters
from durbar.agents.playing.environment import BatchedEnvironment, check_seed, records_of
from durbar.agents.playing.match import addresses
from durbar.agents.registry import load_agent
from durbar.agents.searches.batched import BatchedSearch, Evaluator, SearchResult, ask
from durbar.engine.adapter.openspiel import position_of
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import scramble
from durbar.engine.games import any_game
from durbar.engine.inputs import InputError, validate


def search(
    positions: Sequence[pyspiel.State] | BatchedEnvironment,
    evaluator: Evaluator | str,
    *,
    simulations: int = 200,
    seed: int = 0,
    exploration: float | None = None,
    sharpness: float | None = None,
) -> SearchResult:
    """Search from each of `positions`: OpenSpiel states of one game, or all the games of an environment.

    `evaluator(observations, legal)` gets arrays of shape (batch, observation size) and (batch, actions), from the
    mover's seat. It returns policy logits (batch, actions) and chances to win (batch, players): the mover's first,
    then those of the seats after it. It is called at most `simulations + 1` times.

    `evaluator` may also be a `net`, such as "net" for the shipped one. `exploration` and `sharpness` are then its own
    unless they are given. For a function they are those of the `model` agent.
    """
    given = {"simulations": simulations, "exploration": exploration, "sharpness": sharpness}
    settings = validate(ModelParameters, {key: value for key, value in given.items() if value is not None}, "search")
    if isinstance(positions, BatchedEnvironment):
        ruleset, roots = any_game(positions.game).compiled(), positions.records()
    elif isinstance(positions, Sequence) and positions and all(map(position_of, positions)):
        ruleset = positions[0].position.ruleset
        roots = records_of(positions, ruleset, "search")
        if waiting := [index for index, state in enumerate(positions) if state.position.mover < 0]:
            raise InputError(f"search: state {waiting[0]} is a chance node or the game's end; no seat has a move there")
    else:
        raise InputError("search needs a list of states of one of Durbar's games, or a BatchedEnvironment")
    seeds = np.array([scramble(check_seed(seed), index) for index in range(len(roots))])
    if isinstance(evaluator, str):
        game = positions.game if isinstance(positions, BatchedEnvironment) else positions[0].get_game()
        if (agent := load_agent(evaluator, game)).network is None or agent.search is None:
            raise InputError(f"search takes a function, or a net without a model, as its evaluator, not {evaluator}")
        return _search_with(agent.changed(certainty=1, **settings.model_dump(exclude_unset=True)), roots, seeds)
    searches = BatchedSearch(ruleset, len(roots), **settings.model_dump(include=set(given)))
    return searches.run(addresses(roots), seeds, partial(ask, evaluator, seats=ruleset.players))


def _search_with(agent: Agent, roots: np.ndarray, seeds: np.ndarray) -> SearchResult:
    assert agent.search is not None
    ruleset = agent.about.compiled()
    result = SearchResult.zeros(ruleset, len(roots))
    for index, state in enumerate(addresses(roots).tolist()):
        action, values, moves = agent.search.root(state, int(seeds[index]))
        mover = Position(ruleset, roots[index].tobytes()).mover
        result.actions[index] = action
        result.policies[index, moves["action"]] = moves["policy"]
        result.visits[index, moves["action"]] = moves["visits"]
        result.values[index] = np.roll(values[: ruleset.players], -mover)
    return result
