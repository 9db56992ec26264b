"""Flat Monte Carlo: roll each legal action out equally often, on common random numbers, and take the best mean."""

from durbar.agents.searches.leaf import LeafEvaluator, request_root, try_action
from durbar.agents.searches.search import Search
from durbar.engine.compiled import Array, Int64, Record, entry
from durbar.engine.randomness import Random, below, next_bits


class Flat(Record):
    evaluator: LeafEvaluator
    simulations: Int64


@entry
def choose(root: int, rules: int, search: Flat, actions: Array[int], count: int, random: Random) -> int:
    leaf = search.evaluator.leaf
    request_root(search.evaluator, root, actions, count, next_bits(random))
    first = below(random, count)  # to break ties
    best, best_total = 0, -1.0
    for index in range(count):
        action = actions[(first + index) % count]
        total = 0.0
        for trial in range(max(1, search.simulations // count)):
            try_action(search.evaluator, action, trial)
            total += leaf.values[leaf.observer]
        if total > best_total:
            best, best_total = action, total
    return best


class FlatSearch(Search):
    choose = choose
    is_flat = True

    def __init__(self, evaluator: LeafEvaluator, simulations: int) -> None:
        self.record = Flat(evaluator=evaluator, simulations=simulations)
