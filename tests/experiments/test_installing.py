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


@pytest.mark.long
def test_the_lowest_versions_that_pyproject_allows_do_the_main_job(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    floors = [*project["dependencies"], *project["optional-dependencies"]["train"]]
    sh(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    lowest = [floor.replace(">=", "==") for floor in floors]
    sh(tmp_path / "env/bin/pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", *lowest, cwd=tmp_path)
    (tmp_path / "train.toml").write_text(
        'game = "ra(players=2)"\nrounds = 2\nwarm_start = 1\nnetwork.hidden = [16]\nself_play.positions = 200\n'
        "learner.batch = 64\nevaluation.games = 4\n"
    )

    def durbar(line):
        return sh(tmp_path / "env/bin/durbar", *line.split(), cwd=tmp_path)

    assert "--workers" in durbar("run --help")
    durbar("train train.toml --out net --workers 0")
    agents = "--agent heuristic --agent net(path=net/network.safetensors,simulations=0)"
    assert "Played 400 games" in durbar(
        f"run --game ra(players=2) {agents} --games 200 --vary track_size=8,6 --out run"
    )
    durbar("report run")
    assert all(title in (tmp_path / "run/report.html").read_text("utf-8") for title in ("Ratings", "Score over time"))
    assert "heuristic" in durbar("analyse run wins --by starting_suns --plot wins.png")
    assert "Wrote" in durbar("replay run 399")
    assert "Wrote" in durbar("self-play ra(players=2) --games 2 --agent net(simulations=2) --out data --workers 0")
    assert "heuristic" in durbar("tune ra --weight spite --generations 2 --games 8 --confirm 8 --workers 0")
