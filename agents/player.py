"""A built-in agent as compiled code sees it: a policy, and the record that the policy works from."""

from typing import Protocol

import numpy as np

from durbar.engine.compiled import Address, Array, Int64, Record, call, entry, ints, rule
from durbar.engine.kernel import MAX_CHOICES, Kernel
from durbar.engine.randomness import Random, below

WAIT = -1  # in place of an action, from a player that has yet to hear from Python


class Chooser(Protocol):
    """A player outside compiled code."""

    def __call__(self, states: np.ndarray, seeds: np.ndarray, *, allowed: np.ndarray | None = None) -> np.ndarray:
        """An action for each state's address. `allowed` (states, actions) narrows the legal ones."""


class Player(Record):
    policy: Address  # as described in `Playbook`; search is a policy too
    knowledge: Address
    effort: Int64  # roughly the actions played out for one decision, so that loops know when to return to Python


@rule
def decide(player: Player, game: Kernel, state: int, actions: Array[int], count: int, random: Random) -> int:
    """The player's choice among the first `count` actions. A forced move uses no randomness."""
    if count == 1:
        return actions[0]
    if player.policy == 0:
        return actions[below(random, count)]
    return call(player.policy, state, game.rules, player.knowledge, actions, count, random)


@entry
def ask(player: Player, game: Kernel, state: int, actions: Array[int], count: int, random: Random) -> int:
    return decide(player, game, state, actions, count, random)


def random_player() -> Player:
    """Uniform choice needs no policy."""
    return Player(effort=1)


class Restriction(Record):
    """A player that does without one of its game's `Levers.bans`, wherever it has another move."""

    player: Player
    game: Kernel
    forbids: Address
    ban: Int64


@entry
def restricted(state: int, rules: int, limit: Restriction, actions: Array[int], count: int, random: Random) -> int:
    allowed, left = ints(MAX_CHOICES), 0
    for index in range(count):
        allowed[left] = actions[index]
        left += not call(limit.forbids, state, rules, limit.ban, actions[index])
    if left == 0:
        return decide(limit.player, limit.game, state, actions, count, random)
    choice = decide(limit.player, limit.game, state, allowed, left, random)
    if choice != WAIT and call(limit.forbids, state, rules, limit.ban, choice):  # a heuristic may not look
        return allowed[0]
    return choice
