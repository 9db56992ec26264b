import json
import shutil

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from durbar.engine.inputs import InputError
from durbar.experiments import balance, load_results, run, write_report
from durbar.experiments.cli.main import app
from durbar.experiments.studies.confirming import Confirmation
from tests.experiments.studies import joust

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


def test_the_shipped_networks_share_the_games_and_widen_the_intervals(tmp_path):
    found = balance({"game": "ra(players=2,head_start_0=12)", "games": 2000}, tmp_path, workers=0, head_start=True)
    assert abs(found.settings["game.head_start_0"] - found.settings["game.head_start_1"]) <= 3
    assert "It is confirmed as fairer" in found.findings[2] and found.notices[0].startswith("4 networks shared")
    members = [load_results(path) for path in sorted(tmp_path.glob("confirm/000*"))]
    rates = [rows["win"][rows["seat"] == 0].mean() for rows in members]
    low, high = stats.t.interval(0.95, 3, np.mean(rates), stats.sem(rates))
    first = found.seats.iloc[0]
    assert len({rows["agent_id"].iloc[0] for rows in members}) == 4 and found.confirmation["games"].iloc[0] == 2000
    assert found.members.xs(0, level="seat")["win_rate"].tolist() == pytest.approx(
        [rows["win"][rows["seat"] == 0].mean() for rows in map(load_results, sorted(tmp_path.glob("confirm/001*")))]
    )
    assert found.search["round"].is_monotonic_decreasing and "Each network alone" in write_report(tmp_path).read_text()
    assert first["win_rate"] == pytest.approx(np.mean(rates))
    assert first["ci_low"] <= low + 1e-9 and high <= first["ci_high"] + 1e-9


def test_the_number_of_networks_can_be_chosen_and_one_is_said_to_be_one(tmp_path):
    config = {"game": "ra(players=2)", "games": 40, "sweep": {"game.head_start_0": [0, 9]}}
    assert balance(config, tmp_path / "two", workers=0, members=2).notices[0].startswith("2 networks shared")
    named = config | {"agents": ["net(simulations=0)"]}
    assert "rests on one network" in balance(named, tmp_path / "one", workers=0).notices[0]
    with pytest.raises(InputError, match="which an agent replaces"):
        balance(named, tmp_path / "both", workers=0, members=2)


def test_a_choice_that_looks_worse_on_fresh_games_is_said_to_raise_the_gap(tmp_path):
    games = [
        {"game": f"joust(edge_0={edge})", "agents": [f"{joust.__name__}:Knight(level=0)"], "games": 60}
        for edge in (20, 25)
    ]
    runs = [[run(config, tmp_path / config["game"], workers=0)] for config in games]
    verdict = Confirmation(runs, "wins").verdict()
    assert "the gap rises by" in verdict and "by -" not in verdict and "no reason to change" in verdict


def test_a_python_games_head_starts_are_fitted_from_who_wins(tmp_path):
    """Seat 0 wins 65%, and each point is worth 3 of those to its holder."""
    config = {"game": "joust(edge_0=15)", "agents": [f"{joust.__name__}:Knight(level=0)"], "games": 3000}
    found = balance(config, tmp_path, workers=0, head_start=True)
    assert found.settings == {"game.head_start_0": 0, "game.head_start_1": 5}
    assert "0 for Seat 0 and 5 for Seat 1" in found.findings[0]


def test_no_points_are_given_where_they_do_not_help(tmp_path):
    config = {"game": "joust(edge_0=15,point=0)", "agents": [f"{joust.__name__}:Knight(level=0)"], "games": 60}
    found = balance(config, tmp_path, workers=0, head_start=True)
    assert "head_start" not in found.best and found.notices[0].startswith("More points did not clearly help")


def test_one_game_repeated_confirms_nothing(tmp_path):
    config = {"game": "mnk(m=3,n=3)", "agents": [f"{joust.__name__}:First"], "games": 40, "sweep": {"game.k": [3, 4]}}
    with pytest.warns(UserWarning, match="The games repeat"):
        found = balance(config, tmp_path, workers=0)
    assert found.fall is None and "No verdict" in found.findings[1]


def test_a_report_needs_none_of_the_runs(tmp_path):
    found = balance(PIG | {"games": 10}, tmp_path, workers=0)
    shutil.rmtree(tmp_path / "confirm")
    assert found.best in write_report(tmp_path).read_text("utf-8")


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
