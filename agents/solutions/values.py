"""Value iteration over a graph. With no cycles it is minimax, or max^n for more than two seats."""

import numpy as np

from durbar.agents.solutions.graph import Graph
from durbar.engine.compiled import Array, Float64, Int32, Int64, Record, entry, pointer
from durbar.engine.inputs import InputError
from durbar.engine.kernel import TERMINAL

SETTLED, TIED = 1e-11, 1e-8  # differences, as shares of the largest result
MAX_SWEEPS = 20_000


class Sweep(Record):
    nodes: Int64
    players: Int64
    tied: Float64
    choosers: Array[Int64] = pointer()  # by node: the seat that picks its best moves there, or -1 to keep the odds
    first: Array[Int64] = pointer()
    targets: Array[Int32] = pointer()
    odds: Array[Float64] = pointer()
    values: Array[Float64] = pointer()  # by node and seat


@entry
def sweep(graph: Sweep) -> float:
    """Update every node in place, last first. A chooser's odds are spread over its best moves. Returns the change."""
    players, change = graph.players, 0.0
    for node in range(graph.nodes - 1, -1, -1):
        moves, seat = range(graph.first[node], graph.first[node + 1]), graph.choosers[node]
        if seat >= 0:
            best, count = -1e300, 0
            for move in moves:
                best = max(best, graph.values[graph.targets[move] * players + seat])
            for move in moves:
                graph.odds[move] = graph.values[graph.targets[move] * players + seat] >= best - graph.tied
                count += graph.odds[move] > 0
            for move in moves:
                graph.odds[move] /= count
        for index in range(players if len(moves) else 0):
            total = 0.0
            for move in moves:
                total += graph.odds[move] * graph.values[graph.targets[move] * players + index]
            change = max(change, abs(total - graph.values[node * players + index]))
            graph.values[node * players + index] = total
    return change


def iterate(graph: Graph, results: np.ndarray, odds: np.ndarray, choosers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's values by seat, and the odds of every move. `results` are the values of the finished nodes.

    Values start even, which is what play that goes round for ever is worth.
    """
    size = float(np.abs(results).max()) or 1.0
    values = np.full((len(graph.keys), results.shape[1]), results.mean())
    values[graph.movers == TERMINAL] = results
    odds = odds.astype(float)
    arrays = {"choosers": choosers.astype(np.int64), "first": graph.first, "targets": graph.targets}
    record = Sweep(nodes=len(values), players=results.shape[1], tied=TIED * size, odds=odds, values=values, **arrays)
    for _ in range(MAX_SWEEPS):
        if sweep(record) < (TIED if choosers.max() >= 0 else SETTLED) * size * 2:
            return values, odds
    raise InputError(f"its values had not settled after {MAX_SWEEPS:,} sweeps; train a player with `durbar train`")


def expected(graph: Graph, odds: np.ndarray) -> tuple[list[float], list[float]]:
    """Each seat's share of the wins and its mean return, when every move has those odds."""
    wins, returns = by_node(graph, odds)
    return wins[0].tolist(), returns[0].tolist()


def by_node(graph: Graph, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `expected`, from every node."""
    nobody, (won, returned) = np.full(len(graph.keys), -1), np.hsplit(graph.results, 2)
    wins = iterate(graph, won, odds, nobody)[0]
    low, high = returned.min(), returned.max()
    if np.array_equal(returned, low + (high - low) * won):  # they only say who won, which saves half the sweeps
        return wins, low + (high - low) * wins
    return wins, iterate(graph, returned, odds, nobody)[0]
