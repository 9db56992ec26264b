"""The leaf evaluator of a network that reads `Features`. It looks ahead with its policy, to where values hold.

A half-made turn is hard to judge, so the value tower only ever sees the starts of turns. Its rows are the parts that
the seats own, so that all seats share its weights, and so do all player counts. Its head gives each seat

    what its lead will grow by, a logit to add, and the log of how much a lead decides

and the seats' chances are a softmax over their final leads, scaled by the mean of the last. The policy tower has a row
for each legal action, and its head gives a logit to add to the action's hint.
"""

import math

from durbar.agents.networks.memo import CHOICES, JUDGEMENTS, Memo, key_of
from durbar.agents.networks.tower import Tower, climb, output
from durbar.agents.player import Player, decide
from durbar.agents.searches.chance import ChanceSampler, draw_outcome, restart
from durbar.agents.searches.leaf import LEADS, Leaf, final_values, leads_now, softmax
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float64,
    Int64,
    Record,
    array,
    call,
    clear_bytes,
    copy,
    entry,
    rule,
    scramble,
    tail,
)
from durbar.engine.kernel import (
    CHANCE,
    MAX_SEATS,
    TERMINAL,
    Kernel,
    apply,
    begins_turn,
    check_length,
    legal_actions,
    to_move,
    turn_mark,
)

GROWTH, LOGIT, STEEPNESS = range(3)
VALUE_OUTPUTS, MAX_STEEPNESS = 3, 5.0


class Reader(Record):
    """The entry points of `Features`, and the record that they work from."""

    position: Address
    choice: Address
    knowledge: Address
    part_size: Int64
    most_parts: Int64


class FeatureNetwork(Record):
    game: Kernel
    reader: Reader
    value: Tower
    policy: Tower
    lead_scale: Float64
    horizon: Int64  # the starts of turns to play on to
    temperature: Float64  # of the other seats' policy in rollouts
    # Seats that fixed opponents play, as a mask. Values allow for them, and rollouts use `rivals` if given.
    fixed_seats: Int64
    is_alone: Bool  # every seat but the one that searches is fixed
    rivals: Array[Player] = array(MAX_SEATS)
    chance: ChanceSampler
    memo: Memo


@entry
def look_ahead(network: FeatureNetwork, leaf: Leaf) -> None:
    if not leaf.needs_values:
        rate_actions(network, leaf, leaf.count)
        softmax(leaf.priors, leaf.count)
        return
    game, state = network.game, leaf.state
    if network.is_alone:
        network.fixed_seats = ~(1 << to_move(game, leaf.root))
    restart(network.chance, leaf.seed, leaf.trial)
    mover = leaf.mover
    last_mark = turn_mark(game, leaf.root)
    turns = played = 0
    while mover != TERMINAL:
        if mover == CHANCE:
            action = draw_outcome(network.chance, game, state)
            leaf.chance.drawn = 1  # search asks whether chance had a say
        else:
            mark = turn_mark(game, state)
            turns += begins_turn(last_mark, mark)
            last_mark = mark
            if turns == network.horizon:
                recall_turn(network, leaf)
                return
            action = choose(network, leaf, mover, turns)
        played += 1
        check_length(game, played)
        mover = apply(game, state, action)
    final_values(game, state, network.lead_scale, leaf.values)


@rule
def choose(network: FeatureNetwork, leaf: Leaf, mover: int, turn: int) -> int:
    count = legal_actions(network.game, leaf.state, leaf.actions)
    if count == 1 or network.rivals[mover].effort:
        return decide(network.rivals[mover], network.game, leaf.state, leaf.actions, count, leaf.choices)
    if network.temperature and mover != to_move(network.game, leaf.root):
        return guess_reply(network, leaf, count, turn)
    key = key_of(network.memo, leaf.state)
    known = network.memo.choices[key % CHOICES]
    if known.key != key:
        rate_actions(network, leaf, count)
        known.key, known.action = key, likeliest(leaf, count)
    return known.action


@rule
def recall_turn(network: FeatureNetwork, leaf: Leaf) -> None:
    key = scramble(key_of(network.memo, leaf.state), network.fixed_seats)
    known = network.memo.judgements[key % JUDGEMENTS]
    if known.key != key:
        evaluate_turn(network, leaf)
        known.key = key
        copy(known.values, leaf.values)
    copy(leaf.values, known.values)


@rule
def guess_reply(network: FeatureNetwork, leaf: Leaf, count: int, turn: int) -> int:
    """A draw from the policy, by Gumbel noise. It goes by turn and action, so that a round's rollouts share it."""
    rate_actions(network, leaf, count)
    key = scramble(scramble(leaf.seed, leaf.trial), turn)
    leaf.chance.drawn = 1
    for index in range(count):
        uniform = ((scramble(key, leaf.actions[index]) >> 11) + 0.5) * 2.0**-52
        leaf.priors[index] -= network.temperature * math.log(-math.log(uniform))
    return likeliest(leaf, count)


@rule
def likeliest(leaf: Leaf, count: int) -> int:
    best = 0
    for index in range(1, count):
        best = index if leaf.priors[index] > leaf.priors[best] else best
    return leaf.actions[best]


@rule
def rate_actions(network: FeatureNetwork, leaf: Leaf, count: int) -> None:
    """Leave the policy's logits in the priors."""
    tower, size = network.policy, network.policy.layers[0].own
    read_choice(network, leaf.state, leaf.actions, count)
    climb(tower, count, count)
    for index in range(count):
        leaf.priors[index] = tower.rows[index * size] + output(tower, index, 0)


@rule
def read_choice(network: FeatureNetwork, state: int, actions: Array[int], count: int) -> None:
    reader, tower = network.reader, network.policy
    clear_bytes(tower.shared, 4 * tower.layers[0].shared)
    clear_bytes(tower.rows, 4 * tower.layers[0].own * count)
    call(reader.choice, state, network.game.rules, reader.knowledge, actions, count, tower.shared, tower.rows)


@rule
def read_position(network: FeatureNetwork, state: int) -> int:
    """Returns the number of parts."""
    reader, tower = network.reader, network.value
    clear_bytes(tower.shared, 4 * tower.layers[0].shared)
    clear_bytes(tower.rows, 4 * reader.part_size * reader.most_parts)
    parts = call(reader.position, state, network.game.rules, reader.knowledge, tower.shared, tower.rows, tower.owners)
    for part in range(parts):
        tower.rows[part * reader.part_size] = network.fixed_seats >> tower.owners[part] & 1
    return parts


@entry
def evaluate_turn(network: FeatureNetwork, leaf: Leaf) -> None:
    """The values of a position at which a turn starts."""
    tower, players, leads, steepness = network.value, network.game.players, tail(leaf.values, LEADS), 0.0
    climb(tower, read_position(network, leaf.state), players)
    leads_now(network.game, leaf.state, network.lead_scale, leaf.values)
    growth = 0.0
    for seat in range(players):
        leaf.values[seat] = output(tower, seat, GROWTH)
        growth += leaf.values[seat] / players
        steepness += output(tower, seat, STEEPNESS) / players
    steepness = math.exp(min(steepness, MAX_STEEPNESS))
    for seat in range(players):
        leads[seat] += leaf.values[seat] - growth
        leaf.values[seat] = steepness * leads[seat] + output(tower, seat, LOGIT)
    softmax(leaf.values, players)
