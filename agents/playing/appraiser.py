"""Asking an agent what positions and moves are worth."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from durbar.agents.agent import Agent
from durbar.agents.playing.match import addresses
from durbar.agents.playing.rollouts import Seat, roll_out
from durbar.agents.searches.chance import STRATA
from durbar.agents.searches.leaf import LEADS, STAY, VALUES, LeafEvaluator, find_priors, mean_values
from durbar.agents.searches.search import Search
from durbar.agents.searches.solving import make_solver, solved
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import Array, address_of, dtype_of, entry, floats, ints, scramble, tail
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, MAX_CHOICES, Kernel, apply, chance_outcomes, to_move
from durbar.engine.randomness import Random, next_bits

BUDGET = 2  # rollouts for a position's moves in all, for each of the agent's simulations
SOLVABLE = 20_000  # positions
MODEL_SIMULATIONS, AT_ONCE = 128, 1024  # for a judge in Python: its budget, and the states that it is given together


class Moves(NamedTuple):
    """A row for each legal action. What an agent does not know is NaN."""

    priors: np.ndarray
    visits: np.ndarray
    wins: np.ndarray  # (actions, players)
    leads: np.ndarray  # points over the table's mean, at the end
    best: int  # its place
    is_solved: bool = False  # and so exact


def appraiser_for(agent: Agent) -> "Appraiser":
    if not agent.judges_positions:
        raise InputError(f"{agent.spec} does not judge positions; use net, model, mcts or flat_mc on a compiled game")
    return SearchAppraiser(agent, agent.search) if agent.search else ModelAppraiser(agent)


class Appraiser(ABC):
    lead_scale = np.nan  # points, for each unit of the lead in a value

    def __init__(self, agent: Agent, simulations: int) -> None:
        self.agent, self.simulations = agent, simulations
        self.players = agent.about.players
        self._solver = make_solver(agent.about.compiled(), agent.keep)

    def solve(self, position: Position, moves: Moves, positions: int = SOLVABLE) -> Moves:
        """Near the end of a game, with exact values in place of these."""
        if (values := solved(self._solver, position.state, len(moves.priors), positions)) is None:
            return moves
        wins, leads = values[:, : self.players], values[:, LEADS : LEADS + self.players]
        best = np.lexsort((leads[:, position.mover], wins[:, position.mover].round(12)))[-1]
        return Moves(moves.priors, moves.visits, wins, leads, int(best), is_solved=True)

    def moves(self, position: Position, seed: int, budget: float = BUDGET) -> Moves:
        """Every move, rolled out equally often on common random numbers."""
        actions = position.choices()
        trials = self._trials(budget / len(actions))
        priors = self._priors(position)
        wins, leads = self._split(np.array([self._mean(position, action, seed, trials) for action in actions]))
        best = self._scores(priors, wins[:, position.mover]).argmax()
        return Moves(priors, np.full(len(actions), trials), wins, leads, int(best))

    def compare(self, turn: Sequence[tuple[Position, int]], seed: int) -> list[Moves]:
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
                    moves.wins[index], moves.leads[index] = self._look_again(position, index, seed)
                for figures, later in zip((moves.wins, moves.leads), ahead, strict=False):
                    figures[played] = _better(figures[played], later, position.mover)
                ahead = [
                    _better(figures[played], figures[moves.best], position.mover)
                    for figures in (moves.wins, moves.leads)
                ]
            seen.append(moves)
        return seen[::-1]

    def _look_again(self, position: Position, index: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        return self._split(self._mean(position, position.choices()[index], ~seed, self._trials(BUDGET)))

    def wins(self, position: Position, seed: int) -> np.ndarray:
        """Each seat's chance, where no seat has a move to make."""
        return self._mean(position, STAY, seed, self._trials(0.5))[: self.players]

    @abstractmethod
    def searched(self, position: Position, seed: int) -> Moves:
        """The moves as the agent's own search leaves them, even where it would have moved at once."""

    @abstractmethod
    def luck(self, start: Any, actions: np.ndarray, seed: int) -> np.ndarray:
        """What chance added to each seat's chance to win over a whole game. Its mean is zero, however bad the judge."""

    @abstractmethod
    def _mean(self, position: Position, action: int, seed: int, trials: int) -> np.ndarray:
        """The values after an action, or `STAY`, over so many trials of what chance does next."""

    @abstractmethod
    def _priors(self, position: Position) -> np.ndarray: ...

    def _scores(self, priors: np.ndarray, wins: np.ndarray) -> np.ndarray:
        return wins

    def _trials(self, share: float) -> int:
        return max(1, round(share * self.simulations / STRATA)) * STRATA

    def _split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[..., : self.players], values[..., LEADS : LEADS + self.players] * self.lead_scale


class SearchAppraiser(Appraiser):
    def __init__(self, agent: Agent, search: Search) -> None:
        super().__init__(agent, search.simulations)
        self.search = search
        if agent.network:
            self.lead_scale = search.evaluator.lead_scale

    def searched(self, position: Position, seed: int) -> Moves:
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

    def luck(self, start: Any, actions: np.ndarray, seed: int) -> np.ndarray:
        totals, state = np.zeros(VALUES), type(start).from_buffer_copy(start)
        played = actions.astype(np.int64)
        add_up_luck(self.search.evaluator, address_of(state), _array(played), len(played), seed, _array(totals))
        return totals[: self.players]

    def _mean(self, position: Position, action: int, seed: int, trials: int) -> np.ndarray:
        values = np.zeros(VALUES)
        mean_values(self.search.evaluator, address_of(position.state), action, seed, trials, _array(values))
        return values

    def _priors(self, position: Position) -> np.ndarray:
        find_priors(self.search.evaluator, address_of(position.state))
        return np.array(list(self.search.evaluator.leaf.priors)[: len(position.choices())])

    def _scores(self, priors: np.ndarray, wins: np.ndarray) -> np.ndarray:
        return self.search.scores(priors, wins)


class ModelAppraiser(Appraiser):
    """For a judge in Python. A position is worth what that makes of the next decision, whatever chance does first."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent, MODEL_SIMULATIONS)
        self.ruleset = agent.about.compiled()
        self._quick = agent.without_search()

    def searched(self, position: Position, seed: int) -> Moves:
        priors, visits = self.agent.opinion(self._state(position), seed)
        moves = self.moves(position, seed)
        return moves._replace(priors=priors, visits=visits, best=int(visits.argmax()) if visits.any() else moves.best)

    def luck(self, start: Any, actions: np.ndarray, seed: int) -> np.ndarray:
        position, totals = Position(self.ruleset, start), np.zeros(self.players)
        states, seeds, weights = list[bytes](), list[int](), list[float]()
        for move, action in enumerate(actions.tolist(), 1):
            for outcome, odds in position.chance_outcomes() if position.mover == CHANCE else ():
                states.append(self._after(position, outcome))
                seeds.append(scramble(seed, move))
                weights.append((outcome == action) - odds)
            position.apply(action)
            if len(states) >= AT_ONCE or (states and move == len(actions)):
                totals += np.array(weights) @ self._wins(states, seeds)
                states, seeds, weights = [], [], []
        return totals

    def _mean(self, position: Position, action: int, seed: int, trials: int) -> np.ndarray:
        values, after = np.zeros(VALUES), self._after(position, action)
        trials = (
            trials if Position(self.ruleset, self.ruleset.state_type.from_buffer_copy(after)).mover == CHANCE else 1
        )
        values[: self.players] = self._wins([after] * trials, [scramble(seed, n) for n in range(trials)]).mean(axis=0)
        return values

    def _after(self, position: Position, action: int) -> bytes:
        after = Position(self.ruleset, position.state)
        if action != STAY:
            after.apply(action)
        return bytes(after.state)

    def _wins(self, records: list[bytes], seeds: list[int]) -> np.ndarray:
        states = np.frombuffer(bytearray().join(records), dtype_of(self.ruleset.state_type))
        wins, _, is_over = roll_out(self.ruleset, states, np.array(seeds), [Seat(self._quick)], until=-1)
        rows, movers = np.flatnonzero(~is_over), np.empty(len(states), np.int64)
        list_movers(self.ruleset.kernel, address_of(states), len(states), _array(movers))
        seats = (movers[rows, None] + np.arange(self.players)) % self.players
        wins[rows[:, None], seats] = self._quick.judge(addresses(states)[rows])
        return wins

    def _priors(self, position: Position) -> np.ndarray:
        return self._quick.opinion(self._state(position), 0)[0]

    def _state(self, position: Position) -> pyspiel.State:
        state = self.agent.game.new_initial_state()
        state.position = position
        return state


def _better(one: np.ndarray, other: np.ndarray, seat: int) -> np.ndarray:
    return other if other[seat] > one[seat] else one


def _array(values: np.ndarray) -> Any:
    """Entry points take NumPy's arrays, which their annotations do not say."""
    return values


@entry
def list_movers(game: Kernel, states: int, count: int, movers: Array[int]) -> None:
    for row in range(count):
        movers[row] = to_move(game, states + row * game.state_size)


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
