"""Looking ahead through OpenSpiel's interface: where a move may lead, and the judge that says what that is worth.

Values are as in `leaf`, with no gap: each seat's chance to win, then each one's final lead in units of `lead_scale`.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyspiel

from durbar.engine.games import AnyGame
from durbar.engine.kernel import CHANCE, TERMINAL

GOLDEN = 0.6180339887498949  # its multiples spread evenly over 0 to 1
MOST_TRIED = 32  # legal actions, for what each would do at once; more would cost more than a network does
RETURN_WEIGHT = 0.5  # so that a typical return counts as much as winning does in an even game for two


class Node:
    """A decision with more than one move, or a game's end."""

    __slots__ = "_children", "legal", "mover", "odds", "state"

    def __init__(self, state: pyspiel.State, mover: int, legal: Sequence[int], odds: float = 1.0) -> None:
        self.state, self.mover, self.legal, self.odds = state, mover, legal, odds
        self._children: dict[int, pyspiel.State] | None = None

    @classmethod
    def at(cls, state: pyspiel.State) -> "Node":
        """At a copy of the state, even if that has only one move."""
        return cls(state.clone(), state.current_player(), state.legal_actions())

    def make_children(self, actions: Sequence[int]) -> dict[int, pyspiel.State]:
        """Once, and for all the actions that will be tried: its own state becomes the last, which saves a copy."""
        if self._children is None:
            self._children = {action: self.state.child(action) for action in actions[:-1]}
            self.state.apply_action(actions[-1])
            self._children[actions[-1]] = self.state
        return self._children


class Luck:
    """Common random numbers: all the moves of a decision meet the same draws."""

    __slots__ = "_random", "numbers"

    def __init__(self, generator: random.Random) -> None:
        self._random, self.numbers = generator.random, list[float]()

    def draw(self, index: int) -> float:
        if index == len(self.numbers):
            self.numbers.append(self._random())
        return self.numbers[index]


def _branch(state: pyspiel.State, width: int, luck: Luck) -> list[Node]:
    while (mover := state.current_player()) != CHANCE:
        if len(legal := state.legal_actions()) != 1:
            return [Node(state, mover, legal)]
        state.apply_action(legal[0])
    if width == 1:
        return [play_on(state, luck)]
    outcomes, drawn = state.chance_outcomes(), 0
    if len(outcomes) > width:
        outcomes, drawn = [(_outcome(outcomes, (part + luck.draw(0)) / width), 1 / width) for part in range(width)], 1
    states = [state.child(outcome) for outcome, _ in outcomes[1:]]
    state.apply_action(outcomes[0][0])
    return [
        play_on(one, luck, odds, drawn, index * GOLDEN)
        for index, (one, (_, odds)) in enumerate(zip([state, *states], outcomes, strict=True))
    ]


def play_on(state: pyspiel.State, luck: Luck, odds: float = 1.0, drawn: int = 0, shift: float = 0.0) -> Node:
    """Through chance and forced moves, in place."""
    while (mover := state.current_player()) != TERMINAL:
        if mover == CHANCE:
            state.apply_action(_outcome(state.chance_outcomes(), (luck.draw(drawn) + shift) % 1))
            drawn += 1
        elif len(legal := state.legal_actions()) == 1:
            state.apply_action(legal[0])
        else:
            return Node(state, mover, legal, odds)
    return Node(state, TERMINAL, (), odds)


def _outcome(outcomes: Sequence[tuple[int, float]], left: float) -> int:
    for outcome, odds in outcomes:
        if (left := left - odds) < 0:
            return outcome
    return outcomes[-1][0]


@dataclass(frozen=True)
class Payoffs:
    """What seats play for."""

    game: AnyGame
    objective: str
    lead_scale: float = 1.0  # points; below zero where the lowest score wins
    lead_weight: float = 0.0  # beside a win's 1

    def leads(self, scores: Sequence[Sequence[float]]) -> np.ndarray:
        """A seat that plays for returns gains nothing by lowering the others'."""
        found = np.array(scores, float).reshape(-1, self.game.players) / self.lead_scale
        return found if self.objective == "returns" else found - found.mean(axis=1, keepdims=True)

    def leads_now(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        return self.leads(list(map(self.game.scores, states)))

    def final(self, states: Sequence[pyspiel.State]) -> np.ndarray:
        """The values of finished games."""
        scores, ranks = zip(*map(self.game.standings, states), strict=True)
        winners = np.array(ranks) == 1
        return np.hstack([winners / winners.sum(axis=1, keepdims=True), self.leads(scores)])

    @property
    def weights(self) -> np.ndarray:
        """By value and seat: `values @ weights` is Q for each seat."""
        win, lead = (0.0, RETURN_WEIGHT) if self.objective == "returns" else (1.0, self.lead_weight)
        return np.vstack([win * np.eye(self.game.players), lead * np.eye(self.game.players)])


class Policies(NamedTuple):
    """A row for each decision, and a column for each of its legal actions, padded to the longest."""

    logs: np.ndarray  # of their odds; -inf for padding
    actions: np.ndarray
    hints: np.ndarray
    inputs: np.ndarray  # as the judge read the decision
    leads: np.ndarray  # that it was shown, by seat
    firsts: np.ndarray  # the seat from which it counts
    effects: np.ndarray  # what it is to be told of the decision when it judges where that leads


class Views(NamedTuple):
    """A row for each node. For a game's end, only the values mean anything."""

    values: np.ndarray
    inputs: np.ndarray
    leads: np.ndarray  # that the judge was shown, and added its own to
    firsts: np.ndarray


class Judge(ABC):
    """A policy and values for many nodes at once."""

    payoffs: Payoffs
    takes_wins = False  # it tries each move for whether that wins at once, which a small network would often miss
    values_apart = False  # whether it reads a decision otherwise for its values than for its policy

    def branch_out(self, node: Node, actions: Sequence[int], width: int, luck: Luck) -> list[list[Node]]:
        """Where each action leads: every outcome of the first chance event if it has at most `width`, or else a
        stratified sample of so many. Later chance events are drawn. This uses the node up."""
        children = node.make_children(actions)
        return [[self.settled(leaf) for leaf in _branch(children[action], width, luck)] for action in actions]

    def settled(self, node: Node) -> Node:
        if (action := self.winning_move(node)) is None:
            return node
        node.state.apply_action(action)
        return Node(node.state, TERMINAL, (), node.odds)

    def winning_move(self, node: Node) -> int | None:
        """One that ends the game at once with the best return there is. It counts as forced."""
        for action in node.legal if self.takes_wins and len(node.legal) <= MOST_TRIED else ():
            child = node.state.child(action)
            if child.is_terminal() and child.player_return(node.mover) == self.payoffs.game.game.max_utility():
                return action
        return None

    def magnet(self, policies: Policies) -> np.ndarray:
        """The logits towards which self-play pulls those policies."""
        return np.zeros(policies.logs.shape)

    @abstractmethod
    def policies(self, nodes: Sequence[Node]) -> Policies:
        """Each from its mover's seat."""

    @abstractmethod
    def estimate(self, nodes: Sequence[Node], seats: np.ndarray, effects: np.ndarray | None) -> Views:
        """Of decisions. A network's errors depend on the seat that it looks from, and cancel between moves only if that
        is the same, so a judge that can looks from `seats`. Those, and `effects`, are of the decisions before.
        With no `effects`, `seats` are the nodes' own movers."""

    def values(
        self, nodes: Sequence[Node], seats: np.ndarray, effects: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, Views | None]:
        """Of any nodes. Also which of them are decisions, and the estimates of those."""
        is_open = np.array([node.mover != TERMINAL for node in nodes])
        values, views = np.empty((len(nodes), 2 * self.payoffs.game.players)), None
        if decisions := [node for node in nodes if node.mover != TERMINAL]:
            views = self.estimate(decisions, seats[is_open], None if effects is None else effects[is_open])
            values[is_open] = views.values
        if len(decisions) < len(nodes):
            values[~is_open] = self.payoffs.final([node.state for node in nodes if node.mover == TERMINAL])
        return values, is_open, views


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def padded_actions(nodes: Sequence[Node]) -> tuple[np.ndarray, np.ndarray]:
    """The legal actions as rows of one length, and which cells hold one."""
    counts = np.array([len(node.legal) for node in nodes])
    is_legal = np.arange(counts.max()) < counts[:, None]
    actions = np.zeros(is_legal.shape, np.int64)
    actions[is_legal] = [action for node in nodes for action in node.legal]
    return actions, is_legal


def rotated(values: np.ndarray, seats: np.ndarray, players: int) -> np.ndarray:
    """Rows of blocks by seat, with each block counted from that row's one of `seats`. Minus those turns them back."""
    columns = np.arange(values.shape[1])
    return np.take_along_axis(values, columns - columns % players + (columns + seats[:, None]) % players, axis=1)
