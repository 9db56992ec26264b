"""A script's network, in another variant. A house rule's is in tests/experiments/cli/test_starting.py."""

import numpy as np
import pytest

from durbar.agents.networks.checkpoint import Checkpoint, dense_shapes, describe, load_checkpoint
from durbar.agents.networks.judge import NetworkJudge
from durbar.agents.networks.reading import Reader, fit_reading
from durbar.agents.searches.branches import Node
from durbar.engine.games import any_game
from tests.engine.scripting import after, written

BIDS = """
from durbar.engine import Script


class Bids(Script):
    least: int = 2
    most: int = 4

    def set_up(self):
        self.bids = []

    def turn(self):
        bid = yield self.choose(len(self.bids) % 2, range(self.least, self.most + 1))
        self.bids.append(bid)

    def is_over(self):
        return len(self.bids) == 3

    def view(self, seat):
        return {"last": self.bids[-1] if self.bids else None, "made": set(self.bids)}
"""


def test_a_position_that_both_variants_have_gets_the_same_logits(tmp_path):
    old, new = (any_game(written(tmp_path, BIDS, parameters=given)) for given in ("", "(least=0,most=20)"))
    reading, random = fit_reading(old), np.random.default_rng(0)
    layers = [(random.normal(size=shape), random.normal(size=shape[1])) for shape in dense_shapes(old, reading, [4])[0]]
    (tmp_path / "net").write_bytes(Checkpoint(describe(old, reading=reading), layers).to_bytes())

    def logits(game):
        network, state = load_checkpoint(tmp_path / "net", game), after(game.game, 4, 3)
        (first, first_biases), (head, biases) = network.layers
        seats = np.zeros(1, int)
        inputs = Reader(game, network.description.reading).read([state], seats, seats, np.zeros((1, 2)))
        found = ((inputs @ first + first_biases) @ head + biases)[0, 5:]
        return {state.action_to_string(action): found[action] for action in state.legal_actions()}

    before, carried = logits(old), logits(new)
    assert {bid: carried[bid] for bid in before} == pytest.approx(before, abs=1e-4) and carried["20"] == 0
    assert not load_checkpoint(tmp_path / "net", new).knows(new)


def test_a_network_that_is_told_each_moves_effect_judges_alike_in_both(tmp_path):
    scored = BIDS.replace("self.bids.append(bid)", "self.bids.append(bid)\n        self.points[0] += bid")
    scored = scored.replace('{"last"', '{"made before": set(self.bids[:-1]), "last"').replace(
        "most: int = 4", "most: int = 8"
    )
    old, new = (any_game(written(tmp_path, scored, parameters=given)) for given in ("", "(least=0)"))
    reading, random = fit_reading(old), np.random.default_rng(0)
    assert reading.hinted and reading.quiet
    layers = [(random.normal(size=shape), random.normal(size=shape[1])) for shape in dense_shapes(old, reading, [4])[0]]
    (tmp_path / "net").write_bytes(Checkpoint(describe(old, reading=reading, lead_scale=9), layers).to_bytes())

    def leads(game):
        judge = NetworkJudge(game, load_checkpoint(tmp_path / "net", game))
        effects = judge.policies([Node.at(after(game.game, 4))]).effects
        nodes, seats = [Node.at(after(game.game, 4, 3))], np.zeros(1, int)
        return [judge.values(nodes, seats, told)[0][0, 2] for told in (None, effects, 0 * effects)]

    assert leads(new) == pytest.approx(leads(old), abs=1e-3) and len(set(leads(old))) == 3
