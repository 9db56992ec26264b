import json
import re

import numpy as np
import pandas as pd
import pytest

from durbar.engine import InputError
from durbar.experiments import league, load_trainings, status, train, write_report
from durbar.experiments.analysis.trainings import Training, Trainings
from durbar.experiments.training.trainer import Trainer
from durbar.experiments.wording.trainings import findings
from tests.experiments.tables.kinds import ROOT, contents

ALONE = {
    "game": "tic_tac_toe",
    "rounds": 4,
    "network": {"hidden": [8]},
    "self_play": {"tasks": 1, "positions": 64},
    "evaluation": {"opponents": ["random"], "every": 2, "games": 20},
}
SWEEP = ALONE | {"seeds": [1, 2], "sweep": {"self_play": {"blunders": [0.1, 0.9]}}}
LABELS = ["self_play.blunders=0.1", "self_play.blunders=0.9"]


def weights(folder):
    data = (folder / "network.safetensors").read_bytes()
    return data[8 + int.from_bytes(data[:8], "little") :]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return out, train(SWEEP, out, workers=0)


def test_each_training_of_a_sweep_is_the_one_that_its_config_gives_alone(swept, tmp_path):
    out, curve = swept
    assert list(curve.groupby(["variant", "seed"]).groups) == [(label, seed) for label in LABELS for seed in (1, 2)]
    train(ALONE | {"seed": 2, "self_play": ALONE["self_play"] | {"blunders": 0.9}}, tmp_path, workers=0)
    assert weights(tmp_path) == weights(out / "self_play.blunders-0.9/seed-2")
    assert len({weights(path) for path in out.glob("*/seed-*")}) == 4


def test_side_by_side_on_ray_they_train_the_same_networks(swept, tmp_path, capsys):
    train(SWEEP, tmp_path, workers=2)
    assert re.findall(r"seed (\d): Round (\d)", capsys.readouterr().out)[:3] == [("1", "2"), ("2", "2"), ("1", "4")]
    for path in swept[0].glob("*/seed-*"):
        assert weights(tmp_path / path.relative_to(swept[0])) == weights(path)


def test_the_tables_of_a_sweep_are_over_its_seeds(swept):
    out, curve = swept
    found, last = load_trainings(out), curve[(curve["round"] == 4) & (curve["variant"] == LABELS[0])]
    row = found.strength().loc["random", LABELS[0]]
    assert (row["trainings"], row["games"], row["value"]) == pytest.approx((2, 40, last["win_rate"].mean()))
    assert row["ci_high"] - row["ci_low"] >= (last["ci_high"] - last["ci_low"]).max()
    matches = json.loads((out / "cross-play.json").read_text())["matches"]
    across = [one["win_rate"] for one in matches if one["agent"][:22] != one["against"][:22]]
    assert (len(matches), len(across)) == (6, 4)
    assert found.comparisons().loc[tuple(LABELS), "value"] == pytest.approx(1 - np.mean(across))
    page = write_report(out).read_text()
    assert all(
        text in page for text in ("Setting against setting", "Against random", "The last networks", "new training")
    )


def test_a_sweep_resumes_and_grows_and_refuses_a_change(tmp_path, monkeypatch):
    config, learn = ALONE | {"seeds": [1, 2]}, Trainer.learn

    def fail(trainer, *args, **options):
        if (trainer.config.seed, trainer.progress.round) == (2, 3):
            raise KeyboardInterrupt
        learn(trainer, *args, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "learn", fail)
        train(config, tmp_path, workers=0)
    assert list(status(tmp_path)["status"]) == ["interrupted"]
    assert "1 of 2 trainings still to finish" in write_report(tmp_path).read_text()
    before, first = contents(tmp_path), weights(tmp_path / "seed-1")
    with pytest.raises(InputError, match="a change in learner"):
        train(config | {"learner": {"reuse": 3}}, tmp_path, workers=0)
    assert contents(tmp_path) == before
    curve = train(config | {"seeds": [3, 1, 2]}, tmp_path, workers=0)
    assert curve.groupby("seed")["round"].max().to_dict() == {1: 4, 2: 4, 3: 4}
    assert weights(tmp_path / "seed-1") == first


def test_with_minutes_all_seeds_of_a_setting_get_the_same_counts(tmp_path):
    config = {key: value for key, value in ALONE.items() if key != "rounds"} | {"minutes": 0.005, "seeds": [1, 2]}
    train(config | {"evaluation": {"opponents": ["random"], "games": 4}}, tmp_path, workers=0)
    one, other = (json.loads((tmp_path / f"seed-{n}/summary.json").read_text())["config"] for n in (1, 2))
    assert one | {"seed": 2} == other


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": [1, 1]}, "given twice"),
        ({"seeds": 3}, "seeds: should be a valid list"),
        ({"seed": 1}, "seed and seeds"),
        ({"sweep": {"seed": [1, 2]}}, "give seeds ="),
        ({"sweep": {"learner.batch": 64}}, "list its values"),
        ({"sweep": {"learner.batch": [64, 64]}}, "a setting twice"),
        ({"sweep": {"learner.batch": [64, 0]}}, "learner.batch=0: learner, batch"),
        ({"sweep": {"learner.bach": [64]}}, "batch"),
        ({"stage": [{}]}, "stages takes no seeds"),
    ],
)
def test_a_mistake_in_any_training_is_found_before_the_first_begins(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(SWEEP | change, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


def test_a_cycle_among_checkpoints_is_named():
    played = [("paper", "rock"), ("scissors", "paper"), ("rock", "scissors")]
    matches = pd.DataFrame(played, columns=["agent", "against"]).assign(
        games=400, win_rate=0.7, ci_low=0.65, ci_high=0.75
    )
    curve = matches.assign(round=1, self_play_games=1, cpu_seconds=1, opponent="past")[:1]
    found = Trainings([Training("game", 0, 2, curve, True, matches)], pd.DataFrame(), "wins")
    assert "play goes round in a cycle: rock beats scissors beats paper beats rock." in findings(found)[-1]


@pytest.mark.parametrize(("rate", "stands_still"), [(0.52, True), (0.58, False)])
def test_findings_say_what_searched_and_when_nothing_was_learned(rate, stands_still):
    figures = {"games": 400, "win_rate": rate, "ci_low": rate - 0.05, "ci_high": rate + 0.05}
    matches = pd.DataFrame([{"agent": "round 9", "against": "round 1", **figures}])
    curve = matches.assign(round=9, self_play_games=1, cpu_seconds=1, opponent="random")
    told = findings(Trainings([Training("game", 0, 2, curve, True, matches, 8)], pd.DataFrame(), "wins"))
    assert "against random, with 8 simulations" in told[0]
    assert any("not shown to have learned" in one for one in told) == stands_still


def test_a_league_takes_the_last_networks_of_a_sweep_or_one_round_of_a_training(swept, tmp_path, monkeypatch):
    monkeypatch.chdir(swept[0].parent)
    name, one = swept[0].name, f"{swept[0].name}/self_play.blunders-0.1/seed-1"
    found = league(tmp_path, "tic_tac_toe", [name, f"{one}@2"], games=2, workers=0)
    last = [f"{name}: {label}, seed {seed}" for label in LABELS for seed in (1, 2)]
    assert set(found.ratings.index) == {*last, f"{one}@2"}
    with pytest.raises(InputError, match="no network of round 3; its rounds are 2, 4"):
        league(tmp_path, add=f"{one}@3", workers=0)


@pytest.mark.parametrize(
    "state", sorted((ROOT / "tests/stored").glob("**/state.safetensors")), ids=lambda p: p.parent.name
)
def test_a_training_of_an_earlier_release_has_a_report(state, tmp_path):
    assert "Learning curves" in write_report(state.parent, tmp_path / "page.html").read_text()
