"""Files as earlier releases wrote them must open whole in every later one. Never regenerate these: add new ones.

Each run holds a copy of its component file, and the CSV beside it is what `run` returned at the time.
"""

from pathlib import Path

import pandas as pd
import pytest

from durbar.experiments import load_results, load_table, write_report
from durbar.experiments.replay.file import Replay
from durbar.experiments.replay.recover import stored_game
from durbar.experiments.storage.runs import Run
from tests.playing import replayed

FIRST = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("name", ["ra", "rajas", "maharaja"])
def test_a_run_loads_reports_and_replays(name, tmp_path):
    expected, results = pd.read_csv(FIRST / f"{name}.csv", dtype={"run_id": str}), load_results(FIRST / name)
    pd.testing.assert_frame_equal(results[expected.columns].astype(expected.dtypes), expected)
    assert expected["run_id"][0] in write_report(FIRST / name, tmp_path / "report.html").read_text("utf-8")
    # Only game 0 has stored actions, so the others also hold version 1 of each heuristic to its moves.
    for game_id, rows in expected.groupby("game_id"):
        stored = stored_game(Run(FIRST / name), game_id)
        assert replayed(stored.game, stored.actions).scores() == rows["score"].tolist()


def test_a_side_table():
    points = load_table(FIRST / "maharaja", "nations").groupby(["game_id", "seat"])["points"].sum()
    assert points.tolist() == pd.read_csv(FIRST / "maharaja.csv")["score"].tolist()


def test_a_replay_file():
    replay, rows = Replay.read(FIRST / "replay.json"), pd.read_csv(FIRST / "ra.csv").query("game_id == 2")
    assert replayed(replay.load_game(), replay.actions).scores() == rows["score"].tolist()
