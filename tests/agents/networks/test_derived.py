"""Features that are derived from a compiled game's observation."""

from pathlib import Path

import numpy as np
import pytest

from durbar.agents.networks.checkpoint import Checkpoint, describe, feature_shapes, features_of
from durbar.agents.networks.derived import find_seat_inputs
from durbar.agents.networks.records import Memory, feature_network
from durbar.agents.playing.selfplay import Style, self_play
from durbar.agents.playing.selfplay.examples import make_choices, make_turns
from durbar.engine.adapter.position import Position
from durbar.engine.games import playable
from durbar.engine.ra.observation import Observation, SeatObservation

HOG = Path(__file__).parents[3] / "examples" / "hog"


def test_the_inputs_that_every_seat_has_are_found():
    first, each = Observation.seats.offset // 4, len(bytes(SeatObservation())) // 4
    found = find_seat_inputs(playable("ra(players=3)"))

    def places(field):
        return [first + seat * each + getattr(SeatObservation, field).offset // 4 for seat in range(3)]

    assert all(places(field) in found for field in ("suns_left", "epoch_points", "prospect"))
    assert places("lead") not in found  # which is over the observer, and so differs with who looks
    assert np.min(found) >= first and len(np.unique(found)) == np.size(found)


def test_each_seat_and_each_action_has_its_row():
    game, memory = playable("hog:Hog(players=3)", folders=[HOG]), Memory()
    seats = find_seat_inputs(game)
    assert seats == [[1, 2, 3]]  # the turn's total comes first, and then the scores
    shapes = feature_shapes(features_of(game.ruleset, seats), [4], [4])
    towers = [[(np.zeros(shape, "f"), np.zeros(shape[1], "f")) for shape in tower] for tower in shapes]
    network = Checkpoint(describe(game, features=1, seat_inputs=seats, lead_scale=10), *towers)
    kept, _ = self_play(game.ruleset, network, Style(simulations=2, turns=1, blunders=0.5), seed=1, games=1)
    reader, places = feature_network(game.ruleset, network, memory.keep), np.arange(len(kept.samples))
    turns = make_turns(reader, kept, places)
    for place, state in enumerate(kept.states):
        position = Position(game.ruleset, state.tobytes())
        scores = np.array(position.state.scores[:3])
        after_mover = np.eye(3)[(np.arange(3) - position.mover) % 3]
        assert turns.rows[place] == pytest.approx(
            np.c_[np.zeros(3), (scores - scores.mean()) / 10, after_mover, scores / 100], abs=1e-5
        )
    choices = make_choices(reader, kept, np.flatnonzero(kept.samples["teaches_policy"]), 2)
    assert (choices.rows[..., 2:] == np.eye(2)).all() and choices.rows[..., 1].any()
