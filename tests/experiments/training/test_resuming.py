"""`self-play` and `tune` have one writer, end cleanly, and resume to the result of an unbroken command."""

import os
import signal
from pathlib import Path

import fastparquet
import pyarrow.parquet as pq
import pytest

from durbar.engine import InputError
from durbar.experiments import InterruptedRunError, export_self_play, tune
from durbar.experiments.studies import tuning
from durbar.experiments.training import tasks

TUNE = {"weights": ["price_low", "spite"], "generations": 4, "population": 4, "games": 20, "confirm": 20, "workers": 0}


def counting(monkeypatch, owner, name, at=None, then=None):
    """Count a function's calls, and do something before call number `at`."""
    calls, function = [], getattr(owner, name)

    def counted(*arguments):
        calls.append(arguments)
        if len(calls) == at:
            then()
        return function(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def terminate():
    os.kill(os.getpid(), signal.SIGTERM)


def fill_the_disk():
    raise OSError(28, "No space left on device")


@pytest.fixture
def export(vault, network_for, saved, tmp_path):
    agent = f"net(path={saved(network_for(vault))},simulations=4)"
    return lambda name, seed=0: export_self_play(vault, tmp_path / name, games=36, agent=agent, seed=seed, workers=0)


@pytest.mark.filterwarnings("ignore:The .future")
@pytest.mark.parametrize(
    ("owner", "name", "at", "trouble", "error", "left"),
    [
        (tasks, "play", 4, terminate, KeyboardInterrupt, 2),
        (Path, "replace", 4, fill_the_disk, InterruptedRunError, 3),  # after the manifest and two parts
        (Path, "replace", 7, fill_the_disk, InterruptedRunError, 0),  # while the five are joined
    ],
)
def test_self_play_resumes(export, tmp_path, monkeypatch, owner, name, at, trouble, error, left):
    rows = export("unbroken.parquet")
    with monkeypatch.context() as patch, pytest.raises(error):
        counting(patch, owner, name, at, trouble)
        export("out.parquet")
    with pytest.raises(InputError, match="a change in the seed"):
        export("out.parquet", seed=1)
    (damaged := min((tmp_path / "out.parquet.parts").glob("*.parquet"))).write_bytes(damaged.read_bytes()[1:])
    played = counting(monkeypatch, tasks, "play")
    assert export("out.parquet") == rows and len(played) == left + 1
    assert (table := pq.read_table(tmp_path / "out.parquet")).equals(pq.read_table(tmp_path / "unbroken.parquet"))
    assert fastparquet.ParquetFile(tmp_path / "out.parquet").to_pandas().to_dict("list") == table.to_pydict()
    assert [path.name for path in tmp_path.glob("out*")] == ["out.parquet"]


def test_a_second_self_play_to_one_file_is_refused(export, monkeypatch):
    def compete():
        with pytest.raises(InputError, match="another run is writing"):
            export("out.parquet")

    assert len(counting(monkeypatch, tasks, "play", 2, compete)) == 0 < export("out.parquet")


@pytest.mark.parametrize("out", [None, "tuned"])
def test_tuning_resumes_with_or_without_a_folder(tmp_path, monkeypatch, out):
    def compete_then_terminate():
        with pytest.raises(InputError, match="another run is writing"):
            tune("ra(players=2)", **TUNE, out=out)
        terminate()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    unbroken = tune("ra(players=2)", **TUNE)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        counting(patch, tuning, "_play", 4, compete_then_terminate)
        tune("ra(players=2)", **TUNE, out=out)
    played = counting(monkeypatch, tuning, "_play")
    assert tune("ra(players=2)", **TUNE, out=out) == unbroken and len(played) == 2  # a generation, and the confirmation
    assert not list(tmp_path.glob("durbar/tuning/*"))
    assert not out or unbroken.spec in (tmp_path / out / "summary.json").read_text()
