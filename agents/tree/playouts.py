"""Playing a position on to judge it. Values are chances of winning, by seat."""

from durbar.agents.player import Player, decide
from durbar.engine.compiled import Address, Array, Int64, Record, call, copy_bytes, pointer, rule
from durbar.engine.kernel import CHANCE, TERMINAL, Kernel, apply, legal_actions, period, sample_chance, win_shares
from durbar.engine.randomness import Random, reseed


class Playouts(Record):
    """How to play out, and the room to do it in."""

    game: Kernel
    player: Player
    evaluate: Address
    horizon: Int64  # see `SearchDefaults`
    depth: Int64
    state: Address  # room for one
    actions: Array[Int64] = pointer()
    chance: Random
    choices: Random


@rule
def begin(playouts: Playouts, root: int, luck: int) -> None:
    """Set the root position up again. Playouts that begin with the same `luck` meet the same draws and rolls."""
    copy_bytes(playouts.state, root, playouts.game.state_size)
    reseed(playouts.chance, luck)
    reseed(playouts.choices, ~luck)


@rule
def play_out(playouts: Playouts, mover: int, root_period: int, values: Array[float]) -> None:
    game, state, played = playouts.game, playouts.state, 0
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, state, playouts.chance)
        elif is_far_enough(playouts, played, root_period):
            call(playouts.evaluate, state, game.rules, playouts.player.knowledge, values)
            return
        else:
            count = legal_actions(game, state, playouts.actions)
            action = decide(playouts.player, game, state, playouts.actions, count, playouts.choices)
        mover = apply(game, state, action)
        played += 1
    win_shares(game, state, values)


@rule
def is_far_enough(playouts: Playouts, played: int, root_period: int) -> bool:
    if playouts.depth and played >= playouts.depth:
        return True
    return playouts.horizon > 0 and period(playouts.game, playouts.state) >= root_period + playouts.horizon
