"""The real command, in its own process."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from durbar.engine import load_game
from durbar.experiments import load_results, run

DURBAR = str(Path(sys.executable).with_name("durbar"))
PIG = "run", "--game", "pig", "--games", "4", "--workers", "0", "--out", "out"


def durbar(*arguments, cwd):
    return subprocess.run([DURBAR, *arguments], cwd=cwd, capture_output=True, text=True, timeout=300)


def test_help_imports_nothing_heavy():
    code = "import sys, durbar.experiments.cli.main; print(sorted({'numpy', 'pyspiel', 'ray'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_a_run_prints_its_tables_and_a_rerun_has_nothing_to_do(tmp_path):
    first, again = (durbar(*PIG, "--agent", "random", cwd=tmp_path) for _ in range(2))
    assert first.returncode == again.returncode == 0
    assert (
        "Played 4 games" in first.stdout and "Win rate by seat" in first.stdout and "Win rate by agent" in first.stdout
    )
    assert "Nothing was left to play" in again.stdout
    seats = json.loads((tmp_path / "out/summary.json").read_text())["variants"][0]["seats"]
    assert [seat["win_rate"] for seat in seats] == load_results(tmp_path / "out").groupby("seat")["win"].mean().tolist()


@pytest.mark.parametrize(
    ("agent", "status", "message"), [("randum", 2, "did you mean 'random'"), ("bad:Bot", 1, "no step")]
)
def test_a_failure_is_one_line_and_a_status(tmp_path, agent, status, message):
    (tmp_path / "bad.py").write_text("def Bot(game, seat, seed): pass")
    failed = durbar(*PIG, "--agent", agent, cwd=tmp_path)
    assert failed.returncode == status and message in failed.stderr and failed.stderr.count("\n") == 1


def test_the_lists_and_a_component_file(tmp_path):
    assert "free_deal=false" in durbar("games", cwd=tmp_path).stdout
    agents = durbar("agents", "ra", cwd=tmp_path).stdout
    assert "spite=" in agents and "thrift " in agents and "thrift=" not in agents  # each network has its own
    assert [durbar("components", "ra", "--out", "mine.toml", cwd=tmp_path).returncode for _ in range(2)] == [0, 2]
    assert bytes(load_game(f"ra(components={tmp_path}/mine.toml)").ruleset.rules) == bytes(
        load_game("ra").ruleset.rules
    )


def test_after_a_kill_and_two_interruptions_the_run_equals_an_unbroken_one(tmp_path):
    config = {"game": "tic_tac_toe", "agents": ["bots:Steady(pause=0.002)", "random"], "games": 2400}
    (tmp_path / "bots.py").write_bytes(Path(__file__).parent.with_name("bots.py").read_bytes())
    (tmp_path / "c.toml").write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in config.items()))
    arguments, out = ["run", "c.toml", "--out", "out", "--workers", "2"], tmp_path / "out"
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    for number, status in (signal.SIGKILL, -9), (signal.SIGTERM, 3), (signal.SIGINT, 3):
        shards = len(list(out.glob("results/*.parquet")))
        with (tmp_path / "errors").open("w") as errors:
            driver = psutil.Popen([DURBAR, *arguments], cwd=tmp_path, stderr=errors)
        while len(list(out.glob("results/*.parquet"))) <= shards:
            assert driver.poll() is None
            time.sleep(0.02)
        family = driver.children(recursive=True)
        listening = [link.laddr.ip for p in [driver, *family] for link in connections(p) if link.status == "LISTEN"]
        driver.send_signal(number)
        assert driver.wait(60) == status and "Traceback" not in (tmp_path / "errors").read_text()
        assert listening and all(address.endswith("127.0.0.1") or address == "::1" for address in listening)
        assert 0 < len(load_results(out)) < 4800
        assert not survivors(family)
    assert durbar(*arguments, cwd=tmp_path).returncode == 0
    expected = run(config | {"agents": ["tests.experiments.bots:Steady", "random"]}, tmp_path / "unbroken", workers=0)
    same = expected.columns.difference(["run_id", "agent", "agent_id", "lineup"])
    pd.testing.assert_frame_equal(load_results(out)[same], expected[same])


def connections(process):
    try:
        return process.net_connections()
    except psutil.NoSuchProcess:
        return []


def survivors(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while (alive := [process for process in processes if is_alive(process)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    return alive


def test_the_command_that_adapts_a_network_can_be_copied_whole(tmp_path):
    game = "--game", "ra(players=2,track_size=5)", "--agent", "net(simulations=0)"
    done = durbar("run", *game, "--games", "2", "--workers", "0", "--out", "out", cwd=tmp_path)
    (line,) = (line for line in done.stdout.splitlines() if "was not trained on" in line)
    assert "durbar adapt 'ra(" in line and line.endswith("' --out DIR")
