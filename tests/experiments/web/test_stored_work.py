"""The lobby's lists."""

import json
import os

from durbar.experiments import run
from durbar.experiments.report import write_report
from durbar.experiments.web import stored_work as lists

CONFIG = {"game": "tic_tac_toe", "agents": ["random"], "games": 2}
REPLAY = json.dumps({"game": "ra(players=2)", "rules_version": 1, "actions": [23], "agents": ["a", "b"]})


def listed(folder, *keys):
    return {row["path"]: tuple(row[key] for key in keys) for row in lists.stored_work(folder)["runs"]}


def test_a_report_is_outdated_once_its_run_has_grown(tmp_path):
    run(CONFIG, tmp_path / "run", workers=0)
    assert listed(tmp_path, "status", "report") == {"run": ("finished, 2 games", "unwritten")}
    write_report(tmp_path / "run")
    assert listed(tmp_path, "report") == {"run": ("current",)}
    run(CONFIG | {"games": 4}, tmp_path / "run", workers=0)
    assert listed(tmp_path, "status", "report") == {"run": ("finished, 4 games", "outdated")}


def test_a_kind_of_folder_that_is_new_is_listed_with_its_status(tmp_path):
    for name in "begun", "done", "broken":
        (tmp_path / name).mkdir()
        (tmp_path / name / "manifest.json").write_text('{"format_version": 1, "kind": "ladder", "identity": {}}')
    (tmp_path / "done/summary.json").write_text('{"format_version": 1, "games": 5}')
    (tmp_path / "broken/manifest.json").write_text("{")
    found = listed(tmp_path, "kind", "status")
    assert found["begun"][1].startswith("interrupted") and found["done"] == ("ladder", "finished")
    assert "is damaged" in found["broken"][1]


def test_damaged_replays_are_listed_and_other_json_is_not(tmp_path):
    files = {
        "whole": REPLAY,
        "cut": REPLAY[:30],
        "edited": REPLAY.replace("agents", "agnets"),
        "long": REPLAY + " " * 1_000_000,
        "settings": '{"depth": 3}',
        "weights": json.dumps([0.5] * 300_000),
    }
    for name, text in files.items():
        (tmp_path / f"{name}.json").write_text(text)
    os.mkfifo(tmp_path / "pipe.json")
    problems = {row["path"]: row["problem"] for row in lists.stored_work(tmp_path)["replays"]}
    assert set(problems) == {"whole.json", "cut.json", "edited.json", "long.json"}
    assert problems["whole.json"] == "" and "cut off" in problems["cut.json"] and "agnets" in problems["edited.json"]


def test_the_nearest_folders_come_first_and_a_cut_is_told(tmp_path, monkeypatch):
    (deep := tmp_path / "a/b/c/d/e/f/g").mkdir(parents=True)
    (tmp_path / "zebra").mkdir()
    for folder in deep, tmp_path / "zebra":
        (folder / "game.json").write_text(REPLAY)
    whole = lists.stored_work(tmp_path)
    assert len(whole["replays"]) == 2 and not whole["left_out"]
    monkeypatch.setattr(lists, "MOST_FOLDERS", 4)
    cut = lists.stored_work(tmp_path)
    assert [row["path"] for row in cut["replays"]] == ["zebra/game.json"] and "nearest 4 folders" in cut["left_out"]
