from typer.testing import CliRunner

from durbar.engine import load_position, save_position
from durbar.experiments import run
from durbar.experiments.cli.main import app
from tests.experiments.strategy.positions import ENDING


def test_the_commands_print_their_findings(tmp_path):
    def durbar(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0
        return result.output

    save_position(load_position(ENDING), tmp_path / "table.toml")
    assert "'invoke' is the best move" in durbar("advise", tmp_path / "table.toml", "--rollouts", 200)
    run({"game": "ra(players=4)", "agents": ["heuristic"], "games": 8}, tmp_path / "run", workers=0)
    assert "was lucky for Seat" in durbar(
        "review", tmp_path / "run", 3, "--agent", "net(simulations=8)", "--rollouts", 10
    )
    assert 'id="graph"' in (tmp_path / "run" / "review-3.html").read_text()
    assert "these 8 games are worth" in durbar("analyse", tmp_path / "run", "luck")
