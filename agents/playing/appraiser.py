"""Asking a searching agent what positions and moves are worth."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from durbar.agents.agent import Agent
from durbar.agents.kinds.builtin import FlatMonteCarlo, Searcher
from durbar.agents.kinds.net import NetAgent
from durbar.agents.searches.chance import STRATA
from durbar.agents.searches.leaf import LEADS, VALUES, final_values, set_luck
from durbar.agents.searches.nodes import root_moves
from durbar.agents.searches.search import Search, judge_leaf, plant, tree_search
from durbar.agents.searches.solving import make_solver, solved
from durbar.engine.adapter.position import Position
from durbar.engine.compiled import (
    Array,
    address_of,
    at,
    call,
    clear_bytes,
    copy_bytes,
    entry,
    floats,
    ints,
    rule,
    scramble,
    tail,
)
from durbar.engine.inputs import InputError
from durbar.engine.kernel import CHANCE, MAX_CHOICES, TERMINAL, apply, chance_outcomes, sample_chance, to_move
from durbar.engine.randomness import Random

STAY = -1  # in place of an action: appraise the position itself
BUDGET = 2  # playouts for a position's moves in all, for each of the agent's simulations
TRUST = 0.5  # the share of its full weight that a race would give so many playouts
SOLVABLE = 20_000  # positions


class Moves(NamedTuple):
    """A row for each legal action. What an agent does not know is NaN."""

    priors: np.ndarray
    visits: np.ndarray
    wins: np.ndarray  # (actions, players)
    leads: np.ndarray  # points over the table's mean, at the end
    best: int  # its place
    is_solved: bool = False  # and so exact


class Appraiser:
    def __init__(self, agent: Agent) -> None:
        if not self.suits(agent):
            raise InputError(f"{agent.spec} does not judge positions; use net, mcts or flat_mc on a compiled game")
        self.agent, self.players, self.search = agent, agent.about.players, at(Search, agent.player.knowledge)  # type: ignore[union-attr]
        self._solver = make_solver(agent.about.compiled(), agent.keep)
        self.lead_scale = self.search.tree.lead_scale if isinstance(agent, NetAgent) else np.nan

    @staticmethod
    def suits(agent: Agent) -> bool:
        return isinstance(agent, NetAgent | Searcher) and agent.player is not None and "ban" not in agent.parameters

    def solve(self, position: Position, moves: Moves, positions: int = SOLVABLE) -> Moves:
        """Near the end of a game, with exact values in place of these."""
        if (values := solved(self._solver, position.state, len(moves.priors), positions)) is None:
            return moves
        wins, leads = values[:, : self.players], values[:, LEADS : LEADS + self.players]
        best = np.lexsort((leads[:, position.mover], wins[:, position.mover].round(12)))[-1]
        return Moves(moves.priors, moves.visits, wins, leads, int(best), is_solved=True)

    def moves(self, position: Position, seed: int, budget: float = BUDGET) -> Moves:
        """Every move, played out equally often on the same luck."""
        actions, tree = np.array([*position.choices(), 0]), self.search.tree
        count = len(actions) - 1
        values, trials = np.zeros((count, VALUES)), self._trials(budget / count)
        find_priors(self.search, address_of(position.state), _array(actions), count)
        priors = np.array(list(tree.leaf.priors)[:count])
        for index in range(count):
            appraise(self.search, address_of(position.state), actions[index], seed, trials, _array(values[index]))
        # The best of several noisy means is flattered, so a network's policy has its say, as it has in play.
        wins = values[:, position.mover]
        scores = np.log(priors) + TRUST * tree.sharpness * wins if tree.field else wins
        return Moves(priors, np.full(count, trials), *self._split(values), int(scores.argmax()))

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
        values, action = np.zeros(VALUES), position.choices()[index]
        appraise(self.search, address_of(position.state), action, ~seed, self._trials(BUDGET), _array(values))
        return self._split(values)

    def searched(self, position: Position, seed: int) -> Moves:
        """The moves as the agent's own search leaves them, even where it would have moved at once."""
        if isinstance(self.agent, FlatMonteCarlo):  # it grows no tree, and plays every move out alike
            return self.moves(position, seed)
        choices, self.search.tree.certainty = position.choices(), 1
        tree_search(
            address_of(position.state), 0, self.search, _array(np.array(choices)), len(choices), Random(seed=seed)
        )
        priors, visits, values = (
            np.zeros(len(choices)),
            np.zeros(len(choices), int),
            np.full((len(choices), VALUES), np.nan),
        )
        for move in root_moves(self.search.tree):
            index = choices.index(move.action)
            priors[index], visits[index] = move.prior, move.visits
            values[index] = list(move.values) if move.visits else np.nan
        return Moves(priors, visits, *self._split(values), int(visits.argmax()))

    def wins(self, position: Position, seed: int) -> np.ndarray:
        """Each seat's chance, where no seat has a move to make."""
        values = np.zeros(VALUES)
        appraise(self.search, address_of(position.state), STAY, seed, self._trials(0.5), _array(values))
        return values[: self.players]

    def luck(self, start: Any, actions: np.ndarray, seed: int) -> np.ndarray:
        """What chance added to each seat's chance to win over a whole game. Its mean is zero, however bad the judge."""
        totals, state = np.zeros(VALUES), type(start).from_buffer_copy(start)
        add_up_luck(
            self.search, address_of(state), _array(actions.astype(np.int64)), len(actions), seed, _array(totals)
        )
        return totals[: self.players]

    def _trials(self, share: float) -> int:
        return max(1, round(share * self.search.tree.simulations / STRATA)) * STRATA

    def _split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[..., : self.players], values[..., LEADS : LEADS + self.players] * self.lead_scale


def _better(one: np.ndarray, other: np.ndarray, seat: int) -> np.ndarray:
    return other if other[seat] > one[seat] else one


def _array(values: np.ndarray) -> Any:
    """Entry points take NumPy's arrays, which their annotations do not say."""
    return values


@entry
def find_priors(search: Search, root: int, actions: Array[int], count: int) -> None:
    plant(search.tree, root, actions, count, 0)
    judge_leaf(search)


@entry
def appraise(search: Search, root: int, action: int, luck: int, trials: int, values: Array[float]) -> None:
    """The judge's mean values after `action`. A playout that meets no chance needs no repeating."""
    tree, leaf = search.tree, search.tree.leaf
    clear_bytes(values, 8 * VALUES)
    for trial in range(trials):
        copy_bytes(leaf.state, root, tree.game.state_size)
        leaf.root, leaf.luck, leaf.trial = root, luck, trial
        set_luck(leaf, scramble(luck, trial))
        leaf.mover = to_move(tree.game, root) if action == STAY else apply(tree.game, leaf.state, action)
        judge_values(search)
        for index in range(VALUES):
            values[index] += (leaf.values[index] - values[index]) / (trial + 1)
        if leaf.chance.drawn == 0 and leaf.choices.drawn == 0:
            return


@rule
def judge_values(search: Search) -> None:
    tree, leaf = search.tree, search.tree.leaf
    while leaf.mover == CHANCE and not tree.is_sampled:  # such a judge knows only decisions
        leaf.mover = apply(tree.game, leaf.state, sample_chance(tree.game, leaf.state, leaf.chance))
    if leaf.mover == TERMINAL:
        final_values(tree.game, leaf.state, tree.lead_scale, leaf.values)
    else:
        leaf.observer, leaf.count, leaf.needs_values = max(to_move(tree.game, leaf.root), 0), 0, True
        call(search.judge, search.knowledge, leaf)


@entry
def add_up_luck(search: Search, state: int, actions: Array[int], count: int, seed: int, totals: Array[float]) -> None:
    """At each chance node, the worth of what came less the mean worth of all that could have, by their exact odds."""
    game, outcomes, odds, values = search.tree.game, ints(MAX_CHOICES), floats(MAX_CHOICES), floats(VALUES)
    for move in range(count):
        for index in range(chance_outcomes(game, state, outcomes, odds) if to_move(game, state) == CHANCE else 0):
            appraise(search, state, outcomes[index], scramble(seed, move), 1, tail(values, 0))
            for seat in range(game.players):
                totals[seat] += ((outcomes[index] == actions[move]) - odds[index]) * values[seat]
        apply(game, state, actions[move])
