"""Sweeps over component files, and named variants."""

from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.experiments import load_results, run
from durbar.experiments.cli.main import app
from durbar.experiments.tournament.batch import unpack
from durbar.experiments.tournament.planning import plan

RA = {"game": "ra(players=2)", "agents": ["random"], "games": 30}


def gold_points(results):
    """Random players take the same tiles whatever those are worth."""
    return results.groupby("variant", observed=True)["points_gold"].sum().to_dict()


def test_a_swept_value_is_played_and_replayed(tmp_path):
    points = gold_points(run(RA | {"sweep": {"game.components.scoring.gold": np.arange(3, 7, 3)}}, tmp_path, workers=0))
    assert (
        points["ra(players=2) components.scoring.gold=6"] == 2 * points["ra(players=2) components.scoring.gold=3"] > 0
    )
    assert CliRunner().invoke(app, ["replay", str(tmp_path), "1"], catch_exceptions=False).exit_code == 0


def test_vary_changes_a_file_that_itself_extends_the_game(tmp_path):
    (tmp_path / "no_gods.toml").write_text('extends = "ra"\ntiles.god = 0')
    flags = ["--game", f"ra(components={tmp_path / 'no_gods.toml'})", "--agent", "random", "--games", "20"]
    flags += ["--vary", "components.scoring.gold=1,5", "--out", str(tmp_path / "run"), "--workers", "0"]
    CliRunner().invoke(app, ["run", *flags], catch_exceptions=False)
    results = load_results(tmp_path / "run")
    low, high = gold_points(results).values()
    assert high == 5 * low > 0 and not results["points_god"].any()


def test_named_variants_keep_their_order_and_cross_with_a_sweep(tmp_path):
    (tmp_path / "config.toml").write_text(
        """game = "ra(players=2)"
agents = ["random"]
games = 30
sweep.game.track_size = [8, 5]
[variants.printed]
[variants."double gold"]
game.components.scoring.gold = 6
"""
    )
    points = gold_points(run(tmp_path / "config.toml", tmp_path / "run", workers=0))
    assert list(points) == [f"{name} track_size={size}" for name in ("printed", "double gold") for size in (8, 5)]
    assert points["double gold track_size=5"] == 2 * points["printed track_size=5"] > 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sweep": {"game.components.scoring.glod": [3]}}, "did you mean 'gold'"),
        ({"sweep": {"game.components.scoring.gold": [3, 99]}}, "scoring, gold: should be less than or equal to 50"),
        ({"sweep": {"game.scoring.gold": [3]}}, "written game.components.PATH"),
        ({"sweep": {"game.track_size": [[3]]}}, "each value must be a number"),
        ({"variants": {"short": {"track_size": 3}}}, 'short: track_size: write "game.PARAMETER"'),
        ({"variants": {"a": {"game.players": 3}}, "sweep": {"game.players": [2]}}, "a: game.players is also in the"),
    ],
)
def test_mistakes_are_found_before_any_game(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        run(RA | change, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("game", ["maharaja", "rajas"])
def test_each_other_reconstruction_is_listed_and_changes_the_rules(game):
    folder = Path(__file__).parents[3] / "configs/reconstructions"
    experiment = plan(folder / f"{game}.toml")
    assert {path.stem for path in (folder / game).iterdir()} < {variant.label for variant in experiment.variants}
    rulesets = [variant.load_game(unpack(experiment)).ruleset for variant in experiment.variants]
    assert len({bytes(ruleset.rules) for ruleset in rulesets}) == len(rulesets)
    assert all("stand-in" in ruleset.caveat for ruleset in rulesets)
