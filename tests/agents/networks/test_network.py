"""The compiled forward pass, and networks' files."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from durbar.agents import make_agent
from durbar.agents.networks.checkpoint import load_checkpoint, tensor_file
from durbar.agents.networks.dense import evaluate_observation
from durbar.agents.networks.records import Memory, dense_network
from durbar.agents.networks.shipped import shipped_networks
from durbar.agents.playing.selfplay import Style, self_play
from durbar.agents.playing.selfplay.examples import make_examples
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import LEADS, Leaf
from durbar.engine import InputError, load_game
from durbar.engine.compiled import address_of
from durbar.engine.games import any_game
from durbar.experiments.tournament.duels import duel
from durbar.experiments.training.general.losses import head_of, read_head
from tests.playing import decision_near
from tests.vault import GAMBLE, dealt


@pytest.mark.parametrize(("spec", "hidden"), [("ra(players=5)", (130, 64, 7)), ("rajas", (70, 20))])
def test_compiled_inference_equals_the_jax_forward_pass(network_for, spec, hidden):
    game, memory = load_game(spec), Memory()
    seats, checkpoint = game.num_players(), network_for(game, hidden)
    positions, _ = self_play(game.ruleset, checkpoint, Style(simulations=2), seed=1, games=1)
    rows = np.arange(len(positions.samples))
    offsets = rows % 3 // 2
    batch = make_examples(game.ruleset, positions, rows, offsets)
    log_policy, log_wins, leads = map(np.asarray, read_head(head_of(checkpoint.layers, batch[0]), *batch[1:3]))
    assert batch.hints.any() and (batch.inputs[rows, -seats + (-offsets % seats)] == 1).all()
    network = dense_network(game.ruleset, checkpoint, memory.keep)
    for row in rows:
        observer, legal = (positions.samples["mover"][row] + offsets[row]) % seats, batch.legal[row]
        state, actions = address_of(positions.states[row]), np.flatnonzero(legal).tolist()
        evaluate_observation(network, leaf := Leaf(state=state, observer=observer, actions=actions, count=len(actions)))
        assert np.roll(leaf.values[:seats], -observer) == pytest.approx(np.exp(log_wins[row]), abs=1e-5)
        assert np.roll(leaf.values[LEADS : LEADS + seats], -observer) == pytest.approx(leads[row], abs=1e-4)
        assert leaf.priors[: legal.sum()] == pytest.approx(np.exp(log_policy[row, legal]), abs=1e-4)


def test_a_blank_advised_network_plays_as_the_heuristic(network_for, saved):
    for game in load_game("ra"), load_game("rajas"):
        net = make_agent(f"net(path={saved(network_for(game, scale=0, advice=1))},simulations=0)", game)
        for share in np.linspace(0, 0.9, 12):
            state = decision_near(game, share)
            assert net.step(state) == make_agent("heuristic(version=1)", game).step(state)


def test_a_stored_checkpoint_of_format_1_still_opens_and_plays(vault):
    """The file must never be made anew: it stands for the networks that users have trained."""
    net = make_agent(f"net(path={Path(__file__).with_name('vault-format-1.safetensors')},simulations=0)", vault)
    assert [net.step(dealt(vault, 1, number)) for number in range(4)] == [0, 1, 2, GAMBLE]


def test_a_checkpoint_survives_saving(network_for, saved):
    game = load_game("ra(players=3,track_size=5)")
    network = network_for(game, (5, 4), lead_scale=7.5)
    loaded = load_checkpoint(saved(network), any_game(load_game("ra(players=3)")))  # a variant may borrow it
    assert loaded.description == network.description and loaded.description.parameters["track_size"] == 5
    for got, wanted in zip(loaded.layers, network.layers, strict=True):
        assert np.array_equal(got[0], wanted[0]) and np.array_equal(got[1], wanted[1])


def test_files_that_do_not_fit_are_refused(network_for, saved, tmp_path):
    game = load_game("ra(players=4)")
    good = network_for(game)
    (weights, biases), head = good.layers

    def described(**changes):
        return replace(good, description=good.description.model_copy(update=changes)).to_bytes()

    files = {
        "ra with 3 players": network_for(load_game("ra(players=3)")).to_bytes(),
        "rajas with 4 players": network_for(load_game("rajas(players=4)")).to_bytes(),
        "version 99 of the rules": described(rules_version=99),
        "format version 4.*upgrade": tensor_file({"format_version": 4}, {"x": biases}),
        "is damaged": good.to_bytes()[:-1] + bytes([good.to_bytes()[-1] ^ 1]),
        "version 99 of the heuristic": described(advice=99),
        "is cut off": good.to_bytes()[:-9],
        "not a safetensors file": b"",
        "not written by Durbar": safetensors.numpy.save({"x": biases}),
        "holds no network": safetensors.numpy.save({"x": biases}, {"durbar": json.dumps({"format_version": 1})}),
        "inputs and .* outputs": replace(good, layers=[(weights[1:], biases), head]).to_bytes(),
        "layer 1 is missing or has the wrong shape": replace(
            good, layers=[(weights[:, 1:], biases[1:]), head]
        ).to_bytes(),
        "not finite": replace(good, layers=[(weights, biases * np.nan), head]).to_bytes(),
    }
    for message, data in files.items():
        (tmp_path / "bad.safetensors").write_bytes(data)
        with pytest.raises(InputError, match=f"bad.safetensors: .*{message}"):
            load_agent(f"net(path={tmp_path / 'bad.safetensors'})", game)


@pytest.mark.parametrize(
    ("game", "spec", "message"),
    [
        ("ra", "net(path=nowhere.safetensors)", "no such file"),
        ("ra", "net(path=x,version=1)", "give only one"),
        ("ra", "net(simulations=-1)", "simulations"),
        ("pig", "net", "no network is shipped for pig"),
    ],
)
def test_bad_parameters_are_refused(game, spec, message):
    with pytest.raises(InputError, match=message):
        load_agent(spec, load_game(game))


def test_search_settings_come_from_the_file_unless_given(network_for, saved):
    game = load_game("ra")
    path = saved(network_for(game, search={"sharpness": 7, "exploration": 3}))
    agent = load_agent(f"net(path={path},Exploration=2)", game)
    assert (agent.parameters["sharpness"], agent.parameters["exploration"]) == (7, 2)
    assert load_agent(agent.spec, game).parameters == agent.parameters


@pytest.mark.parametrize(
    "spec", [*(f"ra(players={n})" for n in range(2, 6)), *(f"rajas(players={n})" for n in range(2, 5)), "maharaja"]
)
def test_a_small_network_is_shipped_and_beats_the_baseline(spec):
    game = load_game(spec)
    net, baseline = load_agent("net(simulations=2)", game), load_agent("baseline", game)
    assert all(path.stat().st_size < 4_000_000 for one in shipped_networks(any_game(game)).values() for path in one)
    assert duel(net, baseline, 24, [1]).wins.mean() > 1 / game.num_players()
    with pytest.raises(InputError, match="no version 9; the newest is"):
        load_agent("net(version=9)", game)
