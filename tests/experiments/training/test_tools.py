"""Self-play export, tuning, and the examples."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from durbar.engine import InputError, load_game
from durbar.experiments import export_self_play, tune
from durbar.experiments.cli.main import app
from tests.experiments.tables.kinds import BRAIN
from tests.vault import DIGITS, GAMBLE, ODDS

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("kind", ["net(path={},simulations=8)", "model(evaluator=brain:load,simulations=8)"])
def test_exported_rows_tell_what_happened(kind, vault, network_for, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("brain.py").write_text(BRAIN)
    agent, out = kind.format(saved(network_for(vault, scale=0))), tmp_path / "data.parquet"
    count = export_self_play(vault, out, games=300, agent=agent, workers=0)
    rows = pq.read_table(out).to_pandas()
    assert len(rows) == count and rows["game_id"].unique().tolist() == list(range(300))
    assert json.loads(pq.read_schema(out).metadata[b"durbar"])["game"] == "vault(players=3)"
    for row in rows.itertuples():
        assert row.observation[0] == 1  # the observer is the thief
        assert row.legal.sum() == DIGITS + (row.move == 0) and row.legal[row.action]
        assert row.policy[row.legal].sum() == pytest.approx(1) == row.win.sum()
        assert row.lead == pytest.approx(row.win - 1 / 3)
    gambles = np.stack(rows["win"][rows["action"] == GAMBLE])
    assert gambles.mean(axis=0) == pytest.approx([ODDS, 1 - ODDS, 0], abs=0.1)
    with pytest.raises(InputError, match="exists already"):
        export_self_play(vault, out, games=1, agent=agent, workers=0)
    with pytest.raises(InputError, match="needs a net"):
        export_self_play(vault, tmp_path / "other.parquet", games=1, agent="random", workers=0)


def test_tuning_mends_a_spoilt_weight():
    """A price of 15 points for any sun is several times what lots are worth."""
    options = "--weight price_low --generations 6 --population 6 --games 60 --confirm 400 --workers 0"
    result = CliRunner().invoke(app, ["tune", "ra(players=2)", "--start", "heuristic(price_low=15)", *options.split()])
    assert result.exit_code == 0 and "It is stronger." in result.output and "of 400 games" in result.output
    assert float(re.search(r"price_low=([-\d.]+)", result.output)[1]) < 10


def test_tuning_leaves_alone_the_weights_that_do_not_change_play():
    tuned = tune(load_game("ra"), generations=1, population=4, games=40, confirm=8, workers=0)
    assert "spite" in tuned.weights and "judge_spread" not in tuned.weights and not tuned.is_stronger


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"weights": ["spit"]}, "did you mean 'spite'"), ({"start": "mcts"}, "only a heuristic"), ({"games": 0}, "games")],
)
def test_bad_tuning_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        tune("ra", workers=0, **arguments)


def test_the_environment_example_learns():
    before, *_, after = runpy.run_path(str(EXAMPLES / "batched_environment.py"))["main"]()
    assert after > before + 0.1  # three standard errors


def test_the_evaluator_example_beats_a_random_player():
    assert runpy.run_path(str(EXAMPLES / "own_evaluator.py"))["main"]() > 0.75


def test_the_export_example_predicts_winners(tmp_path):
    assert runpy.run_path(str(EXAMPLES / "self_play_data.py"))["main"](tmp_path / "data.parquet") > 0.35
