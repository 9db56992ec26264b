"""The judge of a network that reads a game's observation, which any compiled game has.

It is one tower with one row. Seats are counted from the observer's. Values hold for any observer, and the policy when
the observer is the mover.

    inputs     the observation, then an opinion for each seat
    head       a win logit for each seat, a lead for each seat, the trust in hints, a logit for each action

Opinions and hints are the *advice* of the game's heuristic, and are zero for a network that takes none. An opinion is
the log of the heuristic's chance for a seat, and a hint the log of its liking for an action. Both are added to the
logits, so an advised network starts as the heuristic and learns where to differ.
"""

import math

from durbar.agents.networks.tower import Tower, climb, outputs
from durbar.agents.searches.leaf import LEADS, Leaf, softmax
from durbar.engine.compiled import Address, Array, Float32, Record, array, call, clear, entry, floats, rule
from durbar.engine.compiled.vectors import LANES, Lanes
from durbar.engine.kernel import MAX_CHOICES, MAX_SEATS, Kernel, observe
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
    advisor: Advisor
    tower: Tower
    hints: Array[Float32] = array(MAX_CHOICES)


@entry
def judge_observation(network: DenseNetwork, leaf: Leaf) -> None:
    observe(network.game, leaf.state, leaf.observer, network.tower.rows)
    if network.advisor.knowledge:
        take_opinions(network, leaf.state, leaf.observer)
        if leaf.count > 1:
            take_hints(network, leaf.state, leaf.actions, leaf.count)
    climb(network.tower, 1, 1)
    read_head(network, leaf)


@rule
def read_head(network: DenseNetwork, leaf: Leaf) -> None:
    """Of a large head, only the groups that hold a legal action are worked out."""
    players, head, group, chances = network.game.players, Lanes(), 0, floats(MAX_SEATS)
    outputs(network.tower, group, head)
    for place in range(players):
        chances[place] = head.values[place] + network.tower.rows[network.game.observation_size + place]
    softmax(chances, players)
    clear(leaf.values)
    for place in range(players):
        seat = (leaf.observer + place) % players
        leaf.values[seat], leaf.values[LEADS + seat] = chances[place], head.values[players + place]
    trust = 1 + head.values[2 * players]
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
def take_hints(network: DenseNetwork, state: int, actions: Array[int], count: int) -> None:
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
