"""The leaf evaluator that plays a position on, with a game's heuristic or at random. It gives no leads."""

from durbar.agents.player import Player, decide
from durbar.agents.searches.leaf import Leaf
from durbar.engine.compiled import Address, Float64, Int64, Record, call, clear, entry, rule
from durbar.engine.kernel import (
    CHANCE,
    TERMINAL,
    Kernel,
    apply,
    check_length,
    legal_actions,
    period,
    sample_chance,
    win_shares,
)


class Rollouts(Record):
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
def evaluate_by_rollouts(rollouts: Rollouts, leaf: Leaf) -> None:
    if leaf.needs_values:
        roll_out(rollouts, leaf)
        return
    total = 0.0
    weigh(rollouts, leaf)
    for index in range(leaf.count):
        total += leaf.priors[index]
    for index in range(leaf.count):
        leaf.priors[index] = max(leaf.priors[index], 0.0) / total if total > 0 else 1 / leaf.count


@rule
def weigh(rollouts: Rollouts, leaf: Leaf) -> None:
    rules, knowledge, count = rollouts.game.rules, rollouts.player.knowledge, leaf.count
    clear(leaf.priors)
    if count > 1 and rollouts.priors:
        call(rollouts.priors, leaf.state, rules, knowledge, leaf.actions, count, leaf.priors)
    elif count > 1 and rollouts.heuristic:
        favourite = call(rollouts.heuristic, leaf.state, rules, knowledge, leaf.actions, count, leaf.choices)
        for index in range(count):
            leaf.priors[index] = (1 - rollouts.trust) / count + rollouts.trust * (leaf.actions[index] == favourite)


@rule
def roll_out(rollouts: Rollouts, leaf: Leaf) -> None:
    game, state = rollouts.game, leaf.state
    mover = leaf.mover
    played = 0
    last_period = period(game, leaf.root) + rollouts.horizon
    clear(leaf.values)
    while mover != TERMINAL:
        if mover == CHANCE:
            action = sample_chance(game, state, leaf.chance)
        elif 0 < rollouts.depth <= played or (rollouts.horizon and period(game, state) >= last_period):
            call(rollouts.evaluate, state, game.rules, rollouts.player.knowledge, leaf.values)
            return
        else:
            count = legal_actions(game, state, leaf.actions)
            action = decide(rollouts.player, game, state, leaf.actions, count, leaf.choices)
        mover = apply(game, state, action)
        played += 1
        check_length(game, played)
    win_shares(game, state, leaf.values)
