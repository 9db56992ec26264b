"""Folders that the second release wrote: they open, and the same command goes on.

Their plots are left out, and the folder of the user's code is given as /home/user/bots. Each CSV or JSON beside a
folder is what that release gave for it.
"""

import json
import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from durbar.agents.networks import shipped
from durbar.engine import InputError, load_position
from durbar.experiments import (
    adapt,
    assess,
    balance,
    exploit,
    export_self_play,
    load_results,
    run,
    train,
    tune,
    worth,
    write_report,
)

SECOND = Path(__file__).with_name("format-2")
NETWORKS = ["dense", "advice", "features"]


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SECOND, tmp_path / "stored"))


def released(name):
    return json.loads((SECOND / name).read_text())


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def assert_begins_as(name, results):
    expected = pd.read_csv(f"{name}.csv", dtype={"run_id": str})
    pd.testing.assert_frame_equal(results[expected.columns].head(len(expected)).astype(expected.dtypes), expected)


def assert_keeps_its_games(name):
    for path in (SECOND / name).rglob("*.parquet"):
        assert pq.read_table(path.relative_to(SECOND)).equals(pq.read_table(path))


def assert_has(found, attributes):
    """Those that the release's docs show."""
    assert [name for name in attributes.split() if not hasattr(found, name)] == []


@pytest.mark.parametrize(("name", "rows"), [("run", 24), ("bot", 12)])
def test_a_run_opens_and_goes_on(name, rows):
    assert_begins_as(name, load_results(name))
    assert released(f"{name}/manifest.json")["run_id"] in write_report(name).read_text("utf-8")
    edit(f"{name}.toml", "games = 4", "games = 6")
    results = run(f"{name}.toml", name, workers=0)
    assert len(results) == rows
    assert_begins_as(name, results)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_plays_as_it_did(name):
    agents = [f"net(path={name}/network.safetensors,simulations=4)", "heuristic(version=1)"]
    assert_begins_as(name, run({"game": "ra(players=2)", "agents": agents, "games": 4}, "out", workers=0))


@pytest.mark.parametrize("name", ["dense", "features"])
def test_training_goes_on(name):
    before = pd.read_csv(f"{name}/curve.csv")
    edit(f"{name}.toml", "rounds = 2", "rounds = 3")
    curve = train(f"{name}.toml", name, workers=0)
    assert curve["round"].tolist() == [1, 2, 3]
    pd.testing.assert_frame_equal(curve[before.columns].head(2), before, check_dtype=False, rtol=1e-4)


def test_an_assessment_reports_and_goes_on():
    assert "heuristic" in write_report("assess").read_text("utf-8")
    found = assess("ra(players=2)", "assess", ["random", "heuristic"], 20, workers=0)
    expected = [line["win_rate"] for line in released("assess/assessment.json")["seats"]]
    assert found.seats["win_rate"].tolist() == pytest.approx(expected)
    assert_has(found, "verdict findings seats edges ratings duels more_games seat_names")
    assert_keeps_its_games("assess")


def test_a_balance_reports_and_goes_on():
    expected = released("balance/balance.json")
    assert "track_size=4" in write_report("balance").read_text("utf-8")
    found = balance("balance.toml", "balance", workers=0)
    assert found.best == expected["best"]
    assert found.seats["win_rate"].tolist() == pytest.approx([line["win_rate"] for line in expected["seats"]])
    assert_has(found, "best settings findings search confirmation seats fall check")
    assert_keeps_its_games("balance")


def test_a_study_of_worth_reports_and_goes_on():
    assert "pharaoh" in write_report("worth").read_text("utf-8")
    expected = pd.DataFrame(released("worth/worth.json")["table"]).set_index(["kind", "thing", "period"])
    found = worth("ra(players=2)", "worth", "heuristic", 50, workers=0).set_index(expected.index.names)
    assert found["points"].to_dict() == pytest.approx(expected["points"].to_dict())
    assert worth("ra(players=2)", "worth", "heuristic", 100, workers=0)["games"].max() == 100
    assert_keeps_its_games("worth")


def test_a_best_response_to_a_users_game_goes_on():
    game, expected = "hog:Hog(players=2,goal=20)", released("exploit/exploit.json")
    found = exploit(game, "random", "exploit", 1, workers=0, games=20, simulations=0)
    assert (found.win_rate, found.games) == (expected["win_rate"], 20)
    assert_has(found, "agent win_rate ci_low ci_high games start_win_rate findings")
    exploit(game, "random", "exploit", 2, workers=0, games=20, simulations=0)
    assert pd.read_csv("exploit/training/curve.csv")["round"].tolist() == [1, 2]


def test_work_that_began_with_version_2_goes_on_with_it():
    """`net` was version 2 then."""
    variant = "ra(players=2,track_size=4)"
    worth("ra(players=2)", "worth-net", "net(version=2)", 50, workers=0)
    assert worth("ra(players=2)", "worth-net", "net", 50, workers=0)["games"].max() == 50
    assert "version=2" in json.loads(Path("worth-net/worth.json").read_text())["command"]
    first = adapt(variant, "adapted", agent="net(version=2)", rounds=1, workers=0)
    assert adapt(variant, "adapted", rounds=1, workers=0) == first


def test_a_best_response_that_began_with_version_2_goes_on_with_it(monkeypatch):
    probe = partial(exploit, "ra(players=2)", "net(simulations=0)", "probe", 1, workers=0, games=8, simulations=0)
    with monkeypatch.context() as then:
        then.setattr(shipped, "shipped_networks", lambda game, real=shipped.shipped_networks: {2: real(game)[2]})
        first = probe()
    assert probe().win_rate == first.win_rate


def test_tuning_goes_on_to_the_same_weights():
    found = tune("ra(players=2)", generations=2, population=4, games=20, confirm=40, out="tune", workers=0)
    assert found.weights == pytest.approx(released("tune/summary.json")["weights"], rel=1e-3)


def test_a_self_play_export_is_written_again_as_it_was():
    export_self_play("ra(players=2)", "again.parquet", games=1, agent="net(version=2,simulations=4)", workers=0)
    old, new = pq.read_table("self-play.parquet"), pq.read_table("again.parquet")
    assert new.select(old.column_names).schema.equals(old.schema)
    for name in "move", "seat", "observation", "legal", "action", "win":
        assert new[name].to_pylist() == old[name].to_pylist()


@pytest.mark.parametrize("game", ["ra", "rajas", "maharaja"])
def test_a_position_opens(game):
    view = json.loads(json.dumps(load_position(f"{game}-position.toml").view()))
    assert view.items() >= released(f"{game}-position.json").items()


def test_an_unfinished_export_goes_on_with_its_network_and_no_other():
    export = partial(export_self_play, "ra(players=2,ra_limit=2)", "unfinished.parquet", games=2, workers=0)
    (part,) = Path("unfinished.parquet.parts").glob("*.parquet")
    stored = pq.read_table(part)
    with pytest.raises(InputError, match="a change in the agent"):
        export(agent="net(version=1,simulations=2)")
    assert export(agent="net(simulations=2)") == len(stored)
    assert pq.read_table("unfinished.parquet")["action"].equals(stored["action"])
