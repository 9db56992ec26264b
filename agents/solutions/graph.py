"""Every position of a small game, and the moves between them."""

import gc
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from durbar.agents.solutions.rules import Choices, Rules
from durbar.engine.compiled import scramble
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, TERMINAL

MOVES_PER_POSITION = 6  # on average, at the limit
CHUNK = 4096  # states that are expanded together
MAX_WAITING, MAX_WAITING_BYTES = 500_000, 2**29  # of the states that are yet to be expanded
WALKERS, SAMPLE, TRIAL_GAMES = 32, 10_000, 256
LONGEST_GAME = 20_000  # actions
Visit = Callable[[np.ndarray, np.ndarray], None]  # is given states, with who moves in each, in the order of their nodes


class TooLargeError(InputError):
    """The game cannot be solved within the limits."""


class Graph(NamedTuple):
    """Node 0 is the start. The moves of node n are the rows from `first[n]` up to `first[n + 1]`."""

    keys: np.ndarray
    movers: np.ndarray
    first: np.ndarray
    actions: np.ndarray
    odds: np.ndarray
    targets: np.ndarray
    results: np.ndarray  # by finished node, in order: see `Rules.results`

    @property
    def sources(self) -> np.ndarray:
        """Each move's node."""
        return np.repeat(np.arange(len(self.keys), dtype=np.int32), np.diff(self.first))


class _Layer(NamedTuple):
    states: np.ndarray
    movers: np.ndarray
    keys: np.ndarray
    origins: np.ndarray  # the decision and the action that last came before each

    @classmethod
    def start(cls, rules: Rules, count: int) -> "_Layer":
        states = rules.start(count)
        return cls(states, *rules.identify(states), np.zeros(count, np.int64))

    def where(self, rows: np.ndarray | slice) -> "_Layer":
        return _Layer(*(column[rows] for column in self))

    def after(self, rules: Rules, parents: np.ndarray, actions: np.ndarray) -> "_Layer":
        """A view need not say what a chance node is about to decide, so its key has its origin in it too."""
        states = rules.after(self.states, parents, actions)
        movers, keys = rules.identify(states)
        origins = np.where(self.movers[parents] == CHANCE, self.origins[parents], _mixed(self.keys[parents], actions))
        return _Layer(states, movers, np.where(movers == CHANCE, _mixed(origins, keys), keys), origins)


def _mixed(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    return scramble(keys.astype(np.uint64), others.astype(np.uint64) + 1).astype(np.int64)  # type: ignore[attr-defined, arg-type]


def how_to_train(game: AnyGame) -> str:
    return f"train a player with `{shlex.join(['durbar', 'train', '--game', game.spec, '--out', 'DIR'])}`"


def too_large(rules: Rules, size: float, limit: int) -> TooLargeError:
    return TooLargeError(
        f"{rules.game.name} is too large to solve: it has more than {float(f'{size:.1g}'):,.0f} positions, and the "
        f"limit for it is {limit:,}, which keeps within about 2 GB and a few minutes; {how_to_train(rules.game)}"
    )


@contextmanager
def _without_collection() -> Iterator[None]:
    """Looking for cycles among so many live states would take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collection()
def build_graph(rules: Rules, limit: int, visit: Visit | None = None, other: Graph | None = None) -> Graph:
    """Breadth first, so that each position is met with its shortest history, far from any limit on turns.

    A position that is in the `other` graph is not expanded, and that graph follows this one's nodes.
    """
    waiting = _Layer.start(rules, 1)
    nodes = dict(zip(other.keys.tolist(), range(-len(other.keys), 0), strict=True)) if other else {}
    nodes[int(waiting.keys[0])] = 0
    others = len(nodes) - 1
    keys, movers, counts, actions, odds, targets, results = ([] for _ in range(7))
    moves = 0
    while len(waiting.keys):
        found = []
        for start in range(0, len(waiting.keys), CHUNK):
            layer = waiting.where(slice(start, start + CHUNK))
            choices = rules.choices(layer.states)
            children = layer.after(rules, choices.parents, choices.actions)
            known = len(nodes) - others
            reached = np.array([nodes.setdefault(key, len(nodes) - others) for key in children.keys.tolist()], np.int32)
            numbers, places = np.unique(reached, return_index=True)
            found.append(children.where(places[numbers >= known]))
            keys.append(layer.keys)
            movers.append(layer.movers)
            counts.append(np.bincount(choices.parents, minlength=len(layer.keys)))
            actions.append(choices.actions.astype(np.int32))
            odds.append(choices.odds)
            targets.append(reached)
            finished = np.flatnonzero(layer.movers == TERMINAL).tolist()
            results += [rules.results(layer.states, index) for index in finished]
            moves += len(reached)
            if len(nodes) > limit or moves > MOVES_PER_POSITION * limit or _is_crowded(found):
                raise too_large(rules, len(nodes), limit)
            if visit:
                visit(layer.states, layer.movers)
        waiting = _Layer(*map(np.concatenate, zip(*found, strict=True)))
        gc.collect(1)  # once a layer, in case a game's states do have cycles
    first = np.concatenate([[0], np.concatenate(counts).cumsum()])
    graph = Graph(
        keys=np.concatenate(keys),
        movers=np.concatenate(movers),
        first=first,
        actions=np.concatenate(actions),
        odds=np.concatenate(odds),
        targets=np.concatenate(targets),
        results=np.array(results, float).reshape(-1, 2 * rules.game.players),
    )
    return _joined(graph, other) if other else graph


def _joined(graph: Graph, other: Graph) -> Graph:
    """The first one's targets below zero count back from the end of the other."""
    count = len(graph.keys)
    own = graph._replace(first=graph.first[:-1], targets=graph.targets % (count + len(other.keys)))
    moved = other._replace(first=other.first + graph.first[-1], targets=other.targets + count)
    return Graph(*map(np.concatenate, zip(own, moved, strict=True)))


def _is_crowded(layers: list[_Layer]) -> bool:
    states = [layer.states for layer in layers]
    return sum(map(len, states)) > MAX_WAITING or sum(one.nbytes for one in states) > MAX_WAITING_BYTES


def walk(
    rules: Rules, games: int, seed: int, weigh: Callable[[np.ndarray, Choices], np.ndarray] | None = None
) -> Iterator[tuple[np.ndarray, _Layer, Choices, np.ndarray]]:
    """Games side by side, step by step: which are left, their positions, their choices, and the rows that are taken.

    `weigh(games, choices)` gives the odds of the choices. Without it, seats move at random.
    """
    random, layer, left = np.random.default_rng(seed), _Layer.start(rules, games), np.arange(games)
    for _ in range(LONGEST_GAME):
        choices = rules.choices(layer.states)
        weights = weigh(left, choices) if weigh else choices.odds
        times = random.exponential(size=len(weights)) / np.maximum(weights, 1e-300)
        order = np.lexsort((times, choices.parents))
        taken = order[np.unique(choices.parents[order], return_index=True)[1]]
        yield left, layer, choices, taken
        if not len(taken):
            return
        left, layer = left[choices.parents[taken]], layer.after(rules, choices.parents[taken], choices.actions[taken])
    raise TooLargeError(f"{rules.game.name} cannot be solved: a game was not over after {LONGEST_GAME:,} actions")


def check_size(rules: Rules, limit: int) -> None:
    """Refuse a game that is plainly too large. If it has N positions, those of two games are alike 1 time in N or more.

    Only late positions are compared, since all games start alike.
    """
    seen, total, seed = Counter[int](), 0, 0
    own_pairs = 0.0
    while total < SAMPLE:
        games: list[list[int]] = [[] for _ in range(WALKERS)]
        for left, layer, _, _ in walk(rules, WALKERS, seed := seed + 1):
            for game, key in zip(
                left[layer.movers != TERMINAL].tolist(), layer.keys[layer.movers != TERMINAL].tolist(), strict=True
            ):
                games[game].append(key)
        early = int(np.median(list(map(len, games))) * 2 / 3)
        for late in (set(keys[early:]) for keys in games):
            seen.update(late)
            total += len(late)
            own_pairs += len(late) ** 2 / 2
    alike = sum(count * (count - 1) // 2 for count in seen.values())
    if (least := (total**2 / 2 - own_pairs) / (2 * alike + 5)) > limit:
        raise too_large(rules, least, limit)


def is_faithful(rules: Rules, graph: Graph, policy: np.ndarray | None = None) -> bool:
    """Whether real games, of random moves or with those odds for the graph's moves, go just as the graph says."""
    nodes = np.zeros(TRIAL_GAMES, int)

    def moves_at(left: np.ndarray, choices: Choices) -> np.ndarray:
        places = np.arange(len(choices.parents)) - np.searchsorted(choices.parents, choices.parents)
        return np.minimum(graph.first[nodes[left]][choices.parents] + places, len(graph.actions) - 1)

    weigh = None if policy is None else lambda left, choices: policy[moves_at(left, choices)]
    for left, layer, choices, taken in walk(rules, TRIAL_GAMES, 0, weigh):
        at, moves = nodes[left], moves_at(left, choices)
        counts = np.bincount(choices.parents, minlength=len(left))
        if not (
            np.array_equal(graph.keys[at], layer.keys)
            and np.array_equal(graph.first[at + 1] - graph.first[at], counts)
            and np.array_equal(graph.actions[moves], choices.actions)
            and np.allclose(graph.odds[moves], choices.odds)
        ):
            return False
        nodes[left[choices.parents[taken]]] = graph.targets[moves[taken]]
    return True


def sample_keys(rules: Rules) -> list[int]:
    """What a few random games meet, which differs for almost any change of rules."""
    return [
        int(np.bitwise_xor.reduce(layer.keys)) ^ round(1e6 * float(choices.odds @ choices.actions))
        for _, layer, choices, _ in walk(rules, WALKERS, 0)
    ]
