import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.engine.inputs import InputError
from durbar.experiments import balance, load_results, run, write_report
from durbar.experiments.analysis.gaps import fall_in_gap
from durbar.experiments.cli.main import app
from durbar.experiments.studies.head_starts import Approach, fit_head_starts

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
        ({"sweep": {"game.components.gold": [1, 2]}}, "no component file"),
        ({"stop": {"precision": 1}}, "remove"),
        ({"agents": ["random", "flat_mc"], "schedule": "fixed"}, "confounds"),
    ],
)
def test_mistakes_are_found_before_any_game(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        balance(PIG | change, tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


def test_head_starts_are_fitted_to_scores_whose_truth_is_known():
    scores = np.random.default_rng(1).normal([50, 38, 45, 20], 10, (20_000, 4)).round()
    assert fit_head_starts(scores) == [0, 12, 5, 30]


@pytest.mark.parametrize(("effect", "steps"), [(1, 1), (0.25, 5), (1.8, 2)])
def test_head_starts_are_approached_however_much_of_them_takes_effect(effect, steps):
    """Unstretched steps would leave 38 of the 160 points where a quarter does, and 102 where agents overreact."""
    truth, approach, given = np.array([80, 0, 160, 120]), Approach(), [0, 0, 0, 0]
    for _ in range(steps):
        given = approach.after(given, (given + effect * (truth - given)).round().tolist())
    assert given == pytest.approx(truth, abs=2)


def test_head_starts_even_a_game_that_was_made_uneven(tmp_path):
    """Two-player Ra is close to even, so the answer must undo the 12 points given to seat 0."""
    config = {"game": "ra(players=2,head_start_0=12)", "agents": ["heuristic"], "games": 3000}
    found = balance(config, tmp_path, workers=0, head_start=True, check="net(simulations=0)", check_games=400)
    assert abs(found.settings["game.head_start_0"] - found.settings["game.head_start_1"]) <= 2
    assert found.fall["ci_low"].min() > 0 and found.fall.index[1] == "net(simulations=0) (check)"
    assert "It is confirmed as fairer" in found.findings[2] and found.findings[3].startswith("As net(simulations=0)")
    again = run({"game": found.best, "agents": ["heuristic"], "games": 3000, "seed": 1}, tmp_path / "again", workers=0)
    assert again.groupby("seat")["win"].mean().tolist() == pytest.approx(
        found.seats.loc[found.best, "win_rate"].tolist()
    )
    seeds = [set(load_results(path)["chance_seed"]) for path in (*tmp_path.glob("fit/*"), tmp_path / "again")]
    assert len(set().union(*seeds)) == sum(map(len, seeds))
    assert "Fall in the gap" in write_report(tmp_path).read_text("utf-8")


def test_a_fit_that_widens_the_gap_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("durbar.experiments.studies.balancing.fit_head_starts", lambda scores: [40, 0])
    config = {"game": "ra(players=2)", "agents": ["heuristic"], "games": 500}
    found = balance(config, tmp_path, workers=0, head_start=True)
    assert found.best == "ra(players=2)" and found.findings[0].startswith("The fit was given up")


def test_more_games_and_another_check_go_on_in_the_same_folder(tmp_path):
    config = {"game": "ra(players=3,head_start_1=9)", "agents": ["heuristic"]}
    first = balance(config | {"games": 10}, tmp_path, workers=0, head_start=True, check="random")
    second = balance(config | {"games": 60}, tmp_path, workers=0, head_start=True, check="baseline")
    assert first.best != second.best and second.best in write_report(tmp_path).read_text("utf-8")


def test_flags_override_a_config(tmp_path):
    (tmp_path / "gold.toml").write_text(
        'game = "ra"\nagents = ["heuristic"]\ngames = 90000\nsweep."game.players" = [2]'
    )
    flags = ["--games", "40", "--vary", "components.scoring.gold=3,4", "--out", str(tmp_path / "out"), "--workers", "0"]
    CliRunner().invoke(app, ["balance", str(tmp_path / "gold.toml"), *flags], catch_exceptions=False)
    search = json.loads((tmp_path / "out/balance.json").read_text())["search"]
    labels = {f"ra(players=4) components.scoring.gold={gold}": 40 for gold in (3, 4)}
    assert {line["variant"]: line["games"] for line in search} == labels


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        (PIG, {"head_start": True}, "leave out --vary"),
        (PIG | {"sweep": {}}, {"head_start": True}, "pig takes no head_start_N"),
        (PIG, {"check": "mtcs"}, "check: .*unknown agent 'mtcs'; did you mean 'mcts'"),
        (PIG, {"check_games": 5}, "add --check"),
    ],
)
def test_mistaken_options_are_found_before_any_game(tmp_path, config, options, message):
    with pytest.raises(InputError, match=message):
        balance(config, tmp_path / "out", workers=0, **options)
    assert not (tmp_path / "out").exists()


def on_common_seeds(luck, rates):
    winners = np.searchsorted(np.cumsum(rates), luck)
    game, seat = np.divmod(np.arange(4 * len(luck)), 4)
    return pd.DataFrame({"chance_seed": game, "seat": seat, "win": (winners[game] == seat).astype(float)})


def test_pairing_confirms_a_fall_that_the_gaps_own_intervals_would_miss():
    luck = np.random.default_rng(0).random(150)
    before, after = on_common_seeds(luck, [0.74, 0.13, 0.11, 0.02]), on_common_seeds(luck, [0.58, 0.21, 0.15, 0.06])
    fall = fall_in_gap(before, after, (0, 3))
    assert 0 < fall["ci_low"] < 0.72 - 0.52 < fall["ci_high"]


@pytest.mark.parametrize("extremes", [(0, 3), None])
def test_an_equal_gap_at_other_seats_is_seldom_called_a_fall(extremes):
    random, rates = np.random.default_rng(2), [0.35, 0.25, 0.25, 0.15]
    falls = [
        fall_in_gap(on_common_seeds(luck, rates), on_common_seeds(luck, rates[::-1]), extremes)
        for luck in random.random((100, 300))
    ]
    assert sum(fall["ci_low"] > 0 for fall in falls) <= 6 and sum(fall["ci_high"] < 0 for fall in falls) <= 6
