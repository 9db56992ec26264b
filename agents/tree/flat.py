"""Flat Monte Carlo: play each legal action out equally often, on the same luck, and take the best mean."""

from durbar.agents.tree.playouts import Playouts, begin, play_out
from durbar.engine.compiled import Array, Int64, Record, entry, floats, scramble
from durbar.engine.kernel import MAX_SEATS, apply, period, to_move
from durbar.engine.randomness import Random, below, next_bits


class FlatSearch(Record):
    playouts: Playouts
    simulations: Int64


@entry
def flat_mc(root: int, rules: int, search: FlatSearch, actions: Array[int], count: int, random: Random) -> int:
    playouts, game, values = search.playouts, search.playouts.game, floats(MAX_SEATS)
    seat, root_period, luck = to_move(game, root), period(game, root), next_bits(random)
    best, best_total, first = 0, -1.0, below(random, count)  # the random start breaks ties
    for index in range(count):
        action, total = actions[(first + index) % count], 0.0
        for trial in range(max(1, search.simulations // count)):
            begin(playouts, root, scramble(luck, trial))
            play_out(playouts, apply(game, playouts.state, action), root_period, values)
            total += values[seat]
        if total > best_total:
            best, best_total = action, total
    return best
