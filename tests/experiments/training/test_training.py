"""Training runs, with tiny budgets."""

import json
import pickle
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.agents import make_agent
from durbar.agents.networks.checkpoint import load_checkpoint, read_tensors
from durbar.agents.networks.dense import evaluate_observation
from durbar.agents.networks.records import Memory, dense_network
from durbar.agents.playing.selfplay import Style, self_play
from durbar.agents.registry import load_agent
from durbar.agents.searches.leaf import Leaf
from durbar.engine import InputError, load_game
from durbar.engine.compiled import address_of, dtype_of
from durbar.engine.games import any_game
from durbar.experiments import train
from durbar.experiments.cli.main import app
from durbar.experiments.hosting.parcel import Parcel
from durbar.experiments.training import tasks
from durbar.experiments.training.buffer import Ring
from durbar.experiments.training.general.learner import GeneralLearner
from durbar.experiments.training.plan import read_plan
from tests.vault import GAMBLE, JAMMED, ODDS, dealt

VAULT = {
    "game": "vault",
    "rounds": 80,
    "network": {"hidden": [32]},
    "self_play": {"tasks": 1, "positions": 512, "keep": 1, "simulations": 16, "blunders": 0.02, "trace": 0.2},
    "learner": {"batch": 128, "reuse": 2, "buffer": 4000, "learning_rate": 0.02},
    "evaluation": {"opponents": ["random"], "every": 40, "games": 300},
}
TINY_RA = """
game = "ra(players=2,components=tiles.toml)"
rounds = {rounds}
warm_start = 2
network = {{ hidden = [8] }}
self_play = {{ positions = 64, simulations = 2 }}
learner = {{ batch = 32, buffer = 1000 }}
evaluation = {{ every = {every}, games = 4, simulations = 0 }}
"""


def tiny_ra(folder, rounds, every=2):
    (folder / "tiles.toml").write_bytes(load_game("ra").ruleset.builtin_components().read_bytes())
    (folder / "train.toml").write_text(TINY_RA.format(rounds=rounds, every=every))
    return folder / "train.toml"


def steps_taken(folder):
    """What the optimiser's own counters say."""
    _, arrays = read_tensors(folder / "state.safetensors")
    return {int(values) for values in arrays.values() if values.dtype.kind == "i"}


@pytest.fixture(scope="module")
def trained(vault, tmp_path_factory):
    train(VAULT, folder := tmp_path_factory.mktemp("vault"), workers=0)
    return folder


def test_a_tiny_run_learns_the_codes_and_the_odds_from_nothing(vault, trained):
    memory, path = Memory(), trained / "network.safetensors"
    policy = make_agent(f"net(path={path},simulations=0)", vault)
    network = dense_network(vault.ruleset, load_checkpoint(path, any_game(vault)), memory.keep)
    for thief in range(3):
        for number in range(JAMMED):
            state = dealt(vault, thief, number)
            for digit in range(3):
                assert policy.step(state) == (number + digit) % 3
                state.apply_action((number + digit) % 3)
        jammed = dealt(vault, thief, JAMMED)
        assert policy.step(jammed) == GAMBLE
        for observer in range(3):
            evaluate_observation(network, judged := Leaf(state=address_of(jammed.position.state), observer=observer))
            assert np.roll(judged.values[:3], -thief) == pytest.approx([ODDS, 1 - ODDS, 0], abs=0.08)


def test_a_run_leaves_its_curve_and_a_summary(trained):
    curve, summary = pd.read_csv(trained / "curve.csv"), json.loads((trained / "summary.json").read_text())
    assert curve["round"].tolist() == [40, 80] and curve["positions"].iloc[-1] >= 80 * 512
    assert (curve["ci_low"] > 1 / 3).all() and curve["policy_loss"].is_monotonic_decreasing
    assert summary["config"]["rounds"] == summary["round"] == 80 and summary["cpu_seconds"] > 0
    assert (trained / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert len(list((trained / "networks").iterdir())) == 2


def test_a_resumed_run_carries_on_with_its_optimiser(vault, trained, tmp_path):
    for name in "state.safetensors", "manifest.json":
        (tmp_path / name).write_bytes((trained / name).read_bytes())
    curve = train(VAULT | {"rounds": 82}, tmp_path, workers=0)
    assert curve["round"].tolist() == [40, 80, 82] and curve["win_rate"].iloc[-1] > 0.4
    assert 80 * 8 in steps_taken(trained) and 82 * 8 in steps_taken(tmp_path)
    assert curve["policy_loss"].iloc[-1] < curve["policy_loss"].iloc[0]


def test_a_folder_that_holds_something_else_is_left_alone(vault, trained, tmp_path):
    before = {path: path.read_bytes() for path in trained.glob("*.*")}
    with pytest.raises(InputError, match="different experiment, with a change in seed"):
        train(VAULT | {"seed": 5}, trained, workers=0)
    assert before == {path: path.read_bytes() for path in trained.glob("*.*")}
    (tmp_path / "curve.csv").write_text("mine")
    with pytest.raises(InputError, match="holds no training run"):
        train(VAULT, tmp_path, workers=0)


def test_returns_blend_search_values_with_the_outcome(network_for):
    game = load_game("ra(players=2)")
    samples = self_play(game.ruleset, network_for(game), Style(simulations=2, trace=0.9), 1, games=1)[0].samples
    searched, count = samples["searched"], len(samples)
    for row in 0, count // 2, count - 1:
        weights = 0.1 * 0.9 ** np.arange(count - row)
        expected = weights @ searched[row:] + 0.9 ** (count - row) * samples["outcome"][row]
        assert samples["target"][row] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("most", [0, 7])
def test_self_play_draws_head_starts_on_top_of_the_games_own(network_for, most):
    game, style = load_game("ra(players=2,head_start_1=20)"), Style(simulations=2, head_starts=most)
    positions, _ = self_play(game.ruleset, network_for(game), style, 1, positions=20_000)
    firsts = np.unique(positions.samples["game"], return_index=True)[1]
    scores = positions.states[firsts].view(dtype_of(game.ruleset.state_type))["players"]["score"][:, 0, :2]
    drawn = scores - [10, 30]  # the rules start everyone on 10
    assert set(drawn[:, 0]) == set(drawn[:, 1]) == set(range(most + 1))
    assert (drawn[:, 0] != drawn[:, 1]).any() == bool(most)
    assert (drawn == 0).all(axis=1).mean() > 0.25  # the plain game stays common


def test_played_positions_travel_small_and_arrive_whole(network_for):
    game = load_game("maharaja(last_turn=3)")
    played = tasks.play(
        tasks.compiled_self_play, tasks.Job(Parcel(game), network_for(game), Style(simulations=2), positions=200), 1
    )
    arrived = pickle.loads(sent := pickle.dumps(played))
    assert len(sent) < played.rows.states.nbytes / 5
    assert arrived._replace(rows=None) == played._replace(rows=None)
    assert all(map(np.array_equal, arrived.rows, played.rows))


def test_the_buffer_keeps_the_latest_rows():
    ring = Ring(50)
    for first, last in (0, 70), (70, 100), (100, 130):
        ring.add([np.arange(200)], np.arange(first, last))
    assert set(ring.columns[0][ring.draw(2000, np.random.default_rng(0))]) == set(range(80, 130))


def test_a_network_can_start_from_one_for_another_player_count(network_for, saved):
    four, three = load_game("ra(players=4)"), load_game("ra(players=3)").ruleset
    earlier = network_for(four)
    config = {"game": three.spec, "rounds": 1, "network": {"hidden": [8], "start_from": str(saved(earlier))}}
    (inputs, _), (head, _) = GeneralLearner(read_plan(config)).earlier.layers
    assert np.array_equal(inputs[:-3], earlier.layers[0][0][: three.observation_size])
    assert np.array_equal(head, earlier.layers[1][0][:, [0, 1, 2, 4, 5, 6, *range(8, 9 + three.action_count)]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"minutes": 1}, "rounds and minutes both"),
        ({"game": "kuhn_poker", "search": {"simulations": 9}}, "a search would know what its seat cannot"),
        ({"warm_start": 81}, "cannot be 81"),
        ({"warm_start": 1}, "warm_start: there is no heuristic for vault"),
        ({"learner": {"learnig_rate": 1}}, "did you mean 'learning_rate'"),
        ({"network": {"hidden": []}}, "network, hidden"),
        ({"network": {"start_from": "gone.safetensors"}}, "no file"),
    ],
)
def test_a_bad_config_is_refused_before_anything_is_written(vault, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(VAULT | changes, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


def test_ray_trains_the_same_network_as_one_process(tmp_path):
    config, networks = tiny_ra(tmp_path, rounds=4), []
    for workers in "0", "2":
        out = tmp_path / workers
        result = CliRunner().invoke(app, ["train", str(config), "--out", str(out), "--workers", workers])
        assert result.exit_code == 0 and "Round 4" in result.output and "against heuristic" in result.output
        networks.append(load_agent(result.output.split(" as ")[-1], load_game("ra(players=2)")).network.layers)
    for one, other in zip(*networks, strict=True):
        assert one[0].any() and np.array_equal(one[0], other[0])


@pytest.mark.long
def test_a_killed_run_resumes(tmp_path):
    out, config = tmp_path / "out", tiny_ra(tmp_path, rounds=100_000, every=10)
    command = [Path(sys.executable).with_name("durbar"), "train", config, "--out", out, "--workers", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (out / "networks" / "round-000020.safetensors").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    reached = read_tensors(out / "state.safetensors")[0]["progress"]["round"]
    curve = train(tiny_ra(tmp_path, rounds=reached + 10, every=10), out, workers=0)
    assert curve["round"].tolist() == [2, *range(10, reached + 11, 10)]
    assert 4 * (reached + 10) in steps_taken(out)
