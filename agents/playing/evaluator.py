"""Our search on a user's own evaluator. Many positions are searched side by side, so that it is called on batches."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyspiel

from durbar.agents.model.agent import ModelParameters
from durbar.agents.model.batches import BatchedSearch, Evaluator, SearchResult, ask
from durbar.agents.playing.environment import BatchedEnvironment, check_seed, records_of
from durbar.agents.playing.match import addresses
from durbar.engine.compiled import scramble
from durbar.engine.games import any_game, position_of
from durbar.engine.inputs import InputError, validate


def search(
    positions: Sequence[pyspiel.State] | BatchedEnvironment,
    evaluator: Evaluator,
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
    return BatchedSearch(ruleset, len(roots), **settings).run(
        addresses(roots), lucks, partial(ask, evaluator, seats=ruleset.players)
    )
