"""Resumable commands by edits: after each, the folder is refused untouched, or the work is done again."""

import shutil
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from durbar.engine import InputError
from durbar.experiments.training import export
from tests.experiments.tables.kinds import BRAIN, COMMANDS, ROOT, TRAIN, Game, command_line, contents, durbar

# It is Ra to the compiler, so it has a heuristic, levers and networks, and costs nothing to compile.
MINE = """
from pathlib import Path
from durbar.engine.ra.game import Ra

class Mine(Ra):
    builtin_components = Ra.builtin_components

    def __init__(self, given):
        super().__init__(given)
        Path(__file__).with_name("house" + ".rules").read_text()
"""
GAME = Game("mine:Mine(players=2,ra_limit=2)", "track_size=8,6")
MODEL, NET = (
    'model(evaluator=brain:load,simulations=2,command="python engine.py")',
    "net(path=n.safetensors,simulations=2)",
)
NETWORKS = sorted((ROOT / "tests/stored/format-2/dense/networks").iterdir())
OF_THE_GAME = {"the game's source": "mine.py", "the game's data": "house.rules"}
EDITS = {
    MODEL: {"the bot's source": "brain.py", "the bot's data": "weights.cfg", "a script in a parameter": "engine.py"},
    NET: {"the network": "n.safetensors"},
    "": {},
}
RESUMABLE = [name for name, line in COMMANDS.items() if "--workers" in line]
TAKES = {"tune": [""], "adapt": [NET]}


def is_quick(command, agent):
    return command not in TRAIN | {"compare"} and (agent != NET or command == "run")


CASES = [
    pytest.param(
        command, agent, marks=() if is_quick(command, agent) else pytest.mark.long, id=f"{command}-{agent[:3]}"
    )
    for command in RESUMABLE
    for agent in TAKES.get(command, [MODEL, NET])
]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reading = "**parameters):\n    open('weights' + '.cfg').close()"
    files = {"mine.py": MINE, "brain.py": BRAIN.replace("**parameters):", reading)}
    for name, text in (files | dict.fromkeys(["house.rules", "weights.cfg", "engine.py"], "1\n")).items():
        Path(name).write_text(text)
    shutil.copy(NETWORKS[0], "n.safetensors")


@contextmanager
def edited(name):
    before = (path := Path(name)).read_bytes()
    path.write_bytes(NETWORKS[-1].read_bytes() if path.suffix == ".safetensors" else before + b"2\n")
    yield
    path.write_bytes(before)


def begin(command, agent, monkeypatch):
    """Its line, and the folder in which it has left its work."""
    line = command_line(command, GAME, agent)
    with monkeypatch.context() as patch, suppress(InterruptedError):
        patch.setattr(export, "_join", interrupt)  # since it removes its folder once it has finished
        durbar(line)
    return line, Path("out.parts" if command == "self-play" else "out")


def interrupt(*_):
    raise InterruptedError


def assert_refused_untouched(line, folder, message):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        durbar(line)
    assert contents(folder) == before


@pytest.mark.parametrize(("command", "agent"), CASES)
def test_after_an_edit_no_old_work_is_passed_off_as_new(command, agent, monkeypatch):
    line, folder = begin(command, agent, monkeypatch)
    for number, (edit, name) in enumerate((EDITS[agent] | OF_THE_GAME).items(), 2):
        with edited(name):
            if command == "league" and edit not in OF_THE_GAME:
                assert f"#{number}: " in durbar(line), edit  # a new entry, which plays
            else:
                assert_refused_untouched(line, folder, "holds a different experiment")
    manifest = (folder / "manifest.json").rename("manifest.json")
    assert_refused_untouched(line, folder, "another folder")
    manifest.rename(folder / "manifest.json")

    mine = [folder / name for name in (".thesis.tmp", "notes.txt", "notes.json", "notes.parquet", "notes.csv")]
    for path in mine:
        path.write_text("mine")
    durbar(line)  # with every file as it was, it goes on
    assert [path.read_text() for path in mine] == ["mine"] * len(mine)


@pytest.mark.parametrize(("command", "agent"), {case.values[0]: case for case in reversed(CASES)}.values())
def test_a_users_file_under_any_name_that_it_writes_is_left_alone(command, agent, monkeypatch):
    line, folder = begin(command, agent, monkeypatch)
    written = [path.relative_to(folder) for path in contents(folder) if not path.name.startswith(".durbar")]
    for name in {path.parts[0]: path for path in written}.values():
        shutil.rmtree(folder)
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text("mine")
        assert_refused_untouched(line, folder, f"another folder|{name.name}")
