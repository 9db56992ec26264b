import shutil

import pytest
from typer.testing import CliRunner

from durbar.experiments import analyse, load_results, run, write_report
from durbar.experiments.analysis.by_name import ANALYSES
from durbar.experiments.analysis.checks import DoubtWarning
from durbar.experiments.cli.main import app

GAME = "ra(players=2,ra_limit=3)"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two that share an agent, and one with another agent under the same name and with a second variant."""
    folder = tmp_path_factory.mktemp("runs")
    configs = {
        "a": {"agents": ["random", "heuristic", "mcts(simulations=2)"], "seed": 1},
        "b": {"agents": ["heuristic", "baseline", "mcts(simulations=4)"], "seed": 2},
        "c": {"agents": ["random", {"name": "heuristic", "spec": "baseline"}], "sweep": {"game.ra_limit": [3, 4]}},
    }
    for name, config in configs.items():
        run({"game": GAME, "games": 60} | config, folder / name, workers=0)
    return [folder / name for name in configs]


@pytest.mark.filterwarnings("ignore::durbar.experiments.analysis.checks.DoubtWarning")
def test_an_agents_games_are_pooled_and_a_copy_adds_none(runs, tmp_path):
    wins = sum(load_results(folder).query("agent == 'heuristic'")["win"].sum() for folder in runs[:2])
    for folders in runs[:2], [*runs[:2], runs[0], shutil.copytree(runs[1], tmp_path / "copy")]:
        row = analyse(folders, "wins").loc["heuristic"]
        assert row["games"] == 80 and row["win_rate"] == pytest.approx(wins / 80)
    assert analyse(runs[:2], "ratings").index.nlevels == 1  # one pool, by way of the shared agent


def test_two_agents_of_one_name_are_kept_apart(runs):
    with pytest.warns(DoubtWarning, match="Different agents are called 'heuristic'"):
        table = analyse(runs, "ratings", variant=GAME)
    assert table.index.str.startswith("heuristic #").sum() == 2


@pytest.mark.parametrize("what", sorted(ANALYSES.keys() - {"alpha-rank"}))  # which needs every seating
def test_the_command_takes_several_runs_for_each_analysis(runs, what, tmp_path):
    drawn = ["--plot", str(tmp_path / "chart.svg")] if what in ("times", "scores", "actions") else []
    done = CliRunner().invoke(app, ["analyse", *map(str, runs), what, *drawn])
    assert done.exit_code == 0, done.exception
    assert ANALYSES[what].joins or all(str(folder) in done.output for folder in runs)


def test_a_report_on_several_has_their_agents_and_leaves_each_run_alone(runs):
    path = write_report(runs)
    page = path.read_text("utf-8")
    assert path == runs[0].parent / "joined-report.html" and not (runs[0] / "report.html").exists()
    assert "240 games · 3 runs · 2 variants" in page and "mcts(simulations=2)" in page and "mcts(simulations=4)" in page
