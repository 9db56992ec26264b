import random
from pathlib import Path

import numpy as np
import pytest

from durbar.agents.kinds.net import NetAgent
from durbar.agents.networks.checkpoint import Checkpoint, dense_shapes, describe
from durbar.agents.networks.judge import CriticJudge, NetworkJudge
from durbar.agents.networks.reading import fit_reading
from durbar.agents.playing.selfplay import Style
from durbar.agents.playing.selfplay.batched import BatchedSelfPlay
from durbar.agents.searches.branches import Node
from durbar.engine import InputError
from durbar.engine.games import playable
from durbar.experiments.training.general.losses import head_of, read_head
from tests.playing import decision_near

EXAMPLES = Path(__file__).parents[3] / "examples"


def network(spec, scale=1.0, **details):
    game, generator = playable(spec, folders=[EXAMPLES / "tricks", EXAMPLES / "scripts"]), np.random.default_rng(0)
    reading = fit_reading(game)
    towers = [
        [(np.float32(generator.normal(0, scale / shape[0] ** 0.5, shape)), np.zeros(shape[1], "f")) for shape in tower]
        for tower in dense_shapes(game, reading, [16])
    ]
    return game, Checkpoint(describe(game, reading=reading, **details), towers[0], critic=towers[1:] and towers[1])


@pytest.mark.parametrize("spec", ["connect_four", "leduc_poker(players=3)", "no_thanks:NoThanks"])
def test_it_plays_by_the_network_that_is_trained(spec):
    game, checkpoint = network(spec, lead_scale=30)
    node = Node.at(state := decision_near(game.game, 0.4))
    found, legal = NetworkJudge(game, checkpoint).policies([node]), np.array([state.legal_actions_mask()], bool)
    hints = np.zeros(legal.shape)
    hints[0, node.legal] = found.hints[0]
    assert found.logs[0] == pytest.approx(
        np.asarray(read_head(head_of(checkpoint.layers, found.inputs), legal, hints)[0])[legal], abs=1e-4
    )


def test_a_moves_effect_is_what_it_does_to_the_movers_lead():
    game, checkpoint = network("no_thanks:NoThanks", lead_scale=10, lowest_wins=True)
    state = game.game.new_initial_state()
    state.apply_action(state.string_to_action("20"))
    hints = NetworkJudge(game, checkpoint).policies([Node.at(state)]).hints[0]
    by_move = dict(zip(map(state.action_to_string, state.legal_actions()), hints, strict=True))
    assert by_move == pytest.approx({"take": -20 * 0.75 / 10, "pay": -1 * 0.75 / 10})


@pytest.mark.parametrize(("spec", "deals"), [("kuhn_poker", ([0, 1], [0, 2])), ("leduc_poker", ([3, 0], [3, 5]))])
def test_its_policy_does_not_depend_on_a_rivals_hand(spec, deals):
    game, checkpoint = network(spec, draws_moves=True)
    bot = NetAgent(game.game, {"simulations": 0}, checkpoint).bot(0, 0)
    one, other, swapped = (bot.step_with_policy(game.after(deal))[0] for deal in (*deals, deals[0][::-1]))
    assert one == other != swapped
    with pytest.raises(InputError, match="a search would see the hidden information"):
        NetAgent(game.game, {"simulations": 1}, checkpoint)


def test_search_on_a_network_that_knows_nothing_finds_a_fork():
    """After x in two opposite corners and o in the middle, o loses from either of the other corners."""
    game, checkpoint = network("tic_tac_toe", scale=0)
    found = NetAgent(game.game, {"simulations": 300}, checkpoint).best_first.run(
        game.after([0, 4, 8]), random.Random(0)
    )
    assert [1, 2, 3, 5, 6, 7][found.policy.argmax()] in (1, 3, 5, 7)
    assert found.values[[1, 4], 1].max() < 0.2 and found.values[found.policy.argmax(), 1] == pytest.approx(0.5, abs=0.1)


def test_search_weighs_every_outcome_of_a_roll():
    """With 0 of 3 points, four faces win at once and a 2 leaves one to go, of which a blank network thinks 1/2."""
    game, checkpoint = network("pig(winscore=3)", scale=0)
    found = NetAgent(game.game, {"simulations": 1}, checkpoint).best_first.run(game.after([]), random.Random(0))
    assert found.values[:, 0] == pytest.approx([4 / 6 + 2 / 6 * 0.5, 0.5])


def test_self_plays_returns_are_unbiased_however_wrong_its_values_are():
    """Random play in tic-tac-toe: x wins 737 of 1,260 and draws 160."""
    game, checkpoint = network("tic_tac_toe", scale=3)
    checkpoint.layers[-1][0][:, 2 * game.players :] = 0
    judge = NetworkJudge(game, checkpoint)
    judge.takes_wins = False
    lessons = BatchedSelfPlay(judge, Style(simulations=1, sharpness=0.0, trace=1.0), 0).play(12_000, 7.6)
    at_start = lessons.values[np.isfinite(lessons.targets).all(axis=1), 0]
    assert at_start.mean() == pytest.approx(
        (737 + 80) / 1260, abs=3 * float(at_start.std()) / len(at_start) ** 0.5 + 0.01
    )


def test_a_blunder_takes_nothing_from_the_value_of_a_won_position():
    game, checkpoint = network("tic_tac_toe", scale=0)
    judge = NetworkJudge(game, checkpoint.searching(lead_weight=0))
    judge.takes_wins = False
    lessons = BatchedSelfPlay(judge, Style(simulations=9, sharpness=1000.0, blunders=0.5), 0).play(500, 7.6)
    is_legal = np.isfinite(lessons.targets)
    # Its values are all 1/2, so with no forced move ahead only a win can make another move look bad.
    can_win = (is_legal & (lessons.targets < -20)).any(axis=1) & (is_legal.sum(axis=1) > 2)
    assert can_win.sum() > 50 and lessons.values[can_win, :2].max(axis=1) == pytest.approx(1)


def test_with_hidden_hands_a_policy_is_pulled_halfway_to_its_average():
    (game, latest), (_, average) = network("kuhn_poker"), network("kuhn_poker", scale=0)
    average.layers[-1][1][-1] = 3  # it likes to bet
    lessons = BatchedSelfPlay(CriticJudge(game, latest, average), Style(simulations=1, sharpness=0.0, memory=0), 0)
    assert np.diff(lessons.play(50, 2.3).targets) == pytest.approx(1.5, abs=0.01)
