"""Folders that the first release wrote, each from the config beside it: they open, and the same command goes on."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from durbar.experiments import balance, export_self_play, load_results, run, train, write_report
from durbar.experiments.cli.main import app

FIRST = Path(__file__).with_name("format-1")
TRIAL = {
    "game": "ra(players=2)",
    "agents": ["net(path=training/network.safetensors,simulations=4)", "mcts(simulations=10)"],
    "games": 4,
}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIRST, tmp_path / "stored"))


def assert_begins_as(name, results):
    expected = pd.read_csv(f"{name}.csv", dtype={"run_id": str})
    pd.testing.assert_frame_equal(results[expected.columns].head(len(expected)).astype(expected.dtypes), expected)


def test_a_trained_network_plays_as_it_did():
    pinned = TRIAL | {"agents": [TRIAL["agents"][0], "mcts(simulations=10,version=1)"]}
    results, expected = run(pinned, "again", workers=0), pd.read_csv("trial.csv")
    assert results[["score", "length"]].values.tolist() == expected[["score", "length"]].values.tolist()


def test_a_run_with_a_network_goes_on():
    results = run(TRIAL | {"games": 6}, "trial", workers=0)
    assert len(results) == 12
    assert_begins_as("trial", results)


def test_a_run_with_the_shipped_network_goes_on_with_its_version():
    Path("net.toml").write_text(Path("net.toml").read_text().replace("games = 4", "games = 8"))
    results = run("net.toml", "net", workers=0)
    assert len(results) == 32
    assert_begins_as("net", results)
    run("net.toml", "new", workers=0)
    assert ["version=3" in Path(name, "manifest.json").read_text() for name in ("net", "new")] == [False, True]


def test_training_resumes():
    before = pd.read_csv("training/curve.csv")
    Path("train.toml").write_text(Path("train.toml").read_text().replace("rounds = 4", "rounds = 5"))
    curve = train("train.toml", "training", workers=0)
    assert curve["round"].tolist() == [2, 4, 5]
    pd.testing.assert_frame_equal(curve[before.columns].head(2), before, check_dtype=False, rtol=1e-4)
    assert len(run(TRIAL, "retrained", workers=0)) == 8


def test_a_self_play_export_is_written_again_as_it_was():
    export_self_play("ra(players=2)", "again.parquet", games=1, agent="net(version=1,simulations=4)", workers=0)
    old, new = pq.read_table("self-play.parquet"), pq.read_table("again.parquet")
    assert json.loads(old.schema.metadata[b"durbar"])["format_version"] == 1
    assert new.select(old.column_names).schema.equals(old.schema)
    for name in "move", "seat", "observation", "legal", "action", "win":
        assert new[name].to_pylist() == old[name].to_pylist()


def test_a_balance_folder_resumes_to_the_same_figures():
    stored, shards = json.loads(Path("balance/balance.json").read_text()), set(Path("balance").rglob("*.parquet"))
    found = balance("balance.toml", "balance", workers=0)
    assert found.best == stored["best"]
    assert found.search["gap"].tolist() == pytest.approx([line["gap"] for line in stored["search"]])
    assert found.seats["win_rate"].tolist() == pytest.approx([line["win_rate"] for line in stored["seats"]])
    assert set(Path("balance").rglob("*.parquet")) == shards


def test_a_balance_folder_reports():
    page = write_report("balance").read_text("utf-8")
    assert "no other setting looked fairer" in page and "55.0%" in page


def test_a_run_with_a_users_bot_replays_from_its_own_copy_of_the_bot():
    Path("cautious.py").unlink()
    assert_begins_as("bot", load_results("bot"))
    assert CliRunner().invoke(app, ["replay", "bot", "3", "--trust", "--save", "game.json"]).exit_code == 0
    assert len(json.loads(Path("game.json").read_text())["actions"]) == pd.read_csv("bot.csv")["length"].iloc[-1]


def test_a_run_with_a_users_bot_goes_on():
    Path("bot.toml").write_text(Path("bot.toml").read_text().replace("games = 4", "games = 6"))
    results = run("bot.toml", "bot", workers=0)
    assert len(results) == 12
    assert_begins_as("bot", results)
