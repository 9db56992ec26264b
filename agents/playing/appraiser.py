"""Asking an agent what positions and moves are worth."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.positions import AnyPosition, state_at
from durbar.agents.searches.chance import STRATA
from durbar.agents.searches.leaf import LEADS, STAY, VALUES, LeafEvaluator, find_priors, mean_values
from durbar.agents.searches.search import Search
from durbar.agents.searches.solving import make_solver, solved
from durbar.engine.compiled import Array, address_of, entry, floats, ints, scramble, tail
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, MAX_CHOICES, apply, chance_outcomes, to_move
from durbar.engine.randomness import Random, next_bits

BUDGET = 2  # rollouts for a position's moves in all, for each of the agent's simulations
SOLVABLE = 20_000  # positions
STATE_SIMULATIONS, AT_ONCE = 128, 1024  # for a judge in Python: its budget, and the states that it is given together
Weighed = tuple[pyspiel.State, float]


class Moves(NamedTuple):
    """A row for each legal action. What an agent does not know is NaN."""

    priors: np.ndarray
    visits: np.ndarray
    results: np.ndarray  # (actions, players): chances to win, or returns where it is `judged_by` those
    leads: np.ndarray  # points over the table's mean, at the end
    best: int  # its place
    is_solved: bool = False  # and so exact


def appraiser_for(agent: Agent) -> "Appraiser":
    require_open_play(agent.about)
    if not agent.judges_positions:
        raise InputError(
            f"{agent.name} does not judge positions; use net, model or optimal, or mcts on a compiled game"
        )
    return SearchAppraiser(agent, agent.search) if agent.search else StateAppraiser(agent)


def judged_by(agent: Agent) -> str:
    """Compiled searches and rollouts count wins, with leads beside them."""
    return "wins" if agent.ruleset else agent.objective


def require_open_play(game: AnyGame) -> None:
    """Positions are judged, and played out, with everything in view."""
    if reason := closed_because(game):
        raise InputError(f"{game.name} {reason}; `durbar run` compares players, and `advise` alone gives a policy")


def closed_because(game: AnyGame) -> str:
    reasons = {
        "hides information, which a judge of its positions would see": game.hidden_information,
        "draws on a generator of its own, so its chances are unknown": game.draws_for_itself,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


class Appraiser(ABC):
    lead_scale = np.nan  # points, for each unit of the lead in a value

    def __init__(self, agent: Agent, simulations: int) -> None:
        self.agent, self.simulations = agent, simulations
        self.game, self.players = agent.about, agent.about.players
        self._solver = make_solver(agent.ruleset, self.game.sign, agent.keep) if agent.ruleset else None

    def solve(self, position: AnyPosition, moves: Moves, positions: int = SOLVABLE) -> Moves:
        """Near the end of a game, with exact values in place of these."""
        if (
            self._solver is None
            or (values := solved(self._solver, position.state, len(moves.priors), positions)) is None
        ):
            return moves
        wins, leads = values[:, : self.players], values[:, LEADS : LEADS + self.players]
        best = np.lexsort((leads[:, position.mover], wins[:, position.mover].round(12)))[-1]
        return Moves(moves.priors, moves.visits, wins, leads, int(best), is_solved=True)

    def moves(self, position: AnyPosition, seed: int, budget: float = BUDGET) -> Moves:
        """Every move, rolled out equally often on common random numbers."""
        actions = position.choices()
        trials = self._trials(budget / len(actions))
        priors = self._priors(position)
        results, leads = self._split(np.array([self._mean(position, action, seed, trials) for action in actions]))
        best = self._scores(priors, results[:, position.mover]).argmax()
        return Moves(priors, np.full(len(actions), trials), results, leads, int(best))

    def compare(self, turn: Sequence[tuple[AnyPosition, int]], seed: int) -> list[Moves]:
        """As `moves`, for judging one seat's unbroken run of decisions, each with the place of the move played.

        If another move looks better, the two are played out again, more often and on fresh luck: the figures that
        picked it would overstate the loss. A move is worth the best that the turn still offered after it. Otherwise one
        missed chance would be charged to every step before it, and a good plan to the judge's poor way of going on.
        """
        seen, ahead = list[Moves](), list[np.ndarray]()
        for position, played in reversed(turn):
            moves = self.solve(position, self.moves(position, seed, 1))
            if not moves.is_solved and (moves.best != played or (not ahead and len(turn) > 1)):
                for index in {moves.best, played}:
                    moves.results[index], moves.leads[index] = self._look_again(position, index, seed)
                for figures, later in zip((moves.results, moves.leads), ahead, strict=False):
                    figures[played] = _better(figures[played], later, position.mover)
                ahead = [
                    _better(figures[played], figures[moves.best], position.mover)
                    for figures in (moves.results, moves.leads)
                ]
            seen.append(moves)
        return seen[::-1]

    def _look_again(self, position: AnyPosition, index: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        return self._split(self._mean(position, position.choices()[index], ~seed, self._trials(BUDGET)))

    def results(self, position: AnyPosition, seed: int) -> np.ndarray:
        """Each seat's, where no seat has a move to make."""
        return self._mean(position, STAY, seed, self._trials(0.5))[: self.players]

    @abstractmethod
    def searched(self, position: AnyPosition, seed: int) -> Moves:
        """The moves as the agent's own search leaves them, even where it would have moved at once."""

    @abstractmethod
    def luck(self, start: AnyPosition, actions: np.ndarray, seed: int) -> np.ndarray:
        """What chance added to each seat's chance to win over a whole game. Its mean is zero, however bad the judge."""

    @abstractmethod
    def _mean(self, position: AnyPosition, action: int, seed: int, trials: int) -> np.ndarray:
        """The values after an action, or `STAY`, over so many trials of what chance does next."""

    @abstractmethod
    def _priors(self, position: AnyPosition) -> np.ndarray: ...

    def _scores(self, priors: np.ndarray, results: np.ndarray) -> np.ndarray:
        return results

    def _trials(self, share: float) -> int:
        return max(1, round(share * self.simulations / STRATA)) * STRATA

    def _split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[..., : self.players], values[..., LEADS : LEADS + self.players] * self.lead_scale


class SearchAppraiser(Appraiser):
    def __init__(self, agent: Agent, search: Search) -> None:
        super().__init__(agent, search.simulations)
        self.search = search
        if agent.network:
            self.lead_scale = self.game.sign * search.evaluator.lead_scale

    def searched(self, position: AnyPosition, seed: int) -> Moves:
        if self.search.is_flat:
            return self.moves(position, seed)
        choices = position.choices()
        priors, visits = np.zeros(len(choices)), np.zeros(len(choices), int)
        values = np.full((len(choices), VALUES), np.nan)
        for move in self.search.root(address_of(position.state), next_bits(Random(seed=seed))).moves:
            index = choices.index(move["action"])
            priors[index] = move["prior"]
            visits[index] = move["visits"]
            values[index] = move["values"] if move["visits"] else np.nan
        return Moves(priors, visits, *self._split(values), int(visits.argmax()))

    def luck(self, start: AnyPosition, actions: np.ndarray, seed: int) -> np.ndarray:
        totals, state = np.zeros(VALUES), deepcopy(start)
        played = actions.astype(np.int64)
        add_up_luck(self.search.evaluator, address_of(state.state), _array(played), len(played), seed, _array(totals))
        return totals[: self.players]

    def _mean(self, position: AnyPosition, action: int, seed: int, trials: int) -> np.ndarray:
        values = np.zeros(VALUES)
        mean_values(self.search.evaluator, address_of(position.state), action, seed, trials, _array(values))
        return values

    def _priors(self, position: AnyPosition) -> np.ndarray:
        find_priors(self.search.evaluator, address_of(position.state))
        return np.array(list(self.search.evaluator.leaf.priors)[: len(position.choices())])

    def _scores(self, priors: np.ndarray, results: np.ndarray) -> np.ndarray:
        return self.search.scores(priors, results)


class StateAppraiser(Appraiser):
    """For a judge in Python. A position is worth what that makes of the next decision, whatever chance does first."""

    lead_scale = 1.0

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent, STATE_SIMULATIONS)
        self._quick, self._objective = agent.without_search(), judged_by(agent)

    def searched(self, position: AnyPosition, seed: int) -> Moves:
        priors, visits = self.agent.opinion(state_at(self.game, position), seed)
        moves = self.moves(position, seed)
        return moves._replace(priors=priors, visits=visits, best=int(visits.argmax()) if visits.any() else moves.best)

    def luck(self, start: AnyPosition, actions: np.ndarray, seed: int) -> np.ndarray:
        state, totals = state_at(self.game, start), np.zeros(self.players)
        ends: list[Weighed] = []
        for move, action in enumerate(actions.tolist()):
            for outcome, odds in state.chance_outcomes() if state.is_chance_node() else ():
                after = _next_decisions(state.child(outcome), 1, random.Random(scramble(seed, move)))
                ends += [(end, (outcome == action) - odds) for end, _ in after]
            state.apply_action(action)
            if len(ends) >= AT_ONCE or (ends and move == len(actions) - 1):
                totals += self._total(ends)[: self.players]
                ends = []
        return totals

    def _mean(self, position: AnyPosition, action: int, seed: int, trials: int) -> np.ndarray:
        state = state_at(self.game, position)
        if action != STAY:
            state.apply_action(action)
        return self._total(list(_next_decisions(state, trials, random.Random(seed))))

    def _total(self, ends: list[Weighed]) -> np.ndarray:
        """The weighted sum of their values."""
        states, weights = zip(*ends, strict=True)
        is_over = np.array([state.is_terminal() for state in states])
        found = np.empty((len(states), 2 * self.players))
        if is_over.any():
            found[is_over] = [final_result(self.game, state, self._objective) for state in compress(states, is_over)]
        if not is_over.all():
            judged = self._quick.judge(list(compress(states, ~is_over)))
            found[~is_over] = judged if self._objective == "wins" else np.tile(judged[:, self.players :], 2)
        values = np.zeros(VALUES)
        values[: self.players], values[LEADS : LEADS + self.players] = np.split(np.array(weights) @ found, 2)
        if not (self.game.has_points and self.agent.network and self._objective == "wins"):
            values[LEADS:] = np.nan
        return values

    def _priors(self, position: AnyPosition) -> np.ndarray:
        return self._quick.opinion(state_at(self.game, position), 0)[0]


def _next_decisions(state: pyspiel.State, trials: float, generator: random.Random) -> Iterator[Weighed]:
    """With their odds, or the game's ends. Every outcome is followed while `trials` last, and then one is drawn."""
    while state.is_chance_node() or len(state.legal_actions()) == 1:
        outcomes = state.chance_outcomes() if state.is_chance_node() else [(state.legal_actions()[0], 1.0)]
        if 1 < len(outcomes) <= trials:
            for outcome, odds in outcomes:
                yield from (
                    (end, odds * own) for end, own in _next_decisions(state.child(outcome), trials * odds, generator)
                )
            return
        if len(outcomes) > trials >= 2:
            for outcome in generator.choices(*zip(*outcomes, strict=True), k=int(trials)):
                yield from ((end, 1 / int(trials)) for end, _ in _next_decisions(state.child(outcome), 1, generator))
            return
        state.apply_action(generator.choices(*zip(*outcomes, strict=True))[0])
    yield state, 1.0


def final_result(game: AnyGame, state: pyspiel.State, objective: str) -> np.ndarray:
    """Of a finished game: each seat's share of the win or its return, and then its lead. More is always better."""
    scores, ranks = map(np.array, game.standings(state))
    returns = game.sign * scores
    results = (ranks == 1) / (ranks == 1).sum() if objective == "wins" else returns
    return np.concatenate([results, returns - returns.mean()])


def _better(one: np.ndarray, other: np.ndarray, seat: int) -> np.ndarray:
    return other if other[seat] > one[seat] else one


def _array(values: np.ndarray) -> Any:
    """Entry points take NumPy's arrays, which their annotations do not say."""
    return values


@entry
def add_up_luck(
    evaluator: LeafEvaluator, state: int, actions: Array[int], count: int, seed: int, totals: Array[float]
) -> None:
    """At each chance node, the worth of what came less the mean worth of all that could have, by their exact odds."""
    game, outcomes, odds, values = evaluator.game, ints(MAX_CHOICES), floats(MAX_CHOICES), floats(VALUES)
    for move in range(count):
        for index in range(chance_outcomes(game, state, outcomes, odds) if to_move(game, state) == CHANCE else 0):
            mean_values(evaluator, state, outcomes[index], scramble(seed, move), 1, tail(values, 0))
            for seat in range(game.players):
                totals[seat] += ((outcomes[index] == actions[move]) - odds[index]) * values[seat]
        apply(game, state, actions[move])
