"""Optimal play, and exact best responses. Solutions are kept in the cache, so each game is solved once."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from filelock import FileLock

from durbar.agents.solutions.bare import quickest
from durbar.agents.solutions.graph import (
    LONGEST_GAME,
    Graph,
    TooLargeError,
    build_graph,
    check_size,
    how_to_train,
    is_faithful,
    too_large,
)
from durbar.agents.solutions.rules import Rules, rules_of, text_key, views_of
from durbar.agents.solutions.solution import Facts, Solution, behaviour_of, decision_key, load_solution
from durbar.agents.solutions.tree import as_tree, policy_at
from durbar.agents.solutions.values import by_node, expected, iterate
from durbar.engine.compiled.cache import cache_root
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import TERMINAL
from durbar.engine.loading import opened
from durbar.engine.ruleset import HEAD_START
from durbar.engine.version import VERSION

MAX_POSITIONS = 4_000_000
MAX_HISTORIES, MAX_PYTHON_HISTORIES = 400_000, 20_000  # where something is hidden, since CFR+ walks them all each time
CFR_VISITS = 100_000_000  # of histories, at most
CFR_ITERATIONS, CFR_STRIDE = 5000, 50
CFR_GOAL = 2e-5  # an exploitability, as a share of the range of returns
Policy = Callable[[pyspiel.State], list[tuple[int, float]]]
_last: dict[str, tuple[str, Graph]] = {}  # the view and the graph of the last game with head starts that was solved


def solution_file(game: AnyGame, objective: str) -> Path:
    """It is named by all that could change it. Of processes that ask at once, one solves and the others wait."""
    check_solvable(game, objective)
    rules = rules_of(game, views_of(game)[0])
    sources = [path.read_bytes() for code in game.code for path in code.files().values()]
    packed = game.ruleset and bytes(game.ruleset.rules)
    name = text_key(str([VERSION, game.spec, game.rules_version, objective, packed, sources, behaviour_of(rules)]))
    notes = cache_root() / "solutions" / f"{name:016x}.json"  # the other files that the game read when it was solved
    notes.parent.mkdir(exist_ok=True)
    with FileLock(notes.with_suffix(".lock")):
        with suppress(InputError, OSError, ValueError):  # either file is missing, or damaged
            path = _named_by(notes, _hashed_now(game, json.loads(notes.read_bytes())))
            load_solution(path, game)
            return path
        check_size(rules, _limit(game))
        print(f"Solving {game.name} (once per machine)...", file=sys.stderr, flush=True)
        solution, data = solve(game, objective), _data_read(game)
        path = _named_by(notes, data)
        path.write_bytes(solution.to_bytes())
        notes.write_text(json.dumps(data))
    return path


def _named_by(notes: Path, data: list[opened.Hashes]) -> Path:
    return notes.with_name(f"{text_key(notes.stem + json.dumps(data, sort_keys=True)):016x}.safetensors")


def _data_read(game: AnyGame) -> list[opened.Hashes]:
    """By each of the user's modules. An edit to a rare payoff would show in no sample of games."""
    return [
        {key: state for key, state in opened.opened_by(code.module).items() if state != opened.WRITTEN}
        for code in game.code
    ]


def _hashed_now(game: AnyGame, data: list[opened.Hashes]) -> list[opened.Hashes]:
    homes = [code.folders[0] if code.folders else None for code in game.code]
    return [
        {key: opened.hash_of(opened.path_of(key, home)) for key in keys} for keys, home in zip(data, homes, strict=True)
    ]


def check_solvable(game: AnyGame, objective: str) -> None:
    _check_odds_and_secrets(game)
    types = pyspiel.GameType.Utility
    is_duel = game.players == 2 and game.kind.utility in (types.ZERO_SUM, types.CONSTANT_SUM)
    if game.hidden_information and not is_duel:
        raise _unsolvable(game, "with hidden information, only a zero-sum game for two has one value")
    if game.hidden_information and objective != game.objective:
        raise _unsolvable(game, f"CFR+ plays for returns, and not for {objective}")


def _check_odds_and_secrets(game: AnyGame) -> None:
    if game.draws_for_itself:
        raise _unsolvable(game, "it has no chance nodes to say what its odds are")
    if game.hidden_information and not game.provides("information_state_string"):
        raise _unsolvable(game, "it has no information-state string")


def _unsolvable(game: AnyGame, reason: str) -> TooLargeError:
    return TooLargeError(f"{game.name} cannot be solved: {reason}; {how_to_train(game)}")


def solve(game: AnyGame, objective: str) -> Solution:
    if game.hidden_information:
        return _by_cfr(game, objective)
    for rules, graph in _graphs(game):
        if not is_faithful(rules, graph):
            continue
        _, odds = iterate(graph, _aims(game, graph, objective), graph.odds, graph.movers)
        if is_faithful(rules, graph, odds):
            wins, returns = by_node(graph, odds)
            facts = _facts(rules, graph, objective, wins[0].tolist(), returns[0].tolist(), exploitability=0.0)
            _last.clear()
            if game.head_starts:
                _last[_but_for_head_starts(game)] = rules.view, graph
            aims = game.sign * returns if objective == "returns" else None
            return Solution.of(facts, graph, graph.keys, odds, wins, aims)
    raise InputError(f"{game.name} does not play alike twice; `durbar check` may say why")


def _graphs(game: AnyGame) -> Iterator[tuple[Rules, Graph]]:
    """The quickest to build first. Another head start most often only leads into the positions of the last one."""
    if known := _last.get(_but_for_head_starts(game)):
        with suppress(TooLargeError):
            rules = rules_of(game, known[0])
            yield rules, build_graph(quickest(rules), _limit(game), other=known[1])
    for view in views_of(game):
        rules = rules_of(game, view)
        check_size(rules, _limit(game))
        yield rules, build_graph(quickest(rules), _limit(game))


def _but_for_head_starts(game: AnyGame) -> str:
    sources = [path.read_bytes() for code in game.code for path in code.files().values()]
    parameters = {key: value for key, value in game.parameters.items() if not key.startswith(HEAD_START)}
    return str([game.reference, parameters, sources, _data_read(game), game.ruleset and game.ruleset.source])


def _by_cfr(game: AnyGame, objective: str) -> Solution:
    rules = rules_of(game, views_of(game)[0])
    histories = len(_with_policy(rules, lambda state: [])[1])  # which also names a mistake in what seats see
    tree = game.game if game.is_native else as_tree(game)
    solver, span = pyspiel.CFRPlusSolver(tree), game.game.max_utility() - game.game.min_utility()
    most = min(CFR_VISITS // histories, CFR_ITERATIONS)
    for done in range(1, most + 1):
        solver.evaluate_and_update_policy()
        if done % CFR_STRIDE == 0 and pyspiel.exploitability(tree, solver.average_policy()) < CFR_GOAL * span:
            break
    average = solver.average_policy()
    policy = average.get_state_policy if game.is_native else partial(policy_at, tree, average)
    graph, keys, odds = _with_policy(rules, policy)
    gain = pyspiel.exploitability(tree, average) / (span if objective == "wins" else 1)
    return Solution.of(_facts(rules, graph, objective, *expected(graph, odds), exploitability=gain), graph, keys, odds)


def best_response(game: AnyGame, objective: str, policy: Policy, decisions: int = MAX_POSITIONS) -> Solution:
    """For each seat, the best play at a table of `policy`, which is asked so many `decisions` at most. Its figures are
    those of that seat."""
    _check_odds_and_secrets(game)
    for view in views_of(game):
        rules = rules_of(game, view)
        check_size(rules, _limit(game) if game.hidden_information else min(_limit(game), 3 * decisions))
        graph, keys, theirs = _with_policy(rules, policy, decisions)
        if is_faithful(rules, graph) and is_faithful(rules, graph, theirs):
            break
    odds, wins, returns, leads = theirs.copy(), [], [], []
    for seat in range(game.players):
        choose = _respond_blind if game.hidden_information else _respond
        table = choose(graph, keys, _aims(game, graph, objective), theirs, seat)
        own = graph.movers[graph.sources] == seat
        odds[own] = table[own]
        found = expected(graph, table)
        wins.append(found[0][seat])
        returns.append(found[1][seat])
        leads.append(game.sign * (found[1][seat] - float(np.mean(found[1]))))
    facts = _facts(rules, graph, objective, wins, returns).model_copy(update={"leads": leads})
    return Solution.of(facts, graph, keys, odds)


def _respond(graph: Graph, keys: np.ndarray, results: np.ndarray, odds: np.ndarray, seat: int) -> np.ndarray:
    return iterate(graph, results, odds, np.where(graph.movers == seat, seat, -1))[1]


def _respond_blind(graph: Graph, keys: np.ndarray, results: np.ndarray, odds: np.ndarray, seat: int) -> np.ndarray:
    """One action for all the histories that share a key, by their counterfactual values.

    With perfect recall, each pass settles the last decisions that were not settled yet.
    """
    sources, own = graph.sources, graph.movers[graph.sources] == seat
    reach, values = np.zeros(len(keys)), np.zeros(len(keys))
    reach[0], values[graph.movers == TERMINAL] = 1, results[:, seat]
    _, groups = np.unique(np.stack([keys[sources[own]], graph.actions[own]]), axis=1, return_inverse=True)
    chosen = odds.copy()
    for _ in range(LONGEST_GAME):
        before = reach, values
        reach = np.bincount(graph.targets, reach[sources] * np.where(own, 1, odds), len(keys)).astype(float)
        reach[0] = 1
        worth = np.full(len(odds), -np.inf)
        worth[own] = np.bincount(groups, (reach[sources] * values[graph.targets])[own])[groups]
        order = np.lexsort((-worth, sources))
        is_best = np.zeros(len(odds))
        is_best[order[graph.first[:-1][graph.movers == seat]]] = 1
        chosen[own] = is_best[own]
        backed = np.bincount(sources, chosen * values[graph.targets], len(keys))
        values = np.where(graph.movers == TERMINAL, values, backed)
        if np.array_equal(before[0], reach) and np.array_equal(before[1], values):
            break
    return chosen


def _with_policy(
    rules: Rules, policy: Callable[[pyspiel.State], Any], most: int = MAX_POSITIONS
) -> tuple[Graph, np.ndarray, np.ndarray]:
    """The graph, the keys by which its nodes are looked up, and the odds of its moves under `policy`."""
    hides, keys, odds = rules.game.hidden_information, list[int](), list[float]()
    known: dict[int, list[float]] = {}
    choices: dict[int, list[int]] = {}
    asked = count()

    def odds_at(state: pyspiel.State) -> list[float]:
        legal = state.legal_actions()
        if len(legal) == 1:
            return [1.0]
        if next(asked) == most:
            raise too_large(rules, most, most)
        chances = dict(policy(state))
        return [chances.get(action, 0.0) for action in legal]

    def visit(states: np.ndarray, movers: np.ndarray) -> None:
        for index in np.flatnonzero(movers >= 0).tolist():
            state = rules.state(states, index)
            if hides:
                keys.append(key := decision_key(rules, state))
                if choices.setdefault(key, legal := state.legal_actions()) != legal:
                    seen = state.information_state_string(state.current_player())
                    raise InputError(
                        f"{rules.game.name}: two positions in which the mover sees {seen!r} have different legal "
                        "actions; put all that decides them into its information_state_string"
                    )
                known[key] = known.get(key) or odds_at(state)
            odds.extend(known[key] if hides else odds_at(state))

    graph = build_graph(rules, _limit(rules.game), visit)
    all_keys, all_odds = graph.keys.copy(), graph.odds.copy()
    all_odds[graph.movers[graph.sources] >= 0] = odds
    if hides:
        all_keys[graph.movers >= 0] = keys
    return graph, all_keys, all_odds


def _facts(rules: Rules, graph: Graph, objective: str, wins: Any, returns: Any, exploitability: Any = None) -> Facts:
    return Facts(
        game=rules.game.spec,
        behaviour=behaviour_of(rules),
        view=rules.view,
        objective=objective,
        positions=len(graph.keys),
        wins=wins,
        returns=returns,
        exploitability=exploitability,
    )


def _aims(game: AnyGame, graph: Graph, objective: str) -> np.ndarray:
    """What the finished nodes are worth to players with that objective."""
    wins, scores = np.hsplit(graph.results, 2)
    return wins if objective == "wins" else game.sign * scores


def _limit(game: AnyGame) -> int:
    if not game.hidden_information:
        return MAX_POSITIONS
    return MAX_HISTORIES if game.is_native else MAX_PYTHON_HISTORIES
