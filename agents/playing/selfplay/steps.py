"""One decision in each of many games, and what a network is to learn from it.

The policy learns from the values of the moves, as it does from a search in compiled self-play. Values learn from a
TD(lambda) return in which the judge's estimates stand in for the moves and the luck that did not happen. What
follows a blunder counts for little in it (Retrace), so play can stray widely and still learn the values of good play.

Where something is hidden, a blunder would teach the other seats to misread their rivals, so blunders are weighed out by
importance sampling. And the move that was made is credited with how the game really went on (a doubly robust estimate),
since a critic that lags behind the policy sends it round in circles.
"""

import random
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyspiel

from durbar.agents.playing.selfplay.games import Style
from durbar.agents.playing.selfplay.lessons import HALF, Lessons
from durbar.agents.searches.branches import (
    Judge,
    Luck,
    Node,
    Payoffs,
    Policies,
    Views,
    log_softmax,
    rotated,
)

LEAST_WEIGHT = 0.05  # of a decision that only a rival's blunder leads to
LEAST_LOGIT = -30.0
TYPICAL_GAIN = 0.04  # what advantages are scaled to, so that one sharpness suits any game


class Step(NamedTuple):
    """A row for each game. Values are by seat, and what is by move is as in `Policies`."""

    games: np.ndarray
    movers: np.ndarray
    is_kept: np.ndarray
    policies: Policies
    flattened: np.ndarray  # the policy's logits, pulled towards the judge's magnet
    tilts: np.ndarray  # what each move's advantage adds to those
    spread: float  # the advantages' sum of squares
    credits: np.ndarray  # by move: what a target gains for each unit that the game goes on better than was thought
    expected: np.ndarray  # the values over all the moves that might have been made
    reached: np.ndarray  # and those of the node that was reached
    traces: np.ndarray  # how far later news bears on `expected`
    viewed: np.ndarray  # the rows whose node was judged otherwise than it will be at its own decision
    views: Views | None


class _Leaves(NamedTuple):
    nodes: list[Node]
    rows: np.ndarray  # the decision and the move that led to each
    moves: np.ndarray
    odds: np.ndarray
    is_exact: np.ndarray  # by decision: whether its leaves are the whole truth


def take_step(
    judge: Judge,
    style: Style,
    games: np.ndarray,
    nodes: list[Node],
    weights: np.ndarray,
    random: np.random.Generator,
    generator: random.Random,
) -> tuple[Step, list[Node]]:
    """Also gives the nodes that are reached. `weights` are each seat's importance weight, and are updated."""
    hides, rows = judge.payoffs.game.hidden_information, np.arange(len(nodes))
    movers, policies = np.array([node.mover for node in nodes]), judge.policies(nodes)
    is_kept = random.random(len(nodes)) < style.keep
    is_tried = _candidates(policies.logs, np.where(is_kept, style.candidates, 1), random)
    leaves = _branch_out(judge, nodes, is_tried, style.simulations, generator)
    values, is_open, views = judge.values(leaves.nodes, movers[leaves.rows], policies.effects[leaves.rows])
    by_move = np.zeros((*is_tried.shape, values.shape[1]))
    np.add.at(by_move, (leaves.rows, leaves.moves), leaves.odds[:, None] * values)

    q = (by_move * judge.payoffs.weights.T[movers, None]).sum(axis=2)
    logs = log_softmax(np.where(is_tried, policies.logs, -np.inf))
    tilts = style.sharpness * is_tried * (q - (np.exp(logs) * q).sum(axis=1, keepdims=True))
    even = is_tried / is_tried.sum(axis=1, keepdims=True)
    # The leaf that is reached must be as chance would have it, so values may choose only where they owe it nothing.
    intended = np.exp(log_softmax(logs + tilts * leaves.is_exact[:, None]))
    played = intended + style.blunders * (even - intended)
    chosen = _draw(played[leaves.rows, leaves.moves] * leaves.odds, leaves.rows, random)
    reached, made = [leaves.nodes[index] for index in chosen.tolist()], (rows, leaves.moves[chosen])

    weight = np.maximum(weights[rows, movers], LEAST_WEIGHT)
    ratios, credits = intended[made] / played[made], np.zeros(is_tried.shape)
    if hides:
        weights *= np.where(np.arange(weights.shape[1]) == movers[:, None], 1, ratios[:, None])
        credits[made] = weight * style.sharpness / played[made]
    pull = (1 - style.memory) * (policies.logs.clip(LEAST_LOGIT) - judge.magnet(policies).clip(LEAST_LOGIT))
    viewed = np.flatnonzero(
        is_open[chosen] & is_kept & (judge.values_apart | (np.array([one.mover for one in reached]) != movers))
    )
    among_open = (is_open.cumsum() - 1)[chosen[viewed]]
    step = Step(
        games=games,
        movers=movers,
        is_kept=is_kept,
        policies=policies,
        flattened=policies.logs - weight[:, None] * pull,
        tilts=weight[:, None] * tilts,
        spread=float((even * np.square(q - (even * q).sum(axis=1, keepdims=True))).sum()),
        credits=credits,
        expected=(intended[..., None] * by_move).sum(axis=1),
        reached=values[chosen],
        traces=style.trace * np.minimum(ratios, 1),
        viewed=viewed,
        views=views and Views(*(column[among_open] for column in views)),
    )
    return step, reached


def _candidates(logs: np.ndarray, counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Drawn from the policy without replacement, by the Gumbel-top-k trick."""
    if counts.min() >= logs.shape[1]:
        return np.isfinite(logs)
    ranks = np.argsort(np.argsort(-logs - random.gumbel(size=logs.shape), axis=1), axis=1)
    return (ranks < counts[:, None]) & np.isfinite(logs)


def _branch_out(
    judge: Judge, nodes: list[Node], is_tried: np.ndarray, budget: int, generator: random.Random
) -> _Leaves:
    """A decision's moves share its `budget` of leaves, though each has at least one."""
    leaves, counts, is_exact = list[Node](), list[int](), list[bool]()
    rows, moves = np.nonzero(is_tried)
    places = iter(moves.tolist())
    for node, tried in zip(nodes, is_tried.sum(axis=1).tolist(), strict=True):
        luck, width = Luck(generator), max(budget // tried, 1) if tried > 1 else 1
        for found in judge.branch_out(node, [node.legal[place] for place in islice(places, tried)], width, luck):
            leaves += found
            counts.append(len(found))
        is_exact.append(not luck.numbers)
    game, odds = judge.payoffs.game, np.array([leaf.odds for leaf in leaves])
    is_open = not (game.hidden_information or game.draws_for_itself)
    return _Leaves(leaves, rows.repeat(counts), moves.repeat(counts), odds, np.array(is_exact) & is_open)


def _draw(weights: np.ndarray, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each row, the index of one of its weights."""
    times = random.exponential(size=len(weights)) / np.maximum(weights, 1e-300)
    return np.lexsort((times, rows))[rows.searchsorted(np.arange(rows[-1] + 1))]


def look_back(steps: Sequence[Step], ends: Sequence[pyspiel.State | None], payoffs: Payoffs) -> Lessons:
    """`ends` are the games' last states. One that is unfinished is taken to be worth what was last thought."""
    players = payoffs.game.players
    ahead = np.full((len(ends), 2 * players), np.nan)
    ahead[[end is not None for end in ends]] = payoffs.final([end for end in ends if end is not None])
    typical = np.sqrt(sum(step.spread for step in steps) / sum(step.is_kept.sum() for step in steps))
    scale = TYPICAL_GAIN / max(typical, TYPICAL_GAIN / 4)
    decisions, views = [], []

    def as_judged(values: np.ndarray, seen: Policies | Views) -> np.ndarray:
        return rotated(values - np.hstack([0 * seen.leads, seen.leads]), seen.firsts, players).astype(np.float32)

    for step in reversed(steps):
        later = np.where(np.isnan(ahead[step.games]), step.reached, ahead[step.games])
        news = later - step.reached
        ahead[step.games] = returns = step.expected + step.traces[:, None] * news
        credits = step.credits * (news * payoffs.weights.T[step.movers]).sum(axis=1, keepdims=True)
        targets = step.flattened + scale * (step.tilts + credits)
        by_action = _by_action(step.policies, targets, payoffs.game.game.num_distinct_actions())
        columns = step.policies.inputs, *by_action, as_judged(returns, step.policies)
        decisions.append([column[step.is_kept] for column in columns])
        if step.views:
            views.append([step.views.inputs, as_judged(later[step.viewed], step.views)])
    if not views and payoffs.game.hidden_information:  # every choice ended its game, and a critic reads all the seats
        views = [[np.tile(decisions[0][0][:0], players), decisions[0][-1][:0]]]
    return Lessons.of(decisions, views)


def _by_action(policies: Policies, targets: np.ndarray, actions: int) -> tuple[np.ndarray, np.ndarray]:
    """The hints and the targets, with a column for each of the game's actions."""
    is_legal = np.isfinite(policies.logs)
    cells = np.nonzero(is_legal)[0], policies.actions[is_legal]
    hints, logits = np.zeros((len(targets), actions), HALF), np.full((len(targets), actions), -np.inf, HALF)
    hints[cells], logits[cells] = policies.hints[is_legal], targets[is_legal].clip(-1e4, 1e4)
    return hints, logits
