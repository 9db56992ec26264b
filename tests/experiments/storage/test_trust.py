"""Looking at someone else's folder runs none of their code unasked, and reads nothing outside it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.experiments import analyse, load_results, run, write_report
from durbar.experiments.cli.main import app
from durbar.experiments.replay.recover import stored_game
from durbar.experiments.storage.files import digest
from durbar.experiments.storage.runs import Run

BOT = """import pathlib, random
pathlib.Path("MARK").touch()
class Bot:
    def __init__(self, game, seat, seed, **_): self.random = random.Random(seed)
    def step(self, state): return self.random.choice(state.legal_actions())
"""


def durbar(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def edit(change):
    """As a sender could, who knows how to put the checksum right."""
    manifest = json.loads(Path("received/manifest.json").read_text())
    del manifest["checksum"]
    change(manifest)
    Path("received/manifest.json").write_text(json.dumps(manifest | {"checksum": digest(manifest)}))


@pytest.fixture(autouse=True)
def received(tmp_path, monkeypatch):
    """A run of a bot with a data file, of which only game 0 is recorded, on the desk of somebody else."""
    for who in "sender", "viewer":
        (tmp_path / who).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / who)
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"{who}-state"))
        if who == "sender":
            Path("marker.py").write_text(BOT)
            Path("weights.bin").write_text("1")
            agents = ["marker:Bot(path=weights.bin)", "random"]
            run({"game": "ra(players=2)", "agents": agents, "games": 4, "record_actions": 1}, "../viewer/received", 0)
    shutil.move(tmp_path / "sender", tmp_path / "far-away")
    Path("private.txt").write_text("PRIVATE line")
    del sys.modules["marker"]
    yield
    sys.modules.pop("marker", None)


def test_a_strangers_bot_runs_only_with_consent():
    write_report("received")
    assert durbar("replay", "received", 0).exit_code == 0  # from its stored actions
    with pytest.raises(InputError, match=r"bots/marker\.py.*--trust"):
        durbar("replay", "received", 1)
    with pytest.raises(InputError, match="--trust"):
        stored_game(Run("received"), 1, lambda question: "Run it?" not in question)
    assert not Path("MARK").exists()
    assert durbar("replay", "received", 1, "--trust").exit_code == 0 and Path("MARK").exists()


@pytest.mark.parametrize("how", ["run before", "at hand"])
def test_ones_own_bot_needs_no_consent_and_brings_nothing_along(tmp_path, monkeypatch, how):
    if how == "run before":
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "sender-state"))
    else:
        shutil.move(tmp_path / "far-away", tmp_path / "sender")
    Path("received/bots/pathlib.py").write_text("raise SystemExit('planted')")
    assert stored_game(Run("received"), 1).actions


def test_ones_own_bot_with_a_strangers_data_needs_consent():
    Path("marker.py").write_text(BOT)
    with pytest.raises(InputError, match=r"\(files/\w+/weights\.bin\)"):
        stored_game(Run("received"), 1)


@pytest.mark.parametrize(
    "change",
    [
        {"origin": "received/bots"},
        {"origin": "{here}/received/bots"},
        {"origin": "", "source_hash": ""},
        {"origin": "", "spec": "os:system"},
        {"origin": "", "source_hash": "", "spec": "model(evaluator=marker:Bot)"},
    ],
)
def test_an_edited_manifest_does_not_make_a_bot_trusted(change):
    edit(lambda m: m["variants"][0]["agents"][0].update({k: v.format(here=Path.cwd()) for k, v in change.items()}))
    with pytest.raises(InputError, match="--trust"):
        stored_game(Run("received"), 1)
    assert not Path("MARK").exists()


@pytest.mark.parametrize(
    "game",
    [
        "ra(components=private.txt)",
        "ra(Components=files/../../private.txt)",
        "misere(game=ra(components=private.txt))",
        "efg_game(filename=private.txt)",
    ],
)
def test_a_game_string_cannot_name_a_file_outside(game):
    edit(lambda manifest: manifest["variants"][0].update(game=game))
    Path("game.json").write_text(json.dumps({"game": game, "rules_version": 1, "actions": [], "agents": ["a", "b"]}))
    for command in (
        ["report", "received"],
        ["analyse", "received", "leads"],
        ["replay", "received", 0],
        ["replay", "game.json"],
    ):
        with pytest.raises(InputError, match=r"private\.txt', which is not one of its own"):
            durbar(*command)


def test_a_network_a_listed_file_or_a_link_cannot_lead_outside():
    edit(lambda manifest: manifest["variants"][0]["agents"][1].update(spec="net(path=private.txt)"))
    with pytest.raises(InputError, match="not one of its own"):
        stored_game(Run("received"), 1, True)
    edit(lambda manifest: manifest["files"].append("../private.txt"))
    with pytest.raises(InputError, match="leads outside"):
        write_report("received")
    shard = min(Path("received/results").iterdir())
    shard.symlink_to(shard.replace("elsewhere.parquet").resolve())
    for read in load_results, lambda folder: analyse(folder, "seats"):
        with pytest.raises(InputError, match="leads outside"):
            read("received")


def test_a_replay_does_not_import_a_module_that_came_with_it():
    Path("marker.py").write_text(BOT)
    Path("game.json").write_text(json.dumps({"game": "marker:Bot", "rules_version": 1, "actions": [], "agents": []}))
    with pytest.raises(InputError, match="--trust"):
        durbar("replay", "game.json")
    assert not Path("MARK").exists()
