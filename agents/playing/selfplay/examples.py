"""Kept positions as the arrays that a learner trains on."""

from typing import Any, NamedTuple

import numpy as np

from durbar.agents.networks.checkpoint import input_size
from durbar.agents.networks.dense import effect_of, mark_mover
from durbar.agents.networks.lookahead import FeatureNetwork, read_choice, read_position
from durbar.agents.playing.selfplay.positions import Positions, Store
from durbar.agents.searches.leaf import LEADS, VALUES, leads_now
from durbar.engine.compiled import (
    Address,
    Array,
    Bool,
    Float32,
    Float64,
    Int64,
    Record,
    address_of,
    copy_bytes,
    entry,
    floats,
    ints,
    pointer,
    rule,
    tail,
)
from durbar.engine.compiled.vectors import aligned
from durbar.engine.kernel import MAX_CHOICES, Kernel, legal_actions, observe
from durbar.engine.ruleset import Ruleset


class Examples(NamedTuple):
    """For a network that reads the observation. Seats count from the observer, and only the mover has legal actions."""

    inputs: np.ndarray  # (examples, observation size + players)
    legal: np.ndarray  # (examples, actions), like the next two
    hints: np.ndarray
    policies: np.ndarray  # all 0 where there is none to learn
    values: np.ndarray  # (examples, 2 * players): chances to win, then leads


class Turns(NamedTuple):
    """For the value tower of a network that reads features."""

    shared: np.ndarray  # (examples, the table's features)
    rows: np.ndarray  # (examples, parts, a part's features)
    owners: np.ndarray  # (examples, parts, players): 1 for the owner, and all 0 where there is no such part
    leads: np.ndarray  # (examples, players), as they stand
    values: np.ndarray  # (examples, 2 * players): chances to win, then final leads


class Choices(NamedTuple):
    """For its policy tower. The rows are the actions that search compared."""

    shared: np.ndarray  # (examples, the context's features)
    rows: np.ndarray  # (examples, candidates, an option's features)
    policies: np.ndarray  # (examples, candidates); 0 where there is no such action


class Arrays(Record):
    """Any of those, for compiled code."""

    count: Int64
    places: Array[Int64] = pointer()  # in the store
    offsets: Array[Int64] = pointer()  # from the mover to the observer
    candidates: Int64
    spare: Address  # a state
    lead_scale: Float64
    inputs: Array[Float32] = pointer()
    legal: Array[Bool] = pointer()
    hints: Array[Float32] = pointer()
    shared: Array[Float32] = pointer()
    rows: Array[Float32] = pointer()
    owners: Array[Float32] = pointer()
    leads: Array[Float32] = pointer()
    policies: Array[Float32] = pointer()
    values: Array[Float32] = pointer()


def _zeros(*shape: int) -> np.ndarray:
    """Aligned, so that JAX takes them without a copy."""
    return aligned(size := int(np.prod(shape)))[:size].reshape(shape)


def make_examples(
    ruleset: Ruleset[Any, Any], positions: Positions, places: np.ndarray, offsets: Any = 0, lead_scale: float = 1
) -> Examples:
    """The positions at `places`, each seen from the seat that is `offsets` after the mover's."""
    count, by_action = len(places), (len(places), ruleset.action_count)
    found = Examples(
        inputs=_zeros(count, input_size(ruleset)),
        legal=np.zeros(by_action, bool),
        hints=_zeros(*by_action),
        policies=_zeros(*by_action),
        values=_zeros(count, 2 * ruleset.players),
    )
    spare = ruleset.state_type()
    out = Arrays(count=count, places=places, spare=address_of(spare), lead_scale=lead_scale, **found._asdict())
    out.offsets = np.zeros(count, np.int64) + offsets
    fill_examples(ruleset.kernel, positions.record(), out)
    return found


def make_turns(network: FeatureNetwork, positions: Positions, places: np.ndarray) -> Turns:
    count, layer, parts, seats = len(places), network.value.layers[0], network.reader.most_parts, network.game.players
    shapes = (layer.shared,), (parts, layer.own), (parts, seats), (seats,), (2 * seats,)
    found = Turns(*(_zeros(count, *shape) for shape in shapes))
    fill_turns(network, positions.record(), Arrays(count=count, places=places, **found._asdict()))
    return found


def make_choices(network: FeatureNetwork, positions: Positions, places: np.ndarray, candidates: int) -> Choices:
    count, layer = len(places), network.policy.layers[0]
    found = Choices(_zeros(count, layer.shared), _zeros(count, candidates, layer.own), _zeros(count, candidates))
    fill_choices(
        network, positions.record(), Arrays(count=count, places=places, candidates=candidates, **found._asdict())
    )
    return found


@entry
def fill_examples(game: Kernel, store: Store, out: Arrays) -> None:
    players, actions = game.players, ints(MAX_CHOICES)
    for example in range(out.count):
        row = out.places[example]
        sample, state = store.samples[row], store.states + row * game.state_size
        inputs = tail(out.inputs, example * (game.observation_size + players))
        observer = (sample.mover + out.offsets[example]) % players
        if sample.fixed_seats >> observer & 1:  # it never searches from their seats
            observer = sample.mover
        observe(game, state, observer, inputs)
        mark_mover(game, state, observer, inputs)
        fill_values(sample.target, players, observer, tail(out.values, 2 * players * example))
        for index in range(legal_actions(game, state, actions) if observer == sample.mover else 0):
            cell = example * game.action_count + actions[index]
            out.legal[cell] = True
            out.hints[cell] = effect_of(game, state, actions[index], out.spare, out.lead_scale)
            out.policies[cell] = store.policies[row * store.width + index]


@rule
def fill_values(target: Array[Float32], players: int, first_seat: int, values: Array[Float32]) -> None:
    for place in range(players):
        seat = (first_seat + place) % players
        values[place], values[players + place] = target[seat], target[LEADS + seat]


@entry
def fill_turns(network: FeatureNetwork, store: Store, out: Arrays) -> None:
    game, tower, layer, now = network.game, network.value, network.value.layers[0], floats(VALUES)
    for example in range(out.count):
        sample, state = store.samples[out.places[example]], store.states + out.places[example] * game.state_size
        network.fixed_seats = sample.fixed_seats
        parts, first = read_position(network, state), example * network.reader.most_parts
        copy_bytes(tail(out.shared, example * layer.shared), tower.shared, 4 * layer.shared)
        copy_bytes(tail(out.rows, first * layer.own), tower.rows, 4 * layer.own * parts)
        for part in range(parts):
            out.owners[(first + part) * game.players + tower.owners[part]] = 1
        leads_now(game, state, network.lead_scale, now)
        for seat in range(game.players):
            out.leads[example * game.players + seat] = now[LEADS + seat]
        fill_values(sample.target, game.players, 0, tail(out.values, 2 * game.players * example))


@entry
def fill_choices(network: FeatureNetwork, store: Store, out: Arrays) -> None:
    game, tower, layer, actions = network.game, network.policy, network.policy.layers[0], ints(MAX_CHOICES)
    for example in range(out.count):
        state = store.states + out.places[example] * game.state_size
        policy = tail(store.policies, out.places[example] * store.width)
        count = legal_actions(game, state, actions)
        row = example * out.candidates
        read_choice(network, state, actions, count)
        copy_bytes(tail(out.shared, example * layer.shared), tower.shared, 4 * layer.shared)
        for index in range(count):
            if policy[index] and row < (example + 1) * out.candidates:
                copy_bytes(tail(out.rows, row * layer.own), tail(tower.rows, index * layer.own), 4 * layer.own)
                out.policies[row] = policy[index]
                row += 1
