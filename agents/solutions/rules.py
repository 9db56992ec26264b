"""A game's rules on many states at once, with a key by which each position is known.

A *view* is one way to make keys. A coarse one, such as the observation, takes for one the many states that differ only
in a count of turns, without which a dice race could not be solved. `graph.py` tests that it loses nothing else.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.engine import kernel
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
    Float64,
    Int64,
    Record,
    UInt8,
    address_of,
    at,
    entry,
    floats,
    ints,
    pointer,
    rule,
    scramble,
    tail,
)
from durbar.engine.games import AnyGame
from durbar.engine.kernel import CHANCE, MAX_CHOICES, MAX_SEATS, TERMINAL, Kernel
from durbar.engine.ruleset import Ruleset

OBSERVATION, WHOLE = "observation", "whole"  # views


class Choices(NamedTuple):
    """A row for each legal action or chance outcome, state by state."""

    parents: np.ndarray
    actions: np.ndarray
    odds: np.ndarray  # 1 for an action


class Rules(ABC):
    def __init__(self, game: AnyGame, view: str) -> None:
        self.game, self.view = game, view

    @abstractmethod
    def start(self, count: int) -> np.ndarray:
        """Initial states."""

    @abstractmethod
    def choices(self, states: np.ndarray) -> Choices: ...

    @abstractmethod
    def after(self, states: np.ndarray, parents: np.ndarray, actions: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def identify(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Who moves in each, and its key. Finished games with the same standings have the same key."""

    @abstractmethod
    def key(self, state: pyspiel.State, mover: int) -> int: ...

    @abstractmethod
    def state(self, states: np.ndarray, index: int) -> pyspiel.State:
        """As a bot would be given it, though a compiled game's has no history."""

    def results(self, states: np.ndarray, index: int) -> list[float]:
        """Of a finished game: each seat's share of the win, and then each one's return or score."""
        scores, ranks = self.game.standings(self.state(states, index))
        return [*((rank == 1) / ranks.count(1) for rank in ranks), *scores]


def views_of(game: AnyGame) -> list[str]:
    """Coarsest first. Where something is hidden, the graph must be the tree of histories."""
    return [WHOLE] if game.hidden_information else [OBSERVATION, WHOLE]


def rules_of(game: AnyGame, view: str) -> Rules:
    return CompiledRules(game, view) if game.ruleset else StockRules(game, view)


def text_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


class StockRules(Rules):
    def __init__(self, game: AnyGame, view: str) -> None:
        super().__init__(game, view)
        self._text: Callable[[pyspiel.State], str] = pyspiel.State.history_str
        start = game.game.new_initial_state()
        if view == OBSERVATION and (
            type(start).__module__.startswith("pyspiel") or type(start).__str__ is not pyspiel.State.__str__
        ):
            self._text = str
        elif view == OBSERVATION and game.kind.provides_observation_string:
            self._text = lambda state: state.observation_string(0)

    def start(self, count: int) -> np.ndarray:
        return _objects([self.game.game.new_initial_state() for _ in range(count)])

    def choices(self, states: np.ndarray) -> Choices:
        parents, actions, odds = list[int](), list[int](), list[float]()
        for index, state in enumerate(states):
            if state.is_chance_node():
                own, chances = zip(*state.chance_outcomes(), strict=True)
            else:
                own = state.legal_actions()
                chances = (1.0,) * len(own)
            parents += [index] * len(own)
            actions += own
            odds += chances
        return Choices(np.array(parents, int), np.array(actions, int), np.array(odds))

    def after(self, states: np.ndarray, parents: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return _objects([state.child(action) for state, action in zip(states[parents], actions.tolist(), strict=True)])

    def identify(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        movers = [state.current_player() for state in states]
        return np.array(movers, int), np.array(list(map(self.key, states, movers)), np.int64)

    def key(self, state: pyspiel.State, mover: int) -> int:
        return text_key(f"{mover} {state.returns() if mover == TERMINAL else self._text(state)}")

    def state(self, states: np.ndarray, index: int) -> pyspiel.State:
        return states[index]


def _objects(states: Sequence[pyspiel.State]) -> np.ndarray:
    return np.fromiter(states, object, len(states))


class Keys(Record):
    """What it takes to make a compiled state's key."""

    game: Kernel
    observation: Array[Float32] = pointer()  # room for one, if keys are made of them
    uses_observations: Int64


class Byte(Record):
    bits: UInt8


class Word(Record):
    bits: Int64


def make_keys(ruleset: Ruleset[Any, Any], view: str) -> Keys:
    room = np.zeros(ruleset.observation_size + 1, np.float32)
    return Keys(game=ruleset.kernel, observation=room, uses_observations=int(view == OBSERVATION))


@rule
def hash_bytes(key: int, start: int, size: int) -> int:
    for place in range(size // 8):
        key = scramble(key, at(Word, start + 8 * place).bits)
    for place in range(size - size % 8, size):
        key = scramble(key, at(Byte, start + place).bits + 1)
    return key


@rule
def key_of(keys: Keys, state: int) -> int:
    game = keys.game
    scores, ranks = floats(MAX_SEATS), ints(MAX_SEATS)
    mover = kernel.to_move(game, state)
    kernel.standings(game, state, scores, ranks)
    key = hash_bytes(scramble(mover, 1), address_of(scores), 8 * game.players)
    if mover == TERMINAL:
        return hash_bytes(key, address_of(ranks), 8 * game.players)
    if not keys.uses_observations:
        return hash_bytes(key, state, game.state_size)
    for seat in range(game.players):
        kernel.observe(game, state, seat, keys.observation)
        key = hash_bytes(key, address_of(keys.observation), 4 * game.observation_size)
    return key


class Rows(Record):
    states: Address
    count: Int64
    parents: Array[Int64] = pointer()
    actions: Array[Int64] = pointer()
    odds: Array[Float64] = pointer()


@entry
def list_choices(game: Kernel, rows: Rows) -> int:
    total = 0
    for index in range(rows.count):
        state = rows.states + index * game.state_size
        mover = kernel.to_move(game, state)
        if mover == CHANCE:
            count = kernel.chance_outcomes(game, state, tail(rows.actions, total), tail(rows.odds, total))
        else:
            count = 0 if mover == TERMINAL else kernel.legal_actions(game, state, tail(rows.actions, total))
        for row in range(total, total + count):
            rows.parents[row] = index
            rows.odds[row] = rows.odds[row] if mover == CHANCE else 1.0
        total += count
    return total


@entry
def apply_each(game: Kernel, states: int, count: int, actions: Array[int]) -> None:
    for index in range(count):
        kernel.apply(game, states + index * game.state_size, actions[index])


@entry
def identify_each(keys: Keys, states: int, count: int, movers: Array[int], found: Array[int]) -> None:
    for index in range(count):
        state = states + index * keys.game.state_size
        movers[index] = kernel.to_move(keys.game, state)
        found[index] = key_of(keys, state)


class CompiledRules(Rules):
    def __init__(self, game: AnyGame, view: str) -> None:
        super().__init__(game, view)
        self.ruleset = game.compiled()
        self._keys = make_keys(self.ruleset, view)

    def start(self, count: int) -> np.ndarray:
        return np.tile(np.frombuffer(bytes(self.ruleset.initial_state), np.uint8), (count, 1))

    def choices(self, states: np.ndarray) -> Choices:
        room = len(states) * min(max(self.ruleset.action_count, self.ruleset.outcome_count), MAX_CHOICES) + MAX_CHOICES
        found = Choices(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
        total = list_choices(self.ruleset.kernel, Rows(states=address_of(states), count=len(states), **found._asdict()))
        return Choices(*(column[:total].copy() for column in found))

    def after(self, states: np.ndarray, parents: np.ndarray, actions: np.ndarray) -> np.ndarray:
        children, played = states[parents], actions.astype(np.int64)
        apply_each.native(*map(address_of, (self.ruleset.kernel, children, len(children), played)))
        return children

    def identify(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        movers, keys = np.empty((2, len(states)), np.int64)
        identify_each.native(*map(address_of, (self._keys, states, len(states), movers, keys)))
        return movers, keys

    def key(self, state: pyspiel.State, mover: int) -> int:
        return int(self.identify(np.frombuffer(self.game.record(state), np.uint8)[None])[1][0])

    def state(self, states: np.ndarray, index: int) -> pyspiel.State:
        state = self.game.game.new_initial_state()
        state.position = Position(self.ruleset, states[index])
        return state
