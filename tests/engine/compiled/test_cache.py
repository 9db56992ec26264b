"""The cache never plays old rules, and damage to it costs only time."""

import importlib
import os
import subprocess
import sys

import filelock
import pytest

from durbar.engine.compiled import cache, pipeline

TOY = """
from pathlib import Path
from durbar.engine.compiled import Array, Int8, Record, array, entry
try:
    from cached_limits import TOP
except ImportError:
    TOP = 0
import cached_helper

READ = int(Path(__file__).with_name("read.txt").read_text())

class Hand(Record):
    {fields}
    cards: Array[Int8] = array(3)

@entry
def deal(hand: Hand) -> int:
    return {base} + TOP + READ + cached_helper.bonus() + hand.cards[0]
"""
HELPER = """
import cached_limits
from durbar.engine.compiled import rule

@rule
def bonus() -> int:
    return 10 * cached_limits.TOP
"""
MODULES = "cached_limits", "cached_helper", "cached_toy"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DURBAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    cache.cache_root.cache_clear()
    write(tmp_path)
    yield tmp_path
    cache.cache_root.cache_clear()
    for name in MODULES:
        sys.modules.pop(name, None)


def write(folder, base=0, top=0, read=0, fields=""):
    (folder / "cached_toy.py").write_text(TOY.format(base=base, fields=fields))
    (folder / "cached_limits.py").write_text(f"TOP = {top}")
    (folder / "cached_helper.py").write_text(HELPER)
    (folder / "read.txt").write_text(str(read))


def play():
    """As after an edit in a notebook. The helper's module is not reloaded, though what it reads has changed."""
    importlib.reload(importlib.import_module("cached_limits"))
    toy = importlib.reload(importlib.import_module("cached_toy"))
    return toy.deal(toy.Hand(cards=[5]))


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("cache/*/*.nbc")}


@pytest.mark.parametrize("tested", [True, False], ids=["tested Numba", "untested Numba"])
def test_every_kind_of_edit_reaches_compiled_code(folder, monkeypatch, tested):
    if not tested:
        monkeypatch.setattr(pipeline, "TESTED_NUMBA", set())
    answers = []
    for edit in {}, {"base": 100}, {"top": 2}, {"read": 1000}, {"fields": "spare: Int8"}:
        write(folder, **edit)
        answers.append(play())
    assert answers == [5, 105, 27, 1005, 5]
    before = files(folder)
    write(folder, base=100)
    assert play() == 105 and files(folder) == before and len(before) == 5


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9], lambda old: old[:900] + b"x" + old[901:]])
def test_a_damaged_file_is_compiled_again(folder, damage):
    play()
    (path,) = files(folder)
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert play() == 5 and path.read_bytes() != damaged


def test_a_warm_cache_is_only_read(folder, monkeypatch):
    play()
    before = files(folder)
    monkeypatch.setattr(cache, "cache_root", pytest.fail)  # it tries a write
    monkeypatch.setattr(filelock.FileLock, "acquire", pytest.fail)
    assert play() == 5 and files(folder) == before
    monkeypatch.undo()


def test_another_process_uses_the_cache_unless_a_switch_differs(folder):
    play()

    def fresh(**switches):
        code = "from cached_toy import *; print(deal(Hand(cards=[5])))"
        done = subprocess.run([sys.executable, "-Bc", code], cwd=folder, env=os.environ | switches, capture_output=True)
        return done.stdout.strip(), b"Compiling" in done.stderr

    assert [fresh(), fresh(NUMBA_BOUNDSCHECK="0")] == [(b"5", False), (b"5", True)]
