"""A solution: the odds of every move at every decision, as a file and as a player."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from durbar.agents.networks.checkpoint import read_tensors, tensor_file
from durbar.agents.solutions.graph import Graph, sample_keys
from durbar.agents.solutions.rules import Keys, Rules, key_of, rules_of, text_key
from durbar.engine.compiled import Array, Float32, Int32, Int64, Record, entry, pointer
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError, Schema, validate
from durbar.engine.kernel import RulesError
from durbar.engine.randomness import Random, uniform

_UNKNOWN = "optimal met a position that its solution lacks; solve the game again"


class Facts(Schema):
    """A solution's metadata. Its figures are exact, by seat."""

    format_version: int = 0
    durbar_version: str = ""
    game: str
    behaviour: int  # a hash of some random games
    view: str
    objective: str
    positions: int
    wins: list[float]  # when it plays itself or, if it is a best response, from that seat against its target
    returns: list[float]
    leads: list[float] = []  # of a best response, over the mean of the table  # noqa: RUF012
    exploitability: float | None = None  # what a best response gains on it, in the objective's units


@dataclass(frozen=True)
class Solution:
    """The moves of the decision `keys[n]` are the rows from `first[n]` up to `first[n + 1]`. Keys ascend."""

    facts: Facts
    keys: np.ndarray
    first: np.ndarray
    actions: np.ndarray
    odds: np.ndarray
    wins: np.ndarray  # by decision and seat; empty where something is hidden, and for a best response
    returns: np.ndarray  # likewise, and empty unless it plays for them

    @classmethod
    def of(
        cls, facts: Facts, graph: Graph, keys: np.ndarray, odds: np.ndarray, wins: Any = None, returns: Any = None
    ) -> "Solution":
        """`keys` say by which key each of the graph's nodes is to be looked up. The figures are by node too."""
        decisions = np.flatnonzero(graph.movers >= 0)
        distinct, places = np.unique(keys[decisions], return_index=True)
        ranks = np.full(len(keys), -1)
        ranks[decisions[places]] = np.arange(len(distinct))
        owners = ranks[graph.sources]
        moves = np.flatnonzero((owners >= 0) & (odds > 0))
        moves = moves[np.argsort(owners[moves], kind="stable")]
        first = np.searchsorted(owners[moves], np.arange(len(distinct) + 1)).astype(np.int32)
        figures = (np.array([] if one is None else one[decisions[places]], np.float32) for one in (wins, returns))
        return cls(facts, distinct, first, graph.actions[moves], odds[moves].astype(np.float32), *figures)

    def place(self, key: int) -> int:
        place = int(self.keys.searchsorted(key))
        if place == len(self.keys) or self.keys[place] != key:
            raise RulesError(_UNKNOWN)
        return place

    def policy(self, key: int) -> list[tuple[int, float]]:
        place = self.place(key)
        moves = slice(self.first[place], self.first[place + 1])
        return list(zip(self.actions[moves].tolist(), self.odds[moves].tolist(), strict=True))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"keys": self.keys, "first": self.first, "actions": self.actions, "odds": self.odds}

    def to_bytes(self) -> bytes:
        facts = self.facts.model_dump(exclude={"format_version", "durbar_version"})
        return tensor_file(facts, self.arrays() | {"wins": self.wins, "returns": self.returns})


def behaviour_of(rules: Rules) -> int:
    return text_key(str(sample_keys(rules)))


def decision_key(rules: Rules, state: pyspiel.State) -> int:
    """It holds nothing that the mover cannot see."""
    if rules.game.hidden_information:
        return text_key(f"{state.current_player()} {state.information_state_string(state.current_player())}")
    return rules.key(state, state.current_player())


def load_solution(path: Path, game: AnyGame) -> Solution:
    metadata, arrays = read_tensors(path)
    wanted = {"keys": np.int64, "first": np.int32, "actions": np.int32, "odds": np.float32}
    wanted |= {"wins": np.float32, "returns": np.float32}
    if {name: values.dtype for name, values in arrays.items()} != wanted:
        raise InputError(f"{path}: holds no solution; leave the path out to solve the game")
    found = Solution(validate(Facts, metadata, str(path)), **arrays)
    rows = np.diff(found.first, prepend=-1, append=len(found.actions) + 1)
    is_whole = len(found.first) == len(found.keys) + 1 and len(found.odds) == len(found.actions) and rows.min() >= 1
    if not is_whole or {found.wins.shape, found.returns.shape} - {(0,), (len(found.keys), game.players)}:
        raise InputError(f"{path}: is damaged; copy it again")
    if found.facts.behaviour != behaviour_of(rules_of(game, found.facts.view)):
        raise InputError(f"{path}: solves {found.facts.game} as it was, which plays differently from this game")
    return found


class Table(Record):
    """A `Solution`, for compiled code."""

    maker: Keys
    count: Int64
    keys: Array[Int64] = pointer()
    first: Array[Int32] = pointer()
    actions: Array[Int32] = pointer()
    odds: Array[Float32] = pointer()


@entry
def look_up(state: int, rules: int, table: Table, actions: Array[int], count: int, random: Random) -> int:
    key = key_of(table.maker, state)
    low, high = 0, table.count - 1
    while low < high:
        middle = (low + high) // 2
        if table.keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    move, left = table.first[low], uniform(random)
    while move + 1 < table.first[low + 1] and left >= table.odds[move]:
        left -= table.odds[move]
        move += 1
    for index in range(count if table.keys[low] == key else 0):
        if actions[index] == table.actions[move]:
            return actions[index]
    raise RulesError(_UNKNOWN)
