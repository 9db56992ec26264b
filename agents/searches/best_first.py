"""Best-first search through OpenSpiel's interface, with a judge for its policy and values.

It goes down by PUCT and backs values up under the improved policy, as `puct` does. But a call to a judge from Python
costs much the same for one position as for ten, so a simulation judges all the moves of the decision that it reaches.
"""

import math
import random
from typing import NamedTuple

import numpy as np
import pyspiel

from durbar.agents.searches.branches import Judge, Luck, Node, log_softmax
from durbar.agents.searches.stock import PolicyBot
from durbar.engine.kernel import TERMINAL

NEVER = -100.0  # a logit
CANDIDATES, WIDTH = 12, 8  # of a decision's moves, and of each one's outcomes


class Found(NamedTuple):
    """By legal action."""

    priors: np.ndarray
    policy: np.ndarray  # the improved one
    visits: np.ndarray
    values: np.ndarray  # NaN without visits


class _Leaf:
    __slots__ = "fork", "node", "values", "visits"

    def __init__(self, node: Node, values: np.ndarray) -> None:
        self.node, self.values, self.visits = node, values, 1
        self.fork: _Fork | None = None


class _Fork:
    """A decision's candidates."""

    def __init__(self, places: np.ndarray, logs: np.ndarray, leaves: list[list[_Leaf]], weights: np.ndarray) -> None:
        self.places, self.logs, self.leaves, self.weights = places, logs, leaves, weights
        self.appeals = np.exp(log_softmax(logs / 2))  # flatter than the prior, since every candidate has a value
        self.values = np.array(list(map(_mean, leaves)))
        self.visits = np.ones(len(leaves))
        self.q = self.values @ weights

    def update(self, index: int) -> None:
        self.visits[index] += 1
        self.values[index] = _mean(self.leaves[index])
        self.q[index] = self.values[index] @ self.weights

    def select(self, exploration: float) -> int:
        return int((self.q + exploration * math.sqrt(self.visits.sum()) * self.appeals / self.visits).argmax())

    def improved_policy(self, sharpness: float) -> np.ndarray:
        mean = self.visits @ self.q / self.visits.sum()
        logits = self.logs + sharpness * np.sqrt(self.visits) * (self.q - mean)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


def _mean(leaves: list[_Leaf]) -> np.ndarray:
    return leaves[0].values if len(leaves) == 1 else sum(leaf.node.odds * leaf.values for leaf in leaves)  # type: ignore[return-value]


class BestFirstSearch:
    def __init__(self, judge: Judge, simulations: int, exploration: float, sharpness: float, certainty: float) -> None:
        self.judge, self.weights = judge, judge.payoffs.weights
        self.simulations, self.exploration, self.sharpness, self.certainty = (
            simulations,
            exploration,
            sharpness,
            certainty,
        )

    def policy(self, state: pyspiel.State, generator: random.Random) -> np.ndarray:
        """By legal action: the improved policy, or the prior if there is to be no search or it is sure."""
        node = Node.at(state)
        logs, effects = self._prior(node)
        if not self.simulations or len(logs) == 1 or math.exp(logs.max()) > self.certainty:
            return np.exp(logs)
        return self._grow(node, logs, effects, generator).policy

    def run(self, state: pyspiel.State, generator: random.Random) -> Found:
        """Search, however sure the prior is."""
        node = Node.at(state)
        return self._grow(node, *self._prior(node), generator)

    def _prior(self, root: Node) -> tuple[np.ndarray, np.ndarray]:
        """Its logs, and its `Policies.effects`."""
        action, found = self.judge.winning_move(root), self.judge.policies([root])
        return found.logs[0] if action is None else np.where(np.equal(root.legal, action), 0.0, NEVER), found.effects

    def _grow(self, node: Node, logs: np.ndarray, effects: np.ndarray, generator: random.Random) -> Found:
        root = self._expand(node, logs, effects, generator)
        for _ in range(self.simulations - 1):
            self._simulate(root, generator)
        count = len(logs)
        found = Found(
            np.exp(logs), np.zeros(count), np.zeros(count, int), np.full((count, root.values.shape[1]), np.nan)
        )
        found.policy[root.places] = root.improved_policy(self.sharpness)
        found.visits[root.places] = root.visits
        found.values[root.places] = root.values
        return found

    def _expand(self, node: Node, logs: np.ndarray, effects: np.ndarray, generator: random.Random) -> _Fork:
        places, luck = np.argsort(-logs, kind="stable")[:CANDIDATES], Luck(generator)
        branches = self.judge.branch_out(node, [node.legal[place] for place in places.tolist()], WIDTH, luck)
        nodes = [one for ends in branches for one in ends]
        values = iter(self.judge.values(nodes, np.full(len(nodes), node.mover), effects.repeat(len(nodes), axis=0))[0])
        leaves = [[_Leaf(one, next(values)) for one in ends] for ends in branches]
        return _Fork(places, logs[places], leaves, self.weights[:, node.mover])

    def _simulate(self, root: _Fork, generator: random.Random) -> None:
        path, fork = list[tuple[_Fork, int, _Leaf]](), root
        while True:
            index = fork.select(self.exploration)
            leaf = max(fork.leaves[index], key=lambda one: one.node.odds / one.visits)
            path.append((fork, index, leaf))
            if leaf.fork is None:
                break
            fork = leaf.fork
        if leaf.node.mover != TERMINAL:
            found = self.judge.policies([leaf.node])
            leaf.fork = self._expand(leaf.node, found.logs[0], found.effects, generator)
        for fork, index, leaf in reversed(path):
            leaf.visits += 1
            if leaf.fork:
                leaf.values = leaf.fork.improved_policy(self.sharpness) @ leaf.fork.values
            fork.update(index)


class BestFirstBot(PolicyBot):
    def __init__(self, search: BestFirstSearch, seed: int, draws_moves: bool) -> None:
        super().__init__(self._policy, seed)
        self._search, self._draws_moves = search, draws_moves

    def _policy(self, state: pyspiel.State) -> list[tuple[int, float]]:
        actions, odds = state.legal_actions(), self._search.policy(state, self.random)
        return list(zip(actions, odds.tolist(), strict=True)) if self._draws_moves else [(actions[odds.argmax()], 1.0)]
