"""Tournaments in this process. Those on Ray are in test_ray.py."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from durbar.engine import InputError
from durbar.engine.ra.game import Ra
from durbar.experiments import (
    BotError,
    InterruptedRunError,
    load_results,
    load_table,
    run,
    seat_advantage,
    win_rates,
)
from durbar.experiments.replay.recover import stored_game
from durbar.experiments.storage import folder
from durbar.experiments.storage.runs import Run
from durbar.experiments.tournament import runner, writer

BOTS = "tests.experiments.bots"
RA = {"game": "ra(players=3)", "agents": ["random", "heuristic"], "games": 100, "seed": 3}


def play(config, out, **changes):
    return run(config | changes, out, workers=0)


def summary(out):
    return json.loads((out / "summary.json").read_text())


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return play(RA, tmp_path_factory.mktemp("unbroken"))


def test_the_results_table(unbroken):
    assert len(unbroken) == 102 * 3  # rounded up to whole cycles of six seatings
    assert unbroken[["game_id", "seat"]].to_numpy().tolist() == [
        [game, seat] for game in range(102) for seat in range(3)
    ]
    games = unbroken.groupby("game_id")
    assert (games["win"].sum() == 1).all() and (games["rank"].sum() == 6).all()
    assert (unbroken["score"] == games["score"].transform("max"))[unbroken["rank"] == 1].all()
    assert set(unbroken.groupby(["agent", "seat"], observed=True).size()) == {51}
    assert set(unbroken.loc[unbroken["seat"] == 0, "starting_suns"]) == {"2,5,8,13"}
    assert set(unbroken["variant"]) == {"ra(players=3)"}


def test_results_do_not_depend_on_batches(unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 4)
    pd.testing.assert_frame_equal(play(RA, tmp_path), unbroken)
    assert len(list(tmp_path.glob("results/*"))) > 15


def test_batches_grow_again_after_a_stall(tmp_path, monkeypatch):
    play_batch = runner.play_batch

    def stall_once(*arguments):
        batch = play_batch(*arguments)
        batch.seconds = 1000 if batch.span.start == 1 else batch.span.games / 10**5
        return batch

    monkeypatch.setattr(runner, "play_batch", stall_once)
    play(RA, tmp_path, agents=["random"], games=400)
    assert len(list(tmp_path.glob("results/*"))) < 8


def test_raising_games_extends_a_run_and_a_rerun_plays_nothing(unbroken, tmp_path):
    play(RA, tmp_path, games=30)
    pd.testing.assert_frame_equal(play(RA, tmp_path), unbroken)
    assert summary(tmp_path)["played"] == 72
    pd.testing.assert_frame_equal(play(RA, tmp_path), unbroken)
    assert (summary(tmp_path)["played"], summary(tmp_path)["games"], summary(tmp_path)["status"]) == (
        0,
        102,
        "finished",
    )


def test_cut_off_and_missing_shards_are_played_again(unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 12)
    play(RA, tmp_path)
    results, actions = sorted(tmp_path.glob("results/*")), sorted(tmp_path.glob("tables/actions/*"))
    results[1].unlink()
    with pytest.warns(UserWarning, match="gone missing"):
        load_results(tmp_path)
    results[2].write_bytes(results[2].read_bytes()[:-10])
    actions[3].write_bytes(b"")
    (tmp_path / "results" / ".0123456789abcdef.tmp").write_text("half a shard")
    with pytest.raises(InputError, match="cut off"), pytest.warns(UserWarning):
        load_results(tmp_path)
    pd.testing.assert_frame_equal(play(RA, tmp_path), unbroken)
    assert Run(tmp_path).table("actions")["game_id"].tolist() == list(range(102)) and not list(tmp_path.rglob("*.tmp"))


def test_a_full_disk_stops_the_run_and_loses_nothing(unbroken, tmp_path, monkeypatch):
    write, room = folder.write_whole, iter(range(7))  # it fills up between a batch's two files

    def write_until_full(path, data):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(InterruptedRunError, match="No space left"):
        patch.setattr(runner, "MAX_BATCH_GAMES", 12)
        patch.setattr(folder, "write_whole", write_until_full)
        play(RA, tmp_path)
    assert 0 < len(load_results(tmp_path)) < len(unbroken)
    pd.testing.assert_frame_equal(play(RA, tmp_path), unbroken)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"seed": 4}, "seed"),
        ({"game": "ra(players=2)"}, "the variants"),
        ({"agents": ["random", "baseline"]}, "the agents"),
    ],
)
def test_another_experiments_folder_is_refused_untouched(tmp_path, change, part):
    play(RA, tmp_path, games=6)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"different experiment, with a change in {part}"):
        play(RA, tmp_path, **change)
    assert contents(tmp_path) == before


def test_a_folder_in_use_or_with_a_users_files_is_refused(tmp_path):
    with FileLock(tmp_path / ".durbar.lock"), pytest.raises(InputError, match="another run is writing"):
        play(RA, tmp_path)
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(InputError, match="holds no run"):
        play(RA, tmp_path)
    assert (tmp_path / "summary.json").read_text() == "mine"


def test_a_build_that_plays_differently_may_not_add_to_a_run(tmp_path, monkeypatch):
    play(RA, tmp_path, games=6)
    monkeypatch.setattr(writer, "build", lambda: "2.0")
    play(RA, tmp_path, games=12)
    monkeypatch.setattr(writer, "build", lambda: "3.0")
    monkeypatch.setattr("durbar.experiments.tournament.schedule.scramble", lambda key, count: key + count)
    with pytest.raises(InputError, match="plays its games differently"):
        play(RA, tmp_path, games=18)


def test_a_config_as_typed_in_notepad_is_the_same_experiment(unbroken, tmp_path):
    text = ' Game = " RA( Players = 3 ) "\r\nAGENTS = [ " Random", "Heuristic() ", ]\r\nGames = 100\r\nseed = 3\r\n'
    (path := tmp_path / "mon essai é.toml").write_bytes((text + 'Schedule = "Round_Robin"').encode("utf-16"))
    pd.testing.assert_frame_equal(run(path, tmp_path / "out put", workers=0), unbroken)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gamez": 1}, "unknown key 'gamez'; did you mean 'game"),
        ({"games": 0}, "games: should be greater than or equal to 1"),
        ({"games": 10**11}, "games: should be less than or equal to"),
        ({"agents": "random"}, "agents: should be a list"),
        ({"agents": []}, "agents: List should have at least 1 item"),
        (
            {"agents": [{"name": "a", "spec": "random"}, {"name": "a", "spec": "mcts"}]},
            "two different bots are called 'a'",
        ),
        ({"schedule": "gauntlett"}, "did you mean 'gauntlet'"),
        ({"schedule": "fixed"}, "needs an agent for each of 3 seats"),
        ({"game": "ra(players=6)"}, "game: ra: players: should be less than or equal to 5"),
        ({"game": "ra(components=none.toml)"}, "no file 'none.toml'"),
        ({"game": "catch"}, "solo"),
        ({"game": "tiny_hanabi"}, "cooperative"),
        ({"game": "matrix_rps"}, "not played in turns"),
        ({"tables": ["nations"]}, "tables: unknown table 'nations'"),
        ({"sweep": {"game.track": [1, 2]}}, "did you mean 'track_size'"),
        ({"sweep": {"heuristik.spite": [1, 2]}}, "did you mean 'heuristic'"),
        ({"sweep": {"game.track_size": [4, 4]}}, "twice"),
        ({"sweep": {"game.starting_score": list(range(1001))}}, "the limit is 1,000"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        play(RA, tmp_path / "out", **change)
    assert not (tmp_path / "out").exists()


def test_a_sweep_plays_every_variant_on_common_seeds(tmp_path):
    (tmp_path / "rich.toml").write_text(Ra.builtin_components().read_text().replace("gold = 3", "gold = 30"))
    (tmp_path / "sweep.toml").write_text(
        'game = "ra(players=2)"\nagents = ["random", "flat_mc(simulations=2)"]\ngames = 6\nrecord_actions = 9\n'
        '[sweep]\ngame.components = ["", "rich.toml"]\n"flat_mc.depth" = [1, 2]\n'
    )
    results = run(tmp_path / "sweep.toml", tmp_path / "out", workers=0)
    assert results["variant"].nunique() == 4 and results["game_id"].tolist() == [id // 2 for id in range(48)]
    assert len({tuple(rows["chance_seed"]) for _, rows in results.groupby("variant", observed=True)}) == 1
    assert set(results["agent"]) == {"random", "flat_mc(simulations=2,depth=1)", "flat_mc(simulations=2,depth=2)"}
    rich = results[results["variant"].str.contains("rich.toml")]
    assert rich["points_gold"].any() and not (rich["points_gold"] % 30).any()
    (tmp_path / "rich.toml").unlink()
    moved = Run(shutil.move(tmp_path / "out", tmp_path / "moved"))
    assert moved.table("actions")["game_id"].tolist() == list(range(9))
    for game_id in 7, 23:  # one stored, and one played again from its seeds
        assert len(stored_game(moved, game_id).actions) == results.loc[2 * game_id, "length"]


@pytest.mark.parametrize(
    ("game", "agent", "games", "exact"),
    [
        ("tic_tac_toe", "random", 4000, [737 / 1260 + 4 / 63, 121 / 420 + 4 / 63]),
        ("pig(players=2)", f"{BOTS}:HoldAt20", 3000, [0.53470, 0.46530]),
        ("pig(players=3)", f"{BOTS}:HoldAt20", 2000, [0.37285, 0.33147, 0.29568]),
    ],
)
def test_seat_tables_cover_exact_values(tmp_path, game, agent, games, exact):
    table = seat_advantage(play({"game": game, "agents": [agent], "games": games, "seed": 1}, tmp_path))
    assert (table["ci_low"] < exact).all() and (table["ci_high"] > exact).all()
    assert (table["ci_high"] - table["ci_low"]).max() < 0.05 and (table["games"] == games).all()


def test_a_python_bot_sits_with_compiled_ones_who_play_as_they_would_alone(tmp_path):
    (tmp_path / "wrapper.py").write_text(
        "from durbar.agents import make_agent\n"
        "def make(game, seat, seed, spec): return make_agent(spec, game, seat, seed)"
    )
    config = RA | {"games": 6}
    compiled = play(config, tmp_path / "a")
    (tmp_path / "c.toml").write_text(
        'game="ra(players=3)"\nagents=["wrapper:make(spec=random)","heuristic"]\ngames=6\nseed=3'
    )
    mixed = run(tmp_path / "c.toml", tmp_path / "b", workers=0)
    same = compiled.columns.difference(["run_id", "agent_id", "agent", "lineup"])
    pd.testing.assert_frame_equal(mixed[same], compiled[same])
    assert len(play(config, tmp_path / "c", agents=[f"{BOTS}:Steady", "random"])) == 18


def test_an_edited_bot_may_not_add_to_its_old_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("agents.py").write_text(
        "class Bot:\n def __init__(self, *_): pass\n def step(self, state):\n"
        "  from taste import PICK\n  return state.legal_actions()[PICK]"
    )
    config = {"game": "tic_tac_toe", "agents": ["agents:Bot"], "games": 1}
    for pick, first_move in (0, 0), (-1, 8):
        Path("taste.py").write_text(f"PICK = {pick}")
        play(config, f"out{pick}")
        assert Run(f"out{pick}").table("actions")["actions"][0][0] == first_move
    with pytest.raises(InputError, match="a bot's source"):
        play(config, "out0")


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("raise", "raised KeyError: 'no plan' .*bots.py, line"),
        ("illegal", "played the illegal move 999; legal were"),
        ("nothing", "played the illegal move None"),
        ("sleep", "took more than 0.5 s"),
    ],
)
def test_a_faulty_bot_is_named_and_finished_games_are_kept(tmp_path, how, cause):
    agents = ["random", {"name": "mine", "spec": f"{BOTS}:Faulty(how={how})"}]
    config = {"game": "tic_tac_toe", "agents": agents, "games": 20, "seed": 1, "move_seconds": 0.5}
    with pytest.raises(BotError, match=rf"mine, in seat \d of game \d+ of tic_tac_toe, at move \d, {cause}") as error:
        play(config, tmp_path)
    kept = load_results(tmp_path)["game_id"].nunique()
    assert kept > 0 and f"game {kept} " in str(error.value) and summary(tmp_path)["status"] == "failed"
    results, faults = play(config, tmp_path, on_fault="forfeit"), load_table(tmp_path, "faults")
    forfeits = results[(results["status"] == "forfeit") & (results["agent"] == "mine")]
    assert len(results) == 40 and forfeits["game_id"].tolist() == faults["game_id"].tolist()
    assert faults["game_id"][0] == kept and not forfeits["win"].any()


@pytest.mark.filterwarnings("ignore:Seat and strength")
@pytest.mark.parametrize("schedule", ["round_robin", "fixed"])
def test_the_closing_tables_equal_those_of_the_whole_results(tmp_path, monkeypatch, schedule):
    """They are made shard by shard. Here a fault splits a block between shards, and there are draws and forfeits."""
    monkeypatch.setattr(runner, "MAX_BATCH_GAMES", 50)
    agents = [f"{BOTS}:Faulty(how=raise,every=23)", "random", "mcts(simulations=3)"][: 2 if schedule == "fixed" else 3]
    config = {"game": "tic_tac_toe", "agents": agents, "games": 600, "schedule": schedule}
    with pytest.raises(BotError):
        play(config, tmp_path)
    results = play(config, tmp_path, on_fault="forfeit").drop(columns=["score", "rank"])
    closing = summary(tmp_path)["variants"][0]
    assert (closing["games"], closing["forfeits"]) == (600, (results["status"] == "forfeit").sum() / 2)
    for name, table in ("seats", seat_advantage(results, warn=False)), ("agents", win_rates(results)):
        pd.testing.assert_frame_equal(pd.DataFrame(closing[name]), table.reset_index(), check_dtype=False)
