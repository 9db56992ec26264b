import json
from pathlib import Path

import numpy as np
import pytest

from durbar.agents.networks.checkpoint import read_checkpoint
from durbar.engine import InputError
from durbar.experiments import train
from durbar.experiments.training.plan import read_source
from durbar.experiments.training.recipes import read_stages

RECIPES = sorted(Path(__file__).parents[3].glob("configs/train/*.toml"))
SHARED = {
    "game": "vault",
    "rounds": 2,
    "network": {"hidden": [8]},
    "self_play": {"tasks": 1, "positions": 64},
    "learner": {"batch": 32, "buffer": 500},
    "evaluation": {"opponents": ["random"], "games": 6},
}
FROZEN = {"learning_rate": 1e-12}
STAGES = [
    {"name": "first", "self_play": {"keep": 0.9}},
    {"name": "frozen", "Learner": FROZEN},
    {"name": "moved"},
    {"name": "two", "after": "first", "game": "vault(players=2)", "learner": FROZEN},
    {"name": "apart", "after": "nothing", "learner": FROZEN},
]


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.name)
def test_each_games_recipe_is_valid(path):
    stages = read_stages(*read_source(path), Path("out"))
    assert {stage.plan.game.name for stage in stages} == {path.stem.removesuffix("-members")}


def test_a_stage_goes_on_from_another_and_takes_none_of_its_settings(vault, tmp_path):
    curve = train(SHARED | {"stage": STAGES}, tmp_path, workers=0)
    assert curve["stage"].tolist() == ["first", "frozen", "moved", "two", "apart"]
    folders = [tmp_path / "stages" / stage["name"] for stage in STAGES]
    first, frozen, moved, two, apart = (
        read_checkpoint(one / "network.safetensors").layers[0][0][:17] for one in folders
    )
    assert frozen == pytest.approx(first, abs=1e-5) and two == pytest.approx(first, abs=1e-5)
    assert not np.allclose(moved, first, atol=1e-5) and not np.allclose(apart, first, atol=0.1)
    configs = [json.loads((one / "summary.json").read_text())["config"] for one in folders]
    assert [config["self_play"]["keep"] for config in configs] == [0.9, 0.2, 0.2, 0.2, 0.2]
    assert [config["learner"]["batch"] for config in configs] == [32] * 5
    assert len({config["seed"] for config in configs}) == 5
    assert (tmp_path / "network.safetensors").read_bytes() == (folders[2] / "network.safetensors").read_bytes()
    assert train(SHARED | {"stage": STAGES}, tmp_path, workers=0).equals(curve)


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"rounds": 1}, r"under \[\[stage\]\]"),
        ([{"name": "a"}, {"name": "A"}], "two stages are called"),
        ([{"name": "a"}, {"after": "b"}], "stage 2: unknown earlier stage 'b'"),
        ([{"name": "../a"}], "stage 1: name"),
        ([{}, {"learner": {"bach": 1}}], "stage 2: learner: .* did you mean 'batch'"),
    ],
)
def test_a_mistake_in_any_stage_is_found_before_the_first_starts(vault, tmp_path, stages, message):
    with pytest.raises(InputError, match=message):
        train(SHARED | {"stage": stages}, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()
