"""Tournaments on a real cluster of several nodes, on loopback."""

import os
import shutil
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

from durbar.engine import InputError
from durbar.engine.compiled.cache import cache_root
from durbar.engine.ra.game import Ra
from durbar.experiments import BotError, InterruptedRunError, load_table, run, train
from durbar.experiments.launcher import launch, precautions, private_home
from durbar.experiments.tournament import runner
from durbar.experiments.tournament.writer import Writer

BOTS = "tests.experiments.bots"
TOES = {"game": "tic_tac_toe", "games": 20, "seed": 1}


class Cluster:
    """A head that has no CPU, as on most real clusters, and nodes that come and go."""

    def __init__(self, folder):
        from ray.cluster_utils import Cluster

        self.folder, self.nodes, self.cache = folder, [], cache_root()
        with private_home(folder):
            self.ray = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False})
        self.address = self.ray.address

    def add(self, **environment):
        with private_home(self.folder), pytest.MonkeyPatch.context() as patch:
            for name, value in {"DURBAR_CACHE": str(self.cache), **environment}.items():
                patch.setenv(name, value)
            self.nodes.append(self.ray.add_node(num_cpus=1, object_store_memory=80 * 2**20))

    def lose(self):
        self.ray.remove_node(self.nodes.pop(0), allow_graceful=False)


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

    expected = run(config("raise") | {"on_fault": "forfeit"}, tmp_path / "here", workers=0).drop(columns="run_id")
    with launch(address=cluster.address):
        with pytest.raises(BotError, match=f"mine, in seat . of game .* {cause}"):
            run(config(how), tmp_path / "out")
        results = run(config(how) | {"on_fault": "forfeit"}, tmp_path / "out")
    pd.testing.assert_frame_equal(results.drop(columns="run_id"), expected)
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
        results.append(run(config, tmp_path / name / "games", **place).drop(columns="run_id"))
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
        ("experiments/cluster/workers", "build = lambda: '0.0.1'"),
    ):
        (tmp_path / f"old/durbar/{name}.py").write_text(text)
    cluster.add(PYTHONPATH=str(tmp_path / "old"))
    with pytest.raises(
        InputError, match=rf"node .*127.0.0.1.* has Durbar 0.0.1.*needs Durbar {metadata.version('durbar')}"
    ):
        run(config, tmp_path / "out", address=cluster.address)
    cluster.lose()


def test_a_bad_address_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot read the address"):
        run(TOES | {"agents": ["random"]}, tmp_path, address="nonsense")
