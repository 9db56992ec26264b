"""What a user's bot may import, what its identity covers, and how it is started and timed."""

import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from durbar.engine import InputError
from durbar.experiments import BotError, load_table, run

BOT = """
from pathlib import Path
{head}
class Bot:
    def __init__(self, game, seat, seed, {parameters}):
        self.index = {index}
    def step(self, state):
        return state.legal_actions()[self.index]
"""
FIRST_WINS, LAST_WINS = [0, 1, 2, 3, 4, 5, 6], [8, 7, 6, 5, 4, 3, 2]  # tic-tac-toe when both take the first, or last


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def bot(index, head="", parameters=""):
    return BOT.format(index=index, head=head, parameters=parameters)


def play(spec, out="out", games=2, **config):
    run({"game": "tic_tac_toe", "agents": [spec], "games": games, **config}, out, workers=0)
    return [list(actions) for actions in load_table(out, "actions")["actions"]]


PICKLED = b"\x80\x02cshape\nModel\nq\x00)\x81q\x01."
CASES = {  # the bot, its spec, and a file that holds its index
    "a parameter's file": (bot("int(Path(path).read_text())", "", "path"), "(path=w.txt)", "w.txt", "{}"),
    "a default's file": (bot("int(path.read_text())", "", "path=Path('w.txt')"), "", "w.txt", "{}"),
    "a parameter's folder": (bot("int(Path(path, 'w').read_text())", "", "path"), "(path=net)", "net/w", "{}"),
    "a model in the source": (bot("I", "I = int(Path('w.pt').read_text())"), "", "w.pt", "{}"),
    "a late import": (
        bot("late()", "def late():\n    import kit.late\n    return kit.late.I"),
        "",
        "kit/late.py",
        "I = {}",
    ),
    "an import by name": (bot("__import__(style).I", "", "style"), "(style=bold)", "bold.py", "I = {}"),
    "a pickle's class": (
        bot("pickle.load(open('m.pkl', 'rb')).I", "import pickle"),
        "",
        "shape.py",
        "class Model: I = {}",
    ),
    "another folder": (bot("far.I", "import far"), "", "../far/far.py", "I = {}"),
}


@pytest.mark.parametrize("case", CASES)
def test_all_that_decides_a_bots_play_is_its_identity(case, monkeypatch):
    source, parameters, name, text = CASES[case]
    for folder in "home", "far":
        Path(folder).mkdir()
    monkeypatch.syspath_prepend(Path("far").resolve())
    monkeypatch.chdir("home")
    write({"mine.py": source, name: text.format(" 0"), "m.pkl": PICKLED})
    assert play(f"mine:Bot{parameters}") == [FIRST_WINS] * 2
    assert play(f"mine:Bot{parameters}", games=3) == [FIRST_WINS] * 3
    write({name: text.format("-1")})
    with pytest.raises(InputError, match="a bot's source"):
        play(f"mine:Bot{parameters}", games=4)
    assert play(f"mine:Bot{parameters}", "new") == [LAST_WINS] * 2
    assert str(Path.cwd()) not in sys.path


def test_a_file_that_is_overwritten_during_a_run_does_not_reach_the_bot_but_its_log_grows():
    index = "(int(Path(path).read_text()), Path('w.txt').write_text('-1'), open(notes, 'a').write('.'))[0]"
    write({"mine.py": bot(index, "", "path, notes"), "w.txt": "0", "notes.txt": "earlier"})
    assert play("mine:Bot(path=w.txt,notes=notes.txt)", games=3) == [FIRST_WINS] * 3
    assert Path("notes.txt").read_text() == "earlier......"


@pytest.mark.parametrize("change", ["INDEX = -1", "def choose(): return -1", "Base.shift = -1", "TABLE['a'][0] = -1"])
def test_a_bot_from_a_notebook_is_known_by_all_that_it_reads(monkeypatch, change):
    monkeypatch.setitem(sys.modules, "__main__", main := types.ModuleType("__main__"))
    head = "import numpy as np\nINDEX, TABLE = 0, {'a': np.zeros(2, int)}\n"
    head += "def choose(): return INDEX\nclass Base: shift = 0"
    cell = bot("choose() + Base.shift + TABLE['a'][0]", head)
    exec(cell, vars(main))
    play("__main__:Bot")
    exec(cell + "\nindex = 'an unrelated global'", vars(main))
    assert play("__main__:Bot", games=3) == [FIRST_WINS] * 3
    exec(change, vars(main))
    with pytest.raises(InputError, match="a bot's source"):
        play("__main__:Bot", games=4)


def test_a_bot_that_the_caller_imported_before_an_edit_plays_as_edited(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.syspath_prepend(Path.cwd())
    write({"early.py": bot(0)})
    __import__("early")
    write({"early.py": bot(-1)})
    assert play("early:Bot") == [LAST_WINS] * 2


def test_two_helpers_of_one_name_are_refused_unless_they_are_the_same():
    config = 'game = "tic_tac_toe"\nagents = ["old:Bot", "new:Bot"]\ngames = 2'
    source = bot("settings.I", "import settings")
    write({"a/old.py": source, "new.py": source, "a/settings.py": "I = 0", "settings.py": "I = -1", "a/c.toml": config})
    with pytest.raises(InputError, match=r"settings\.py differ but share a name"):
        run("a/c.toml", "out", workers=0)
    write({"settings.py": "I = 0"})
    assert set(run("a/c.toml", "out", workers=0)["length"]) == {7}


@pytest.mark.parametrize("base", ["object", "pyspiel.Bot"])
@pytest.mark.parametrize(
    ("methods", "called"), [("restart", "restart"), ("restart_at", "restart_at"), ("restart restart_at", "restart")]
)
def test_a_bot_is_restarted_once_before_each_game(base, methods, called):
    lines = [f"    def {name}(self, *state): self.calls.append('{name}')" for name in methods.split()]
    write(
        {
            "mine.py": f"""
import pyspiel
class Bot({base}):
    def __init__(self, game, seat, seed):
        {base}.__init__(self)
        self.calls = []
    def step(self, state):
        assert self.calls == ["{called}"]
        return state.legal_actions()[0]
"""
            + "\n".join(lines)
        }
    )
    assert play("mine:Bot") == [FIRST_WINS] * 2


SLOW = """
import time
def nap():
    try: time.sleep(0.2)
    except: pass
def forever():
    while True:
        try:
            while True: nap()
        except BaseException: pass
"""


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize("call", ["nap()", "time.sleep(30)", "forever()"])
def test_move_seconds_holds_in_this_process(call, in_thread):
    write({"mine.py": bot(f"({call}, 0)[1]", SLOW)})
    started = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        attempt = (lambda *a, **k: pool.submit(play, *a, **k).result()) if in_thread else play
        with pytest.raises(BotError, match=r"seat 0 .* took more than 0\.05 s"):
            attempt("mine:Bot", move_seconds=0.05)
        attempt("mine:Bot", move_seconds=0.05, on_fault="forfeit")
    assert len(load_table("out", "faults")) == 2 and time.monotonic() < started + 25
