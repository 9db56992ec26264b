"""`ray job submit`, as the docs give it, on a cluster that stays on loopback."""

import ipaddress
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from durbar.engine.compiled.cache import cache_root
from durbar.experiments import load_results, run
from durbar.experiments.launcher import precautions, private_home
from tests.experiments.cluster.nodes import Cluster

# Every Python process of the cluster starts with this, which stops and notes any attempt to reach another machine.
GUARD = """
import os, socket, sys

HERE = None, "", "localhost", "127.0.0.1", "::1", socket.gethostname()

def guard(event, arguments):
    address = {"socket.connect": 1, "socket.bind": 1, "socket.sendto": 1, "socket.getaddrinfo": 0}.get(event)
    host = None if address is None else arguments[address]
    host = host[0] if isinstance(host, tuple) else host if event == "socket.getaddrinfo" else None
    if host not in HERE:
        with open(os.environ["OUTSIDE_LOG"], "a") as log:
            print(event, host, sys.argv[0], file=log)
        raise OSError("only loopback is allowed")

sys.addaudithook(guard)
"""


def sockets():
    """The addresses that this process's descendants listen on or talk to."""
    found = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            links = (link for link in process.net_connections() if link.raddr or link.status == "LISTEN")
            found |= {(link.raddr or link.laddr).ip.removeprefix("::ffff:") for link in links}
    return found


@pytest.mark.long
def test_a_submitted_job_outlives_one_of_its_two_nodes(tmp_path, monkeypatch):
    pytest.importorskip("aiohttp_cors", reason="needs ray[default], the extra `cluster`")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(GUARD)
    (tmp_path / "bots.py").write_bytes(Path(__file__).parent.with_name("bots.py").read_bytes())
    config = {"game": "tic_tac_toe", "agents": ["bots:Steady(pause=0.02)", "random"], "games": 600}
    (tmp_path / "c.toml").write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in config.items()))
    programs, out = Path(sys.executable).parent, tmp_path / "out"
    monkeypatch.setenv("DURBAR_CACHE", str(cache_root()))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("OUTSIDE_LOG", str(tmp_path / "outside"))
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    for patience in "RAY_DASHBOARD_STARTUP_TIMEOUT_S", "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT":
        monkeypatch.setenv(patience, "300")  # the dashboard is ten processes, which a busy machine is slow to start
    monkeypatch.setenv("RAY_worker_niceness", "0")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    with precautions() as folder, private_home(folder), ExitStack() as stack:
        stack.callback(shutil.copytree, folder, tmp_path / "ray", True, shutil.ignore_patterns("sockets"))  # its logs
        cluster = Cluster(folder, include_dashboard=True, dashboard_host="127.0.0.1", dashboard_port=port)
        try:
            cluster.add()
            cluster.add()
            submit = ["ray", "job", "submit", "--address", f"http://127.0.0.1:{port}", "--"]
            with (tmp_path / "log").open("w") as log:
                job = subprocess.Popen(
                    [*submit, "durbar", "run", tmp_path / "c.toml", "--out", out], stdout=log, stderr=log
                )
            while len(list(out.glob("results/*"))) < 4 and job.poll() is None:
                time.sleep(0.1)
            addresses = sockets()
            assert job.poll() is None, (tmp_path / "log").read_text()
            cluster.lose()
            assert len(load_results(out)) < 1200
            assert job.wait(600) == 0 and "Played 600 games" in (tmp_path / "log").read_text()
        finally:
            cluster.ray.shutdown()

    assert addresses and all(ipaddress.ip_address(address).is_loopback for address in addresses), addresses
    assert not (tmp_path / "outside").exists(), (tmp_path / "outside").read_text()
    expected = run(config | {"agents": ["tests.experiments.bots:Steady", "random"]}, tmp_path / "unbroken", workers=0)
    same = expected.columns.difference(["run_id", "agent", "lineup"])
    pd.testing.assert_frame_equal(load_results(out)[same], expected[same])
