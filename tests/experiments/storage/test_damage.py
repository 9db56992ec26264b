"""What was stored is what is read: damage is named and mended, merged copies count once, and any reader agrees."""

import json
import random
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars
import pytest

from durbar.engine import InputError
from durbar.engine.ra.game import Ra
from durbar.experiments import analyse, load_results, load_table, run, write_report
from durbar.experiments.storage import folder, ids
from durbar.experiments.storage.files import DamageWarning
from durbar.experiments.tournament import runner

FIRST = Path(__file__).parents[2] / "stored/format-1"
RA = {"game": "ra(players=2,components=my.toml)", "agents": ["random"], "games": 120}
FORFEITS = {"game": "tic_tac_toe", "agents": ["tests.experiments.bots:Faulty(how=raise)", "random"], "games": 40}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 50)
    Path("my.toml").write_text(Ra.builtin_components().read_text())


def play(out="out", config=RA, **changes):
    return run(config | changes, out, workers=0)


def flip(path, place=None):
    data = bytearray(path.read_bytes())
    place = 8 * (len(data) // 2) if place is None else place
    data[place // 8] ^= 1 << place % 8
    path.write_bytes(data)


def stored(name, out="out"):
    return json.loads(Path(out, f"{name}.json").read_text())


def test_no_flipped_bit_goes_unseen():
    play()
    shard, draw = max(Path("out/results").iterdir()), random.Random(0)
    for place in draw.sample(range(8 * shard.stat().st_size), 300):
        flip(shard, place)
        with pytest.raises(InputError, match=shard.name):
            load_results("out", ["win"])
        flip(shard, place)


@pytest.mark.filterwarnings("ignore::durbar.experiments.storage.files.DamageWarning")
@pytest.mark.parametrize("spoil", [flip, Path.unlink])
@pytest.mark.parametrize("pattern", ["results/*", "tables/actions/*", "files/*", "summary.json", "manifest.json"])
def test_any_damaged_or_missing_file_is_named_and_the_same_command_mends_it(pattern, spoil, capsys):
    results, actions = play(), load_table("out", "actions")
    name = (path := max(Path("out").glob(pattern))).relative_to("out").as_posix()
    spoil(path)
    if pattern == "manifest.json":
        with pytest.raises(InputError, match=name):
            write_report("out")
    else:
        assert name in write_report("out").read_text("utf-8")
    pd.testing.assert_frame_equal(play(), results)
    pd.testing.assert_frame_equal(load_table("out", "actions"), actions)
    assert name in capsys.readouterr().err
    play()
    assert "Mending" not in capsys.readouterr().err and stored("summary")["played"] == 0


def test_missing_shards_are_never_passed_over_in_silence():
    play(config=FORFEITS, on_fault="forfeit")
    for table in "faults", "actions":
        (path := max(Path("out/tables", table).iterdir())).unlink()
        with pytest.raises(InputError, match=f"{path.name} is missing"):
            load_table("out", table)
    max(Path("out/results").iterdir()).unlink()
    for read in load_results, lambda out: analyse(out, "games"):
        with pytest.warns(DamageWarning, match="gone missing"):
            read("out")


@pytest.mark.filterwarnings("ignore:The .(fastparquet|future)")
def test_a_folder_of_format_1_is_converted_when_it_is_written_to():
    shutil.copytree(FIRST, "stored")
    results, actions = load_results("stored/bot"), load_table("stored/bot", "actions")
    run("stored/bot.toml", "stored/bot", workers=0)
    assert stored("manifest", "stored/bot")["format_version"] == stored("summary", "stored/bot")["format_version"] == 2
    assert stored("summary", "stored/bot")["played"] == 0
    pd.testing.assert_frame_equal(load_results("stored/bot"), results)
    pd.testing.assert_frame_equal(load_table("stored/bot", "actions"), actions)
    shard = max(Path("stored/bot/results").iterdir())
    assert pd.read_parquet(shard, engine="fastparquet")["game_id"].tolist() == [2, 2, 3, 3]
    flip(shard, 8 * 40)
    with pytest.raises(InputError, match="damaged"):
        load_results("stored/bot", ["win"])


def test_a_conversion_that_is_cut_short_loses_nothing(monkeypatch):
    shutil.copytree(FIRST, "stored")
    results, write, room = load_results("stored/bot"), folder.write_whole, [1, 2]
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(folder, "write_whole", lambda *file: (room.pop(), write(*file)))
        run("stored/bot.toml", "stored/bot", workers=0)
    pd.testing.assert_frame_equal(load_results("stored/bot"), results)
    pd.testing.assert_frame_equal(run("stored/bot.toml", "stored/bot", workers=0), results)


def test_overlapping_shards_count_once_and_are_trimmed_without_playing(monkeypatch):
    results, actions = play("server"), load_table("server", "actions")
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 33)
    play(games=90)
    shutil.copytree("out", "server", dirs_exist_ok=True)
    for _ in "as merged", "as trimmed":
        pd.testing.assert_frame_equal(load_results("server"), results)
        pd.testing.assert_frame_equal(load_table("server", "actions"), actions)
        assert analyse("server", "seats")["games"].tolist() == [120, 120]
        play("server")
        assert stored("summary", "server")["played"] == 0
    assert len(pd.read_parquet("server/results")) == 240


@pytest.mark.parametrize("table", ["results", "tables/actions"])
def test_another_runs_shards_are_refused_and_left_alone(table):
    play()
    play("other", seed=1)
    theirs = Path(shutil.copy(min(Path("other", table).iterdir()), Path("out", table)))
    data = theirs.read_bytes()
    for read in play, lambda: write_report("out"), lambda: (load_results("out"), load_table("out", "actions")):
        with pytest.raises(InputError, match=f"{theirs.name} belongs to another run"):
            read()
    assert theirs.read_bytes() == data


@pytest.mark.parametrize(
    ("config", "first", "later"),
    [
        (RA, {}, {"games": 10}),
        (RA, {"games": 300}, {"games": 300, "stop": {"precision": 20}}),
        (RA, {"games": 900, "stop": {"precision": 7}}, {"games": 10}),
        (RA, {"games": 900, "stop": {"precision": 7}}, {"games": 900, "stop": {"precision": 20}}),
        (FORFEITS, {"on_fault": "forfeit"}, {}),
    ],
)
def test_the_stored_config_and_summary_describe_the_contents_after_any_later_command(config, first, later):
    results = play(config=config, **first)
    pd.testing.assert_frame_equal(play(config=config, **later), results)
    pd.testing.assert_frame_equal(play("again", stored("manifest")["config"]), results)
    assert stored("summary")["games"] == stored("summary")["variants"][0]["games"] == len(results) // 2


@pytest.mark.filterwarnings("ignore:The .(fastparquet|future)")
@pytest.mark.parametrize(
    "read",
    [
        lambda path: pd.read_parquet(path, engine="pyarrow").to_dict("list"),
        lambda path: pd.read_parquet(path, engine="fastparquet").to_dict("list"),
        lambda path: polars.read_parquet(path).to_dict(as_series=False),
        lambda path: duckdb.read_parquet(str(path)).df().to_dict("list"),
    ],
    ids=["pyarrow", "fastparquet", "polars", "duckdb"],
)
def test_every_parquet_reader_reads_the_same(read):
    def plain(columns):
        return {name: [list(v) if name == "actions" else v for v in values] for name, values in columns.items()}

    for out, config in ("ra", RA), ("toes", FORFEITS | {"agents": ["random"]}):
        expected = {"results": play(out, config), "tables/actions": load_table(out, "actions")}
        for name, table in expected.items():
            found = pd.concat(pd.DataFrame(plain(read(path))) for path in sorted(Path(out, name).iterdir()))
            assert found.to_dict("list") == plain(table.drop(columns=[*ids.COLUMNS], errors="ignore").to_dict("list"))
