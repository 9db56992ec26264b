"""A dense network as the judge of a game that has no compiled rules. Its head is as in `dense`, but for one thing: its
leads are what is yet to come, beyond those that it is shown.

Where something is hidden, a second tower, the *critic*, reads all the seats' inputs at once. Only training asks it.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pyspiel

from durbar.agents.networks.checkpoint import Checkpoint
from durbar.agents.networks.reading import Reader
from durbar.agents.networks.tower import Layers, Tower, climb, make_tower, outputs
from durbar.agents.searches.branches import (
    MOST_TRIED,
    Judge,
    Node,
    Payoffs,
    Policies,
    Views,
    log_softmax,
    padded_actions,
    rotated,
)
from durbar.engine.compiled import Array, Float32, address_of, copy_bytes, entry, tail
from durbar.engine.compiled.vectors import LANES, Lanes
from durbar.engine.games import AnyGame
from durbar.engine.inputs import InputError
from durbar.engine.kernel import TERMINAL

MAGNETISM = 0.5  # where the magnet lies, from even odds at 0 to the long average of the policy at 1


@entry
def run_rows(
    tower: Tower, inputs: Array[Float32], rows: int, wanted: Array[int], each: int, found: Array[Float32]
) -> None:
    """For each row, `each` of the head's outputs. Row by row, so that no result depends on the size of the batch."""
    width, head = tower.layers[0].own, Lanes()
    for row in range(rows):
        copy_bytes(tower.rows, tail(inputs, row * width), 4 * width)
        climb(tower, 1, 1)
        group = -1
        for cell in range(row * each, (row + 1) * each):
            if wanted[cell] // LANES != group:
                group = wanted[cell] // LANES
                outputs(tower, group, head)
            found[cell] = head.values[wanted[cell] % LANES]


class Head(Protocol):
    def outputs(self, inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """For each row of inputs, the outputs that its row of `wanted` lists."""


class Dense:
    def __init__(self, layers: Layers) -> None:
        self._tower = make_tower(layers, len(layers[0][0]), 1)

    def outputs(self, inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        found = np.empty(wanted.shape, np.float32)
        run_rows.native(*map(address_of, (self._tower, inputs, len(inputs), wanted, wanted.shape[1], found)))
        return found


def _first_tower(game: AnyGame, network: Checkpoint) -> Head:
    if not network.description.model:
        return Dense(network.layers)
    from durbar.agents.networks.model import ModelTower, model_for  # JAX is slow to import

    return ModelTower(model_for(game, network.description), network.weights)


class NetworkJudge(Judge):
    def __init__(self, game: AnyGame, network: Checkpoint) -> None:
        description = network.description
        assert description.reading is not None
        self.reading, self.players = description.reading, game.players
        self.actions = game.game.num_distinct_actions()
        # A model knows only the mover's view, and no leads unless it is after them.
        self.has_model = bool(description.model)
        lead_weight = 0 if self.has_model and not network.critic else description.search.lead_weight
        self.payoffs = Payoffs(game, description.objective, description.signed_scale, lead_weight)
        self.reader, self.tower = Reader(game, self.reading), _first_tower(game, network)
        self.takes_wins = self.reading.takes_wins
        self.values_apart = bool(self.reading.hinted or network.critic)

    def policies(self, nodes: Sequence[Node]) -> Policies:
        seats, leads = np.array([node.mover for node in nodes]), self._known_leads(nodes)
        inputs = self.reader.read([node.state for node in nodes], seats, seats, leads)
        actions, is_legal = padded_actions(nodes)
        if actions.max() >= self.actions:
            raise InputError(
                f"{self.payoffs.game.name} offers the action {actions.max()}, though its num_distinct_actions is "
                f"{self.actions}; a network needs that to be above every action"
            )
        hints = self._effects(nodes, is_legal, leads)
        self.reader.add_effects(inputs, effects := self.reader.effects(actions, hints), are_past=False)
        logs = self._logs(self.tower, inputs, actions, hints, is_legal)
        return Policies(logs, actions, hints, inputs, leads, self.reader.firsts(seats), effects)

    def _logs(
        self, tower: Head, inputs: np.ndarray, actions: np.ndarray, hints: np.ndarray, is_legal: np.ndarray
    ) -> np.ndarray:
        wanted = np.full((len(inputs), 1 + actions.shape[1]), 2 * self.players)
        wanted[:, 1:] += 1 + actions
        head = tower.outputs(inputs, wanted)
        return log_softmax(np.where(is_legal, head[:, 1:] + head[:, :1] * hints, -np.inf))

    def estimate(self, nodes: Sequence[Node], seats: np.ndarray, effects: np.ndarray | None) -> Views:
        if effects is None and self.reading.hinted:
            own = self.policies(nodes)
            return self._views(self.tower, own.inputs, own.leads, seats)
        leads, movers = self._known_leads(nodes), np.array([node.mover for node in nodes])
        seats = movers if self.has_model else seats
        inputs = self.reader.read([node.state for node in nodes], seats, movers, leads)
        if effects is not None:
            self.reader.add_effects(inputs, effects, are_past=True)
        return self._views(self.tower, inputs, leads, seats)

    def _views(self, tower: Head, inputs: np.ndarray, leads: np.ndarray, seats: np.ndarray) -> Views:
        players, firsts = self.players, self.reader.firsts(seats)
        head = tower.outputs(inputs, np.arange(2 * players)[None].repeat(len(inputs), axis=0))
        values = rotated(head.astype(float), -firsts, players)
        values[:, :players] = np.exp(log_softmax(values[:, :players]))
        values[:, players:] += leads
        return Views(values, inputs, leads, firsts)

    def _known_leads(self, nodes: Sequence[Node]) -> np.ndarray:
        if self.reading.shows_leads:
            return self.payoffs.leads_now([node.state for node in nodes])
        return np.zeros((len(nodes), self.players))

    def _effects(self, nodes: Sequence[Node], is_legal: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """As `effect_of` gives them for a compiled game."""
        hints, players = np.zeros(is_legal.shape), self.players
        if not self.reading.shows_effects:
            return hints
        children: list[pyspiel.State] = []
        for node in nodes:
            if len(node.legal) <= MOST_TRIED:
                children += node.make_children(node.legal).values()
        rows, columns = np.nonzero(is_legal & (is_legal.sum(axis=1, keepdims=True) <= MOST_TRIED))
        movers = np.array([node.mover for node in nodes])[rows]
        after = self.payoffs.leads_now(children) if self.reading.shows_leads else np.zeros((len(children), players))
        if ends := [index for index, child in enumerate(children) if child.current_player() == TERMINAL]:
            final = self.payoffs.final([children[index] for index in ends])
            after[ends] = final[:, players:] + final[:, :players] - 1 / players
        hints[rows, columns] = after[np.arange(len(children)), movers] - leads[rows, movers]
        return hints


class CriticJudge(NetworkJudge):
    """Its policy is the seat's own, and its values the critic's."""

    def __init__(self, game: AnyGame, network: Checkpoint, average: Checkpoint) -> None:
        super().__init__(game, network)
        self.critic, self.average = Dense(network.critic), _first_tower(game, average)

    def magnet(self, policies: Policies) -> np.ndarray:
        """A pull towards even odds alone steadies play, but leaves it loose enough to exploit."""
        is_legal = np.isfinite(policies.logs)
        return MAGNETISM * self._logs(self.average, policies.inputs, policies.actions, policies.hints, is_legal)

    def estimate(self, nodes: Sequence[Node], seats: np.ndarray, effects: np.ndarray | None) -> Views:
        players, states = self.players, [node.state for node in nodes]
        leads, movers = self.payoffs.leads_now(states), np.array([node.mover for node in nodes])
        inputs = np.hstack(
            [self.reader.read(states, (seats + place) % players, movers, leads) for place in range(players)]
        )
        return self._views(self.critic, inputs, leads, seats)
