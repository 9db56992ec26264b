import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.engine.ra.game import Ra
from durbar.experiments import run
from durbar.experiments.cli.main import app
from durbar.experiments.replay.file import Replay
from tests.playing import replayed

CHROMIUM = shutil.which("chromium")
NAME = "<b>bold</b> & </script>"


def durbar(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "ra.toml").write_text(Ra.builtin_components().read_text().replace("gold = 3", "gold = 9"))
    agents = ["baseline", {"name": NAME, "spec": "heuristic"}]
    config = {
        "game": f"ra(players=2,components={folder / 'ra.toml'})",
        "agents": agents,
        "games": 4,
        "record_actions": 1,
    }
    results = run(config, folder, workers=0)
    (folder / "ra.toml").unlink()
    return folder, results[results["game_id"] == 3]


def test_a_saved_replay_stands_alone(stored, tmp_path):
    folder, rows = stored
    durbar("replay", folder, 3, "--save", tmp_path / "game.json")
    replay = Replay.read(tmp_path / "game.json")
    assert (replay.game, replay.agents) == ("ra(players=2)", rows["agent"].tolist())
    assert replayed(replay.load_game(), replay.actions).scores() == rows["score"].tolist()
    assert "game.html" in durbar("replay", tmp_path / "game.json")
    for change, message in (
        ({"rules_version": 0}, "version 0 of the rules"),
        ({"actions": [23, 99]}, "action 2 .* illegal"),
    ):
        (tmp_path / "game.json").write_text(json.dumps(replay.model_dump() | change))
        with pytest.raises(InputError, match=message):
            durbar("replay", tmp_path / "game.json")
    with pytest.raises(InputError, match="has no game 4"):
        durbar("replay", folder, 4)


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_the_page_shows_the_last_position_in_a_browser(stored, tmp_path):
    folder, rows = stored
    durbar("replay", folder, 3)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += [f"--user-data-dir={tmp_path}", "--virtual-time-budget=10000", "--dump-dom"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    address = (folder / "replay-3.html").as_uri() + "#99999"
    page = subprocess.run([CHROMIUM, *flags, address], capture_output=True, text=True, timeout=120).stdout
    assert re.findall(r'class="score">(\d+)<', page) == [f"{score:.0f}" for score in rows["score"]]
    assert f"After action {rows['length'].iloc[0]} of" in page and "The game is over</text>" in page
    assert "&lt;b&gt;bold&lt;/b&gt;" in page and "<b>bold" not in page


def test_a_person_plays_a_whole_game_with_a_hint_and_a_slip(tmp_path):
    arguments = "play", "ra(players=2,ra_limit=2)", "--agent", "heuristic", "--hints", "baseline", "--seed", 1
    said = durbar(*arguments, "--save", tmp_path / "mine.json", typed="hint\nbid 99\n Invoke \n" + "1\n" * 200)
    assert "baseline would play: draw" in said and "'bid 99' is not a legal move" in said
    assert "Seat 0 (you): invoke" in said
    replay = Replay.read(tmp_path / "mine.json")
    state = replayed(replay.load_game(), replay.actions)
    assert state.is_terminal() and f"Seat 0 (a person): {state.scores()[0]}\n" in said
    assert "You left the game" in durbar(*arguments, typed="1\nquit\n")


def test_the_terminal_has_help_aids_undo_and_each_scoring(tmp_path):
    arguments = "play", "ra(players=2,ra_limit=2)", "--agent", "heuristic", "--seed", 1, "--save"
    said = durbar(*arguments, tmp_path / "a.json", typed="help\nScoring\nundo\ninvoke\nundo\n" + "1\n" * 200)
    assert "undo turn" in said and "5 for the most, -2 for the fewest" in said and "no move yet" in said
    assert "Taken back to before 'Seat 0: invoke'" in said and re.search(r"Epoch 1 ends.\n.*\s+Seat 0 scores", said)
    durbar(*arguments, tmp_path / "b.json", typed="1\n" * 200)
    assert Replay.read(tmp_path / "a.json") == Replay.read(tmp_path / "b.json")
    assert "south of 3,1" in durbar("play", "rajas(players=2)", "--agent", "random", typed="yields\n")
    said = durbar("play", "maharaja", "--agent", "random", typed="map\ncards\nturn track\n")
    assert "Leads to" in said and "Turns to come" in said and "Kanishka" in said


def test_a_game_that_is_left_goes_on_by_the_command_that_is_printed(tmp_path):
    arguments = "play", "ra(players=3)", "--agent", "heuristic", "--seat", 1, "--seed", 5
    said = durbar(*arguments, typed="1\n1\n1\nquit\n")
    _, _, file, *flags = shlex.split(re.search("To go on: (.*)", said)[1])
    assert "The game is over" in durbar("play", file, *flags, typed="1\n" * 500)
    durbar(*arguments, "--save", tmp_path / "unbroken.json", typed="1\n" * 500)
    assert Replay.read(Path(file)) == Replay.read(tmp_path / "unbroken.json")
    with pytest.raises(InputError, match="that game is over"):
        durbar("play", file)
    theirs = Replay(game="ra(players=2)", rules_version=1, actions=[], agents=["a person", "theirs:bot"])
    theirs.write(tmp_path / "theirs.json")
    with pytest.raises(InputError, match=r"would run the module 'theirs'.*--agent"):
        durbar("play", tmp_path / "theirs.json")


def test_a_move_that_is_called_by_a_number_is_the_one_played(tmp_path):
    said = durbar("play", "mancala", "--agent", "random", "--save", tmp_path / "game.json", typed="3\n4\n")
    assert Replay.read(tmp_path / "game.json").actions[:2] == [3, 4] and "[1]" not in said


def test_the_game_is_on_disk_whenever_the_person_is_asked(tmp_path, monkeypatch):
    lengths = []

    def answer(prompt):
        lengths.append(len(Replay.read(tmp_path / "game.json").actions))
        return "1" if len(lengths) < 3 else "quit"

    monkeypatch.setattr("builtins.input", answer)
    durbar("play", "tic_tac_toe", "--agent", "random", "--save", tmp_path / "game.json")
    assert lengths == [0, 2, 4]
