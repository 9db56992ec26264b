"""A game written in Python, stepped on its states' attributes alone. OpenSpiel's clones would be most of a solve."""

import pickle
from collections.abc import Iterator

import numpy as np
import pyspiel

from durbar.agents.solutions.graph import sample_keys
from durbar.agents.solutions.rules import OBSERVATION, Choices, Rules, StockRules
from durbar.engine.games import AnyGame
from durbar.engine.kernel import CHANCE, TERMINAL


def quickest(rules: Rules) -> Rules:
    """Bare rules, if they play some random games just as these do. A state that reads its history does not."""
    is_python = not type(rules.game.game.new_initial_state()).__module__.startswith(("pyspiel", "durbar"))
    if not (is_python and rules.view == OBSERVATION):
        return rules
    try:
        bare = BareRules(rules.game, rules.view)
        return bare if sample_keys(bare) == sample_keys(rules) else rules
    except Exception:  # a user's code may fail in any way without its history, or hold what cannot be pickled
        return rules


class BareRules(StockRules):
    """A state is a dict of attributes, which one real state wears in turn."""

    def __init__(self, game: AnyGame, view: str) -> None:
        super().__init__(game, view)
        self._wearer = game.game.new_initial_state()

    def _worn(self, states: np.ndarray) -> Iterator[pyspiel.State]:
        for self._wearer.__dict__ in states:
            yield self._wearer

    def start(self, count: int) -> np.ndarray:
        return np.fromiter(map(vars, super().start(count)), object, count)

    def choices(self, states: np.ndarray) -> Choices:
        rows = []
        for index, state in enumerate(self._worn(states)):
            if (mover := state.current_player()) == CHANCE:
                rows += [(index, outcome, odds) for outcome, odds in state.chance_outcomes()]
            elif mover != TERMINAL:
                rows += [(index, action, 1) for action in state._legal_actions(mover)]
        parents, actions, odds = np.array(rows, float).reshape(-1, 3).T
        return Choices(parents.astype(int), actions.astype(int), odds)

    def after(self, states: np.ndarray, parents: np.ndarray, actions: np.ndarray) -> np.ndarray:
        pickled = list(map(pickle.dumps, states))
        children = np.fromiter((pickle.loads(pickled[parent]) for parent in parents.tolist()), object, len(parents))
        for state, action in zip(self._worn(children), actions.tolist(), strict=True):
            state._apply_action(action)
        return children

    def identify(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = [(mover := int(state.current_player()), self.key(state, mover)) for state in self._worn(states)]
        movers, keys = np.array(rows, np.int64).reshape(-1, 2).T
        return movers, keys

    def state(self, states: np.ndarray, index: int) -> pyspiel.State:
        return next(self._worn(states[index:]))
