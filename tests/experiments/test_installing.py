"""Durbar as others install and extend it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HOG = ROOT / "examples/hog"


def sh(*command, cwd, **environment):
    finished = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def test_another_package_adds_a_game_and_an_agent_and_gets_search_and_reports(tmp_path):
    site = tmp_path / "site-packages"
    (site / "hog-1.dist-info").mkdir(parents=True)
    shutil.copy(HOG / "hog.py", site)
    groups = tomllib.loads((HOG / "pyproject.toml").read_text())["project"]["entry-points"]
    listed = "".join(f"[{group}]\n{name} = {target}\n" for group in groups for name, target in groups[group].items())
    (site / "hog-1.dist-info/entry_points.txt").write_text(listed)
    (site / "hog-1.dist-info/METADATA").write_text("Name: hog\nVersion: 1\n")

    def durbar(line):
        return sh(Path(sys.executable).with_name("durbar"), *line.split(), cwd=tmp_path, PYTHONPATH=str(site))

    durbar("run --game hog --agent timid --games 1000 --workers 0 --out pig")
    first = json.loads((tmp_path / "pig/summary.json").read_text())["variants"][0]["seats"][0]
    assert first["ci_low"] < 0.53470 < first["ci_high"]  # hog is pig, whose exact value this is
    durbar("run --game hog(goal=30) --agent mcts --agent random --games 200 --workers 0 --out search")
    search, random = json.loads((tmp_path / "search/summary.json").read_text())["variants"][0]["agents"]
    assert search["ci_low"] > random["ci_high"]
    durbar("report search")
    assert "<h1>Hog</h1>" in (tmp_path / "search/report.html").read_text()


@pytest.mark.long
@pytest.mark.parametrize(("python", "source"), [("python3.11", "wheel"), ("python3.13", "git")])
def test_a_new_read_only_environment_plays_every_game_with_an_empty_cache(tmp_path, python, source):
    if not shutil.which(python) or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"needs {python}")
    sh(python, "-m", "venv", "env", cwd=tmp_path)
    pip, durbar, desk = tmp_path / "env/bin/pip", tmp_path / "env/bin/durbar", tmp_path / "desk"
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        sh(pip, "wheel", "--no-deps", requirement, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    sh(pip, "install", requirement, shutil.copytree(HOG, tmp_path / "hog"), cwd=tmp_path)
    (package,) = tmp_path.glob("env/lib/*/site-packages/durbar")
    sh("chmod", "-R", "a-w", package, cwd=tmp_path)
    installed = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    desk.mkdir()
    (desk / "agents.py").write_text("raise SystemExit('the working folder must not shadow Durbar')")
    for game, agent in ("ra", "net"), ("rajas", "net"), ("maharaja", "net(simulations=2)"), ("hog", "timid"):
        arguments = "--game", game, "--agent", agent, "--agent", "random", "--schedule", "gauntlet", "--games", 4
        sh(durbar, "run", *arguments, "--workers", 2, "--out", game, cwd=desk, DURBAR_CACHE=str(tmp_path / "cache"))
        sh(durbar, "report", game, cwd=desk, DURBAR_CACHE=str(tmp_path / "cache"))
        assert agent in (desk / game / "report.html").read_text()
    assert {path: path.stat().st_mtime_ns for path in package.rglob("*")} == installed
