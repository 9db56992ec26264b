"""Tournaments on a real cluster of several nodes, on loopback."""

import os
import shutil
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

from durbar.engine import InputError
from durbar.engine.adapter.openspiel import GAMES
from durbar.engine.ra.game import Ra
from durbar.experiments import BotError, InterruptedRunError, load_table, run, train
from durbar.experiments.cluster import workers
from durbar.experiments.launcher import launch, precautions
from durbar.experiments.tournament import runner
from durbar.experiments.tournament.writer import Writer
from tests.experiments import bots
from tests.experiments.cluster.nodes import Cluster

BOTS = "tests.experiments.bots"
HOG = Path(__file__).parents[3] / "examples/hog/hog.py"
IDS = ["run_id", "agent_id"]  # which differ with a bot's parameters, or the times in a network's file
TOES = {"game": "tic_tac_toe", "games": 20, "seed": 1}


@pytest.fixture(scope="module")
def head():
    with precautions() as folder:
        cluster = Cluster(folder)
        yield cluster
        cluster.ray.shutdown()


@pytest.fixture
def cluster(head):
    if not head.nodes:
        head.add()
    return head


def test_bots_and_components_reach_nodes_that_cannot_see_them(cluster, tmp_path, monkeypatch):
    desk = tmp_path / "desk"
    desk.mkdir()
    shutil.copy(Path(__file__).parent.with_name("bots.py"), desk / "mine.py")
    (desk / "secret.py").write_text("not imported, so not sent")
    (desk / "ra.toml").write_text(Ra.builtin_components().read_text().replace("gold = 3", "gold = 9"))
    (desk / "c.toml").write_text(
        'game = "ra(players=2,components=ra.toml)"\nagents = ["mine:Steady", "heuristic"]\ngames = 6'
    )
    expected, start_workers = run(desk / "c.toml", tmp_path / "here", workers=0), runner.start_workers

    def hide_the_desk(*arguments):
        shutil.rmtree(desk)
        return start_workers(*arguments)

    monkeypatch.setattr(runner, "start_workers", hide_the_desk)
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    environment = dict(os.environ)
    pd.testing.assert_frame_equal(run(desk / "c.toml", tmp_path / "there"), expected)
    assert [path.name for path in (tmp_path / "there/bots").iterdir()] == ["mine.py"]
    assert dict(os.environ) == environment


@pytest.mark.parametrize(
    ("game", "agent"),
    [
        ("tricks:Tricks(players=2)", "ismcts(simulations=3)"),
        ("hog:Hog(goal=20)", "model(evaluator=net:load,path=w.txt)"),
    ],
)
def test_users_games_and_models_reach_nodes_that_cannot_see_them(cluster, tmp_path, monkeypatch, game, agent):
    (desk := tmp_path / "desk").mkdir()
    for name in "hog", "tricks":
        shutil.copy(HOG.parents[1] / name / f"{name}.py", desk)
    (desk / "w.txt").write_text("0.1")
    (desk / "net.py").write_text(
        "def load(game, path):\n"
        "    limit = float(open(path).read())\n"
        "    return lambda seen, legal: ((seen[:, :1] > limit) * [-2, 2] + [1, 0], seen[:, 1:3])"
    )
    (desk / "c.toml").write_text(f'game = "{game}"\nagents = ["{agent}", "random"]\ngames = 8')
    expected, start_workers = run(desk / "c.toml", tmp_path / "here", workers=0), runner.start_workers
    monkeypatch.setattr(runner, "start_workers", lambda *arguments: shutil.rmtree(desk) or start_workers(*arguments))
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    pd.testing.assert_frame_equal(run(desk / "c.toml", tmp_path / "there"), expected)


def test_a_killed_worker_costs_no_game_and_the_callers_ray_is_left_running(cluster, tmp_path):
    config = TOES | {"agents": [f"{BOTS}:killer(marker={tmp_path / 'marker'})", "random"]}
    expected = run(config, tmp_path / "unbroken", workers=0)
    (tmp_path / "marker").touch()
    with launch(address=cluster.address) as ray:
        pd.testing.assert_frame_equal(run(config, tmp_path / "out"), expected)
        assert ray.is_initialized() and not (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    ("how", "cause"), [("crash", "crashed its process .exit status 7"), ("freeze", "took more than 1 s")]
)
def test_a_bot_that_crashes_or_hangs_is_named_or_forfeits(cluster, tmp_path, how, cause):
    def config(how):
        return TOES | {
            "agents": ["random", {"name": "mine", "spec": f"{BOTS}:Faulty(how={how})"}],
            "move_seconds": 1,
            "games": 8,
        }

    expected = run(config("raise") | {"on_fault": "forfeit"}, tmp_path / "here", workers=0).drop(columns=IDS)
    with launch(address=cluster.address):
        with pytest.raises(BotError, match=f"mine, in seat . of game .* {cause}"):
            run(config(how), tmp_path / "out")
        results = run(config(how) | {"on_fault": "forfeit"}, tmp_path / "out")
    pd.testing.assert_frame_equal(results.drop(columns=IDS), expected)
    assert load_table(tmp_path / "out", "faults")["cause"].str.contains(cause).all()


def test_self_play_and_the_network_that_it_makes_run_on_two_nodes(cluster, tmp_path):
    cluster.add()
    sizes = {"self_play": {"positions": 200}, "learner": {"batch": 64}, "evaluation": {"games": 4}}
    training = {"game": "ra(players=2)", "rounds": 3, "warm_start": 1, "network": {"hidden": [16]}, **sizes}
    results = []
    for name, place in ("there", {"address": cluster.address}), ("here", {"workers": 0}):
        train(training, tmp_path / name, **place)
        agents = [{"name": "net", "spec": f"net(path={tmp_path / name}/network.safetensors,simulations=2)"}, "random"]
        config = {"game": "ra(players=2)", "agents": agents, "games": 20}
        results.append(run(config, tmp_path / name / "games", **place).drop(columns=IDS))
    cluster.lose()
    pd.testing.assert_frame_equal(*results)


def test_a_run_outlives_its_only_node_when_another_joins(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 300)
    config = {"game": "ra", "agents": ["heuristic", "baseline"], "games": 2000, "wait_seconds": 60}
    store = Writer.add

    def store_then_swap_nodes(writer, batch):
        monkeypatch.setattr(Writer, "add", store)
        store(writer, batch)
        cluster.lose()
        cluster.add()

    monkeypatch.setattr(Writer, "add", store_then_swap_nodes)
    results = run(config, tmp_path / "out", address=cluster.address)
    pd.testing.assert_frame_equal(results, run(config, tmp_path / "unbroken", workers=0))


def test_a_run_with_no_workers_says_so_and_a_node_of_another_version_is_named(cluster, tmp_path, capsys):
    cluster.lose()
    config = TOES | {"agents": ["random"], "wait_seconds": 1}
    with pytest.raises(InterruptedRunError, match="no workers left"):
        run(config, tmp_path / "out", address=cluster.address)
    assert "no workers left; waiting 1 s" in capsys.readouterr().err
    (tmp_path / "old/durbar/experiments/cluster").mkdir(parents=True)
    for name, text in (
        ("__init__", ""),
        ("experiments/__init__", ""),
        ("experiments/cluster/code", "describe = lambda package: 'Durbar 0.0.1'"),
    ):
        (tmp_path / f"old/durbar/{name}.py").write_text(text)
    cluster.add(PYTHONPATH=str(tmp_path / "old"))
    with pytest.raises(
        InputError, match=rf"node .*127.0.0.1.* has Durbar 0.0.1.*needs Durbar {metadata.version('durbar')}"
    ):
        run(config, tmp_path / "out", address=cluster.address)
    cluster.lose()


@pytest.mark.long
def test_a_node_with_another_copy_of_a_plugin_is_named(head, tmp_path, monkeypatch):
    for place, text in ("ours", ""), ("theirs", "# an older copy\n"):
        (tmp_path / place / "hog-1.dist-info").mkdir(parents=True)
        (tmp_path / place / "hog-1.dist-info/entry_points.txt").write_text("[durbar.games]\nhog = hog:Hog\n")
        (tmp_path / place / "hog-1.dist-info/METADATA").write_text("Name: hog\nVersion: 1\n")
        (tmp_path / place / "hog.py").write_text(text + HOG.read_text())
    head.add(PYTHONPATH=str(tmp_path / "theirs"))
    monkeypatch.syspath_prepend(tmp_path / "ours")
    try:
        with pytest.raises(InputError, match=r"node .* has hog with the hash .*, but this run needs hog with"):
            run({"game": "hog", "agents": ["random"], "games": 4}, tmp_path / "out", address=head.address)
    finally:
        head.lose()
        del GAMES["hog"], sys.modules["hog"]


def demand(cluster):
    """What an autoscaler would see: the CPUs that tasks wait for, and those that have been requested outright."""
    from ray._raylet import GcsClient
    from ray.autoscaler.v2.sdk import get_cluster_resource_state

    state = get_cluster_resource_state(GcsClient(cluster.address))
    requested = [request for asked in state.cluster_resource_constraints for request in asked.resource_requests]
    return [sum(request.count for request in requests) for requests in (state.pending_resource_requests, requested)]


def comes_true(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


@pytest.mark.parametrize(("flags", "cpus"), [pytest.param(["--workers", "40"], 40, marks=pytest.mark.long), ([], 64)])
def test_the_demand_for_cpus_ends_with_a_driver_that_is_killed(head, tmp_path, flags, cpus):
    while head.nodes:
        head.lose()
    words = ["run", "--game", "tic_tac_toe", "--agent", "random", "--games", "1000", "--out", tmp_path, *flags]
    with subprocess.Popen([Path(sys.executable).with_name("durbar"), *words, "--address", head.address]) as driver:
        try:
            assert comes_true(lambda: demand(head) == [cpus, 0]), demand(head)
        finally:
            driver.kill()
    assert comes_true(lambda: demand(head) == [0, 0]), demand(head)


@pytest.mark.parametrize(("limit", "gpus"), [(2, 0), pytest.param(None, 0.5, marks=pytest.mark.long)])
def test_a_limit_or_a_share_of_a_gpu_caps_the_tasks_that_run_at_once(head, limit, gpus):
    head.add(cpus=3, gpus=1)  # Ray only counts GPUs, so there need be none
    with workers.start_workers(limit, head.address, gpus=gpus) as pool:
        for _ in range(9):
            pool.submit(bots.nap, 0.4)
        naps, count = pool.collect_all(), pool.count
    head.lose()
    assert count == 2 == max(sum(start <= moment < end for start, end, _ in naps) for moment, _, _ in naps)
    assert len(naps) == 9 and len({process for *_, process in naps}) <= 3


@pytest.mark.long
def test_a_task_that_is_killed_for_memory_is_not_retried_without_end(head, monkeypatch):
    head.add(RAY_memory_usage_threshold="0.001", RAY_min_memory_free_bytes="-1")
    monkeypatch.setattr(workers, "RETRIES", 1)
    with (
        pytest.raises(InterruptedRunError, match=r"lost 2 times \(its node ran out of memory"),
        workers.start_workers(address=head.address) as pool,
    ):
        pool.submit(bots.nap, 60)
        pool.collect_all()
    head.lose()


@pytest.mark.parametrize(
    ("address", "message"), [("nonsense", "cannot read the address"), ("ray://127.0.0.1:10001", "Ray Client's")]
)
def test_a_bad_address_is_refused(tmp_path, address, message):
    with pytest.raises(InputError, match=message):
        run(TOES | {"agents": ["random"]}, tmp_path, address=address)
