"""The judge that plays a position on, with a game's heuristic or at random. It gives no leads."""

from durbar.agents.player import Player, decide
from durbar.agents.searches.leaf import Leaf
from durbar.engine.compiled import Address, Float64, Int64, Record, call, clear, entry, rule
from durbar.engine.kernel import CHANCE, TERMINAL, Kernel, apply, legal_actions, period, sample_chance, win_shares


class Playouts(Record):
    game: Kernel
    player: Player
    horizon: Int64  # see `SearchDefaults`
    depth: Int64
    trust: Float64
    # The entry points of a `Playbook`, or zeros.
    evaluate: Address
    heuristic: Address
    priors: Address


@entry
def judge_by_playouts(playouts: Playouts, leaf: Leaf) -> None:
    if leaf.needs_values:
        play_out(playouts, leaf)
        return
    total = 0.0
    weigh(playouts, leaf)
    for index in range(leaf.count):
        total += leaf.priors[index]
    for index in range(leaf.count):
        leaf.priors[index] = max(leaf.priors[index], 0.0) / total if total > 0 else 1 / leaf.count


@rule
def weigh(playouts: Playouts, leaf: Leaf) -> None:
    rules, knowledge, count = playouts.game.rules, playouts.player.knowledge, leaf.count
    clear(leaf.priors)
    if count > 1 and playouts.priors:
        call(playouts.priors, leaf.state, rules, knowledge, leaf.actions, count, leaf.priors)
    elif count > 1 and playouts.heuristic:
        favourite = call(playouts.heuristic, leaf.state, rules, knowledge, leaf.actions, count, leaf.choices)
        for index in range(count):
            leaf.priors[index] = (1 - playouts.trust) / count + playouts.trust * (leaf.actions[index] == favourite)


@rule
def play_out(playouts: Playouts, leaf: Leaf) -> None:
    game, state, mover, played = playouts.game, leaf.state, leaf.mover, 0
    last_period = period(game, leaf.root) + playouts.horizon
    clear(leaf.values)
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, state, leaf.chance)
        elif 0 < playouts.depth <= played or (playouts.horizon and period(game, state) >= last_period):
            call(playouts.evaluate, state, game.rules, playouts.player.knowledge, leaf.values)
            return
        else:
            count = legal_actions(game, state, leaf.actions)
            action = decide(playouts.player, game, state, leaf.actions, count, leaf.choices)
        mover = apply(game, state, action)
        played += 1
    win_shares(game, state, leaf.values)
