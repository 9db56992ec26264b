import json
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from durbar.experiments import BotError, progress, run, status
from durbar.experiments.cli.main import app
from durbar.experiments.storage import activity
from durbar.experiments.storage.folder import Folder
from durbar.experiments.tournament.writer import Writer

STORED = Path(__file__).parents[2] / "stored"
PIG = {"game": "pig(winscore=10)", "agents": ["random"], "games": 40}
RUN = "run --game 'pig(winscore=10)' --agent random --games 40 --workers 0 --out 'runs/a b'"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def durbar(line):
    return CliRunner().invoke(app, shlex.split(line.removeprefix("durbar ")))


def listed():
    return {work["path"]: work for work in json.loads(durbar("status --json").output)}


def test_an_interrupted_run_is_finished_by_the_command_that_is_shown(monkeypatch):
    add = Writer.add

    def add_once(writer, batch):
        if writer.games:
            raise KeyboardInterrupt
        add(writer, batch)

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "add", add_once)
        durbar(RUN)
        with pytest.raises(KeyboardInterrupt):
            run(PIG, "runs/python", workers=0)
    found = listed()
    assert [(work["status"], work["done"], work["total"]) for work in found.values()] == [("interrupted", 1, 40)] * 2
    assert f"To go on: durbar {RUN}" in durbar("status").output
    assert durbar(found["runs/a b"]["command"]).exit_code == 0
    assert durbar(found["runs/python"]["command"] + " --workers 0").exit_code == 0
    assert [(work["status"], work["done"], work["command"]) for work in listed().values()] == [("finished", 40, "")] * 2


def test_work_is_running_only_while_its_process_holds_the_folder(monkeypatch):
    monkeypatch.setattr("rich.progress.Task.time_remaining", 600)
    with Folder(Path("runs/t"), "training run", {}).claim(), progress.show_progress("rounds") as show:
        show(3, 10)
        (work,) = listed().values()
        assert (work["status"], work["done"], work["unit"]) == ("running", 3, "rounds") and 500 < work[
            "seconds_left"
        ] <= 600
        shutil.copytree("runs/t", "killed")  # as a kill would leave it
    assert status("killed")[["status", "done"]].values.tolist() == [["interrupted", 3]]
    assert status("runs")["status"].tolist() == ["finished"]


def test_a_failure_has_its_cause():
    Path("bad.py").write_text("def bot(game, seat, seed):\n    raise KeyError('no\\x1b[2J weights')\n")
    with pytest.raises(BotError):
        run(PIG | {"agents": ["bad:bot"]}, "runs/bad", workers=0)
    (work,) = listed().values()
    assert work["status"] == "failed" and "KeyError" in work["cause"] and work["command"] == ""
    assert "\x1b" not in durbar("status").output


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("run", "results/*.parquet"),
        ("run", "manifest.json"),
        ("assess", "*/**/results/*.parquet"),
        ("worth", "pairs/*.parquet"),
        ("features", "state.safetensors"),
    ],
)
def test_what_the_releases_stored_is_finished_until_a_file_is_cut_short(folder, pattern):
    path = shutil.copytree(STORED / "format-2" / folder, Path("runs", folder))
    Path("runs/site").mkdir()
    Path("runs/site/manifest.json").write_text('{"name": "another program\'s"}')
    assert status()["status"].to_dict() == {str(path): "finished"}
    assert not list(path.rglob(activity.ACTIVITY))
    file = next(path.glob(pattern))
    file.write_bytes(file.read_bytes()[:-9])
    (work,) = status().itertuples()
    assert work.status == "damaged" and file.name in work.cause
