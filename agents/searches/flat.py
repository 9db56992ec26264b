"""Flat Monte Carlo: play each legal action out equally often, on the same luck, and take the best mean."""

from durbar.agents.searches.leaf import set_luck
from durbar.agents.searches.search import Search
from durbar.engine.compiled import Array, call, copy_bytes, entry, scramble
from durbar.engine.kernel import apply, to_move
from durbar.engine.randomness import Random, below, next_bits


@entry
def flat_search(root: int, rules: int, search: Search, actions: Array[int], count: int, random: Random) -> int:
    game, leaf = search.tree.game, search.tree.leaf
    seat, luck, leaf.root, leaf.needs_values = to_move(game, root), next_bits(random), root, True
    best, best_total, first = 0, -1.0, below(random, count)  # the random start breaks ties
    for index in range(count):
        action, total = actions[(first + index) % count], 0.0
        for trial in range(max(1, search.tree.simulations // count)):
            copy_bytes(leaf.state, root, game.state_size)
            set_luck(leaf, scramble(luck, trial))
            leaf.mover = apply(game, leaf.state, action)
            call(search.judge, search.knowledge, leaf)
            total += leaf.values[seat]
        if total > best_total:
            best, best_total = action, total
    return best
