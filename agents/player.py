"""A built-in agent as compiled code sees it: a policy, and the record that the policy works from."""

from durbar.engine.compiled import Address, Array, Int64, Record, call, entry, rule
from durbar.engine.kernel import Kernel
from durbar.engine.randomness import Random, below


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
