"""What search asks of a position, and what it is told.

A *judge* is an entry point `(record, leaf)` that answers. Values are by seat: each one's chance to win, then from
`LEADS` each one's final lead over the table's mean score, in units of the judge's typical lead.
"""

import math

from durbar.engine.compiled import Address, Array, Bool, Float64, Int64, Record, array, floats, ints, rule
from durbar.engine.kernel import MAX_CHOICES, MAX_SEATS, Kernel, standings, win_shares
from durbar.engine.randomness import Random, reseed

VALUES, LEADS = 2 * MAX_SEATS, MAX_SEATS


class Leaf(Record):
    root: Address  # the position that is being searched
    state: Address  # the position to judge; a judge that gives values may play on in it
    mover: Int64
    observer: Int64  # the seat to judge it from
    needs_values: Bool
    count: Int64  # of the actions that need priors; 0 if none do
    actions: Array[Int64] = array(MAX_CHOICES + 1)
    chance: Random  # to play on with
    choices: Random
    luck: Int64  # of the whole search
    trial: Int64  # how often the root's action was tried before
    # The answer.
    values: Array[Float64] = array(VALUES)
    priors: Array[Float64] = array(MAX_CHOICES)  # they add up to 1, and search never tries an action with none


@rule
def set_luck(leaf: Leaf, luck: int) -> None:
    """Playouts that begin with the same `luck` meet the same draws and rolls."""
    reseed(leaf.chance, luck)
    reseed(leaf.choices, ~luck)


@rule
def final_values(game: Kernel, state: int, lead_scale: float, values: Array[float]) -> None:
    """A finished game's values."""
    win_shares(game, state, values)
    leads_now(game, state, lead_scale, values)


@rule
def leads_now(game: Kernel, state: int, lead_scale: float, values: Array[float]) -> None:
    scores, mean = floats(MAX_SEATS), 0.0
    standings(game, state, scores, ints(MAX_SEATS))
    for seat in range(game.players):
        mean += scores[seat] / game.players
    for seat in range(game.players):
        values[LEADS + seat] = (scores[seat] - mean) / lead_scale


@rule
def softmax(logits: Array[float], count: int) -> None:
    top, total = logits[0], 0.0
    for index in range(count):
        top = max(top, logits[index])
    for index in range(count):
        logits[index] = math.exp(max(logits[index] - top, -60.0))
        total += logits[index]
    for index in range(count):
        logits[index] /= total
