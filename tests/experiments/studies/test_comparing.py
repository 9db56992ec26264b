"""Changes whose effect is known from the rules, and a change of nothing."""

import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from durbar.engine import InputError
from durbar.experiments import compare, write_report
from durbar.experiments.cli.main import app
from tests.engine.scripting import DUEL, write
from tests.experiments.studies import joust
from tests.solved import pig

KNIGHT = f"{joust.__name__}:Knight(level=0)"


def holds(line, truth, prefix="change"):
    return line[f"{prefix}_low"] <= truth <= line[f"{prefix}_high"]


def test_an_edge_that_is_put_in_is_found_and_nothing_else(tmp_path):
    found = compare("joust", tmp_path, {"edge_0": [0, 20]}, KNIGHT, 600, workers=0)
    assert found.measures.index.unique("variant").tolist() == ["edge_0 = 0", "edge_0 = 20"]
    after = found.measures.loc["edge_0 = 20"]
    assert holds(after.loc["seat_gap"], 0.4) and after.loc["seat_gap", "change_low"] > 0.2
    assert holds(after.loc["skill"], 0.35, "ci") and holds(after.loc["skill"], 0)  # a level behind, on average
    assert after.loc["decisions", ["value", "change"]].tolist() == [1, 0]
    assert "makes a difference. The gap between" in found.findings[0] and " rises from " in found.findings[0]


def test_gold_at_twice_the_price_scores_twice_as_much_for_players_who_do_not_look(tmp_path):
    flags = ["--vary", "components.scoring.gold=3,6", "--agent", "random", "--games", "200", "--workers", "0"]
    shown = CliRunner().invoke(app, ["compare", "ra(players=2)", *flags, "--out", str(tmp_path / "a")]).output
    saved = json.loads((tmp_path / "a/comparison.json").read_text())
    lines = {(line["variant"], line["measure"]): line for line in saved["measures"]}
    before, after = (lines[f"scoring.gold = {gold}", "points_gold"] for gold in (3, 6))
    assert after["value"] == pytest.approx(2 * before["value"]) and after["change"] == pytest.approx(before["value"])
    assert lines["scoring.gold = 6", "decisions"]["change"] == lines["scoring.gold = 6", "points_god"]["change"] == 0
    assert "A player's score from gold rises" in shown and "take rate of gold among tiles at auction is" in shown
    page = (tmp_path / "a/report.html").read_text("utf-8")
    assert write_report(tmp_path / "a").read_text("utf-8") == page and page.count("<figure") == 1
    CliRunner().invoke(app, [*shlex.split(saved["command"])[1:-1], str(tmp_path / "b"), "--workers", "0"])
    assert json.loads((tmp_path / "b/comparison.json").read_text())["measures"] == saved["measures"]


def test_a_change_of_nothing_changes_almost_nothing_once_the_games_can_show_it(tmp_path):
    same = ["ra(players=2)", "ra(players=2,track_size=8)"]
    few = compare(same, tmp_path, agent="heuristic", games=10, workers=0)
    assert "cannot yet tell" in few.findings[0] and "go on with --games" in few.findings[-1]
    assert "periods" not in few.headline  # Ra always has three epochs
    found = compare(same, tmp_path, agent="heuristic", games=400, workers=0)
    assert "this changes almost nothing" in found.findings[0] and "rises" not in " ".join(found.findings)
    assert (found.measures["change"] == 0).all() and (found.comebacks["change"] == 0).all()
    endings = found.measures.loc[same[0], "value"].filter(like="ended by the last")
    assert len(endings) == 2 and endings.sum() == pytest.approx(1)
    chances = found.comebacks.loc[same[0], "halfway"]["value"].tolist()
    assert len(chances) == 3 and 0.5 > chances[0] > chances[1] > chances[2]


def test_a_change_in_the_winning_score_alone_is_a_difference_and_random_players_show_no_skill(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    purse = "    def set_up", "    purse: int = 0\n\n    def set_up"
    paid = "self.is_done = True", "self.is_done, self.points = True, [own + self.purse for own in self.points]"
    game, _ = write(tmp_path, DUEL, purse, paid)
    found = compare(game, tmp_path / "out", "purse=8,9", "random", 200, workers=0)
    assert found.measures.loc[("purse = 9", "winning_score"), "change"] == pytest.approx(1)
    opening = "As random plays it, going from purse = 8 to purse = 9 makes a difference. The winning score rises"
    assert found.findings[0].startswith(opening) and "winning_score" in found.headline
    assert "skill" not in found.measures.index.unique("measure") and "strong player" not in " ".join(found.findings)


def test_solved_variants_have_exact_gaps(tmp_path):
    found = compare("pig", tmp_path, "winscore=10,15", games=30, workers=0)
    truths = [2 * pig.solve(goal)[0][0, 0, 0, 0] - 1 for goal in (10, 15)]
    gaps = found.measures.xs("seat_gap", level="measure")
    assert gaps["value"].tolist() == pytest.approx(truths, abs=1e-4)
    assert gaps[["change_low", "change_high"]].iloc[1].tolist() == pytest.approx([truths[1] - truths[0]] * 2, abs=1e-4)


@pytest.mark.long
def test_the_baselines_networks_are_trained_on_as_long_as_the_variants(tmp_path):
    found = compare("ra(players=2)", tmp_path, "components.scoring.gold=3,4", games=20, members=2, workers=0)
    rounds = [pd.read_csv(path)["round"].max() for path in tmp_path.glob("network/*/curve.csv")]
    assert len(rounds) == 4 and len(set(rounds)) == 1 and "2 networks" in " ".join(found.findings)
    assert found.measures.loc[("scoring.gold = 4", "points_gold"), "change"] > 0


def test_one_game_repeated_shows_no_change(tmp_path):
    found = compare("mnk(m=3,n=3)", tmp_path, "k=3,4", f"{joust.__name__}:First", 20, workers=0)
    assert "repeated one game" in found.findings[0]
    assert holds(found.measures.loc["k = 4", "decisions"], 0)


def test_a_gap_in_win_rates_changes_by_no_more_than_all_the_games(tmp_path):
    found = compare("nim", tmp_path, "is_misere=true,false", "random", 10, workers=0)
    assert found.measures.xs("seat_gap", level="measure")[["change_low", "change_high"]].abs().max(axis=None) == 1


def test_a_folder_keeps_to_its_variants(tmp_path):
    compare("joust", tmp_path, "edge_0=0,5", KNIGHT, 10, workers=0)
    with pytest.raises(InputError, match="a change in the variants"):
        compare("joust", tmp_path, "edge_0=0,6", KNIGHT, 10, workers=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": None}, "needs two variants"),
        ({"vary": "gold=3,4"}, "unknown ra parameter 'gold'"),
        ({"vary": "scoring.gold=3,4"}, "is components.PATH"),
        ({"vary": "components.scoring.glod=3,4"}, "glod"),
        ({"vary": {"players": 3}}, "a list of values"),
        ({"agent": "huristic"}, "did you mean 'heuristic'"),
        ({"agent": "heuristic", "members": 3}, "give only one"),
        ({"games": 50, "minutes": 1}, "give only one"),
        ({"games": 1}, "games: should be greater"),
    ],
)
def test_mistakes_are_found_before_any_game(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        compare("ra", tmp_path / "out", workers=0, **{"vary": "players=2,3"} | options)
    assert not (tmp_path / "out").exists()
