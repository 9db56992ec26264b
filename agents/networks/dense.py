"""The leaf evaluator of a network that reads a game's observation, which any compiled game has.

It is one tower with one row. Seats are counted from the observer's. Values hold for any observer, and the policy when
the observer is the mover.

    inputs     the observation, then a slot for each seat, which is 1 for the mover
    head       a win logit for each seat, a lead for each seat, the trust in hints, a logit for each action

An action's *hint* is what it would do at once: see `effect_of`. Its logit gains the hint times the trust.

An *advised* network has the heuristic's opinions in the slots and the heuristic's likings as hints. Both are logs, and
are added to its logits whatever it has learnt.
"""

import math

from durbar.agents.networks.tower import Tower, climb, outputs
from durbar.agents.searches.leaf import LEADS, VALUES, Leaf, final_values, leads_now, softmax
from durbar.engine.compiled import (
    Address,
    Array,
    Float32,
    Float64,
    Record,
    array,
    call,
    clear,
    copy_bytes,
    entry,
    floats,
    rule,
)
from durbar.engine.compiled.vectors import LANES, Lanes
from durbar.engine.kernel import (
    CHANCE,
    MAX_CHOICES,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    observe,
    sample_chance,
    to_move,
)
from durbar.engine.randomness import Random

# Hints stand for a policy that gives FAVOUR to the heuristic's choice, the rest by its priors, and DOUBT more to all.
FAVOUR, DOUBT = 0.6, 0.03
LEAST_CHANCE = 1e-4


class Advisor(Record):
    """The entry points of a `Playbook`, or zeros."""

    knowledge: Address
    heuristic: Address
    priors: Address
    evaluate: Address


class DenseNetwork(Record):
    game: Kernel
    lead_scale: Float64
    spare: Address  # a state to try actions in; 0 for a network that puts no trust in their effects
    advisor: Advisor
    tower: Tower
    hints: Array[Float32] = array(MAX_CHOICES)


@entry
def evaluate_observation(network: DenseNetwork, leaf: Leaf) -> None:
    while leaf.mover == CHANCE:  # it knows only decisions
        leaf.mover = apply(network.game, leaf.state, sample_chance(network.game, leaf.state, leaf.chance))
    if leaf.mover == TERMINAL:
        final_values(network.game, leaf.state, network.lead_scale, leaf.values)
        return
    observe(network.game, leaf.state, leaf.observer, network.tower.rows)
    if network.advisor.knowledge:
        take_opinions(network, leaf.state, leaf.observer)
        if leaf.count > 1:
            take_advice(network, leaf.state, leaf.actions, leaf.count)
    else:
        mark_mover(network.game, leaf.state, leaf.observer, network.tower.rows)
        for index in range(leaf.count if network.spare else 0):
            action = leaf.actions[index]
            network.hints[index] = effect_of(network.game, leaf.state, action, network.spare, network.lead_scale)
    climb(network.tower, 1, 1)
    read_head(network, leaf)


@rule
def mark_mover(game: Kernel, state: int, observer: int, inputs: Array[Float32]) -> None:
    mover = to_move(game, state)
    for place in range(game.players):
        inputs[game.observation_size + place] = (observer + place) % game.players == mover


@rule
def effect_of(game: Kernel, state: int, action: int, spare: int, lead_scale: float) -> float:
    """What an action adds to the mover's lead before chance has a say, and to its share of the win if the game ends."""
    mover = to_move(game, state)
    before, after = floats(VALUES), floats(VALUES)
    leads_now(game, state, lead_scale, before)
    copy_bytes(spare, state, game.state_size)
    if apply(game, spare, action) == TERMINAL:
        final_values(game, spare, lead_scale, after)
        after[mover] -= 1 / game.players
    else:
        leads_now(game, spare, lead_scale, after)
    return after[LEADS + mover] - before[LEADS + mover] + after[mover]


@rule
def read_head(network: DenseNetwork, leaf: Leaf) -> None:
    """Of a large head, only the groups that hold a legal action are worked out."""
    players, head, chances = network.game.players, Lanes(), floats(MAX_SEATS)
    advised = network.advisor.knowledge != 0
    group = 0
    outputs(network.tower, group, head)
    for place in range(players):
        chances[place] = head.values[place]
        if advised:
            chances[place] = head.values[place] + network.tower.rows[network.game.observation_size + place]
    softmax(chances, players)
    clear(leaf.values)
    for place in range(players):
        seat = (leaf.observer + place) % players
        leaf.values[seat], leaf.values[LEADS + seat] = chances[place], head.values[players + place]
    trust = int(advised) + head.values[2 * players]
    for index in range(leaf.count):
        output = 2 * players + 1 + leaf.actions[index]
        if output // LANES != group:
            group = output // LANES
            outputs(network.tower, group, head)
        leaf.priors[index] = head.values[output % LANES] + trust * network.hints[index]
    softmax(leaf.priors, leaf.count)


@rule
def take_opinions(network: DenseNetwork, state: int, observer: int) -> None:
    game, advisor, chances, mean = network.game, network.advisor, floats(MAX_SEATS), 0.0
    call(advisor.evaluate, state, game.rules, advisor.knowledge, chances)
    for seat in range(game.players):
        chances[seat] = math.log(chances[seat] + LEAST_CHANCE)
        mean += chances[seat] / game.players
    for place in range(game.players):
        network.tower.rows[game.observation_size + place] = chances[(observer + place) % game.players] - mean


@rule
def take_advice(network: DenseNetwork, state: int, actions: Array[int], count: int) -> None:
    advisor, rules, likings = network.advisor, network.game.rules, floats(MAX_CHOICES)
    if advisor.priors:
        call(advisor.priors, state, rules, advisor.knowledge, actions, count, likings)
    else:
        choice = call(advisor.heuristic, state, rules, advisor.knowledge, actions, count, Random())
        for index in range(count):
            likings[index] = actions[index] == choice
    total, favourite = 0.0, 0
    for index in range(count):
        total += likings[index]
        favourite = index if likings[index] > likings[favourite] else favourite
    for index in range(count):
        share = FAVOUR * (index == favourite) + (1 - FAVOUR) * likings[index] / total
        network.hints[index] = math.log1p(share * count / DOUBT) if likings[index] > 0 else 0.0
