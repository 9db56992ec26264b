"""Sequential halving among the root's likeliest actions, for an evaluator that plays on. It grows no tree.

In each round every candidate is rolled out once, on common random numbers, so that only their differences remain. Its
score is its prior logit plus its mean Q times a *weight*. That is `sharpness` when the rounds leave no doubt, and less
the more they disagree: the Bayesian blend of policy and rollouts. A candidate is eliminated when it falls a `window`
behind, or when the budget calls for fewer. The search ends when one is left, so clear decisions cost little.
A near tie would take the whole budget, for the least gain, so with `thrift` the window closes round by round. It closes
more slowly where the rounds disagree, since more is at stake there.
"""

import math

import numpy as np

from durbar.agents.searches.chance import STRATA
from durbar.agents.searches.leaf import (
    STAY,
    VALUES,
    LeafEvaluator,
    add_to_mean,
    evaluate,
    mean_values,
    q_value,
    request_root,
    softmax,
    try_action,
)
from durbar.agents.searches.search import Search, Summary
from durbar.engine.compiled import (
    Array,
    Bool,
    Float32,
    Float64,
    Int32,
    Int64,
    Record,
    array,
    copy,
    entry,
    floats,
    ints,
    rule,
    tail,
)
from durbar.engine.kernel import MAX_CHOICES, legal_actions
from durbar.engine.randomness import Random, next_bits, reseed, uniform

CANDIDATES = 8
NONE, OUT = -1, -1e30  # no candidate, and the score of one that has been eliminated
# Errors, in logits. Rollouts get half of their weight when they are as unsure as the policy.
POLICY_ERROR = 1.5
STAKES = 0.2  # the policy's error grows by this share of a round's, since luck is great where stakes are
ROUND_ERROR, ROUND_ERROR_ROUNDS = 4.5, 2  # what a round's is taken to be at first, and how many rounds that counts as
TRUST = 0.5  # the share of its full weight that the blend gives to the means of an appraisal


class Candidate(Record):
    total_q: Float64
    values: Array[Float32] = array(VALUES)
    q: Float32
    prior: Float32
    score: Float32
    visits: Int32
    action: Int32
    is_in: Bool
    is_exact: Bool  # its rollout met no chance, and so would only end the same way again


class Halving(Record):
    evaluator: LeafEvaluator
    simulations: Int64
    most: Int64  # candidates at the start
    sharpness: Float64
    certainty: Float64  # a prior at which to move at once
    window: Float64  # logits; with 0 nobody is eliminated after the start
    thrift: Float64  # the share of the window that a round closes, if its error is `ROUND_ERROR`
    noise: Float64  # the scale of the Gumbel noise; with 1 the candidates are a draw from the prior without replacement
    # The search under way.
    count: Int64
    candidates: Array[Candidate] = array(MAX_CHOICES)
    leader: Int64
    rounds: Int64
    spent: Int64  # simulations
    squares: Float64  # of the rounds' residuals, in logits
    freedom: Int64  # their degrees of freedom
    weight: Float64


@entry
def choose(root: int, rules: int, search: Halving, actions: Array[int], count: int, random: Random) -> int:
    draw_candidates(search, root, actions, count, next_bits(random))
    if not is_sure(search, search.certainty):
        halve(search)
    return search.candidates[search.leader].action


@entry
def summarise(search: Halving, root: int, seed: int, summary: Summary) -> None:
    actions, policy, values = ints(MAX_CHOICES), floats(MAX_CHOICES), floats(VALUES)
    summary.count = legal_actions(search.evaluator.game, root, actions)
    draw_candidates(search, root, actions, summary.count, seed)
    halve(search)
    improved_policy(search, 1.0, 0.0, policy)
    for index in range(search.count):
        move, candidate = summary.moves[index], search.candidates[index]
        move.action = candidate.action
        move.visits = candidate.visits
        move.prior = candidate.prior
        move.policy = policy[index]
        copy(move.values, candidate.values)
    summary.action = search.candidates[search.leader].action
    copy(summary.values, search.candidates[search.leader].values)
    if search.rounds == 0:
        mean_values(search.evaluator, root, STAY, seed, STRATA, tail(values, 0))
        add_to_mean(summary.values, 0, values)


class SequentialHalving(Search):
    choose, summarise = choose, summarise
    is_flat = True

    def __init__(
        self, evaluator: LeafEvaluator, simulations: int, sharpness: float, certainty: float, thrift: float
    ) -> None:
        """A candidate is eliminated once the leader is as much likelier as an action that the policy is certain of."""
        odds = max(certainty, 0.51)
        window = math.log(odds / (1 - odds)) if certainty < 1 else 0.0
        settings = {"simulations": simulations, "sharpness": sharpness, "certainty": certainty, "thrift": thrift}
        self.record = Halving(evaluator=evaluator, most=CANDIDATES, window=window, **settings)

    def scores(self, priors: np.ndarray, wins: np.ndarray) -> np.ndarray:
        """The best of several noisy means is flattered, so the policy has its say, as it has in play."""
        return np.log(priors) + TRUST * self.record.sharpness * wins


@rule
def draw_candidates(search: Halving, root: int, actions: Array[int], count: int, seed: int) -> None:
    """By Gumbel-top-k, if there is noise."""
    leaf, random = search.evaluator.leaf, Random()
    request_root(search.evaluator, root, actions, count, seed)
    evaluate(search.evaluator)
    reseed(random, seed)
    search.count = count
    search.rounds = search.spent = 0
    search.freedom = ROUND_ERROR_ROUNDS
    search.squares = ROUND_ERROR_ROUNDS * ROUND_ERROR**2
    for index in range(count - 1, -1, -1):
        candidate = search.candidates[index]
        candidate.total_q = candidate.q = candidate.visits = 0
        candidate.action = leaf.actions[index]
        candidate.prior = leaf.priors[index]
        candidate.score = math.log(candidate.prior)
        candidate.is_in = True
        candidate.is_exact = False
        if search.noise:
            candidate.score -= search.noise * math.log(1e-9 - math.log(1 - uniform(random)))
    eliminate(search, min(search.most, search.simulations))


@rule
def is_sure(search: Halving, certainty: float) -> bool:
    """Whether an action is so likely that it needs no search."""
    for index in range(search.count):
        if search.candidates[index].prior > certainty:
            return True
    return False


@rule
def halve(search: Halving) -> None:
    left = 0
    for index in range(search.count):
        left += search.candidates[index].is_in
    while 1 < left <= search.simulations - search.spent:
        play_round(search)
        rescore(search, left)
        if search.window:  # each number of candidates gets about as many rollouts
            left = 1 + math.ceil(search.most * ((search.simulations - search.spent) / search.simulations) ** 2)
        left = eliminate(search, left)


@rule
def play_round(search: Halving) -> None:
    evaluator, leaf = search.evaluator, search.evaluator.leaf
    for index in range(search.count):
        candidate = search.candidates[index]
        if not candidate.is_in:
            continue
        if candidate.is_exact:
            candidate.total_q += candidate.total_q / candidate.visits
        else:
            try_action(evaluator, candidate.action, search.rounds)
            add_to_mean(candidate.values, candidate.visits, leaf.values)
            candidate.total_q += q_value(evaluator, leaf.values, leaf.observer)
            candidate.is_exact = leaf.chance.drawn == 0
        candidate.visits += 1
        search.spent += 1
    search.rounds += 1


@rule
def rescore(search: Halving, left: int) -> None:
    """Those that were eliminated keep their distance from the rest, whatever luck those have met since."""
    drift = 0.0
    for index in range(search.count):
        candidate = search.candidates[index]
        if candidate.is_in:
            drift = drift + candidate.total_q / candidate.visits - candidate.q
    drift /= left
    weigh_evidence(search, left, drift)
    for index in range(search.count):
        candidate = search.candidates[index]
        if candidate.is_in:
            candidate.q = candidate.total_q / candidate.visits
            candidate.score = math.log(candidate.prior) + search.weight * candidate.q
        elif candidate.visits:
            candidate.q += drift


@rule
def weigh_evidence(search: Halving, left: int, drift: float) -> None:
    """By Welford's method, on how far each candidate's rollout strayed from its mean, beyond what all of them did.

    The first round has no mean to stray from, so all that sets the candidates apart in it may be luck.
    """
    is_exact = True
    factor = max(search.rounds * (search.rounds - 1), 1)
    for index in range(search.count):
        candidate = search.candidates[index]
        if candidate.is_in:
            residual = search.sharpness * (candidate.total_q / candidate.visits - candidate.q - drift)
            search.squares += factor * residual * residual
            is_exact = is_exact and candidate.is_exact
    search.freedom += left - 1
    variance = 0.0 if is_exact else search.squares / search.freedom
    search.weight = search.sharpness / (1 + variance / search.rounds / (POLICY_ERROR**2 + STAKES**2 * variance))


@rule
def eliminate(search: Halving, most: int) -> int:
    """Leave the best candidates in, find the leader, and return how many are left."""
    for index in range(search.count):
        candidate = search.candidates[index]
        if not candidate.is_in:
            candidate.score = OUT
        candidate.is_in = False
    best = search.leader = best_of_the_rest(search, OUT / 2)
    least = search.candidates[best].score - open_window(search) if search.window else OUT / 2
    left = 0
    while best != NONE and left < max(most, 1):
        search.candidates[best].is_in = True
        left += 1
        best = best_of_the_rest(search, least)
    return left


@rule
def open_window(search: Halving) -> float:
    error = math.sqrt(search.squares / search.freedom)
    return search.window * (1 - search.thrift * search.rounds * ROUND_ERROR / error)


@rule
def best_of_the_rest(search: Halving, least: float) -> int:
    best, bar = NONE, least
    for index in range(search.count):
        candidate = search.candidates[index]
        if not candidate.is_in and candidate.score > bar:
            best, bar = index, candidate.score
    return best


@rule
def improved_policy(search: Halving, memory: float, sharpness: float, policy: Array[float]) -> None:
    """The prior, flattened by a `memory` below 1, and tilted by Q as the scores are.

    With a `sharpness`, the weight of Q is that times the root of the visits. It then does not depend on the results, so
    their luck averages out over a learner's examples.
    """
    mean = 0.0
    for index in range(search.count):
        mean += search.candidates[index].visits * search.candidates[index].q / max(search.spent, 1)
    for index in range(search.count):
        candidate = search.candidates[index]
        policy[index] = memory * math.log(candidate.prior)
        if candidate.visits:
            weight = sharpness * math.sqrt(candidate.visits) if sharpness else search.weight
            policy[index] += weight * (candidate.q - mean)
    softmax(policy, search.count)
