import json

import pytest
from typer.testing import CliRunner

from durbar.engine.inputs import InputError
from durbar.experiments import balance, load_results
from durbar.experiments.cli.main import app

# Between random players, moving first counts for most in the shortest race.
PIG = {"game": "pig", "agents": ["random"], "games": 1500, "sweep": {"game.winscore": [1, 2, 40]}}


def test_the_fairest_setting_is_found_and_confirmed_on_other_seeds(tmp_path):
    found = balance(PIG, tmp_path, workers=0)
    assert found.settings == {"game.winscore": 40}
    assert "It is confirmed as fairer" in found.findings[1]
    assert found.search["games"].tolist() == [1500, 1500, 750]
    searched, confirmed = (
        set(load_results(tmp_path / stage / "002")["chance_seed"]) for stage in ("search", "confirm")
    )
    assert len(confirmed) == 1500 and not searched & confirmed
    saved = (tmp_path / "balance.json").read_text()
    assert json.loads(saved)["best"] == "pig(winscore=40)"
    balance(PIG, tmp_path, workers=0)
    assert (tmp_path / "balance.json").read_text() == saved


def test_a_lucky_setting_is_not_confirmed(tmp_path):
    flags = ["--game", "ra(players=2)", "--agent", "random", "--vary", "starting_score=30,31,32,33", "--games", "300"]
    shown = CliRunner().invoke(
        app, ["balance", *flags, "--out", str(tmp_path), "--workers", "0"], catch_exceptions=False
    )
    assert "The search chose" in shown.output
    assert "It is confirmed" not in shown.output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sweep": {}}, "settings to choose from"),
        ({"stop": {"precision": 1}}, "remove"),
        ({"agents": ["random", "flat_mc"], "schedule": "fixed"}, "confounds"),
    ],
)
def test_mistakes_are_found_before_any_game(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        balance(PIG | change, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()
